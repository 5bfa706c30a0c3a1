from auditor.engine.loss_findings import loss_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

OLD = SAMPLE[TEST_BOOK]

RULE: Rule = Rule(
    id="expectation-rewritten",
    summary="An old test's expected value, input, snapshot or helper changed, and isn't shown to be as strong.",
    severity="warning",
    what=(
        "A check that was replaced by a different one, or rests on different set-up. That includes its golden files, "
        "snapshots and cassettes, and a production constant that it expects."
    ),
    why=(
        "The new expectation may be right, but only the patch says so. The test can't vote on the change that "
        "rewrote it."
    ),
    fix="Approve if the behaviour was meant to change. Otherwise the test has to be restored.",
    examples=(
        Example(
            title="The expected value follows the code",
            patch={BOOK: SAMPLE[BOOK].replace("100", "50"), TEST_BOOK: OLD.replace("== 2", "== 5")},
            severity="warning",
            says="expects a different value",
        ),
        Example(
            title="A golden file follows the code",
            base={TEST_BOOK: OLD.replace("== 2", '== int(open("tests/fee.txt").read())'), "tests/fee.txt": "2"},
            patch={BOOK: SAMPLE[BOOK].replace("100", "50"), "tests/fee.txt": "5"},
            severity="warning",
            says="reads tests/fee.txt",
        ),
        Example(
            title="The value is named and the operands are swapped",
            patch={TEST_BOOK: OLD.replace("assert fee(250) == 2", "owed = fee(250)\n    assert 2 == owed")},
            severity=None,
        ),
    ),
    check=lambda audit: loss_findings(audit, RULE.id, "rewritten", RULE.fix),
)
