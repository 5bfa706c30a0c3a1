import libcst
import pytest
from hypothesis import given
from hypothesis import strategies as st
from libcst.metadata import MetadataWrapper, PositionProvider
from support import ROOT
from syntax.samples import EVERY_FORM, PIECES

from auditor.syntax import nodes
from auditor.syntax.chunks import cut, join
from auditor.syntax.parse import parse_chunk, parse_source
from auditor.syntax.positions import locate
from auditor.syntax.source_map import SourceMap

AWKWARD = '''\
#!/usr/bin/env python

x = 1 + \\
    2; y = """
"""; z = (
    3  # comment

)
@a

# between
@b(
)

def f(a,
      ) \\
      -> int:  # trailing
    if a: return f"""{
        a}
    """
    # above a clause
    elif (a
    ): raise A

    else:
        assert a
        # footer

    return a
'''
KINDS = {
    nodes.Return: libcst.Return,
    nodes.Raise: libcst.Raise,
    nodes.Assert: libcst.Assert,
    nodes.If: libcst.If,
    nodes.For: libcst.For,
    nodes.With: libcst.With,
    nodes.MatchCase: libcst.MatchCase,
    nodes.FunctionDef: libcst.FunctionDef,
    nodes.ClassDef: libcst.ClassDef,
    nodes.Handler: (libcst.ExceptHandler, libcst.ExceptStarHandler),
}


@pytest.mark.parametrize("text", [EVERY_FORM, AWKWARD, (ROOT / "auditor/syntax/positions.py").read_text()], ids=len)
def test_lines_are_those_of_libcsts_position_provider(text):
    ranges = MetadataWrapper(libcst.parse_module(text)).resolve(PositionProvider)
    located = [inner for outer in locate(text) for inner in outer.walk()]
    for ours, theirs in KINDS.items():
        expected = sorted(place.start.line for node, place in ranges.items() if isinstance(node, theirs))
        assert [each.lines.first for each in located if isinstance(each.node, ours)] == expected, ours


def source_map(text):
    chunks = cut(text)
    parsed = [parse_chunk(chunk.text) for chunk in chunks]
    return SourceMap(join(parsed), zip(chunks, parsed, strict=True))


@given(st.lists(st.sampled_from([piece for piece in PIECES if "@b)" not in piece]), max_size=5))
def test_a_definition_is_on_the_same_line_however_the_file_is_cut(pieces):
    text = "".join(pieces) + "class Last:\n    x = 1\n\n    @deco\n    def m(self):\n        pass\n"
    assert source_map(text).line("Last.m") == text.count("\n") - 1


def test_the_line_of_a_part_falls_back_on_its_definition_and_then_on_its_class():
    found = source_map("import a\nclass A:\n    @skip(1)\n    def m(self):\n        b = 1\n        assert b\n")
    (assertion,) = parse_source("assert b").body
    (other,) = parse_source("skip(1)").body
    assert found.line("A.m", assertion) == 6
    assert found.line("A.m", other.value) == 3
    assert found.line("A.m", other) == found.line("A.m") == 4
    assert found.line("A.gone") == 2
