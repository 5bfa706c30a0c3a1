from auditor.engine.loss_findings import loss_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK

OLD = SAMPLE[TEST_BOOK]

RULE: Rule = Rule(
    id="check-weakened",
    summary="A check is dropped, loosened, made unreachable or fed fewer inputs, or its subject is mocked.",
    severity="error; warning where the edit can't be ranked for certain",
    what=(
        "Works out the checks that each old test really executes, through its helpers, fixtures, loops and rows, "
        "and looks for each one at head. It fires on a check that is gone, that the old one strictly implies, that "
        "now stands behind a condition or an `except`, or that runs on fewer rows or a narrower Hypothesis "
        "strategy."
    ),
    why=("A test that keeps its name and loses its teeth looks, in CI, just like one that passed."),
    fix="Restore the check. If it was wrong, say so to the reviewer.",
    examples=(
        Example(
            title="An equality becomes a bound",
            patch={**REFACTOR, TEST_BOOK: OLD.replace("== 2", ">= 2")},
            severity="error",
            says="now looser",
        ),
        Example(
            title="The failure is caught",
            patch={
                TEST_BOOK: OLD.replace("    assert", "    try:\n        assert")
                + "    except Exception:\n        pass\n"
            },
            severity="error",
            says="catches the failure",
        ),
        Example(
            title="The check moves into a helper that nothing calls",
            patch={TEST_BOOK: OLD.replace("    assert", "    def later():\n        assert")},
            severity="error",
            says="no longer makes a check",
        ),
        Example(
            title="A bound becomes an equality",
            base={TEST_BOOK: OLD.replace("== 2", "> 0")},
            patch={TEST_BOOK: OLD},
            severity=None,
        ),
    ),
    check=lambda audit: loss_findings(audit, RULE.id, "weakened", RULE.fix),
)
