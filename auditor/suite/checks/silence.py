"""Why a test can't reject anything, worked out for a whole suite and kept between runs."""

import contextlib
import marshal
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Literal, NamedTuple

from auditor.source.lanes import from_both_ends, has_second_lane
from auditor.suite.checks.form import Form
from auditor.suite.checks.trace import CANNOT_REJECT, Guard

if TYPE_CHECKING:
    from auditor.suite.checks.forms import Forms
    from auditor.suite.collect import Test

_KIND = "silences"
_PARALLEL_FROM = 12  # test files; fewer don't repay a second process


class Silence(NamedTuple):
    kind: Literal["skipped", "vacuous"]
    reason: str


_BY_GUARD = {
    Guard("skip"): Silence("skipped", "it is skipped"),
    Guard("empty"): Silence("skipped", "it has no rows to run on"),
    Guard("xfail"): Silence("skipped", "it is expected to fail"),
}
UNREADABLE = Silence("skipped", "one of its conftests can't be read, so it may not run")
_NO_CHECK = Silence("vacuous", "it has no check that can fail")


def silence_of(form: Form) -> Silence | None:
    checks = [check for run in form.runs for check in run.checks]
    if any(CANNOT_REJECT.isdisjoint(check.guards) for check in checks):
        return None
    guards = {guard for check in checks for guard in check.guards} or form.runs[0].trace.guards
    return silence_under(guards) or _NO_CHECK


def silence_under(guards: Set[Guard]) -> Silence | None:
    return next((silence for guard, silence in _BY_GUARD.items() if guard in guards), None)


@contextlib.contextmanager
def loading_silences(forms: "Forms") -> Iterator[None]:
    """Settle every test's silence by the end of the block, on another core meanwhile if there is much to do."""
    suite = forms.suite
    keys = {path: forms.fingerprint(path) for path in suite.test_files}
    cached = suite.store.cache.get(_KIND, keys.values())
    missing = [path for path, key in keys.items() if key not in cached]

    def voters(path: str) -> "Iterator[Test]":
        return (test for test in suite.tests_in(path) if not test.doubt)

    def lane(paths: Iterator[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            found = ((test.id, forms.silence(test)) for test in voters(path))
            yield path, marshal.dumps({test: tuple(silence) for test, silence in found if silence})

    def remember(path: str, packed: bytes) -> None:
        silent = marshal.loads(packed)
        forms.silences |= {each.id: Silence(*silent[each.id]) if each.id in silent else None for each in voters(path)}

    for path in keys.keys() - missing:
        remember(path, cached[keys[path]])
    fresh: dict[str, bytes] = {}
    if len(missing) >= _PARALLEL_FROM:
        suite.project.modules("production", "test")  # parsed together, and before any fork
    if len(missing) >= _PARALLEL_FROM and has_second_lane():
        with from_both_ends(missing, lane) as results:
            yield
            fresh.update(results)
    else:
        yield
    fresh.update(lane(iter([path for path in missing if path not in fresh])))
    for path, packed in fresh.items():
        remember(path, packed)
    suite.store.cache.put(_KIND, {keys[path]: packed for path, packed in fresh.items()})
