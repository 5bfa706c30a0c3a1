"""The tests and checks that ledgers cover, told apart by whether the patch put them there."""

from typing import TYPE_CHECKING

from msgspec import Struct

from auditor.engine.lineage import is_patchs_own
from auditor.engine.properties import check_symbol, head_validator
from auditor.engine.record_edits import written_ledgers
from auditor.graph.symbol import Symbol

if TYPE_CHECKING:
    from auditor.engine.patch import Patch
    from auditor.suite.collect import Test
    from auditor.suite.suite import Suite


class Ledgered(Struct, frozen=True):
    id: str  # a test id, or a ledger's `check`
    subject: "Test | Symbol"
    suite: "Suite"  # the one to read it in
    ledger_path: str
    by_patch: bool

    @property
    def field(self) -> str:
        return "check" if isinstance(self.subject, Symbol) else "tests"

    @property
    def tests(self) -> tuple[str, ...]:
        return () if isinstance(self.subject, Symbol) else (self.id,)

    @property
    def place(self) -> Symbol:
        subject = self.subject
        return subject if isinstance(subject, Symbol) else subject.function or Symbol(subject.path, "")


def ledgered(patch: "Patch") -> list[Ledgered]:
    found: dict[str, Ledgered] = {}
    in_force = [candidate for candidate in patch.properties if candidate.on_target]
    for standing in in_force:
        for test in sorted(standing.tests):
            is_new = is_patchs_own(patch, test) and not patch.survival.fates[test].origins
            found[test] = Ledgered(test, patch.head.tests[test], patch.head, standing.path, is_new)
        if standing.check and (name := standing.ledger.check):
            found[name] = Ledgered(name, standing.check, patch.target, standing.path, False)
    validator = head_validator(patch)
    for file in written_ledgers(patch):
        old = next((standing for standing in in_force if standing.path == file.path), None)
        # Promoting a candidate ledgers its tests anew. Any other edit answers only for what it adds.
        settled = {*old.tests, old.ledger.check} if old and old.ledger.reviewed >= file.ledger.reviewed else set()
        for test in sorted(validator.coverage.of(file) - settled):
            found[test] = Ledgered(test, patch.head.tests[test], patch.head, file.path, True)
        check = check_symbol(validator, file.ledger)
        if check and (name := file.ledger.check) and name not in settled:
            found[name] = Ledgered(name, check, patch.head, file.path, True)
    return list(found.values())
