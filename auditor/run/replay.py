"""Repeat a recorded run in a clean environment, and compare the two exactly."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions
from auditor.run.options import RunOptions
from auditor.run.probes.properties import runnable_properties
from auditor.run.project_run import run_project
from auditor.run.record import FailureRecord, PropertyRecord, RunRecord, patch_digest, record_of

Kind = Literal[
    "tree", "properties", "definition", "seal", "seed", "budget", "budget-missing", "budget-unspent", "result", "client"
]


class Mismatch(Struct, frozen=True):
    kind: Kind
    message: str


class ReplayResult(Struct, frozen=True, kw_only=True):
    record: str = ""
    status: Literal["reproduced", "mismatch", "skipped", "void"]
    reproduced: bool = False
    passed: bool = False  # the repeated run, whatever the record says
    mismatches: tuple[Mismatch, ...] = ()
    notes: tuple[str, ...] = ()


def recorded_patch(
    repo: Repository, record: RunRecord, target: str | None, head: str | None, options: Options
) -> Patch:
    """The recorded trees under the target's rules of today: a record can't choose its own ledgers."""
    trees = record.trees
    for commit in (trees.base, *([] if head else [trees.head])):
        if repo.find_sha(commit) is None:
            raise AuditError(f"The recorded commit {commit[:12]} is not in this repository.", "Fetch it.")

    def ending_at(tip: str | None) -> Patch:
        return Patch(repo, replace(find_revisions(repo, target, tip), base=repo.tree(trees.base)), options)

    patch = ending_at(head or trees.head)
    may_be_uncommitted = not head and repo.find("HEAD") == trees.head
    return ending_at(None) if may_be_uncommitted and patch_digest(patch) != trees.patch else patch


def replay(patch: Patch, record: RunRecord, options: RunOptions) -> ReplayResult:
    if wrong_trees := tuple(_compare_trees(patch, record)):
        return ReplayResult(status="mismatch", mismatches=wrong_trees)
    props = runnable_properties(patch, ())
    if not props and not record.properties:
        return ReplayResult(status="skipped", notes=("There are no properties, so there is nothing to reproduce.",))
    fixes = tuple(prop.row.id for prop in props if prop.ledger.check and prop.row.id in record.fixes)
    options = replace(options, clean=True, fixes=fixes, affected=record.affected, redact=record.redact, measures=False)
    run = run_project(patch, options)
    if run.results.obstacles:
        raise AuditError(run.results.obstacles[0].problem, run.results.obstacles[0].remedy)
    again = record_of(patch, options, run)
    mismatches = [*_compare_properties(record, again), *_compare_failures(record, again)]
    mismatches += [
        Mismatch("client", f"The run imported the model client {name}, which replay.allow_clients does not list.")
        for name in sorted(run.clients.difference(patch.policy.replay.allow_clients))
    ]
    stopped = any(probe.stops for probe in run.results.summary.probes)
    other_python = f"It was recorded under {record.interpreter}, and replayed under {again.interpreter}."
    return ReplayResult(
        status="mismatch" if mismatches else "reproduced",
        reproduced=not mismatches,
        passed=bool(props) and not stopped and not run.results.failures,
        mismatches=tuple(mismatches),
        notes=(other_python,) if record.interpreter != again.interpreter else (),
    )


def _compare_trees(patch: Patch, record: RunRecord) -> Iterator[Mismatch]:
    revisions = patch.revisions
    if not patch.repo.is_ancestor(record.trees.base, revisions.target.commit or ""):
        yield Mismatch("tree", f"The recorded base {record.trees.base[:12]} is not on {revisions.target_name}.")
    elif patch_digest(patch) != record.trees.patch:
        yield Mismatch("tree", "The patch's code or tests are not those that were recorded.")


def _compare_properties(record: RunRecord, again: RunRecord) -> Iterator[Mismatch]:
    recorded, replayed = ([each.id for each in run.properties] for run in (record, again))
    if sorted(recorded) != replayed:
        yield Mismatch("properties", f"The record has {_listed(recorded)}, and the replay has {_listed(replayed)}.")
    by_id = {each.id: each for each in again.properties}
    failed = {failure.subject for failure in record.failures}
    for before in record.properties:
        if before.id in by_id:
            yield from _compare_property(before, by_id[before.id], before.id in failed)


def _compare_property(before: PropertyRecord, after: PropertyRecord, failed: bool) -> Iterator[Mismatch]:
    def differences(kind: Kind, field: str) -> Iterator[Mismatch]:
        if (recorded := getattr(before, field)) != (replayed := getattr(after, field)):
            yield Mismatch(kind, f"{before.id}: {field} is {recorded} in the record, and {replayed} in the replay.")

    if before.definition != after.definition:
        yield Mismatch("definition", f"{before.id}: its ledger's functions, tests or cases have changed.")
    yield from differences("seal", "seal")
    yield from differences("seed", "seed")
    if before.budget is None and after.budget is not None:
        yield Mismatch("budget-missing", f"{before.id}: the record gives its campaign no budget.")
    else:
        yield from differences("budget", "budget")
    if before.budget and (before.trials or 0) < before.budget and not (failed or after.exhausted):
        yield Mismatch(
            "budget-unspent", f"{before.id}: only {before.trials or 0} of {before.budget} trials were spent."
        )
    elif before.budget == after.budget:
        yield from differences("result", "trials")
    yield from differences("result", "verdict")


def _compare_failures(record: RunRecord, again: RunRecord) -> Iterator[Mismatch]:
    recorded, replayed = Counter(record.failures), Counter(again.failures)
    for failures, where in ((recorded - replayed, "record"), (replayed - recorded, "replay")):
        for failure in failures:
            yield Mismatch("result", f"Only the {where} has the failure {_describe(failure)}.")


def _describe(failure: FailureRecord) -> str:
    on = f" on {failure.case}" if failure.case else ""
    digest = f" ({failure.counterexample[:8]})" if failure.counterexample else ""
    return f"{failure.subject}: {failure.result}{on}{digest}"


def _listed(names: list[str]) -> str:
    return ", ".join(names) or "no properties"
