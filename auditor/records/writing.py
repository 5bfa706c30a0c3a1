"""Write records so that a kill at any moment leaves the old file or the new one, never a part."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from auditor.errors import AuditError


def write_atomically(path: Path, content: bytes) -> None:
    # The draft's suffix keeps a leftover from being read as a ledger.
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise AuditError(
            f"Can't write {path}: {error.strerror}.", "Check its folder's permissions and space."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def record_bytes(members: dict[str, object]) -> bytes:
    return (json.dumps(members, indent=2, ensure_ascii=False) + "\n").encode()
