"""Why a test can't reject anything, worked out for a whole suite and kept between runs."""

import contextlib
import marshal
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Literal, NamedTuple

from auditor.parallel import has_second_lane, map_from_both_ends
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.trace import CANNOT_REJECT, Guard

if TYPE_CHECKING:
    from auditor.collect.collector import Test
    from auditor.symbolic.session.builder import NormalFormBuilder

_KIND = "silences"
_PARALLEL_FROM = 12  # test files; fewer don't repay a second process


class CannotFail(NamedTuple):
    kind: Literal["skipped", "vacuous"]
    reason: str


_BY_GUARD = {
    Guard("skip"): CannotFail("skipped", "it is skipped"),
    Guard("empty"): CannotFail("skipped", "it has no rows to run on"),
    Guard("xfail"): CannotFail("skipped", "it is expected to fail"),
}
UNREADABLE = CannotFail("skipped", "one of its conftests can't be read, so it may not run")
_NO_CHECK = CannotFail("vacuous", "it has no check that can fail")


def silence_of(form: NormalForm) -> CannotFail | None:
    checks = [check for run in form.runs for check in run.checks]
    if any(CANNOT_REJECT.isdisjoint(check.guards) for check in checks):
        return None
    guards = {guard for check in checks for guard in check.guards} or form.runs[0].trace.guards
    return silence_under(guards) or _NO_CHECK


def silence_under(guards: Set[Guard]) -> CannotFail | None:
    return next((silence for guard, silence in _BY_GUARD.items() if guard in guards), None)


@contextlib.contextmanager
def loading_silences(forms: "NormalFormBuilder") -> Iterator[None]:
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
        forms.silences |= {
            each.id: CannotFail(*silent[each.id]) if each.id in silent else None for each in voters(path)
        }

    for path in keys.keys() - missing:
        remember(path, cached[keys[path]])
    fresh: dict[str, bytes] = {}
    if len(missing) >= _PARALLEL_FROM:
        suite.project.modules("production", "test")  # parsed together, and before any fork
    if len(missing) >= _PARALLEL_FROM and has_second_lane():
        with map_from_both_ends(missing, lane) as results:
            yield
            fresh.update(results)
    else:
        yield
    fresh.update(lane(iter([path for path in missing if path not in fresh])))
    for path, packed in fresh.items():
        remember(path, packed)
    suite.store.cache.put(_KIND, {keys[path]: packed for path, packed in fresh.items()})
