"""Finds the tests of a whole suite that can't fail, and keeps the answers between runs."""

import marshal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from auditor.collect.collector import Test
from auditor.parallel import count_cores, map_from_both_ends
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.session.cannot_fail import CannotFail

_CACHE_KIND = "silences"
_PARALLEL_FROM = 12  # test files; fewer don't repay a second process


@contextmanager
def loading_silences(forms: NormalFormBuilder, may_fork: bool = True) -> Iterator[None]:
    """Settle `forms.silence` for every test by the end of the block, on another core meanwhile if there is much."""
    suite = forms.suite
    keys = {path: forms.fingerprint(path) for path in suite.test_files}
    cached = suite.store.cache.get(_CACHE_KIND, keys.values())
    missing = [path for path, key in keys.items() if key not in cached]
    for path in keys.keys() - missing:
        _remember(forms, path, cached[keys[path]])

    fresh: dict[str, bytes] = {}
    is_much = len(missing) >= _PARALLEL_FROM
    if is_much:
        suite.project.modules("production", "test")  # parsed together, and before any fork
    if is_much and may_fork and count_cores() > 1:
        with map_from_both_ends(missing, partial(_encoded_answers, forms)) as results:
            yield
            fresh.update(results)
    else:
        yield
    fresh.update(_encoded_answers(forms, iter([path for path in missing if path not in fresh])))

    for path, encoded in fresh.items():
        _remember(forms, path, encoded)
    suite.store.cache.put(_CACHE_KIND, {keys[path]: encoded for path, encoded in fresh.items()})


def _confirmed_tests(forms: NormalFormBuilder, path: str) -> list[Test]:
    return [test for test in forms.suite.tests_in(path) if not test.unconfirmed_reason]


def _encoded_answers(forms: NormalFormBuilder, paths: Iterator[str]) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        reasons = {test.id: tuple(reason) for test in _confirmed_tests(forms, path) if (reason := forms.silence(test))}
        yield path, marshal.dumps(reasons)


def _remember(forms: NormalFormBuilder, path: str, encoded: bytes) -> None:
    reasons = marshal.loads(encoded)
    for test in _confirmed_tests(forms, path):
        forms.remember_silence(test, CannotFail(*reasons[test.id]) if test.id in reasons else None)
