"""A change's findings, told test by test. The tests of one finding may have lost different things."""

from collections.abc import Iterator, Sequence

from auditor.collect.collector import Test
from auditor.engine.finding import Finding
from auditor.engine.loss_findings import line_of
from auditor.engine.patch import Patch
from auditor.history.record import Setback
from auditor.history.result import LostCheck
from auditor.history.source import quote_definition, quote_statements
from auditor.survival.explain.blame import statements_at
from auditor.survival.model import Loss
from auditor.survival.quoting import quote
from auditor.survival.reasons import LossKind
from auditor.symbolic.trace import Site
from auditor.syntax.encoding import digest

_RULES: dict[LossKind, str] = {
    "disabled": "test-disabled",
    "removed": "test-removed",
    "weakened": "check-weakened",
    "rewritten": "expectation-rewritten",
}


def find_setbacks(patch: Patch, findings: Sequence[Finding]) -> list[Setback]:
    """In an order that doesn't depend on where in a file anything stands."""
    return sorted(_setbacks(patch, findings), key=lambda each: (each.loss.message, each.loss.rule, each.sites))


def site_digest(site: Site) -> str:
    """Names an assertion among those of one version of one test."""
    return digest(tuple(statements_at(site)))


def _setbacks(patch: Patch, findings: Sequence[Finding]) -> Iterator[Setback]:
    reporting: dict[tuple[str, str], list[Finding]] = {}
    for finding in (finding for finding in findings if finding.severity != "note"):
        for test_id in finding.tests:
            reporting.setdefault((finding.rule, test_id), []).append(finding)
    for loss in (loss for loss in patch.survival.losses if loss.kind in _RULES and not _is_excused(loss)):
        for test_id in loss.tests:
            if (candidates := reporting.get((_RULES[loss.kind], test_id))) and test_id in patch.base.tests:
                yield _setback(patch, patch.base.tests[test_id], loss, _finding_of(loss, candidates))


def _is_excused(loss: Loss) -> bool:
    return loss.subject_gone or loss.follows_harmlessly


def _finding_of(loss: Loss, candidates: Sequence[Finding]) -> Finding:
    def fit(finding: Finding) -> tuple[bool, bool, bool]:
        return (finding.severity == "error") == loss.certain, loss.detail in finding.message, finding.path == loss.path

    return max(candidates, key=fit)


def _setback(patch: Patch, test: Test, loss: Loss, finding: Finding) -> Setback:
    edit = quote(loss, patch.base, patch.head)
    lost = LostCheck(
        test=test.id,
        finding=finding.fingerprint,
        rule=finding.rule,
        severity=finding.severity if loss.certain else "warning",
        detail=loss.detail,
        path=loss.path,
        line=None if loss.kind == "removed" else edit.line or line_of(patch, loss),
        check=_lost_text(patch, test, loss),
        before=edit.before,
        after=edit.after,
    )
    if loss.kind == "removed":
        return Setback(lost, meaning=patch.base.forms.meaning(test))
    return Setback(lost, tuple(sorted(set(map(site_digest, loss.sites)))) if loss.kind == "weakened" else ())


def _lost_text(patch: Patch, test: Test, loss: Loss) -> str | None:
    if loss.kind not in ("removed", "weakened"):
        return None
    if test.doctest or test.function is None:
        return test.doctest
    if loss.kind == "removed":
        return quote_definition(patch.base, test.function)
    statements = dict.fromkeys(each for site in loss.sites for each in reversed(statements_at(site)))
    return quote_statements(patch.base, test.function, statements) or None
