"""`auditor check --staged`: judge only the records, and load nothing heavy unless the branch bears on one."""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from auditor.engine.finding import Finding
from auditor.engine.options import Options
from auditor.engine.result import Report, Verdict
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions, find_revisions
from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.ledgers.coverage import json_paths
from auditor.records.policy import load_policy
from auditor.records.records import Records, is_ledger_path, load_records

if TYPE_CHECKING:
    from auditor.engine.patch import Patch


def audit_staged(repo: Repository, base: str | None, options: Options) -> Report:
    revisions = _staged_revisions(repo, base)
    policy = load_policy(revisions.target)
    records = load_records(revisions.target, policy, options.ledgers)
    # `pre-commit run --all-files` stages nothing, and must not pass having checked nothing. An empty commit or a
    # reworded one stages nothing either, but git names the index for its hooks.
    is_commit = revisions.uncommitted or "GIT_INDEX_FILE" in os.environ
    inspects_all = not is_commit and bool(policy.problems or records.ledgers or FREEZE_FILE in revisions.head.files)
    findings: list[Finding] = []
    verdict: Verdict = "no-change"
    if inspects_all or _bears_on_records(revisions, records):
        from auditor.engine.patch import Patch
        from auditor.engine.verdict import decide

        findings = _findings(Patch(repo, revisions, options), inspects_all)
        verdict = decide(findings, (), ())
    return Report(
        base=revisions.base.commit,
        head=revisions.head_commit,
        target=revisions.target_name,
        uncommitted=revisions.uncommitted,
        staged=True,
        verdict=verdict,
        exit_status=int(verdict == "blocked"),
        findings=tuple(findings),
    )


def _staged_revisions(repo: Repository, base: str | None) -> Revisions:
    """With no target in sight, such as on an orphan branch, the commit is judged against the one before it."""
    try:
        return find_revisions(repo, base, None, staged=True)
    except AuditError:
        if base is not None:
            raise
    return find_revisions(repo, "HEAD", None, staged=True)


def _bears_on_records(revisions: Revisions, records: Records) -> bool:
    head = revisions.head
    changed = head.changes(revisions.base)
    if FREEZE_FILE in changed or any(is_ledger_path(path, records.folder) for path in changed):
        return True
    named = {
        name.partition("::")[0]
        for file in records.ledgers
        for name in (file.ledger.fixture_set, *file.ledger.tests, *file.ledger.functions.values())
        if name
    }
    if any(not named.isdisjoint((path, *map(str, PurePosixPath(path).parents))) for path in changed):
        return True
    names = {file.path.rpartition("/")[2] for file in records.ledgers}
    modules = [path for path in changed if names and path.endswith(".py") and path in head.files]
    return any(found.rpartition("/")[2] in names for path in modules for found in json_paths(head.read(path)))


def _findings(patch: "Patch", inspects_all: bool) -> list[Finding]:
    from auditor.engine.findings import collect_findings

    findings = [finding for finding in collect_findings(patch, ("records",)) if _is_about_a_record(patch, finding)]
    if inspects_all:
        reported = {(finding.path, finding.field) for finding in findings if finding.severity != "note"}
        faults = [fault for fault in _faults(patch) if (fault.path, fault.field) not in reported]
        superseded = {(fault.path, fault.field) for fault in faults}
        findings = [*faults, *(finding for finding in findings if (finding.path, finding.field) not in superseded)]
    return findings


def _is_about_a_record(patch: "Patch", finding: Finding) -> bool:
    """Rerun marks and plain tests are left to the full check, which sees them whether or not a record changed."""
    path = finding.path or ""
    is_record = path == FREEZE_FILE or is_ledger_path(path, patch.records.folder)
    if finding.rule in ("flake-on-patch", "freeze-edited"):
        return is_record
    return is_record or finding.severity == "error"


def _faults(patch: "Patch") -> Iterator[Finding]:
    from auditor.engine.properties import head_validator
    from auditor.engine.record_findings import fault_finding
    from auditor.records.inspection import find_faults

    for fault in find_faults(head_validator(patch), patch.policy):
        yield fault_finding(patch, fault.rule, "error", fault.path, fault.problem)
