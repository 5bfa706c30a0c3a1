"""A condition such as `language in DISABLED` doesn't depend on which other items the list holds."""

from collections.abc import Set
from typing import NamedTuple

from msgspec.structs import replace

from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.condensing import condense, expand
from auditor.symbolic.logic import combine, negate
from auditor.symbolic.queries import items, library_call
from auditor.symbolic.terms import BoolTerm, CallTerm, Changed, CompareTerm, Each, Ref, Term, TupleTerm, UnaryTerm
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Call, Expr
from auditor.syntax.queries import final_name
from auditor.syntax.tree import FALSE, TRUE, Int, Singleton, Str

_IDLE = {Guard("if", TRUE), Guard("skip", FALSE), Guard("xfail", FALSE), Guard("tolerant", FALSE)}


class _Addition(NamedTuple):
    call: Term
    condition: Term
    members: tuple[Term, ...]


def without_other_items(guards: Set[Guard], project: Project) -> set[Guard]:
    """The same guards, with each list that one searches cut down to what may be the item that it looks for."""
    return {Guard(guard.kind, _pruned(guard.term, project)) for guard in guards} - _IDLE


def _pruned(condition: Term, project: Project) -> Term:
    match expand(condition):
        case BoolTerm(op=op, values=parts):
            return combine(op, [_pruned(part, project) for part in parts])
        case UnaryTerm(op="not", operand=operand):
            return negate(_pruned(operand, project))
        case Changed() as filled:  # One list may be filled by searching another.
            result, additions = _history(filled)
            for each in reversed(additions):
                how = TupleTerm((each.call, _pruned(each.condition, project)))
                result = Changed(condense(result), condense(how))
            return result
        case CompareTerm(op="in" | "not in") as search:
            sources = _sources(search.left, search.right, project)
            return replace(search, right=TupleTerm(sources)) if sources else Singleton(search.op == "not in")
    return condition


def _sources(item: Term, container: Term, project: Project) -> tuple[Term, ...]:
    """What may have put the item in a container: the additions that were made to it, and what it started as."""
    wanted = _alternatives(item)

    def may_be_it(member: Term) -> bool:
        return not all(_differ(each, member, project) for each in wanted)

    start, additions = _history(container)
    sources = [TupleTerm((each.call, each.condition)) for each in additions if any(map(may_be_it, each.members))]
    members = items(start)
    if members is None:
        return (*sources, CompareTerm("in", item, start))
    return (*sources, *filter(may_be_it, members))


def _alternatives(item: Term) -> tuple[Term, ...]:
    """All that an item may stand for."""
    match expand(item):
        case CallTerm(function=Ref() as enum, args=(member,), keywords=()):
            if _owner_of(member) == Symbol(enum.path, enum.qualname):  # `Language(Language.GO)` is `Language.GO`.
                return (member,)
        case Each(iterable=iterable):
            start, additions = _history(iterable)
            if members := items(start):
                return (*members, *(member for each in additions for member in each.members))
    return (item,)


def _history(container: Term) -> tuple[Term, list[_Addition]]:
    """A container as it was before its last run of additions, and those additions."""
    additions = []
    container = expand(container)
    while type(container) is Changed and (addition := _as_addition(container.how)):
        additions.append(addition)
        container = expand(container.old)
    return container, additions


def _as_addition(alteration: Term) -> _Addition | None:
    """None unless all that it does is add known items."""
    match expand(alteration):
        case TupleTerm(items=(CallTerm(args=(argument,), keywords=()) as call, condition)):
            if library_call(call) in ("append", "add"):
                return _Addition(call, condition, (argument,))
            if library_call(call) in ("extend", "update") and (members := items(argument)):
                return _Addition(call, condition, members)
    return None


def _differ(first: Term, second: Term, project: Project) -> bool:
    """Whether two items are sure to be unequal. Two names may well stand for one value."""
    if first == second:
        return False
    one, other = _value_of(first, project), _value_of(second, project)
    if type(one) in (Str, Int) and type(other) in (Str, Int):
        return one != other
    return _is_auto(one) and _is_auto(other) and _owner_of(first) == _owner_of(second)


def _value_of(item: Term, project: Project) -> Term | Expr | None:
    """What a production constant or an enum's member is set to. Any other item stands for itself."""
    if type(item) is not Ref:
        return item
    match project.definitions(Symbol(item.path, item.qualname)):
        case [only] if only.kind == "variable":
            return assigned(only)
    return None


def _is_auto(value: Term | Expr | None) -> bool:
    return type(value) is Call and final_name(value.function) == "auto"


def _owner_of(member: Term) -> Symbol | None:
    return Symbol(member.path, member.qualname).parent if type(member) is Ref else None
