"""What a run needs whatever the patch is: its temporary folder, and the Python that starts its processes.

This imports no analysis, so that the project's Python can start up while the auditor is still loading.
"""

import contextlib
import os
from collections.abc import Collection, Iterator

from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.run.process.environment import clean_environment, inherited_environment
from auditor.run.process.launcher import Launcher
from auditor.run.process.python import ProjectPython, find_python
from auditor.run.process.scratch import AGENT_PACKAGE, BOOT, scratch_folder


class Host(contextlib.ExitStack):
    """Leaving it stops the processes and removes the folder."""

    def __init__(self, interpreter: ProjectPython, only_variables: Collection[str] | None = None) -> None:
        """Given `only_variables`, the environment has just those and what Python needs."""
        super().__init__()
        self.interpreter = interpreter
        self.resources = contextlib.ExitStack()  # closed before the folder is removed
        with contextlib.ExitStack() as opening:
            self.folder = opening.enter_context(scratch_folder(self.resources.close))
            self.agent = [interpreter.path, str(self.folder / BOOT / AGENT_PACKAGE)]
            self.environment = self._environment(only_variables)
            self.launcher = Launcher(
                self.agent, self.environment | {"PYTHONPATH": str(self.folder / BOOT)}, self.folder
            )
            self.resources.callback(self.launcher.close)
            self.push(opening.pop_all())

    def _environment(self, only_variables: Collection[str] | None) -> dict[str, str]:
        home = self.folder / "home"
        start = inherited_environment() if only_variables is None else clean_environment(home, only_variables)
        return start | {
            "PATH": os.pathsep.join([os.path.dirname(self.interpreter.path), start.get("PATH", os.defpath)]),
            "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "",  # Each trial that imports the project afresh would compile it again.
            "TMPDIR": str(self.folder / "tmp"),
            "GIT_CEILING_DIRECTORIES": str(self.folder),
        }


@contextlib.contextmanager
def early_host(python: str | None, head: Tree) -> Iterator[Host | None]:
    """A host for a project with tests. None if there is a problem, which the run will meet again and report."""
    with contextlib.ExitStack() as stack:
        host = None
        with contextlib.suppress(AuditError):
            host = stack.enter_context(Host(find_python(python, head, needs_pytest=True)))
        yield host
