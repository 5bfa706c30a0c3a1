"""See which changed functions run, by starting each with a call that notes it.

Only the changed functions pay, so the suite keeps its speed, and coverage tools and debuggers keep their hooks.
The files on disk and their line numbers stay as they are.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType

from . import imports
from .channel import emit, job

_MARKER = "__auditor_ran__"
_ACTOR_VARIABLE = "AUDITOR_ACTOR"
_WATCHED: dict[str, dict[str, int]] = job["watched"]  # file -> qualname -> the symbol's number

_marked_files: set[str] = set()
_ran: set[int] = set()
_actor = os.environ.get(_ACTOR_VARIABLE)  # the test or property that is running


def install() -> None:
    plain_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        file = os.path.abspath(loader.path)
        if file not in _WATCHED:
            return plain_code(loader, name)
        _marked_files.add(file)
        module = ast.parse(loader.get_data(file), loader.path)
        _mark(module, "", _WATCHED[file])
        return compile(module, loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    _report_at_once()
    os.register_at_fork(after_in_child=_report_at_once)
    _report_unmarked([os.path.abspath(script) for script in sys.argv[:1]])


def _mark(scope: ast.AST, prefix: str, wanted: dict[str, int]) -> None:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.ClassDef):
            _mark(node, f"{prefix}{node.name}.", wanted)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            if prefix + node.name in wanted:
                call = ast.parse(f"{_MARKER}({wanted[prefix + node.name]})").body[0]
                for part in ast.walk(call):
                    ast.copy_location(part, node.body[0])
                node.body.insert(0 if ast.get_docstring(node) is None else 1, call)
        elif not isinstance(node, ast.expr):
            _mark(node, prefix, wanted)


def _report_at_once() -> None:
    """For a process that a test started: it may end at any moment."""
    reported = set()

    def report(number: int) -> None:
        if number not in reported:
            reported.add(number)
            emit("ran", actor=_actor, symbols=[number])

    setattr(builtins, _MARKER, report)


def _report_unmarked(files: list[str]) -> None:
    """A script, or a module that another loader compiled, runs unseen."""
    unseen = [number for file in files if file not in _marked_files for number in _WATCHED.get(file, {}).values()]
    if unseen:
        emit("unmeasured", symbols=unseen)


def act(actor: str | None, inherited: set[int] | None = None) -> None:
    """Credit what has run so far, and credit `actor` from now on. None stands for imports and collection."""
    global _actor
    setattr(builtins, _MARKER, _ran.add)
    if symbols := take() | (inherited or set()):
        emit("ran", actor=_actor, symbols=sorted(symbols))
    _report_unmarked(imports.confirm())
    _actor = actor
    if actor is None:
        os.environ.pop(_ACTOR_VARIABLE, None)
    else:
        os.environ[_ACTOR_VARIABLE] = actor


def take() -> set[int]:
    """What has run since the last call."""
    symbols = _ran.copy()
    _ran.difference_update(symbols)
    return symbols


def restore(symbols: set[int]) -> None:
    _ran.update(symbols)
