"""The statements and table rows that differ between two versions of a definition."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditor.survival.explain.alignment import align
from auditor.survival.similarity import Tokens, tokens
from auditor.survival.trees import have_same_shape, is_tree, parts_of
from auditor.syntax.encoding import canonical_bytes
from auditor.syntax.excerpts import DECORATOR_SIGN, header_of
from auditor.syntax.nodes import (
    ClassDef,
    DictDisplay,
    Display,
    Expr,
    For,
    FunctionDef,
    Handler,
    If,
    Match,
    MatchCase,
    Statement,
    Try,
    UnaryOp,
    While,
    With,
)
from auditor.syntax.queries import body_of
from auditor.syntax.tree import Node

_LONG_FROM_BYTES = 300  # encoded, which is about a line of text


class CodeEdit(NamedTuple):
    """Statements, rows or decorators that gave way to others. A compound statement's header comes without its body."""

    old: tuple[Node, ...]
    new: tuple[Node, ...]
    statement: Statement | None = None  # the whole statement at head that was edited, or the first that was added
    part: Node | None = None  # the decorator, row, handler or case in it


class _Compound(NamedTuple):
    header: Node
    blocks: tuple[Sequence[Node], ...]  # of statements, handlers, cases or decorators


class _Tables(NamedTuple):
    old: Sequence[Node]
    new: Sequence[Node]


def edits_between(old: Sequence[Node], new: Sequence[Node], owner: Statement | None = None) -> Iterator[CodeEdit]:
    """Of two lists of statements, or of the rows, decorators or handlers of `owner`, which is at head."""
    for gone, added in align(old, new, _tokens_of):
        if not added:
            yield CodeEdit(gone, (), None if isinstance(gone[0], Statement) else owner)
        elif len(gone) != len(added):
            yield CodeEdit(gone, added, *place_of(added[0], owner))
        else:
            for first, second in zip(gone, added, strict=True):
                yield from _edits_in(first, second, owner)


def _edits_in(old: Node, new: Node, owner: Statement | None) -> Iterator[CodeEdit]:
    """Of two versions of one statement or row."""
    statement, part = place_of(new, owner)
    if type(old) is not type(new):
        yield CodeEdit((old,), (new,), statement, part)
        return
    before, after = _taken_apart(old), _taken_apart(new)
    if before.header != after.header or not after.blocks:
        tables = _tables_to_quote(before.header, after.header)
        if tables is None:
            yield CodeEdit((before.header,), (after.header,), statement, part)
        for old_rows, new_rows in tables or ():
            for edit in edits_between(old_rows, new_rows, statement):
                yield edit._replace(part=edit.part or part)
    for old_block, new_block in zip(before.blocks, after.blocks, strict=True):
        yield from edits_between(old_block, new_block, statement)


def place_of(node: Node, owner: Statement | None) -> tuple[Statement | None, Node | None]:
    """A node at head, as a statement and a part of it."""
    if isinstance(node, Statement):
        return node, None
    if type(node) is UnaryOp and node.op == DECORATOR_SIGN:
        return owner, node.operand
    return owner, node


def _taken_apart(node: Node) -> _Compound:
    """Annotations and docstrings are left out, since no test depends on them. A simple statement is all header."""
    return _Compound(header_of(node), _blocks_of(node))


def _blocks_of(node: Node) -> tuple[Sequence[Node], ...]:
    match node:
        case FunctionDef():
            return _with_sign(node.decorators), body_of(node)
        case ClassDef():
            return _with_sign(node.decorators), node.body
        case If() | While() | For():
            return node.body, node.otherwise
        case Try():
            return node.body, node.handlers, node.otherwise, node.final
        case With() | Handler() | MatchCase():
            return (node.body,)
        case Match():
            return (node.cases,)
    return ()


def _with_sign(decorators: tuple[Expr, ...]) -> tuple[Node, ...]:
    """So that they are quoted with their "@"."""
    return tuple(UnaryOp(DECORATOR_SIGN, decorator) for decorator in decorators)


def _tokens_of(node: Node) -> Tokens:
    header, blocks = _taken_apart(node)
    return tokens((header, *map(tuple, blocks)))


def _tables_to_quote(old: Node, new: Node) -> list[_Tables] | None:
    """A long statement that differs only inside its tables is quoted by the rows. None for any other."""
    if max(len(canonical_bytes(old)), len(canonical_bytes(new))) < _LONG_FROM_BYTES:
        return None
    return _differing_tables(old, new)


def _differing_tables(old: object, new: object) -> list[_Tables] | None:
    """The items of each outermost container that differs, or None if anything else does."""
    if not is_tree(old) or not is_tree(new) or not have_same_shape(old, new):
        return None
    if isinstance(old, Display) and isinstance(new, Display):
        return [_Tables(old.items, new.items)]
    if isinstance(old, DictDisplay) and isinstance(new, DictDisplay):
        return [_Tables(old.pairs, new.pairs)]
    found: list[_Tables] = []
    for first, second in zip(parts_of(old), parts_of(new), strict=True):
        if first != second:
            tables = _differing_tables(first, second)
            if tables is None:
                return None
            found += tables
    return found
