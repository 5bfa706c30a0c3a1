"""What held-out candidates would prove once promoted: the same breaks, asked of them as if they could vote."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from auditor.changes.model import ChangedStatement
from auditor.engine.audit import Audit
from auditor.engine.patch import Patch
from auditor.engine.result import PropertyRow
from auditor.engine.run_results import Measurement, RunResults
from auditor.engine.run_summary import Preview, ProvenLine
from auditor.records.records import Records
from auditor.run.measure.baseline import Candidates, find_baseline
from auditor.run.measure.measure import measure
from auditor.run.probes.properties import Examination
from auditor.run.process.runner import Runner
from auditor.run.voters.own_tests import OwnResults
from auditor.run.voters.voter_run import Tally


class PromotedPatch(Patch):
    """The same patch, had a reviewer promoted every ledger. All else that could cost one its vote still does."""

    def __init__(self, patch: Patch) -> None:
        super().__init__(patch.repo, patch.revisions, patch.options, patch.workspace)
        self._as_found = patch.records

    @cached_property
    def records(self) -> Records:
        promoted = (
            replace(file, ledger=replace(file.ledger, status="reviewed", born_in_patch_pr=False))
            for file in self._as_found.ledgers
        )
        return replace(self._as_found, ledgers=tuple(promoted))


def preview_promotions(
    runner: Runner,
    results: RunResults,
    tally: Tally,
    own: OwnResults,
    examinations: Sequence[Examination],
    seconds_so_far: float,
) -> tuple[Preview, ...]:
    waiting = [each for each in examinations if each.prop.on_target and not each.prop.ledger.reviewed]
    if not waiting or runner.patch.records.held_out is None:
        return ()
    audit = Audit(PromotedPatch(runner.patch), results)
    props = {prop.row.id: prop for prop in audit.patch.properties}
    objections = {
        each.probe.id: _objection(each, audit.votes.property_row(props[each.probe.id]), runner.options.redact)
        for each in waiting
    }
    able = {property_id for property_id, objection in objections.items() if objection is None}

    promoted = [replace(each, prop=props[each.probe.id]) for each in examinations]
    baseline = find_baseline(audit, tally, own, promoted)
    cases = [each for each in baseline.candidates.all if not able.isdisjoint(each.properties)]
    measured = measure(runner, replace(baseline, candidates=Candidates(cases)), seconds_so_far) if cases else {}
    unproven = {statement: each for statement, each in measured.items() if not _proven_by(results.measured[statement])}
    return tuple(_preview(runner.patch, name, objection, unproven) for name, objection in objections.items())


def _objection(candidate: Examination, once_promoted: PropertyRow, redact: bool) -> str | None:
    if candidate.probe.failures:
        return f"it is {candidate.probe.verdict} on the patch"
    if any(vote.failure for vote in candidate.votes.values()):
        return "one of its tests fails on the patch"
    if once_promoted.votes:
        return None
    return "it would have no vote" if redact else once_promoted.reason  # The reason may name a held-out test.


def _proven_by(measurement: Measurement) -> frozenset[str]:
    return measurement.notice.properties if measurement.notice else frozenset()


def _preview(
    patch: Patch, property_id: str, objection: str | None, measured: Mapping[ChangedStatement, Measurement]
) -> Preview:
    if objection:
        return Preview(id=property_id, objection=objection)
    ids = {each.symbol: each.id for each in patch.symbols}
    lines = (
        ProvenLine(symbol=ids[statement.symbol], path=statement.path, line=statement.line, change=statement.change)
        for statement, measurement in measured.items()
        if property_id in _proven_by(measurement)
    )
    out_of_time = any(each.unmeasured == "budget" and not each.notice for each in measured.values())
    return Preview(id=property_id, would_prove=tuple(lines), out_of_time=out_of_time)
