"""The report as GitLab Code Quality entries."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from auditor.engine.finding import fingerprint
from auditor.engine.result import Report
from auditor.report import json, wording
from auditor.report.safe import printable

SEVERITIES = {"error": "critical", "warning": "major", "note": "info", "approved": "info"}


def render(report: Report) -> str:
    entries = list(_entries(report))
    # GitLab shows one entry for each fingerprint, so a repeat needs a name of its own.
    seen: Counter[str] = Counter()
    for entry in entries:
        name = entry["fingerprint"]
        seen[name] += 1
        if seen[name] > 1:
            entry["fingerprint"] = f"{name}-{seen[name]}"
    return json.render(entries)


def _entries(report: Report) -> Iterator[dict[str, Any]]:
    for obstacle in report.obstacles:
        description, name = wording.with_remedy(obstacle), fingerprint("void", obstacle.problem)
        yield _entry("void", description, name, "blocker", obstacle.path or ".", None)
    for finding in wording.by_urgency(report.findings):
        description = f"{'Approved: ' if finding.approved else ''}{finding.message} {finding.remedy}"
        severity = SEVERITIES[wording.standing(finding)]
        yield _entry(finding.rule, description, finding.fingerprint, severity, wording.file_of(finding), finding.line)


def _entry(rule: str, description: str, name: str, severity: str, path: str, line: int | None) -> dict[str, Any]:
    return {
        "check_name": rule,
        "description": printable(description),
        "fingerprint": name,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line or 1}},
    }
