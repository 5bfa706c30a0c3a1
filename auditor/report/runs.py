"""What `verify` ran, in words."""

from collections import Counter
from collections.abc import Iterator

from auditor.engine.result import Report
from auditor.engine.run_summary import Campaign
from auditor.report.wording import count, counted, some

REASONS_SHOWN = 2
PROBE_HEADERS = ("property", "verdict", "votes", "witness", "campaign")
OWN_RESULTS = {
    "fails-on-base": "failed on the base's behaviour",
    "needs-new-api": "needed the new API",
    "passes-on-both": "passed on both trees",
    "errors": "did not pass on the patch",
    "skipped": "skipped",
}


def describe_run(report: Report) -> Iterator[str]:
    run = report.run
    if run is None or not run.python:  # it was void before anything ran
        return
    yield f"Ran with Python {run.python_version} ({run.python_source}: {run.python})."
    if run.outcomes:
        yield f"The base's tests on the patch's code: {counted(run.outcomes)}."
    voteless = [test for test in report.tests if test.bucket in "AB" and not test.votes]
    reasons = Counter(test.reason for test in voteless)
    for reason, number in reasons.most_common(0 if report.obstacles else REASONS_SHOWN):
        example = next(test.id for test in voteless if test.reason == reason)
        yield f"No vote for {example}{f' and {number - 1:,} more' if number > 1 else ''}: {reason.rstrip('.')}."
    if run.stood_in:
        yield f"Head's text stood in for {count(len(run.stood_in), 'test')} broken by a rename or an import."
    if run.excused:
        yield f"Excused: {count(len(run.excused), 'test')} whose subject was removed."
    if run.frozen:
        yield f"Frozen, and run all the same: {some([f'{test} {result}' for test, result in run.frozen.items()], 5)}."
    if run.unsteady:
        yield f"Unsteady on the base too, so consider `auditor flake freeze`: {some(run.unsteady, 5)}."
    if run.own_tests:
        results = Counter(OWN_RESULTS[test.result] for test in run.own_tests)
        yield f"The patch's own tests, which are weaker evidence and never vote: {counted(results)}."
    earning = {row.id for row in report.properties if row.bits}
    if bits := Counter(probe.witness for probe in run.probes if probe.id in earning):
        yield f"Evidence: {count(bits.total(), 'bit')} ({bits['incident']} incident, {bits['imagined']} imagined)."
    if run.replayed:
        yield "A replay in a clean process gave the same result."


def probe_rows(report: Report) -> list[tuple[str, ...]]:
    voters = {row.id for row in report.properties if row.votes}
    probes = sorted(report.run.probes if report.run else (), key=lambda probe: not probe.stops)
    return [
        (it.id, it.verdict or "-", "yes" if it.id in voters else "no", it.witness or "-", _campaign(it.campaign))
        for it in probes
    ]


def _campaign(campaign: Campaign | None) -> str:
    if campaign is None:
        return "-"
    exhausted = " (no more inputs)" if campaign.exhausted else ""
    power = "" if campaign.power is None else f", power {campaign.power:.1%}"
    return f"{campaign.trials:,}/{campaign.budget:,}{exhausted}, seed {campaign.seed}{power}"
