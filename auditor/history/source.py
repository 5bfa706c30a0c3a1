"""Finding and quoting a revision's source as it is written."""

import textwrap
from collections.abc import Iterable

from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Statement
from auditor.syntax.positions import Lines, Located
from auditor.syntax.printing import show
from auditor.syntax.tree import Node


def lines_of(suite: Suite, path: str) -> list[str]:
    return suite.store.source_map(suite.tree.files[path]).lines


def line_of(suite: Suite, symbol: Symbol, part: Node | None = None) -> int | None:
    """That of a definition, or of a statement or decorator in it."""
    blob = suite.tree.files.get(symbol.path)
    if blob is None or not symbol.path.endswith(".py"):
        return None
    return suite.store.source_map(blob).line(symbol.qualname, part)


def locate(suite: Suite, symbol: Symbol) -> Located | None:
    blob = suite.tree.files.get(symbol.path)
    if blob is None or not symbol.qualname or not symbol.path.endswith(".py"):
        return None
    return suite.store.source_map(blob).definition(symbol.qualname)


def extent(located: Located) -> Lines:
    """With its decorators and its body."""
    first = min(each.first for each in (located.lines, *located.decorators))
    return Lines(first, max(inner.lines.last for inner in located.walk()))


def quote_definition(suite: Suite, symbol: Symbol) -> str | None:
    located = locate(suite, symbol)
    return _text(lines_of(suite, symbol.path), located) if located else None


def quote_statements(suite: Suite, function: Symbol, statements: Iterable[Statement]) -> str:
    """As written in `function`. Those that stand elsewhere, as in a helper, are printed from their syntax."""
    definition = locate(suite, function)
    written = {each.node: each for each in definition.walk()} if definition else {}
    lines = lines_of(suite, function.path) if definition else []
    return "\n".join(_text(lines, written[each]) if each in written else show(each) for each in statements)


def _text(lines: list[str], located: Located) -> str:
    first, last = extent(located)
    return textwrap.dedent("\n".join(lines[first - 1 : last])).rstrip()
