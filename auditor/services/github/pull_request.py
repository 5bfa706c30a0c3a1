"""One pull request: its reviews, its label and its comments."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus
from urllib.parse import quote

from auditor.services.api import Api, ServiceError
from auditor.services.github import replies
from auditor.services.model import Comment, Offer, Person, Way, Ways

ACTIONS_LOGIN = "github-actions[bot]"
LOGIN_VARIABLE = "AUDITOR_GITHUB_LOGIN"

# After any of these, the diff may not be the one that was approved, even if the head commit is the same.
_REWRITES = {
    "head_ref_force_pushed": "the last force-push",
    "head_ref_restored": "the branch was restored",
    "base_ref_changed": "the target branch was changed",
    "base_ref_force_pushed": "the target branch was force-pushed",
    "automatic_base_change_succeeded": "the target branch was changed",
}
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class GitHubPullRequest:
    def __init__(self, api: Api, repository: str, details: replies.Pull, event: replies.Event) -> None:
        self._api = api
        self._event = event
        self._repository = f"/repos/{repository}"
        self._pull = f"{self._repository}/pulls/{details.number}"
        self._issue = f"{self._repository}/issues/{details.number}"
        self.details = details
        self.head = details.head.sha
        self.branch = details.base.ref
        self.author = details.user.person

    def offers(self, way: Way, ways: Ways) -> Iterator[Offer]:
        if way == "review":
            yield from self._reviews()
        elif way == "label" and ways.label:
            yield from self._labelling(ways.label)

    def may_write(self, person: Person) -> bool:
        path = f"{self._repository}/collaborators/{quote(person.login, safe='')}/permission"
        try:
            # GitHub gives the maintain role as "write", and triage as "read".
            return self._api.get(path, replies.Permission).permission in ("admin", "write")
        except ServiceError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise

    def commit_authors(self) -> dict[str, int]:
        return {
            each.commit.author.email.casefold(): each.author.id
            for each in self._api.items(f"{self._pull}/commits", list[replies.Commit])
            if each.commit.author and each.author and each.author.id
        }

    def assignees(self) -> list[Person]:
        return [user.person for user in self.details.assignees or ()]

    def own_login(self) -> str:
        try:
            return self._api.get("/user", replies.User).login
        except ServiceError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
        # The token of a workflow or of another app may not ask who it is.
        return os.environ.get(LOGIN_VARIABLE) or ACTIONS_LOGIN

    def comments(self) -> list[Comment]:
        listed = self._api.items(f"{self._issue}/comments", list[replies.IssueComment])
        return [Comment(each.id, each.user.login, each.body) for each in listed if each.user]

    def write_comment(self, body: str, replacing: Comment | None) -> None:
        if replacing:
            self._api.send("PATCH", f"{self._repository}/issues/comments/{replacing.id}", {"body": body})
        else:
            self._api.send("POST", f"{self._issue}/comments", {"body": body})

    def _reviews(self) -> Iterator[Offer]:
        latest: dict[Person, replies.Review] = {}
        for review in self._api.items(f"{self._pull}/reviews", list[replies.Review]):  # oldest first
            if review.user and review.state not in ("COMMENTED", "PENDING"):
                latest[review.user.person] = review
        for person, review in reversed(latest.items()):
            if review.state == "DISMISSED":
                yield Offer(person, "it was dismissed")
            elif review.state == "APPROVED" and review.commit_id != self.head:
                yield Offer(person, "it is for an earlier commit")
            elif review.state == "APPROVED":
                # GitHub can move a review's commit_id to the new head after a force-push.
                yield Offer(person, self._rewritten_since(review.submitted_at))

    def _labelling(self, name: str) -> Iterator[Offer]:
        changes = [each for each in self._timeline if each.label and each.label.name.casefold() == name.casefold()]
        if not changes:
            return
        last = changes.pop()
        if last.event != "labeled" or last.actor is None or last.created_at is None:
            return
        lapse = self._rewritten_since(last.created_at)
        if lapse is None and not (self._started_this_run(last) or self._had_this_head_by(last.created_at)):
            lapse = "it was added before the last push"
        yield Offer(last.actor.person, lapse)

    def _started_this_run(self, labelling: replies.TimelineEvent) -> bool:
        event = self._event
        if (event.action, event.sender, event.label) != ("labeled", labelling.actor, labelling.label):
            return False
        return event.pull_request is not None and event.pull_request.head.sha == self.head

    def _had_this_head_by(self, moment: datetime) -> bool:
        """GitHub gives no time for a push, and a commit's date is its author's to set. A workflow run has one."""
        rewritten = max(self._rewrites, default=_LONG_AGO)
        pages = self._api.pages(f"{self._repository}/actions/runs", replies.Runs, {"head_sha": self.head})
        runs = (run for page in pages for run in page.workflow_runs if run.event.startswith("pull_request"))
        return any(run.is_for(self.details.head) and rewritten <= run.created_at < moment for run in runs)

    def _rewritten_since(self, moment: datetime | None) -> str | None:
        if moment is None:
            return "it has no date"
        # Times are in whole seconds, so a tie goes against the approval.
        if self._rewrites and (last := max(self._rewrites)) >= moment:
            return f"it came before {self._rewrites[last]}"
        return None

    @cached_property
    def _rewrites(self) -> dict[datetime, str]:
        return {
            each.created_at: _REWRITES[each.event]
            for each in self._timeline
            if each.event in _REWRITES and each.created_at
        }

    @cached_property
    def _timeline(self) -> list[replies.TimelineEvent]:
        return self._api.items(f"{self._issue}/timeline", list[replies.TimelineEvent])
