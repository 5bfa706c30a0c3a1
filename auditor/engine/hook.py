"""`auditor check --staged`: judge only the records, and load nothing heavy unless the branch bears on one."""

import os
import posixpath
from collections.abc import Callable
from pathlib import PurePosixPath

from auditor.engine.finding import Finding
from auditor.engine.options import Options
from auditor.engine.result import Report, Verdict
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions, find_revisions
from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.ledgers.mentions import json_paths
from auditor.records.node_ids import path_of
from auditor.records.policy import load_policy
from auditor.records.records import Records, is_ledger_path, load_records

# Given the revisions and whether to inspect every record, it returns the findings and their verdict.
AuditRecords = Callable[[Revisions, bool], tuple[list[Finding], Verdict]]


def audit_staged(repo: Repository, base: str | None, options: Options, audit_records: AuditRecords) -> Report:
    """`audit_records` is called only if it is needed, since it has to load the whole engine."""
    revisions = _staged_revisions(repo, base)
    policy = load_policy(revisions.target)
    records = load_records(repo, revisions.target, policy, options.ledgers)
    # `pre-commit run --all-files` stages nothing, and must not pass having checked nothing. An empty commit or a
    # reworded one stages nothing either, but git names the index for its hooks.
    is_commit = revisions.uncommitted or "GIT_INDEX_FILE" in os.environ
    inspects_all = not is_commit and bool(policy.problems or records.ledgers or FREEZE_FILE in revisions.head.files)
    findings: list[Finding] = []
    verdict: Verdict = "no-change"
    if inspects_all or _bears_on_records(revisions, records):
        findings, verdict = audit_records(revisions, inspects_all)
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
    """Whether the branch changes a record, a file that a ledger names, or a module that mentions a ledger."""
    head = revisions.head
    changed = head.changes(revisions.base)
    if FREEZE_FILE in changed or any(is_ledger_path(path, records.folder) for path in changed):
        return True
    named = {
        path_of(name)
        for file in records.ledgers
        for name in (file.ledger.fixture_set, *file.ledger.tests, *file.ledger.functions.values())
        if name
    }
    if any(not named.isdisjoint((path, *map(str, PurePosixPath(path).parents))) for path in changed):
        return True
    names = {posixpath.basename(file.path) for file in records.ledgers}
    modules = [path for path in changed if names and path.endswith(".py") and path in head.files]
    return any(posixpath.basename(found) in names for path in modules for found in json_paths(head.read(path)))
