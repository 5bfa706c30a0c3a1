"""Which edit, in a test or in the test code that it uses, cost it a check."""

from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from auditor.collect.collector import Test
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.explain.cause import FEWER_INPUTS, Cause
from auditor.survival.explain.edits import Edit, edits_between
from auditor.survival.located_check import LocatedCheck
from auditor.survival.term_diff import innermost_difference
from auditor.symbolic.terms import last_name, subterms
from auditor.syntax.nodes import LITERALS, Node, pack

_DISABLING_WORDS = frozenset(
    "skip skipif skipIf skipUnless skipTest SkipTest importorskip xfail expectedFailure flaky parametrize".split()
)


class Culprit:
    """An edit, and the helper, fixture or constant that it is in. `home` is None for the test itself."""

    def __init__(self, edit: Edit, home: Symbol | None) -> None:
        self.edit, self.home = edit, home

    @cached_property
    def words(self) -> set[object]:
        return _words(self.edit.old) ^ _words(self.edit.new)


class Blame:
    def __init__(self, base: Project, head: Project) -> None:
        self._base, self._head = base, head
        self._in_helpers: dict[Symbol, list[Culprit]] = {}
        self._in_tests: dict[tuple[str, str], list[Culprit]] = {}

    def find(self, old: Test, new: Test, shared: Iterable[Symbol], cause: Cause) -> Culprit | None:
        """`shared` is the test code that both versions use. None unless one edit plainly accounts for the cause."""
        suspects = self._suspects(old, new, shared)
        if len(suspects) < 2:
            return next(iter(suspects), None)
        if cause.is_absence or cause.is_restated:
            site = cause.checks[0].check.site
            for statement in filter(None, (site.statement, site.origin)):
                if found := next((each for each in suspects if statement in each.edit.old), None):
                    return found
        clues = _clues(cause)
        if cause.kind in ("disabled", "rerun"):
            suspects = [each for each in suspects if _DISABLING_WORDS & _words(each.edit.new)] or suspects
        best = max(suspects, key=lambda each: len(clues & each.words) / (len(each.words) + 1) ** 0.5)
        return None if clues.isdisjoint(best.words) else best

    def is_plain_loss(
        self, old: Test, new: Test, shared: Iterable[Symbol], lost: Iterable[LocatedCheck], cause: Cause
    ) -> bool:
        """Whether the edits show a dropped or looser check by themselves, with no other that may make up for it."""
        suspects = self._suspects(old, new, shared)
        statements = {pack(_core(each)) for held in lost for each in held.check.site[1:] if each}
        taken = pack([each.edit.old for each in suspects])
        others = [
            each.edit
            for each in suspects
            if not all(pack(_core(added)) in taken for added in each.edit.new) and not _is_of(each.edit, statements)
        ]
        if cause.detail == FEWER_INPUTS:
            return len(others) < 2 and not any(map(_is_new_row, others))
        # One new statement can be what cuts a check off, as `return` does.
        return not others or (len(suspects) == 1 and not others[0].old)

    def is_guard_old(self, old: Test, new: Test, shared: Iterable[Symbol], cause: Cause) -> bool:
        """Whether a new condition comes of unedited code, which only reads differently now."""
        sites = cause.match.run.trace.guard_sites if cause.match and cause.guard else ()
        site = next((site for guard, site in sites if guard == cause.guard), None)
        if site is None or site.statement is None:
            return False
        written = pack([each.edit.new for each in self._suspects(old, new, shared)])
        before = [old.definition, *(each for symbol in shared for each in self._base.definitions(symbol))]
        known = pack([each.node for each in before if each])
        return all(pack(each) in known and pack(each) not in written for each in (site.statement, site.origin))

    def _suspects(self, old: Test, new: Test, shared: Iterable[Symbol]) -> list[Culprit]:
        return [*self._in_test(old, new), *(each for symbol in sorted(shared) for each in self._in_helper(symbol))]

    def _in_test(self, old: Test, new: Test) -> list[Culprit]:
        if (old.id, new.id) not in self._in_tests:
            edits: Iterable[Edit] = ()
            if old.definition and new.definition and old.definition.kind == new.definition.kind == "function":
                renamed = ("def", new.definition.name, *old.definition.node[2:])
                edits = edits_between([renamed], [new.definition.node])
            self._in_tests[old.id, new.id] = [Culprit(edit, None) for edit in edits]
        return self._in_tests[old.id, new.id]

    def _in_helper(self, symbol: Symbol) -> list[Culprit]:
        if symbol not in self._in_helpers:
            old, new = ([each.node for each in side.definitions(symbol)] for side in (self._base, self._head))
            self._in_helpers[symbol] = [Culprit(edit, symbol) for edit in edits_between(old, new)]
        return self._in_helpers[symbol]


def _core(statement: Node) -> Node:
    """What stays the same when a result goes unnamed, or a block's body is edited."""
    core: Node = statement[1] if statement[0] in ("expr", "with") else statement
    return core[0][1] if statement[0] == "with" else core


def _is_of(edit: Edit, statements: Set[bytes]) -> bool:
    """Whether it edits one of these statements, a part of one, or a block around one."""
    whole, edited = pack(edit.old), [pack(_core(each)) for each in edit.old]
    return any(each in whole or any(part in each for part in edited) for each in statements)


def _is_new_row(edit: Edit) -> bool:
    """Whether it puts in another row, rather than only taking something away."""
    old, new = edit
    return new[0][0] in ("tuple", "list", "call", *LITERALS) and bool(_words(new) - _words(old))


def _clues(cause: Cause) -> set[object]:
    if cause.guard is not None:
        return _words((cause.guard.term,)) | (_DISABLING_WORDS if cause.kind in ("disabled", "rerun") else set())
    if cause.old and cause.new:
        old, new = innermost_difference(cause.old, cause.new)
        return _words((old,)) ^ _words((new,))
    return _words((cause.old or cause.new or (),))


def _words(nodes: tuple[Node, ...]) -> set[object]:
    """The names, values and operators that a piece of code and the term made from it would have in common."""
    return set(_each_word(nodes)) - {""}


def _each_word(nodes: tuple[Node, ...]) -> Iterator[object]:
    for node in subterms(nodes):
        if node[0] in LITERALS or node[0] in ("name", "kw", "param", "compare", "binary", "def"):
            yield node[1]
        elif node[0] == "ext":
            yield from node[1].split(".")
        else:
            yield last_name(node)
