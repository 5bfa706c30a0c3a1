"""The report as GitLab Code Quality entries."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from auditor.engine.finding import fingerprint
from auditor.engine.result import Report
from auditor.report import json, wording
from auditor.report.passages import passages_of
from auditor.report.safe import printable

SEVERITIES = {"error": "critical", "warning": "major", "note": "info", "approved": "info"}


class _Entry(Struct):
    check_name: str
    description: str
    fingerprint: str
    severity: str
    location: dict[str, object]


def render(report: Report) -> str:
    entries = list(_entries(report))
    # GitLab shows one entry for each fingerprint, so a repeat needs a name of its own.
    seen: Counter[str] = Counter()
    for entry in entries:
        name = entry.fingerprint
        seen[name] += 1
        if seen[name] > 1:
            entry.fingerprint = f"{name}-{seen[name]}"
    return json.render(entries)


def _entries(report: Report) -> Iterator[_Entry]:
    for obstacle in report.obstacles:
        description, name = wording.with_remedy(obstacle), fingerprint("void", obstacle.problem)
        yield _entry("void", description, name, "blocker", obstacle.path or ".", None)
    for finding in wording.by_urgency(report.findings):
        description = f"{'Approved: ' if finding.approved else ''}{finding.message} {finding.remedy}"
        severity = SEVERITIES[wording.standing(finding)]
        yield _entry(finding.rule, description, finding.fingerprint, severity, wording.file_of(finding), finding.line)
        if not wording.is_open(finding):
            continue
        for passage in passages_of(finding, report.statements):
            if not passage.starts_at(finding):
                yield _entry(
                    finding.rule, passage.remark, finding.fingerprint, "minor", passage.path, passage.first_line
                )


def _entry(rule: str, description: str, name: str, severity: str, path: str, line: int | None) -> _Entry:
    return _Entry(rule, printable(description), name, severity, {"path": path, "lines": {"begin": line or 1}})
