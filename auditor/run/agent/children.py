"""Keep the agent in a child Python that a test starts with an environment of its own, or in isolated mode.

That child would otherwise import the installed project, and so run the same code on both trees.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from io import FileIO
from itertools import takewhile

from . import tracing
from .channel import JOB_VARIABLE, TRIAL_VARIABLE, order
from .imports import BOOT

MAX_SHEBANG = 256
_IS_PYTHON_SCRIPT = re.compile(rb"#!.*python").match
_JOB = os.environ[JOB_VARIABLE]
_PROGRAMS = os.path.dirname(sys.executable)  # this Python, and the commands that are installed with it
# The flags that would ignore PYTHONPATH, and what is left of each. `-P` came with Python 3.11.
_ISOLATING: dict[str, list[str]] = {"-E": []} | ({"-I": ["-s", "-P"]} if sys.version_info >= (3, 11) else {})


def install() -> None:
    start: Callable[..., None] = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_with_agent(process: object, args: object, *more: object, **options: object) -> None:
        given = options.get("env")
        environment = given if isinstance(given, Mapping) else os.environ
        words = list(args) if isinstance(args, (list, tuple)) else [args]
        if not more and words and environment.get(JOB_VARIABLE, _JOB) == _JOB and _is_ours(words[0], environment):
            if (relaxed := _without_isolation(words)) != words:
                args = relaxed
                environment = {name: value for name, value in environment.items() if not _is_pythons(name)}
            with_agent = _with_agent(environment)
            if given is not None or with_agent != os.environ:
                options["env"] = with_agent
        start(process, args, *more, **options)

    setattr(subprocess.Popen, "__init__", start_with_agent)  # noqa: B010


def _is_ours(program: object, environment: Mapping[str, str]) -> bool:
    if not isinstance(program, (str, os.PathLike)):
        return False
    name = os.fsdecode(program)
    found = name if os.sep in name else shutil.which(name, path=environment.get("PATH", os.defpath))
    if found is None or os.path.dirname(found) != _PROGRAMS:
        return False
    with contextlib.suppress(OSError), FileIO(found) as file:  # The system's Python has other programs beside it.
        return os.path.basename(found).startswith("python") or _IS_PYTHON_SCRIPT(file.read(MAX_SHEBANG)) is not None
    return False


def _without_isolation(words: Sequence[object]) -> list[object]:
    program, *arguments = words
    if not os.path.basename(str(program)).startswith("python"):
        return list(words)
    flags = [str(word) for word in takewhile(_is_plain_flag, arguments)]
    return [program, *(each for flag in flags for each in _ISOLATING.get(flag, [flag])), *arguments[len(flags) :]]


def _is_plain_flag(word: object) -> bool:
    return isinstance(word, str) and word.startswith("-") and word not in ("-", "-c", "-m")


def _is_pythons(variable: object) -> bool:
    return isinstance(variable, str) and variable.startswith("PYTHON")


def _with_agent(environment: Mapping[str, str]) -> dict[str, str]:
    search_path = os.fsdecode(environment.get("PYTHONPATH", ""))
    ours = {JOB_VARIABLE: _JOB}
    if BOOT not in search_path.split(os.pathsep):
        ours["PYTHONPATH"] = os.pathsep.join(filter(None, [BOOT, search_path]))
    if actor := tracing.actor():
        ours[tracing.ACTOR_VARIABLE] = actor
    if trial := order():
        ours[TRIAL_VARIABLE] = trial["folder"]
    return {**environment, **ours}
