from collections.abc import Iterator

from auditor.engine.audit import Audit
from auditor.engine.finding import Finding, Severity
from auditor.engine.patch import Patch
from auditor.engine.properties import Property
from auditor.engine.record_edits import edited_fixtures, written_ledgers
from auditor.engine.record_findings import record_finding, target_notes
from auditor.engine.rule import Example, Rule
from auditor.engine.sample import REFACTOR
from auditor.engine.sample_records import AMOUNTS, PROPERTY, ledger, sealed_ledger
from auditor.records.ledgers.ledger import Ledger
from auditor.records.ledgers.seals import seal_or_none
from auditor.records.reading import Problem


def check(audit: Audit) -> Iterator[Finding]:
    patch = audit.patch
    written = {file.path: file.ledger for file in written_ledgers(patch)}
    for sealed in patch.properties:
        if sealed.on_target and sealed.ledger.is_sealed:
            yield from _drift(patch, sealed, written.get(sealed.path))
    yield from target_notes(audit, RULE.id, "stale")


def _drift(patch: Patch, sealed: Property, rewritten: Ledger | None) -> Iterator[Finding]:
    old, head = sealed.ledger, patch.revisions.head
    new = rewritten or old
    edited = edited_fixtures(patch, old)
    if not edited and new.fixture_sha256 in (old.fixture_sha256, None):
        return
    actual = seal_or_none(head, new.fixture_set or old.fixture_set or "")
    is_unsealed = not new.fixture_sha256 or (sealed.path in patch.changed and sealed.path not in head.files)
    more = f" and {len(edited) - 1} more" if len(edited) > 1 else ""
    what = f"changes {edited[0]}{more}, in the set sealed by" if edited else "replaces the seal of"
    severity: Severity = "error"
    if patch.changes_production:
        how, remedy = "along with production code", "Restore the set, or re-seal it in a patch of its own first."
    elif is_unsealed or actual == new.fixture_sha256:
        severity = "warning"
        how = "and drops the seal" if is_unsealed else "and the new seal matches"
        remedy = "Read the set's changes, and approve if they are right."
    else:
        severity = "warning" if sealed.stale else "error"
        how, remedy = "and the seal does not match", f"Restore the set, or run `auditor ledger seal {old.property_id}`."
    problem = Problem("fixture_sha256", f"The patch {what} {old.property_id}, {how}.", remedy)
    yield record_finding(
        patch,
        RULE.id,
        severity,
        sealed.path,
        problem,
        actual,
        new.fixture_sha256,
        tests=sealed.tests,
        before=f"sha256:{old.fixture_sha256}",
        after=f"sha256:{actual}" if actual else None,
    )


_SEALED = {**PROPERTY, AMOUNTS: "250\n990\n", **sealed_ledger()}

RULE = Rule(
    id="fixture-drift",
    summary="A sealed fixture set differs from its seal.",
    severity="error; warning for a re-seal on its own; void or note if it was already stale",
    what="A sealed set whose blobs in git don't match the seal in the target's ledger.",
    why="A property is only as strict as its data. Dropping one hard row passes a bug with the test's text intact.",
    fix="Restore the set. To change it on purpose, run `auditor ledger seal` in a patch with no production change.",
    examples=(
        Example(
            title="A sealed file follows the code",
            base=_SEALED,
            patch={**REFACTOR, AMOUNTS: "250\n"},
            severity="error",
            says="along with production code",
        ),
        Example(
            title="A re-seal on its own",
            base=_SEALED,
            patch={AMOUNTS: "250\n990\n0\n", **sealed_ledger()},
            severity="warning",
            says="the new seal matches",
        ),
        Example(
            title="The seal was already stale",
            base={**_SEALED, **ledger(fixture_set="fixtures/amounts", fixture_sha256="0" * 64)},
            patch={"README.md": "# shop\n"},
            severity="note",
            says="Already on the target",
        ),
        Example(title="The set is left alone", base=_SEALED, patch={**REFACTOR}, severity=None),
    ),
    check=check,
    scope="records",
)
