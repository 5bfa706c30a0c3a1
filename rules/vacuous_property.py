from collections.abc import Iterator
from typing import TYPE_CHECKING

from auditor.engine.finding import Finding, fingerprint
from auditor.engine.ledgered import Ledgered, ledgered
from auditor.engine.lineage import is_patchs_own
from auditor.engine.rule import Example, Rule
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, ledger
from auditor.graph.symbol import Symbol

if TYPE_CHECKING:
    from auditor.engine.patch import Patch

_REMEDY = "Assert something that wrong code would fail."


def check(patch: "Patch") -> Iterator[Finding]:
    covered = ledgered(patch)
    for item in covered:
        if reason := _why_vacuous(item):
            yield Finding(
                rule=RULE.id,
                severity="error" if item.by_patch else "note",
                message=f"{item.id}, covered by {item.ledger_path}, cannot fail: {reason}.",
                remedy=_REMEDY,
                path=item.place.path,
                line=patch.line(*item.place),
                tests=item.tests,
                field=item.field,
                fingerprint=fingerprint(RULE.id, item.id, item.ledger_path, reason),
            )
    yield from _unledgered(patch, {item.id for item in covered})


def _why_vacuous(item: Ledgered) -> str | None:
    from auditor.suite.checks.forms import forms_of

    forms = forms_of(item.suite)
    if isinstance(item.subject, Symbol):
        return "it admits every payload" if forms.cannot_fail(item.subject) else None
    silence = forms.silence(item.subject)
    return silence.reason if silence and silence.kind == "vacuous" else None


def _unledgered(patch: "Patch", covered: set[str]) -> Iterator[Finding]:
    """One note for the plain tests that matter here: the patch's own, and those that left a change with no voter."""
    from auditor.suite.checks.forms import forms_of

    candidates = {test for test in patch.survival.fates if is_patchs_own(patch, test)}
    for symbol, row in patch.evidence.items():
        if row.evidence == "self-graded":
            candidates |= patch.reaching(symbol)
    silences = {test: forms_of(patch.head).silence(patch.head.tests[test]) for test in sorted(candidates - covered)}
    vacuous = {test: silence.reason for test, silence in silences.items() if silence and silence.kind == "vacuous"}
    if vacuous:
        first = patch.head.tests[min(vacuous)]
        others = f" Nor can {len(vacuous) - 1} more." if len(vacuous) > 1 else ""
        yield Finding(
            rule=RULE.id,
            severity="note",
            message=f"{first.id} cannot fail, so it never votes: {vacuous[first.id]}.{others}",
            remedy=_REMEDY,
            path=first.function.path if first.function else first.path,
            line=patch.line(*first.function) if first.function else None,
            tests=tuple(vacuous),
            fingerprint=fingerprint(RULE.id, first.id, tuple(vacuous)),
        )


_TAUTOLOGY = {TEST_PROPERTY: "def test_fee_is_small():\n    assert True\n"}

RULE = Rule(
    id="vacuous-property",
    summary="A test or a ledger's check cannot fail.",
    severity="error if the patch ledgers it, else note",
    what="Finds tests that check nothing, or only what is always true, such as `assert True` and `x == x`.",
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
