"""The report as GitHub Actions workflow commands, which become annotations."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.engine.result import Report
from auditor.report import excerpts, summary, wording
from auditor.report.passages import passages_of
from auditor.report.safe import workflow_data, workflow_property

PER_LEVEL = 10  # GitHub silently drops the rest of a step's annotations


class Annotation(NamedTuple):
    level: str
    title: str
    message: str
    file: str | None = None
    line: int | None = None
    last_line: int | None = None


def render(report: Report) -> str:
    annotations = list(_annotations(report))
    shown = []
    for level in ("error", "warning", "notice"):
        group = [annotation for annotation in annotations if annotation.level == level]
        if len(group) > PER_LEVEL:
            rest = f"{len(group) - PER_LEVEL + 1:,} more are not annotated. See the summary or the JSON report."
            group[PER_LEVEL - 1 :] = [Annotation(level, "More findings", rest)]
        shown += group
    return "".join(map(_command, shown))


def _annotations(report: Report) -> Iterator[Annotation]:
    lead = f"{summary.headline(report)} {summary.next_step(report)}"
    yield Annotation("error" if report.exit_status else "notice", "Provenance audit", lead)
    for obstacle in report.obstacles:
        yield Annotation("error", "void", f"{obstacle.problem}\n{obstacle.remedy}", obstacle.path)
    more_lines = []
    for finding in wording.by_urgency(report.findings):
        level = finding.severity if wording.is_open(finding) else "notice"
        title = f"{finding.rule} (approved)" if finding.approved else finding.rule
        annotation = Annotation(
            level, title, excerpts.plain_text(finding, report.statements), finding.path, finding.line
        )
        for passage in passages_of(finding, report.statements) if wording.is_open(finding) else ():
            if passage.starts_at(finding) and annotation.last_line is None:
                annotation = annotation._replace(last_line=passage.last_line)
            else:
                place = (passage.path, passage.first_line, passage.last_line)
                more_lines.append(Annotation(level, title, passage.excerpt, *place))
        yield annotation
    yield from more_lines  # last, so that one finding's lines can't crowd out another finding


def _command(annotation: Annotation) -> str:
    properties = {"title": annotation.title, "file": annotation.file, "line": annotation.line}
    if annotation.last_line != annotation.line:
        properties["endLine"] = annotation.last_line
    listed = ",".join(f"{name}={workflow_property(str(value))}" for name, value in properties.items() if value)
    return f"::{annotation.level} {listed}::{workflow_data(annotation.message)}\n"
