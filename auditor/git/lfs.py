"""Git LFS pointers, which stand in for content that git doesn't hold."""

import re

from auditor.git.database import ObjectDatabase

_LARGEST_POINTER = 1024
_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\n(?:.*\n)*?oid sha256:(?P<digest>[0-9a-f]{64})\n")


def pointed_digest(repo: ObjectDatabase, blob: str) -> str | None:
    """The SHA-256 of the content that a blob points to, or None if it is no pointer."""
    if repo.size(blob) >= _LARGEST_POINTER:
        return None
    match = _POINTER.match(repo.read(blob))
    return match["digest"].decode() if match else None
