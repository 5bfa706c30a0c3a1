"""The terminal report with every finding, test name and symbol."""

import sys

from auditor.engine.result import Report
from auditor.report.text import Limits, render_within


def render(report: Report) -> str:
    every = sys.maxsize
    return render_within(report, Limits(findings=every, lines=every, rows=every, names=every, notes_in_full=True))
