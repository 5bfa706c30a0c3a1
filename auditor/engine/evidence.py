"""What stands behind each changed symbol: a property, an old test, the patch's own word, or nothing."""

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.engine.result import Evidence, PropertyRow, SymbolRow

if TYPE_CHECKING:
    from auditor.engine.patch import Patch
    from auditor.engine.properties import Property
    from auditor.engine.symbols import ChangedSymbol
    from auditor.project.symbol import Symbol


def weigh(patch: "Patch", changed: "ChangedSymbol") -> SymbolRow:
    """It takes one voter to settle a symbol, so this looks no further than the first."""
    symbol = changed.symbol
    evidence: Evidence = "guarded"
    chain: list[str] = []
    if changed.change != "deleted":
        evidence, test_id = _best(patch, symbol)
        if test_id and (patch.options.with_chains or evidence == "self-graded"):
            chain = patch.reach.chain(test_id, symbol)
    return SymbolRow(id=changed.id, path=symbol.path, evidence=evidence, change=changed.change, chain=tuple(chain))


def voters(patch: "Patch", symbol: "Symbol") -> Iterator[str]:
    """The tests that vote on a symbol: properties first, then those that look most like its own."""
    execution = patch.run.executed.get(symbol) if patch.run else None
    for test_id in _by_promise(patch, execution.old_tests if execution else patch.reaching(symbol), symbol):
        if patch.standing(test_id).votes and (execution or _old_checks_reach(patch, test_id, symbol)):
            yield test_id


def count_voters(patch: "Patch", symbol: "Symbol", voting: Set[str]) -> int:
    """Of all the `voting` tests, those that vote on a symbol; and the voting checks that stand for no test."""
    execution = patch.run.executed.get(symbol) if patch.run else None
    tests = voting & (execution.old_tests if execution else patch.reaching(symbol))
    edited = () if execution else tests & patch.survival.fates.keys()
    checks = (judge for judge in patch.properties if not judge.tests and _check_reaches(patch, judge, symbol))
    astray = sum(not _old_checks_reach(patch, test, symbol) for test in edited)
    return len(tests) - astray + sum(property_row(patch, judge).votes for judge in checks)


def proving_properties(patch: "Patch", symbol: "Symbol") -> Iterator["Property"]:
    for judge in patch.properties:
        if property_row(patch, judge).votes and (
            _check_reaches(patch, judge, symbol) or not judge.tests.isdisjoint(voters(patch, symbol))
        ):
            yield judge


def property_row(patch: "Patch", judge: "Property") -> PropertyRow:
    """The ledger's own row, less what its authorship, its tests' buckets and the run take away."""
    row = judge.row
    probe = patch.run.probe(row.id) if patch.run else None
    if probe:
        eligible = judge.on_target and not judge.objection and not judge.drifted
        row = replace(row, verdict=probe.verdict, votes=eligible and not probe.objection)
        row = replace(row, reason=probe.objection or ("" if row.votes and not judge.row.votes else row.reason))
    if row.votes and (collision := patch.authorship.of_ledger(judge)):
        return replace(row, votes=False, reason=f"its author_process is the patch's: {collision.shared}")
    if row.votes and judge.tests and not (probe and judge.check):
        standings = [patch.standing(test_id) for test_id in sorted(judge.tests)]
        if not any(standing.votes for standing in standings):
            return replace(row, votes=False, reason=f"{standings[0].id} has no vote: {standings[0].reason}")
    return replace(row, bits=int(bool(row.votes and probe and probe.witness)))


def _best(patch: "Patch", symbol: "Symbol") -> tuple[Evidence, str | None]:
    """The symbol's evidence, and the test that best shows it."""
    found = voters(patch, symbol)
    first = voter = next(found, None)
    while voter and patch.is_ledgered(voter):
        if patch.standing(voter).bucket == "A":
            return "proven", voter
        voter = next(found, None)
    checks = [judge for judge in patch.properties if _check_reaches(patch, judge, symbol)]
    if any(property_row(patch, judge).votes for judge in checks):
        return "proven", None
    if first:
        return "guarded", first
    other = next(_by_promise(patch, patch.reaching(symbol), symbol), None)
    return ("self-graded" if other or checks else "untested"), other


def _by_promise(patch: "Patch", test_ids: Set[str], symbol: "Symbol") -> Iterator[str]:
    """Ledgered tests, then those named after the symbol or its module. Most callers stop at the first."""
    ledgered = patch.ledgered & test_ids
    yield from sorted(ledgered)
    left = set(test_ids - ledgered)
    name = symbol.qualname.rpartition(".")[2].strip("_").lower()
    module = symbol.path.rpartition("/")[2].partition(".")[0].strip("_")
    for word in (*filter(None, (name, module)), ""):
        named = sorted([test for test in left if word in test])
        yield from named
        left.difference_update(named)


def _old_checks_reach(patch: "Patch", test_id: str, symbol: "Symbol") -> bool:
    """A test that gained checks votes with its old ones alone."""
    fate = patch.survival.fates.get(test_id)
    footing = fate.footing if fate else None
    return footing is None or symbol in patch.reach.reached_from(footing.symbols, footing.attributes)


def _check_reaches(patch: "Patch", judge: "Property", symbol: "Symbol") -> bool:
    """pytest never runs a ledger's `check`, so it counts only under `verify`."""
    if patch.run is None or patch.run.probe(judge.row.id) is None:
        return False
    if execution := patch.run.executed.get(symbol):
        return judge.row.id in execution.properties
    if symbol in patch.run.held_out_reach.get(judge.row.id, ()):
        return True
    return judge.check is not None and symbol in patch.reach.reached_from([judge.check])
