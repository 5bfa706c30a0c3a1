"""Follows scripts and tasks, through one another, to the pytest commands that they end in."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.graph.layout import file_name, folder_of
from auditor.graph.tables import table
from auditor.suite.arguments import split_words
from auditor.suite.harness.commands import tasks
from auditor.suite.harness.commands.jenkins import jenkins_scripts
from auditor.suite.harness.commands.project_tasks import RUNNERS, called_task, project_tasks
from auditor.suite.harness.commands.services import parse_yaml, service_scripts
from auditor.suite.harness.commands.shell import Context, simple_commands
from auditor.suite.settings import join, read_document, read_text
from auditor.suite.suite import Suite

MAX_DEPTH = 6
MAX_SCRIPTS = 5_000

_SERVICE = re.compile(
    r"\.github/(workflows/[^/]+|actions/.+/action)\.ya?ml|\.(gitlab|circleci|buildkite|woodpecker|azure-pipelines)/.+\.ya?ml"
    r"|\.?(gitlab-ci|travis|drone|cirrus|woodpecker|appveyor|azure-pipelines|bitbucket-pipelines|Taskfile)\.ya?ml|Jenkinsfile"
)
_SCRIPT = re.compile(r".*\.(sh|bash)|(\.?ci|scripts?|bin|tools)/[\w-]+|(.*/)?run_?tests?\.py")
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "tox": ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"),
    "nox": ("noxfile.py",),
    **dict.fromkeys(RUNNERS, ("pyproject.toml",)),
}
_TASK_NAMES = {name for names in _TASK_FILES.values() for name in names}
_MAY_RUN_TESTS = re.compile(
    r"test|tox|nox|make|just|\.sh\b|scripts?/|ci/|bin/|tools/|check|\b(hatch|pdm|pixi) .*run |\b(poe|task) ",
    re.IGNORECASE,
)
_LAUNCHERS = re.compile(
    r"python[\d.]*|pypy[\d.]*|py|uvx?|poetry|pipenv|pipx|pdm|hatch|pixi|rye|conda|mamba|micromamba|coverage|xvfb-run"
    r"|just|time|timeout|nice|sudo|exec|docker(-compose)?|bash|sh|source|\.|\$.*"
)
# Variables that change how tests run, whoever sets them.
_STEERING = re.compile(r"PYTEST_(PLUGINS|DISABLE_PLUGIN_AUTOLOAD)|PYTHON(OPTIMIZE|WARNINGS|STARTUP)|HYPOTHESIS_PROFILE")


class Invocation(Struct, frozen=True):
    """One run of pytest."""

    path: str  # the file that spells it out
    text: str
    words: tuple[str, ...]  # its arguments, with what the environment adds written as options
    folder: str
    conditions: frozenset[str]
    excuse: str

    @property
    def counts(self) -> bool:
        return not self.excuse and "false" not in self.conditions


def is_service(path: str) -> bool:
    return _SERVICE.fullmatch(path) is not None


def may_hold_commands(path: str) -> bool:
    return file_name(path) in _TASK_NAMES or is_service(path) or _SCRIPT.fullmatch(path) is not None


class Commands:
    """The pytest commands of one tree. Reading a file raises ValueError if it is malformed."""

    def __init__(self, suite: Suite) -> None:
        self._suite, self._tree = suite, suite.tree
        self._tasks: dict[tuple[str, str], tasks.Tasks] = {}
        self._open: list[tuple[str, str]] = []
        self._left = MAX_SCRIPTS
        self.unknown: set[str] = set()  # steps met on the way that may run tests by other means

    def in_file(self, path: str) -> dict[str, list[Invocation]]:
        """By task, or all under "" in a file that has no tasks."""
        self._left = MAX_SCRIPTS
        if path not in self._tree.files or not _MAY_RUN_TESTS.search(text := read_text(self._tree, path)):
            return {}
        if file_name(path) in _TASK_NAMES:
            tools = [tool for tool, names in _TASK_FILES.items() if file_name(path) in names][:2]
            start = Context(folder=folder_of(path))
            return {
                name: list(self._task(path, tool, name, start)) for tool in tools for name in self._tasks_in(path, tool)
            }
        self.unknown.update(re.findall(r"\b(?:uses|include|template): *([^@\s]*)", text))
        if path.endswith("Jenkinsfile"):
            scripts = list(jenkins_scripts(text))
        elif path.endswith(".py"):
            scripts = list(tasks.python_commands(self._suite.project.module(path).body))
        elif is_service(path):
            scripts = service_scripts(parse_yaml(text), path.startswith(".github/"), self._code)
        else:
            scripts = [(text, _script_context(text, Context()))]
        return {"": [found for script, context in scripts for found in self._script(path, script, context)]}

    @cached_property
    def _code(self) -> list[str]:
        project = self._suite.project
        return sorted(path for path in project.layout.python if project.role(path) != "other")

    def _script(self, path: str, script: str, context: Context) -> Iterator[Invocation]:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it leads to more than {MAX_SCRIPTS:,} scripts")
        if _MAY_RUN_TESTS.search(script + " ".join(context.variables.values())):
            for words, own in simple_commands(script, context):
                found = list(self._command(path, words, own))
                if not found and words[0] != "echo" and _MAY_RUN_TESTS.search(" ".join(words)):
                    self.unknown.add(" ".join(words))
                yield from found

    def _command(self, path: str, words: list[str], context: Context) -> Iterator[Invocation]:
        for index, word in enumerate(words):
            name, rest = file_name(word), words[index + 1 :]
            if index and words[index - 1] in ("--with", "--group", "--extra", "--from", "-n", "--name"):
                continue
            if name in ("pytest", "py.test") or (name == "unittest" and "-m" in words[:index]):
                yield _invocation(path, words, index, context)
            elif name in _TASK_FILES and (
                name not in ("hatch", "pdm", "pixi", "just") or not {"pytest", "tox", "nox"} & {*rest}
            ):
                yield from self._tool(name, rest, context)
            elif _SCRIPT.fullmatch(script := join(context.folder, word)) and script in self._tree.files:
                yield from self._called_script(script, rest, context)
            elif word == "-c" and rest and file_name(words[index - 1]) in ("bash", "sh"):
                yield from self._script(path, rest[0], replace(context, stops_on_error=False))
            elif word not in ("install", "add", "sync", "pip", "-c") and (index or _LAUNCHERS.fullmatch(name)):
                continue
            return

    def _called_script(self, path: str, arguments: list[str], context: Context) -> Iterator[Invocation]:
        if (path, "") not in self._open and len(self._open) < MAX_DEPTH:
            self._open.append((path, ""))
            try:
                if path.endswith(".py"):
                    for script, own in tasks.python_commands(self._suite.project.module(path).body):
                        yield from self._script(path, script, context.excused(own.excuse))
                    return
                text = re.sub(r'"?\$\{?[@*]\}?"?', lambda _: shlex.join(arguments), read_text(self._tree, path))
                yield from self._script(path, text, _script_context(text, context))
            finally:
                self._open.pop()

    def _tool(self, tool: str, arguments: list[str], context: Context) -> Iterator[Invocation]:
        passed = arguments[arguments.index("--") + 1 :] if "--" in arguments else []
        arguments = arguments[: len(arguments) - len(passed)]
        if "-C" in arguments[:-1]:
            context = replace(context, folder=join(context.folder, arguments[arguments.index("-C") + 1]))
        if tool == "make" and {"-i", "--ignore-errors"} & {*arguments}:
            context = context.excused("`make -i`")
        if {"--notest", "--install-only", "--dry-run", "--list"} & {*arguments} or (
            tool == "make" and "-n" in arguments
        ):
            return
        for path in (join(context.folder, name) for name in _TASK_FILES[tool]):
            if path in self._tree.files and (known := self._tasks_in(path, tool)):
                if tool in RUNNERS:
                    names, own = called_task(arguments, known)
                    passed = [word for word in own if word != "--"] + passed
                else:
                    names = _chosen(tool, arguments, known, context)
                for name in names:
                    yield from (
                        replace(each, words=(*each.words, *passed)) for each in self._task(path, tool, name, context)
                    )
                return

    def _task(self, path: str, tool: str, name: str, outer: Context) -> Iterator[Invocation]:
        task = self._tasks_in(path, tool).get(name)
        if task is None or (path, name) in self._open or len(self._open) >= MAX_DEPTH:
            return
        self._open.append((path, name))
        try:
            for needed in task.needs:
                yield from self._task(path, tool, needed, outer)
            for script, own in task.scripts:
                inherited = replace(
                    own, folder=join(outer.folder, own.folder), variables=outer.variables | own.variables
                )
                yield from self._script(path, script, inherited.when(*outer.conditions).excused(outer.excuse))
        finally:
            self._open.pop()

    def _tasks_in(self, path: str, tool: str) -> tasks.Tasks:
        if (path, tool) not in self._tasks:
            self._tasks[path, tool] = self._read_tasks(path, tool)
        return self._tasks[path, tool]

    def _read_tasks(self, path: str, tool: str) -> tasks.Tasks:
        if tool in ("make", "just"):
            return tasks.recipes(read_text(self._tree, path), tool == "make")
        if tool == "nox":
            return tasks.nox_tasks(self._suite.project.module(path))
        document = read_document(self._tree, path)
        if tool != "tox":
            return project_tasks(document)
        document = table(document, "tool", "tox") if path.endswith("pyproject.toml") else document
        return tasks.tox_tasks(document) if any(key.startswith(("testenv", "env")) for key in document) else {}


def _script_context(text: str, context: Context) -> Context:
    return replace(context, stops_on_error=bool(re.match(r"#!.* -\w*e", text)), pipes_fail=False)


def _chosen(tool: str, arguments: list[str], known: tasks.Tasks, context: Context) -> list[str]:
    if tool in ("tox", "nox"):
        given = re.findall(r"(?:^| )(?:-e|-s|--sessions?)[ =]?(\S+)", " ".join(arguments)) or [
            context.variables.get("TOXENV", "")
        ]
        names = [name for each in given for name in each.split(",")]
        fallback = "py" if tool == "tox" else tasks.DEFAULT
        return [
            name if name in known else name.partition("-")[0] if tool == "nox" and "$" not in name else fallback
            for name in names
        ]
    names = [word.rpartition(":")[2] for word in arguments if not word.startswith("-") and "=" not in word]
    return [name for name in names if name in known] or ([] if names else [tasks.DEFAULT])


def _invocation(path: str, words: list[str], index: int, context: Context) -> Invocation:
    arguments = words[index + 1 :]
    if words[index] == "unittest":
        arguments = [word for word in arguments if word != "discover" and not word.startswith("-")]
    try:
        added = split_words(context.variables.get("PYTEST_ADDOPTS", "").replace("$PYTEST_ADDOPTS", ""))
    except ValueError:
        added = ["$PYTEST_ADDOPTS"]
    added += [
        f"--{name}={value}"
        for name, value in sorted(context.variables.items())
        if _STEERING.fullmatch(name) and value not in ("", "0")
    ]
    launcher = " ".join(words[:index])
    added += ["--PYTHONOPTIMIZE=1"] if re.search(r"python[\d.]* .*-O", launcher) else []
    added += [f"--pythonwarnings={each}" for each in re.findall(r" -W ?(\S+)", launcher)]
    folder = "" if "$" in context.folder else join("", context.folder)
    return Invocation(path, shlex.join(words), (*added, *arguments), folder, context.conditions, context.excuse)


def service_commands(suite: Suite) -> list[Invocation]:
    """Every pytest command that a CI service runs, in the files that can be read."""
    commands, found = Commands(suite), []
    for path in filter(is_service, suite.tree.files):
        with contextlib.suppress(ValueError):
            found += commands.in_file(path).get("", [])
    return list(dict.fromkeys(found))
