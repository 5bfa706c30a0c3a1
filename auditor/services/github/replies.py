"""The parts of GitHub's replies and events that the auditor reads."""

from msgspec import Struct

from auditor.services.model import Person, Sha, Time


class User(Struct):
    id: int
    login: str
    type: str = ""

    @property
    def person(self) -> Person:
        return Person(self.id, self.login, is_bot=self.type != "User")


class Repository(Struct):
    id: int


class Branch(Struct):
    ref: str
    sha: Sha
    repo: Repository | None = None  # None once a fork is deleted


class Label(Struct):
    name: str


class Pull(Struct):
    number: int
    user: User
    head: Branch
    base: Branch
    assignees: list[User] | None = None


class Review(Struct):
    user: User | None  # None once the account is deleted
    state: str
    commit_id: str | None = None
    submitted_at: Time | None = None


class TimelineEvent(Struct):
    event: str = ""
    created_at: Time | None = None
    actor: User | None = None
    label: Label | None = None


class Permission(Struct):
    permission: str


class MaybeUser(Struct):
    """A commit's author is an empty object if GitHub knows no account for it."""

    id: int | None = None


class Signature(Struct):
    email: str = ""


class GitCommit(Struct):
    author: Signature | None = None


class Commit(Struct):
    commit: GitCommit
    author: MaybeUser | None = None


class IssueComment(Struct):
    id: int
    user: User | None
    body: str = ""


class Run(Struct):
    id: int
    event: str
    head_sha: Sha
    created_at: Time
    head_branch: str | None = None
    head_repository: Repository | None = None
    status: str | None = None
    conclusion: str | None = None

    def is_for(self, head: Branch) -> bool:
        """Anyone can open another pull request for the same commit, from a branch of their own."""
        return (self.head_sha, self.head_branch, self.head_repository) == (head.sha, head.ref, head.repo)


class Runs(Struct):
    workflow_runs: list[Run]


class Artifact(Struct):
    id: int
    name: str
    expired: bool


class Artifacts(Struct):
    artifacts: list[Artifact]


class MergeGroup(Struct):
    head_sha: Sha
    head_ref: str


class Event(Struct):
    action: str = ""
    sender: User | None = None
    label: Label | None = None
    pull_request: Pull | None = None
    merge_group: MergeGroup | None = None
    workflow_run: Run | None = None
