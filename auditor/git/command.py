"""Starting git so that nothing in the audited repository is run, fetched or disguised."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from subprocess import PIPE
from typing import IO, Any

from msgspec import Struct

from auditor.errors import AuditError

# The variables that tie git to one repository, as a hook inherits them.
REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_OPTIONS = ("--no-replace-objects", "--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
# Older git knows only the second, which lets a partial clone's fetch start and then fail.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
NO_TEMPLATE = {"GIT_TEMPLATE_DIR": ""}  # for `git init`, which would otherwise copy the user's hooks and settings
_NO_GIT = ("git was not found on PATH.", "Install git 2.33 or later.")


class GitResult(Struct, frozen=True):
    status: int
    output: bytes
    complaint: str  # git's own words, on one line


class Launcher:
    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        try:
            # GitPython refuses to be imported where git is missing. Only a command that needs git should fail then.
            import git  # noqa: PLC0415
        except ImportError as error:
            raise AuditError(*_NO_GIT) from error
        self._git: Any = git.Git()
        self._not_found = git.GitCommandNotFound
        self._folder = folder
        self._variables = {**_OFFLINE, **variables}

    def start(self, args: Sequence[str], env: Mapping[str, str] | None = None, *, hooks: bool = False) -> Any:
        """A running git, which GitPython stops when the result is dropped."""
        command = [self._git.GIT_PYTHON_GIT_EXECUTABLE, "-C", str(self._folder), *_OPTIONS]
        command += args if hooks else (*_NO_HOOKS, *args)
        try:
            with _hidden(REPOSITORY_VARIABLES):
                return self._git.execute(command, istream=PIPE, as_process=True, env=self._variables | dict(env or {}))
        except self._not_found as error:
            raise AuditError(*_NO_GIT) from error

    def run(
        self, *args: str, stdin: bytes | None = None, env: Mapping[str, str] | None = None, hooks: bool = False
    ) -> GitResult:
        process = self.start(args, env, hooks=hooks)
        output, complaint = process.communicate(stdin)
        return GitResult(process.returncode, output, " ".join(text(complaint).split()))


class Conversation:
    """A git that stays alive and answers one line at a time, since starting one costs more than most answers."""

    def __init__(self, launcher: Launcher, *args: str) -> None:
        self._launcher = launcher
        self._args = args
        self._processes: dict[int, Any] = {}  # by owner, since a forked child must neither use nor stop its parent's

    def ask(self, question: str) -> IO[bytes]:
        if os.getpid() not in self._processes:
            self._processes[os.getpid()] = self._launcher.start(self._args)
        process = self._processes[os.getpid()].proc
        with contextlib.suppress(BrokenPipeError):  # The caller finds no answer.
            process.stdin.write(os.fsencode(question) + b"\n")
            process.stdin.flush()
        answers: IO[bytes] = process.stdout
        return answers

    def abandon(self) -> None:
        """Stop without reading the rest of an answer."""
        self._processes[os.getpid()].proc.kill()
        self.end()

    def end(self) -> str:
        """Stop, and return git's complaints. The next question starts afresh."""
        process = self._processes.pop(os.getpid(), None)
        if process is None:
            return ""
        _, complaint = process.communicate()
        return " ".join(text(complaint).split())


def text(output: bytes) -> str:
    """git's bytes as text that any report can hold."""
    return output.decode(errors="backslashreplace")


@contextlib.contextmanager
def _hidden(names: Sequence[str]) -> Iterator[None]:
    """GitPython can add variables to a child's environment, but not take any away."""
    saved = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(saved)
