"""The test commands that each CI file, task file and script of a tree leads to."""

import re
from functools import lru_cache

from auditor.collect.commands.command_files import is_service, tools_of
from auditor.collect.commands.context import Context
from auditor.collect.commands.installs import JobInstalls
from auditor.collect.commands.invocation import Invocation, merge_shards
from auditor.collect.commands.job import (
    MAX_SCRIPTS,
    TOO_MANY_SCRIPTS,
    Job,
    JobResult,
    ScriptJob,
    ServiceJob,
    TaskJob,
    follow_job,
)
from auditor.collect.commands.launchers import MAY_RUN_TESTS
from auditor.collect.commands.task_files import Inputs, TaskFiles
from auditor.git.tree import Tree
from auditor.syntax.store import SyntaxStore

_INCLUDED = re.compile(r"\b(?:uses|include|template): *([^@\s]*)")
_TOXENV = re.compile(r"TOXENV[=:] *['\"]?([\w,.-]+)")
_RESULTS_KEPT = 4  # for each job: those of a patch's two sides, with and without the project's code


class Follower:
    """Reads each file of `tree` once. `code` is the project's test and production files."""

    def __init__(self, tree: Tree, store: SyntaxStore, code: tuple[str, ...]) -> None:
        self.unknown: dict[str, set[str]] = {}  # by file, the steps that may run tests by other means
        self.heeded: dict[str, set[str]] = {}  # those of them whose failure counts
        self.installs: dict[str, list[JobInstalls]] = {}  # by file, those of the jobs that run tests
        self._store = store
        self._task_files = TaskFiles(tree, store, code)
        self._by_file: dict[str, dict[str, list[Invocation]]] = {}
        self._scripts_followed = 0  # from the file that is being read

    def in_file(self, path: str) -> dict[str, list[Invocation]]:
        """By task, or all under "" in a file that has no tasks. Raises ValueError if it can't be read."""
        if path not in self._by_file:
            self._scripts_followed = 0
            self.unknown[path], self.heeded[path], self.installs[path] = set(), set(), []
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
        if not self._task_files.exists(path):
            return {}
        text = self._task_files.text(path)
        included = _INCLUDED.findall(text)
        self.unknown[path].update(included)
        self.heeded[path].update(included)
        if not MAY_RUN_TESTS.search(text):
            return {}
        if tools := tools_of(path):
            tool_by_task = {name: tool for tool in tools for name in self._task_files.tasks(path, tool)}
            return {name: self._commands_of(TaskJob(path, tool, name)) for name, tool in tool_by_task.items()}
        if not is_service(path):
            return {"": self._commands_of(ScriptJob(path))}

        # Travis, AppVeyor and Azure each have their own way to run a job once for each value of TOXENV.
        context = Context(variables={"TOXENV": ",".join(_TOXENV.findall(text))})
        found = []
        for job in self._task_files.jobs(path):
            found += self._commands_of(ServiceJob(path, tuple(job.scripts), context))
        return {"": merge_shards(found)}

    def _commands_of(self, job: Job) -> list[Invocation]:
        """Also notes the job's unknown steps and its installs."""
        result = self._result_of(job)
        self.unknown[job.path] |= result.unknown
        self.heeded[job.path] |= result.heeded
        self._scripts_followed += result.scripts_followed
        if self._scripts_followed > MAX_SCRIPTS:
            raise ValueError(TOO_MANY_SCRIPTS)
        if result.error is not None:
            raise ValueError(result.error)
        if counting := [command for command in result.commands if command.counts]:
            shared = {condition for command in counting for condition in command.conditions}
            installs = (each._replace(conditions=each.conditions - shared) for each in result.installs)
            self.installs[job.path].append(tuple(installs))
        return result.commands

    def _result_of(self, job: Job) -> JobResult:
        """A job is followed again only if something that it read is different in this tree."""
        earlier = _earlier_results(self._store, job)
        for inputs, result in earlier:
            if self._task_files.agrees_with(inputs):
                return result
        with self._task_files.noting_inputs() as inputs:
            result = follow_job(job, self._task_files)
        earlier.insert(0, (inputs, result))
        del earlier[_RESULTS_KEPT:]
        return result


@lru_cache(maxsize=2048)
def _earlier_results(store: SyntaxStore, job: Job) -> list[tuple[Inputs, JobResult]]:
    """The newest first. The caller adds to the list."""
    return []
