"""A history as CSV: one row for each change, newest first."""

import csv
import io
from collections.abc import Callable

from auditor.history.result import Change, History
from auditor.report.history.summary import open_rules
from auditor.report.safe import spreadsheet
from auditor.report.wording import standing


def _counter(kind: str) -> Callable[[Change], int]:
    return lambda change: sum(standing(finding) == kind for finding in change.findings)


COLUMNS: dict[str, Callable[[Change], object]] = {
    "head": lambda change: change.head,
    "base": lambda change: change.base,
    "date": lambda change: change.date.isoformat(),
    "pull_request": lambda change: change.pull_request,
    "author": lambda change: change.author,
    "agents": lambda change: " | ".join(change.agents),
    "processes": lambda change: " | ".join(change.processes),
    "subject": lambda change: change.subject,
    "verdict": lambda change: change.verdict,
    "rules": lambda change: " | ".join(open_rules(change)),
    "errors": _counter("error"),
    "warnings": _counter("warning"),
    "notes": _counter("note"),
    "approved": _counter("approved"),
    "symbols": lambda change: len(change.symbols),
    "folders": lambda change: " | ".join(change.folders),
    "remarks": lambda change: " | ".join([*(obstacle.problem for obstacle in change.obstacles), *change.remarks]),
}


def render(history: History) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for change in history.changes:
        values = (column(change) for column in COLUMNS.values())
        writer.writerow(spreadsheet(value) if isinstance(value, str) else value for value in values)
    return sheet.getvalue()
