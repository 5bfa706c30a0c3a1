"""Start the agent in trees written for the purpose, and keep account of what it imported."""

import contextlib
import functools
import json
import os
import sys
import time
from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path

from auditor.engine.obstacle import Obstacle
from auditor.engine.patch import Patch
from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.run.options import DEFAULT_TIMEOUT, MAX_DEFAULT_JOBS, RunOptions
from auditor.run.process import watchlist
from auditor.run.process.agent_process import AgentProcess, Launch
from auditor.run.process.environment import search_path_in
from auditor.run.process.events import AgentEvent, Imported, Switchboard, Switched, Unseen
from auditor.run.process.host import Host
from auditor.run.process.launcher import Request
from auditor.run.process.overlay import OverlayBuilder, OverlayTree, Side, write_tree
from auditor.run.process.points import Watchlist
from auditor.run.process.process import LateFile, SupervisedProcess
from auditor.run.process.scratch import BOOT

SETUP_ALLOWANCE = 10  # in time limits
STARTUP_SECONDS = 30  # the least that collecting a file may take, however short the limit on a test
EXIT_SECONDS = 5  # for a process whose threads keep it alive after its last test


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Runner:
    def __init__(self, patch: Patch, options: RunOptions, host: Host) -> None:
        self.patch = patch
        self.options = options
        self.interpreter = host.interpreter
        self._host = host
        self._folder = host.folder
        self.overlays = OverlayBuilder(patch)
        self.timeout = options.timeout or patch.policy.verify.timeout or DEFAULT_TIMEOUT
        self.jobs = options.jobs or patch.policy.verify.jobs or min(_count_cores(), MAX_DEFAULT_JOBS)
        self.watchlist = Watchlist(patch, options.measures)
        self.boards: dict[Side, dict[str, Switchboard]] = {"head": {}, "base": {}}  # by the statement's point
        self.unseen: dict[Side, set[str]] = {"head": set(), "base": set()}
        self.hidden_variables = watchlist.newly_read_variables(patch)
        self.clients: set[str] = set()
        self.watchers: list[Callable[[], None]] = []  # one for each pytest that is running tests, to be called often
        self._strays: dict[str, str] = {}
        self._trees: dict[Hashable, Path] = {}
        self._jobs = 0
        self._agents: list[AgentProcess] = []
        self._watchlist_file = host.resources.enter_context(contextlib.closing(LateFile(host.folder / "watchlist")))

    def tree(self, overlay: OverlayTree) -> Path:
        files = frozenset(
            (path, source.files[path] if isinstance(source, Tree) else source, source.mode(path))
            for path, source in overlay.files.items()
        )
        key = (files, overlay.copy)
        if key not in self._trees:
            # Names of one length, so that output which wraps a path wraps alike in every tree.
            tree = self._trees[key] = self._folder / f"t{len(self._trees):02}"
            write_tree(tree, overlay.files)
            if command := self.options.setup or self.patch.policy.verify.setup:
                self._set_up(tree, command)
        return self._trees[key]

    def job_folder(self) -> Path:
        self._jobs += 1
        folder = self._folder / f"job{self._jobs:03}"
        folder.mkdir()
        return folder

    def start(self, launch: Launch) -> AgentProcess:
        tree, folder = self.tree(launch.overlay), self.job_folder()
        (folder / "job").write_text(json.dumps({**self._common_job(launch, tree, folder), **launch.job}))
        on_event = functools.partial(self.note, launch.overlay.side)
        process = AgentProcess(self._host.launcher, self._request(launch, tree, folder), folder, on_event)
        self._host.resources.callback(process.close)
        self._agents.append(process)
        if len(self._agents) == 1:  # Python and pytest start up meanwhile.
            self._watchlist_file.write(self.watchlist.for_agent(self._folder))
        return process

    def _request(self, launch: Launch, tree: Path, folder: Path) -> Request:
        search_path = search_path_in(tree, self.patch.repo.root)
        cwd, temporary = tree / launch.root, self._folder / "tmp" / folder.name
        temporary.mkdir()
        variables = {
            "AUDITOR_JOB": str(folder / "job"),
            "PYTHONPATH": os.pathsep.join([str(self._folder / BOOT), *search_path]),
            "PWD": str(cwd),
            "TMPDIR": str(temporary),
        }
        _, roots = self._homes
        return Request(
            command=[*self._host.agent, *launch.arguments],
            cwd=str(cwd),
            environment=self._host.environment | variables,
            module_folders=[*search_path, *(str(tree / root) for root in roots)] if launch.is_pytest else None,
        )

    def _common_job(self, launch: Launch, tree: Path, folder: Path) -> dict[str, object]:
        homes, roots = self._homes
        return {
            "scratch": str(self._folder),
            "folder": str(folder),
            "tree": str(tree),
            "side": launch.overlay.side,
            "checkout": f"{self.patch.repo.root or self.patch.repo.git_dir}/",
            "homes": {name: [str(tree / each) for each in folders] for name, folders in homes.items()},
            "roots": [str(tree / each) for each in roots],
            "clients": watchlist.MODEL_CLIENTS,
            "jobs": self.jobs,
            "switches": True,
            "serves": False,
            "idle": False,
            "django": None,
        }

    def finish(self) -> None:
        """Let the sessions that stayed to serve trials run their own clean-up."""
        self._host.launcher.confirm_alive()
        paused = [process for process in self._agents if process.is_paused]
        for process in paused:
            process.release()
        deadline = time.monotonic() + EXIT_SECONDS
        for process in paused:
            process.has_ended(max(0, deadline - time.monotonic()))

    def note(self, side: Side, event: AgentEvent) -> None:
        """Keep what any process reports about the project as a whole."""
        if isinstance(event, Imported):
            self._note_imports(event)
        elif isinstance(event, Switched):
            self.boards[side].update({board.point: board for board in event.boards})
        elif isinstance(event, Unseen):
            self.unseen[side].update(event.points)

    def _note_imports(self, event: Imported) -> None:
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

    def _set_up(self, tree: Path, command: str) -> None:
        environment = self._host.environment | {"PWD": str(tree)}
        request = Request(command=["/bin/sh", "-c", command], cwd=str(tree), environment=environment)
        process = SupervisedProcess(self._host.launcher, request, self.job_folder())
        self._host.resources.callback(process.stop)
        limit = self.timeout * SETUP_ALLOWANCE
        in_time = process.has_ended(limit)
        if status := process.stop():
            how = f"exited with status {status}" if in_time else f"took over {limit:g} s"
            raise AuditError(
                f"The set-up command `{command}` {how}.\n{process.log_tail()}".strip(),
                "It runs in a copy of the files that has no .git folder. Make it work there, or raise `--timeout`.",
            )
