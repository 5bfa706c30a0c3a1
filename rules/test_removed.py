from auditor.engine.loss_findings import loss_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

OLD = SAMPLE[TEST_BOOK]

RULE: Rule = Rule(
    id="test-removed",
    summary="An old test's checks are gone.",
    severity="error; warning if it may have been replaced; note if its subject went too",
    what=(
        "Finds deleted tests whose checks are made nowhere else in the suite. Renames, moves, splits and merges "
        "keep the checks, and pass. So does an exact revert of the change that added the test. It only warns if the "
        "patch adds checks on the same code, or if the test made no check or used code that is partly deleted."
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
            severity="note",
            says="along with the code",
        ),
        Example(
            title="The test is moved and renamed",
            patch={TEST_BOOK: None, "tests/test_fees.py": OLD.replace("test_fee", "test_rounding")},
            severity=None,
        ),
    ),
    check=lambda audit: loss_findings(audit, RULE.id, "removed", RULE.fix),
)
