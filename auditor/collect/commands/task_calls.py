"""Reads the command line of a task runner: which tasks it runs, in what context, and what it passes on to them."""

import re
from itertools import pairwise

from msgspec import Struct

from auditor.collect.commands.command_files import PROJECT_RUNNERS
from auditor.collect.commands.context import DEFAULT, Context, Tasks
from auditor.collect.settings import join

_RUNS_NO_TASK = {"--notest", "--install-only", "--dry-run", "--list"}
_SELECTS_ENVIRONMENT = ("-e", "--env", "--environment")
_ENVIRONMENT_OR_SESSION = re.compile(r"(?:^| )(?:-e|-s|--sessions?)[ =]?(\S+)")


class TaskSelection(Struct, frozen=True):
    names: list[str]
    forwarded: list[str]  # arguments for the tasks' own commands


class RunnerCommand:
    """A command such as `make -C docs test` or `tox -e py -- -x`."""

    def __init__(self, tool: str, arguments: list[str], context: Context) -> None:
        self._tool = tool
        self._arguments = arguments
        self._forwarded: list[str] = []
        if "--" in arguments:
            end = arguments.index("--") + 1
            self._arguments = arguments[:end]
            self._forwarded = arguments[end:]
        self.context = self._task_context(context)

    def _task_context(self, context: Context) -> Context:
        for option, folder in pairwise(self._arguments):
            if option == "-C":
                context = context.but(folder=join(context.folder, folder))
                break
        assignments = [word.partition("=") for word in self._arguments if re.match(r"\w+=", word)]
        context = context.given({name: value for name, _, value in assignments})
        if self._tool == "make" and ("-i" in self._arguments or "--ignore-errors" in self._arguments):
            context = context.excused("`make -i`")
        return context

    @property
    def is_dry_run(self) -> bool:
        if self._tool == "make" and "-n" in self._arguments:
            return True
        return not _RUNS_NO_TASK.isdisjoint(self._arguments)

    def select(self, known: Tasks) -> TaskSelection:
        """The tasks that it runs, given those in the runner's file."""
        if self._tool in PROJECT_RUNNERS:
            return self._project_task(known)
        if self._tool == "tox":
            names = self._tox_environments()
        elif self._tool == "nox":
            names = [_nox_session(name, known) for name in self._requested_environments()]
        else:
            names = self._recipes(known)
        return TaskSelection(names, self._forwarded)

    def _project_task(self, known: Tasks) -> TaskSelection:
        """The first word that names a task. The words after it are passed on."""
        for index, (previous, word) in enumerate(pairwise(["", *self._arguments])):
            later = self._arguments[index + 1 :]
            is_subcommand = word == "run" and not known.keys().isdisjoint(later)
            if previous in _SELECTS_ENVIRONMENT or is_subcommand:
                continue
            for name in (word, _unqualified(word)):
                if name in known:
                    own_arguments = [argument for argument in later if argument != "--"]
                    return TaskSelection([name], own_arguments + self._forwarded)
        return TaskSelection([], [])

    def _recipes(self, known: Tasks) -> list[str]:
        targets = [_unqualified(word) for word in self._arguments if not word.startswith("-") and "=" not in word]
        if not targets:
            return [DEFAULT]
        return [target for target in targets if target in known]

    def _requested_environments(self) -> list[str]:
        """The names given to tox or nox. With none, this is the empty name, which is `DEFAULT`."""
        given = _ENVIRONMENT_OR_SESSION.findall(" ".join(self._arguments))
        listed = ",".join(given) or self.context.variables.get("TOXENV", "")
        return listed.split(",")

    def _tox_environments(self) -> list[str]:
        names = []
        for name in self._requested_environments():
            if "$" in name:  # unknown until the job runs, so it may be any
                names += ["py", DEFAULT]
            else:
                names.append(name)
        return names


def _nox_session(name: str, known: Tasks) -> str:
    if name in known:
        return name
    if "$" in name:
        return DEFAULT
    function, _, _python_version = name.partition("-")
    return function


def _unqualified(name: str) -> str:
    """`test`, for `env:test`."""
    _, _, last = name.rpartition(":")
    return last
