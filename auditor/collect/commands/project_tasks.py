"""The tasks that Hatch, PDM, Poe, taskipy and pixi keep in pyproject.toml."""

import re
import shlex
from collections.abc import Iterator, Set

from auditor.collect.commands.context import Context, Task, Tasks, task_line
from auditor.project.documents import table

_TASK_TABLES = (("pdm", "scripts"), ("poe", "tasks"), ("taskipy", "tasks"), ("pixi", "tasks"))
_STEP_KEYS = ("depends-on", "deps", "composite", "sequence", "ref", "task", "cmd", "shell")  # in running order
_ARGUMENTS = re.compile(r"\{args(?::(?P<default>[^}]*))?\}")


def project_tasks(document: dict[str, object]) -> Tasks:
    definitions = dict(_definitions(table(document, "tool")))
    context = Context(stops_on_error=False)
    tasks: Tasks = {}
    for name, definition in definitions.items():
        commands = [_as_command(line, name, definitions.keys()) for line in _lines(definition)]
        tasks[name] = Task([task_line(command, context) for command in commands])
    return tasks


def _definitions(tools: dict[str, object]) -> Iterator[tuple[str, object]]:
    """Several of Hatch's environments may have a script of one name. The default's comes last, to win that name."""
    environments = table(tools, "hatch", "envs")
    for environment in sorted(environments, key=lambda name: name == "default"):
        for name, definition in table(environments, environment, "scripts").items():
            yield name, definition
            yield f"{environment}:{name}", definition
    for feature in table(tools, "pixi", "feature").values():
        yield from table(feature, "tasks").items()
    for tool, key in _TASK_TABLES:
        yield from table(tools, tool, key).items()


def _lines(definition: object) -> Iterator[str]:
    """A task's commands, with the default in place of any `{args}`."""
    if isinstance(definition, list):
        for item in definition:
            yield from _lines(item)
    elif isinstance(definition, dict):
        for key in _STEP_KEYS:
            step = definition.get(key)
            if key == "cmd" and isinstance(step, list):  # the words of one command
                step = shlex.join(map(str, step))
            if step is not None:
                yield from _lines(step)
    else:
        yield _ARGUMENTS.sub(r"\g<default>", str(definition))


def _as_command(line: str, own_name: str, task_names: Set[str]) -> str:
    """A line that starts with another task's name calls it. The runners share one reader, so `task` serves for all."""
    first_word, _, _ = line.lstrip("- ").partition(" ")
    if first_word in task_names and first_word != own_name:
        return line.replace(first_word, f"task {first_word}", 1)
    return line
