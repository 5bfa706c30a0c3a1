"""Files on disk, read as the blobs that git would make of them."""

import hashlib
import os
from pathlib import Path

from msgspec import Struct

from auditor.errors import AuditError

LARGEST_TEXT = 64 * 2**20  # A larger file is hashed as a stream, with its line ends as they are.


class WorkFile(Struct, frozen=True):
    """Where to find a blob that git doesn't have yet."""

    location: Path
    size: int
    convert_line_ends: bool = False

    def read(self, algorithm: str, blob: str) -> bytes:
        content = read_content(self.location)
        if self.convert_line_ends:
            content = content.replace(b"\r\n", b"\n")
        if hash_object(content, algorithm) != blob:
            raise AuditError(f"{self.location} changed during the audit.", "Run it again.")
        return content


def identify(location: Path, algorithm: str) -> tuple[str, WorkFile]:
    """The blob id of a file's bytes as they are."""
    size = location.lstat().st_size
    if size > LARGEST_TEXT:
        return stream_digest(location, algorithm, b"blob %d\0" % size), WorkFile(location, size)
    return hash_object(read_content(location), algorithm), WorkFile(location, size)


def hash_object(content: bytes, algorithm: str, kind: str = "blob") -> str:
    return hashlib.new(algorithm, b"%s %d\0%s" % (kind.encode(), len(content), content)).hexdigest()


def stream_digest(location: Path, algorithm: str, header: bytes = b"") -> str:
    with location.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, header)).hexdigest()


def read_content(location: Path) -> bytes:
    try:
        if location.is_symlink():
            return os.fsencode(os.readlink(location))
        if location.is_file():
            return location.read_bytes()
        reason = "it is not a regular file"
    except OSError as error:
        reason = str(error.strerror)
    raise AuditError(f"{location} can't be read: {reason}.", "Fix it, or audit only commits with `--head HEAD`.")
