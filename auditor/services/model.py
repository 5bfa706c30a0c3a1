"""What the auditor needs from a pull request, whichever service holds it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Literal, Protocol

from msgspec import Meta, Struct

VERIFY_REPORT = "verify.json"

Time = Annotated[datetime, Meta(tz=True)]
Sha = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]
Way = Literal["review", "label", "job"]


class Ways(Struct, frozen=True):
    """The ways of approving that the CI job accepts."""

    review: bool = False
    label: str | None = None
    job: str | None = None  # a manual job on GitLab

    def in_use(self) -> list[Way]:
        """Those that approve the most come first."""
        chosen: dict[Way, object] = {"label": self.label, "job": self.job, "review": self.review}
        return [way for way, value in chosen.items() if value]


class Person(Struct, frozen=True):
    id: int
    login: str
    is_bot: bool = False
    email: str | None = None


class Offer(Struct, frozen=True):
    """Someone's act of approval, before asking whether it counts."""

    person: Person
    lapse: str | None = None  # why it no longer applies, as in "it was dismissed"


class Comment(Struct, frozen=True):
    id: int
    author: str
    body: str


class VerifyJob(Struct, frozen=True):
    """How far the job that runs `auditor verify` has got."""

    is_finished: bool
    report: bytes | None = None
    definition: str | None = None  # the file that defines it, if the patch's copy is the one that runs


class Rerun(Struct, frozen=True, kw_only=True):
    """The audit's own job, which a person has to run again after approving."""

    job: str
    job_url: str
    pipeline_url: str


class Remote(Struct, frozen=True):
    """Where git fetches the repository from."""

    url: str
    user: str
    password: str


class PullRequest(Protocol):
    """Any call may raise ServiceError."""

    @property
    def head(self) -> str: ...

    @property
    def branch(self) -> str:
        """The branch that it asks to be merged into."""

    @property
    def author(self) -> Person: ...

    def offers(self, way: Way, ways: Ways) -> Iterator[Offer]: ...

    def may_write(self, person: Person) -> bool: ...

    def commit_authors(self) -> dict[str, int]:
        """The account behind each address of a commit's author, as far as the service knows."""

    def assignees(self) -> Sequence[Person]: ...

    def own_login(self) -> str:
        """The account that the token belongs to."""

    def comments(self) -> Sequence[Comment]: ...

    def write_comment(self, body: str, replacing: Comment | None) -> None: ...


class Candidate(Struct, frozen=True, kw_only=True):
    """What a CI run was started for. The pull request may have moved on since."""

    number: int
    head: str
    branch: str
    queue_base: str | None = None
    queue_branch: str | None = None

    @property
    def is_queued(self) -> bool:
        """`head` is then the merge queue's commit, not the pull request's."""
        return self.queue_branch is not None


class Service(Protocol):
    def rerun(self) -> Rerun | None:
        """None if an approval starts the audit again."""

    def candidate(self) -> Candidate | None:
        """The pull request that this run is about, if any. Asks the service nothing."""

    def pull_request(self, number: int) -> PullRequest: ...

    def remote(self) -> Remote: ...

    def verify_job(self, name: str, candidate: Candidate) -> VerifyJob: ...
