"""Follows scripts and tasks, through one another, to the pytest commands that they end in."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.settings import join, read_document, read_text
from auditor.git.tree import Tree
from auditor.harness.ci.command_files import (
    PROJECT_RUNNERS,
    TASK_FILES,
    is_script,
    is_service,
    tools_of,
)
from auditor.harness.ci.context import DEFAULT, Context, Task, Tasks
from auditor.harness.ci.github import IF_CALLED
from auditor.harness.ci.invocation import Invocation, invocation, without_shards
from auditor.harness.ci.jenkins import jenkins_scripts
from auditor.harness.ci.nox import nox_tasks
from auditor.harness.ci.project_tasks import called_task, project_tasks
from auditor.harness.ci.python_scripts import python_commands
from auditor.harness.ci.recipes import called_recipes, recipes
from auditor.harness.ci.rewrites import MAY_REWRITE, rewrites_code
from auditor.harness.ci.services import service_jobs
from auditor.harness.ci.shell import simple_commands
from auditor.harness.ci.tox import ToxFile
from auditor.harness.ci.yaml_values import parse_yaml
from auditor.project.layout import file_name, folder_of
from auditor.syntax.store import SyntaxStore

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


class Follower:
    """Reads each file of `tree` once. `code` is the project's test and production files."""

    def __init__(self, tree: Tree, store: SyntaxStore, code: tuple[str, ...]) -> None:
        self._tree, self._store, self._code = tree, store, code
        self.unknown: dict[str, set[str]] = {}  # by file, the steps that may run tests by other means
        self._files: dict[str, dict[str, list[Invocation]]] = {}
        self._jobs: dict[str, list[Task]] = {}
        self._tasks: dict[tuple[str, str], Tasks] = {}
        self._tox_files: dict[str, ToxFile] = {}
        self._played: dict[tuple[str, Context], list[tuple[list[str], Context]]] = {}
        # The rest is about the one file that is being read.
        self._open: list[tuple[str, str]] = []
        self._left = MAX_SCRIPTS
        self._rewrites: list[str] = []  # what the job has done to the code so far
        self._unknown: set[str] = set()

    def read_in(self, path: str) -> list[Invocation]:
        """Those of all its tasks. A file that can't be read has none, and counts as unknown."""
        try:
            return [each for commands in self.in_file(path).values() for each in commands]
        except ValueError as error:
            self.unknown[path].add(str(error))
            return []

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
        text = read_text(self._tree, path) if path in self._tree.files else ""
        self._unknown.update(re.findall(r"\b(?:uses|include|template): *([^@\s]*)", text))
        if not _MAY_RUN_TESTS.search(text):
            return {}
        if tools := tools_of(path):
            start = Context(folder=folder_of(path))
            named = {name: tool for tool in tools for name in self._tasks_in(path, tool)}
            return {name: self._job(self._task(path, tool, name, start)) for name, tool in named.items()}
        if not is_service(path):
            return {"": self._job(self._called_script(path, [], Context()))}
        # Travis, AppVeyor and Azure each have their own way to run a job once for each of these.
        start = Context(variables={"TOXENV": ",".join(re.findall(r"TOXENV[=:] *['\"]?([\w,.-]+)", text))})
        found = [each for job in self._jobs_in(path) for each in self._job(self._scripts(path, job.scripts, start))]
        return {"": without_shards(found)}

    def _jobs_in(self, path: str) -> list[Task]:
        if path not in self._jobs:
            self._jobs[path] = self._read_jobs(path)
        return self._jobs[path]

    def _read_jobs(self, path: str) -> list[Task]:
        text = read_text(self._tree, path)
        if path.endswith("Jenkinsfile"):
            return [Task(list(jenkins_scripts(text)))]
        jobs = service_jobs(parse_yaml(text), path.startswith(".github/"), self._code).values()
        return list({tuple(job.scripts): job for job in jobs}.values())  # many cells differ only in where they run

    def _job(self, invocations: Iterator[Invocation]) -> list[Invocation]:
        self._rewrites = []
        return list(dict.fromkeys(invocations))

    def _scripts(self, path: str, scripts: list[tuple[str, Context]], outer: Context) -> Iterator[Invocation]:
        for script, own in scripts:
            inherited = own.but(folder=join(outer.folder, own.folder), variables=outer.variables | own.variables)
            yield from self._script(path, script, inherited.when(*outer.conditions).excused(outer.excuse))

    def _script(self, path: str, script: str, context: Context) -> Iterator[Invocation]:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it leads to more than {MAX_SCRIPTS:,} scripts")
        for words, own in self._play(script, context):
            if rewrites_code(words, own.folder, self._code):
                self._rewrites.append(f"the code is first changed by `{' '.join(words)}`")
            elif found := list(self._command(path, words, own)):
                yield from found
            elif _may_test(words):
                self._unknown.add(" ".join(words))

    def _play(self, script: str, context: Context) -> list[tuple[list[str], Context]]:
        """Jobs, and tox's environments, come to the same few scripts many times over."""
        if (key := (script, context)) not in self._played:
            may_matter = _MAY_RUN_TESTS.search(script) or MAY_REWRITE.search(script) or "$" in script
            self._played[key] = list(simple_commands(script, context, _may_test)) if may_matter else []
        return self._played[key]

    def _command(self, path: str, words: list[str], context: Context) -> Iterator[Invocation]:
        """Skip launchers such as `uv run`, and their options, to find what is really run."""
        for index, word in enumerate(words):
            name, earlier, rest = file_name(word), words[:index], words[index + 1 :]
            if earlier and earlier[-1] in _TAKES_A_NAME:
                continue
            is_launcher = name in ("hatch", "pdm", "pixi", "just") and bool({"pytest", "tox", "nox"} & {*rest})
            if name in ("pytest", "py.test") or (name == "unittest" and "-m" in earlier):
                yield invocation(path, tuple(words), index, context.when(*self._rewrites))
            elif name == "hatch" and rest[:1] == ["test"]:
                own = [each for each in rest[1:] if not re.match(r"--(cover|all|parallel|python=|randomize)", each)]
                yield invocation(path, ("hatch", "test", *own), 1, context.when(*self._rewrites))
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
            return self._scripts(path, list(python_commands(self._store.module(self._tree.files[path]).body)), context)
        text = read_text(self._tree, path)
        options = text.partition("\n")[0] if text.startswith("#!") else ""
        return self._once(path, "", self._script(path, text, context.in_new_shell(options).called_with(arguments)))

    def _tool(self, tool: str, arguments: list[str], context: Context) -> Iterator[Invocation]:
        passed = arguments[arguments.index("--") + 1 :] if "--" in arguments else []
        arguments = arguments[: len(arguments) - len(passed)]
        if "-C" in arguments[:-1]:
            context = context.but(folder=join(context.folder, arguments[arguments.index("-C") + 1]))
        context = context.given(dict(each.split("=", 1) for each in arguments if re.match(r"\w+=", each)))
        if tool == "make" and {"-i", "--ignore-errors"} & {*arguments}:
            context = context.excused("`make -i`")
        if _RUNS_NO_TASK & {*arguments} or (tool == "make" and "-n" in arguments):
            return
        paths = (join(context.folder, name) for name in TASK_FILES[tool])
        if path := next((path for path in paths if path in self._tree.files and self._tasks_in(path, tool)), None):
            known = self._tasks_in(path, tool)
            if tool in PROJECT_RUNNERS:
                names, own = called_task(arguments, known)
                passed = [word for word in own if word != "--"] + passed
            elif tool in ("make", "just"):
                names = called_recipes(arguments, known)
            else:
                names = _called_environments(tool, arguments, known, context)
            for name in names:
                yield from (
                    replace(each, words=(*each.words, *passed)) for each in self._task(path, tool, name, context)
                )

    def _task(self, path: str, tool: str, name: str, outer: Context) -> Iterator[Invocation]:
        task = self._tasks_in(path, tool).get(name)
        task = task or (self._tox_file(path).environment(name) if tool == "tox" else Task())
        needed = (each for other in task.needs for each in self._task(path, tool, other, outer))
        yield from self._once(path, name, needed)
        yield from self._once(path, name, self._scripts(path, task.scripts, outer))

    def _tasks_in(self, path: str, tool: str) -> Tasks:
        if (path, tool) not in self._tasks:
            self._tasks[path, tool] = self._read_tasks(path, tool)
        return self._tasks[path, tool]

    def _read_tasks(self, path: str, tool: str) -> Tasks:
        if tool in ("make", "just"):
            return recipes(read_text(self._tree, path), tool == "make")
        if tool == "nox":
            return nox_tasks(self._store.module(self._tree.files[path]))
        return self._tox_file(path).tasks() if tool == "tox" else project_tasks(read_document(self._tree, path))

    def _tox_file(self, path: str) -> ToxFile:
        if path not in self._tox_files:
            self._tox_files[path] = ToxFile(read_document(self._tree, path))
        return self._tox_files[path]


def _called_environments(tool: str, arguments: list[str], known: Tasks, context: Context) -> list[str]:
    """Those that a command line of tox or nox names. A name that is not known yet may be any."""
    given = re.findall(r"(?:^| )(?:-e|-s|--sessions?)[ =]?(\S+)", " ".join(arguments))
    names = ",".join(given or [context.variables.get("TOXENV", "")]).split(",")
    if tool == "tox":
        return [each for name in names for each in (("py", DEFAULT) if "$" in name else (name,))]
    return [name if name in known else DEFAULT if "$" in name else name.partition("-")[0] for name in names]


def _may_test(words: list[str]) -> bool:
    return bool(words) and words[0] not in ("echo", "printf", "tee") and bool(_MAY_RUN_TESTS.search(" ".join(words)))
