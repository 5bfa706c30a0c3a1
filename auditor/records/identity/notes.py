"""The sessions that git-ai records in refs/notes/ai."""

from functools import cached_property

import msgspec
from msgspec import Struct

from auditor.git.command import text
from auditor.git.repository import Repository

NOTES_REF = "refs/notes/ai"
_LARGEST_NOTE = 16 * 2**20


class NotedSession(Struct, frozen=True):
    tool: str
    id: str
    paths: frozenset[str]  # the files in which it wrote lines


class _AgentId(Struct):
    tool: str = ""
    id: str = ""


class _Record(Struct):
    agent_id: _AgentId


class _Metadata(Struct):
    prompts: dict[str, _Record] = {}
    sessions: dict[str, _Record] = {}


class GitNotes:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    @cached_property
    def tip(self) -> str | None:
        return self._repo.find(NOTES_REF)

    @cached_property
    def blobs(self) -> dict[str, str]:
        """The note of each commit that has one."""
        listing = text(self._repo.git("notes", f"--ref={NOTES_REF}", "list")) if self.tip else ""
        return {commit: blob for blob, commit in map(str.split, listing.splitlines())}

    def sessions(self, commit: str) -> list[NotedSession]:
        blob = self.blobs.get(commit)
        return parse_note(self._repo.read(blob)) if blob and self._repo.size(blob) <= _LARGEST_NOTE else []


def parse_note(note: bytes) -> list[NotedSession]:
    """A note that can't be read names nobody, which leaves its commit's process unknown."""
    attestations, _, metadata = ("\n" + text(note).replace("\r\n", "\n")).partition("\n---\n")
    try:
        known = msgspec.json.decode(metadata, type=_Metadata)
    except (msgspec.DecodeError, RecursionError):
        return []
    paths: dict[str, set[str]] = {}
    path = ""
    for line in attestations.split("\n"):
        if line.startswith("  "):
            key, _, _lines = line.strip().partition(" ")
            session, _, _ = key.partition("::")
            paths.setdefault(session, set()).add(path)
        else:
            path = line.strip('"')
    return [
        NotedSession(record.agent_id.tool, record.agent_id.id, frozenset(paths.get(key, ())))
        for key, record in (known.prompts | known.sessions).items()
    ]
