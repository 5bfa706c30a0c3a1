from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.gaps import gaps
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, SAMPLE

ID = "untested-change"
_REMEDY = "Add a test that fails when these lines are wrong, or have a reviewer read them and approve this."


def check(audit: Audit) -> Iterator[Finding]:
    claim = "No test would notice" if audit.run else "No test is shown to notice"
    for gap in gaps(audit, "untested"):
        yield gap.finding(ID, f"{claim} a fault in {gap.subject}.", _REMEDY)


_TAX = "\n\ndef tax(amount):\n    return amount // RATE\n"

RULE = Rule(
    id=ID,
    summary="No test would notice a changed statement going wrong.",
    severity="warning",
    what="Fires for statements, defaults, decorators, variables and data files that the patch adds, edits or removes, "
    "and that no test stands behind. Old tests can't vouch for a removed guard, or for an edit to values alone, since "
    "they pass either way. Moves, renames, logging and the wording of messages need no evidence. A policy can "
    "`exclude` paths.",
    why="A change with only its own tests is `self-graded`, so leaving the tests out must not be a way to pass.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A new function with no test",
            patch={BOOK: f"RATE = 5\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            severity="warning",
            says="shop.book.tax and shop.book.RATE",
        ),
        Example(
            title="A constant changes under an untested function",
            base={BOOK: f"RATE = 5\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            patch={BOOK: f"RATE = 4\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            severity="warning",
            says="the changed variable shop.book.RATE",
        ),
        Example(
            title="An untested function is only renamed",
            base={BOOK: f"RATE = 5\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            patch={BOOK: f"RATE = 5\n\n\n{SAMPLE[BOOK]}{_TAX.replace('tax', 'duty')}"},
            severity=None,
        ),
    ),
    check=check,
)
