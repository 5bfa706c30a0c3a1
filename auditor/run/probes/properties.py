"""Run every sound ledger's check and tests, and give each property its verdict."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.patch import Patch
from auditor.engine.properties import Property
from auditor.engine.run_summary import Campaign, Probe, PropertyFailure
from auditor.errors import AuditError
from auditor.records.ledgers import ledger as ledgers
from auditor.records.ledgers.coverage import Coverage
from auditor.records.spelling import suggesting
from auditor.run.probes.checks import Checked, run_checks
from auditor.run.probes.property_files import overlay_for
from auditor.run.probes.verdicts import FAILURES
from auditor.run.process.runner import Runner
from auditor.run.voters.outcomes import BROKEN, file_of, holders
from auditor.run.voters.pytest_pass import Plan
from auditor.run.voters.voter_run import Tally, Vote, VoterRun

_FALSIFYING = re.compile(r"^E +(Falsifying (?:explicit )?example|Failing test case): (.*?^E +\))", re.M | re.S)


class Examination(Struct, frozen=True, kw_only=True):
    prop: Property
    probe: Probe
    checked: Checked
    votes: dict[str, Vote]  # of its tests, by their ids on the target


def runnable_properties(patch: Patch, fixes: Iterable[str]) -> list[Property]:
    props = [prop for prop in patch.properties if not prop.problems and (prop.ledger.check or prop.on_target)]
    checks = [prop.ledger.property_id for prop in props if prop.ledger.check]
    for name in fixes:
        if name not in checks:
            raise AuditError(
                f"--fixes {name}: no valid ledger with a `check` has that id.",
                suggesting(name, checks, "`auditor ledger list` shows the properties."),
            )
    return props


def examine_properties(runner: Runner, props: Sequence[Property]) -> tuple[list[Examination], Tally]:
    checked: dict[str, Checked] = {}
    for on_target in (True, False):
        with_checks = [prop for prop in props if prop.ledger.check and prop.on_target == on_target]
        checked |= run_checks(runner, with_checks)
    in_force = [prop for prop in props if prop.on_target]
    coverage = Coverage(runner.patch.target)
    covered = {prop.path: coverage.of(prop.file) for prop in in_force}
    selectors = {prop.path: covered[prop.path] | _held_out_tests(runner.patch, prop) for prop in in_force}
    tally = _run_ledger_tests(runner, in_force, selectors, frozenset().union(*covered.values()))
    examinations = []
    for prop in props:
        own = selectors.get(prop.path, frozenset())
        votes = {test: vote for test, vote in tally.votes.items() if not own.isdisjoint((test, *holders(test)))}
        result = checked.get(prop.ledger.property_id, Checked())
        probe = _conclude(prop, result, votes, prop.ledger.property_id in runner.options.fixes)
        examinations.append(Examination(prop=prop, probe=probe, checked=result, votes=votes))
    return examinations, tally


def _held_out_tests(patch: Patch, prop: Property) -> frozenset[str]:
    return frozenset(test for test in prop.ledger.tests if patch.records.is_beside(file_of(test)))


def _run_ledger_tests(
    runner: Runner, props: Sequence[Property], selectors: dict[str, frozenset[str]], expected: frozenset[str]
) -> Tally:
    """A ledger's tests come from the target, and run with its seed and budget."""
    only = sorted(frozenset().union(*selectors.values()))
    if not only:
        return Tally()
    overlay = overlay_for(runner.patch, props)
    named = {file_of(test) for test in only}
    files = {path for path in named | overlay.keys() if path.endswith(".py") or path in runner.patch.target.test_files}
    files = {path for path in files if not named.isdisjoint((path, *holders(path)))}
    campaigns = {test: prop.ledger.campaign for prop in props if prop.ledger.campaign for test in selectors[prop.path]}
    voter_run = VoterRun(runner, runner.patch.target, files, overlay)
    return voter_run.hold(Plan(only=only, campaigns=campaigns), expected, "Running the ledgers' tests")


def _conclude(prop: Property, checked: Checked, votes: dict[str, Vote], is_fix: bool) -> Probe:
    # A property with no vote can't say no either, unless the patch itself puts it forward.
    answerable = is_fix or not prop.on_target
    found = [*checked.failures, *filter(None, (_of_test(test, vote) for test, vote in votes.items()))]
    failures = sorted(
        (replace(each, stops=answerable or not (each.shared or prop.objection)) for each in found),
        key=lambda failure: FAILURES.index(failure.verdict),
    )
    campaign = _campaign(prop.ledger, checked, votes.values())
    witnesses = [case for case in checked.held if case.expect == "reject" and not failures]
    shown = {"FIX_SHOWN": is_fix, "WITNESS_HELD": witnesses, "CAMPAIGN_HELD": campaign}
    return Probe(
        id=prop.ledger.property_id,
        path=prop.path,
        verdict=failures[0].verdict if failures else next((name for name in shown if shown[name]), None),
        objection=_objection(failures, checked, votes),
        witness=("incident" if any(case.origin for case in witnesses) else "imagined") if witnesses else None,
        campaign=campaign,
        failures=tuple(failures),
    )


def _of_test(test: str, vote: Vote) -> PropertyFailure | None:
    """A Hypothesis test is its ledger's campaign."""
    if not vote.result.trials or vote.result.outcome not in BROKEN or vote.frozen:
        return None
    example = _FALSIFYING.search(vote.result.output)
    return PropertyFailure(
        verdict="NONDETERMINISTIC" if vote.blame in ("unsteady-on-base", "unsteady-on-patch") else "COUNTEREXAMPLE",
        case=test,
        detail=vote.result.cause,
        counterexample=example and " ".join(line.removeprefix("E").strip() for line in example[2].splitlines()),
        shared=vote.failure is None,
    )


def _campaign(ledger: ledgers.Ledger, checked: Checked, votes: Iterable[Vote]) -> Campaign | None:
    given = ledger.campaign or ledgers.Campaign()
    if ledger.generate:
        trials = checked.sampled.trials if checked.sampled else 0
        return Campaign(seed=given.seed, budget=given.budget, trials=trials, power=checked.power)
    cases = [case for vote in votes for case in vote.cases if case.trials]
    if not cases:
        return None
    trials = min(given.budget, *(case.trials for case in cases))  # explicit examples come on top of the budget
    exhausted = trials < given.budget and all(case.outcome == "passed" for case in cases)
    return Campaign(seed=given.seed, budget=given.budget, trials=trials, exhausted=exhausted)


def _objection(failures: Sequence[PropertyFailure], checked: Checked, votes: dict[str, Vote]) -> str | None:
    """A property that fails only on the patch keeps its vote, which is no."""
    for failure in failures:
        if failure.shared:
            return f"it is {failure.verdict} on the base too"
    if any(vote.blame and not vote.failure for vote in votes.values()):
        return "one of its tests fails on the base too"
    if failures or checked.held or checked.sampled or any(vote.counts for vote in votes.values()):
        return None
    return "none of its tests passed" if votes else "it has no case, campaign or test that holds"
