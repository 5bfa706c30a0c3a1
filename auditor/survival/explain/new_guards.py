"""What a new condition on an old check comes to."""

from auditor.models.frameworks import CAPTURING
from auditor.survival.conditions import (
    holds_everywhere,
    is_about_environment,
    is_narrowing,
    reads_variable,
    rivals_of,
    value_of,
)
from auditor.survival.explain.cause import Cause
from auditor.survival.located_check import LocatedCheck
from auditor.survival.reasons import Doubt, Reason
from auditor.symbolic.queries import root, subterms
from auditor.symbolic.terms import CallTerm, Each, KeywordTerm, PairTerm, PluginFixture, Ref, Term, Variable
from auditor.symbolic.trace import DEFERRED, Guard, GuardKind
from auditor.syntax.encoding import canonical_bytes
from auditor.syntax.tree import TRUE, Node, Str, sort_key

_BY_URGENCY = ("rerun", "skip", "empty", "xfail", "tolerant", "swallowed", "deferred", "if", "over", "drawn", "setting")
_DISABLING: dict[GuardKind, Reason] = {
    "skip": Reason.SKIPPED,
    "empty": Reason.NO_ROWS,
    "xfail": Reason.XFAIL,
    "tolerant": Reason.LENIENT_XFAIL,
}


def guard_cause(old: LocatedCheck, new: LocatedCheck, guards: list[Guard], has_new_inputs: bool = False) -> Cause:
    """Of the most serious of `guards`, which `new` has and `old` lacks."""
    guard = min(guards, key=lambda each: (_BY_URGENCY.index(each.kind), canonical_bytes(each.term)))
    site = next((site for each, site in new.run.trace.guard_sites if each == guard), None)
    if guard.kind in ("drawn", "setting", "over"):
        return _domain_cause(old, guard)._replace(match=new, site=site)
    if guard.kind == "rerun":
        return Cause(Reason.FLAKY, (old,), match=new, guard=guard, site=site)
    only_rules_out_new_inputs = guard.kind == "if" and has_new_inputs
    doubt = Doubt.PLAUSIBLE_CONDITION if only_rules_out_new_inputs or _is_plausible(old, guard) else None
    return Cause(_reason(guard), (old,), old.claim, doubt=doubt, match=new, guard=guard, site=site)


def replaces_a_guard(old: LocatedCheck, guard: Guard) -> bool:
    """Whether the check already had a condition of this kind."""
    return any(each.kind == guard.kind for each in old.check.guards)


def _reason(guard: Guard) -> Reason:
    match guard.kind:
        case "if":
            return Reason.CONDITIONAL
        case "deferred":
            return Reason.DEFERRED
        case "swallowed":
            return Reason.FAILURE_CAUGHT if guard.term == TRUE else Reason.EXCEPTION_IGNORED
    return _DISABLING[guard.kind]


def _is_plausible(old: LocatedCheck, guard: Guard) -> bool:
    """Whether a new condition may be about the platform, or may never make a difference on this test's inputs."""
    if replaces_a_guard(old, guard) or is_about_environment(guard.term):
        return True
    if guard.kind not in _DISABLING and DEFERRED in old.check.guards:
        return True  # In a callback, it may well hold whenever the callback used to be called.
    if guard.term == TRUE or guard.kind == "swallowed":
        return False
    return not any(_is_up_to_the_run(term, guard.kind) for term in subterms(guard.term))


def _is_up_to_the_run(term: Node, kind: GuardKind) -> bool:
    """Whether a part of a condition comes from production code, from data, or from a variable that CI could set."""
    match term:
        case Each():
            return kind == "if"
        case PluginFixture():
            return kind == "if" and term.name in CAPTURING
        case Variable():
            return term.name.startswith("drawn")
        case CallTerm():
            return type(root(term.function)) is Ref
    return reads_variable(term) or holds_everywhere(term)


def _domain_cause(old: LocatedCheck, guard: Guard) -> Cause:
    rival = min(rivals_of(guard, old.check.guards), key=lambda each: sort_key(each.term), default=None)
    is_narrower = is_narrowing(old.check.guards, guard) and (rival is not None or guard.kind == "setting")
    reason = Reason.NARROWER_DOMAIN if is_narrower else Reason.OTHER_INPUTS
    return Cause(reason, (old,), _as_written(rival) if rival else None, _as_written(guard))


def _as_written(guard: Guard) -> Term:
    """A setting as `name=value`, and any other domain by itself."""
    match guard:
        case Guard(kind="setting", term=PairTerm(key=Str(value=name), value=value)):
            return KeywordTerm(name, value)
    return value_of(guard)
