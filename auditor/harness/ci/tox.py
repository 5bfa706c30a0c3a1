"""tox's environments, from tox.ini or setup.cfg, or from the same settings in TOML."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from auditor.harness.ci.context import DEFAULT, Context, Task, Tasks, expand, ignorable
from auditor.harness.ci.tox_names import listed_names, names_in
from auditor.project.documents import table

_PLACES = {"toxinidir": ".", "tox_root": ".", "envpython": "python", "env_python": "python"}


class ToxFile:
    def __init__(self, document: dict[str, Any]) -> None:
        self._core, self._shared, self._named = _sections(document)
        self._environments: Tasks = {}

    def tasks(self) -> Tasks:
        """The environments that the file names."""
        if not self._shared and not self._named:
            return {}
        listed = listed_names(self._core.get("env_list") or self._core.get("envlist") or "py")
        return {name: self.environment(name) for name in (*self._named, *listed)} | {DEFAULT: Task(needs=listed)}

    def environment(self, name: str) -> Task:
        """tox runs one of any name, from the shared settings."""
        if name not in self._environments:
            self._environments[name] = _task(name, self._shared | table(self._named, name))
        return self._environments[name]


def _task(name: str, settings: dict[str, Any]) -> Task:
    keys = {key.replace("_", ""): value for key, value in settings.items()}
    folder, written = str(keys.get("changedir", "")), keys.get("setenv", "")
    pairs = table(written).items() or (line.partition("=")[::2] for line in _lines(str(written), name))
    own = {key.strip(): _substituted(str(value).strip()) for key, value in pairs}
    defaults = {key: expand(value, {}) for key, value in own.items()}  # one may name another, or itself
    context = Context(
        folder="" if "{" in folder else folder, variables={key: expand(own[key], defaults) for key in own}
    )
    if "platform" in keys:
        context = context.when(f"platform {keys['platform']}")
    if str(keys.get("ignoreoutcome")).lower() == "true":
        context = context.excused("`ignore_outcome`")
    commands = keys.get("commands", "")
    lines = (
        (shlex.join(_words(each)) for each in commands) if isinstance(commands, list) else _lines(str(commands), name)
    )
    return Task([ignorable(_substituted(line), context) for line in lines])


def _sections(document: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """tox's own settings, those that the environments share, and those of each by name."""
    document = table(document, "tool", "tox") or document
    if "env_run_base" in document or "env" in document:
        return document, table(document, "env_run_base"), table(document, "env")
    headings = (heading for heading in document if heading.startswith("testenv:"))
    named = {name: document[heading] for heading in headings for name in names_in(heading.partition(":")[2])}
    return table(document, "tox") or table(document, "tox:tox"), table(document, "testenv"), named


def _lines(text: str, environment: str) -> Iterator[str]:
    """Those that apply to an environment. `a-b,!c: line` is for one with both factors a and b, or without c."""
    factors = environment.split("-")
    for line in text.replace("\\\n", " ").splitlines():
        found = re.match(r"([\w!,{}.-]+): +(.*)", line)
        choices = (each.split("-") for each in names_in(found[1])) if found else [[]]
        if any(all((each.lstrip("!") in factors) != each.startswith("!") for each in needed) for needed in choices):
            yield found[2] if found else line


def _substituted(line: str) -> str:
    """With tox's `{...}` as a shell would write them. Defaults stand in for the arguments."""
    line = re.sub(r"\{(\w+)\}", lambda match: _PLACES.get(match[1], match[0]), line)
    line = re.sub(r"\{env:(\w+):?", r"${\1:-", line)
    return re.sub(r"\{(?:posargs|tty):?", "${posargs:-", line.replace("[]", ""))


def _words(part: object) -> list[str]:
    """In TOML a command is a list, in which a table stands for its default."""
    if isinstance(part, list):
        return [word for each in part for word in _words(each)]
    return _words(part.get("default", [])) if isinstance(part, dict) else [str(part)]
