"""Find the Python that the project's tests run under."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.run.process.environment import inherited_environment

OLDEST = (3, 9)
LOCAL_ENVIRONMENTS = (".venv", "venv", "env")
ANSWER_SECONDS = 30

_QUESTION = """
import sys
sys.path = [entry for entry in sys.path if entry]
import importlib.util, json
found = importlib.util.find_spec("pytest") is not None
print(json.dumps([sys.executable, sys.implementation.name, sys.version_info[:3], found]))
"""


class ProjectPython(Struct, frozen=True):
    path: str
    implementation: str
    release: tuple[int, int, int]
    has_pytest: bool
    source: str = ""

    @property
    def version(self) -> str:
        return ".".join(map(str, self.release))


def find_python(given: str | None, head: Tree, needs_pytest: bool) -> ProjectPython:
    """`given`, or else the first that will do: active, local, on PATH, or the auditor's own."""
    complaints = []
    for path, source in [(_executable(given), "--python")] if given else _candidates(head):
        found = _ask(path)
        if found is None:
            complaints.append(f"{path} did not start as a Python 3")
        elif found.release < OLDEST:
            complaints.append(f"{path} is Python {found.version}, and 3.9 is the oldest that works")
        elif needs_pytest and not found.has_pytest:
            complaints.append(f"{path} has no pytest")
        else:
            return msgspec.structs.replace(found, source=source)
    raise AuditError(
        f"No Python can run the project's tests: {'; '.join(dict.fromkeys(complaints))}.",
        "Install the project's test dependencies, and name that environment with `--python`.",
    )


def _executable(given: str) -> str:
    """A name on PATH, a file, or an environment's folder. Links stay: a venv's python is one."""
    return os.path.abspath(f"{given}/bin/python" if os.path.isdir(given) else shutil.which(given) or given)


def _candidates(head: Tree) -> Iterator[tuple[str, str]]:
    if active := os.environ.get("VIRTUAL_ENV"):
        yield f"{active}/bin/python", "the active environment"
    for name in LOCAL_ENVIRONMENTS if head.repo.root else ():
        python = f"{head.repo.root}/{name}/bin/python"
        # The patch may not bring its own judge.
        if os.path.exists(python) and not head.repo.git("ls-files", "--", name):
            yield python, f"the project's {name}"
    if active := os.environ.get("CONDA_PREFIX"):
        yield f"{active}/bin/python", "the active environment"
    for name in ("python", "python3"):
        if path := shutil.which(name):
            yield path, "PATH"
    yield sys.executable, "the auditor's own"


def _ask(path: str) -> ProjectPython | None:
    try:
        done = subprocess.run(
            [path, "-c", _QUESTION],
            env=inherited_environment() | {"PYTHONPATH": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=ANSWER_SECONDS,
            check=True,
        )
        fields = msgspec.json.decode(
            done.stdout.rstrip().rpartition(b"\n")[2], type=tuple[str, str, tuple[int, int, int], bool]
        )
    except (OSError, subprocess.SubprocessError, msgspec.DecodeError):
        return None
    return ProjectPython(*fields)
