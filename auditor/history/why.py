"""The story of one test or symbol under a patch."""

from itertools import islice
from typing import Literal

from msgspec import Struct

from auditor.engine.audit import Audit
from auditor.engine.patch import Patch
from auditor.engine.result import Evidence, StatementRow, TestRow
from auditor.engine.symbols import ChangedSymbol, kind_of
from auditor.errors import AuditError
from auditor.history.result import Lineage
from auditor.history.trace import trace_test
from auditor.project.symbol import Symbol
from auditor.records.node_ids import qualname_of, without_parameters
from auditor.records.spelling import suggesting

_SUGGESTED = 3
_HOW_TO_NAME = "Name a test, a symbol or a line, as in tests/test_book.py::test_fee, shop.book.fee or shop/book.py:12."


class Route(Struct, frozen=True, kw_only=True):
    test: TestRow
    symbol: str
    votes: bool  # on this symbol: a test that gained checks votes with its old ones alone
    chain: tuple[str, ...]


class TestStory(Struct, frozen=True, kw_only=True, tag="test", tag_field="kind"):
    schema: str = "provenance-auditor/why/v1"
    test: TestRow
    line: int | None
    process: str  # whether the patch's process wrote it
    ledgers: tuple[str, ...]
    fixtures: tuple[str, ...]
    lineage: Lineage | None  # on the target. None for a test that the patch adds, or if it was not asked for
    routes: tuple[Route, ...]  # to the symbols that the patch changed
    route_count: int


class SymbolStory(Struct, frozen=True, kw_only=True, tag="symbol", tag_field="kind"):
    schema: str = "provenance-auditor/why/v1"
    id: str
    path: str
    line: int | None
    change: Literal["added", "changed", "deleted", "unchanged"]
    through: str | None  # the changed variable that it uses
    evidence: Evidence  # of its weakest statement; if it is unchanged, what a plain edit would have
    statements: tuple[StatementRow, ...]  # those that need evidence
    voters: int
    non_voters: int
    routes: tuple[Route, ...]  # voters first


def explain(audit: Audit, name: str, limit: int | None, with_history: bool) -> TestStory | SymbolStory:
    """`limit` caps the chains, each of which takes a search."""
    subject = _find(audit.patch, name.strip().removeprefix("./"))
    if isinstance(subject, str):
        return story_of_test(audit, subject, limit, with_history)
    return story_of_symbol(audit, subject, limit)


def _find(patch: Patch, name: str) -> str | Symbol:
    if (test_id := without_parameters(name)) in patch.head.tests:
        return test_id
    known: dict[str, str | Symbol] = {each.id: each.symbol for each in patch.symbols}
    project = patch.head.project
    for path in project.modules("production"):
        names = (found.qualname for found in project.module(path).definitions() if found.kind != "import")
        known |= {project.dotted_name(symbol): symbol for each in ("", *names) if (symbol := Symbol(path, each))}
    known |= {test: test for test in patch.head.tests}
    if found := known.get(name) or _by_path_or_import(patch, name):
        return found
    close = [each for each in known if each.endswith((f".{name}", f"::{test_id}", f"/{test_id}"))]
    close = close or [test for test in patch.head.tests if test.startswith((f"{name}::", f"{name}/"))]
    if len(close) == 1:
        return known[close[0]]
    if close:
        raise AuditError(f"`{name}` could mean {len(close)} things.", f"Name one in full: {_listed(close)}.")
    raise AuditError(_why_unknown(patch, test_id), suggesting(name, known, _HOW_TO_NAME))


def _by_path_or_import(patch: Patch, name: str) -> Symbol | None:
    project = patch.head.project
    path, _, qualname = name.partition("::")
    symbol: Symbol | None = Symbol(path, qualname.replace("::", "."))
    if path not in project.tree.files:
        symbol, _, rest = project.resolve_import("", name)
        symbol = None if rest else symbol
    exists = symbol and (not symbol.qualname or project.bindings(symbol))
    return symbol if symbol and exists and project.role(symbol.path) == "production" else None


def _why_unknown(patch: Patch, name: str) -> str:
    path, _, qualname = name.partition("::")
    if qualname and (reason := patch.head.why_uncollected(path, qualname)):
        return f"pytest would not collect `{name}`: {reason}."
    if name in patch.base.tests:
        successors = [test for test, test_change in patch.test_changes.items() if name in test_change.origins]
        if successors:
            return f"The patch turns `{name}` into {_listed(successors)}."
        return f"The patch removes `{name}`."
    return f"There is no test or production symbol called `{name}`."


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:_SUGGESTED]) + (" and others" if len(names) > _SUGGESTED else "")


def story_of_test(audit: Audit, test_id: str, limit: int | None, with_history: bool) -> TestStory:
    patch = audit.patch
    test = patch.head.tests[test_id]
    reached = [each for each in patch.symbols if each.change != "deleted" and test_id in audit.reaching(each.symbol)]
    test_change = patch.test_changes.get(test_id)
    origins = test_change.origins if test_change else ()
    older = next((each for each in (*origins, test_id) if each in patch.base.tests), None)
    base = patch.revisions.base.commit
    lineage = None
    if with_history and older and base:
        lineage = trace_test(patch.workspace, base, older)
    written = (lineage.last_changed or lineage.born) if lineage else None
    is_patchs = test_change is not None and test_change.kind in ("new", "rewritten")
    return TestStory(
        test=audit.standing(test_id),
        line=patch.line(test.path, qualname_of(test_id)),
        process="same: the patch wrote it"
        if is_patchs
        else patch.authorship.explain(test_id, written.commit if written else None),
        ledgers=tuple(prop.path for prop in patch.properties_of(test_id)),
        fixtures=tuple(f"{each.name} ({each.symbol.path})" for each in patch.head.fixtures_of(test)),
        lineage=lineage,
        routes=tuple(
            _route(audit, test_id, each, test_id in audit.votes.voters(each.symbol)) for each in reached[:limit]
        ),
        route_count=len(reached),
    )


def story_of_symbol(audit: Audit, symbol: Symbol, limit: int | None) -> SymbolStory:
    patch = audit.patch
    project = patch.head.project
    changed = next((each for each in patch.symbols if each.symbol == symbol), None)
    subject = changed or ChangedSymbol(symbol, project.dotted_name(symbol), "changed", kind_of(project, symbol))
    is_there = subject.change != "deleted"
    voting = dict.fromkeys(audit.votes.voters(symbol) if is_there else (), True)
    others = dict.fromkeys(sorted(audit.reaching(symbol) - voting.keys()) if is_there else (), False)
    shown = (*islice(voting.items(), limit), *islice(others.items(), limit))
    return SymbolStory(
        id=subject.id,
        path=symbol.path,
        line=patch.line(*symbol) if is_there else None,
        change=changed.change if changed else "unchanged",
        through=subject.through,
        evidence=audit.evidence.of_symbol(subject).evidence,
        statements=tuple(row for row in audit.evidence.rows if (row.symbol, row.path) == (subject.id, symbol.path)),
        voters=len(voting),
        non_voters=len(others),
        routes=tuple(_route(audit, test_id, subject, votes) for test_id, votes in shown),
    )


def _route(audit: Audit, test_id: str, to: ChangedSymbol, votes: bool) -> Route:
    chain = tuple(audit.patch.reach.chain(test_id, to.symbol))
    return Route(test=audit.standing(test_id), symbol=to.id, votes=votes, chain=chain)
