"""The tests and checks that ledgers cover, told apart by whether the patch put them there."""

from msgspec import Struct

from auditor.engine.finding import Finding, fingerprint
from auditor.engine.lineage import is_patchs_own
from auditor.engine.patch import Patch
from auditor.engine.record_edits import written_ledgers
from auditor.engine.subjects import Subject, subjects_in
from auditor.records.ledgers.coverage import coverage_of


class Ledgered(Struct, frozen=True):
    subject: Subject
    ledger_path: str
    by_patch: bool

    def finding(self, patch: Patch, rule: str, fault: str, remedy: str) -> Finding:
        subject = self.subject
        return Finding(
            rule=rule,
            severity="error" if self.by_patch else "note",
            action="fix" if self.by_patch else "review",
            message=f"{subject.id}, covered by {self.ledger_path}, {fault}.",
            remedy=remedy,
            path=subject.place.path,
            line=patch.line(*subject.place),
            tests=() if subject.is_check else (subject.id,),
            field="check" if subject.is_check else "tests",
            fingerprint=fingerprint(rule, subject.id, self.ledger_path, fault),
        )


def ledgered(patch: Patch) -> list[Ledgered]:
    """Each test and check that a ledger covers, once."""
    found: dict[str, Ledgered] = {}
    in_force = {prop.path: prop for prop in patch.properties if prop.on_target}
    for path, prop in in_force.items():
        found |= {subject.id: Ledgered(subject, path, False) for subject in prop.subjects}
        own = [test for test in prop.tests if is_patchs_own(patch, test)]
        for subject in subjects_in(patch.head, own):
            found[subject.id] = Ledgered(subject, path, not patch.test_changes[subject.id].origins)
    for file in written_ledgers(patch):
        old = in_force.get(file.path)
        # Promoting a candidate ledgers its tests anew. Any other edit answers only for what it adds.
        settled = {*old.tests, old.ledger.check} if old and old.ledger.reviewed >= file.ledger.reviewed else set()
        written = subjects_in(patch.head, coverage_of(patch.head).of(file), file.ledger.check)
        found |= {subject.id: Ledgered(subject, file.path, True) for subject in written if subject.id not in settled}
    return list(found.values())
