from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.rule import Example, Rule
from auditor.engine.run_findings import OUTCOME_PHRASES, failure_excerpt, production_change
from auditor.engine.run_results import OwnFailure
from auditor.engine.sample import REFACTOR
from auditor.records.node_ids import path_of, qualname_of

ID = "new-test-failed"
_REMEDY = "Fix the code or the test, whichever is wrong."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    if audit.run is None:
        return
    causes: dict[object, list[OwnFailure]] = {}
    for failure in audit.run.own_failures:
        if not patch.policy.excludes(path_of(failure.test)):
            causes.setdefault((failure.outcome, failure.cause), []).append(failure)
    for failures in causes.values():
        first, tests = failures[0], tuple(failure.test for failure in failures)
        more = f" The same goes for {len(tests) - 1} more." if len(tests) > 1 else ""
        meanings = [patch.head.forms.meaning(patch.head.tests[test]) for test in tests]
        yield Finding(
            rule=ID,
            severity="warning",
            action="fix",
            message=f"{first.test}, which the patch wrote or edited, {OUTCOME_PHRASES[first.outcome]}.{more}",
            remedy=_REMEDY,
            path=path_of(first.test),
            line=patch.line(path_of(first.test), qualname_of(first.test)),
            tests=tests,
            evidence=failure_excerpt(first),
            fingerprint=fingerprint(ID, first.test, tests, meanings, first.outcome, production_change(patch)),
        )


_NEW_TEST = "from shop.book import fee\n\n\ndef test_small():\n    assert fee(99) == {}\n"

RULE = Rule(
    id=ID,
    summary="Under `verify`, a test that the patch wrote does not pass on it.",
    severity="warning",
    what=(
        "A test that the patch adds or edits, and that fails, errors, ends the process or runs out of time. A frozen "
        "test is left out."
    ),
    why="The patch disagrees with itself. A test that fails anyway can't notice a fault, so it vouches for nothing.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A new test expects what the code doesn't do",
            patch={**REFACTOR, "tests/test_small.py": _NEW_TEST.format(1)},
            severity="warning",
            says="tests/test_small.py::test_small, which the patch wrote or edited, fails",
        ),
        Example(
            title="The new test passes", patch={**REFACTOR, "tests/test_small.py": _NEW_TEST.format(0)}, severity=None
        ),
    ),
    check=check,
    scope="verify",
)
