"""What is particular to GitHub's workflows: triggers, matrices and `uses`."""

import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, product

from auditor.collect.commands.context import NEVER, unknown_word
from auditor.collect.commands.expressions import Variables
from auditor.collect.commands.yaml_values import as_list, strings
from auditor.project.documents import table

MAX_CELLS = 256  # GitHub's own limit
IF_CALLED = "only if a workflow calls it"

_BEFORE_MERGE = {"pull_request", "pull_request_target", "merge_group"}


def trigger_conditions(on: object, code: tuple[str, ...]) -> Iterator[str]:
    """When a workflow runs for a change to `code`. Nightly and release workflows don't decide whether one lands."""
    events = table(on) or dict.fromkeys(strings(on))
    event = next((name for name in events if name in _BEFORE_MERGE), "push")
    filters = table(events, event)
    is_for_tags_only = "tags" in filters and "branches" not in filters
    if event not in events or is_for_tags_only:
        is_reusable = "workflow_call" in events or not events  # an action has no events
        yield IF_CALLED if is_reusable else NEVER
        return

    branches = strings(filters.get("branches", "**"))
    if event == "push" and branches != ["**"]:
        yield "pushes only, not pull requests"
    if not any(fnmatchcase(name, pattern) for name in ("main", "master") for pattern in branches):
        yield f"branches {', '.join(branches)}"
    activity_types = strings(filters.get("types", "synchronize"))
    if "synchronize" not in activity_types:
        yield f"events {', '.join(activity_types)}"
    yield from _path_conditions(filters, code)


def filters_paths(on: object) -> bool:
    """Whether it matters to a workflow which files change."""
    return any(table(filters).keys() & {"paths", "paths-ignore"} for filters in table(on).values())


def _path_conditions(filters: dict[str, object], code: tuple[str, ...]) -> Iterator[str]:
    patterns = strings(filters.get("paths", "**"))
    patterns += [f"!{pattern}" for pattern in strings(filters.get("paths-ignore"))]
    if patterns == ["**"]:
        return
    for path in code:
        if not _passes_filter(path, patterns):
            top_level, _, _ = path.partition("/")
            yield f"not for changes in {top_level}"


def _passes_filter(path: str, patterns: list[str]) -> bool:
    """The last pattern that matches decides."""
    for pattern in reversed(patterns):
        if fnmatchcase(path, pattern.lstrip("!").replace("**/", "*")):
            return not pattern.startswith("!")
    return False


def matrix_cells(matrix: dict[str, object]) -> list[Variables]:
    """The jobs that a matrix makes, by GitHub's rules for `exclude` and `include`."""
    is_computed = not all(isinstance(values, list) for values in matrix.values())
    if not matrix or is_computed:
        return [{}]
    axes = {key: as_list(values) for key, values in matrix.items()}
    exclusions = [_matrix_variables(entry) for entry in axes.pop("exclude", [])[:MAX_CELLS]]
    inclusions = [_matrix_variables(entry) for entry in axes.pop("include", [])[:MAX_CELLS]]

    cells = []
    for cell in _combinations(axes):
        if not any(exclusion.items() <= cell.items() for exclusion in exclusions):
            cells.append(cell)

    # An inclusion extends each cell whose axes it agrees with. If there is none, it is a cell of its own.
    added = []
    for inclusion in inclusions:
        on_axes = {(name, value) for name, value in inclusion.items() if _axis_of(name) in axes}
        agreeing = [cell for cell in cells if on_axes <= cell.items()]
        for cell in agreeing:
            cell.update(inclusion)
        if not agreeing:
            added.append(inclusion)
    return [cell | {"matrix.": ""} for cell in (cells + added)[:MAX_CELLS]]


def _combinations(axes: dict[str, list[object]]) -> list[Variables]:
    if not axes:
        return []
    rows = islice(product(*axes.values()), 4 * MAX_CELLS)  # more than the limit, since some may be excluded
    return [_matrix_variables(dict(zip(axes, row, strict=True))) for row in rows]


def _axis_of(variable: str) -> str:
    _matrix, axis, *_ = variable.split(".")
    return axis


def _matrix_variables(entry: object) -> Variables:
    variables: Variables = {}
    for key, value in table(entry).items():
        for inner_key, inner_value in table(value).items():
            if isinstance(inner_value, str):
                variables[f"matrix.{key}.{inner_key}"] = inner_value
        text = " ".join(strings(value))
        if not text and value != "":  # a table has no text, but is truthy
            text = "true"
        variables[f"matrix.{key}"] = text
    return variables


def command_for_uses(step: dict[str, object]) -> str:
    """A shell command that stands for a `uses` step which calls a local file, or checks out other code.

    It is empty for any other action.
    """
    action = "".join(strings(step["uses"]))
    inputs = table(step, "with")
    if action.startswith("./"):
        return _local_call(action, inputs)
    ref = "".join(strings(inputs.get("ref")))
    is_other_code = ref and ("${{" not in ref or re.search("base|default_branch", ref))
    replaces_work_tree = action.startswith("actions/checkout") and not inputs.keys() & {"path", "repository"}
    if is_other_code and replaces_work_tree:
        return f"git checkout {ref}"
    return ""


def _local_call(action: str, inputs: dict[str, object]) -> str:
    """Each input is assigned to the placeholder that the called file's `${{ inputs.name }}` becomes."""
    assignments = []
    for name, value in inputs.items():
        variable = unknown_word(f"inputs.{name}").removeprefix("$")
        text = " ".join(strings(value))
        assignments.append(f"{variable}={shlex.quote(text)}")
    if not action.endswith((".yml", ".yaml")):
        action += "/action.yml"
    return " ".join([*assignments, action])
