"""Which edit, in a test or in the test code that it uses, cost it a check."""

import math
from collections.abc import Iterable, Set
from functools import cached_property

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.survival.explain.cause import Cause
from auditor.survival.explain.clues import DISABLING_WORDS, clues_in, clues_to
from auditor.survival.explain.edits import CodeEdit, edits_between
from auditor.survival.located_check import LocatedCheck
from auditor.survival.reasons import Reason
from auditor.survival.trees import walk_with_bodies
from auditor.symbolic.trace import Site
from auditor.syntax.excerpts import DECORATOR_SIGN
from auditor.syntax.nodes import Call, ExprStatement, ListDisplay, Statement, TupleDisplay, UnaryOp, With
from auditor.syntax.tree import Constant, Node


class Culprit:
    """An edit, and the helper, fixture or constant that it is in. `home` is None for the test itself."""

    def __init__(self, edit: CodeEdit, home: Symbol | None) -> None:
        self.edit, self.home = edit, home

    @cached_property
    def clues(self) -> set[object]:
        return clues_in(self.edit.old) ^ clues_in(self.edit.new)

    @cached_property
    def old_nodes(self) -> set[Node]:
        return set(walk_with_bodies(self.edit.old))

    @cached_property
    def new_nodes(self) -> set[Node]:
        return set(walk_with_bodies(self.edit.new))


class Blame:
    """In each method, `shared` is the test code that both versions of the test use."""

    def __init__(self, base: Project, head: Project) -> None:
        self._base, self._head = base, head
        self._in_helpers: dict[Symbol, list[Culprit]] = {}
        self._in_tests: dict[tuple[str, str], list[Culprit]] = {}

    def find(self, old: Test, new: Test, shared: Iterable[Symbol], cause: Cause) -> Culprit | None:
        """None unless one edit plainly accounts for the cause."""
        suspects = self._suspects(old, new, shared)
        if len(suspects) < 2:
            return next(iter(suspects), None)
        site = cause.first.check.site if cause.is_absence or cause.is_restated else cause.old_site
        for statement in statements_at(site) if site else ():
            if found := next((each for each in suspects if statement in each.edit.old), None):
                return found
        if cause.disables:
            suspects = [each for each in suspects if DISABLING_WORDS & clues_in(each.edit.new)] or suspects
        clues = clues_to(cause)
        best = max(suspects, key=lambda each: len(clues & each.clues) / math.sqrt(len(each.clues) + 1))
        if clues.isdisjoint(best.clues):
            return None
        if cause.disables and best.home is None and DISABLING_WORDS.isdisjoint(best.clues):
            # A mark may have a name of its own, as `@posix_only` does.
            return next((each for each in suspects if each.home is None and _adds_decorator(each.edit)), best)
        return best

    def is_plain_loss(
        self, old: Test, new: Test, shared: Iterable[Symbol], lost: Iterable[LocatedCheck], cause: Cause
    ) -> bool:
        """Whether the edits show a dropped or looser check by themselves, with no other that may make up for it."""
        suspects = self._suspects(old, new, shared)
        assertions = {_core(statement) for each in lost for statement in statements_at(each.check.site)}
        taken_out = {node for each in suspects for node in each.old_nodes}
        others = [
            each.edit
            for each in suspects
            if not taken_out.issuperset(map(_core, each.edit.new)) and not _touches(each, assertions)
        ]
        if cause.reason is Reason.FEWER_INPUTS:
            return len(others) < 2 and not any(map(_is_new_row, others))
        # One new statement can be what cuts a check off, as `return` does.
        return not others or (len(suspects) == 1 and not others[0].old)

    def is_guard_old(self, old: Test, new: Test, shared: Iterable[Symbol], cause: Cause) -> bool:
        """Whether a new condition comes from unedited code, which only reads differently now."""
        if cause.guard is None or cause.site is None or cause.site.statement is None:
            return False
        statements = set(statements_at(cause.site))
        if any(not statements.isdisjoint(each.new_nodes) for each in self._suspects(old, new, shared)):
            return False
        definitions = [old.definition, *(each for symbol in shared for each in self._base.definitions(symbol))]
        return statements.issubset(walk_with_bodies(tuple(each.node for each in definitions if each)))

    def _suspects(self, old: Test, new: Test, shared: Iterable[Symbol]) -> list[Culprit]:
        return [*self._in_test(old, new), *(each for symbol in sorted(shared) for each in self._in_helper(symbol))]

    def _in_test(self, old: Test, new: Test) -> list[Culprit]:
        before = old.definition.function if old.definition else None
        after = new.definition.function if new.definition else None
        if before is None or after is None:
            return []
        if (old.id, new.id) not in self._in_tests:
            edits = edits_between([replace(before, name=after.name)], [after])
            self._in_tests[old.id, new.id] = [Culprit(edit, None) for edit in edits]
        return self._in_tests[old.id, new.id]

    def _in_helper(self, symbol: Symbol) -> list[Culprit]:
        if symbol not in self._in_helpers:
            before = [each.node for each in self._base.definitions(symbol)]
            after = [each.node for each in self._head.definitions(symbol)]
            self._in_helpers[symbol] = [Culprit(edit, symbol) for edit in edits_between(before, after)]
        return self._in_helpers[symbol]


def statements_at(site: Site) -> list[Statement]:
    """The statement itself, and then the one in the test or fixture that led to it."""
    return [statement for statement in (site.statement, site.origin) if statement is not None]


def _core(node: Node) -> Node:
    """What stays the same when a result goes unnamed, or a block's body is edited."""
    match node:
        case ExprStatement(value=value):
            return value
        case With(items=(first, *_)):
            return first.manager
    return node


def _touches(culprit: Culprit, assertions: Set[Node]) -> bool:
    """Whether it edits one of these, a block around one, or a part of one."""
    if not culprit.old_nodes.isdisjoint(assertions):
        return True
    edited = set(map(_core, culprit.edit.old))
    return not edited.isdisjoint(walk_with_bodies(tuple(assertions)))


def _adds_decorator(edit: CodeEdit) -> bool:
    return any(type(node) is UnaryOp and node.op == DECORATOR_SIGN for node in edit.new)


def _is_new_row(edit: CodeEdit) -> bool:
    """Whether it puts in another row, rather than only taking something away."""
    is_row = isinstance(edit.new[0], (TupleDisplay, ListDisplay, Call, Constant))
    return is_row and bool(clues_in(edit.new) - clues_in(edit.old))
