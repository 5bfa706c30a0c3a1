"""Everything wrong with the records in one tree, whoever wrote them."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.records.freezes.freezes import FREEZE_FILE
from auditor.records.ledgers.validation import Validator, is_on_target
from auditor.records.policy import Policy
from auditor.records.reading import Problem


class Fault(Struct, frozen=True):
    rule: str
    path: str
    problem: Problem


def find_faults(validator: Validator, policy: Policy) -> Iterator[Fault]:
    records = validator.records
    yield from (Fault("ledger-invalid", policy.path or "", problem) for problem in policy.problems)
    for file in records.ledgers:
        yield from (Fault("ledger-invalid", file.path, problem) for problem in validator.problems(file))
        if stale := validator.broken_seal(file):
            yield Fault("fixture-drift", file.path, stale)
    yield from (Fault("ledger-invalid", FREEZE_FILE, problem) for problem in records.freeze_file.problems)
    for freeze in records.freezes:
        missing = None if freeze.from_ledger else validator.unknown_test(freeze.test)
        yield from (Fault("ledger-invalid", freeze.path, each) for each in filter(None, (*freeze.problems, missing)))
        sha = freeze.entry.first_seen_sha
        if sha and not is_on_target(records.tree.repo, sha, validator.target):
            yield Fault("flake-on-patch", freeze.path, freeze.seen_elsewhere())
