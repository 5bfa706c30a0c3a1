"""Seals: the SHA-256 of a fixture set's `sha256sum` listing."""

import hashlib
import os
import posixpath
from collections.abc import Iterator

from auditor.git.tree import SYMLINK
from auditor.records.ledgers.heldout import Files
from auditor.records.paths import plain_path

MAX_LINK_HOPS = 40  # where Linux gives up too


class Unsealable(Exception):
    """Why a set has no seal."""


def members_of(files: Files, fixture_set: str) -> list[str]:
    """The set's files, sorted by path bytes. A set is a folder, or one file."""
    return [fixture_set] if fixture_set in files.files else sorted(files.under(fixture_set), key=os.fsencode)


def contents_of(files: Files, fixture_set: str) -> Iterator[tuple[str, bytes]]:
    """Each of the set's paths, with the bytes that its seal covers."""
    members = members_of(files, fixture_set)
    if not members:
        raise Unsealable(f"{fixture_set} holds no files")
    inside = frozenset(members)
    for path in members:
        yield path, files.read(_follow_links(files, path, inside))


def seal_of(files: Files, fixture_set: str) -> str:
    listing = hashlib.sha256()
    for path, content in contents_of(files, fixture_set):
        listing.update(_listing_line(hashlib.sha256(content).hexdigest(), os.fsencode(path)))
    return listing.hexdigest()


def seal_or_none(files: Files, fixture_set: str) -> str | None:
    try:
        return seal_of(files, fixture_set)
    except Unsealable:
        return None


def _follow_links(files: Files, start: str, inside: frozenset[str]) -> str:
    """sha256sum hashes what a link points at, so that has to be sealed too."""
    path = start
    for _ in range(MAX_LINK_HOPS):
        if files.mode(path) != SYMLINK:
            return path
        path = plain_path(posixpath.join(posixpath.dirname(path), os.fsdecode(files.read(path))))
        if path not in inside:
            break
    raise Unsealable(f"the link {start} does not lead to a file in the set")


def _listing_line(digest: str, name: bytes) -> bytes:
    # Like sha256sum, escape line breaks: otherwise one file's name could forge another file's line.
    escaped = name.replace(b"\\", b"\\\\").replace(b"\n", b"\\n").replace(b"\r", b"\\r")
    return (b"" if escaped == name else b"\\") + digest.encode() + b"  " + escaped + b"\n"
