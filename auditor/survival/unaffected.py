"""Touched tests that turn out to do just what they did. An edit to a shared helper can touch thousands."""

import gc
from collections.abc import Iterable, Iterator

from auditor.collect.collector import Test
from auditor.survival.production import ProductionChange
from auditor.symbolic.session.builder import NormalFormBuilder

_STEPS_BETWEEN_SWEEPS = 50_000


def unaffected(
    pairs: Iterable[tuple[Test, Test]],
    before: NormalFormBuilder,
    after: NormalFormBuilder,
    production: ProductionChange,
) -> Iterator[tuple[Test, Test]]:
    """Their forms are dropped at once, so that memory grows only with the tests that the patch did affect."""
    steps = 0
    for old, new in pairs:
        if not have_same_code(old, new):
            continue
        was, now = before.form(old), after.form(new)
        steps += sum(len(run.step_keys) + len(run.checks) for run in was.runs)
        if was.behaviour == now.behaviour and not production.bears_on(was):
            before.drop(old)
            after.drop(new)
            yield old, new
        if steps > _STEPS_BETWEEN_SWEEPS:
            steps = 0
            before.forget()
            after.forget()
            gc.collect(0)


def have_same_code(old: Test, new: Test) -> bool:
    """Whether two tests' own definitions are alike, apart from names, annotations and layout."""
    if old.definition is None or new.definition is None:
        return False
    return old.definition.meaning == new.definition.meaning
