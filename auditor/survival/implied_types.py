"""What follows from a claim about a class: `isinstance` of a base, or a wider `raises` or `warns`."""

import builtins
import re
from collections.abc import Iterator

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.implied_text import extends_pattern
from auditor.symbolic.queries import argument, items, library_call
from auditor.symbolic.terms import AttributeTerm, CallTerm, CompareTerm, Expectation, External, Ref, Term, call
from auditor.syntax.nodes import Call, Return
from auditor.syntax.queries import final_name, is_boolean, walk
from auditor.syntax.tree import NONE, Str

_ANY_MESSAGE = (NONE, Str(""), Str(".*"))
_GIVES_BOOL = re.compile(r"bool|all|any|hasattr|callable|startswith|endswith|is[a-z]+").fullmatch


def implies_instance(strong: Term, weak: Term, project: Project) -> bool:
    match weak:
        case CallTerm(function=External(name="isinstance"), args=(subject, allowed)):
            known = _classes_of(subject, strong)
            return known is not None and _is_subclass(known, allowed, project)
    return False


def is_about_bool(claim: Term, project: Project) -> bool:
    """Whether a comparison's subject is a call of a production function that plainly returns only True or False."""
    match claim:
        case CompareTerm(left=CallTerm(function=Ref() as function)):
            symbol: Symbol | None = Symbol(function.path, function.qualname)
        case CompareTerm(left=CallTerm(function=AttributeTerm(value=CallTerm(function=Ref() as cls), name=method))):
            symbol = project.member(Symbol(cls.path, cls.qualname), method)
        case _:
            return False
    bodies = tuple(each.body for each in project.definitions(symbol)) if symbol else ()
    results = [node.value for node in walk(bodies) if type(node) is Return]
    return bool(results) and all(is_boolean(each, _gives_bool) for each in results)


def _gives_bool(node: Call) -> bool:
    return _GIVES_BOOL(final_name(node.function)) is not None


def implies_expectation(strong: Expectation, weak: Term, project: Project) -> bool:
    if not isinstance(weak, Expectation) or type(weak) is not type(strong):
        return False
    return (
        _covers_last_steps(strong, weak)
        and _is_stricter_pattern(strong.pattern, weak.pattern)
        and _is_subclass(strong.expected, weak.expected, project)
    )


def _classes_of(subject: Term, claim: Term) -> Term | None:
    """The class, or tuple of classes, that a claim gives a subject."""
    match claim:
        case CompareTerm(op="is") if claim.left == call("type", subject):
            return claim.right
        case CompareTerm(op="==", right=CallTerm(function=constructor)) if claim.left == subject:
            return constructor
        case CallTerm(function=External(name="isinstance"), args=(checked, classes)) if checked == subject:
            return classes
    return None


def _covers_last_steps(strong: Expectation, weak: Expectation) -> bool:
    """A block that holds only the last of another's steps leaves fewer that could have raised."""
    if not strong.steps:
        return not weak.steps
    return strong.steps == weak.steps[-len(strong.steps) :]


def _is_stricter_pattern(pattern: Term, other: Term) -> bool:
    if other == pattern or other in _ANY_MESSAGE:
        return True
    return type(pattern) is Str and type(other) is Str and extends_pattern(pattern.value, other.value)


def _is_subclass(classes: Term, others: Term, project: Project) -> bool:
    """Either may be a tuple, as for `isinstance`."""
    allowed = set(items(others) or [others])
    return all(not allowed.isdisjoint(_ancestors(cls, project)) for cls in items(classes) or [classes])


def _ancestors(cls: Term, project: Project) -> Iterator[Term]:
    yield from (cls, External("object"), External("BaseException"))
    if type(cls) is External:
        yield from _builtin_ancestors(cls.name)
    elif type(cls) is CallTerm and library_call(cls) == "pytest.RaisesGroup" and not argument(cls, "allow_unwrapped"):
        yield from _builtin_ancestors("ExceptionGroup")
    elif type(cls) is Ref and project.kind(symbol := Symbol(cls.path, cls.qualname)) == "class":
        for ancestor in project.mro(symbol):
            if isinstance(ancestor, str):
                yield from _builtin_ancestors(ancestor)
            else:
                yield Ref(ancestor.path, ancestor.qualname)


def _builtin_ancestors(name: str) -> list[External]:
    """A library's class is taken to derive from Exception."""
    builtin = getattr(builtins, name.removeprefix("builtins."), Exception)
    return [External(ancestor.__name__) for ancestor in getattr(builtin, "__mro__", ())]
