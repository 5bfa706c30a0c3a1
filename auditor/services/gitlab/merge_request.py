"""One merge request: its approvals, its manual job and its notes."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from http import HTTPStatus

from auditor.services.api import Api, ServiceError
from auditor.services.gitlab import replies
from auditor.services.model import Comment, Offer, Person, Way, Ways

DEVELOPER = 30  # the lowest role that may push


class MergeRequest:
    def __init__(self, api: Api, project: int, number: int) -> None:
        self._api = api
        self._project_id = project
        self._project = f"/projects/{project}"
        self._path = f"{self._project}/merge_requests/{number}"
        self._details = api.get(self._path, replies.MergeRequest)
        self.head = self._details.sha
        self.branch = self._details.target_branch

    @cached_property
    def author(self) -> Person:
        return self._person(self._details.author)

    def offers(self, way: Way, ways: Ways) -> Iterator[Offer]:
        if way == "review":
            for approver in self._api.get(f"{self._path}/approvals", replies.Approvals).approved_by:
                yield Offer(self._person(approver.user), self._changed_since(approver.approved_at))
        elif way == "job" and ways.job:
            yield from self._manual_jobs(ways.job)

    def may_write(self, person: Person) -> bool:
        try:
            member = self._api.get(f"{self._project}/members/all/{person.id}", replies.Member)
        except ServiceError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return False
            raise
        return member.state == "active" and member.access_level >= DEVELOPER

    def commit_authors(self) -> dict[str, int]:
        """GitLab does not say which account a commit belongs to. Its public address is in `Person.email`."""
        return {}

    def assignees(self) -> list[Person]:
        return [Person(each.id, each.username) for each in self._details.assignees or ()]

    def own_login(self) -> str:
        return self._api.get("/user", replies.Account).username

    def comments(self) -> list[Comment]:
        notes = self._api.items(f"{self._path}/notes", list[replies.Note], {"sort": "asc"})
        return [Comment(note.id, note.author.username, note.body) for note in notes]

    def write_comment(self, body: str, replacing: Comment | None) -> None:
        if replacing:
            self._api.send("PUT", f"{self._path}/notes/{replacing.id}", {"body": body})
        else:
            self._api.send("POST", f"{self._path}/notes", {"body": body})

    def _manual_jobs(self, name: str) -> Iterator[Offer]:
        """A merge train starts a pipeline of its own, so every pipeline since the last push is asked."""
        for pipeline in self._api.items(f"{self._path}/pipelines", list[replies.Pipeline]):
            # A fork's owner controls the pipelines that run there.
            if pipeline.project_id != self._project_id or self._changed_since(pipeline.created_at):
                continue
            for job in self._api.items(f"{self._project}/pipelines/{pipeline.id}/jobs", list[replies.Job]):
                if job.name == name and job.status == "success" and job.user:
                    yield Offer(self._person(job.user))

    def _changed_since(self, moment: datetime | None) -> str | None:
        """An approval names no commit. GitLab makes a new version of the diff on each push and change of target."""
        if moment is None:
            return "this release of GitLab does not say when it was given"
        latest = self._latest_version
        if latest is None or latest.head_commit_sha != self.head or latest.created_at >= moment:
            return "it came before the last push or change of target branch"
        return None

    @cached_property
    def _latest_version(self) -> replies.Version | None:
        versions = self._api.items(f"{self._path}/versions", list[replies.Version])
        return max(versions, key=lambda version: version.id, default=None)

    def _person(self, account: replies.Account) -> Person:
        return self._api.get(f"/users/{account.id}", replies.User).person
