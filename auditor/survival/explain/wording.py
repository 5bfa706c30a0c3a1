"""A cause as a loss that people can read: in the test code's own words where they show it, else as terms."""

from auditor.collect.collector import Test
from auditor.survival import term_diff
from auditor.survival.explain.blame import Culprit
from auditor.survival.explain.cause import FEWER_INPUTS, Cause
from auditor.survival.model import Loss
from auditor.symbolic.terms import display, shorten
from auditor.syntax.nodes import Node, digest
from auditor.syntax.printing import show

Quotes = tuple[str | None, str | None]
_MAX_QUOTED = 4  # statements or rows on either side


def to_loss(old: Test, new: Test, cause: Cause, culprit: Culprit | None = None, subject_gone: bool = False) -> Loss:
    """A loss stands where the edit is, so that all the tests behind one helper share a finding."""
    home = culprit.home if culprit else None
    path, qualname = home or new.function or (new.path, "")
    before, after = _rewritten_check(cause) or (_of_edit(cause, culprit) if culprit else _of_terms(cause))
    return Loss(
        kind=cause.kind,
        tests=(old.id,),
        path=path,
        qualname=qualname,
        detail=_detail(cause, home.qualname) if home else cause.detail,
        before=before,
        after=after,
        certain=cause.certain,
        subject_gone=subject_gone,
        content=digest((cause.kind, cause.old, cause.new, sorted({digest(each.check.claim) for each in cause.checks}))),
    )


def _detail(cause: Cause, helper: str) -> str:
    if cause.kind == "rewritten" or (cause.is_absence and not cause.certain):
        return f"rests on {helper}, which the patch changes"
    return f"{cause.detail}, through an edit to {helper}"


def _rewritten_check(cause: Cause) -> Quotes | None:
    """The assertion on both sides, if it was itself edited."""
    if not (cause.new and cause.match and cause.is_about_claim):
        return None
    old, new = cause.checks[0].check.site, cause.match.check.site
    # Where a helper's assertion gives way to another, the test's call says more than `assert x == y`.
    has_moved = (old.statement is old.origin) != (new.statement is new.origin)
    for pair in [(old.origin, new.origin)] if has_moved else [(old.statement, new.statement), (old.origin, new.origin)]:
        if pair[0] and pair[1] and (texts := (show(pair[0]), show(pair[1])))[0] != texts[1]:
            return term_diff.excerpts(*texts)
    return None


def _of_edit(cause: Cause, culprit: Culprit) -> Quotes:
    before, after = map(_text, culprit.edit)
    if before and after:
        return term_diff.excerpts(before, after)
    if before or not cause.is_about_claim or cause.new:
        return shorten(before) or None, shorten(after) or None
    return _check(cause), shorten(after)


def _of_terms(cause: Cause) -> Quotes:
    if cause.old and cause.new:
        return term_diff.before_and_after(cause.old, cause.new)
    if cause.is_about_claim:
        return _check(cause), None
    return display(cause.old) if cause.old else None, display(cause.new) if cause.new else None


def _check(cause: Cause) -> str:
    check = cause.checks[0].check
    return (
        shorten(show(check.site.origin)) if check.site.origin and cause.detail != FEWER_INPUTS else display(check.claim)
    )


def _text(nodes: tuple[Node, ...]) -> str:
    """An edited header comes without its body, for which `show` writes `pass`."""
    lines = [show(node).removesuffix("\n    pass") for node in nodes[:_MAX_QUOTED]]
    return "\n".join([*lines, "..."] if nodes[_MAX_QUOTED:] else lines)
