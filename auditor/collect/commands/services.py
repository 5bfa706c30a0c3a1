"""The jobs in a CI service's YAML: GitHub, GitLab, CircleCI, Azure, Travis, Buildkite, Bitbucket and the like."""

import re

from msgspec.structs import replace

from auditor.collect.commands.context import NEVER, Context, Task, Tasks
from auditor.collect.commands.expressions import Variables, interpolate, truth
from auditor.collect.commands.github import command_for_uses, matrix_cells, trigger_conditions
from auditor.collect.commands.yaml_values import as_list, strings
from auditor.project.documents import table

MAX_NODES = 500_000  # aliases and matrices can make a small file expand without end

_SCRIPT_KEYS = (
    "run",
    "script",
    "before_script",
    "command",
    "commands",
    "bash",
    "pwsh",
    "powershell",
    "test_script",
    "cmd",
    "cmds",
)
_OTHER_SHELLS = ("pwsh", "powershell", "cmd", "python", "fish", "nu")
_VARIABLE_KEYS = ("env", "variables", "environment")
_ALLOW_FAILURE_KEYS = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail", "ignore_error")
_CONDITION_KEYS = ("if", "when", "condition", "rules", "only", "except")
_WHEN_KEYWORDS = {"always": "true", "on_success": "true", "never": "false", "manual": "false"}
_GITHUB_ENV_EXPORT = re.compile(r"""echo ["']?(\w+)=(.*?)["']? *>> *\W*GITHUB_ENV""")
_ONE_OPEN_LINE = re.compile(r"[^\n#]*[^\s;]")  # with no comment or final `;`, so that more can be appended


def service_jobs(document: object, is_github: bool, code: tuple[str, ...]) -> Tasks:
    """`code` is the tree's test and production files, against which path filters are judged. Raises ValueError."""
    top_level = table(document)
    context = Context(pipes_fail=not is_github)
    if is_github:
        context = context.when(*trigger_conditions(top_level.get("on"), code))
    if NEVER in context.conditions:
        return {}
    finder = _JobFinder(top_level)
    finder.visit(document, "", context, {})
    return finder.jobs


class _JobFinder:
    """The services use much the same keys, so one walk of the document finds the scripts wherever they are."""

    def __init__(self, top_level: dict[str, object]) -> None:
        self.jobs: Tasks = {}
        self._top_level = top_level
        self._nodes_visited = 0

    def _count_node(self) -> None:
        self._nodes_visited += 1
        if self._nodes_visited > MAX_NODES:
            raise ValueError(f"it expands to more than {MAX_NODES:,} nodes")

    def visit(self, node: object, job: str, context: Context, matrix: Variables) -> None:
        """Add the scripts under a node to `job`, which is empty outside any job."""
        self._count_node()
        if isinstance(node, list):
            for step in node:
                self.visit(step, job, context, matrix)
                context = _with_exports(step, context, matrix)
        elif isinstance(node, dict):
            mapping = self._with_inherited_keys(node)
            starts_job = "steps" in mapping or ("script" in mapping and not job)
            for cell in matrix_cells(table(mapping, "strategy", "matrix")):
                if starts_job:
                    job = str(self._nodes_visited)  # the name only has to tell jobs apart
                self._visit_mapping(mapping, job, context, matrix | cell)

    def _visit_mapping(self, node: dict[str, object], job: str, context: Context, matrix: Variables) -> None:
        context = _with_variables(node, context, matrix)
        context = self._with_allowed_failure(node, context, matrix)
        context = self._with_conditions(node, context, matrix)
        context = _with_run_settings(node, context, matrix)
        for key, value in node.items():
            is_template = key.startswith(".")  # GitLab doesn't run these
            if script := self._script_at(node, key):
                task = self.jobs.setdefault(job, Task())
                own = replace(context, other_shell=key) if key in ("pwsh", "powershell") else context
                task.scripts.append((interpolate(script, matrix), own))
            elif not is_template and key not in ("<<", "strategy"):
                self.visit(value, job, context, matrix)

    def _script_at(self, node: dict[str, object], key: str) -> str:
        if key in _SCRIPT_KEYS:
            return "\n".join(self._script_lines(node[key]))
        if key == "uses":
            return command_for_uses(node)
        return ""

    def _script_lines(self, value: object) -> list[str]:
        """The service checks each item of a list, even an `a && b` that `set -e` would let pass."""
        self._count_node()
        if not isinstance(value, list):
            return strings(value)
        lines = []
        for item in value:
            for line in self._script_lines(item):
                if "&&" in line and _ONE_OPEN_LINE.fullmatch(line):
                    line += " || exit"
                lines.append(line)
        return lines

    def _with_inherited_keys(self, node: dict[str, object]) -> dict[str, object]:
        """Apply YAML's `<<` and GitLab's `extends`."""
        self._count_node()
        merged = as_list(node.get("<<", []))
        extended = [self._top_level.get(name) for name in strings(node.get("extends"))]
        for parent in merged + extended:
            node = self._with_inherited_keys(table(parent)) | node
        return node

    def _with_allowed_failure(self, node: dict[str, object], context: Context, matrix: Variables) -> Context:
        for key in _ALLOW_FAILURE_KEYS:
            if key not in node:
                continue
            text = self._one_line(node[key])
            is_allowed = truth(_unwrapped(text), matrix)
            if is_allowed:
                context = context.excused(f"`{key}`")
            elif is_allowed is None:
                context = context.when(f"{key}: {text}")
        return context

    def _with_conditions(self, node: dict[str, object], context: Context, matrix: Variables) -> Context:
        for condition in self._conditions(node):
            holds = truth(_WHEN_KEYWORDS.get(condition, condition), matrix)
            if holds is None:
                context = context.when(condition)
            elif not holds:
                context = context.when(NEVER)
        return context

    def _conditions(self, node: dict[str, object]) -> list[str]:
        """A GitHub job is skipped along with any that it needs, unless its condition asks how they went."""
        self._count_node()
        conditions = [_unwrapped(self._one_line(node[key])) for key in _CONDITION_KEYS if key in node]
        if re.search(r"always\(|cancelled\(", "".join(conditions)):
            return conditions
        for name in strings(node.get("needs")):
            conditions += self._conditions(table(self._top_level, "jobs", name))
        return conditions

    def _one_line(self, value: object) -> str:
        self._count_node()
        if isinstance(value, dict):
            return ", ".join(f"{key}: {self._one_line(inner)}" for key, inner in value.items())
        if isinstance(value, list):
            return "; ".join(map(self._one_line, value))
        return " ".join(str(value).split())


def _unwrapped(expression: str) -> str:
    return expression.removeprefix("${{").removesuffix("}}").strip()


def _with_exports(step: object, context: Context, matrix: Variables) -> Context:
    """What a step writes to `$GITHUB_ENV` is set for the steps after it."""
    script = "".join(strings(table(step).get("run")))
    exports = _GITHUB_ENV_EXPORT.findall(script)
    if not exports:
        return context
    return context.given({name: interpolate(value, matrix) for name, value in exports})


def _with_variables(node: dict[str, object], context: Context, matrix: Variables) -> Context:
    for key in _VARIABLE_KEYS:
        if key in node:
            written = table(node, key).items()
            variables = {name: interpolate(value, matrix) for name, value in written if isinstance(value, str)}
            context = context.given(variables)
    return context


def _with_run_settings(node: dict[str, object], context: Context, matrix: Variables) -> Context:
    """Apply GitHub's `working-directory` and `shell`."""
    settings = table(node, "defaults", "run") | node
    folder = settings.get("working-directory")
    if isinstance(folder, str):
        context = context.but(folder=interpolate(folder, matrix))
    system = interpolate(" ".join(strings(node.get("runs-on"))), matrix)
    if "windows" in system.lower() and context.stops_on_error and not context.pipes_fail:  # No shell has been chosen.
        context = replace(context, other_shell="pwsh")
    if shell := "".join(strings(settings.get("shell"))):
        program, _, _ = shell.partition(" ")
        context = replace(context, other_shell=program if program in _OTHER_SHELLS else "")
    match settings.get("shell"):
        case str() as command_line if "{0}" in command_line:
            return context.in_new_shell(command_line)
        case "bash":
            return context.in_new_shell("-eo pipefail")
        case str():
            return context.in_new_shell("-e")
    return context
