"""The checks that didn't survive a patch, as findings: one for each cause."""

import textwrap
from collections.abc import Iterator

from auditor.engine.finding import Finding, Severity, fingerprint, usual_action
from auditor.engine.patch import Patch
from auditor.survival.model import Loss
from auditor.survival.reasons import LossKind

_IF_INTENDED = "Approve if this was meant. Otherwise the test has to be restored."
_BRIEF = 90
_LISTED = 5  # other changes shown under a finding's own before and after


def loss_findings(patch: Patch, rule: str, kind: LossKind, remedy: str) -> Iterator[Finding]:
    groups: dict[tuple[Severity, str, str, bool], list[Loss]] = {}
    for loss in (loss for loss in patch.survival.losses if loss.kind == kind):
        level = _severity(patch, loss)
        groups.setdefault((level, loss.path, loss.detail, loss.subject_gone), []).append(loss)
    for (level, path, detail, subject_gone), losses in groups.items():
        first = losses[0]
        tests = tuple(dict.fromkeys(test for loss in losses for test in loss.tests))
        yield Finding(
            rule=rule,
            severity=level,
            action=usual_action(level),
            message=f"{_subject(tests)} {detail}{_excuse(patch, subject_gone)}.",
            remedy={"error": remedy, "warning": _IF_INTENDED, "note": "Nothing to do."}[level],
            path=path,
            line=patch.line(path, first.qualname, first.part or first.statement),
            tests=tests,
            before=first.before,
            after=first.after,
            evidence=tuple(_other_changes(losses)[:_LISTED]),
            fingerprint=fingerprint(rule, path, sorted((loss.tests[:1], loss.content) for loss in losses)),
        )


def _severity(patch: Patch, loss: Loss) -> Severity:
    if loss.subject_gone or patch.reverted:
        return "note"
    return "error" if loss.certain else "warning"


def _excuse(patch: Patch, subject_gone: bool) -> str:
    if patch.reverted:
        return ", in an exact revert of a change on the target"
    return ", along with the code that it checked" if subject_gone else ""


def _subject(tests: tuple[str, ...]) -> str:
    first, *others = tests
    if not others:
        return first
    noun = "test" if len(others) == 1 else "tests"
    return f"{first}, like {len(others)} other {noun},"


def _one_line(loss: Loss) -> str:
    *_, test_name = loss.tests[0].split("::")
    sides = [textwrap.shorten(text, _BRIEF, placeholder=" ...") for text in (loss.before, loss.after) if text]
    return f"{test_name}: {' -> '.join(sides)}"


def _other_changes(losses: list[Loss]) -> list[str]:
    distinct = {(loss.before, loss.after): loss for loss in reversed(losses)}
    del distinct[losses[0].before, losses[0].after]
    return [_one_line(loss) for loss in reversed(distinct.values())]
