"""State that one test can now leave for the next: set-up that runs once for many, and new changes to what it made."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.collect.collector import Test
from auditor.collect.fixtures import PER_TEST, Fixture
from auditor.collect.suite import Suite
from auditor.survival.model import Loss
from auditor.syntax.nodes import Node, digest, walk
from auditor.syntax.printing import show

_SHRINKING = frozenset("pop popitem clear remove discard sort reverse".split())  # or reordering
_MAKES_STATE = frozenset({"call", "list", "dict", "set", "comp", "global", "attr"})


def sharing_losses(pairs: Iterable[tuple[Test, Test]], base: Suite, head: Suite) -> Iterator[Loss]:
    """`pairs` are the old tests that may rest on the change, each with what it became."""
    users: dict[tuple[Fixture, Fixture], list[str]] = {}
    for old, new in pairs:
        after = head.fixtures_of(new)
        shared = [each for each in after if each.scope != PER_TEST]
        before = base.fixtures_of(old) if shared else []
        for fixture in shared:
            if was := _per_test_before(fixture, before, after):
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


def shared_mutation_losses(
    pairs: Sequence[tuple[Test, Test]], old: Iterable[Test], new: Iterable[Test], base: Suite, head: Suite
) -> Iterator[Loss]:
    """`old` and `new` are the touched tests. One that starts to alter a shared list or dict feeds the others."""
    known = {(fixture.name, change) for test in old for fixture, change in _alterations(base, test)}
    for culprit in new:
        for fixture, change in _alterations(head, culprit):
            others = (was.id for was, now in pairs if now.id != culprit.id and fixture in head.fixtures_of(now))
            if (fixture.name, change) not in known and culprit.function and (tests := tuple(others)):
                yield Loss(
                    kind="rewritten",
                    tests=tests,
                    path=culprit.function.path,
                    qualname=culprit.function.qualname,
                    detail=f"shares {fixture.name} with {culprit.function.qualname}, which now alters it",
                    after=show(change),
                    certain=False,
                    content=digest(change),
                )


def _alterations(suite: Suite, test: Test) -> Iterator[tuple[Fixture, Node]]:
    shared = {("name", each.name): each for each in suite.fixtures_of(test) if each.scope != PER_TEST}
    for node in walk(test.definition.body) if shared and test.definition and test.definition.kind == "function" else ():
        match node:
            case ("call", ("attr", owner, method), _, _) if method in _SHRINKING and owner in shared:
                yield shared[owner], node
            case ("assign" | "del", (("index", owner, _),), *_) if owner in shared:
                yield shared[owner], node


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
