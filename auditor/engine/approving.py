"""Which findings are approved, and how far an approval of what `check` found carries under `verify`."""

from collections.abc import Callable, Sequence, Set

from msgspec.structs import replace

from auditor.engine.adaptations import with_adaptations_apart
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.run_findings import production_change
from auditor.records.approvals import signed_approvals

CheckFindings = Callable[[], Sequence[Finding]]  # gives what `check` finds in the same patch

# Whoever accepts one of these edits expects the old test to fail.
_REPLACES_TEST = ("expectation-rewritten", "test-removed")
# These are offered as harmless, so a failure of the old test is news.
_BLUNTS_TEST = ("check-weakened", "test-disabled")
# For each rule about evidence, the rules whose approval accepted as little evidence, or less.
_ACCEPTED_BY = {"self-graded": ("self-graded", "untested-change"), "untested-change": ("untested-change",)}


def with_approvals(patch: Patch, findings: Sequence[Finding], checked: CheckFindings | None) -> list[Finding]:
    """Decides `approved` afresh, whatever the findings say. `checked` is for findings that come from a run."""
    wanted = {finding.fingerprint for finding in findings if finding.severity != "note"}
    given = {each.strip().lower() for each in patch.options.approve}
    if patch.options.approve_all:
        given = wanted
    elif wanted - given:  # Checking signatures starts processes, so it comes last.
        given |= signed_approvals(patch.repo, patch.revisions, patch.policy)
    judged = [replace(each, approved=_is_listed(each, given)) for each in findings]
    if patch.options.approve_warnings:
        judged = [replace(each, approved=each.approved or each.severity == "warning") for each in judged]
    if not (checked and given and wanted - given):
        return judged
    static = checked()
    return [replace(each, approved=each.approved or _follows(patch, each, static, given)) for each in judged]


def failure_fingerprint(patch: Patch, edit: Finding) -> str | None:
    """Stands for "the tests that this edit replaces may fail on this code". It lapses with the edit or the code."""
    if edit.rule not in _REPLACES_TEST or not patch.symbols:
        return None
    return fingerprint("voter-failed", edit.fingerprint, production_change(patch))


def _is_listed(finding: Finding, given: Set[str]) -> bool:
    if finding.severity == "note":
        return False
    return finding.fingerprint in given or (bool(finding.parts) and given >= set(finding.parts))


def _follows(patch: Patch, finding: Finding, static: Sequence[Finding], given: Set[str]) -> bool:
    """Whether a finding of `verify` says only what the reviewer has accepted."""
    # A run may show an edit to old tests within another finding than `check` did, or apart from any.
    pieces = given | {piece for each in static if _is_listed(each, given) for piece in each.pieces}
    if finding.rule == "voter-failed":
        return set(finding.tests) <= _allowed_to_fail(patch, with_adaptations_apart(static), pieces)
    if finding.follows:
        return _is_listed(finding, pieces)
    if finding.rule in _ACCEPTED_BY and all(_is_listed(each, pieces) for each in finding.adaptations):
        accepted = [each for each in static if each.rule in _ACCEPTED_BY[finding.rule] and _is_listed(each, given)]
        return bool(accepted) and set(finding.symbols) <= {symbol for each in accepted for symbol in each.symbols}
    return False


def _allowed_to_fail(patch: Patch, static: Sequence[Finding], given: Set[str]) -> set[str]:
    """The old tests whose every edit was approved, together with its failure."""
    allowed: set[str] = set()
    refused: set[str] = set()
    for edit in static:
        if edit.severity == "note" or edit.rule not in (*_REPLACES_TEST, *_BLUNTS_TEST):
            continue
        if _is_listed(edit, given) and failure_fingerprint(patch, edit) in given:
            allowed.update(edit.tests)
        else:
            refused.update(edit.tests)
    return allowed - refused
