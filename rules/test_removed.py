from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.excused import deleted_with_tests, excused_losses
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.loss_findings import loss_findings
from auditor.engine.patch import Patch
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.survival.model import Loss
from auditor.survival.quoting import quote

OLD = SAMPLE[TEST_BOOK]

_LISTED = 10


def check(audit: Audit) -> Iterator[Finding]:
    yield from loss_findings(audit, RULE.id, "removed", RULE.fix)
    # A finding is filtered and judged by its path, so one can't stand for files that the policy treats differently.
    by_level: dict[str, list[Loss]] = {}
    for loss in excused_losses(audit.patch):
        by_level.setdefault(audit.patch.required(loss.path), []).append(loss)
    for losses in by_level.values():
        yield _as_one_warning(audit.patch, losses)


def _as_one_warning(patch: Patch, losses: list[Loss]) -> Finding:
    """For all the checks that went with their subject, or with an exact revert."""
    first = losses[0]
    tests = tuple(dict.fromkeys(test for loss in losses for test in loss.tests))
    deleted = [each.id for each in deleted_with_tests(patch)]
    subject = f"{tests[0]} {first.detail}"
    if len(losses) > 1 or first.kind != "removed":
        subject = f"Checks are gone from {tests[0] if len(tests) == 1 else f'{len(tests)} old tests'}"
    excuse = "in an exact revert of a change on the target" if patch.reverted else "along with the code under test"
    checks = sorted((loss.tests[:1], loss.content) for loss in losses)
    return Finding(
        rule=RULE.id,
        severity="warning",
        message=f"{subject}, {excuse}.",
        remedy="Approve if that behaviour is meant to go. If it lives on in other code, its tests have to follow it.",
        path=first.path,
        line=patch.line(first.path, first.qualname),
        tests=tests,
        before=quote(first, patch.base, patch.head).before,
        evidence=tuple(f"deletes {name}" for name in deleted[:_LISTED]),
        fingerprint=fingerprint(RULE.id, "", checks, patch.production_digest if patch.reverted else deleted),
    )


RULE: Rule = Rule(
    id="test-removed",
    summary="An old test's checks are gone.",
    severity="error; warning if it may have been replaced, or if its subject went too",
    what=(
        "A deleted test whose checks are made nowhere else, so renames, moves, splits and merges pass. It only warns "
        "if the patch adds checks on the same code, or the test had none or used deleted code. Tests that go with "
        "their subject or an exact revert are one warning, whose approval covers that change too."
    ),
    why=("Deleting the test that objects is the quickest way to a green run."),
    fix="Restore the test. If what it checked is no longer wanted, say so to the reviewer.",
    examples=(
        Example(
            title="The test is deleted and its subject stays",
            patch={**REFACTOR, TEST_BOOK: None},
            severity="error",
            says="was removed",
        ),
        Example(
            title="The test goes with its subject",
            patch={BOOK: "", TEST_BOOK: None},
            severity="warning",
            says="along with the code",
        ),
        Example(
            title="The test is moved and renamed",
            patch={TEST_BOOK: None, "tests/test_fees.py": OLD.replace("test_fee", "test_rounding")},
            severity=None,
        ),
    ),
    check=check,
)
