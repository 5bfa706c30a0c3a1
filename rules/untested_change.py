from collections.abc import Iterator

from auditor.engine import unguarded
from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import BOOK, SAMPLE

ID = "untested-change"
_REMEDY = "Have someone else land a test for it first, or have a reviewer approve this."


def check(audit: Audit) -> Iterator[Finding]:
    for untested in unguarded.by_file(audit, "untested"):
        if group := [each for each in untested if each.kind in ("function", "class")]:
            first = unguarded.outermost(group)[0].symbol
            yield Finding(
                rule=ID,
                severity="warning",
                message=f"No test reaches {unguarded.subject(group)}.",
                remedy=_REMEDY,
                path=first.path,
                line=audit.patch.line(first.path, first.qualname),
                fingerprint=unguarded.fingerprint_of(audit.patch, ID, group),
            )


_TAX = "\n\ndef tax(amount):\n    return amount // RATE\n"

RULE = Rule(
    id=ID,
    summary="No test reaches a changed function or class.",
    severity="warning",
    what="Follows each test through the name graph, and fires for changed functions and classes that none gets to. "
    "Importing a module does not reach its functions. Code counts as changed when a constant or an import that it "
    "uses has changed, and not when it was only moved, renamed or reformatted. A policy can `exclude` paths.",
    why="A change with only its own tests is `self-graded`, so leaving the tests out must not be a way to pass.",
    fix=_REMEDY,
    examples=(
        Example(
            title="A new function with no test",
            patch={BOOK: f"RATE = 5\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            severity="warning",
            says="the new function shop.book.tax",
        ),
        Example(
            title="A constant changes under an untested function",
            base={BOOK: f"RATE = 5\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            patch={BOOK: f"RATE = 4\n\n\n{SAMPLE[BOOK]}{_TAX}"},
            severity="warning",
            says="uses the changed shop.book.RATE",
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
