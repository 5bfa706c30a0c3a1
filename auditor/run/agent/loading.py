"""Compile the changed modules with their switches as they are imported. The files on disk stay as they are."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from io import FileIO
from json import dumps, loads
from types import CodeType
from typing import TYPE_CHECKING, TypedDict

from .channel import emit, job, read_when_ready
from .code_cache import Compiled, compile_once

if TYPE_CHECKING:
    from ast import Module

    from .breaks.locate import Target

    Finish = Callable[[Module], None]

_TREE = job["tree"] + "/"
_switched: set[CodeType] = set()


class Watched(TypedDict):
    functions: dict[str, str]  # qualname -> point
    statements: list[Target]


@functools.cache
def _watchlist() -> dict[str, Watched]:
    """By file. The auditor works it out while this process starts."""
    found: dict[str, Watched] = read_when_ready(f"{job['scratch']}/watchlist")[job["side"]]
    return {_TREE + path: watched for path, watched in found.items()}


def watched(file: str) -> Watched | None:
    return _watchlist().get(file) if job["switches"] and file.startswith(_TREE) else None


def install() -> None:
    plain_code = SourceFileLoader.get_code
    plain_compile: Callable[..., CodeType] = SourceFileLoader.source_to_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return switched_code(os.path.abspath(loader.path)) or plain_code(loader, name)

    def source_to_code(loader: SourceFileLoader, data: bytes, path: str, *more: object, **options: object) -> CodeType:
        """A loader of another class may compile in a way of its own."""
        is_usual = type(loader) is SourceFileLoader and isinstance(data, bytes) and not options
        if not (is_usual and isinstance(path, str) and path.startswith(_TREE)):
            return plain_compile(loader, data, path, *more, **options)
        code, _ = compile_once(path, data, "plain", lambda: (plain_compile(loader, data, path, *more), b""))
        return code

    setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
    setattr(SourceFileLoader, "source_to_code", source_to_code)  # noqa: B010


def note_executed(code: object) -> None:
    """A module that another loader compiled runs unseen."""
    if isinstance(code, CodeType) and code.co_name == "<module>" and code not in _switched:
        _report_unseen(code.co_filename)


def _report_unseen(file: str) -> None:
    if found := watched(file):
        emit("unseen", points=[*found["functions"].values(), *(each["point"] for each in found["statements"])])


def switched_code(file: str, finish: Finish | None = None) -> CodeType | None:
    """`finish` is for a loader that alters the syntax tree too."""
    found = watched(file)
    if found is None:
        return None
    with FileIO(file) as stored:
        source = stored.readall()
    manner = f"switched {job['side']} {finish is not None}"
    try:
        code, boards = compile_once(file, source, manner, lambda: _compile(file, found, finish))
    except (SyntaxError, ValueError, RecursionError):  # If the file itself is at fault, importing it will say so.
        return None
    emit("switched", boards=loads(boards))
    _switched.add(code)
    return code


def _compile(file: str, found: Watched, finish: Finish | None) -> Compiled:
    # Most of the Pythons that tests start find the code cached, and need none of these.
    import ast

    from .breaks.locate import SyntaxIndex
    from .breaks.rewrite import Rewriter

    def parse(path: str) -> ast.Module:
        with FileIO(path) as source:
            return ast.parse(source.readall(), path)

    @functools.cache
    def other_version(path: str | None) -> SyntaxIndex | None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return SyntaxIndex(parse(path)) if path else None
        except SyntaxError:
            return None

    module = parse(file)
    rewriter = Rewriter(module, is_base=job["side"] == "base")
    rewriter.mark_functions(found["functions"])
    boards = [rewriter.add(target, other_version(target["other_file"])) for target in found["statements"]]
    rewriter.rewrite(module)
    if finish:
        finish(module)
    return compile(module, file, "exec", dont_inherit=True), dumps(boards).encode()


def restart_if_script() -> None:
    """Python compiles a script without any loader, so a changed one is started again through `script.py`."""
    if not sys.argv or not watched(os.path.abspath(sys.argv[0])):
        return
    if hasattr(sys, "orig_argv"):
        flags = sys.orig_argv[1 : -len(sys.argv)]
    else:
        import subprocess

        flags = vars(subprocess)["_args_from_interpreter_flags"]()
    os.execv(sys.executable, [sys.executable, *flags, f"{os.path.dirname(__file__)}/script.py", *sys.argv])
