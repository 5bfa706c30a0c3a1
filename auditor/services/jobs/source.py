"""Where a job installs the auditor from. The gate is only as good as that copy, so it must not be able to change."""

import re
import zipfile
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from msgspec import Struct

from auditor.errors import AuditError
from auditor.services.jobs.own_copy import DISTRIBUTION, GATE_MODULE

_FORMS = (
    "Give git+https://HOST/PATH@COMMIT, or https://HOST/FILE.whl#sha256=DIGEST. "
    "For a private source, give `--source copy`, which puts this copy in the repository as a wheel."
)
# Nothing here means anything to a shell, to YAML inside quotes or to a CI service's variables.
_PLAIN = re.compile(r"[\w@%+=:,./#&~-]+", re.ASCII)
_COMMIT = re.compile(r"[^@]+@([0-9a-f]{40}|[0-9a-f]{64})")
_DIGEST = re.compile(r"sha256=[0-9a-f]{64}")
_WHEEL_NAME = re.compile(r"provenance_auditor-[\w.+]+-py3-none-any\.whl")


class Source(Struct, frozen=True):
    """A URL or a wheel."""

    url: str | None = None
    wheel: str | None = None  # its path in the repository
    content: bytes | None = None  # if the wheel has yet to be written

    def requirement(self, root: Path) -> str:
        """What to give pip on this machine."""
        return self.url or str(root / str(self.wheel))


def parse_source(given: str, root: Path) -> Source:
    """Judges the form alone, and contacts nothing."""
    given = re.sub(rf"^{DISTRIBUTION}\s*@\s*", "", given.strip())
    if re.match(r"(git\+)?ssh://|[\w.-]+@[\w.-]+:", given):
        raise AuditError("A CI job has no SSH key to fetch the auditor with.", _FORMS)
    if "://" in given:
        return Source(url=_pinned_url(given))
    if given.endswith(".whl"):
        return Source(wheel=_wheel_in(root, Path(given)))
    if re.match(r"provenance.auditor\s*($|[=<>~\[])", given, re.IGNORECASE):
        raise AuditError("The auditor is not on PyPI, so anyone could publish a package under that name.", _FORMS)
    raise AuditError(f"pip could not install the auditor from {given!r} in a CI job.", _FORMS)


def _pinned_url(given: str) -> str:
    parts = _split(given)
    if "@" in parts.netloc:
        raise AuditError("The source holds a user name or a password, which would be committed with the job.", _FORMS)
    if not _PLAIN.fullmatch(given):
        raise AuditError(f"The source {given!r} has characters that a CI job would not take as they are.", _FORMS)
    if parts.scheme.removeprefix("git+") not in ("https", "http") or not parts.hostname:
        raise AuditError(f"A CI job could not reach {given}.", _FORMS)
    is_git = parts.scheme.startswith("git+")
    if not is_git and parts.path.endswith((".whl", ".tar.gz", ".zip")):
        if not any(map(_DIGEST.fullmatch, parts.fragment.split("&"))):
            raise AuditError(f"{given} is not pinned, as the file could be replaced.", "Add #sha256=DIGEST to it.")
        return given
    if not _COMMIT.fullmatch(parts.path):
        remedy = "End it with @COMMIT, giving the whole hash. `git ls-remote` shows the commit of a tag."
        raise AuditError(f"{given} is not pinned to a commit. A branch or a tag can be moved.", remedy)
    # pip would download a clone's address as if it were an archive.
    return given if is_git else f"git+{given}"


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        raise AuditError("The source is not a valid URL.", _FORMS) from None


def _wheel_in(root: Path, wheel: Path) -> str:
    path = wheel.resolve()
    if not path.is_relative_to(root.resolve()):
        raise AuditError(f"{wheel} is outside the repository.", "Copy it in, commit it, and give that path.")
    if not holds_the_auditor(path):
        remedy = "Build one with `pip wheel --no-deps SOURCE`, and keep its name."
        raise AuditError(f"{wheel} is not a wheel of the auditor.", remedy)
    inside = path.relative_to(root.resolve()).as_posix()
    if not _PLAIN.fullmatch(inside):
        raise AuditError(f"A CI job would not take the path {inside!r} as it is.", "Move it to a plainly named folder.")
    return inside


def holds_the_auditor(wheel: Path) -> bool:
    try:
        with zipfile.ZipFile(wheel) as archive:
            return bool(_WHEEL_NAME.fullmatch(wheel.name)) and GATE_MODULE in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
