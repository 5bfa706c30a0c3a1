from collections.abc import Iterator

from msgspec.structs import replace

from auditor.changes.model import ChangedStatement
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.gaps import Gap, gaps
from auditor.engine.rule import Example, Rule
from auditor.engine.run_results import Unmeasured
from auditor.engine.sample import BOOK, SAMPLE

ID = "untested-change"
_ADD_A_TEST = "Add a test that fails when these lines are wrong."
_DELETED = "No test can cover code that is gone. Approve if nobody relies on it."
_OVER_BUDGET = "The time ran out. Give `verify` a larger `--budget`, or read these lines and approve."
_NO_PASSING_TEST = "Only a test that passes steadily can notice a fault. Mend those that run these lines, or add one."


def check(audit: Audit) -> Iterator[Finding]:
    return (_finding(audit, gap) for gap in gaps(audit, "untested"))


def _finding(audit: Audit, gap: Gap) -> Finding:
    deleted = {each.symbol for each in gap.symbols if each.change == "deleted"}
    present = [statement for statement in gap.statements if statement.symbol not in deleted]
    if not present:
        return gap.finding(ID, f"No test stands behind the removal of {gap.names}.", _DELETED)
    hindrances = {_why_unmeasured(audit, statement) for statement in present}
    claim = "No test would notice" if audit.run and hindrances == {None} else "No test is shown to notice"
    message = f"{claim} a fault in {gap.subject}."
    if hindrances == {"budget"}:
        return gap.finding(ID, message, _OVER_BUDGET)
    remedy = _NO_PASSING_TEST if hindrances == {"untrusted"} else _ADD_A_TEST
    return replace(gap.finding(ID, message, remedy), action="fix")


def _why_unmeasured(audit: Audit, statement: ChangedStatement) -> Unmeasured | None:
    measurement = audit.run.measured.get(statement) if audit.run else None
    return measurement.unmeasured if measurement else None


_TAX = "\n\ndef tax(amount):\n    return amount // RATE\n"

RULE = Rule(
    id=ID,
    summary="No test would notice a changed statement going wrong.",
    severity="warning",
    what=(
        "A statement, default, decorator, variable or data file that the patch adds, edits or removes, with no test "
        "behind it. Old tests can't vouch for a removed guard or an edit to values alone, since they pass either "
        "way."
    ),
    why="A change with only its own tests is `self-graded`, so leaving the tests out must not be a way to pass.",
    fix=f"{_ADD_A_TEST} Where none can be written, a reviewer reads the lines and approves.",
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
