from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.ledgered import ledgered
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import TEST_PROPERTY, ledger

_REMEDY = "Pass in the time and the data, and seed any randomness."


def check(audit: Audit) -> Iterator[Finding]:
    for item in ledgered(audit.patch):
        if impurity := item.subject.impurity():
            yield item.finding(audit.patch, RULE.id, f"{impurity}, so it can't be repeated exactly", _REMEDY)


def _drawing_from(generator: str) -> dict[str, str]:
    body = f"    amount = {generator}.randrange(500)\n    assert fee(amount) <= amount\n"
    return {TEST_PROPERTY: "import random\n\nfrom shop.book import fee\n\n\ndef test_fee_is_small():\n" + body}


RULE = Rule(
    id="impure-property",
    summary="A ledgered property sleeps, or reads the clock, the network or unseeded randomness.",
    severity="error if the patch ledgers it, else note",
    what="Such a call in a ledgered test or check, or in its helpers and fixtures. An impure ledger has no vote.",
    why="If a property can answer differently on the same code, its failure can always be called a flake.",
    fix=_REMEDY,
    examples=(
        Example(
            title="The patch ledgers unseeded randomness",
            patch={**_drawing_from("random"), **ledger()},
            severity="error",
            says="can't be repeated",
        ),
        Example(
            title="It was already on the target",
            base={**_drawing_from("random"), **ledger()},
            patch={**REFACTOR},
            severity="note",
            says="unseeded randomness",
        ),
        Example(title="A seeded generator", patch={**_drawing_from("random.Random(7)"), **ledger()}, severity=None),
    ),
    check=check,
    scope="records",
)
