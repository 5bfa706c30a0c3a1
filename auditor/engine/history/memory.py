"""Results kept between runs, so that a second or an interrupted walk pays only for what is new."""

import hashlib
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec

from auditor.engine.history.record import Record
from auditor.engine.history.steps import Step
from auditor.engine.options import Options
from auditor.engine.workspace import Workspace

T = TypeVar("T")

_KIND = "history"
_SECONDS_BETWEEN_SAVES = 1


class Memory:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace = workspace
        self._cache = workspace.store.cache
        # A commit's id settles its answer, but for these. Held-out ledgers can change under the same name.
        self._context = _digest((workspace.notes.tip, sorted(workspace.repo.shallow)))
        self._enabled = options.ledgers is None
        self._unsaved: dict[str, bytes] = {}
        self._saved_at = time.monotonic()

    def recall(self, steps: Iterable[Step]) -> dict[str, Record]:
        """By commit."""
        keys = [self._key(step.commit.id, step.repeats) for step in steps] if self._enabled else []
        records = map(msgspec.json.Decoder(Record).decode, self._cache.get(_KIND, keys).values())
        return {record.change.head: record for record in records}

    def keep(self, record: Record) -> None:
        if record.lasting and self._enabled:
            self._unsaved[self._key(record.change.head, record.repeats)] = msgspec.json.encode(record)
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        self._cache.put(_KIND, self._unsaved)
        self._unsaved, self._saved_at = {}, time.monotonic()

    def once(self, question: object, kind: type[T], answer: Callable[[], T]) -> T:
        """The cached answer to a question about commits."""
        key = _digest(question)
        if cached := self._cache.get(_KIND, [key]):
            return msgspec.json.decode(cached[key], type=kind)
        found = answer()
        if not self._workspace.repo.lacks_objects:
            self._cache.put(_KIND, {key: msgspec.json.encode(found)})
        return found

    def _key(self, commit: str, repeats: bool) -> str:
        return f"{commit}:{repeats}:{self._context}"


def _digest(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=16).hexdigest()
