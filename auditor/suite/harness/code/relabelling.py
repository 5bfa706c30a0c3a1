"""Old tests that now meet a condition in an unchanged hook or fixture, through a new mark or name."""

from collections.abc import Iterator

from auditor.suite.collect import Test
from auditor.suite.harness.code.effects import Effect, Reader
from auditor.suite.harness.code.origins import from_pytest
from auditor.suite.harness.code.predicates import Item
from auditor.suite.harness.code.scope import added_marks, plugin_effects, sees
from auditor.suite.harness.model import Comparison, HarnessChange, some_tests


def relabelling_changes(both: Comparison) -> Iterator[HarnessChange]:
    if not both.relabelled:
        return
    hooks = [(path, effect) for path, effect in plugin_effects(both.head) if _silences(effect)]
    known = {effect.essence.digest for _, effect in plugin_effects(both.base)}
    caught: dict[tuple[str, str, str], dict[str, bool]] = {}
    marks = added_marks(both.head)
    for old, new in both.relabelled:
        applying = [
            effect
            for path, effect in hooks
            if effect.essence.digest in known and sees(both.head, path, effect.source, new)
        ]
        for effect in applying + _fixture_effects(both, new):
            was, now = Item(both.base, old, marks), Item(both.head, new, marks)
            before, after = was.meets(effect), now.meets(effect)
            gained = (now.labels.marks | now.labels.row_marks) - was.labels.marks - was.labels.row_marks
            if after is not False and before is not True and (before != after or gained & effect.essence.strings):
                caught.setdefault((effect.path, effect.source, effect.action.does), {})[new.id] = after is True
    for (path, source, does), tests in caught.items():
        first = both.head.tests[next(iter(tests))]
        yield HarnessChange(
            path=first.path,
            line=both.line_with(first.path, f"def {first.id.rpartition('::')[2]}"),
            severity="error" if any(tests.values()) else "warning",
            message=f"A new mark or name brings {some_tests(tests)} under {source} in {path}, which {does}.",
            remedy="Restore the old marks and name, or have a reviewer approve the change.",
            tests=tuple(tests),
            subject=f"{path}::{source}",
            content=" ".join(tests),
        )


def _silences(effect: Effect) -> bool:
    return effect.action.kind in ("drop", "outcome") or effect.action.subject == "skipif"


def _fixture_effects(both: Comparison, test: Test) -> list[Effect]:
    effects = []
    for fixture in both.head.fixtures_of(test):
        if any(param[1] == "request" for param in fixture.definition.node[2]):
            reader = Reader(both.head.lookups, fixture.name)
            reader.read_function(fixture.symbol.path, fixture.definition.node, {"request": from_pytest("request")})
            effects += [effect for effect in reader.effects if _silences(effect) or effect.action.kind == "patch"]
    return effects
