"""Compile the changed modules with their switches as they are imported. The files on disk stay as they are."""

from __future__ import annotations

import functools
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from io import FileIO
from json import dumps, loads
from types import CodeType
from typing import TYPE_CHECKING, TypedDict

from .channel import emit, job, read_when_ready

if TYPE_CHECKING:
    from .breaks.locate import Target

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

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return switched_code(os.path.abspath(loader.path)) or plain_code(loader, name)

    setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010


def note_executed(code: object) -> None:
    """A module that another loader compiled runs unseen."""
    if isinstance(code, CodeType) and code.co_name == "<module>" and code not in _switched:
        _report_unseen(code.co_filename)


def _report_unseen(file: str) -> None:
    if found := watched(file):
        emit("unseen", points=[*found["functions"].values(), *(each["point"] for each in found["statements"])])


def switched_code(file: str) -> CodeType | None:
    """The processes of one tree share the work, through a file."""
    found = watched(file)
    if found is None:
        return None
    cache = f"{job['tree']}.{job['side']}.{list(_watchlist()).index(file)}"
    try:
        with FileIO(cache) as stored:
            code, boards = marshal.loads(stored.readall())
    except OSError:
        try:
            code, boards = _compile(file, found)
        except (SyntaxError, ValueError, RecursionError):  # If the file itself is at fault, importing it will say so.
            return None
        with FileIO(f"{cache}.{os.getpid()}", "w") as stored:
            stored.write(marshal.dumps((code, boards)))
        os.replace(f"{cache}.{os.getpid()}", cache)
    emit("switched", boards=loads(boards))
    assert isinstance(code, CodeType)
    _switched.add(code)
    return code


def _compile(file: str, found: Watched) -> tuple[CodeType, str]:
    # Most of the Pythons that tests start find the code cached, and need none of these.
    import ast
    import warnings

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
    return compile(module, file, "exec", dont_inherit=True), dumps(boards)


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
