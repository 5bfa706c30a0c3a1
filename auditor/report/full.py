"""The terminal report with every finding, changed line, test name and symbol."""

import sys

from auditor.engine.result import Report
from auditor.report.text import Limits, render_within


def render(report: Report) -> str:
    every = sys.maxsize
    limits = Limits(findings=every, lines=every, other_lines=every, rows=every, names=every, in_full=True)
    return render_within(report, limits)
