"""Choosing one cell of a GitHub job's matrix."""

import itertools
import re
from collections.abc import Mapping

from auditor.services.jobs.installation import DEFAULT_PYTHON, Keys

OTHER_SYSTEMS = re.compile("windows|macos", re.IGNORECASE)
_NOT_TESTS = re.compile(r"\b(lint\w*|docs|style|typ(es?|ing)|mypy)\b")
_MOST_CELLS = 1000


def usual_cell(matrix: Mapping[str, list[object]]) -> Keys:
    """The cell that tests on Linux, with a released CPython nearest to the default."""
    axes = {name: values for name, values in matrix.items() if name not in ("include", "exclude")}
    included, excluded = (
        [each for each in matrix.get(key, ()) if isinstance(each, dict)] for key in ("include", "exclude")
    )
    if not axes:
        return max(included, key=_preference, default={})
    product = itertools.islice(itertools.product(*axes.values()), _MOST_CELLS)
    cells = [dict(zip(axes, values, strict=True)) for values in product]
    kept = [cell for cell in cells if not any(_agrees(cell, each) for each in excluded)]
    cell = max(kept, key=_preference, default={})
    for extra in included:
        if _agrees(cell, extra):
            cell = extra | cell
    return cell


def _agrees(cell: Keys, entry: Keys) -> bool:
    return all(cell[name] == value for name, value in entry.items() if name in cell)


def _preference(cell: Keys) -> tuple[bool, bool, int]:
    _, usual = DEFAULT_PYTHON.split(".")
    versions = (re.fullmatch(r"3\.(?P<minor>\d+)(\.\d+)?", str(value)) for name, value in cell.items() if "py" in name)
    distance = min((abs(int(version["minor"]) - int(usual)) for version in versions if version), default=100)
    return not OTHER_SYSTEMS.search(str(cell)), not _NOT_TESTS.search(str([*cell.values()])), -distance
