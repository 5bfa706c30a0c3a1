"""The checks that didn't survive a patch, as findings: one for each cause."""

from collections.abc import Iterator, Sequence

from auditor.engine.audit import Audit
from auditor.engine.excused import is_excused
from auditor.engine.finding import Finding, Severity, fingerprint, usual_action
from auditor.engine.loss_groups import LossGroup, by_cause, group_fingerprint, with_automatic_fixtures
from auditor.engine.patch import Patch
from auditor.engine.quotes import in_effect
from auditor.survival.clipping import Quote
from auditor.survival.model import Loss
from auditor.survival.quoting import quote
from auditor.survival.reasons import LossKind
from auditor.survival.term_diff import excerpts

_IF_INTENDED = "Approve if this was meant. Otherwise the test has to be restored."
_BRIEF = 90
_LISTED_EDITS = 30  # under a finding's own before and after
_LISTED_FILES = 5


def loss_findings(audit: Audit, rule: str, kind: LossKind, remedy: str) -> Iterator[Finding]:
    patch = audit.patch
    for groups in _causes(audit, rule, kind):
        leader = groups[0]
        first, level = leader.first, leader.severity
        losses = [loss for group in groups for loss in group.shown]
        quoted = quote(first, patch.base, patch.head)
        parts = tuple(sorted(group.fingerprint for group in groups)) if len(groups) > 1 else ()
        yield Finding(
            rule=rule,
            severity=level,
            action=usual_action(level),
            message=_message(groups),
            remedy=remedy if level == "error" else _IF_INTENDED,
            path=first.path,
            line=quoted.line or line_of(patch, first),
            tests=_tests(losses),
            before=quoted.before,
            after=quoted.after,
            evidence=(*_in_effect(first, quoted), *_other_changes(patch, losses), *_other_files(losses)),
            fingerprint=fingerprint(rule, "", parts) if parts else leader.fingerprint,
            parts=parts,
            follows=_followed(patch, losses) if all(group.is_adaptation for group in groups) else (),
        )


def line_of(patch: Patch, loss: Loss) -> int | None:
    """That of the edited part, or else of its statement, or else of its definition."""
    definition = patch.line(loss.path, loss.qualname)
    lines = (patch.line(loss.path, loss.qualname, node) for node in (loss.part, loss.statement) if node)
    return next((line for line in lines if line != definition), definition)


def _causes(audit: Audit, rule: str, kind: LossKind) -> list[list[LossGroup]]:
    """One edit may cause losses of several kinds. Only the leading group's rule reports it."""
    patch = audit.patch
    if kind not in ("harness", "rewritten", "weakened"):
        return by_cause(patch, list(_groups(audit, rule, kind)))
    automatic = by_cause(patch, list(_groups(audit, "harness-changed", "harness")))
    automatic, rewritten = with_automatic_fixtures(automatic, _groups(audit, "expectation-rewritten", "rewritten"))
    if kind == "harness":
        return automatic
    weakened = list(_groups(audit, "check-weakened", "weakened"))
    reworked = [group for group in weakened if group.is_reworked]
    gathered = by_cause(patch, [*rewritten, *reworked])
    with_rewrites = [groups for groups in gathered if not all(group.is_reworked for group in groups)]
    led = [[leader, *others] for leader, *others in with_rewrites if leader.first.kind == kind]
    if kind == "rewritten":
        return led
    taken = {id(group) for groups in with_rewrites for group in groups}
    return led + by_cause(patch, [group for group in weakened if id(group) not in taken])


def _groups(audit: Audit, rule: str, kind: LossKind) -> Iterator[LossGroup]:
    alike: dict[tuple[Severity, str, str], list[Loss]] = {}
    survival = audit.patch.survival
    for loss in (loss for loss in (*survival.losses, *survival.moot) if loss.kind == kind):
        if not is_excused(audit.patch, loss):  # `test-removed` shows all of those as one warning.
            alike.setdefault(("error" if loss.certain else "warning", loss.path, loss.detail), []).append(loss)
    for (level, path, _), losses in alike.items():
        if shown := [loss for loss in losses if not _is_harmless(audit, loss)]:
            shown.sort(key=lambda loss: (bool(loss.read_with), bool(loss.retold)))
            yield LossGroup(level, shown, group_fingerprint(rule, path, losses))


def _is_harmless(audit: Audit, loss: Loss) -> bool:
    if loss.follows_harmlessly or loss.is_moot:
        return True
    # A new set-up hides nothing if the test passes on the patch with its old one.
    passed = audit.run.passed_as_written if audit.run else frozenset()
    return loss.kind == "rewritten" and loss.is_setup and passed.issuperset(loss.tests)


def _followed(patch: Patch, losses: Sequence[Loss]) -> tuple[str, ...]:
    symbols = {symbol for loss in losses for symbol in loss.read_with}
    return tuple(each.id for each in patch.symbols if each.symbol in symbols)


def _message(groups: Sequence[LossGroup]) -> str:
    first = groups[0].first
    alike = _tests([loss for group in groups for loss in group.shown if loss.wording == first.wording])
    message = f"{_subject(alike)} {first.wording}."
    if first.kind == "rewritten" and any(group.is_reworked for group in groups):
        message += " Some old checks aren't shown to survive."
    others = len(_tests([loss for group in groups for loss in group.shown])) - len(alike)
    if not others:
        return message
    if first.kind == "removed":
        loser = "file" if all(group.first.path == first.path for group in groups) else "patch"
        return f"{message} The {loser} loses {_count(others, 'more test')}."
    if all(loss.is_setup for group in groups for loss in group.shown):
        return f"{message} Edits to set-up also affect {_count(others, 'more test')}."
    return f"{message} Related edits affect {_count(others, 'more test')}."


def _tests(losses: Sequence[Loss]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(test for loss in losses for test in loss.tests))


def _subject(tests: tuple[str, ...]) -> str:
    first, *others = tests
    return f"{first}, like {_count(len(others), 'other test')}," if others else first


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def _in_effect(loss: Loss, quoted: Quote) -> tuple[str, ...]:
    if quoted != Quote() or loss.before == loss.after or loss.retold or loss.kind in ("disabled", "removed"):
        return ()
    return in_effect(loss.before, loss.after)


def _other_changes(patch: Patch, losses: Sequence[Loss]) -> list[str]:
    """One line for each edit that differs from the quoted one."""
    distinct: dict[object, Loss] = {}
    for loss in losses:
        distinct.setdefault(loss.words or (loss.edits, loss.verbatim), loss)
    _, *others = distinct.values()
    lines = [_one_line(loss, quote(loss, patch.base, patch.head)) for loss in others[:_LISTED_EDITS]]
    if len(others) > _LISTED_EDITS:
        lines.append(f"and {_count(len(others) - _LISTED_EDITS, 'more edit')}")
    return lines


def _one_line(loss: Loss, quoted: Quote) -> str:
    *_, test_name = loss.tests[0].split("::")
    before, after = (" ".join((text or "").split()) for text in (quoted.before, quoted.after))
    was, now = excerpts(before, after, _BRIEF)
    if before and after:
        return f"{test_name}: {was} -> {now}"
    if before or after:
        return f"{test_name}: - {was}" if before else f"{test_name}: + {now}"
    return f"{test_name} {loss.wording}"


def _other_files(losses: Sequence[Loss]) -> list[str]:
    _, *others = dict.fromkeys(loss.path for loss in losses)
    if not others:
        return []
    rest = f" and {_count(len(others) - _LISTED_FILES, 'more file')}" if len(others) > _LISTED_FILES else ""
    return [f"also in {', '.join(others[:_LISTED_FILES])}{rest}"]
