"""Old tests that now meet a condition in an unchanged hook or fixture, through a new mark, name or place."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.fixtures import requested_names
from auditor.collect.lookups import Lookups
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.actions import REORDERING
from auditor.harness.hooks.effects import Effect, Reader
from auditor.harness.hooks.files import added_marks, plugin_effects
from auditor.harness.hooks.origins import from_pytest
from auditor.harness.hooks.predicates import Item
from auditor.harness.hooks.scope import sees
from auditor.harness.model import HarnessChange, some_tests
from auditor.project.symbol import Symbol

_SILENCING = ("drop", "skip", "outcome")


def relabelling_changes(both: Comparison) -> Iterator[HarnessChange]:
    if not both.relabelled:
        return
    head, marks = both.head, added_marks(both.head)
    known = {effect.essence.digest for effect in plugin_effects(both.base)}
    hooks = [effect for effect in plugin_effects(head) if effect.essence.digest in known]
    caught: dict[tuple[str, str, str], dict[str, bool]] = {}
    for old, new in both.relabelled:
        was, now = Item(both.base, old, marks), Item(head, new, marks)
        gained = now.labels.every_mark - was.labels.every_mark
        for effect in [each for each in hooks if sees(head, each, new)] + _fixture_effects(head, new):
            # A new name or place changes the order anyway.
            if effect.action.kind not in (*_SILENCING, "replace", "ignore", "steer") or effect.action == REORDERING:
                continue
            before, after = sees(both.base, effect, old) and was.meets(effect), now.meets(effect)
            if after is not False and before is not True and (before != after or gained & effect.essence.strings):
                is_sure = after is True and effect.action.kind in _SILENCING
                caught.setdefault((effect.path, effect.source, effect.action.does), {})[new.id] = is_sure
    for (path, source, does), tests in caught.items():
        first = head.tests[next(iter(tests))]
        yield HarnessChange(
            path=first.path,
            line=both.line_with(first.path, f"def {first.id.rpartition('::')[2]}"),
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
    reader = Reader(lookups, symbol.path, name)
    if (definition := lookups.definition(symbol)) and definition.kind == "function":
        reader.read_function(symbol.path, definition.node, {"request": from_pytest("request")})
    return reader.effects
