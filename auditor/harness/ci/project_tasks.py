"""The tasks that Hatch, PDM, Poe, taskipy and pixi keep in pyproject.toml."""

import re
import shlex
from collections.abc import Iterator, Set
from typing import Any

from auditor.harness.ci.context import Context, Task, Tasks, ignorable
from auditor.project.documents import table

_STEPS = ("depends-on", "deps", "composite", "sequence", "ref", "task", "cmd", "shell")


def project_tasks(document: dict[str, Any]) -> Tasks:
    written = dict(_entries(table(document, "tool")))
    context = Context(stops_on_error=False)
    return {
        name: Task([ignorable(_command(line, name, written.keys()), context) for line in _lines(value)])
        for name, value in written.items()
    }


def called_task(arguments: list[str], known: Tasks) -> tuple[list[str], list[str]]:
    """The task that a runner's arguments name, if any, and the words after it, which are passed on."""
    for index, word in enumerate(arguments):
        is_environment = index and arguments[index - 1] in ("-e", "--env", "--environment")
        for name in () if is_environment else (word, word.rpartition(":")[2]):
            if name in known and not (word == "run" and known.keys() & arguments[index + 1 :]):
                return [name], arguments[index + 1 :]
    return [], []


def _entries(tool: dict[str, Any]) -> Iterator[tuple[str, object]]:
    """Hatch's environments may each have a script of one name. The default's comes last, to win the bare name."""
    environments = table(tool, "hatch", "envs")
    for environment in sorted(environments, key=lambda name: name == "default"):
        for name, value in table(environments, environment, "scripts").items():
            yield name, value
            yield f"{environment}:{name}", value
    for feature in table(tool, "pixi", "feature").values():
        yield from table(feature, "tasks").items()
    for keys in (("pdm", "scripts"), ("poe", "tasks"), ("taskipy", "tasks"), ("pixi", "tasks")):
        yield from table(tool, *keys).items()


def _lines(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _lines(item)
    elif isinstance(value, dict):
        for key in filter(value.__contains__, _STEPS):
            is_words = key == "cmd" and isinstance(value[key], list)
            yield from _lines(shlex.join(map(str, value[key])) if is_words else value[key])
    else:
        yield re.sub(r"\{args(?::([^}]*))?\}", lambda match: match[1] or "", str(value))


def _command(line: str, own_name: str, names: Set[str]) -> str:
    """A line that starts with another task's name calls it. The runners share one reader, so any will do."""
    first = line.lstrip("- ").partition(" ")[0]
    return line.replace(first, f"task {first}", 1) if first in names and first != own_name else line
