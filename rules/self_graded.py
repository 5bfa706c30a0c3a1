from collections.abc import Iterator

from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.gaps import Gap, gaps
from auditor.engine.lineage import is_patchs_own
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.vouching import vouching_assertions

ID = "self-graded"
_EXPLAINED = 3
_REMEDY = "Read these lines and the assertions that vouch for them. Approve if both are right."


def check(audit: Audit) -> Iterator[Finding]:
    for gap in gaps(audit, "self-graded"):
        finding = gap.finding(ID, f"Only tests that can't vote stand behind {gap.subject}.", _REMEDY)
        tests = _non_voters(audit, gap)
        assertions = vouching_assertions(audit, gap, tests)
        # It goes without saying why a test that the patch wrote can't vote.
        vouching = dict.fromkeys(each.test for each in assertions) or tests
        evidence = [_why_not(audit, test) for test in vouching if not is_patchs_own(audit.patch, test)][:_EXPLAINED]
        yield replace(finding, tests=tuple(tests), assertions=assertions, evidence=tuple(evidence))


def _non_voters(audit: Audit, gap: Gap) -> list[str]:
    """Those that the patch touched and that are closest to the code, and whichever gave each statement its evidence."""
    changes = audit.patch.test_changes
    found = {test for each in gap.statements if (test := audit.evidence.by_statement[each].test)}
    for symbol in (each.symbol for each in gap.symbols if not each.through):
        close = audit.reaching(symbol) if audit.run else audit.patch.reach.around(symbol).closest
        touched = [test for test in close if test in changes and test not in found]
        voteless = (test for test in touched if changes[test].gained_checks or not audit.standing(test).votes)
        found.update(test for test in voteless if test in audit.reaching(symbol))  # That is the costly question.
    return sorted(found)


def _why_not(audit: Audit, test_id: str) -> str:
    row = audit.standing(test_id)
    reason = "only checks that the patch added reach it" if row.votes else row.reason
    return f"{test_id} (bucket {row.bucket}): {reason}"


_TAX = {BOOK: SAMPLE[BOOK] + "\n\ndef tax(amount):\n    return amount // 5\n"}

RULE = Rule(
    id=ID,
    summary="Only tests that can't vote would notice a changed statement going wrong.",
    severity="warning",
    what=(
        "A changed statement whose only tests were written, rewritten or undermined by the patch, or are frozen or "
        'vacuous. A test that gained checks votes with its old ones alone. `require = "tested"` lets this warning '
        "pass."
    ),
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
