"""The scripts in a CI service's YAML: GitHub, GitLab, CircleCI, Azure, Travis, Buildkite, Bitbucket and the like."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from auditor.graph.tables import table
from auditor.suite.harness.commands.shell import Context

MAX_NODES = 50_000  # aliases can make a small file expand without end
MAX_VARIANTS = 40

_SCRIPTS = ("run", "script", "command", "commands", "bash", "pwsh", "test_script", "cmd", "cmds")
_EXCUSES = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail", "ignore_error")
_CONDITIONS = ("if", "when", "condition", "rules", "only", "except")
_ALWAYS = ("always()", "success()", "!cancelled()", "true", "always", "on_success", "succeeded()")
_EXPORT = re.compile(r"""echo ["']?(\w+)=(.*?)["']? *>> *\W*GITHUB_ENV""")
_BEFORE_MERGE = {"pull_request", "pull_request_target", "merge_group", "workflow_call"}


@lru_cache(maxsize=64)
def parse_yaml(text: str) -> Any:
    """Every scalar stays a string. Raises ValueError."""
    import yaml

    if re.search(r"(?:[\[{]\s*){200}|(?:- ){200}| {1000}", text):  # libyaml recurses without a limit
        raise ValueError("it is nested too deeply")
    try:
        return yaml.load(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from error


def service_scripts(document: Any, is_github: bool, code: list[str]) -> list[tuple[str, Context]]:
    """`code` is the tree's test and production files, against which path filters are judged."""
    context = Context(pipes_fail=not is_github)
    if is_github and "on" in table(document):
        events = document["on"]
        events = (
            events
            if isinstance(events, dict)
            else dict.fromkeys(map(str, events if isinstance(events, list) else [events]))
        )
        if not _is_gate(events):
            return []
        context = context.when(*_trigger_conditions(events, code))
    try:
        return list(_Walker(table(document)).scripts(document, context, {}))
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def _is_gate(events: dict[str, Any]) -> bool:
    """Nightly and release workflows don't decide whether a change lands."""
    push = table(events, "push")
    return bool(_BEFORE_MERGE & events.keys()) or ("push" in events and ("tags" not in push or "branches" in push))


def _trigger_conditions(events: dict[str, Any], code: list[str]) -> Iterator[str]:
    event = next((name for name in events if name in _BEFORE_MERGE), "push")
    filters = table(events, event)
    branches = _strings(filters.get("branches", "**"))
    if event == "push" and branches != ["**"]:
        yield "pushes only, not pull requests"
    if not any(fnmatchcase(name, pattern) for name in ("main", "master") for pattern in branches):
        yield f"branches {', '.join(branches)}"
    if "synchronize" not in _strings(filters.get("types", "synchronize")):
        yield f"events {', '.join(_strings(filters['types']))}"
    if "paths" in filters or "paths-ignore" in filters:
        patterns = [
            *_strings(filters.get("paths", "**")),
            *("!" + each for each in _strings(filters.get("paths-ignore", []))),
        ]
        for path in code:
            matching = [each for each in patterns if fnmatchcase(path, each.lstrip("!").replace("**/", "*"))]
            if not matching or matching[-1].startswith("!"):
                yield f"not for changes in {path.partition('/')[0]}"


def _strings(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


class _Walker:
    def __init__(self, top: dict[str, Any]) -> None:
        self._top = top
        self._left = MAX_NODES

    def _spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it expands to more than {MAX_NODES:,} nodes")

    def scripts(self, node: Any, context: Context, matrix: dict[str, list[str]]) -> Iterator[tuple[str, Context]]:
        self._spend()
        if isinstance(node, list):
            for item in node:
                yield from self.scripts(item, context, matrix)
                context = context.given(dict(_EXPORT.findall("".join(_strings(table(item).get("run"))))))
        elif isinstance(node, dict):
            node = self._inherited(node)
            matrix = matrix | self._matrix(table(node, "strategy", "matrix"), "matrix")
            context = self._narrowed(node, context, matrix)
            for key, value in node.items():
                if key in _SCRIPTS and (lines := self._lines(value)):
                    yield from _variants("\n".join(lines), context, matrix)
                elif not str(key).startswith(".") and key != "<<":
                    yield from self.scripts(value, context, matrix)

    def _lines(self, value: Any) -> list[str]:
        self._spend()
        return [line for item in value for line in self._lines(item)] if isinstance(value, list) else _strings(value)

    def _inherited(self, node: dict[str, Any]) -> dict[str, Any]:
        self._spend()
        merged = node.get("<<", [])
        parents = [
            *(merged if isinstance(merged, list) else [merged]),
            *(self._top.get(name) for name in _strings(node.get("extends"))),
        ]
        for parent in parents:
            node = self._inherited(table(parent)) | node
        return node

    def _narrowed(self, node: dict[str, Any], context: Context, matrix: dict[str, list[str]]) -> Context:
        for key in ("env", "variables", "environment"):
            context = context.given({name: value for name, value in table(node, key).items() if isinstance(value, str)})
        for key in _EXCUSES:
            value = self._flat(node.get(key, "false"))
            # One cell of a matrix that must pass is enough.
            if "false" not in matrix.get(value.strip("${} "), [value.lower()]):
                context = context.excused(f"`{key}`") if value.lower() == "true" else context.when(f"{key}: {value}")
        for key in _CONDITIONS:
            value = self._flat(node.get(key, "true")).removeprefix("${{").removesuffix("}}").strip()
            if value.lower() not in _ALWAYS:
                context = context.when("false" if value.lower() in ("false", "never", "manual") else value)
        step = table(node, "defaults", "run") | node
        if isinstance(folder := step.get("working-directory"), str):
            context = replace(context, folder=folder)
        if isinstance(shell := step.get("shell"), str):
            context = replace(
                context,
                pipes_fail=shell == "bash" or "pipefail" in shell,
                stops_on_error="{0}" not in shell or bool(re.search(r" -\w*e", shell)),
            )
        return context

    def _flat(self, value: Any) -> str:
        self._spend()
        if isinstance(value, dict):
            return ", ".join(f"{key}: {self._flat(inner)}" for key, inner in value.items())
        return "; ".join(map(self._flat, value)) if isinstance(value, list) else " ".join(str(value).split())

    def _matrix(self, node: Any, name: str) -> dict[str, list[str]]:
        """Every value of each `matrix.key`."""
        self._spend()
        if isinstance(node, str):
            return {name: [node]}
        inner = (
            [(name, item) for item in node]
            if isinstance(node, list)
            else [
                (name if key == "include" else f"{name}.{key}", value)
                for key, value in table(node).items()
                if key != "exclude"
            ]
        )
        found: dict[str, list[str]] = {}
        for inner_name, value in inner:
            for key, values in self._matrix(value, inner_name).items():
                found.setdefault(key, []).extend(values)
        return found


def _variants(script: str, context: Context, matrix: dict[str, list[str]]) -> Iterator[tuple[str, Context]]:
    """The script once for each value of the matrix keys that it names."""
    used = {key: list(dict.fromkeys(values)) for key, values in matrix.items() if key in script}
    for index in range(min(max(map(len, used.values()), default=1), MAX_VARIANTS)):
        yield script, context.given({key: values[index % len(values)] for key, values in used.items()})
