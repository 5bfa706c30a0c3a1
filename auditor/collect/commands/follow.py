"""Follows scripts and tasks, through one another, to the test commands that they end in."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.collect.commands.command_files import TASK_FILES, is_script, is_service, tools_of
from auditor.collect.commands.context import NEVER, Context, Script
from auditor.collect.commands.github import IF_CALLED
from auditor.collect.commands.installs import MAY_INSTALL, Install, JobInstalls, install_in
from auditor.collect.commands.invocation import Invocation, invocation, merge_shards
from auditor.collect.commands.launchers import MAY_RUN_TESTS, launched_in, may_test, only_launches, program_positions
from auditor.collect.commands.other_shells import in_other_shell
from auditor.collect.commands.rewrites import MAY_REWRITE, rewrites_code
from auditor.collect.commands.shell import simple_commands
from auditor.collect.commands.shell_interpreter import ReachedCommand
from auditor.collect.commands.task_calls import RunnerCommand
from auditor.collect.commands.task_files import TaskFiles
from auditor.collect.settings import join, read_text
from auditor.git.tree import Tree
from auditor.project.layout import file_name, folder_of
from auditor.syntax.store import SyntaxStore

MAX_DEPTH = 6
MAX_SCRIPTS = 20_000

_INCLUDED = re.compile(r"\b(?:uses|include|template): *([^@\s]*)")
_TOXENV = re.compile(r"TOXENV[=:] *['\"]?([\w,.-]+)")
_HATCH_TEST_OPTION = re.compile(r"--(cover|all|parallel|python=|randomize)")  # not passed on to pytest


class Follower:
    """Reads each file of `tree` once. `code` is the project's test and production files."""

    def __init__(self, tree: Tree, store: SyntaxStore, code: tuple[str, ...]) -> None:
        self.unknown: dict[str, set[str]] = {}  # by file, the steps that may run tests by other means
        self.heeded: dict[str, set[str]] = {}  # those of them whose failure counts
        self.installs: dict[str, list[JobInstalls]] = {}  # by file, those of the jobs that run tests
        self._tree = tree
        self._code = code
        self._task_files = TaskFiles(tree, store, code)
        self._by_file: dict[str, dict[str, list[Invocation]]] = {}
        self._by_script: dict[Script, list[ReachedCommand]] = {}
        # The rest is about the one file that is being read.
        self._call_stack: list[tuple[str, str]] = []  # the path and name of each script or task being followed
        self._scripts_followed = 0
        self._rewrites: list[str] = []  # what the current job has done to the code so far
        self._job_installs: list[Install] = []
        self._unknown_steps: set[str] = set()
        self._heeded_steps: set[str] = set()
        self._file_installs: list[JobInstalls] = []

    def in_file(self, path: str) -> dict[str, list[Invocation]]:
        """By task, or all under "" in a file that has no tasks. Raises ValueError if it can't be read."""
        if path not in self._by_file:
            self._call_stack = []
            self._scripts_followed = 0
            self._unknown_steps = self.unknown[path] = set()
            self._heeded_steps = self.heeded[path] = set()
            self._file_installs = self.installs[path] = []
            try:
                self._by_file[path] = self._read_file(path)
            except RecursionError as error:
                raise ValueError("it is nested too deeply") from error
        return self._by_file[path]

    def readable_in(self, path: str) -> list[Invocation]:
        """The commands of all a file's tasks. A file that can't be read has none, and counts as unknown."""
        try:
            tasks = self.in_file(path)
        except ValueError as error:
            self.unknown[path].add(str(error))
            return []
        return [command for commands in tasks.values() for command in commands]

    def _read_file(self, path: str) -> dict[str, list[Invocation]]:
        if path not in self._tree.files:
            return {}
        text = read_text(self._tree, path)
        self._unknown_steps.update(_INCLUDED.findall(text))
        self._heeded_steps.update(_INCLUDED.findall(text))
        if not MAY_RUN_TESTS.search(text):
            return {}
        if tools := tools_of(path):
            context = Context(folder=folder_of(path))
            tool_by_task = {name: tool for tool in tools for name in self._task_files.tasks(path, tool)}
            return {name: self._as_job(self._task(path, tool, name, context)) for name, tool in tool_by_task.items()}
        if not is_service(path):
            return {"": self._as_job(self._script_file(path, [], Context()))}

        # Travis, AppVeyor and Azure each have their own way to run a job once for each value of TOXENV.
        context = Context(variables={"TOXENV": ",".join(_TOXENV.findall(text))})
        found = []
        for job in self._task_files.jobs(path):
            found += self._as_job(self._scripts(path, job.scripts, context))
        return {"": merge_shards(found)}

    def _as_job(self, invocations: Iterator[Invocation]) -> list[Invocation]:
        """Consume a lazy search from a fresh work tree, and drop repeats."""
        self._rewrites = []
        self._job_installs = []
        found = list(dict.fromkeys(invocations))
        if counting := [command for command in found if command.counts]:
            shared = {condition for command in counting for condition in command.conditions}
            installs = (each._replace(conditions=each.conditions - shared) for each in self._job_installs)
            self._file_installs.append(tuple(installs))
        return found

    def _scripts(self, path: str, scripts: list[Script], caller: Context) -> Iterator[Invocation]:
        for script, own in scripts:
            context = replace(own, folder=join(caller.folder, own.folder), variables=caller.variables | own.variables)
            context = context.when(*caller.conditions).excused(caller.excuse)
            yield from self._script(path, script, context)

    def _script(self, path: str, script: str, context: Context) -> Iterator[Invocation]:
        self._scripts_followed += 1
        if self._scripts_followed > MAX_SCRIPTS:
            raise ValueError(f"it leads to more than {MAX_SCRIPTS:,} scripts")
        if context.other_shell:
            context = in_other_shell(script, context)
        for words, own in self._commands_in(script, context):
            install = install_in(words, own)
            if install and NEVER not in own.conditions:
                self._job_installs.append(install)
            if rewrites_code(words, own.folder, self._code):
                self._rewrites.append(f"the code is first changed by `{' '.join(words)}`")
            elif found := self._command(path, words, own):
                yield from found
            elif may_test(words) and (install is None or "run" in words):
                self._unknown_steps.add(" ".join(words))
                if not own.excuse and NEVER not in own.conditions:
                    self._heeded_steps.add(" ".join(words))

    def _commands_in(self, script: str, context: Context) -> list[ReachedCommand]:
        """Cached, since jobs and tox's environments come to the same few scripts many times over."""
        key = (script, context)
        if key not in self._by_script:
            if "$" in script or any(each.search(script) for each in (MAY_RUN_TESTS, MAY_REWRITE, MAY_INSTALL)):
                self._by_script[key] = list(simple_commands(script, context, may_test))
            else:
                self._by_script[key] = []
        return self._by_script[key]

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
        if is_script(file) and file in self._tree.files:
            return self._script_file(file, arguments, context)
        for workflow in (file, file.replace(".yml", ".yaml")):
            if workflow in self._tree.files and is_service(workflow):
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
        text = read_text(self._tree, path)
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
