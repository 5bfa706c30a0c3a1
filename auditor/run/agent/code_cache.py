"""Compile each source once for the whole run, whose trees hold mostly the same files."""

from __future__ import annotations

import _imp
import _thread
import contextlib
import marshal
import sys
import warnings
from collections.abc import Callable
from fcntl import LOCK_EX, LOCK_UN, flock
from importlib.util import source_hash
from io import FileIO
from types import CodeType

from .channel import job, portable

Compiled = tuple[CodeType, bytes]  # the code, and whatever has to be kept with it


def compile_once(file: str, source: bytes, manner: str, compile_it: Callable[[], Compiled]) -> Compiled:
    """`manner` tells apart the ways of compiling one source. A process waits if another is at work on the same."""
    key = source_hash(ascii((portable(file), manner, sys.version, sys.flags.optimize)).encode() + source)
    with contextlib.suppress(OSError), FileIO(f"{job['scratch']}/code/{key.hex()}", "a+") as entry:
        flock(entry, LOCK_EX)
        try:
            if compiled := _read(entry, file) or _fill(entry, compile_it):
                return compiled
        finally:
            flock(entry, LOCK_UN)  # A fork may have the file open too.
    return compile_it()


def _read(entry: FileIO, file: str) -> Compiled | None:
    entry.seek(0)
    try:
        code, extra = marshal.loads(entry.readall())
    except EOFError:  # It is new, or its writer was killed.
        return None
    vars(_imp)["_fix_co_filename"](code, file)
    return code, extra


def _fill(entry: FileIO, compile_it: Callable[[], Compiled]) -> Compiled | None:
    """Keeps nothing that gave a warning, since each run's own filters must decide whether that is an error."""
    if _thread._count():  # The filters are shared with the other threads.
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            compiled = compile_it()
    except (Warning, SyntaxError):
        return None
    entry.truncate(0)
    entry.write(marshal.dumps(compiled))
    return compiled
