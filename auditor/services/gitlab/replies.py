"""The parts of GitLab's replies that the auditor reads."""

from msgspec import Struct

from auditor.services.model import Person, Sha, Time


class Account(Struct):
    id: int
    username: str


class User(Struct):
    id: int
    username: str
    bot: bool
    public_email: str | None = None

    @property
    def person(self) -> Person:
        return Person(self.id, self.username, self.bot, self.public_email)


class MergeRequest(Struct):
    sha: Sha
    target_branch: str
    author: Account
    assignees: list[Account] | None = None


class Version(Struct):
    id: int
    head_commit_sha: str | None
    created_at: Time


class Approver(Struct):
    user: Account
    approved_at: Time | None = None  # older releases leave it out


class Approvals(Struct):
    approved_by: list[Approver]


class Member(Struct):
    access_level: int
    state: str


class Note(Struct):
    id: int
    author: Account
    body: str


class Pipeline(Struct):
    id: int
    project_id: int
    created_at: Time


class Job(Struct):
    id: int
    name: str
    status: str
    user: Account | None = None
