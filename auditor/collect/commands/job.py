"""Follows one job's scripts and tasks, through one another, to the test commands that they end in."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.commands.command_files import TASK_FILES, is_script, is_service
from auditor.collect.commands.context import NEVER, Context, Script
from auditor.collect.commands.github import IF_CALLED
from auditor.collect.commands.installs import MAY_INSTALL, Install, install_in
from auditor.collect.commands.invocation import Invocation, invocation
from auditor.collect.commands.launchers import MAY_RUN_TESTS, launched_in, may_test, only_launches, program_positions
from auditor.collect.commands.other_shells import in_other_shell
from auditor.collect.commands.rewrites import MAY_REWRITE, may_rewrite, rewrites_code
from auditor.collect.commands.shell import simple_commands
from auditor.collect.commands.shell_interpreter import ReachedCommand
from auditor.collect.commands.task_calls import RunnerCommand
from auditor.collect.commands.task_files import TaskFiles
from auditor.collect.settings import join
from auditor.project.layout import file_name, folder_of

MAX_DEPTH = 6
MAX_SCRIPTS = 20_000  # from one file
TOO_MANY_SCRIPTS = f"it leads to more than {MAX_SCRIPTS:,} scripts"

_HATCH_TEST_OPTION = re.compile(r"--(cover|all|parallel|python=|randomize)")  # not passed on to pytest


class ServiceJob(NamedTuple):
    path: str
    scripts: tuple[Script, ...]
    context: Context


class TaskJob(NamedTuple):
    path: str
    tool: str
    name: str


class ScriptJob(NamedTuple):
    path: str


Job = ServiceJob | TaskJob | ScriptJob  # each starts from a fresh work tree


class JobResult(Struct):
    commands: list[Invocation] = []  # without repeats
    installs: list[Install] = []
    unknown: set[str] = set()  # the steps that may run tests by other means
    heeded: set[str] = set()  # those of them whose failure counts
    scripts_followed: int = 0
    error: str | None = None  # why it could not be followed to the end


def follow_job(job: Job, task_files: TaskFiles) -> JobResult:
    follower = _JobFollower(task_files)
    try:
        follower.result.commands = list(dict.fromkeys(follower.start(job)))
    except ValueError as error:
        follower.result.error = str(error)
    return follower.result


@lru_cache(maxsize=4096)  # Jobs and tox's environments come to the same few scripts many times over.
def _commands_in(script: str, context: Context) -> list[ReachedCommand]:
    if "$" in script or any(each.search(script) for each in (MAY_RUN_TESTS, MAY_REWRITE, MAY_INSTALL)):
        return list(simple_commands(script, context, may_test))
    return []


class _JobFollower:
    def __init__(self, task_files: TaskFiles) -> None:
        self.result = JobResult()
        self._task_files = task_files
        self._call_stack: list[tuple[str, str]] = []  # the path and name of each script or task being followed
        self._rewrites: list[str] = []  # what the job has done to the code so far

    def start(self, job: Job) -> Iterator[Invocation]:
        match job:
            case ServiceJob():
                return self._scripts(job.path, job.scripts, job.context)
            case TaskJob():
                return self._task(job.path, job.tool, job.name, Context(folder=folder_of(job.path)))
            case ScriptJob():
                return self._script_file(job.path, [], Context())

    def _scripts(self, path: str, scripts: Iterable[Script], caller: Context) -> Iterator[Invocation]:
        for script, own in scripts:
            context = replace(own, folder=join(caller.folder, own.folder), variables=caller.variables | own.variables)
            context = context.when(*caller.conditions).excused(caller.excuse)
            yield from self._script(path, script, context)

    def _script(self, path: str, script: str, context: Context) -> Iterator[Invocation]:
        self.result.scripts_followed += 1
        if self.result.scripts_followed > MAX_SCRIPTS:
            raise ValueError(TOO_MANY_SCRIPTS)
        if context.other_shell:
            context = in_other_shell(script, context)
        for words, own in _commands_in(script, context):
            install = install_in(words, own)
            if install and NEVER not in own.conditions:
                self.result.installs.append(install)
            if may_rewrite(words, own.folder) and rewrites_code(words, own.folder, self._task_files.code):
                self._rewrites.append(f"the code is first changed by `{' '.join(words)}`")
            elif found := self._command(path, words, own):
                yield from found
            elif may_test(words) and (install is None or "run" in words):
                self.result.unknown.add(" ".join(words))
                if not own.excuse and NEVER not in own.conditions:
                    self.result.heeded.add(" ".join(words))

    def _command(self, path: str, words: list[str], context: Context) -> list[Invocation]:
        for index in program_positions(words):
            found = self._program(path, words, index, context)
            if found is not None:
                return list(found)
        return []

    def _program(self, path: str, words: list[str], index: int, context: Context) -> Iterable[Invocation] | None:
        """What the word at `index` leads to. None if it names nothing that can be followed."""
        context = context.but(folder=join(context.folder, launched_in(words[:index])))
        word, *arguments = words[index:]
        name = file_name(word)
        if name == "hatch" and arguments[:1] == ["test"]:
            kept = [argument for argument in arguments if not _HATCH_TEST_OPTION.match(argument)]
            run = invocation(path, ("hatch", *kept), 1, context.when(*self._rewrites))
        else:
            run = invocation(path, tuple(words), index, context.when(*self._rewrites))
        if run:
            return [run]
        if name in TASK_FILES and not only_launches(name, arguments):
            return self._task_runner(name, arguments, context)

        file = join(context.folder, word)
        if is_script(file) and self._task_files.exists(file):
            return self._script_file(file, arguments, context)
        for workflow in (file, file.replace(".yml", ".yaml")):
            if is_service(workflow) and self._task_files.exists(workflow):
                return self._called_workflow(workflow, context)
        match words[max(index - 1, 0) :]:
            case [shell, "-c", script, *_] if word == "-c" and file_name(shell) in ("bash", "sh"):
                return self._script(path, script, context.in_new_shell())
        return None

    def _unless_recursive(self, path: str, name: str, invocations: Iterator[Invocation]) -> Iterator[Invocation]:
        """Consume a lazy search, unless the script or task is calling itself or is nested too deeply."""
        if (path, name) in self._call_stack or len(self._call_stack) >= MAX_DEPTH:
            return
        self._call_stack.append((path, name))
        yield from invocations
        self._call_stack.pop()

    def _called_workflow(self, path: str, caller: Context) -> Iterator[Invocation]:
        """A reusable workflow or a local action."""
        scripts = []
        for job in self._task_files.jobs(path):
            for script, own in job.scripts:
                scripts.append((script, replace(own, conditions=own.conditions - {IF_CALLED})))
        return self._unless_recursive(path, "", self._scripts(path, scripts, caller))

    def _script_file(self, path: str, arguments: list[str], caller: Context) -> Iterator[Invocation]:
        if path.endswith(".py"):
            return self._scripts(path, self._task_files.pytest_calls(path), caller)
        text = self._task_files.text(path)
        shebang = ""
        if text.startswith("#!"):
            shebang, _, _ = text.partition("\n")
        context = caller.in_new_shell(options=shebang).called_with(arguments)
        return self._unless_recursive(path, "", self._script(path, text, context))

    def _task_runner(self, tool: str, arguments: list[str], caller: Context) -> Iterator[Invocation]:
        command = RunnerCommand(tool, arguments, caller)
        if command.is_dry_run:
            return
        path = self._task_files.find(tool, command.context.folder)
        if path is None:
            return
        selection = command.select(self._task_files.tasks(path, tool))
        for name in selection.names:
            for found in self._task(path, tool, name, command.context):
                yield replace(found, words=(*found.words, *selection.forwarded))

    def _task(self, path: str, tool: str, name: str, caller: Context) -> Iterator[Invocation]:
        task = self._task_files.task(path, tool, name)
        for needed in task.needs:
            yield from self._unless_recursive(path, name, self._task(path, tool, needed, caller))
        yield from self._unless_recursive(path, name, self._scripts(path, task.scripts, caller))
