"""Picks the reader for each CI file and task file of a tree, and keeps what it read."""

from auditor.collect.commands.command_files import TASK_FILES
from auditor.collect.commands.context import Script, Task, Tasks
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
from auditor.syntax.store import SyntaxStore


class TaskFiles:
    """Every method raises ValueError for a file that can't be read."""

    def __init__(self, tree: Tree, store: SyntaxStore, code: tuple[str, ...]) -> None:
        self._tree = tree
        self._store = store
        self._code = code
        self._jobs: dict[str, list[Task]] = {}
        self._tasks: dict[tuple[str, str], Tasks] = {}
        self._tox_files: dict[str, ToxFile] = {}

    def jobs(self, path: str) -> list[Task]:
        """The distinct jobs in a CI service's file."""
        if path not in self._jobs:
            self._jobs[path] = self._read_jobs(path)
        return self._jobs[path]

    def tasks(self, path: str, tool: str) -> Tasks:
        """The tasks that a task runner finds in a file."""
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
            if path in self._tree.files and self.tasks(path, tool):
                return path
        return None

    def pytest_calls(self, path: str) -> list[Script]:
        """A Python script's calls of `pytest.main`, as shell commands."""
        module = self._store.module(self._tree.files[path])
        return list(python_commands(module.body))

    def _read_jobs(self, path: str) -> list[Task]:
        text = read_text(self._tree, path)
        if path.endswith("Jenkinsfile"):
            return [Task(list(jenkins_scripts(text)))]
        jobs = service_jobs(parse_yaml(text), is_github=path.startswith(".github/"), code=self._code)
        distinct = {tuple(job.scripts): job for job in jobs.values()}  # many cells differ only in where they run
        return list(distinct.values())

    def _read_tasks(self, path: str, tool: str) -> Tasks:
        match tool:
            case "make" | "just":
                return recipes(read_text(self._tree, path), is_make=tool == "make")
            case "nox":
                return nox_tasks(self._store.module(self._tree.files[path]))
            case "tox":
                return self._tox_file(path).tasks()
        return project_tasks(read_document(self._tree, path))

    def _tox_file(self, path: str) -> ToxFile:
        if path not in self._tox_files:
            self._tox_files[path] = ToxFile(read_document(self._tree, path))
        return self._tox_files[path]
