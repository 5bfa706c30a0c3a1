"""Results kept between runs. Losing any of them costs time and never changes an answer."""

import contextlib
import hashlib
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from auditor.errors import AuditError

FACTS = "facts"  # kinds that start with this depend on syntax/ and models/ alone
_PACKAGE = Path(__file__).parent
_KEYS_PER_QUERY = 900
_STALE_AFTER_SECONDS = 14 * 24 * 3600
_MAX_BYTES = 2 << 30


class Cache:
    def __init__(self, audited_tree: Path | None) -> None:
        self._folder = _folder(audited_tree)
        self._connections: dict[tuple[int, str], sqlite3.Connection] = {}

    def get(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = [f"{kind}:{key}" for key in keys]
        found = {}
        for start in range(0, len(wanted), _KEYS_PER_QUERY):
            batch = wanted[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, checksum, value FROM entries WHERE key IN ({','.join('?' * len(batch))})"
            for key, checksum, value in self._execute(kind, query, [batch]):
                if type(key) is str and type(value) is bytes and checksum == _checksum(key, value):
                    found[key[len(kind) + 1 :]] = value
        return found

    def put(self, kind: str, entries: Mapping[str, bytes]) -> None:
        rows = [(f"{kind}:{key}", _checksum(f"{kind}:{key}", value), value) for key, value in entries.items()]
        if rows:
            self._execute(kind, "INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def _execute(self, kind: str, query: str, runs: Iterable[Iterable[object]]) -> list[tuple[str, int, bytes]]:
        if self._folder is None:
            return []
        path = self._folder / _file_name(kind.startswith(FACTS))
        owner = (os.getpid(), path.name)  # a connection must not be used across a fork
        try:
            if owner not in self._connections:
                self._connections[owner] = _connect(path)
            with self._connections[owner] as connection:
                return [row for values in runs for row in connection.execute(query, tuple(values))]
        except (OSError, sqlite3.OperationalError, UnicodeError):  # busy, read-only or full
            return []
        except sqlite3.DatabaseError:  # corrupt: start again
            self._connections.pop(owner, None)
            _remove(self._folder.glob(path.name + "*"))
            return []


def _folder(audited_tree: Path | None) -> Path | None:
    chosen = os.environ.get("AUDITOR_CACHE_DIR")
    if chosen:
        folder = Path(chosen).resolve()
    else:
        from platformdirs import user_cache_path

        folder = user_cache_path("provenance-auditor").resolve()
    tree = audited_tree.resolve() if audited_tree else None
    if tree is None or not folder.is_relative_to(tree) or folder.is_relative_to(tree / ".git"):
        return folder
    if chosen:
        raise AuditError(
            f"AUDITOR_CACHE_DIR ({chosen}) is inside the audited work tree, where a patch could forge it.",
            "Point it at a folder outside the work tree.",
        )
    return None


@cache
def _file_name(facts_only: bool) -> str:
    """Each version of our code, of Python and of the parser has its own file, so none reads another's answers."""
    folders = [_PACKAGE / "syntax", _PACKAGE / "models"] if facts_only else [_PACKAGE]
    if not facts_only and not (_PACKAGE / "rules").is_dir():
        folders.append(_PACKAGE.parent / "rules")
    version = hashlib.sha256(sys.version.encode() + _parser_version())
    for path in sorted(path for folder in folders for path in _source_files(str(folder))):
        with open(path, "rb", buffering=0) as file:
            version.update(file.read())
    return f"{FACTS if facts_only else 'results'}-{version.hexdigest()[:16]}.sqlite"


def _source_files(folder: str) -> Iterator[str]:
    """Every run reads hundreds of these, and `pathlib` would take twice as long."""
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".toml")):
            yield entry.path
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _source_files(entry.path)


def _parser_version() -> bytes:
    """Read from libcst's files, since importing it or its metadata would slow down a run that parses nothing."""
    spec = find_spec("libcst")
    if spec is None or spec.origin is None:
        return b""
    package = Path(spec.origin)
    try:
        return package.with_name("_version.py").read_bytes()
    except OSError:
        return f"{package} {package.stat().st_mtime_ns}".encode(errors="replace")


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ours = [old for name in (FACTS, "results") for old in path.parent.glob(f"{name}-*.sqlite*")]
        _remove(old for old in ours if old.stat().st_mtime < time.time() - _STALE_AFTER_SECONDS)
    elif path.stat().st_size > _MAX_BYTES:
        _remove(path.parent.glob(path.name + "*"))
    connection = sqlite3.connect(path, timeout=2, check_same_thread=False)
    connection.execute("PRAGMA synchronous = OFF")  # checksums catch what a power cut leaves behind
    connection.execute("PRAGMA journal_mode = MEMORY")  # and what a crash does
    connection.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB)")
    return connection


def _remove(paths: Iterable[Path]) -> None:
    with contextlib.suppress(OSError):
        for path in paths:
            path.unlink(missing_ok=True)


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode(errors="replace")))
