"""A history as one HTML page that needs nothing else."""

import base64
import hashlib
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader

from auditor import __version__
from auditor.engine.finding import Finding
from auditor.history.result import STOPPED, UNMARKED, Change, History, LifeEvent, Lineage, OpenItem
from auditor.report import excerpts, json, wording
from auditor.report.history import summary
from auditor.report.safe import printable
from auditor.report.summary import MEANINGS

# One sweeping change must not outweigh ten thousand ordinary ones. The JSON report has no limits.
FINDINGS_PER_CHANGE = 25
SYMBOLS_PER_CHANGE = 12
EXCERPT_LINES = 20
SCRIPTS = ("dom.js", "charts.js", "details.js", "tables.js", "main.js")


def render(history: History) -> str:
    style, script = _asset("page.css"), "\n".join(map(_asset, SCRIPTS))
    data = {
        "verdicts": {verdict: MEANINGS[verdict] for verdict in summary.VERDICTS},
        "stopped": STOPPED,
        "unmarked": UNMARKED,
        "changes": list(map(_change, history.changes)),
        "tests": list(map(_test, history.tests)),
        "open": list(map(_open_item, summary.open_items(history))),
    }
    environment = Environment(loader=PackageLoader(__package__, "page"), autoescape=True, keep_trailing_newline=True)
    page = environment.get_template("page.html").render(
        repository=printable(history.repository),
        headline=summary.headline(history),
        scope=printable(summary.scope(history)),
        today=" ".join(summary.today(history)),
        version=__version__,
        # Even if markup slipped through, the browser would run and load nothing but our own two blocks.
        policy=f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        style=style,
        script=script,
        data=json.compact(data).replace("<", "\\u003c"),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _asset(name: str) -> str:
    return (resources.files(__package__) / "page" / name).read_text(encoding="ascii")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _line(text: str) -> str:
    return printable(wording.clip(text, wording.LONGEST_PARAGRAPH))


def _change(change: Change) -> dict[str, Any]:
    symbols = wording.weakest_first(change.symbols)[:SYMBOLS_PER_CHANGE]
    remarks = [*map(wording.with_remedy, change.obstacles), *change.remarks]
    return {
        "commit": change.head,
        "range": [wording.short(change.base), wording.short(change.head)] if change.base else None,
        "date": f"{change.date:%Y-%m-%d}",
        "author": _line(change.author),
        "subject": _line(change.subject),
        "number": change.pull_request,
        "verdict": change.verdict,
        "agents": list(map(_line, change.agents or (UNMARKED,))),
        "processes": list(map(_line, change.processes)),
        "folders": list(map(_line, change.folders)),
        "rules": summary.open_rules(change),
        "remarks": list(map(_line, remarks)),
        "findings": list(map(_finding, wording.by_urgency(change.findings)[:FINDINGS_PER_CHANGE])),
        "findingCount": len(change.findings),
        "symbols": [[_line(row.id), row.evidence, list(map(_line, row.chain))] for row in symbols],
        "symbolCount": len(change.symbols),
    }


def _finding(finding: Finding) -> dict[str, Any]:
    before, after = excerpts.sides(finding, EXCERPT_LINES)
    return {
        "rule": finding.rule,
        "standing": wording.standing(finding),
        "message": _line(finding.message),
        "place": _line(wording.place(finding.path, finding.line)),
        "before": before,
        "after": after,
        "evidence": excerpts.evidence_lines(finding, EXCERPT_LINES),
        "tests": _line(wording.some(finding.tests, 5)),
    }


def _event(event: LifeEvent | None) -> dict[str, str] | None:
    if event is None:
        return None
    who = _line(", ".join([event.author, *event.agents]))
    return {
        "commit": wording.short(event.commit),
        "date": f"{event.date:%Y-%m-%d}",
        "who": who,
        "detail": _line(event.detail),
    }


def _test(test: Lineage) -> dict[str, Any]:
    return {
        "id": _line(test.id),
        "born": _event(test.born),
        "withCode": test.born_with_code,
        "changed": _event(test.last_changed),
        "weakened": list(map(_event, test.weakened)),
        "formerly": list(map(_line, test.former_ids)),
    }


def _open_item(item: OpenItem) -> dict[str, Any]:
    kind = summary.OPEN_KINDS[item.kind]
    return {"kind": kind, "subject": _line(item.subject), "detail": _line(item.detail), "since": _event(item.since)}
