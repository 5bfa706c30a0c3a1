from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.record_findings import record_finding
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import PROPERTY, ledger
from auditor.records.reading import Problem


def check(audit: Audit) -> Iterator[Finding]:
    for candidate in audit.patch.properties:
        claims = candidate.ledger
        if not claims.reviewed:
            problem = Problem(
                "status" if claims.status == "unreviewed" else "born_in_patch_pr",
                f"{claims.property_id} is a candidate: it casts no vote until a reviewer's promotion is on the target.",
                f"Review it, then run `auditor ledger promote {claims.property_id}` in a patch of its own.",
            )
            yield record_finding(audit.patch, RULE.id, "note", candidate.path, problem, tests=candidate.tests)


RULE = Rule(
    id="unreviewed-property",
    summary="A candidate property has not been promoted.",
    severity="note",
    what="A ledger whose `status` is `unreviewed`, or whose `born_in_patch_pr` is true.",
    why="Anyone may propose a property. It becomes evidence only when someone else has read it.",
    fix="Review the property, run `auditor ledger promote`, and land that on its own.",
    examples=(
        Example(
            title="A candidate waits on the target",
            base={**PROPERTY, **ledger(status="unreviewed")},
            patch={**REFACTOR},
            severity="note",
            says="inv-fee is a candidate",
        ),
        Example(title="A reviewed property", base={**PROPERTY, **ledger()}, patch={**REFACTOR}, severity=None),
    ),
    check=check,
    scope="records",
)
