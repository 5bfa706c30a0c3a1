from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity, fingerprint, usual_action
from auditor.engine.patch import Patch
from auditor.engine.properties import Property
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import PROPERTY, ledger
from auditor.records.node_ids import path_of
from auditor.records.paths import matches_any
from auditor.syntax.nodes import Call
from auditor.syntax.queries import dotted

ID = "born-in-patch"
_MOVE_IT = "Move the property to a patch of its own."


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    if not patch.symbols:
        return
    born = {test for test, test_change in patch.test_changes.items() if test_change.kind == "new"}
    for prop in patch.properties:
        if not prop.on_target and (audit.is_judged_by(prop) or _guards_change(patch, prop)):
            yield _new_ledger(patch, prop)
        elif prop.on_target and (tests := sorted(prop.tests & born & audit.reaching_change)):
            yield _new_tests(patch, tests, "error", f", under the ledger {prop.path}")
    by_file: dict[str, list[str]] = {}
    for test in sorted(born):
        if not patch.is_ledgered(test) and _is_property(patch, test) and test in audit.reaching_change:
            by_file.setdefault(path_of(test), []).append(test)
    yield from (_new_tests(patch, tests, "note") for tests in by_file.values())


def _guards_change(patch: Patch, prop: Property) -> bool:
    return any(matches_any(prop.ledger.touches_production_paths, each.symbol.path) for each in patch.symbols)


def _is_property(patch: Patch, test_id: str) -> bool:
    """One that Hypothesis drives, or that is filed or named as a property. Other new tests are simply bucket C."""
    test = patch.head.tests[test_id]
    if "propert" in test.path or "invariant" in test_id:
        return True
    if test.function is None or test.definition is None:
        return False
    names = (dotted(each.function) for each in test.definition.decorators if isinstance(each, Call))
    return any(
        name and patch.head.project.resolve(test.function.path, name).external == "hypothesis.given" for name in names
    )


def _new_ledger(patch: Patch, prop: Property) -> Finding:
    candidate = prop.ledger.status == "unreviewed"
    tests = sorted(prop.tests)
    name = prop.ledger.property_id
    if tests:
        name += f" ({min(tests)})"
    if candidate:
        remedy = "Nothing now. It can vote on later patches once a reviewer promotes it."
    else:
        remedy = f'{_MOVE_IT} Or give it "status": "unreviewed".'
    return Finding(
        rule=ID,
        severity="note" if candidate else "error",
        action="review" if candidate else "fix",
        message=f"The ledger of {name} arrives with the production change that it judges.",
        remedy=remedy,
        path=prop.path,
        tests=tuple(tests),
        field=None if candidate else "born_in_patch_pr",
        evidence=_changed_code(patch),
        fingerprint=fingerprint(ID, prop.path, prop.file.content, patch.production_digest),
    )


def _new_tests(patch: Patch, tests: list[str], severity: Severity, where: str = "") -> Finding:
    path, _, name = tests[0].partition("::")
    if len(tests) == 1:
        statement = f"The property {tests[0]} arrives with the production change that it judges"
    else:
        statement = f"{len(tests)} properties arrive with the production change that they judge"
    meanings = [patch.head.forms.meaning(patch.head.tests[test]) for test in tests]
    return Finding(
        rule=ID,
        severity=severity,
        action=usual_action(severity),
        message=f"{statement}{where}.",
        remedy=_MOVE_IT if severity == "error" else "Nothing now. It can vote on later patches.",
        path=path,
        line=patch.line(path, name.replace("::", ".")),
        tests=tuple(tests),
        evidence=_changed_code(patch),
        fingerprint=fingerprint(ID, path, tests, meanings, patch.production_digest),
    )


def _changed_code(patch: Patch) -> tuple[str, ...]:
    first, *others = patch.symbols
    return (f"the patch changes {first.id}{f' and {len(others)} more' if others else ''}",)


RULE = Rule(
    id=ID,
    summary="A property or its ledger arrives with the production change that it judges.",
    severity='error if it is ledgered; note if it has no ledger, or one that says "status": "unreviewed"',
    what=(
        "New ledgers that reach or guard changed code, and new tests that reach it under an older ledger. With no "
        "ledger, a test is a property if Hypothesis drives it, or it is filed or named as one. Birth comes from git, "
        "whatever the ledger claims."
    ),
    why="A judge that was written to fit the change could never have rejected it.",
    fix=_MOVE_IT,
    examples=(
        Example(
            title="A ledgered property arrives with the code",
            patch={**REFACTOR, **PROPERTY, **ledger()},
            severity="error",
            says="The ledger of inv-fee",
        ),
        Example(
            title="A property with no ledger arrives with the code",
            patch={**REFACTOR, **PROPERTY},
            severity="note",
            says="test_fee_is_small arrives",
        ),
        Example(title="A property lands on its own", patch={**PROPERTY, **ledger()}, severity=None),
    ),
    check=check,
    scope="records",
)
