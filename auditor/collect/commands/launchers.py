"""Tells from its words whether a command may run tests, and which words may name the program that it really runs."""

import re
from collections.abc import Iterator
from itertools import pairwise

from auditor.project.layout import file_name

MAY_RUN_TESTS = re.compile(
    r"test|tox|nox|make|just|\.sh\b|scripts?/|ci/|bin/|tools/|\.github/|check|\b(nose2|green|trial|jest|mocha)\b"
    r"|\b(hatch|pdm|pixi) .*run |\b(poe|task) ",
    re.IGNORECASE,
)
_LAUNCHER = re.compile(
    r"python[\d.]*|pypy[\d.]*|py|uvx?|poetry|pipenv|pipx|pdm|hatch|pixi|rye|conda|mamba|micromamba|coverage|xvfb-run"
    r"|just|time|timeout|nice|sudo|exec|docker(-compose)?|bash|sh|source|\.|\$.*"
)
# As in `uv run --with pytest`.
_OPTIONS_WITH_A_NAME = (
    "--with",
    "--group",
    "--extra",
    "--from",
    "-n",
    "--name",
    "--package",
    "--directory",
)
_NO_PROGRAM_AFTER = ("install", "add", "sync", "pip", "-c")  # packages or source code follow


def may_test(words: list[str]) -> bool:
    match words:
        case [] | ["echo" | "printf" | "tee", *_]:
            return False
    return MAY_RUN_TESTS.search(" ".join(words)) is not None


def program_positions(words: list[str]) -> Iterator[int]:
    """The first word's index and, if that is a launcher such as `uv run`, those of the words that it may launch."""
    for index, (previous, word) in enumerate(pairwise(["", *words])):
        if previous in _OPTIONS_WITH_A_NAME:
            continue
        yield index
        if word in _NO_PROGRAM_AFTER:
            return
        if index == 0 and not _LAUNCHER.fullmatch(file_name(word)):
            return


def launched_in(launcher: list[str]) -> str:
    """The folder that `uv run --directory` or `poetry -C` moves to. Empty if the launcher stays where it is."""
    words = [part for word in launcher for part in word.split("=", 1)]
    return next((folder for option, folder in pairwise(words) if option in ("--directory", "-C")), "")


def only_launches(tool: str, arguments: list[str]) -> bool:
    """Whether a task runner is used to start another program, as in `hatch run pytest`, and not one of its tasks."""
    return tool in ("hatch", "pdm", "pixi", "just") and not {"pytest", "tox", "nox"}.isdisjoint(arguments)
