"""Fields that a class still has, and that its `==` no longer looks at."""

from collections.abc import Iterator, Set

from auditor.changes.dangling.losses import own_definitions, stored_attributes
from auditor.project.bindings import are_same
from auditor.project.inert import has_fields
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Field, Keyword
from auditor.syntax.queries import walk
from auditor.syntax.tree import FALSE
from auditor.syntax.words import words_in

_LEFT_OUT = frozenset(Keyword(option, FALSE) for option in ("compare", "eq", "cmp"))
_LOOKS_AT_ALL = frozenset({"__dict__", "vars", "asdict", "astuple", "model_dump", "super", "getattr"})


def uncompared_fields(base: Project, head: Project, changed: Set[str]) -> Iterator[tuple[Symbol, list[str]]]:
    for path in sorted(changed & base.layout.python & head.layout.python):
        for definition in head.module(path).definitions() if head.role(path) == "production" else ():
            cls = Symbol(path, definition.qualname)
            if definition.kind != "class" or base.kind(cls) != "class" or are_same(base.bindings(cls), [definition]):
                continue
            before, after = _compared(base, cls), _compared(head, cls)
            if before and after is not None and (lost := (before - after) & _state(head, cls)):
                yield cls, sorted(lost)


def _compared(project: Project, cls: Symbol) -> set[str] | None:
    """None if the class itself doesn't say how it compares."""
    members = own_definitions(project, cls)
    if any(each.name == "__eq__" and each.function for each in members):
        read = _read_by_equality(members)
        return _state(project, cls) if not read.isdisjoint(_LOOKS_AT_ALL) else read
    if not has_fields(project, cls):
        return None
    return {each.name for each in members if isinstance(each.node, Field) and _LEFT_OUT.isdisjoint(walk(each.node))}


def _read_by_equality(members: list[Definition]) -> set[str]:
    """The words of `__eq__`, and of the class's methods and constants that it uses."""
    words = {"__eq__"}
    pending = list(members)
    while used := [each for each in pending if each.name in words and each.name != "__init__"]:
        pending = [each for each in pending if each not in used]
        words |= words_in(tuple(each.node for each in used if not isinstance(each.node, Field)))
    return words


def _state(project: Project, cls: Symbol) -> set[str]:
    members = own_definitions(project, cls)
    fields = {each.name for each in members if isinstance(each.node, Field)}
    return fields | stored_attributes(each for each in members if each.name == "__init__")
