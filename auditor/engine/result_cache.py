"""Answers kept between runs. Commits never change, so neither does anything that follows from them alone."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable
from typing import Self, TypeVar

import msgspec

from auditor.cache import Cache
from auditor.engine.options import Options
from auditor.engine.result import Report
from auditor.git.repository import Repository
from auditor.git.revisions import Revisions
from auditor.records.identity.notes import GitNotes

T = TypeVar("T")

_KIND = "answers"


class ResultCache:
    """Each answer is filed under a `question`: plain data whose repr determines the answer."""

    def __init__(self, repo: Repository, notes: GitNotes, cache: Cache) -> None:
        self._repo = repo
        self._cache = cache
        # Notes and the depth of a clone can change an answer, though the commits stay the same.
        self._context = msgspec.json.encode((notes.tip, sorted(repo.shallow)))

    @classmethod
    def of(cls, repo: Repository) -> Self:
        return cls(repo, GitNotes(repo), Cache(repo.root))

    def recall(self, questions: Iterable[object], kind: type[T]) -> list[T]:
        """The answers that are known, in no set order."""
        return list(map(msgspec.json.Decoder(kind).decode, self._cache.get(_KIND, map(self._key, questions)).values()))

    def keep(self, answers: Iterable[tuple[object, object]]) -> None:
        entries = {}
        for question, answer in answers:
            with contextlib.suppress(UnicodeError):  # JSON can't hold a lone surrogate from a test's text.
                entries[self._key(question)] = msgspec.json.encode(answer)
        self._cache.put(_KIND, entries)

    def once(self, question: object, kind: type[T], work_out: Callable[[], T]) -> T:
        if known := self.recall([question], kind):
            return known[0]
        answer = work_out()
        if not self._repo.lacks_objects:
            self.keep([(question, answer)])
        return answer

    def _key(self, question: object) -> str:
        return hashlib.blake2b(self._context + ascii(question).encode(), digest_size=16).hexdigest()


def cached_report(repo: Repository, revisions: Revisions, options: Options, work_out: Callable[[], Report]) -> Report:
    """The report, from the cache if these very commits were audited before, as when a CI job is run again."""
    if revisions.uncommitted or options.ledgers is not None:  # Held-out ledgers can change under the same name.
        return work_out()
    commits = (revisions.target.commit, revisions.base.commit, revisions.head_commit)
    question = ("report", revisions.target_name, commits, [commit.id for commit in revisions.commits], options)
    return ResultCache.of(repo).once(question, Report, work_out)
