"""What is particular to GitHub's workflows: triggers and matrices."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, product
from typing import Any

from auditor.harness.ci.context import NEVER
from auditor.harness.ci.expressions import Variables
from auditor.harness.ci.yaml_values import strings
from auditor.project.documents import table

MAX_CELLS = 256  # GitHub's own limit
IF_CALLED = "only if a workflow calls it"

_BEFORE_MERGE = {"pull_request", "pull_request_target", "merge_group"}


def trigger_conditions(on: Any, code: tuple[str, ...]) -> Iterator[str]:
    """When a workflow runs for a change to `code`. Nightly and release workflows don't decide whether one lands."""
    events = table(on) or dict.fromkeys(strings(on))
    event = next((name for name in events if name in _BEFORE_MERGE), "push")
    filters = table(events, event)
    if event not in events or ("tags" in filters and "branches" not in filters):
        yield IF_CALLED if "workflow_call" in events or not events else NEVER  # an action has no events
        return
    branches = strings(filters.get("branches", "**"))
    if event == "push" and branches != ["**"]:
        yield "pushes only, not pull requests"
    if not any(fnmatchcase(name, pattern) for name in ("main", "master") for pattern in branches):
        yield f"branches {', '.join(branches)}"
    if "synchronize" not in strings(filters.get("types", "synchronize")):
        yield f"events {', '.join(strings(filters['types']))}"
    patterns = strings(filters.get("paths", "**")) + ["!" + each for each in strings(filters.get("paths-ignore"))]
    for path in code if patterns != ["**"] else ():
        matching = [each for each in patterns if fnmatchcase(path, each.lstrip("!").replace("**/", "*"))]
        if not matching or matching[-1].startswith("!"):
            yield f"not for changes in {path.partition('/')[0]}"


def matrix_cells(matrix: dict[str, Any]) -> list[Variables]:
    """The jobs that a matrix makes, by GitHub's rules for `exclude` and `include`."""
    if not matrix or not all(isinstance(values, list) for values in matrix.values()):
        return [{}]
    axes = {key: values for key, values in matrix.items() if key not in ("include", "exclude")}
    rows = islice(product(*axes.values()), 4 * MAX_CELLS if axes else 0)
    excluded = [_facts(entry).items() for entry in matrix.get("exclude", ())[:MAX_CELLS]]
    cells = [_facts(dict(zip(axes, row, strict=True))) for row in rows]
    cells = [cell for cell in cells if not any(entry <= cell.items() for entry in excluded)]
    added = []
    for entry in map(_facts, matrix.get("include", ())[:MAX_CELLS]):
        fixed = {(name, value) for name, value in entry.items() if name.split(".")[1] in axes}
        matching = [cell for cell in cells if fixed <= cell.items()]
        for cell in matching:
            cell |= entry
        added += [] if matching else [entry]
    return [cell | {"matrix.": ""} for cell in (cells + added)[:MAX_CELLS]]


def _facts(entry: Any) -> Variables:
    facts: Variables = {}
    for key, value in table(entry).items():
        facts |= {f"matrix.{key}.{inner}": each for inner, each in table(value).items() if isinstance(each, str)}
        facts[f"matrix.{key}"] = " ".join(strings(value)) or ("" if value == "" else "true")
    return facts
