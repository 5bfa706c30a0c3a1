"""The installed copy of the auditor, as something that a CI job can install."""

import base64
import csv
import hashlib
import io
import zipfile
from importlib import metadata

import msgspec
from msgspec import Struct

from auditor.errors import AuditError

DISTRIBUTION = "provenance-auditor"
GATE_MODULE = "auditor/cli/gate.py"

_WRITTEN_BY_INSTALLERS = ("INSTALLER", "REQUESTED", "RECORD", "direct_url.json", "uv_cache.json", "uv_build.json")


class Wheel(Struct, frozen=True):
    name: str
    content: bytes


class _Commit(Struct):
    commit_id: str


class _Origin(Struct):
    """An installer's direct_url.json."""

    url: str = ""
    vcs_info: _Commit | None = None
    subdirectory: str | None = None


def installed_from() -> str | None:
    """Where this copy came from, if that was a commit on a web server."""
    distribution = _distribution()
    recorded = distribution.read_text("direct_url.json") if distribution else None
    origin = msgspec.json.decode(recorded or "{}", type=_Origin)
    if origin.vcs_info is None or not origin.url.startswith("http"):
        return None
    folder = f"#subdirectory={origin.subdirectory}" if origin.subdirectory else ""
    return f"git+{origin.url}@{origin.vcs_info.commit_id}{folder}"


def as_wheel() -> Wheel:
    """The installed files, packed again. This needs neither the network nor the folder that they came from."""
    distribution = _distribution()
    files = _shipped_files(distribution) if distribution else {}
    if distribution is None or GATE_MODULE not in files:
        remedy = "Install it without --editable, or give `--source` a pinned URL or a wheel in this repository."
        raise AuditError("This copy of the auditor runs from its source folder, so it can't be packed.", remedy)
    stem = f"provenance_auditor-{distribution.version}"
    record = f"{stem}.dist-info/RECORD"
    files[record] = _record(files, record)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in files.items():
            # A bare ZipInfo has a fixed date, so the same files always give the same wheel.
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return Wheel(f"{stem}-py3-none-any.whl", packed.getvalue())


def _distribution() -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=DISTRIBUTION)), None)


def _shipped_files(distribution: metadata.Distribution) -> dict[str, bytes]:
    """Without bytecode, the `auditor` script outside the folder, and the installer's own notes."""
    return {
        path.as_posix(): path.read_binary()
        for path in sorted(distribution.files or ())
        if path.suffix != ".pyc" and ".." not in path.parts and path.name not in _WRITTEN_BY_INSTALLERS
    }


def _record(files: dict[str, bytes], own_path: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow((path, f"sha256={digest}", len(content)))
    rows.writerow((own_path, "", ""))
    return text.getvalue().encode()
