"""Start the run's processes. One that runs pytest is a fork of this one, which imports pytest once for them all.

The auditor sends the name of each process's folder, and hears that name and a status when the process has ended.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
from typing import TypedDict

from . import startup, supervisor
from .waiting import readable

NAME_BYTES = 16


class Request(TypedDict):
    command: list[str]
    cwd: str
    environment: dict[str, str]
    module_folders: list[str] | None  # where the project's modules are, if the command is the agent's pytest


def serve(channel: int) -> None:
    """Returns only in a fork, which is then as a new Python would be at the start of the agent."""
    _import_pytest()
    folder, sign_of_life = _fork_for_each(channel)
    supervisor.fork_supervised(folder)
    os.close(sign_of_life)
    with open(f"{folder}/request", "rb") as file:
        request: Request = json.load(file)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["environment"])
    program, *arguments = request["command"]
    if request["module_folders"] is None or _has_imported_from(request["module_folders"]):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(program, request["command"])
    sys.argv[:] = arguments
    sys.path[:1] = os.environ["PYTHONPATH"].split(os.pathsep)
    startup.start()


def _import_pytest() -> None:
    gc.disable()
    with contextlib.suppress(Exception):  # A run that needs it will say what is wrong.
        importlib.import_module("pytest")
        for plugin in importlib.import_module("_pytest.config").default_plugins:
            importlib.import_module(f"_pytest.{plugin}")
        importlib.import_module("pdb")  # as pytest does once it has started
    gc.freeze()  # A collection writes to every object, which would give each fork its own copy of the heap.
    gc.enable()


def _fork_for_each(channel: int) -> tuple[str, int]:
    """Returns in each fork, with its folder and the end of a pipe that closes when it exits."""
    running: dict[int, tuple[str, int]] = {}  # the folder and the process, by the other end of that pipe
    with contextlib.suppress(ConnectionError):
        while True:
            ready = readable(channel, *running)
            for pipe in running.keys() & ready:
                name, child = running.pop(pipe)
                os.close(pipe)
                _, status = os.waitpid(child, 0)
                os.write(channel, f"{name} {os.waitstatus_to_exitcode(status)}\n".encode())
            if channel in ready:
                name = os.read(channel, NAME_BYTES).decode().strip()
                if not name:
                    break
                pipe, sign_of_life = os.pipe()
                child = os.fork()
                if not child:
                    for descriptor in (channel, pipe, *running):
                        os.close(descriptor)
                    return os.path.abspath(name), sign_of_life
                os.close(sign_of_life)
                running[pipe] = (name, child)
    os._exit(0)


def _has_imported_from(folders: list[str]) -> bool:
    """Whether a module that these folders hold was taken from elsewhere, as when the project is a part of pytest."""
    names = (name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder))
    return any(name.removesuffix(".py") in sys.modules for name in names)
