from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.loss_findings import loss_findings
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR, SAMPLE, TEST_BOOK

OLD = SAMPLE[TEST_BOOK]


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    yield from loss_findings(audit, RULE.id, "weakened", RULE.fix)
    for mock in patch.dead_mocks:
        yield Finding(
            rule=RULE.id,
            severity="warning",
            message=f"{mock.tests[0]} mocks {mock.target}, which {mock.former_user} no longer looks up.",
            remedy="Point the mock at what the code uses now, or have a reviewer approve this.",
            path=mock.holder.path,
            line=patch.line(*mock.holder, mock.statement),
            tests=mock.tests,
            fingerprint=fingerprint(RULE.id, mock.holder.path, mock.target, mock.former_user, mock.tests),
        )


RULE: Rule = Rule(
    id="check-weakened",
    summary="A check is dropped, loosened, made unreachable or fed fewer inputs, or its subject is mocked.",
    severity="error; warning where the edit can't be ranked for certain",
    what=(
        "A check of an old test that is gone, is looser, stands behind a new condition or `except`, or runs on fewer "
        "rows or a narrower Hypothesis strategy. Also a mock of something that the code no longer looks up."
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
    check=check,
)
