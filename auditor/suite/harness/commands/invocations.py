"""Follows scripts and tasks, through one another, to the pytest commands that they end in."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.graph.layout import file_name, folder_of
from auditor.graph.tables import table
from auditor.suite.harness.command_files import PROJECT_RUNNERS, TASK_FILES, is_script, is_service, tools_of
from auditor.suite.harness.commands import tasks
from auditor.suite.harness.commands.context import NEVER, Context, Task, Tasks, words_of
from auditor.suite.harness.commands.github import IF_CALLED
from auditor.suite.harness.commands.jenkins import jenkins_scripts
from auditor.suite.harness.commands.project_tasks import called_task, project_tasks
from auditor.suite.harness.commands.services import parse_yaml, service_jobs
from auditor.suite.harness.commands.shell import simple_commands
from auditor.suite.harness.running import Run, run_with
from auditor.suite.settings import join, read_document, read_text
from auditor.suite.suite import Suite

MAX_DEPTH = 6
MAX_SCRIPTS = 20_000

_MAY_RUN_TESTS = re.compile(
    r"test|tox|nox|make|just|\.sh\b|scripts?/|ci/|bin/|tools/|\.github/|check|\b(hatch|pdm|pixi) .*run |\b(poe|task) ",
    re.IGNORECASE,
)
_LAUNCHERS = re.compile(
    r"python[\d.]*|pypy[\d.]*|py|uvx?|poetry|pipenv|pipx|pdm|hatch|pixi|rye|conda|mamba|micromamba|coverage|xvfb-run"
    r"|just|time|timeout|nice|sudo|exec|docker(-compose)?|bash|sh|source|\.|\$.*"
)
_TAKES_A_NAME = ("--with", "--group", "--extra", "--from", "-n", "--name")  # a launcher's options
_RUNS_NO_TASK = {"--notest", "--install-only", "--dry-run", "--list"}
# Variables that change how tests run, whoever sets them.
_STEERING = re.compile(
    r"PYTEST_(PLUGINS|DISABLE_PLUGIN_AUTOLOAD)|PYTHON(OPTIMIZE|WARNINGS|STARTUP)|HYPOTHESIS_PROFILE|TOX_SKIP_ENV"
)
_SHARD = re.compile(r"--(splits|group)[=\0 ](\d+)")
_REWRITES = re.compile(r"\b(rm|mv|cp|tee|truncate|patch|(sed|perl) -\w*i|git (checkout|restore|reset|revert|apply))\b")


class Invocation(Struct, frozen=True):
    """One run of pytest."""

    path: str  # the file that spells it out
    text: str
    words: tuple[str, ...]  # its arguments, with what the environment adds written as options
    folder: str
    conditions: frozenset[str]
    excuse: str
    variables: frozenset[tuple[str, str]]

    @property
    def counts(self) -> bool:
        return not self.excuse and NEVER not in self.conditions


class Commands:
    """The pytest commands of one tree."""

    def __init__(self, suite: Suite) -> None:
        self._suite, self._tree = suite, suite.tree
        self._files: dict[str, dict[str, list[Invocation]]] = {}
        self._tasks: dict[tuple[str, str], Tasks] = {}
        self._runs: dict[object, Run] = {}
        self._open: list[tuple[str, str]] = []
        self._left = MAX_SCRIPTS
        self._rewrites: list[str] = []  # what the job being read has done to the code so far
        self.unknown: dict[str, set[str]] = {}  # by file: the steps that may run tests by other means

    def run(self, command: Invocation) -> Run:
        """What a command, of this tree or another, would do here."""
        if (key := (command.folder, command.words)) not in self._runs:
            self._runs[key] = run_with(self._suite, *key)
        return self._runs[key]

    @cached_property
    def in_ci(self) -> list[Invocation]:
        """Every command that a CI service runs, in the files that can be read."""
        found: list[Invocation] = []
        for path in filter(is_service, self._tree.files):
            with contextlib.suppress(ValueError):
                found += self.in_file(path).get("", [])
        return [each for each in dict.fromkeys(found) if IF_CALLED not in each.conditions]

    def in_file(self, path: str) -> dict[str, list[Invocation]]:
        """By task, or all under "" in a file that has no tasks. Raises ValueError if it can't be read."""
        if path not in self._files:
            self._left, self._open = MAX_SCRIPTS, []
            self._unknown = self.unknown[path] = set()
            try:
                self._files[path] = self._read_file(path)
            except RecursionError as error:
                raise ValueError("it is nested too deeply") from error
        return self._files[path]

    def _read_file(self, path: str) -> dict[str, list[Invocation]]:
        if path not in self._tree.files or not _MAY_RUN_TESTS.search(text := read_text(self._tree, path)):
            return {}
        if tools := tools_of(path):
            start, names = Context(folder=folder_of(path)), [(t, n) for t in tools for n in self._tasks_in(path, t)]
            return {name: self._job(self._task(path, tool, name, start)) for tool, name in names}
        self._unknown.update(re.findall(r"\b(?:uses|include|template): *([^@\s]*)", text))
        if not is_service(path):
            return {"": self._job(self._called_script(path, [], Context()))}
        found = [each for job in self._jobs_in(path) for each in self._job(self._scripts(path, job.scripts, Context()))]
        return {"": _without_shards(found)}

    def _jobs_in(self, path: str) -> list[Task]:
        text = read_text(self._tree, path)
        if path.endswith("Jenkinsfile"):
            return [Task(list(jenkins_scripts(text)))]
        return list(service_jobs(parse_yaml(text), path.startswith(".github/"), self._code).values())

    def _job(self, invocations: Iterator[Invocation]) -> list[Invocation]:
        self._rewrites = []
        return list(dict.fromkeys(invocations))

    @cached_property
    def _code(self) -> list[str]:
        project = self._suite.project
        return sorted(path for path in project.layout.python if project.role(path) != "other")

    def _scripts(self, path: str, scripts: list[tuple[str, Context]], outer: Context) -> Iterator[Invocation]:
        for script, own in scripts:
            inherited = own.but(folder=join(outer.folder, own.folder), variables=outer.variables | own.variables)
            yield from self._script(path, script, inherited.when(*outer.conditions).excused(outer.excuse))

    def _script(self, path: str, script: str, context: Context) -> Iterator[Invocation]:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it leads to more than {MAX_SCRIPTS:,} scripts")
        if not (_MAY_RUN_TESTS.search(script) or _REWRITES.search(script) or "$" in script):
            return
        for words, own in simple_commands(script, context, _may_test):
            if self._rewrites_code(words, own.folder):
                self._rewrites.append(f"the code is first changed by `{' '.join(words)}`")
            elif found := list(self._command(path, words, own)):
                yield from found
            elif _may_test(words):
                self._unknown.add(" ".join(words))

    def _rewrites_code(self, words: list[str], folder: str) -> bool:
        if not _REWRITES.match(" ".join(words)):
            return False
        targets = [join(folder, word) + "/*" for word in (words[-1:] if words[0] in ("cp", "sed") else words[1:])]
        return words[0] in ("git", "patch") or any(fnmatchcase(f"{a}/", b) for a in self._code for b in targets)

    def _command(self, path: str, words: list[str], context: Context) -> Iterator[Invocation]:
        """Skip launchers such as `uv run`, and their options, to find what is really run."""
        for index, word in enumerate(words):
            name, earlier, rest = file_name(word), words[:index], words[index + 1 :]
            if earlier and earlier[-1] in _TAKES_A_NAME:
                continue
            is_launcher = name in ("hatch", "pdm", "pixi", "just") and bool({"pytest", "tox", "nox"} & {*rest})
            if name in ("pytest", "py.test") or (name == "unittest" and "-m" in earlier):
                yield _invocation(path, words, index, context.when(*self._rewrites))
            elif name == "hatch" and rest[:1] == ["test"]:
                own = [each for each in rest[1:] if not re.match(r"--(cover|all|parallel|python=|randomize)", each)]
                yield _invocation(path, ["hatch", "test", *own], 1, context.when(*self._rewrites))
            elif name in TASK_FILES and not is_launcher:
                yield from self._tool(name, rest, context)
            elif is_script(script := join(context.folder, word)) and script in self._tree.files:
                yield from self._called_script(script, rest, context)
            elif called := next(filter(self._is_workflow, (script, script.replace(".yml", ".yaml"))), None):
                scripts = [each for job in self._jobs_in(called) for each in job.scripts]
                scripts = [(text, own.but(conditions=own.conditions - {IF_CALLED})) for text, own in scripts]
                yield from self._once(called, "", self._scripts(called, scripts, context))
            elif word == "-c" and rest and file_name(words[index - 1]) in ("bash", "sh"):
                yield from self._script(path, rest[0], context.in_new_shell())
            elif word not in ("install", "add", "sync", "pip", "-c") and (earlier or _LAUNCHERS.fullmatch(name)):
                continue
            return

    def _is_workflow(self, path: str) -> bool:
        return path in self._tree.files and is_service(path)

    def _once(self, path: str, name: str, invocations: Iterator[Invocation]) -> Iterator[Invocation]:
        """Nothing, if the script or task is calling itself."""
        if (path, name) not in self._open and len(self._open) < MAX_DEPTH:
            self._open.append((path, name))
            yield from invocations
            self._open.pop()

    def _called_script(self, path: str, arguments: list[str], context: Context) -> Iterator[Invocation]:
        if path.endswith(".py"):
            return self._scripts(path, list(tasks.python_commands(self._suite.project.module(path).body)), context)
        text = read_text(self._tree, path)
        options = text.partition("\n")[0] if text.startswith("#!") else ""
        return self._once(path, "", self._script(path, text, context.in_new_shell(options).called_with(arguments)))

    def _tool(self, tool: str, arguments: list[str], context: Context) -> Iterator[Invocation]:
        passed = arguments[arguments.index("--") + 1 :] if "--" in arguments else []
        arguments = arguments[: len(arguments) - len(passed)]
        if "-C" in arguments[:-1]:
            context = context.but(folder=join(context.folder, arguments[arguments.index("-C") + 1]))
        if tool == "make" and {"-i", "--ignore-errors"} & {*arguments}:
            context = context.excused("`make -i`")
        if _RUNS_NO_TASK & {*arguments} or (tool == "make" and "-n" in arguments):
            return
        paths = (join(context.folder, name) for name in TASK_FILES[tool])
        if path := next((path for path in paths if path in self._tree.files and self._tasks_in(path, tool)), None):
            if tool in PROJECT_RUNNERS:
                names, own = called_task(arguments, self._tasks_in(path, tool))
                passed = [word for word in own if word != "--"] + passed
            else:
                names = tasks.chosen(tool, arguments, self._tasks_in(path, tool), context)
            for name in names:
                yield from (
                    replace(each, words=(*each.words, *passed)) for each in self._task(path, tool, name, context)
                )

    def _task(self, path: str, tool: str, name: str, outer: Context) -> Iterator[Invocation]:
        task = self._tasks_in(path, tool).get(name, Task())
        needed = (each for other in task.needs for each in self._task(path, tool, other, outer))
        yield from self._once(path, name, needed)
        yield from self._once(path, name, self._scripts(path, task.scripts, outer))

    def _tasks_in(self, path: str, tool: str) -> Tasks:
        if (path, tool) not in self._tasks:
            self._tasks[path, tool] = self._read_tasks(path, tool)
        return self._tasks[path, tool]

    def _read_tasks(self, path: str, tool: str) -> Tasks:
        if tool in ("make", "just"):
            return tasks.recipes(read_text(self._tree, path), tool == "make")
        if tool == "nox":
            return tasks.nox_tasks(self._suite.project.module(path))
        document = read_document(self._tree, path)
        if tool != "tox":
            return project_tasks(document)
        document = table(document, "tool", "tox") if path.endswith("pyproject.toml") else document
        return tasks.tox_tasks(document) if any(key.startswith(("testenv", "env")) for key in document) else {}


def _without_shards(commands: list[Invocation]) -> list[Invocation]:
    """All the groups of pytest-split, taken together, are one run of the whole suite."""
    groups: dict[tuple[str, Invocation], dict[str, Invocation]] = {}
    for command in commands:
        line = "\0".join(command.words)
        shard, rest = dict(_SHARD.findall(line)), tuple(filter(None, _SHARD.sub("", line).split("\0")))
        whole = replace(command, words=rest, text=_SHARD.sub("", command.text).strip()) if shard else command
        groups.setdefault((shard.get("splits", ""), whole), {})[shard.get("group", "")] = command
    found = ([whole] if str(len(parts)) == count else parts.values() for (count, whole), parts in groups.items())
    return [command for each in found for command in each]


def _may_test(words: list[str]) -> bool:
    return bool(words) and words[0] not in ("echo", "printf", "tee") and bool(_MAY_RUN_TESTS.search(" ".join(words)))


def _invocation(path: str, words: list[str], index: int, context: Context) -> Invocation:
    launcher, arguments, variables = " ".join(words[:index]), words[index + 1 :], context.variables
    if words[index] == "unittest":
        arguments = [word for word in arguments if word != "discover" and not word.startswith("-")]
    added = words_of(variables.get("PYTEST_ADDOPTS", "").replace("$PYTEST_ADDOPTS", ""))
    steering = [name for name in sorted(variables) if _STEERING.fullmatch(name) and variables[name] not in ("", "0")]
    added += [f"--{name}={variables[name]}" for name in steering]
    added += ["--PYTHONOPTIMIZE=1"] if re.search(r"python[\d.]* .*-O", launcher) else []
    added += [f"--pythonwarnings={each}" for each in re.findall(r" -W ?(\S+)", launcher)]
    folder = "" if "$" in context.folder else join("", context.folder)
    own = frozenset((name, value) for name, value in variables.items() if name.isupper() and name not in steering)
    return Invocation(path, shlex.join(words), (*added, *arguments), folder, context.conditions, context.excuse, own)
