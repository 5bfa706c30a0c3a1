from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding
from auditor.engine.frozen import tests_frozen_by
from auditor.engine.record_findings import freeze_finding
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import TODAY, freeze
from auditor.records.reading import Problem


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    for old in patch.records.freezes:
        if old.state(patch.options.today) == "expired":
            problem = Problem(
                old.field("freeze_until"),
                f"The freeze of {old.subject} ended on {old.entry.freeze_until}, so it no longer withholds a vote.",
                "Fix or delete the test if it is still flaky, and remove the freeze with `auditor flake release`.",
            )
            yield freeze_finding(patch, RULE.id, "note", old, problem, tests_frozen_by(patch, old))


RULE = Rule(
    id="freeze-expired",
    summary="A freeze's date has come, so its test votes again.",
    severity="note",
    what="A `freeze_until` on the target that is no later than today in UTC, or `--today`.",
    why="A freeze buys time for a fix. One that never ended would be a deleted test that nobody reviewed.",
    fix="Fix or delete the test, and run `auditor flake release`.",
    examples=(
        Example(
            title="The date has come",
            base=freeze(freeze_until="2030-01-01"),
            patch={**REFACTOR},
            args=TODAY,
            severity="note",
            says="ended on 2030-01-01",
        ),
        Example(title="It has a month to go", base=freeze(), patch={**REFACTOR}, args=TODAY, severity=None),
    ),
    check=check,
    scope="records",
)
