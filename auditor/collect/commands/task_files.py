"""Picks the reader for each CI file and task file of a tree, and keeps what it read."""

import contextlib
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from auditor.collect.commands.command_files import TASK_FILES
from auditor.collect.commands.context import Script, Task, Tasks
from auditor.collect.commands.github import filters_paths
from auditor.collect.commands.jenkins import jenkins_scripts
from auditor.collect.commands.nox import nox_tasks
from auditor.collect.commands.project_tasks import project_tasks
from auditor.collect.commands.python_scripts import python_commands
from auditor.collect.commands.recipes import recipes
from auditor.collect.commands.services import service_jobs
from auditor.collect.commands.tox import ToxFile
from auditor.collect.commands.yaml_values import parse_yaml
from auditor.collect.settings import join, read_document, read_text
from auditor.git.tree import Tree
from auditor.project.documents import table
from auditor.syntax.store import SyntaxStore


class Inputs(Struct):
    """All that a reader looked at."""

    files: dict[str, str] = {}  # the version of each path
    code: tuple[str, ...] | None = None


class TaskFiles:
    """Every method raises ValueError for a file that can't be read."""

    def __init__(self, tree: Tree, store: SyntaxStore, code: tuple[str, ...]) -> None:
        self._tree = tree
        self._store = store
        self._code = code
        self._texts: dict[str, str] = {}
        self._tasks: dict[tuple[str, str], Tasks] = {}
        self._tox_files: dict[str, ToxFile] = {}
        self._links = tree.links()
        self._inputs = Inputs()

    @contextlib.contextmanager
    def noting_inputs(self) -> Iterator[Inputs]:
        self._inputs = Inputs()
        try:
            yield self._inputs
        finally:
            self._inputs = Inputs()

    def agrees_with(self, inputs: Inputs) -> bool:
        """Whether a reader of another tree would have seen the same here."""
        has_same_files = all(self._version(path) == version for path, version in inputs.files.items())
        return has_same_files and inputs.code in (None, self._code)

    @property
    def code(self) -> tuple[str, ...]:
        """The project's test and production files."""
        self._inputs.code = self._code
        return self._code

    def exists(self, path: str) -> bool:
        self._note(path)
        return path in self._tree.files

    def text(self, path: str) -> str:
        self._note(path)
        if path not in self._texts:
            self._texts[path] = read_text(self._tree, path)
        return self._texts[path]

    def jobs(self, path: str) -> list[Task]:
        """The distinct jobs in a CI service's file."""
        text = self.text(path)
        if path.endswith("Jenkinsfile"):
            return [Task(list(jenkins_scripts(text)))]
        is_github = path.startswith(".github/")
        needs_code = is_github and filters_paths(table(parse_yaml(text)).get("on"))
        return _distinct_jobs(text, is_github, self.code if needs_code else ())

    def tasks(self, path: str, tool: str) -> Tasks:
        """The tasks that a task runner finds in a file."""
        self._note(path)
        if (path, tool) not in self._tasks:
            self._tasks[path, tool] = self._read_tasks(path, tool)
        return self._tasks[path, tool]

    def task(self, path: str, tool: str, name: str) -> Task:
        """What a task runner does when asked for a name, which the file need not define."""
        if task := self.tasks(path, tool).get(name):
            return task
        if tool == "tox":
            return self._tox_file(path).environment(name)
        return Task()

    def find(self, tool: str, folder: str) -> str | None:
        """The file that a task runner uses when it is started in a folder."""
        for name in TASK_FILES[tool]:
            path = join(folder, name)
            if self.exists(path) and self.tasks(path, tool):
                return path
        return None

    def pytest_calls(self, path: str) -> list[Script]:
        """A Python script's calls of `pytest.main`, as shell commands."""
        self._note(path)
        module = self._store.module(self._tree.files[path])
        return list(python_commands(module.body))

    def _note(self, path: str) -> None:
        self._inputs.files[path] = self._version(path)

    def _version(self, path: str) -> str:
        """Empty if there is no such file. A link's also stands for the file that it leads to."""
        files = self._tree.files
        if path in self._links:
            return f"{files[path]} -> {files.get(self._links[path])}"
        return files.get(path, "")

    def _read_tasks(self, path: str, tool: str) -> Tasks:
        match tool:
            case "make" | "just":
                return recipes(self.text(path), is_make=tool == "make")
            case "nox":
                return nox_tasks(self._store.module(self._tree.files[path]))
            case "tox":
                return self._tox_file(path).tasks()
        return project_tasks(read_document(self._tree, path))

    def _tox_file(self, path: str) -> ToxFile:
        if path not in self._tox_files:
            self._tox_files[path] = ToxFile(read_document(self._tree, path))
        return self._tox_files[path]


@lru_cache(maxsize=64)
def _distinct_jobs(text: str, is_github: bool, code: tuple[str, ...]) -> list[Task]:
    jobs = service_jobs(parse_yaml(text), is_github, code)
    distinct = {tuple(job.scripts): job for job in jobs.values()}  # many cells differ only in where they run
    return list(distinct.values())
