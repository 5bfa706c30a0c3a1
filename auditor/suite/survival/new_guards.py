"""What a new condition on an old check comes to."""

from auditor.source.nodes import TRUE, Node, pack
from auditor.suite.checks.terms import display, subterms
from auditor.suite.checks.trace import DEFERRED, Guard
from auditor.suite.survival.cause import CONDITIONAL, Cause
from auditor.suite.survival.conditions import is_about_environment, is_narrowing
from auditor.suite.survival.held import Held

_BY_URGENCY = ("rerun", "skip", "empty", "xfail", "tolerant", "swallowed", "deferred", "if", "over", "drawn", "setting")
_DISABLING = {
    "skip": "is now skipped",
    "empty": "now has no rows to run on",
    "xfail": "is now expected to fail",
    "tolerant": "is now expected to fail, and no longer strictly",
}


def guard_cause(old: Held, guards: list[Guard]) -> Cause:
    guard = min(guards, key=lambda each: (_BY_URGENCY.index(each.kind), pack(each.term)))
    cause = _of_guard(old, guard)
    return cause if cause.new else cause._replace(guard=guard)


def _of_guard(old: Held, guard: Guard) -> Cause:
    when = "" if guard.term == TRUE else f" when {display(guard.term)}"
    is_sure = is_narrowing(old.check.guards, guard)
    is_plausible = is_about_environment(guard.term)
    if guard.kind == "rerun":
        return Cause("rerun", "is now treated as flaky, so one failure no longer counts", None, None, True, (old,))
    if guard.kind in ("skip", "empty", "xfail", "tolerant"):
        was_so = any(each.kind == guard.kind for each in old.check.guards) and not is_sure
        detail = _DISABLING[guard.kind] + when + (", which is not its old condition" if was_so else "")
        return Cause(
            "disabled",
            detail,
            old.check.claim,
            None,
            is_sure and not is_plausible and not _asks_a_plugin(guard.term),
            (old,),
        )
    if guard.kind in ("drawn", "setting", "over"):
        rivals = [each.term for each in old.check.guards if each.kind == guard.kind]
        rival = next(
            (each for each in sorted(rivals, key=repr) if guard.kind == "over" or each[1] == guard.term[1]), None
        )
        terms = [_shown_domain(guard.kind, each) if each else None for each in (rival, guard.term)]
        if is_sure and (rival or guard.kind == "setting"):
            return Cause(
                "weakened", "now runs on fewer inputs, or under a looser setting", terms[0], terms[1], True, (old,)
            )
        return Cause("rewritten", "now runs on other inputs", terms[0], terms[1], False, (old,))
    detail = {
        "swallowed": "now catches the failure of a check"
        if guard.term == TRUE
        else "now ignores an exception in a check",
        "deferred": "has a check that now runs only if other code calls it, or doesn't raise first",
        "if": CONDITIONAL + when,
    }[guard.kind]
    # In a callback, a new condition may well hold whenever the callback used to be called.
    is_sure = is_sure and not is_plausible and DEFERRED not in (guard, *old.check.guards)
    return Cause("weakened", detail, old.check.claim, None, is_sure, (old,))


def _asks_a_plugin(condition: Node) -> bool:
    """As for its backend or browser, where the case that is left out may be a new one."""
    return any(term[0] == "fixture" and term[1] != "tmp_path" for term in subterms(condition))


def _shown_domain(kind: str, term: Node) -> Node:
    return term[2] if kind == "drawn" else ("kw", term[1][1], term[2]) if kind == "setting" else term
