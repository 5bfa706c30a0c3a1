"""The report as SARIF 2.1.0, for code scanning."""

from urllib.parse import quote

from auditor import __version__
from auditor.engine.finding import Finding
from auditor.engine.obstacle import Obstacle
from auditor.engine.registry import all_rules
from auditor.engine.result import Report
from auditor.engine.rule import Rule
from auditor.report import excerpts, json, wording
from auditor.report.passages import passages_of

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub computes `primaryLocationLineHash` itself, so ours has a key of its own.
FINGERPRINT_KEY = "provenanceAuditor/v1"
MOST_RELATED = 100


def render(report: Report) -> str:
    rules = all_rules()
    indexes = {name: index for index, name in enumerate(rules)}
    driver = {"name": "provenance-auditor", "version": __version__, "rules": list(map(_rule, rules.values()))}
    invocation = {
        "executionSuccessful": report.verdict != "void",
        "exitCode": report.exit_status,
        "toolExecutionNotifications": list(map(_notification, report.obstacles)),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [_result(finding, indexes[finding.rule], report) for finding in wording.by_urgency(report.findings)],
        "properties": {"verdict": report.verdict, "base": report.base, "head": report.head},
    }
    return json.render({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": _message(wording.unwrap(rule.summary)),
        "fullDescription": _message(wording.unwrap(rule.what)),
        "help": _message(f"{wording.unwrap(rule.why)}\n\n{wording.unwrap(rule.fix)}"),
    }


def _result(finding: Finding, rule_index: int, report: Report) -> dict[str, object]:
    line = finding.line or 1
    related = [
        _location(passage.path, passage.first_line, passage.last_line)
        | {"id": number, "message": _message(passage.remark)}
        for number, passage in enumerate(passages_of(finding, report.statements)[:MOST_RELATED], 1)
    ]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity if wording.is_open(finding) else "note",
        "message": _message(excerpts.plain_text(finding, report.statements)),
        "locations": [_location(wording.file_of(finding), line, line)],
        "relatedLocations": related,
        "partialFingerprints": {FINGERPRINT_KEY: finding.fingerprint},
        "suppressions": [{"kind": "external", "status": "accepted"}] if finding.approved else [],
        "properties": {"severity": finding.severity, "tests": finding.tests, "field": finding.field},
    }


def _location(path: str, first_line: int, last_line: int) -> dict[str, object]:
    artifact = {"uri": quote(path, errors="surrogateescape")}
    region = {"startLine": first_line}
    if last_line > first_line:
        region["endLine"] = last_line
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _notification(obstacle: Obstacle) -> dict[str, object]:
    return {"level": "error", "message": _message(wording.with_remedy(obstacle))}


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}
