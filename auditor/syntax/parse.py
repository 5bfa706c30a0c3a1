"""Source text to syntax nodes."""

import sys
import warnings

from msgspec.structs import replace

from auditor.syntax import lower_statements
from auditor.syntax.chunks import ParsedChunk, join
from auditor.syntax.cst import ParserSyntaxError, parse_module
from auditor.syntax.encoding import encode
from auditor.syntax.module import Module
from auditor.syntax.nodes import (
    Block,
    ClassDef,
    For,
    FunctionDef,
    Handler,
    If,
    Match,
    MatchCase,
    PackedBody,
    Try,
    While,
    With,
)
from auditor.syntax.queries import body_of
from auditor.syntax.tree import SomeNode, map_children
from auditor.syntax.use_finder import uses_of
from auditor.syntax.words import index_of

MAX_DEPTH = 400
TOO_DEEP = f"its syntax is nested more than {MAX_DEPTH} levels deep"
_TOO_MANY_STRINGS = "it joins more than 3,000 adjacent string literals"  # libcst's limit
_MAY_HOLD_FUNCTIONS = frozenset({ClassDef, If, For, While, Try, Handler, With, Match, MatchCase})

# Every walk over syntax recurses a few frames for each level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 20 * MAX_DEPTH))


def parse_source(text: str) -> Module:
    return join([parse_chunk(text)])


def parse_chunk(text: str) -> ParsedChunk:
    try:
        with warnings.catch_warnings(action="ignore"):
            lines = parse_module(text).body
            body = _with_packed_bodies(lower_statements.block(lines, lower_statements.Place()))
            if index_of(body).depth > MAX_DEPTH:
                return ParsedChunk(error=TOO_DEEP)
            return ParsedChunk(body, lower_statements.doctest(lines))
    except ParserSyntaxError as error:
        if "shorter concatenated string" in error.message:
            return ParsedChunk(error=_TOO_MANY_STRINGS)
        return ParsedChunk(error=f"syntax error on line {error.line}")
    except RecursionError:
        return ParsedChunk(error=TOO_DEEP)
    except (SyntaxError, ValueError, TypeError) as error:
        return ParsedChunk(error=f"syntax error: {error}")


def _with_packed_bodies(body: Block) -> Block:
    return tuple([_packed(each) if type(each) is FunctionDef else _with_packed_functions(each) for each in body])


def _with_packed_functions(node: SomeNode) -> SomeNode:
    if type(node) not in _MAY_HOLD_FUNCTIONS:
        return node
    return map_children(node, lambda part: _packed(part) if type(part) is FunctionDef else _with_packed_functions(part))


def _packed(function: FunctionDef) -> FunctionDef:
    """Encode a function's body, along with what it uses and the words in it."""
    body = body_of(function)
    index = index_of(body)
    if index.depth > MAX_DEPTH:
        raise RecursionError(TOO_DEEP)
    return replace(function, body=PackedBody(encode(body), uses_of(function), index.words))
