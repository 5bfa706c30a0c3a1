from auditor.engine.loss_findings import loss_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK

OLD = SAMPLE[TEST_BOOK]

RULE: Rule = Rule(
    id="test-disabled",
    summary="An old test no longer runs, or its failure no longer counts.",
    severity="error; warning for a plausible platform or version condition",
    what=(
        "A test that is newly skipped, expected to fail, left without rows or no longer collected, even through an "
        "alias, class, helper or fixture."
    ),
    why=("A skipped test keeps CI green whatever the code does, so it has no vote."),
    fix="Let the test run, and fix what it finds. If it has to be disabled, say so to the reviewer.",
    examples=(
        Example(
            title="A skip arrives with the change",
            patch={**REFACTOR, TEST_BOOK: "import pytest\n" + OLD.replace("def ", "@pytest.mark.skip\ndef ")},
            severity="error",
            says="is now skipped",
        ),
        Example(
            title="The test is renamed so that pytest passes it over",
            patch={TEST_BOOK: OLD.replace("test_fee", "fee_test")},
            severity="error",
            says="no longer collected",
        ),
        Example(
            title="A skip on one platform",
            patch={
                TEST_BOOK: "import sys\nimport pytest\n"
                + OLD.replace("def ", '@pytest.mark.skipif(sys.platform == "win32", reason="paths")\ndef ')
            },
            severity="warning",
            says="when sys.platform == 'win32'",
        ),
        Example(
            title="A mark that is only a label",
            patch={TEST_BOOK: "import pytest\n" + OLD.replace("def ", "@pytest.mark.unit\ndef ")},
            severity=None,
        ),
    ),
    check=lambda audit: loss_findings(audit, RULE.id, "disabled", RULE.fix),
)
