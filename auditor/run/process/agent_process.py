"""The agent as a process: what it is started with, and the files through which it is told what to do."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from auditor.run.process.events import AgentEvent
from auditor.run.process.launcher import Launcher, Request, name_of
from auditor.run.process.overlay import OverlayTree
from auditor.run.process.process import LateFile, SupervisedProcess

ServerKind = Literal["warm", "fresh"]  # a fork of the collected session, or one from before the project's import


class Launch(Struct, frozen=True, kw_only=True):
    overlay: OverlayTree
    root: str = ""  # the sub-project's folder
    arguments: Sequence[str]  # for the agent
    job: Mapping[str, object]

    @property
    def is_pytest(self) -> bool:
        return "pytest" in self.arguments[:1]


class AgentProcess(SupervisedProcess):
    def __init__(
        self, launcher: Launcher, request: Request, folder: Path, on_event: Callable[[AgentEvent], None]
    ) -> None:
        self.plan = LateFile(folder / "plan")
        self._release = LateFile(folder / "release")
        self._pipes = {kind: _open_pipe(folder / kind) for kind in ("warm", "fresh")}
        self._on_event = on_event
        self.is_paused = False  # its tests are over, and it stays only to serve trials
        super().__init__(launcher, request, folder)

    def new_events(self) -> list[AgentEvent]:
        news = super().new_events()
        for event in news:
            self._on_event(event)
        return news

    def order(self, kind: ServerKind, trial_folder: Path) -> None:
        os.write(self._pipes[kind], name_of(trial_folder))

    def release(self) -> None:
        """Let a paused session end in its own way."""
        self._release.write(None)

    def close(self) -> None:
        self.stop()
        self.plan.close()
        self._release.close()
        for pipe in self._pipes.values():
            os.close(pipe)


def _open_pipe(path: Path) -> int:
    os.mkfifo(path)
    return os.open(path, os.O_RDWR)  # Opening it for writing alone would wait for a reader.
