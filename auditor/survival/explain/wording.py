"""A cause as a loss that people can read, with the edits that may be quoted for it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.project.symbol import Symbol
from auditor.survival.changed_constants import ChangedConstant
from auditor.survival.explain.blame import Culprit
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.edits import CodeEdit
from auditor.survival.explain.new_guards import replaces_a_guard
from auditor.survival.model import Loss, Rewrite
from auditor.survival.reasons import Doubt, Reason, severity, wording
from auditor.survival.term_diff import Quotes, before_and_after
from auditor.survival.word_edits import WordEdit, word_edit
from auditor.symbolic.printing import display
from auditor.symbolic.terms import External
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import Assert, Assign, Name, Statement
from auditor.syntax.printing import show
from auditor.syntax.tree import TRUE

_MAX_CONDITION = 80  # characters, up to which a condition is spelled out. The edit is quoted in any case.
_EDITED_CONDITION = "has a check that runs under a condition, which now reads differently"


def to_loss(old: Test, new: Test, cause: Cause, culprit: Culprit | None = None) -> Loss:
    """A loss stands where the edit is, so that all the tests behind one helper share a finding."""
    helper = culprit.home if culprit else None
    home = helper or _home_of(new)
    edits, terms = tuple(_edits(cause, culprit)), _as_terms(cause)
    claims = sorted({digest(each.claim) for each in cause.checks})
    return Loss(
        reason=cause.reason,
        doubt=cause.doubt,
        tests=(old.id,),
        sites=tuple(dict.fromkeys(each.check.site for each in cause.checks)),
        path=home.path,
        qualname=home.qualname,
        detail=_describe_through(cause, helper.qualname) if helper else describe(cause),
        retold=_EDITED_CONDITION if _edits_long_condition(cause) else "",
        origin=helper or _home_of(old),
        edits=edits,
        words=_words(edits, terms),
        before=terms.before,
        after=terms.after,
        is_setup=cause.is_about_setup,
        content=digest((cause.kind, cause.old, cause.new, claims)),
    )


def retold(loss: Loss, old: Test, cause: Cause, text: str) -> Loss:
    """The same loss, told without setting one test's lines against another's."""
    statement = cause.first.check.site.origin
    return replace(
        loss,
        retold=text,
        origin=_home_of(old),
        edits=(Rewrite((statement,), ()),) if statement else (),
        words=WordEdit(frozenset([old.path]), frozenset()),
        statement=None,
        part=None,
        is_setup=False,
    )


def constant_loss(old: Test, new: Test, constant: ChangedConstant) -> Loss:
    reason, home, name = Reason.CONSTANT_CHANGED, _home_of(new), constant.qualname
    quotes = before_and_after(Assign((Name(name),), constant.old), Assign((Name(name),), constant.new))
    # Fingerprints rest on this shape, which is that of `to_loss` for two `Stored` terms.
    before, after = (("store", External(name), value) for value in (constant.old, constant.new))
    return Loss(
        reason=reason,
        tests=(old.id,),
        path=home.path,
        qualname=home.qualname,
        detail=wording(reason),
        words=word_edit(name, ""),
        before=quotes.before,
        after=quotes.after,
        content=digest((severity(reason).kind, before, after, [])),
    )


def describe(cause: Cause) -> str:
    """Completes a sentence about the test."""
    text = wording(cause.reason, cause.name, _condition(cause))
    if cause.is_partial:
        text += ", in part"
    if cause.doubt is Doubt.UNEDITED_CONDITION:
        text += ", by code that it already had"
    return text


def _home_of(test: Test) -> Symbol:
    return test.function or Symbol(test.path, "")


def _condition(cause: Cause) -> str:
    if cause.guard is None or cause.guard.term == TRUE:
        return ""
    shown = display(cause.guard.term)
    if len(shown) > _MAX_CONDITION:
        return " under a new condition"
    if cause.kind == "disabled" and replaces_a_guard(cause.first, cause.guard):
        return f" when {shown}, which is not its old condition"
    return f" when {shown}"


def _edits_long_condition(cause: Cause) -> bool:
    """Whether an `if` that is too long to spell out took the place of an old one. That may be no more than a rename."""
    if cause.reason is not Reason.CONDITIONAL or cause.guard is None or cause.match is None:
        return False
    gone = cause.first.check.guards - cause.match.check.guards
    return any(guard.kind == "if" for guard in gone) and len(display(cause.guard.term)) > _MAX_CONDITION


def _describe_through(cause: Cause, helper: str) -> str:
    if cause.kind == "rewritten" or (cause.is_absence and not cause.certain):
        return f"rests on {helper}, which the patch changes"
    return f"{describe(cause)}, through an edit to {helper}"


def _edits(cause: Cause, culprit: Culprit | None) -> Iterator[Rewrite]:
    """What may be quoted, best first."""
    if _only_moved(cause):
        return
    restatements = _restatements(cause)
    if culprit and _rewrites_in_place(culprit, restatements):
        yield Rewrite(culprit.edit.old, culprit.edit.new)
    for before, after in restatements:
        yield Rewrite((before,), (after,))
    if culprit:
        yield Rewrite(culprit.edit.old, culprit.edit.new)
    if cause.is_about_claim and not cause.match and (origin := cause.first.check.site.origin):
        yield Rewrite((origin,), ())


def _only_moved(cause: Cause) -> bool:
    """Whether the assertion went into or out of a helper as it was. The edit that matters is then elsewhere."""
    if not (cause.match and cause.is_restated):
        return False
    old, new = cause.first.check.site, cause.match.check.site
    return old.statement == new.statement and (old.statement is old.origin) != (new.statement is new.origin)


def _rewrites_in_place(culprit: Culprit, restatements: Sequence[tuple[Statement, Statement]]) -> bool:
    """Whether the diff sets one assertion against the old one. That is likelier to be its new text than any other."""
    match culprit.edit:
        case CodeEdit(old=(Assert() as old,), new=(Assert(),)):
            return any(before == old for before, _ in restatements)
    return False


def _restatements(cause: Cause) -> list[tuple[Statement, Statement]]:
    """The assertion on both sides, if it was itself edited."""
    if not (cause.new and cause.match and cause.is_about_claim):
        return []
    old, new = cause.first.check.site, cause.match.check.site
    pairs = [(old.statement, new.statement), (old.origin, new.origin)]
    if (old.statement is old.origin) != (new.statement is new.origin):
        # It moved into or out of a helper, so the test's call says more than the helper's `assert x == y`.
        pairs = [(old.origin, new.origin)]
    return [(before, after) for before, after in pairs if before and after and before != after]


def _as_terms(cause: Cause) -> Quotes:
    if cause.old and cause.new:
        return before_and_after(cause.old, cause.new)
    if cause.guard:
        return Quotes(None, None)
    return Quotes(display(cause.old) if cause.old else None, display(cause.new) if cause.new else None)


def _words(edits: Sequence[Rewrite], terms: Quotes) -> WordEdit | None:
    if not edits:
        return word_edit(terms.before or "", terms.after or "")
    before, after = ("\n".join(map(show, side)).replace("\\n", " ") for side in edits[0])
    return word_edit(before, after)
