"""A bag of statements that can be asked whether it holds some code."""

from collections.abc import Iterable
from functools import cached_property

from auditor.changes.statements.facts import subjects_of
from auditor.changes.statements.forms import GlobalName, without_local_names
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import Assert, Attribute, BoolOp, ForClause, If, IfExp, While
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node


class CodePool:
    """`own` is code of the symbol in hand. `foreign` is that of others, whose locals may have other names."""

    def __init__(self, own: Iterable[Unit], foreign: Iterable[Unit] = ()) -> None:
        self._own = [unit.form for unit in own]
        self._foreign = [unit.form for unit in foreign]

    def holds(self, form: Node) -> bool:
        """Whether a statement or expression is here, perhaps as part of a larger one."""
        return any(spelling in self._parts for spelling in self._spellings(form))

    def decides(self, test: Node) -> bool:
        """Whether this condition, or each of its parts, is tested here in some way."""
        if isinstance(test, BoolOp):
            return all(map(self.decides, test.values))
        return any(not subjects_of(spelling).isdisjoint(self._subjects) for spelling in self._spellings(test))

    def names(self, name: str) -> bool:
        """Whether a function, class or attribute of this name is used here."""
        return name in self._names

    def _spellings(self, form: Node) -> list[Node]:
        return [form, without_local_names(form)] if self._foreign else [form]

    @cached_property
    def _parts(self) -> set[Node]:
        return set(walk((*self._own, *map(without_local_names, self._foreign))))

    @cached_property
    def _subjects(self) -> set[object]:
        tests: list[Node] = []
        for part in self._parts:
            if isinstance(part, (If, IfExp, While, Assert)):
                tests.append(part.test)
            elif isinstance(part, ForClause):
                tests += part.conditions
            elif isinstance(part, BoolOp):
                tests += (part, *part.values)
        return {subject for test in tests for subject in subjects_of(test)}

    @cached_property
    def _names(self) -> set[str]:
        return {part.name for part in self._parts if isinstance(part, (Attribute, GlobalName))}
