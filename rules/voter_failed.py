from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Rule
from auditor.engine.run_findings import OUTCOME_PHRASES, failure_excerpt, production_change
from auditor.engine.run_results import VoterFailure
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.records.node_ids import path_of

ID = "voter-failed"
_FIX = "Fix the code. If the change of behaviour is intended, update the test and say so to the reviewer."
_REVIEW = "The patch replaces this test. Approve if the old behaviour was meant to go."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    if audit.run is None:
        return
    causes: dict[object, list[VoterFailure]] = {}
    for failure in audit.run.failures:
        if not patch.policy.excludes(path_of(failure.test)):
            cause = (failure.outcome, failure.steady, failure.passes_alone, failure.on_base, failure.cause)
            causes.setdefault(cause, []).append(failure)
    change = production_change(patch) if causes else None
    replaced = _replaced_tests(patch)
    for failures in causes.values():
        first, tests = failures[0], tuple(failure.test for failure in failures)
        path, _, name = first.test.partition("::")
        known = path in patch.revisions.base.files or path in patch.revisions.target.files
        looks_intended = replaced.issuperset(tests)
        yield Finding(
            rule=ID,
            severity="error",
            action="review" if looks_intended else "fix",
            message=_message(first, len(failures) - 1),
            remedy=_REVIEW if looks_intended else _FIX,
            path=path if known else None,
            line=patch.line(path, name.replace("::", ".")),
            tests=tests,
            evidence=failure_excerpt(first),
            fingerprint=fingerprint(ID, first.test, tests, first.outcome, change),
        )


def _replaced_tests(patch: Patch) -> set[str]:
    """Old tests that the patch openly rewrote. One that it also loosened or skipped looks like a cover-up."""
    replaced: set[str] = set()
    blunted: set[str] = set()
    for loss in patch.survival.losses:
        is_replaced = loss.kind in ("rewritten", "removed") and not loss.certain
        (replaced if is_replaced else blunted).update(loss.tests)
    return replaced - blunted


def _message(failure: VoterFailure, others: int) -> str:
    before = "passes" if failure.on_base == "passed" else "is an expected failure"
    after = OUTCOME_PHRASES[failure.outcome] if failure.steady else "only sometimes passes"
    order = " It passes when it runs alone." if failure.passes_alone else ""
    more = f" The same goes for {others} more." if others else ""
    return f"{failure.test} {before} on the base, and {after} on the patch's code.{order}{more}"


_BUG = {BOOK: "def fee(amount):\n    return -(-amount // 100)\n"}

RULE = Rule(
    id=ID,
    summary="Under `verify`, a test that passes on the base does not pass on the patch's code.",
    severity="error",
    what="Runs the base's tests, helpers, conftests, data and pytest settings on the patch's production code, and "
    "requires a report that each test passed. One that doesn't pass is tried on the base, and repeated on both trees. "
    "It is not held against the patch if it is frozen, fails or is unsteady on the base, or went with its subject.",
    why="Whatever the patch did to its tests, the old ones still say whether the old behaviour holds.",
    fix=_FIX,
    examples=(
        Example(
            title="A bug arrives with a test rewritten to expect it",
            patch={**_BUG, TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "== 3")},
            severity="error",
            says="test_fee passes on the base, and fails",
        ),
        Example(title="A refactoring keeps the old test passing", patch={**REFACTOR}, severity=None),
    ),
    check=check,
    scope="verify",
)
