"""A commit's own facts, as `git rev-list` prints them."""

from datetime import UTC, datetime

from msgspec import Struct

from auditor.git.command import text

_FIELDS = ("%H", "%P", "%an", "%ae", "%ce", "%ct", "%B")
FORMAT = ("--no-commit-header", "--encoding=UTF-8", "--format=" + "%x00".join(_FIELDS) + "%x00")
_LAST_SECOND = 253_402_300_799  # of the year 9999


class Commit(Struct, frozen=True):
    id: str
    parents: tuple[str, ...]
    author_name: str
    author_email: str
    committer_email: str
    date: datetime  # when it was committed, in UTC
    message: str

    @property
    def subject(self) -> str:
        first_line, _, _ = self.message.partition("\n")
        return first_line.strip()


def parse_commits(output: bytes) -> list[Commit]:
    fields = text(output).split("\0")
    return [_commit(*fields[at : at + len(_FIELDS)]) for at in range(0, len(fields) - 1, len(_FIELDS))]


def _commit(*fields: str) -> Commit:
    commit, parents, author, author_email, committer_email, seconds, message = fields
    date = datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC)
    return Commit(commit.strip(), tuple(parents.split()), author, author_email, committer_email, date, message)
