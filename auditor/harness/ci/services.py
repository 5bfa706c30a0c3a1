"""The jobs in a CI service's YAML: GitHub, GitLab, CircleCI, Azure, Travis, Buildkite, Bitbucket and the like."""

import re
import shlex
from typing import Any

from auditor.harness.ci.context import NEVER, Context, Task, Tasks, unknown_word
from auditor.harness.ci.expressions import Variables, interpolate, truth
from auditor.harness.ci.github import matrix_cells, trigger_conditions
from auditor.harness.ci.yaml_values import strings
from auditor.project.documents import table

MAX_NODES = 500_000  # aliases and matrices can make a small file expand without end

_SCRIPTS = ("run", "script", "before_script", "command", "commands", "bash", "pwsh", "test_script", "cmd", "cmds")
_EXCUSES = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail", "ignore_error")
_CONDITIONS = ("if", "when", "condition", "rules", "only", "except")
_WHEN = {"always": "true", "on_success": "true", "never": "false", "manual": "false"}
_EXPORT = re.compile(r"""echo ["']?(\w+)=(.*?)["']? *>> *\W*GITHUB_ENV""")


def service_jobs(document: Any, is_github: bool, code: tuple[str, ...]) -> Tasks:
    """`code` is the tree's test and production files, against which path filters are judged."""
    context, walker = Context(pipes_fail=not is_github), _Walker(table(document))
    if is_github:
        context = context.when(*trigger_conditions(table(document).get("on"), code))
    if NEVER not in context.conditions:
        walker.read(document, "", context, {})
    return walker.jobs


class _Walker:
    """The services use much the same keys, so one walk finds the scripts wherever they are."""

    def __init__(self, top: dict[str, Any]) -> None:
        self._top, self._left = top, MAX_NODES
        self.jobs: Tasks = {}

    def _spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise ValueError(f"it expands to more than {MAX_NODES:,} nodes")

    def read(self, node: Any, job: str, context: Context, facts: Variables) -> None:
        self._spend()
        if isinstance(node, list):
            for item in node:
                self.read(item, job, context, facts)
                if exported := _EXPORT.findall("".join(strings(table(item).get("run")))):
                    context = context.given({name: interpolate(value, facts) for name, value in exported})
        elif isinstance(node, dict):
            node = self._inherited(node)
            for cell in matrix_cells(table(node, "strategy", "matrix")):
                is_job = "steps" in node or ("script" in node and not job)
                self._read_keys(node, str(self._left) if is_job else job, context, facts | cell)

    def _read_keys(self, node: dict[str, Any], job: str, context: Context, facts: Variables) -> None:
        context = self._narrowed(node, context, facts)
        for key, value in node.items():
            if script := "\n".join(self._lines(value)) if key in _SCRIPTS else _stand_in(node, key):
                self.jobs.setdefault(job, Task()).scripts.append((interpolate(script, facts), context))
            elif not key.startswith(".") and key not in ("<<", "strategy"):
                self.read(value, job, context, facts)

    def _lines(self, value: Any) -> list[str]:
        """The service checks each item of a list, even an `a && b` that `set -e` would let pass."""
        self._spend()
        if not isinstance(value, list):
            return strings(value)
        lines = (line for item in value for line in self._lines(item))
        return [f"{line} || exit" if re.fullmatch(r"[^\n#]*[^\s;]", line) and "&&" in line else line for line in lines]

    def _inherited(self, node: dict[str, Any]) -> dict[str, Any]:
        self._spend()
        merged = node.get("<<", [])
        parents = [
            *(merged if isinstance(merged, list) else [merged]),
            *map(self._top.get, strings(node.get("extends"))),
        ]
        for parent in parents:
            node = self._inherited(table(parent)) | node
        return node

    def _narrowed(self, node: dict[str, Any], context: Context, facts: Variables) -> Context:
        for key in node.keys() & ("env", "variables", "environment"):
            values = table(node, key).items()
            context = context.given({name: interpolate(each, facts) for name, each in values if isinstance(each, str)})
        for key in filter(node.__contains__, _EXCUSES):
            value = self._flat(node[key])
            if (is_lax := truth(_expression(value), facts)) is not False:
                context = context.excused(f"`{key}`") if is_lax else context.when(f"{key}: {value}")
        for condition in self._conditions(node):
            if not (holds := truth(_WHEN.get(condition, condition), facts)):
                context = context.when(condition if holds is None else NEVER)
        step = table(node, "defaults", "run") | node
        if isinstance(folder := step.get("working-directory"), str):
            context = context.but(folder=interpolate(folder, facts))
        if isinstance(shell := step.get("shell"), str):
            context = context.in_new_shell(shell if "{0}" in shell else "-eo pipefail" if shell == "bash" else "-e")
        return context

    def _conditions(self, node: dict[str, Any]) -> list[str]:
        """A GitHub job is skipped along with any that it needs, unless it asks how they went."""
        self._spend()
        own = [_expression(self._flat(node[key])) for key in _CONDITIONS if key in node]
        needed = [] if re.search(r"always\(|cancelled\(", "".join(own)) else strings(node.get("needs"))
        return own + [each for name in needed for each in self._conditions(table(self._top, "jobs", name))]

    def _flat(self, value: Any) -> str:
        self._spend()
        if isinstance(value, dict):
            return ", ".join(f"{key}: {self._flat(inner)}" for key, inner in value.items())
        return "; ".join(map(self._flat, value)) if isinstance(value, list) else " ".join(str(value).split())


def _expression(text: str) -> str:
    return text.removeprefix("${{").removesuffix("}}").strip()


def _stand_in(step: dict[str, Any], key: str) -> str:
    """The command that a step's `uses` comes to, if it calls a local file or checks out other code than the change."""
    used, given = "".join(strings(step[key])) if key == "uses" else "", table(step, "with")
    if used.startswith("./"):
        inputs = (
            f"{unknown_word(f'inputs.{name}')[1:]}={shlex.quote(' '.join(strings(given[name])))}" for name in given
        )
        return " ".join([*inputs, used if used.endswith((".yml", ".yaml")) else f"{used}/action.yml"])
    ref = "".join(strings(given.get("ref")))
    is_other = ref and ("${{" not in ref or re.search("base|default_branch", ref))
    is_in_place = used.startswith("actions/checkout") and not given.keys() & {"path", "repository"}
    return f"git checkout {ref}" if is_other and is_in_place else ""
