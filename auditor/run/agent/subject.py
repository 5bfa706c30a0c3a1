"""One property's check, loaded from the tree, and how its answers are read."""

from __future__ import annotations

import importlib.util
import inspect
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from .channel import Spec, emit, job, portable

MAX_WHY = 1000
IMPORT_ALLOWANCE = 3  # in time limits


class Answer(NamedTuple):
    word: str  # "admit", "reject" or "error"
    why: str = ""


class LoadedCheck:
    def __init__(self, spec: Spec) -> None:
        self.id = spec["id"]
        self._repeats = spec["repeats"]
        self._modules: dict[str, ModuleType] = {}
        self._states: list[str] = []
        _allow_time(IMPORT_ALLOWANCE)
        self._check: Callable[[object], object] = self._load(spec["check"])
        self.generate: object = self._load(spec["generate"]) if spec["generate"] else None
        beside = next((module.reset for module in self._modules.values() if hasattr(module, "reset")), None)
        self._reset = self._load(spec["reset"]) if spec["reset"] else beside

    def reset(self) -> None:
        _allow_time()
        if callable(self._reset):
            state = json.dumps(self._reset(), sort_keys=True)
            if state not in self._states and len(self._states) < 2:
                self._states.append(state)
                if len(self._states) == 2:
                    emit("leak", property=self.id, states=[portable(each)[:MAX_WHY] for each in self._states])

    def answer(self, payload: object) -> Answer:
        """Call `reset` first."""
        _allow_time()
        try:
            return _read(self._check(payload))
        except AssertionError as error:
            return Answer("reject", portable(str(error))[:MAX_WHY])
        except BaseException as error:
            return Answer("error", describe(error))

    def probe(self, make_payload: Callable[[], object]) -> list[Answer]:
        """Each repeat gets a payload of its own, since the code under test may change it."""
        answers = []
        for _ in range(self._repeats):
            self.reset()
            answers.append(self.answer(make_payload()))
        return answers

    def _load(self, reference: str) -> Any:
        """Whatever the project has under that name."""
        path, _, name = reference.partition("::")
        if path not in self._modules:
            self._modules[path] = _import_file(os.path.join(job["tree"], path))
        return getattr(self._modules[path], name)


def _allow_time(limits: float = 1) -> None:
    """SIGALRM's default action ends the process, even inside a C loop or a bare `except`."""
    signal.setitimer(signal.ITIMER_REAL, job["call_limit"] * limits)


def describe(error: BaseException) -> str:
    """The exception, and the innermost place in the tree that it passed through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(job["tree"])]
    where = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
    return portable(traceback.format_exception_only(type(error), error)[-1].strip()[:MAX_WHY] + where)


def _read(result: object) -> Answer:
    if result is None:
        return Answer("admit")
    verdict, why = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
    # These are true without having checked anything.
    if isinstance(verdict, tuple) or inspect.isgenerator(verdict) or inspect.isawaitable(verdict):
        raise TypeError(f"check returned a {type(verdict).__name__}, which is neither true nor false")
    return Answer("admit") if verdict else Answer("reject", portable(str(why))[:MAX_WHY])


def _import_file(file: str) -> ModuleType:
    """Import it as a member of its package, with its neighbours importable, but never in place of production."""
    folder, parts = os.path.dirname(file), [os.path.basename(file).removesuffix(".py")]
    while folder != job["tree"] and os.path.isfile(f"{folder}/__init__.py"):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.append(folder)
    while folder != job["tree"]:  # pytest would have added those that hold a conftest
        folder = os.path.dirname(folder)
        sys.path.append(folder)
    name = ".".join(parts)
    found = None if parts[0] in sys.modules and len(parts) == 1 else importlib.util.find_spec(name)
    if found and found.origin == file:
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location(f"_property_{parts[-1]}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
