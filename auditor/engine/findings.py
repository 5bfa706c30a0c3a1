"""Running the rules: the one place where findings are filtered, merged, approved and ordered."""

from collections.abc import Collection, Iterable
from functools import partial

from msgspec.structs import replace

from auditor.engine.adaptations import with_adaptations_folded
from auditor.engine.approving import CheckFindings, with_approvals
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.registry import all_rules

_GRAVEST_FIRST = ("error", "warning", "note")


def collect_findings(audit: Audit, scopes: Collection[str]) -> list[Finding]:
    checked = partial(_without_a_run, audit.patch) if audit.run else None
    return approved_and_sorted(audit.patch, _run_rules(audit, scopes), checked)


def approved_and_sorted(patch: Patch, findings: list[Finding], checked: CheckFindings | None = None) -> list[Finding]:
    return sorted(with_approvals(patch, _folded(patch, findings), checked), key=_sort_key)


def _without_a_run(patch: Patch) -> list[Finding]:
    return _folded(patch, _run_rules(Audit(patch), ("code",)))


def _folded(patch: Patch, findings: list[Finding]) -> list[Finding]:
    """In order, so that the same finding takes in an edit however the findings were gathered."""
    return with_adaptations_folded(patch, sorted(findings, key=lambda each: _sort_key(replace(each, approved=False))))


def _run_rules(audit: Audit, scopes: Collection[str]) -> list[Finding]:
    patch = audit.patch
    found = [
        finding
        for rule in all_rules().values()
        if rule.scope in scopes
        for finding in rule.check(audit)
        # `exclude` is for code. It must not switch off the guard on the records by matching their names.
        if rule.scope == "records" or not _is_left_out(patch, finding)
    ]
    return _merge(_without_duplicates_of_drift(patch, found))


def _is_left_out(patch: Patch, finding: Finding) -> bool:
    return finding.path is not None and (patch.policy.excludes(finding.path) or finding.path in patch.unreadable)


def _without_duplicates_of_drift(patch: Patch, findings: list[Finding]) -> list[Finding]:
    """An edit to a sealed set is also an edit to a test's data, and the finding about the seal says it better."""
    drifted = {each.path for each in findings if each.rule == "fixture-drift" and each.severity != "note"}
    if not drifted:
        return findings
    sets = tuple(f"{prop.ledger.fixture_set}/" for prop in patch.properties if prop.path in drifted)
    return [each for each in findings if each.rule != "expectation-rewritten" or not f"{each.path}/".startswith(sets)]


def _merge(findings: Iterable[Finding]) -> list[Finding]:
    """Findings that say the same thing about the same place become one, with all their tests."""
    causes: dict[object, list[Finding]] = {}
    for each in findings:
        cause = (each.rule, each.severity, each.path, each.field, each.message, each.before, each.after)
        causes.setdefault(cause, []).append(each)
    return [alike[0] if len(alike) == 1 else _as_one(alike) for alike in causes.values()]


def _as_one(alike: list[Finding]) -> Finding:
    first = min(alike, key=_sort_key)
    prints = sorted({finding.fingerprint for finding in alike})
    return replace(
        first,
        tests=tuple(sorted({test for finding in alike for test in finding.tests})),
        evidence=tuple(dict.fromkeys(line for finding in sorted(alike, key=_sort_key) for line in finding.evidence)),
        fingerprint=prints[0] if len(prints) == 1 else fingerprint(first.rule, first.path or "", prints),
        parts=first.parts if len(prints) == 1 else tuple(prints),
    )


def _sort_key(finding: Finding) -> tuple[object, ...]:
    severity = _GRAVEST_FIRST.index(finding.severity)
    return finding.approved, severity, finding.rule, finding.path or "", finding.line or 0, finding.message
