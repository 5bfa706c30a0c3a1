"""Old tests that now meet a condition in an unchanged hook or fixture, through a new mark, name or place."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.fixtures import requested_names
from auditor.collect.lookups import Lookups
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.actions import REORDERING
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.files import added_marks, plugin_effects
from auditor.harness.hooks.origins import from_pytest
from auditor.harness.hooks.predicates import PytestItem
from auditor.harness.hooks.reader import EffectReader
from auditor.harness.hooks.scope import sees
from auditor.harness.model import HarnessChange, some_tests
from auditor.project.symbol import Symbol

_SILENCING = ("drop", "skip", "outcome")


class _Cause(NamedTuple):
    path: str
    source: str
    does: str


def relabelling_changes(both: Comparison) -> Iterator[HarnessChange]:
    if not both.relabelled:
        return
    known = {effect.slice.digest for effect in plugin_effects(both.base)}
    unchanged = [effect for effect in plugin_effects(both.head) if effect.slice.digest in known]
    marks = added_marks(both.head)
    caught: dict[_Cause, dict[str, bool]] = {}  # by test id: whether the test is surely silenced
    for old, new in both.relabelled:
        was, now = PytestItem(both.base, old, marks), PytestItem(both.head, new, marks)
        gained_marks = now.labels.every_mark - was.labels.every_mark
        effects = [each for each in unchanged if sees(both.head, each, new)] + _fixture_effects(both.head, new)
        for effect in filter(_can_loosen, effects):
            before, after = sees(both.base, effect, old) and was.meets(effect), now.meets(effect)
            if before is True or after is False:
                continue
            if before != after or gained_marks & effect.slice.strings:
                cause = _Cause(effect.path, effect.source, effect.action.does)
                caught.setdefault(cause, {})[new.id] = after is True and effect.action.kind in _SILENCING
    for cause, tests in caught.items():
        yield _finding(both, cause, tests)


def _can_loosen(effect: Effect) -> bool:
    if effect.action == REORDERING:
        return False  # A new name or place changes the order anyway.
    return effect.action.kind in (*_SILENCING, "replace", "ignore", "steer")


def _finding(both: Comparison, cause: _Cause, tests: dict[str, bool]) -> HarnessChange:
    path, source, does = cause
    first = both.head.tests[next(iter(tests))]
    _, _, name = first.id.rpartition("::")
    own = first.definition if first.function and first.function.path == first.path else None
    return HarnessChange(
        path=first.path,
        line=both.line_with(first.path, f"def {name}"),
        qualname=own.qualname if own else "",
        statement=own.node if own else None,
        severity="error" if any(tests.values()) else "warning",
        message=f"A new mark, name or place brings {some_tests(tests)} under {source} in {path}, which {does}.",
        remedy="Restore the old marks, name and place, or have a reviewer approve the change.",
        tests=tuple(tests),
        subject=f"{path}::{source}",
        content=" ".join(tests),
    )


def _fixture_effects(suite: Suite, test: Test) -> list[Effect]:
    fixtures = (each for each in suite.fixtures_of(test) if "request" in requested_names(each.definition))
    return [effect for each in fixtures for effect in suite.lookups.once(_read_fixture, (each.symbol, each.name))]


def _read_fixture(lookups: Lookups, fixture: tuple[Symbol, str]) -> list[Effect]:
    symbol, name = fixture
    reader = EffectReader(lookups, symbol.path, name)
    if (definition := lookups.definition(symbol)) and definition.function:
        reader.read_function(symbol, definition.function, {"request": from_pytest("request")})
    return reader.effects
