"""The source text of a statement, a header, a decorator or a table's row, and the line on which it starts."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from auditor.syntax.nodes import (
    ClassDef,
    DictDisplay,
    Display,
    ExprStatement,
    For,
    FunctionDef,
    Handler,
    If,
    Match,
    MatchCase,
    Name,
    Try,
    UnaryOp,
    While,
    With,
)
from auditor.syntax.parse import parse_chunk
from auditor.syntax.positions import Lines, Located
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node, Str

DECORATOR_SIGN = "@"  # A decorator is asked for as a UnaryOp with this operator.
_WORD = re.compile(r"\w+")


class Excerpt(NamedTuple):
    line: int
    text: str  # as it is in the file, with the indentation of its first line if it has several


class _Span(NamedTuple):
    """Lines count from 1. Columns count bytes, as `ast` does."""

    first: int
    start: int
    last: int
    end: int


class _Item(NamedTuple):
    span: _Span
    source: str  # in the brackets in which it parses alone


def header_of(node: Node) -> Node:
    """A compound statement without its blocks, decorators, annotations or docstring. Any other node is all header."""
    match node:
        case FunctionDef():
            return replace(node, decorators=(), body=(), annotations=(), doctest=None)
        case ClassDef():
            return replace(node, decorators=(), body=(), doctest=None)
        case If() | While() | For():
            return replace(node, body=(), otherwise=())
        case Try():
            return Try((), (), (), ())
        case With() | Handler() | MatchCase():
            return replace(node, body=())
        case Match():
            return replace(node, cases=())
    return node


class DefinitionText:
    """A definition, with the lines of its file."""

    def __init__(self, definition: Located, lines: Sequence[str]) -> None:
        self._definition, self._lines = definition, lines

    @property
    def header(self) -> Excerpt:
        return self._text(self._definition.lines)

    @property
    def whole(self) -> Excerpt:
        return self._text(_extent(self._definition))

    def find(self, nodes: Sequence[Node]) -> Excerpt | None:
        """Of neighbouring statements, decorators or rows. None unless they are in this definition."""
        places = [self._places_of(node) for node in nodes]
        if not all(places):
            return self._rows(nodes)
        first = last = places[0][0]
        for candidates in places[1:]:
            last = next((each for each in candidates if each.first >= last.first), last)
        return self._text(Lines(first.first, last.last))

    def count(self, node: Node) -> int:
        """How often it holds a statement, header or decorator."""
        return len(self._places_of(node))

    def _places_of(self, node: Node) -> list[Lines]:
        found = []
        for located in self._definition.walk():
            if located.node == node:
                found.append(_extent(located))
            elif type(located.node) is type(node) and header_of(located.node) == node:
                found.append(located.lines)
            elif type(node) is UnaryOp and isinstance(located.node, (FunctionDef, ClassDef)):
                decorators = zip(located.node.decorators, located.decorators, strict=True)
                found += [lines for each, lines in decorators if node == UnaryOp(DECORATOR_SIGN, each)]
        return found

    def _rows(self, rows: Sequence[Node]) -> Excerpt | None:
        """Nodes hold no columns, so the table is parsed again. Failing that, its whole statement will do."""
        holder = next(self._holders_of(rows[0]), None)
        if holder is None:
            return None
        first, last = (_span_of_row(self.whole, holder, row) for row in (rows[0], rows[-1]))
        if not first or not last or last < first:
            return self._text(holder)
        text = _cut(self._lines, first._replace(last=last.last, end=last.end))
        opening = self._lines[first.first - 1].encode()[: first.start].decode()
        return Excerpt(first.first, opening + text if "\n" in text and opening.isspace() else text)

    def _holders_of(self, row: Node) -> Iterator[Lines]:
        for located in self._definition.walk():
            parts: list[tuple[Node, Lines]] = [(header_of(located.node), located.lines)]
            if isinstance(located.node, (FunctionDef, ClassDef)):
                parts += zip(located.node.decorators, located.decorators, strict=True)
            yield from (lines for part, lines in parts if any(row in _rows_in(node) for node in walk(part)))

    def _text(self, lines: Lines) -> Excerpt:
        text = "\n".join(self._lines[lines.first - 1 : lines.last]).rstrip()
        return Excerpt(lines.first, text if "\n" in text else text.lstrip())


def _extent(located: Located) -> Lines:
    first = min(lines.first for lines in (located.lines, *located.decorators))
    return Lines(first, max(inner.lines.last for inner in located.walk()))


def _rows_in(node: Node) -> Sequence[Node]:
    if isinstance(node, Display):
        return node.items
    return node.pairs if type(node) is DictDisplay else ()


@lru_cache(maxsize=64)
def _span_of_row(definition: Excerpt, within: Lines, row: Node) -> _Span | None:
    """Where an item of a list, tuple, set or dict stands in the file. Of equal ones, the outermost and first."""
    items = _items_within(definition, within)
    # Parsing every item of a long table is slow, so start with those that spell the row's words.
    texts = (node.value for node in walk(row) if type(node) is Str)
    words = {word for text in texts for word in _WORD.findall(text)}
    words.update(node.id for node in walk(row) if type(node) is Name)
    likely = [item for item in items if all(word in item.source for word in words)]
    return _first_equal(likely, row) or _first_equal(items, row)


def _first_equal(items: Sequence[_Item], row: Node) -> _Span | None:
    parsed = parse_chunk("".join(item.source for item in items))
    for item, statement in zip(items, parsed.body, strict=False):
        if type(statement) is ExprStatement and row in _rows_in(statement.value):
            return item.span
    return None


@lru_cache(maxsize=8)
def _items_within(definition: Excerpt, within: Lines) -> list[_Item]:
    opening = "if True:" if definition.text[:1].isspace() else ""
    source = "\n" * (definition.line - 1) + definition.text
    source = opening + source
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return []
    lines = source.split("\n")
    items = [(span, shape) for span, shape in _items(tree) if within.first <= span.first <= within.last]
    return [_Item(span, shape % _cut(lines, span)) for span, shape in items]


def _items(tree: ast.AST) -> Iterator[tuple[_Span, str]]:
    """Each with the brackets in which it parses alone."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            yield from ((_span(item, item), "[%s]\n") for item in node.elts)
        elif isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            yield from ((_span(key, value), "{%s}\n") for key, value in pairs if key)


def _span(first: ast.expr, last: ast.expr) -> _Span:
    return _Span(first.lineno, first.col_offset, last.end_lineno or last.lineno, last.end_col_offset or 0)


def _cut(lines: Sequence[str], span: _Span) -> str:
    *others, last = (line.encode() for line in lines[span.first - 1 : span.last])
    return b"\n".join([*others, last[: span.end]])[span.start :].decode(errors="replace")
