from collections.abc import Iterator

from auditor.engine import unguarded
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK

ID = "self-graded"
_EXPLAINED = 3
_REMEDY = "Have someone else land a test for it first, or have a reviewer read the tests and approve this."


def check(audit: Audit) -> Iterator[Finding]:
    for group in unguarded.by_file(audit, "self-graded"):
        first = unguarded.outermost(group)[0].symbol
        tests = sorted({test for each in group for test in audit.reaching(each.symbol)})
        evidence = [_why_not(audit, test) for test in tests[:_EXPLAINED]]
        if chain := audit.evidence.by_symbol[first].chain:
            evidence.append(" -> ".join(chain))
        yield Finding(
            rule=ID,
            severity="warning",
            message=f"Nothing that votes reaches {unguarded.subject(group)}.",
            remedy=_REMEDY,
            path=first.path,
            line=audit.patch.line(first.path, first.qualname),
            tests=tuple(tests),
            evidence=tuple(evidence),
            fingerprint=unguarded.fingerprint_of(audit.patch, ID, group),
        )


def _why_not(audit: Audit, test_id: str) -> str:
    row = audit.standing(test_id)
    reason = "only checks that the patch added reach it" if row.votes else row.reason
    return f"{test_id} (bucket {row.bucket}): {reason}"


_TAX = {BOOK: SAMPLE[BOOK] + "\n\ndef tax(amount):\n    return amount // 5\n"}

RULE = Rule(
    id=ID,
    summary="A changed symbol is reached only by tests that don't vote.",
    severity="warning",
    what="Follows each test through the name graph to the production code whose behaviour may have changed. It fires "
    "when every test that gets there was written, rewritten or undermined by the patch, or is frozen, skipped or "
    "vacuous. A test that gained checks counts with its old checks alone.",
    why="The patch supplies both the answer and the answer key, so a green run shows only that they agree.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A new function arrives with its only test",
            patch={
                **_TAX,
                "tests/test_tax.py": "from shop.book import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n",
            },
            severity="warning",
            says="the new function shop.book.tax",
        ),
        Example(
            title="An old test gains the only check on a new function",
            patch={
                **_TAX,
                TEST_BOOK: SAMPLE[TEST_BOOK].replace("import fee", "import fee, tax") + "    assert tax(10) == 2\n",
            },
            severity="warning",
            says="shop.book.tax",
        ),
        Example(
            title="An old test reaches the change, as well as a new one",
            patch={
                **REFACTOR,
                "tests/test_zero.py": "from shop.book import fee\n\n\ndef test_zero():\n    assert fee(0) == 0\n",
            },
            severity=None,
        ),
    ),
    check=check,
)
