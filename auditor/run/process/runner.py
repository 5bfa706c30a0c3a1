"""Start the agent in trees written for the purpose, and keep account of what it imported."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.run.options import DEFAULT_TIMEOUT, RunOptions
from auditor.run.process import watchlist
from auditor.run.process.environment import clean_environment, inherited_environment, search_path_in
from auditor.run.process.events import Imported
from auditor.run.process.overlay import OverlayBuilder, OverlayTree
from auditor.run.process.process import SupervisedProcess
from auditor.run.process.python import ProjectPython
from auditor.run.process.scratch import AGENT_PACKAGE, scratch_folder, write_tree

SETUP_ALLOWANCE = 10  # in time limits


@contextlib.contextmanager
def open_runner(patch: Patch, options: RunOptions, interpreter: ProjectPython) -> Iterator["Runner"]:
    resources = contextlib.ExitStack()
    with scratch_folder(resources.close) as folder:
        yield Runner(patch, options, interpreter, folder, resources)


class Runner:
    def __init__(
        self,
        patch: Patch,
        options: RunOptions,
        interpreter: ProjectPython,
        folder: Path,
        resources: contextlib.ExitStack,
    ) -> None:
        self.patch = patch
        self.options = options
        self.interpreter = interpreter
        self.resources = resources  # closed before the folder is removed
        self.overlays = OverlayBuilder(patch)
        self.timeout = options.timeout or patch.policy.verify.timeout or DEFAULT_TIMEOUT
        self.symbols = watchlist.measurable_symbols(patch)  # the agent knows each by its position here
        self.hidden_variables = watchlist.newly_read_variables(patch)
        self.clients: set[str] = set()
        self._strays: dict[str, str] = {}
        self._folder = folder
        self._trees: dict[frozenset[tuple[str, object, str]], Path] = {}
        self._jobs = 0

    def tree(self, overlay: OverlayTree) -> Path:
        key = frozenset(
            (path, source.files[path] if isinstance(source, Tree) else source, source.mode(path))
            for path, source in overlay.files.items()
        )
        if key not in self._trees:
            # Names of one length, so that output which wraps a path wraps alike in every tree.
            tree = self._trees[key] = self._folder / f"t{len(self._trees):02}"
            write_tree(tree, overlay.files)
            if command := self.options.setup or self.patch.policy.verify.setup:
                self._set_up(tree, command)
        return self._trees[key]

    def job_folder(self) -> Path:
        self._jobs += 1
        folder = self._folder / f"job{self._jobs}"
        folder.mkdir()
        return folder

    def start(
        self, tree: Path, root: str, agent: Sequence[str], job: Mapping[str, Any], folder: Path
    ) -> SupervisedProcess:
        """Run `agent`, one of the agent's modules with its arguments, in the sub-folder `root` of `tree`."""
        homes, roots = self._homes
        watched: dict[str, dict[str, int]] = {}
        for number, symbol in enumerate(self.symbols):
            watched.setdefault(str(tree / symbol.path), {})[symbol.qualname] = number
        checkout = self.patch.repo.root
        common = {
            "tree": str(tree),
            "checkout": f"{checkout or self.patch.repo.git_dir}/",
            "events": str(folder / "events"),
            "homes": {name: [str(tree / each) for each in folders] for name, folders in homes.items()},
            "roots": [str(tree / each) for each in roots],
            "watched": watched,
            "clients": watchlist.MODEL_CLIENTS,
        }
        (folder / "job").write_text(json.dumps({**common, **job}))
        search_path = os.pathsep.join([str(self._folder / "boot"), *search_path_in(tree, checkout)])
        environment = self._environment | {"AUDITOR_JOB": str(folder / "job"), "PYTHONPATH": search_path}
        command = [self.interpreter.path, str(self._folder / "boot" / AGENT_PACKAGE), *agent]
        return self._supervise(command, tree / root, environment, folder)

    def note_imports(self, event: Imported) -> None:
        self.clients.update(event.clients)
        checkout, revisions = self.patch.repo.root, self.patch.revisions
        for module, (file, has_our_name) in event.strays.items():
            path = os.path.relpath(file, checkout) if checkout else ""
            if has_our_name or path in revisions.head.files or path in revisions.base.files:
                self._strays[module] = file

    def import_obstacles(self) -> list[Obstacle]:
        if not self._strays:
            return []
        module = min(self._strays)
        return [
            Obstacle(
                problem=f"The run imported {module} from {self._strays[module]}, not from the tree under test.",
                remedy="Run `verify` with `--python` naming an environment that has only the project's dependencies.",
            )
        ]

    @cached_property
    def _homes(self) -> tuple[dict[str, list[str]], list[str]]:
        return watchlist.module_homes(self.patch)

    @cached_property
    def _environment(self) -> dict[str, str]:
        keep = self.patch.policy.replay.keep_env
        start = clean_environment(self._folder / "home", keep) if self.options.clean else inherited_environment()
        return start | {
            "PATH": os.pathsep.join([os.path.dirname(self.interpreter.path), start.get("PATH", os.defpath)]),
            "PYTHONHASHSEED": "0",
            "TMPDIR": str(self._folder / "tmp"),
            "GIT_CEILING_DIRECTORIES": str(self._folder),
        }

    def _supervise(
        self, command: Sequence[str], cwd: Path, environment: dict[str, str], folder: Path
    ) -> SupervisedProcess:
        process = SupervisedProcess(command, cwd, environment | {"PWD": str(cwd)}, folder)
        self.resources.callback(process.stop)
        return process

    def _set_up(self, tree: Path, command: str) -> None:
        process = self._supervise(["/bin/sh", "-c", command], tree, self._environment, self.job_folder())
        limit = self.timeout * SETUP_ALLOWANCE
        in_time = process.has_ended(limit)
        if status := process.stop():
            how = f"exited with status {status}" if in_time else f"took over {limit:g} s"
            raise AuditError(
                f"The set-up command `{command}` {how}.\n{process.log_tail()}".strip(),
                "It runs in a copy of the files that has no .git folder. Make it work there, or raise `--timeout`.",
            )
