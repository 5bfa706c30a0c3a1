"""The trusted job's answer for one pull request: its own audit, the approvals, and what `verify` measured."""

from collections.abc import Callable

from msgspec import Struct

from auditor.engine.audit import Audit
from auditor.engine.measured import read_measurement, with_measurement, without_measurement
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.reporting import report_on
from auditor.engine.result import Report
from auditor.engine.sharing import shared_audit
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions
from auditor.services.clone import cloned
from auditor.services.model import Candidate, Service, Ways
from auditor.services.session import Session, void_report

_WAITING = "**The verify job has not finished.** This is the audit without it, and may change."
_EDITED = "The patch edits the verify job, so that job's report can add findings but clear none."


class Settings(Struct, frozen=True, kw_only=True):
    options: Options
    ways: Ways
    comments: bool
    verify: str | None  # the workflow's file on GitHub, or the job's name on GitLab


class Answer(Struct, frozen=True, kw_only=True):
    candidate: Candidate
    report: Report
    text: str  # the comment
    is_waiting: bool = False  # for the verify job
    has_void_label: bool = False


class _Result(Struct, frozen=True):
    report: Report
    notice: str = ""
    is_waiting: bool = False


def answer(service: Service, candidate: Candidate, settings: Settings, log: Callable[[str], None]) -> Answer:
    session = Session(service, candidate, settings.ways, log)
    wanted = [candidate.head]
    if candidate.is_queued:
        wanted.append(f"refs/pull/{candidate.number}/head")
    try:
        with cloned(service.remote(), candidate.branch, wanted) as repo:
            revisions = find_revisions(repo, _target(repo, candidate), candidate.head)
            patch = Patch(repo, revisions, session.approve(repo, revisions, settings.options))
            result = _audit(shared_audit(patch), service, candidate, settings.verify)
    except AuditError as error:
        result = _Result(void_report(error))
    text = session.text(result.report, result.notice)
    if settings.comments:
        session.post(text)
    return Answer(
        candidate=candidate,
        report=result.report,
        text=text,
        is_waiting=result.is_waiting,
        has_void_label=session.approval.has_void_label,
    )


def _audit(audit: Audit, service: Service, candidate: Candidate, verify: str | None) -> _Result:
    inferred = report_on(audit)
    if verify is None:
        return _Result(inferred)
    try:
        job = service.verify_job(verify, candidate)
        if not job.is_finished:
            # Nothing that `verify` measures can lift these two.
            return _Result(inferred, _WAITING, is_waiting=inferred.verdict not in ("blocked", "void"))
        measured = read_measurement(job.report, inferred)
    except AuditError as error:
        return _Result(without_measurement(inferred, error))
    if job.definition in audit.patch.changed:
        return _Result(with_measurement(audit.patch, inferred, measured, may_clear=False), _EDITED)
    return _Result(with_measurement(audit.patch, inferred, measured, may_clear=True))


def _target(repo: Repository, candidate: Candidate) -> str:
    """A queue's commit is built on the entries ahead of it, which answer for themselves."""
    branch = f"refs/heads/{candidate.branch}"
    if candidate.queue_base:
        # The name of a queue's branch is not documented, so the commit in it must prove to be an earlier entry.
        queued = repo.answer("rev-list", "--first-parent", f"{candidate.head}^", f"^{branch}").split()
        if candidate.queue_base in queued:
            return candidate.queue_base
    return branch
