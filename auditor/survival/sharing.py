"""State that one test can now leave for the next: set-up that runs once for many, and new changes to what it made."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.collect.collector import Test
from auditor.collect.fixtures import PER_TEST, Fixture
from auditor.collect.suite import Suite
from auditor.models.containers import REORDERING, SHRINKING
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason, wording
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    Block,
    Call,
    Comprehension,
    Delete,
    DictDisplay,
    Global,
    ListDisplay,
    Name,
    SetDisplay,
    Statement,
    Subscript,
)
from auditor.syntax.printing import show
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node
from auditor.syntax.words import words_in

_DISTURBING = SHRINKING | REORDERING

_MAKES_STATE = (Call, ListDisplay, DictDisplay, SetDisplay, Comprehension, Global, Attribute)


def sharing_losses(pairs: Iterable[tuple[Test, Test]], base: Suite, head: Suite) -> Iterator[Loss]:
    """`pairs` are the old tests that may rest on the change, each with what it became."""
    users: dict[tuple[Fixture, Fixture], list[str]] = {}
    for old, new in pairs:
        after = head.fixtures_of(new)
        for shared in after:
            if shared.scope != PER_TEST and (was := _per_test_before(shared, base.fixtures_of(old), after)):
                users.setdefault((was, shared), []).append(old.id)
    for (was, shared), tests in users.items():
        definition = shared.definition
        if any(isinstance(node, _MAKES_STATE) for node in walk(definition.body)):
            yield Loss(
                reason=Reason.FIXTURE_SHARED,
                tests=tuple(tests),
                path=shared.symbol.path,
                qualname=shared.symbol.qualname,
                statement=definition.node,
                part=next((each for each in definition.decorators if "scope" in words_in(each)), None),
                detail=wording(Reason.FIXTURE_SHARED, shared.name),
                origin=was.symbol if was.symbol == shared.symbol else None,
                before=_header(was),
                after=_header(shared),
                content=digest((shared.name, shared.scope)),
            )


def shared_mutation_losses(
    pairs: Sequence[tuple[Test, Test]], old: Iterable[Test], new: Iterable[Test], base: Suite, head: Suite
) -> Iterator[Loss]:
    """`old` and `new` are the touched tests. One that starts to alter a shared list or dict affects the others."""
    known = {(fixture.name, change) for test in old for fixture, change in _alterations(base, test)}
    for culprit in new:
        if culprit.function is None or culprit.definition is None:
            continue
        for fixture, change in _alterations(head, culprit):
            if (fixture.name, change) in known:
                continue
            if others := [was.id for was, now in pairs if now.id != culprit.id and fixture in head.fixtures_of(now)]:
                yield Loss(
                    reason=Reason.SHARED_FIXTURE_ALTERED,
                    tests=tuple(others),
                    path=culprit.function.path,
                    qualname=culprit.function.qualname,
                    statement=_statement_holding(culprit.definition.body, change),
                    detail=wording(Reason.SHARED_FIXTURE_ALTERED, fixture.name, culprit.function.qualname),
                    after=show(change),
                    content=digest(change),
                )


def _alterations(suite: Suite, test: Test) -> Iterator[tuple[Fixture, Node]]:
    shared = {each.name: each for each in suite.fixtures_of(test) if each.scope != PER_TEST}
    if not shared or test.definition is None:
        return
    for node in walk(test.definition.body):
        if (name := _altered_name(node)) in shared:
            yield shared[name], node


def _altered_name(node: Node) -> str:
    match node:
        case Call(function=Attribute(value=Name(id=name), name=method)) if method in _DISTURBING:
            return name
        case Assign(targets=(Subscript(value=Name(id=name)),)) | Delete(targets=(Subscript(value=Name(id=name)),)):
            return name
    return ""


def _statement_holding(body: Block, node: Node) -> Statement:
    """The innermost one, which `walk` gives after those around it."""
    *_, innermost = (each for each in walk(body) if isinstance(each, Statement) and node in walk(each))
    return innermost


def _per_test_before(shared: Fixture, before: list[Fixture], after: list[Fixture]) -> Fixture | None:
    """The fixture of that name, or else one that made the same calls and no longer does."""
    if namesakes := [each for each in before if each.name == shared.name]:
        return namesakes[0] if all(each.scope == PER_TEST for each in namesakes) else None
    still_per_test = {call for each in after if each.scope == PER_TEST for call in _calls(each)}
    moved = _calls(shared) - still_per_test
    return next((each for each in before if each.scope == PER_TEST and not moved.isdisjoint(_calls(each))), None)


def _calls(fixture: Fixture) -> set[Call]:
    return {node for node in walk(fixture.definition.body) if type(node) is Call}


def _header(fixture: Fixture) -> str:
    decorators = [f"@{show(each)}" for each in fixture.definition.decorators]
    return " ".join([*decorators, f"def {fixture.definition.name}"])
