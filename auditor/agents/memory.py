"""Sessions, kept in the cache. Losing one means only that something is said again."""

from pathlib import Path

import msgspec

from auditor.agents.turn import Session
from auditor.cache import Cache
from auditor.errors import AuditError

_KIND = "agent-sessions"


class Memory:
    def __init__(self, agent: str, session: str, work_tree: Path | None) -> None:
        self._key = ascii((agent, session, str(work_tree)))
        try:
            self._cache: Cache | None = Cache(work_tree)
        except AuditError:  # The audit meets the same error, and reports it.
            self._cache = None

    def recall(self) -> Session:
        found = self._cache.get(_KIND, [self._key]) if self._cache else {}
        return msgspec.json.decode(found[self._key], type=Session) if found else Session()

    def keep(self, session: Session) -> bool:
        """Whether it could be stored."""
        if self._cache:
            self._cache.put(_KIND, {self._key: msgspec.json.encode(session)})
        return self.recall() == session
