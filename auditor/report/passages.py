"""The runs of changed lines that lack evidence, for the formats that mark lines in a diff."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.engine.finding import Finding
from auditor.engine.result import StatementRow
from auditor.report import listing

_QUOTED_LINES = 12


class Passage(Struct):
    """Neighbouring statements of one symbol that lack evidence for the same reason."""

    path: str
    first_line: int
    last_line: int
    statements: list[StatementRow]

    @property
    def remark(self) -> str:
        first, *_ = self.statements
        return f"{first.evidence}: {first.reason}"

    @property
    def excerpt(self) -> str:
        return "\n".join(listing.changed_lines(self.statements, _QUOTED_LINES, named=True))

    def starts_at(self, finding: Finding) -> bool:
        return (self.path, self.first_line) == (finding.path, finding.line)


def passages_of(finding: Finding, statements: Sequence[StatementRow]) -> list[Passage]:
    """A deleted statement or a data file has no line at head to mark."""
    rows = [row for row in listing.statements_of(finding, statements) if row.line and row.change != "deleted"]
    passages: list[Passage] = []
    current = None
    for row in sorted(rows, key=lambda row: (row.path, row.line)):
        if current is None or not _continues(current, row):
            current = Passage(row.path, row.line, row.line, [])
            passages.append(current)
        current.statements.append(row)
        current.last_line = max(current.last_line, row.line, *(quoted.line for quoted in row.lines))
    return passages


def _continues(passage: Passage, row: StatementRow) -> bool:
    first, *_ = passage.statements
    is_alike = (row.path, row.symbol, row.evidence, row.reason) == (
        first.path,
        first.symbol,
        first.evidence,
        first.reason,
    )
    return is_alike and row.line <= passage.last_line + 1
