"""What the page's script is given. It is whole, so that search finds everything; the script shows a part at a time."""

import sys
import textwrap
from collections.abc import Iterable, Sequence

from auditor.engine.finding import Finding
from auditor.history.record import folder_name
from auditor.history.result import (
    STOPPED,
    UNMARKED,
    Change,
    FileEvidence,
    History,
    LifeEvent,
    Lineage,
    LostCheck,
    OpenItem,
)
from auditor.report import excerpts, wording
from auditor.report.history import summary
from auditor.report.safe import printable, printable_lines
from auditor.report.summary import MEANINGS

Json = dict[str, object]


def page_data(history: History) -> Json:
    return {
        "verdicts": {verdict: MEANINGS[verdict] for verdict in summary.VERDICTS},
        "stopped": STOPPED,
        "unmarked": UNMARKED,
        "fewestToRank": summary.FEWEST_TO_RANK,
        "changes": list(map(_change, history.changes)),
        "tests": list(map(_test, history.tests)),
        "open": list(map(_open_item, summary.open_items(history))),
        "files": list(map(_file, summary.weak_files(history))),
        "folders": [
            {"name": _line(it.name), "total": it.statements, "self-graded": it.self_graded, "untested": it.untested}
            for it in history.own_word
            if it.files
        ],
    }


def _line(text: str) -> str:
    return printable(wording.clip(text, wording.LONGEST_PARAGRAPH))


def _each(texts: Iterable[str]) -> list[str]:
    return list(map(_line, texts))


def _source(text: str | None) -> list[str]:
    return _each(printable_lines(textwrap.dedent(text).strip("\n"))) if text else []


def _change(change: Change) -> Json:
    losses: dict[str, list[LostCheck]] = {}
    for loss in change.losses:
        losses.setdefault(loss.finding, []).append(loss)
    return {
        "commit": change.head,
        "range": [wording.short(change.base), wording.short(change.head)] if change.base else None,
        "date": f"{change.date:%Y-%m-%d}",
        "author": _line(change.author),
        "subject": _line(change.subject),
        "number": change.pull_request,
        "verdict": change.verdict,
        "counts": change.counts_in_shares,
        "agents": _each(change.agents or (UNMARKED,)),
        "processes": _each(change.processes),
        "folders": _each(change.production_folders),
        "rules": summary.open_rules(change),
        "remarks": _each([*map(wording.with_remedy, change.obstacles), *change.remarks]),
        "findings": [
            _finding(it, change, losses.get(it.fingerprint, [])) for it in wording.by_urgency(change.findings)
        ],
        "symbols": [
            {"name": _line(row.id), "evidence": row.evidence, "chain": _each(row.chain)}
            for row in wording.weakest_first(change.symbols)
        ],
    }


def _finding(finding: Finding, change: Change, losses: Sequence[LostCheck]) -> Json:
    """Where each test has a row of its own, those take the place of the finding's quotes of a few."""
    told = {loss.test for loss in losses}
    lines = excerpts.source_lines(finding, change.statements, sys.maxsize)
    lines += _source("\n".join(finding.evidence)) + excerpts.adaptation_lines(finding, sys.maxsize)
    is_told_in_rows = len(losses) > 1
    return {
        "rule": finding.rule,
        "standing": wording.standing(finding),
        "message": _line(finding.message),
        "remedy": _line(finding.remedy),
        "place": _line(wording.place(finding.path, finding.line)),
        "before": [] if losses else _source(finding.before),
        "after": [] if losses else _source(finding.after),
        "lines": [] if is_told_in_rows else lines,
        "losses": list(map(_loss, losses)),
        "tests": _each(test for test in finding.tests if test not in told and test not in finding.message),
    }


def _loss(loss: LostCheck) -> Json:
    is_repeated = loss.check is not None and (loss.before or "").split() == loss.check.split()
    is_only_absence = loss.check is not None and not loss.after and (loss.before or "").strip() in loss.check
    return {
        "test": _line(loss.test),
        "isCertain": loss.severity == "error",
        "detail": _line(loss.detail),
        "place": _line(wording.place(loss.path, loss.line)),
        "check": _source(loss.check),
        "before": [] if is_repeated or is_only_absence or loss.rule == "test-removed" else _source(loss.before),
        "after": _source(loss.after),
    }


def _event(event: LifeEvent | None) -> Json | None:
    if event is None:
        return None
    return {
        "kind": event.kind,
        "commit": event.commit,
        "date": f"{event.date:%Y-%m-%d}",
        "who": _line(", ".join([event.author, *event.agents])),
        "detail": _line(event.detail),
        "through": _each(event.through),
        "loss": _loss(event.loss) if event.loss else None,
    }


def _test(test: Lineage) -> Json:
    return {
        "id": _line(test.id),
        "withCode": test.born_with_code,
        "events": list(map(_event, test.events)),
        "isOlder": test.born is None,
        "formerly": _each(test.former_ids),
    }


def _open_item(item: OpenItem) -> Json:
    return {
        "kind": summary.OPEN_KINDS[item.kind],
        "subject": _line(item.subject),
        "place": _line(summary.where(item)),
        "detail": _line(item.detail),
        "reason": _line(item.reason or "none is given") if item.kind in ("skip-not-lifted", "freeze-overdue") else None,
        "remedy": _line(item.remedy),
        "tests": _each(item.tests),
        "since": _event(item.since),
    }


def _file(file: FileEvidence) -> Json:
    return {
        "path": _line(file.path),
        "folder": _line(folder_name(file.path)),
        "total": file.statements,
        "weak": [
            {
                "symbol": _line(it.symbol),
                "line": it.line,
                "text": _line(it.text),
                "evidence": it.evidence,
                "reason": _line(it.reason),
                "commit": it.commit,
            }
            for it in file.weak
        ],
    }
