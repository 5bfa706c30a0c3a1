"""One audit's dealings with its pull request: approvals on the way in, and the comment on the way out."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from auditor.engine.obstacle import Obstacle
from auditor.engine.options import Options
from auditor.engine.result import Report
from auditor.errors import AuditError
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions, find_revisions
from auditor.git.target import synthetic_merge
from auditor.records.approvals import signed_approvals
from auditor.records.policy import Policy, load_policy
from auditor.services import comment
from auditor.services.api import ServiceError
from auditor.services.approval import Approval, Judge, unanswered
from auditor.services.github.service import GitHub
from auditor.services.gitlab.service import GitLab
from auditor.services.model import Candidate, PullRequest, Service, Ways


def find_service(ways: Ways) -> GitHub | GitLab:
    if os.environ.get("GITHUB_EVENT_PATH"):
        if ways.job:
            raise AuditError("`--approval-job` works only on GitLab.", "On GitHub, use `--approval-label`.")
        return GitHub()
    if os.environ.get("CI_API_V4_URL"):
        if ways.label:
            raise AuditError("`--approval-label` works only on GitHub.", "On GitLab, use `--approval-job`.")
        return GitLab()
    raise AuditError(
        "Approvals and comments need a job in GitHub Actions or GitLab CI.", "Elsewhere, use `--approve FINGERPRINT`."
    )


def void_report(error: AuditError) -> Report:
    return Report(verdict="void", exit_status=2, obstacles=(Obstacle(problem=error.problem, remedy=error.remedy),))


class Session:
    """No failure of the service is raised from here. It means no approval, or no comment, and `log` is told why."""

    def __init__(self, service: Service, candidate: Candidate | None, ways: Ways, log: Callable[[str], None]) -> None:
        self._service = service
        self._candidate = candidate
        self._ways = ways
        self._log = log
        self._policy = Policy()
        self._is_about_request = True
        self.approval = Approval()

    def approve(self, repo: Repository, revisions: Revisions, options: Options) -> Options:
        """`options`, with whatever the pull request's approvals clear."""
        self._policy = load_policy(revisions.target)
        candidate = self._candidate
        if candidate is None:
            self._log(
                "This run's event names no pull request, so no approval is read. `auditor gate` can look for one."
            )
            return options
        self._is_about_request = not revisions.uncommitted and _is_at(repo, revisions.head_commit, candidate.head)
        if not self._ways.in_use() and not candidate.is_queued:
            return options
        try:
            request = self._service.pull_request(candidate.number)
            if mismatch := self._mismatch(candidate, request):
                self.approval = Approval(refusals=(f"No approval counts: {mismatch}.",))
            else:
                patch = _own_commits(repo, revisions, candidate, request)
                self.approval = Judge(request, repo, patch, self._policy).decide(self._ways)
                if candidate.is_queued:  # A queue that squashes or rebases drops the signed commits.
                    signed = sorted(signed_approvals(repo, patch, self._policy))
                    options = replace(options, approve=(*options.approve, *signed))
        except ServiceError as error:
            self.approval = Approval(refusals=(unanswered(error),))
        for sentence in self.approval.sentences():
            self._log(sentence)
        return self.approval.applied_to(options)

    def text(self, report: Report, notice: str = "") -> str:
        instructions = comment.Instructions(rerun=self._service.rerun(), ways=self._ways, policy=self._policy)
        return comment.comment_text(report, instructions, self.approval.sentences(), notice)

    def post(self, text: str) -> None:
        candidate = self._candidate
        if candidate is None or candidate.is_queued:
            return
        try:
            # It is read afresh, as an audit takes long enough for another push to arrive.
            request = self._service.pull_request(candidate.number)
            if mismatch := self._mismatch(candidate, request):
                self._log(f"The comment is left as it is: {mismatch}.")
            else:
                comment.post(request, text)
        except ServiceError as error:
            self._log(f"The comment was not posted. {error}")

    def _mismatch(self, candidate: Candidate, request: PullRequest) -> str | None:
        if not self._is_about_request:
            return "what was audited is not the pull request's head"
        if request.branch != candidate.branch:
            return f"the pull request's target is `{request.branch}`, but it was audited for `{candidate.branch}`"
        if request.head != candidate.head and not candidate.is_queued:
            return "the pull request has a newer commit than the one that was audited"
        return None


def _is_at(repo: Repository, audited: str, head: str) -> bool:
    """CI often checks out its own merge of the head into the target."""
    return audited == head or (audited == synthetic_merge() and repo.find(f"{audited}^2") == head)


def _own_commits(repo: Repository, revisions: Revisions, candidate: Candidate, request: PullRequest) -> Revisions:
    """A queue's commit does not show who wrote the patch. The pull request's branch does."""
    if not candidate.is_queued:
        return revisions
    if repo.find(request.head) is None:
        remedy = f"Fetch refs/pull/{candidate.number}/head first."
        raise ServiceError("The queued pull request's own commits are not in this clone.", remedy)
    return find_revisions(repo, revisions.target.commit, request.head)
