"""The findings for tests that are left out or run more loosely, whether settings or a command did it."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.search import IGNORE_LISTS
from auditor.collect.selection import Exclusion
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.predicates import requested_by
from auditor.harness.hooks.profiles import property_tests
from auditor.harness.model import HarnessChange, some_tests
from auditor.harness.searches import mentions
from auditor.harness.settings.options import Loosening, shown_setting
from auditor.harness.shadows import may_shadow

_MAX_VALUES_SHOWN = 6  # Beyond that, only those that differ are shown.


def left_out_finding(both: Comparison, exclusion: Exclusion, ids: list[str], path: str, runner: str) -> HarnessChange:
    verb = "no longer runs" if exclusion.certain else "may no longer run all of"
    first_word, *_ = exclusion.reason.split()
    names_a_setting = first_word.startswith(("-", "python_", "norec", *IGNORE_LISTS))
    return HarnessChange(
        path=path,
        line=both.line_with(path, first_word) if names_a_setting else None,
        severity="error" if exclusion.certain else "warning",
        message=f"{runner} {verb} {some_tests(ids)}: {exclusion.reason}.",
        remedy="Let the tests run again, or have a reviewer approve leaving them out.",
        after=exclusion.reason,
        tests=tuple(ids),
        subject=path,
        content=" ".join(ids),
    )


def loosening_findings(
    both: Comparison, loosening: Loosening, tests: list[Test], path: str, place: str
) -> Iterator[HarnessChange]:
    ids = both.old(within_reach(both.head, loosening, tests))
    if not ids and not (loosening.reach == "xfail" and not loosening.after):
        return
    key, old, new = loosening.key, loosening.before, loosening.after
    message = f"{key} {_verb(loosening)} in {place}, so {loosening.why}."
    if ids:
        message += f" That bears on {some_tests(ids)}."
    if len(old + new) > _MAX_VALUES_SHOWN and set(old) != set(new):
        old, new = tuple(each for each in old if each not in new), tuple(each for each in new if each not in old)
    yield HarnessChange(
        path=path,
        line=both.line_with(path, key),
        severity="error" if loosening.is_error else "warning",
        message=message,
        before=shown_setting(key, old),
        after=shown_setting(key, new),
        tests=ids,
        subject=key,
    )


def _verb(loosening: Loosening) -> str:
    if not loosening.after:
        return "is removed"
    return "changes" if loosening.before else "is added"


def within_reach(suite: Suite, loosening: Loosening, tests: list[Test]) -> list[Test]:
    """Those of the tests that a loosening can affect."""
    match loosening.reach:
        case "doctest":
            return [test for test in tests if test.kind == "doctest"]
        case "xfail":
            return [test for test in tests if "xfail" in suite.labels(test).every_mark]
        case "caplog":
            return [test for test in tests if "caplog" in requested_by(suite, test)]
        case "warnings":
            return [test for test in tests if test.definition and mentions(test.definition.body, "catch_warnings")]
        case "hypothesis":
            return property_tests(suite)
        case "imports":
            folders = {*loosening.before, *loosening.after} if loosening.key == "pythonpath" else set()
            return tests if may_shadow(suite, folders) else []
    return tests
