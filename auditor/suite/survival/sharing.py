"""Set-up that ran for each test and now runs once for many, so that one test can leave state for the next."""

from collections.abc import Iterable, Iterator

from auditor.source.nodes import Node, digest, walk
from auditor.source.show import show
from auditor.suite.collect import Test
from auditor.suite.fixtures import PER_TEST, Fixture
from auditor.suite.suite import Suite
from auditor.suite.survival.model import Loss

_MAKES_STATE = frozenset({"call", "list", "dict", "set", "comp", "global", "attr"})


def sharing_losses(pairs: Iterable[tuple[Test, Test]], base: Suite, head: Suite) -> Iterator[Loss]:
    """`pairs` are the old tests that may rest on the change, each with what it became."""
    users: dict[tuple[Fixture, Fixture], list[str]] = {}
    for old, new in pairs:
        shared = [each for each in head.fixtures_of(new) if each.scope != PER_TEST]
        before = base.fixtures_of(old) if shared else []
        for fixture in shared:
            if was := _per_test_before(fixture, before, head.fixtures_of(new)):
                users.setdefault((was, fixture), []).append(old.id)
    for (was, fixture), tests in users.items():
        if any(node[0] in _MAKES_STATE for node in walk(fixture.definition.body)):
            yield Loss(
                kind="rewritten",
                tests=tuple(tests),
                path=fixture.symbol.path,
                qualname=fixture.symbol.qualname,
                detail=f"now shares {fixture.name} with other tests, which may leave state in it",
                before=_header(was),
                after=_header(fixture),
                certain=False,
                content=digest((fixture.name, fixture.scope)),
            )


def _per_test_before(shared: Fixture, before: list[Fixture], after: list[Fixture]) -> Fixture | None:
    """The fixture of that name, or else one that made the same calls and no longer does."""
    if namesakes := [each for each in before if each.name == shared.name]:
        return namesakes[0] if all(each.scope == PER_TEST for each in namesakes) else None
    still_fresh = {call for each in after if each.scope == PER_TEST for call in _calls(each)}
    moved = _calls(shared) - still_fresh
    return next((each for each in before if each.scope == PER_TEST and not moved.isdisjoint(_calls(each))), None)


def _calls(fixture: Fixture) -> set[Node]:
    return {node for node in walk(fixture.definition.body) if node[0] == "call"}


def _header(fixture: Fixture) -> str:
    return " ".join((*(f"@{show(each)}" for each in fixture.definition.decorators), f"def {fixture.definition.name}"))
