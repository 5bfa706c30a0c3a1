"""What a new condition on an old check comes to."""

from auditor.survival.conditions import holds_everywhere, is_about_environment, is_narrowing, reads_variable
from auditor.survival.explain.cause import CONDITIONAL, Cause
from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.interpreter.capture import CAPTURING
from auditor.symbolic.terms import display, root, subterms
from auditor.symbolic.trace import DEFERRED, Guard
from auditor.syntax.nodes import TRUE, Node, pack

_SHORT = 80  # characters, up to which a condition is spelled out. The edit is quoted in any case.
_BY_URGENCY = ("rerun", "skip", "empty", "xfail", "tolerant", "swallowed", "deferred", "if", "over", "drawn", "setting")
_DISABLING = {
    "skip": "is now skipped",
    "empty": "now has no rows to run on",
    "xfail": "is now expected to fail",
    "tolerant": "is now expected to fail, and no longer strictly",
}


def guard_cause(old: LocatedCheck, guards: list[Guard], has_new_inputs: bool = False) -> Cause:
    guard = min(guards, key=lambda each: (_BY_URGENCY.index(each.kind), pack(each.term)))
    cause = _of_guard(old, guard)
    if guard.kind == "if" and has_new_inputs:  # It may only rule those out.
        cause = cause._replace(certain=False)
    return cause if cause.new else cause._replace(guard=guard)


def _of_guard(old: LocatedCheck, guard: Guard) -> Cause:
    if guard.kind == "rerun":
        return Cause("rerun", "is now treated as flaky, so one failure no longer counts", None, None, True, (old,))
    if guard.kind in ("drawn", "setting", "over"):
        return _of_domain(old, guard)
    shown = display(guard.term)
    when = "" if guard.term == TRUE else f" when {shown}" if len(shown) <= _SHORT else " under a new condition"
    had_one = any(each.kind == guard.kind for each in old.check.guards)
    is_sure = not had_one and (guard.term == TRUE or guard.kind == "swallowed" or _is_up_to_the_run(guard))
    if guard.kind in _DISABLING:
        detail = (
            _DISABLING[guard.kind]
            + when
            + (", which is not its old condition" if had_one and len(shown) <= _SHORT and when else "")
        )
        return Cause("disabled", detail, old.check.claim, None, is_sure, (old,))
    detail = {
        "swallowed": "now ignores an exception in a check" if when else "now catches the failure of a check",
        "deferred": "has a check that now runs only if other code calls it, or doesn't raise first",
        "if": CONDITIONAL + when,
    }[guard.kind]
    # In a callback, a new condition may well hold whenever the callback used to be called.
    is_sure = is_sure and DEFERRED not in (guard, *old.check.guards) and not is_about_environment(guard.term)
    return Cause("weakened", detail, old.check.claim, None, is_sure, (old,))


def _of_domain(old: LocatedCheck, guard: Guard) -> Cause:
    rivals = [each.term for each in old.check.guards if each.kind == guard.kind]
    rival = next((each for each in sorted(rivals, key=repr) if guard.kind == "over" or each[1] == guard.term[1]), None)
    before, after = (_shown_domain(guard.kind, each) if each else None for each in (rival, guard.term))
    if is_narrowing(old.check.guards, guard) and (rival or guard.kind == "setting"):
        return Cause("weakened", "now runs on fewer inputs, or under a looser setting", before, after, True, (old,))
    return Cause("rewritten", "now runs on other inputs", before, after, False, (old,))


def _is_up_to_the_run(guard: Guard) -> bool:
    """Whether it turns on what production code gives, on data, or on a variable that CI could set.

    Any other condition may be plausible, as a platform's is, or may never hold on this test's inputs.
    """
    return not is_about_environment(guard.term) and any(
        reads_variable(term)
        or holds_everywhere(term)
        or (guard.kind == "if" and (term[0] == "each" or (term[0] == "fixture" and term[1] in CAPTURING)))
        or (term[0] == "var" and term[1].startswith("drawn"))
        or (term[0] == "call" and root(term[1])[0] == "ref")
        for term in subterms(guard.term)
    )


def _shown_domain(kind: str, term: Node) -> Node:
    return term[2] if kind == "drawn" else ("kw", term[1][1], term[2]) if kind == "setting" else term
