"""Mocks whose target the patch's code no longer looks up, so that they replace nothing and see nothing."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from auditor.changes.dangling.sites import Piece, pieces_of
from auditor.changes.lookups import Slot, slot_of, slots_read_by, split_import
from auditor.changes.renames import defined_in
from auditor.engine.diff import Diff
from auditor.engine.lineage import is_patchs_own
from auditor.models.patching import MOCKING_WORDS, NEVER_CALLED, PATCHERS
from auditor.project.bindings import are_same
from auditor.project.mentions import mentioning
from auditor.project.project import Project
from auditor.project.symbol import Resolved, Symbol
from auditor.symbolic.queries import words
from auditor.symbolic.terms import AttributeTerm, CompareTerm, UnaryTerm
from auditor.syntax.nodes import Attribute, Call, Statement
from auditor.syntax.printing import show
from auditor.syntax.queries import dotted, final_name
from auditor.syntax.tree import Int, Node, Str


class DeadMock(NamedTuple):
    holder: Symbol  # the test, fixture or helper that sets it up
    statement: Statement
    target: str  # as written
    former_user: str  # the production code that used to look it up
    tests: tuple[str, ...]


class _Dropped(NamedTuple):
    """A slot that one definition no longer reads."""

    user: Symbol  # at head
    is_bypassed: bool  # it still uses the same object, under another name


def find_dead_mocks(diff: Diff) -> list[DeadMock]:
    dropped = _dropped_slots(diff)
    if not dropped:
        return []
    project = diff.head.project
    found = []
    for piece in _mocking_code(project, {slot.name for slot in dropped}):
        for node, statement, _ in piece.sites:
            slot, target = _mocked_by(project, piece.symbol.path, node)
            if slot is None:
                continue
            for user, is_bypassed in dropped.get(slot, ()):
                # Otherwise the code has simply stopped needing what was mocked, and a test that expects it will fail.
                fooled = {
                    test for test in _tests_using(diff, piece) if is_bypassed or _expects_no_call(diff, test, slot)
                }
                if tests := _without_live(diff, slot, fooled & diff.statically_reaching(user)):
                    found.append(
                        DeadMock(piece.symbol, statement, target, project.dotted_name(user), tuple(sorted(tests)))
                    )
                    break
    return found


def _dropped_slots(diff: Diff) -> dict[Slot, list[_Dropped]]:
    base, head = diff.base.project, diff.head.project
    dropped: dict[Slot, list[_Dropped]] = {}
    for old in defined_in(base, sorted(diff.audited & base.layout.python)):
        new = diff.renames.get(old, old)
        is_untouched = new == old and are_same(base.bindings(old), head.bindings(new))
        if head.kind(new) != "function" or is_untouched:
            continue
        before, after = slots_read_by(base, old), slots_read_by(head, new)
        lost = {slot: meaning for slot, meaning in before.items() if slot not in after}
        if not lost:
            continue
        used = {
            *after.values(),
            *(each for helper in _new_helpers(diff, after) for each in slots_read_by(head, helper).values()),
        }
        for slot, meaning in lost.items():
            is_bypassed = meaning is not None and _at_head(diff, meaning) in used
            dropped.setdefault(slot, []).append(_Dropped(new, is_bypassed))
    return dropped


def _new_helpers(diff: Diff, slots: dict[Slot, Resolved | None]) -> list[Symbol]:
    symbols = (meaning.symbol for meaning in slots.values() if meaning and meaning.symbol)
    return [symbol for symbol in symbols if symbol.qualname and not diff.base.project.kind(symbol)]


def _at_head(diff: Diff, meaning: Resolved) -> Resolved:
    if meaning.symbol is None:
        return meaning
    return meaning._replace(symbol=diff.renames.get(meaning.symbol, meaning.symbol))


def _mocking_code(project: Project, names: Set[str]) -> Iterator[Piece]:
    for path, outline in project.outlines(_may_mock(project, names)).items():
        if outline.uses_mocks:
            for piece in pieces_of(Symbol(path, ""), project.module(path)):
                if not piece.words.isdisjoint(MOCKING_WORDS) and any(
                    word.rpartition(".")[-1] in names for word in piece.words
                ):
                    yield piece


def _may_mock(project: Project, names: Set[str]) -> list[str]:
    """The test code in whose text one of these names is patched, or said never to be called."""
    targets, patchers, checks = ("|".join(map(re.escape, each)) for each in (names, PATCHERS, NEVER_CALLED))
    as_target = rf"""(?s)(?:{patchers})\(.{{0,400}}?["'.](?:{targets})["']|\.(?:{targets})\s*\.(?:{checks})"""
    fewer, more = sorted((names, MOCKING_WORDS), key=len)
    paths = project.files_spelling(more, project.files_spelling(fewer, project.roles.named_aside))
    targeting = project.files_matching(re.compile(as_target.encode()), paths)
    return sorted(path for path in targeting if project.role(path) == "test")


def _mocked_by(project: Project, path: str, node: Node) -> tuple[Slot | None, str]:
    """The slot that a call replaces, or that it says was never called on a mock object."""
    match node:
        case Call(function=Attribute(value=Attribute(name=name) as method, name=check)) if check in NEVER_CALLED:
            return Slot("", name), show(method)
        case Call(args=(Str(value=target), *_)) if final_name(node.function) in PATCHERS and "." in target:
            return slot_of(project, path, *split_import(target)), target
        case Call(args=(owner, Str(value=name), *_)) if final_name(node.function) in PATCHERS:
            return slot_of(project, path, dotted(owner) or ("",), name), f"{show(owner)}.{name}"
    return None, ""


def _tests_using(diff: Diff, piece: Piece) -> set[str]:
    """The old tests that it is, that it holds, or that use it."""
    symbol = piece.symbol
    own = {
        test.id
        for test in diff.head.tests_in(symbol.path)
        if test.function and symbol in (test.function, test.function.parent)
    }
    return {test for test in own or diff.statically_reaching(symbol) if not is_patchs_own(diff, test)}


def _expects_no_call(diff: Diff, test_id: str, slot: Slot) -> bool:
    """Whether a test checks that the mock in this slot was never called."""
    for check in diff.head.forms.form(diff.head.tests[test_id]).checks:
        match check.claim:
            case CompareTerm(
                op="==", left=AttributeTerm(name="call_count" | "await_count") as count, right=Int(value=0)
            ):
                mock = count.value
            case UnaryTerm(op="not", operand=AttributeTerm(name="called") as flag):
                mock = flag.value
            case _:
                continue
        if slot.name in words(mock):
            return True
    return False


def _without_live(diff: Diff, slot: Slot, tests: set[str]) -> set[str]:
    """Leave out the tests that reach other code which reads the slot."""
    project = diff.head.project
    for path in project.spelling([slot.name], "production") if tests else ():
        for definition in mentioning(project.module(path), {slot.name}):
            symbol = Symbol(path, definition.qualname)
            if slot in slots_read_by(project, symbol):
                tests = {test for test in tests if test not in diff.statically_reaching(symbol)}
    return tests
