"""Trying a source with pip, so that a mistake in it shows now and not in the first CI run."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from auditor.errors import AuditError
from auditor.services.jobs.source import holds_the_auditor

TIME_LIMIT = 300

_REMEDY = (
    "Correct it, or commit this copy with `--source copy`. If only the CI job can reach the source, add `--offline`."
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}
_NO_CREDENTIALS = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "credential.helper", "GIT_CONFIG_VALUE_0": ""}


def try_source(requirement: str, *, may_be_private: bool) -> None:
    """Have pip fetch and build it, which installs nothing. A job that has no credentials must not be lent ours."""
    variables = os.environ | _NO_PROMPTS
    if not may_be_private:
        variables |= _NO_CREDENTIALS
    with TemporaryDirectory(prefix="auditor-source-") as name:
        folder = Path(name)
        python = sys.executable
        if importlib.util.find_spec("pip") is None:  # uv and pipx leave it out
            _run([python, "-I", "-m", "venv", "tools"], folder, variables)
            python = str(folder / "tools/bin/python")
        options = ["--no-deps", "--no-input", "--no-cache-dir", "--disable-pip-version-check", "--wheel-dir=built"]
        _run([python, "-P", "-m", "pip", "wheel", *options, requirement], folder, variables)
        if not any(map(holds_the_auditor, folder.glob("built/*.whl"))):
            raise AuditError("The source is not a version of the auditor that has `auditor gate`.", _REMEDY)


def _run(command: list[str], folder: Path, variables: dict[str, str]) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise AuditError(f"pip did not fetch the source in {TIME_LIMIT} seconds.", _REMEDY) from None
    if done.returncode:
        raise AuditError(f"pip could not install the source. {_cause(done.stdout)}", _REMEDY)


def _cause(output: str) -> str:
    """The first complaint is the most exact: git's comes before pip's."""
    complaint = re.search(r"^\s*(?:fatal|error): (?P<text>.*)", output, re.IGNORECASE | re.MULTILINE)
    return complaint["text"] if complaint else output.strip()[-300:]
