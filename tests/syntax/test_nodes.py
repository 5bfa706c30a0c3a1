import ast
import dataclasses
import sys

import libcst
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT
from syntax.samples import EVERY_FORM, PIECES

from auditor.syntax import cst, lower_statements
from auditor.syntax.chunks import ParsedChunk, cut, join
from auditor.syntax.encoding import Decoder, encode
from auditor.syntax.parse import parse_chunk, parse_source
from auditor.syntax.printing import show
from auditor.syntax.queries import body_of


@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_chunks_mean_what_the_whole_file_does_or_fail_to_parse(pieces):
    text = "".join(pieces)
    joined = join([parse_chunk(chunk.text) for chunk in cut(text)])
    assert joined.error or joined.body == parse_source(text).body


def test_a_class_is_cut_at_its_methods():
    assert len([chunk for chunk in cut(PIECES[2]) if chunk.text]) == 3


@pytest.mark.parametrize("path", ["auditor/symbolic/normalise/folding/operators.py", "auditor/syntax/printing.py"])
def test_nodes_lose_nothing_that_shows_in_an_expression(path):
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
def test_nodes_ignore_spelling_and_keep_meaning(first, second, same):
    assert (parse_source(first).body == parse_source(second).body) is same


def as_stand_in(value):
    if isinstance(value, libcst.CSTNode):
        fields = {field.name: as_stand_in(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return getattr(cst.cst, type(value).__name__)(**fields)
    return [as_stand_in(item) for item in value] if isinstance(value, list | tuple) else value


def test_the_stand_in_gives_the_tree_that_libcsts_own_classes_do():
    own = lower_statements.block(as_stand_in(libcst.parse_module(EVERY_FORM)).body, lower_statements.Place())
    assert lower_statements.block(cst.parse_module(EVERY_FORM).body, lower_statements.Place()) == own
    assert sys.modules["libcst"] is libcst


def test_operators_are_spelled_as_written():
    lines = [line for line in EVERY_FORM.splitlines() if line.startswith(("a +=", "_ = +a"))]
    for statement in "; ".join(lines).split("; "):
        assert ast.dump(ast.parse(show(parse_source(statement).body[0]))) == ast.dump(ast.parse(statement))
    for sign in ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "is", "is not", "and", "or"):
        assert show(parse_source(f"_ = a {sign} b").body[0]) == f"_ = a {sign} b"


@pytest.mark.parametrize("literal", ["1", "b'a'", "...", "1j", str(10**40), "'\\ud800'", "-0.0"])
def test_every_literal_survives_the_cache(literal):
    chunk = parse_chunk(f"x = {literal}\ndef f():\n    return {literal}\n")
    assignment, function = Decoder(ParsedChunk).decode(encode(chunk)).body
    (returned,) = body_of(function)
    assert repr(assignment.value.value) == repr(returned.value.value) == repr(ast.literal_eval(literal))


def test_words_include_those_of_packed_bodies():
    module = parse_source("class A:\n    def f(self):\n        assert shop.fee(rate='flat')\n")
    assert module.words == {"A", "f", "self", "either", "assert", "shop", "fee", "rate", "flat"}
