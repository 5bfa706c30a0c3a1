"""A repository on GitHub, as a job in GitHub Actions sees it."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Collection
from typing import Literal
from urllib.parse import quote

from auditor.git.target import github_event
from auditor.services.api import MOST_BYTES, Api, ServiceError, variable
from auditor.services.github import replies
from auditor.services.github.pull_request import GitHubPullRequest
from auditor.services.model import VERIFY_REPORT, Candidate, Remote, VerifyJob

State = Literal["success", "pending", "failure", "error"]

TOKEN_VARIABLE = "GITHUB_TOKEN"
VERIFY_ARTIFACT = "provenance-verify"
LONGEST_DESCRIPTION = 140

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/(?P<branch>.+)/pr-(?P<number>\d+)-(?P<base>[0-9a-f]+)")


def status_name(branch: str) -> str:
    """A status belongs to a commit. With the branch in its name, it can't be earned against another branch."""
    return f"provenance ({branch})"


class GitHub:
    def __init__(self) -> None:
        self.event = github_event(replies.Event) or replies.Event()
        self.api = Api("GitHub", variable("GITHUB_API_URL"), TOKEN_VARIABLE, _HEADERS)
        self._repository = variable("GITHUB_REPOSITORY")
        self._root = f"/repos/{self._repository}"

    @property
    def url(self) -> str:
        return f"{variable('GITHUB_SERVER_URL')}/{self._repository}"

    def rerun(self) -> None:
        return None

    def remote(self) -> Remote:
        return Remote(self.url, "x-access-token", self.api.token())

    def ref_of(self, candidate: Candidate) -> str:
        return f"refs/heads/{candidate.queue_branch}" if candidate.is_queued else f"refs/pull/{candidate.number}/head"

    def candidate(self) -> Candidate | None:
        event = self.event
        if event.pull_request:
            return _candidate(event.pull_request)
        if event.merge_group:
            return _queued(event.merge_group.head_ref, event.merge_group.head_sha)
        if event.workflow_run and event.workflow_run.event == "merge_group":
            return _queued(event.workflow_run.head_branch or "", event.workflow_run.head_sha)
        return None

    def candidates(self, branches: Collection[str]) -> list[Candidate]:
        """Every pull request into one of `branches` whose status this run should set."""
        if named := self.candidate():
            return [named] if named.branch in branches else []
        run = self.event.workflow_run
        if run is None:
            return []
        # The event lists no pull requests from forks, and nothing that the earlier run wrote can be trusted.
        return [
            _candidate(pull)
            for branch in branches
            for pull in self.api.items(f"{self._root}/pulls", list[replies.Pull], {"state": "open", "base": branch})
            if pull.head.sha == run.head_sha
        ]

    def pull_request(self, number: int) -> GitHubPullRequest:
        details = self.api.get(f"{self._root}/pulls/{number}", replies.Pull)
        return GitHubPullRequest(self.api, self._repository, details, self.event)

    def set_status(self, commit: str, branch: str, state: State, description: str) -> None:
        body = {"context": status_name(branch), "state": state, "description": description[:LONGEST_DESCRIPTION]}
        if run := os.environ.get("GITHUB_RUN_ID"):
            body["target_url"] = f"{self.url}/actions/runs/{run}"
        self.api.send("POST", f"{self._root}/statuses/{commit}", body)

    def remove_label(self, number: int, name: str) -> None:
        self.api.send("DELETE", f"{self._root}/issues/{number}/labels/{quote(name, safe='')}")

    def verify_job(self, name: str, candidate: Candidate) -> VerifyJob:
        path = f"{self._root}/actions/workflows/{quote(name, safe='')}/runs"
        runs = [
            run
            for page in self.api.pages(path, replies.Runs, {"head_sha": candidate.head})
            for run in page.workflow_runs
        ]
        # The listing may lag behind the event that says a run has ended, and no other event would follow.
        if ended := self.event.workflow_run:
            runs = [ended if run.id == ended.id else run for run in runs]
        if candidate.is_queued:
            runs = [run for run in runs if run.event == "merge_group"]
        else:
            head = self.pull_request(candidate.number).details.head
            runs = [run for run in runs if run.event == "pull_request" and run.is_for(head)]
        latest = max((run for run in runs if run.conclusion != "skipped"), key=lambda run: run.id, default=None)
        # A run from a new contributor's fork waits for a maintainer, and GitHub calls that completed.
        if latest is None or latest.status != "completed" or latest.conclusion == "action_required":
            return VerifyJob(is_finished=False)
        return VerifyJob(is_finished=True, report=self._report_of(latest), definition=f".github/workflows/{name}")

    def _report_of(self, run: replies.Run) -> bytes | None:
        pages = self.api.pages(f"{self._root}/actions/runs/{run.id}/artifacts", replies.Artifacts)
        kept = [
            each.id for page in pages for each in page.artifacts if each.name == VERIFY_ARTIFACT and not each.expired
        ]
        if not kept:
            return None
        content = self.api.download(f"{self._root}/actions/artifacts/{max(kept)}/zip")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(VERIFY_REPORT) as report:
                return report.read(MOST_BYTES)
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, OSError, EOFError):
            raise ServiceError(f"The artifact {VERIFY_ARTIFACT} holds no readable {VERIFY_REPORT}.") from None


def _candidate(pull: replies.Pull) -> Candidate:
    return Candidate(number=pull.number, head=pull.head.sha, branch=pull.base.ref)


def _queued(ref: str, head: str) -> Candidate | None:
    queue_branch = ref.removeprefix("refs/heads/")
    entry = _QUEUE_BRANCH.fullmatch(queue_branch)
    if entry is None:
        return None
    number = int(entry["number"])
    return Candidate(
        number=number, head=head, branch=entry["branch"], queue_branch=queue_branch, queue_base=entry["base"]
    )
