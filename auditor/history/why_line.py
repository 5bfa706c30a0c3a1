"""The story of one line under a patch."""

import re

from msgspec import Struct

from auditor.engine.audit import Audit
from auditor.engine.patch import Patch
from auditor.engine.result import StatementRow
from auditor.errors import AuditError
from auditor.history.why import SymbolStory, TestStory, story_of_symbol, story_of_test
from auditor.project.symbol import Symbol
from auditor.records.spelling import suggesting

PLACE = re.compile(r"(?P<path>.+?):(?P<line>[0-9]{1,9})")


class LineStory(Struct, frozen=True, kw_only=True, tag="line", tag_field="kind"):
    schema: str = "provenance-auditor/why/v1"
    path: str
    line: int
    statements: tuple[StatementRow, ...]  # those on it at head, and those that the patch removed from it
    symbol: SymbolStory  # the definition that holds it


def explain_line(audit: Audit, path: str, line: int, limit: int | None, with_history: bool) -> LineStory | TestStory:
    """A line of a test gets that test's story."""
    patch = audit.patch
    here = [
        (statement, row)
        for statement, row in zip(audit.evidence.by_statement, audit.evidence.rows, strict=True)
        if statement.path == path and (statement.kind == "data" or statement.line <= line <= statement.end_line)
    ]
    if here:
        statement, _ = min(here, key=lambda pair: pair[0].change == "deleted")
        symbol = statement.symbol
    else:
        symbol = _holder(patch, path, line)
    if not here and patch.head.project.role(path) != "production":
        return story_of_test(audit, _test_defined_as(patch, symbol, line), limit, with_history)
    statements = tuple(row for _, row in here)
    return LineStory(path=path, line=line, statements=statements, symbol=story_of_symbol(audit, symbol, limit))


def _holder(patch: Patch, path: str, line: int) -> Symbol:
    """The innermost definition around a line at head, or else its module."""
    tree = patch.head.tree
    if path not in tree.files:
        raise AuditError(f"There is no file {path}.", suggesting(path, tree.files, "Give its path from the top level."))
    if not path.endswith(".py") or patch.head.project.role(path) == "other":
        raise AuditError(f"{path} is not code that the auditor judges.", "Name a line of production code or of a test.")
    length = len(tree.read(path).splitlines())
    if not 1 <= line <= length:
        raise AuditError(f"{path} has no line {line}.", f"Give a number from 1 to {length}.")
    source_map = patch.workspace.store.source_map(tree.files[path])
    holders = [""]
    for definition in patch.head.project.module(path).definitions():
        located = source_map.statement(definition.qualname.rpartition(".")[0], definition.node)
        if located and definition.kind != "import":
            first = min(lines.first for lines in (located.lines, *located.decorators))
            if first <= line <= max(inner.lines.last for inner in located.walk()):
                holders.append(definition.qualname)
    return Symbol(path, max(holders, key=len))


def _test_defined_as(patch: Patch, function: Symbol, line: int) -> str:
    for test in patch.head.tests.values():
        if test.function == function:
            return test.id
    raise AuditError(f"{function.path}:{line} is test code outside any test.", "Name a test that uses it.")
