from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, fingerprint
from auditor.engine.ledgered import ledgered
from auditor.engine.lineage import is_patchs_own
from auditor.engine.rule import Example, Rule
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, ledger
from auditor.engine.subjects import subjects_in

_REMEDY = "Assert something that wrong code would fail."


def check(audit: Audit) -> Iterator[Finding]:
    covered = ledgered(audit.patch)
    for item in covered:
        if reason := item.subject.vacuity():
            yield item.finding(audit.patch, RULE.id, f"cannot fail: {reason}", _REMEDY)
    yield from _unledgered(audit, {item.subject.id for item in covered})


def _unledgered(audit: Audit, covered: set[str]) -> Iterator[Finding]:
    """One note for the plain tests that matter here: the patch's own, and those that a change has to rest on."""
    patch = audit.patch
    candidates = {test for test in patch.test_changes if is_patchs_own(patch, test)}
    behind = {each.test for each in audit.evidence.by_statement.values() if each.evidence == "self-graded"}
    candidates.update(test for test in behind if test and audit.standing(test).bucket in ("A", "B"))
    vacuous = [subject for subject in subjects_in(patch.head, candidates - covered) if subject.vacuity()]
    if vacuous:
        first, tests = vacuous[0], tuple(subject.id for subject in vacuous)
        others = f" The same goes for {len(vacuous) - 1} more." if len(vacuous) > 1 else ""
        yield Finding(
            rule=RULE.id,
            severity="note",
            action="fix" if all(is_patchs_own(patch, test) for test in tests) else "review",
            message=f"{first.id} never votes: {first.vacuity()}.{others}",
            remedy=_REMEDY,
            path=first.place.path,
            line=patch.line(*first.place),
            tests=tests,
            fingerprint=fingerprint(RULE.id, first.id, tests),
        )


_TAUTOLOGY = {TEST_PROPERTY: "def test_fee_is_small():\n    assert True\n"}

RULE = Rule(
    id="vacuous-property",
    summary="A test or a ledger's check cannot fail.",
    severity="error if the patch ledgers it, else note",
    what="A test that checks nothing, or only what is always true, such as `x == x`.",
    why="Something that can't say no is decoration, and a ledger would present it as the strongest evidence.",
    fix=_REMEDY,
    examples=(
        Example(
            title="The patch ledgers a tautology",
            patch={**_TAUTOLOGY, **ledger()},
            severity="error",
            says="cannot fail",
        ),
        Example(title="A new test checks nothing", patch={**_TAUTOLOGY}, severity="note", says="never votes"),
        Example(title="A real property", patch={**PROPERTY, **ledger()}, severity=None),
    ),
    check=check,
    scope="records",
)
