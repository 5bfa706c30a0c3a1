"""Answers kept between runs. Commits never change, so neither does anything that follows from them alone."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import msgspec

from auditor.engine.result import Report

if TYPE_CHECKING:
    from auditor.engine.patch import Patch
    from auditor.engine.workspace import Workspace

T = TypeVar("T")

_KIND = "answers"


class ResultCache:
    """A question is any plain data that settles its answer."""

    def __init__(self, workspace: "Workspace") -> None:
        self._repo = workspace.repo
        self._cache = workspace.store.cache
        # What a commit's id leaves open.
        self._context = msgspec.json.encode((workspace.notes.tip, sorted(workspace.repo.shallow)))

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


def audit_once(patch: "Patch") -> Report:
    """The report, from the cache if these very commits were audited before, as when a CI job is run again."""

    def work_out() -> Report:
        from auditor.engine.preload import preload

        preload(patch)
        from auditor.engine.audit import audit

        return audit(patch)

    revisions, options = patch.revisions, patch.options
    if revisions.uncommitted or options.ledgers is not None:  # Held-out ledgers can change under the same name.
        return work_out()
    commits = (revisions.target.commit, revisions.base.commit, revisions.head_commit)
    question = ("report", revisions.target_name, commits, [commit.id for commit in revisions.commits], options)
    return ResultCache(patch.workspace).once(question, Report, work_out)
