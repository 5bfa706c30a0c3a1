import ast
import marshal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from auditor.source.chunks import cut, join
from auditor.source.lines import line_of
from auditor.source.parse import parse_chunk, parse_source
from auditor.source.show import show

PIECES = [
    "def f(a, /, b=1, *c, d, **e):\n    return a\n",
    "@deco\n@other(\n    1,\n)\nasync def g():\n    pass\n",
    "class A:\n    x: int = 1\n\n    @property\n    def p(self):\n        return 1\n\n    y = 2\n    def q(): 1\n",
    "class Narrow:\n  def m(self):\n    def inner():\n      pass\n",
    "class Tabbed:\n\tdef m(self):\n\t\tpass\n",
    'TEXT = """\ndef inside_a_string():\n    def deeper(): pass\n"""\n',
    "# a comment with ''' in it\n",
    "product = (a\n@b)\n",
    "if flag:\n    x = 1\n    def conditional(): pass\nelse:\n    class Other: pass\n",
    "try:\n    import a.b as c\nexcept ImportError:\n    from . import *\n",
]


def facts(text):
    return marshal.loads(parse_chunk(text))


@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_chunks_mean_what_the_whole_file_does_or_fail_to_parse(pieces):
    text = "".join(pieces)
    chunks = [facts(chunk) for chunk in cut(text)]
    assert any(isinstance(chunk, str) for chunk in chunks) or join(chunks) == facts(text)


def test_a_class_is_cut_at_its_methods():
    assert len([chunk for chunk in cut(PIECES[2]) if chunk]) == 3


@pytest.mark.parametrize("path", ["auditor/suite/checks/folding.py", "auditor/suite/survival/implication.py"])
def test_facts_lose_nothing_that_shows_in_an_expression(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Return) and node.value:
            lowered = parse_source(f"_ = {ast.unparse(node.value)}").body
            assert parse_source(show(lowered[0])).body == lowered


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("x = 'a' \"b\"  # joined", 'x = ("ab")', True),
        ("x = f'plain'", "x = 'plain'", True),
        ("x = 0x10", "x = 1_6", True),
        ("x: int = 1", "x = 1", True),
        ("x = 1", "x = True", False),
        ("x = 1", "x = 1.0", False),
        ("x = a[1]", "x = a[1,]", False),
        ("x = r'\\n'", "x = '\\n'", False),
    ],
)
def test_facts_ignore_spelling_and_keep_meaning(first, second, same):
    assert (parse_source(first).body == parse_source(second).body) is same


def test_line_of_a_method():
    assert line_of(b"def q(): pass\n" + PIECES[2].encode(), "A.q") == 10
