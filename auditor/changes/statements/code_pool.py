"""A bag of statements that can be asked whether it holds some code."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from auditor.changes.statements.equivalence import inlined
from auditor.changes.statements.facts import subjects_of
from auditor.changes.statements.forms import GlobalName, without_local_names
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import Assert, Attribute, BoolOp, Call, Compare, ForClause, If, IfExp, While
from auditor.syntax.queries import walk
from auditor.syntax.tree import Int, Node

_EMPTY_OR_NOT = {("==", 0), ("!=", 0), (">", 0), ("<", 1), (">=", 1)}


class Fragments:
    """The expressions, conditions and names in some statements. Code that is `foreign` has lost its local names."""

    def __init__(self, units: Iterable[Unit], *, foreign: bool) -> None:
        self.forms = {unit.form for unit in units}
        self._is_foreign = foreign

    @cached_property
    def parts(self) -> set[Node]:
        return set(walk(tuple(map(without_local_names, self.forms) if self._is_foreign else self.forms)))

    @cached_property
    def subjects(self) -> set[object]:
        tests: list[Node] = []
        for part in self.parts:
            if isinstance(part, (If, IfExp, While, Assert)):
                tests.append(part.test)
            elif isinstance(part, ForClause):
                tests += part.conditions
            elif isinstance(part, BoolOp):
                tests += (part, *part.values)
        tests += [container for test in tests for container in _asked_if_empty(test)]
        return {subject for test in tests for subject in subjects_of(test)}

    @cached_property
    def names(self) -> set[str]:
        return {part.name for part in walk(tuple(self.forms)) if isinstance(part, (Attribute, GlobalName))}


class CodePool:
    """`own` is code of the symbol in hand. `foreign` is that of others, whose locals may have other names.

    `arguments` says what the symbol's parameters stand for in those others, for each call of it.
    """

    def __init__(
        self, own: Iterable[Unit], foreign: Sequence[Fragments] = (), arguments: Sequence[Mapping[Node, Node]] = ()
    ) -> None:
        self._arguments = arguments
        self._own = Fragments(own, foreign=False)
        self._foreign = [fragments for fragments in foreign if fragments.forms]

    @property
    def is_empty(self) -> bool:
        return not self._own.forms and not self._foreign

    def holds(self, form: Node) -> bool:
        """Whether a statement or expression is here, perhaps as part of a larger one."""
        return any(spelling in fragments.parts for fragments, spelling in self._spellings(form))

    def decides(self, test: Node) -> bool:
        """Whether this condition, or each of its parts, is tested here in some way."""
        if isinstance(test, BoolOp):
            return all(map(self.decides, test.values))
        return any(subjects_of(spelling) & fragments.subjects for fragments, spelling in self._spellings(test))

    def names(self, name: str) -> bool:
        """Whether a function, class or attribute of this name is used here."""
        return any(name in fragments.names for fragments in (self._own, *self._foreign))

    def _spellings(self, form: Node) -> Iterator[tuple[Fragments, Node]]:
        """Each set of fragments, with the form as it would be spelled there."""
        yield self._own, form
        for arguments in ({}, *self._arguments) if self._foreign else ():
            anonymous = without_local_names(inlined(form, arguments))
            yield from ((fragments, anonymous) for fragments in self._foreign)


def _asked_if_empty(test: Node) -> tuple[Node, ...]:
    """`len(items) == 0` decides what `not items` does."""
    match test:
        case Compare(op=op, left=Call(function=GlobalName(name="len"), args=args), right=Int(value=size)):
            return args if (op, size) in _EMPTY_OR_NOT else ()
    return ()
