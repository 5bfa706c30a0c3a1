"""What `verify` ran, in words."""

from collections import Counter
from collections.abc import Iterable, Iterator

from auditor.engine.result import Report
from auditor.engine.run_summary import Campaign, Preview, ProvenLine
from auditor.report.wording import count, counted, some

REASONS_SHOWN = 2
FILES_SHOWN = 10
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
        yield f"Head's text stood in for {count(len(run.stood_in), 'test')} that only followed the production change."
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
    yield from _describe_candidates(report, run.candidates)
    if run.replayed:
        yield "A replay in a clean process gave the same result."


def _describe_candidates(report: Report, candidates: Iterable[Preview]) -> Iterator[str]:
    """What each held-out candidate would prove once promoted."""
    unproven = sum(row.evidence != "proven" for row in report.statements)
    for preview in candidates:
        if preview.objection:
            yield f"Once promoted, {preview.id} would prove nothing: {preview.objection.rstrip('.')}."
            continue
        share = f"{len(preview.would_prove):,} of {count(unproven, 'statement')} not yet proven"
        places = f": {some(_places(preview.would_prove), FILES_SHOWN)}" if preview.would_prove else ""
        caveat = " The time budget ran out, so it may prove more." if preview.out_of_time else ""
        yield f"Once promoted, {preview.id} would prove {share}{places}.{caveat}"


def _places(proven: Iterable[ProvenLine]) -> list[str]:
    """One for each file, such as "book.py:3,4,7"."""
    lines: dict[str, set[int]] = {}
    for each in proven:
        file = f"what was removed from {each.path}" if each.change == "deleted" else each.path
        lines.setdefault(file, set()).add(each.line)
    numbers = {file: ",".join(str(line) for line in sorted(found) if line) for file, found in lines.items()}
    return [f"{file}:{listed}" if listed else file for file, listed in numbers.items()]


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
