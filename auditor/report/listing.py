"""Changed lines with their evidence, and the assertions that vouch for them, laid out like a compiler's excerpt."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from auditor.engine.finding import Assertion, Finding, SourceLine
from auditor.engine.result import BreakRow, StatementRow
from auditor.report.safe import printable
from auditor.report.wording import EVIDENCE, LONGEST_LINE, clip, count, is_weak

_REMARK = "      = "
_LONGEST_BREAK = 60  # characters on either side


def statements_of(finding: Finding, statements: Iterable[StatementRow]) -> list[StatementRow]:
    """The statements whose lack of evidence a finding is about."""
    symbols = set(finding.symbols)
    return [row for row in statements if row.symbol in symbols and is_weak(row)] if symbols else []


def changed_lines(statements: Sequence[StatementRow], limit: int, *, named: bool = False) -> list[str]:
    """The weakest statements that fit in about `limit` lines, in source order. `named`: the reader knows the symbol."""
    if not statements:
        return []
    has_headings = not named or len({row.symbol for row in statements}) > 1
    # Every statement takes a line at least, and a huge patch must not be laid out over and over.
    shown = sorted(statements, key=_urgency)[: max(limit, 1)]
    lines = list(_laid_out(shown, has_headings, limit))
    while len(lines) > limit and len(shown) > 1:
        shown.pop()
        lines = list(_laid_out(shown, has_headings, limit))
    if len(shown) < len(statements):
        lines.append(f"    ... {count(len(statements) - len(shown), 'more statement')}")
    return [_safe(line) for line in lines]


def assertion_lines(assertions: Sequence[Assertion], limit: int) -> list[str]:
    """The likeliest assertions that fit in about `limit` lines, under the names of their tests."""
    shown: dict[str, list[SourceLine]] = {}
    for assertion in assertions:
        taken = sum(1 + len(quoted) for quoted in shown.values())
        if shown and taken + len(assertion.lines) + (assertion.test not in shown) > limit:
            continue
        shown.setdefault(assertion.test, []).extend(assertion.lines[:limit])
    lines = []
    for test, quoted in shown.items():
        margin = _margin(quoted)
        lines += [f"vouched for by {test}", *(_numbered(" ", line, margin) for line in sorted(set(quoted)))]
    return [_safe(line) for line in lines]


def _urgency(row: StatementRow) -> tuple[int, bool]:
    return EVIDENCE.index(row.evidence), not row.unnoticed


def _laid_out(statements: Iterable[StatementRow], has_headings: bool, limit: int) -> Iterator[str]:
    """Neighbours with the same evidence share one remark, below them."""
    by_symbol: dict[tuple[str, str], list[StatementRow]] = {}
    for row in sorted(statements, key=lambda row: (row.path, row.line)):
        by_symbol.setdefault((row.path, row.symbol), []).append(row)
    margins = {key: _margin(line for row in rows for line in row.lines) for key, rows in by_symbol.items()}
    previous = None
    for remark, neighbours in groupby(chain.from_iterable(by_symbol.values()), key=_remark):
        quoted: set[tuple[str, str]] = set()  # Several defaults stand on one line.
        for row in neighbours:
            if has_headings and (heading := _heading(row, previous)):
                yield heading
            previous = row
            sign = "-" if row.change == "deleted" else "+"
            lines = [_numbered(sign, line, margins[row.path, row.symbol]) for line in row.lines[: max(limit - 2, 2)]]
            yield from (line for line in lines if (row.path, line) not in quoted)
            quoted.update((row.path, line) for line in lines)
            yield from (_REMARK + _describe(each, row) for each in row.unnoticed[: max(limit // 8, 1)])
        yield remark


def _heading(row: StatementRow, previous: StatementRow | None) -> str:
    if previous is None or previous.path != row.path:
        return f"in {row.symbol} ({row.path})" if row.lines else f"in {row.path}"
    return f"in {row.symbol}" if previous.symbol != row.symbol else ""


def _remark(row: StatementRow) -> str:
    return f"{_REMARK}{row.evidence}: {row.reason}"


def _describe(unnoticed: BreakRow, row: StatementRow) -> str:
    start = "nobody noticed" if row.evidence == "untested" else "note: another break went unnoticed,"
    original, broken = clip(unnoticed.original, _LONGEST_BREAK), clip(unnoticed.broken, _LONGEST_BREAK)
    return f"{start} `{original}` -> `{broken}`" if broken else f"{start} `{original}` left out"


def _margin(lines: Iterable[SourceLine]) -> int:
    """The indentation that the lines share."""
    texts = [line.text for line in lines if line.text]
    return min((len(text) - len(text.lstrip()) for text in texts), default=0)


def _numbered(sign: str, line: SourceLine, margin: int) -> str:
    return f"{sign}{line.line:>4} | {line.text[margin:]}".rstrip()


def _safe(line: str) -> str:
    return printable(clip(line.expandtabs(4), LONGEST_LINE))
