"""The lines on which statements stand.

libcst's tree holds every character of the source, so counting its line ends gives exact lines. Its own
PositionProvider does the same by printing the tree, several times more slowly; a test compares the two.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import NamedTuple

from auditor.syntax import lower_statements
from auditor.syntax.cst import cst, parse_module
from auditor.syntax.lower_statements import Place
from auditor.syntax.nodes import Handler, Match, MatchCase, Statement, Try

# The fields of a compound statement or clause that lie above or below its header.
_OUTSIDE_HEADER = frozenset(
    "leading_lines decorators lines_after_decorators body handlers orelse finalbody cases whitespace_after_colon "
    "footer".split()
)


class Lines(NamedTuple):
    first: int
    last: int

    def moved(self, by: int) -> "Lines":
        return Lines(self.first + by, self.last + by)


class Located(NamedTuple):
    """A statement or clause with its lines. No function's body is packed here."""

    node: Statement | Handler | MatchCase
    lines: Lines  # for a compound statement, those of its header, without decorators
    blocks: tuple[tuple["Located", ...], ...] = ()  # in the order of the node's fields
    decorators: tuple[Lines, ...] = ()

    def walk(self) -> Iterator["Located"]:
        """It, and everything inside it, in source order."""
        yield self
        for block in self.blocks:
            for inner in block:
                yield from inner.walk()


def locate(text: str, first_line: int = 1) -> tuple[Located, ...]:
    """The statements of some source that is known to parse."""
    return _moved(_locate_from_top(text), first_line - 1)


@lru_cache(maxsize=64)  # A definition that one change wrote is often the next one's base, at another line.
def _locate_from_top(text: str) -> tuple[Located, ...]:
    with warnings.catch_warnings(action="ignore"):
        module = parse_module(text)
        return _LineCounter(1 + len(module.header)).block(module.body, Place())


def _moved(block: tuple[Located, ...], by: int) -> tuple[Located, ...]:
    moved = []
    for node, lines, blocks, decorators in block:
        inner = tuple([_moved(each, by) for each in blocks])
        moved.append(Located(node, lines.moved(by), inner, tuple([each.moved(by) for each in decorators])))
    return tuple(moved)


class _LineCounter:
    """Goes through a tree in source order, knowing which line it is on."""

    def __init__(self, line: int) -> None:
        self._line = line

    def block(self, statements: Iterable[cst.CSTNode], place: Place) -> tuple[Located, ...]:
        located: list[Located] = []
        for statement in statements:
            if isinstance(statement, cst.SimpleStatementLine):
                self._line += len(statement.leading_lines)
                located += self._simple_line(statement.body, place)
            else:
                (node,) = lower_statements.statement(statement, place)
                located.append(self._compound(statement, node, place))
        return tuple(located)

    def _simple_line(self, statements: Iterable[cst.CSTNode], place: Place) -> tuple[Located, ...]:
        located = []
        for statement in statements:
            lines = self._pass_over(statement)
            located += [Located(node, lines) for node in lower_statements.statement(statement, place)]
        self._line += 1
        return tuple(located)

    def _compound(self, source: cst.CSTNode, node: Statement | Handler | MatchCase, place: Place) -> Located:
        self._line += len(getattr(source, "leading_lines", ()))
        decorators: tuple[Lines, ...] = ()
        if isinstance(source, (cst.FunctionDef, cst.ClassDef)):
            decorators = tuple(map(self._decorator, source.decorators))
            self._line += len(source.lines_after_decorators)
        lines = self._header(source)
        return Located(node, lines, self._blocks(source, node, place), decorators)

    def _blocks(self, source: cst.CSTNode, node: object, place: Place) -> tuple[tuple[Located, ...], ...]:
        if isinstance(source, cst.FunctionDef):
            return (self._suite(source.body, Place(in_function=True)),)
        if isinstance(source, cst.ClassDef):
            return (self._suite(source.body, Place(in_class=True, in_function=place.in_function)),)
        if isinstance(source, (cst.If, cst.For, cst.While)):
            return self._suite(source.body, place), self._clause(source.orelse, place)
        if isinstance(source, (cst.Try, cst.TryStar)) and isinstance(node, Try):
            body, handlers = self._suite(source.body, place), self._arms(source.handlers, node.handlers, place)
            return body, handlers, self._clause(source.orelse, place), self._clause(source.finalbody, place)
        if isinstance(source, cst.Match) and isinstance(node, Match):
            self._line += 1
            cases = self._arms(source.cases, node.cases, place)
            self._line += len(source.footer)
            return (cases,)
        assert isinstance(source, (cst.With, cst.ExceptHandler, cst.ExceptStarHandler, cst.MatchCase))
        return (self._suite(source.body, place),)

    def _arms(
        self, sources: Sequence[cst.CSTNode], arms: Sequence[Handler | MatchCase], place: Place
    ) -> tuple[Located, ...]:
        return tuple([self._compound(source, arm, place) for source, arm in zip(sources, arms, strict=True)])

    def _clause(self, clause: cst.If | cst.Else | cst.Finally | None, place: Place) -> tuple[Located, ...]:
        if clause is None:
            return ()
        if isinstance(clause, cst.If):  # `elif`
            return self.block([clause], place)
        self._line += len(clause.leading_lines)
        self._header(clause)
        return self._suite(clause.body, place)

    def _suite(self, suite: cst.BaseSuite, place: Place) -> tuple[Located, ...]:
        if isinstance(suite, cst.SimpleStatementSuite):  # on the header's line
            self._pass_over(suite.leading_whitespace)
            return self._simple_line(suite.body, place)
        assert isinstance(suite, cst.IndentedBlock)
        self._pass_over(suite.header)
        located = self.block(suite.body, place)
        self._line += len(suite.footer)
        return located

    def _decorator(self, decorator: cst.Decorator) -> Lines:
        self._line += len(decorator.leading_lines)
        lines = self._pass_over([decorator.whitespace_after_at, decorator.decorator])
        self._line += 1
        return lines

    def _header(self, source: cst.CSTNode) -> Lines:
        return self._pass_over([value for name, value in vars(source).items() if name not in _OUTSIDE_HEADER])

    def _pass_over(self, part: object) -> Lines:
        first = self._line
        self._line += _line_ends(part)
        return Lines(first, self._line)


def _line_ends(part: object) -> int:
    count, pending = 0, [part]
    for item in pending:
        if type(item) is str:
            count += item.count("\n")
        elif isinstance(item, SimpleNamespace):
            if type(item).__name__ == "Newline":
                count += 1
            else:
                pending += vars(item).values()
        elif isinstance(item, (list, tuple)):
            pending += item
    return count
