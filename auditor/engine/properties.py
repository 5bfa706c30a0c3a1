"""Each ledger's standing in this audit: what it covers at head, and whether it may vote."""

from collections.abc import Container, Iterator, Mapping, Set

from msgspec import Struct
from msgspec.structs import replace

from auditor.engine.diff import Diff
from auditor.engine.lineage import is_patchs_own, successors
from auditor.engine.record_edits import edited_fixtures, written_ledgers
from auditor.engine.result import PropertyRow
from auditor.engine.subjects import Subject, function_in, held_out_subjects, subjects_in
from auditor.engine.test_history import TestHistory
from auditor.errors import AuditError
from auditor.project.symbol import Symbol
from auditor.records.freezes.freezes import freeze_of
from auditor.records.ledgers.coverage import Coverage
from auditor.records.ledgers.ledger import Ledger, LedgerFile, seal_state
from auditor.records.ledgers.validation import Validator
from auditor.records.node_ids import path_of
from auditor.records.reading import Problem


class Property(Struct, frozen=True, kw_only=True):
    file: LedgerFile
    tests: frozenset[str]  # head ids
    check: Symbol | None  # None too when it is kept beside held-out ledgers
    subjects: tuple[Subject, ...] = ()  # the code that the target vouches for, held-out code included
    on_target: bool
    problems: tuple[Problem, ...]  # why it is invalid
    stale: Problem | None  # why its seal doesn't hold, in the tree that it was read from
    drifted: bool  # the patch changed its sealed set
    objection: str | None  # why it can't vote. Only a ledger on the target takes its tests' votes with it
    row: PropertyRow

    @property
    def ledger(self) -> Ledger:
        return self.file.ledger

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def seal(self) -> str | None:
        """The seal, if it holds."""
        return None if self.stale else self.ledger.fixture_sha256


def assess_properties(diff: Diff, frozen: Mapping[str, str], history: TestHistory) -> list[Property]:
    """The ledgers that the patch adds, then the target's. The patch's edits to the target's change nothing."""
    in_force = {file.path for file in diff.records.ledgers}
    added = [file for file in written_ledgers(diff) if file.path not in in_force]
    properties: list[Property] = []
    if added:
        properties += _added(diff, added)
    if in_force:
        properties += _in_force(diff, frozen, history)
    return properties


def target_validator(diff: Diff) -> Validator:
    return Validator(diff.records, diff.target, diff.revisions.target.commit)


def head_validator(diff: Diff) -> Validator:
    return Validator(diff.head_records, diff.head, diff.revisions.target.commit)


def problems_as_written(diff: Diff, validator: Validator, file: LedgerFile) -> tuple[Problem, ...]:
    """What is wrong with a ledger at head, given those that the target has gained since the fork."""
    at_fork = {other.path for other in diff.base_records.ledgers}
    problems = validator.problems(file, [other for other in diff.records.ledgers if other.path not in at_fork])
    named = {path_of(name) for name in (*file.ledger.tests, *file.ledger.functions.values())}
    if file.problems or named.isdisjoint(diff.unreadable):
        return problems
    # A file that doesn't parse voids the audit. Nothing true can be said of what it defines.
    return tuple(problem for problem in problems if problem.field not in ("tests", *file.ledger.functions))


def _added(diff: Diff, files: list[LedgerFile]) -> Iterator[Property]:
    validator = head_validator(diff)
    for file in files:
        stale = validator.broken_seal(file)
        objection = "its ledger is not on the target yet"
        yield Property(
            file=file,
            tests=validator.coverage.of(file),
            check=function_in(diff.head, file.ledger.check) if file.ledger.check else None,
            on_target=False,
            problems=problems_as_written(diff, validator, file),
            stale=stale,
            drifted=False,
            objection=objection,
            row=_row(file, objection, stale is not None),
        )


def _in_force(diff: Diff, frozen: Mapping[str, str], history: TestHistory) -> Iterator[Property]:
    validator = target_validator(diff)
    edited = Coverage(diff.head, diff.changed)
    for file in diff.records.ledgers:
        renamed: dict[str, set[str]] = {}
        try:
            renamed = _renamed_tests(validator, history, file)
            problems, stale = validator.problems(_without_tests(file, renamed)), validator.broken_seal(file)
        except AuditError as error:  # a shallow or partial clone, which matters only to the paths that it guards
            problems, stale = (Problem(None, error.problem, error.remedy),), None
        # The patch can put its own tests under a ledger, but naming one in an old test's module promotes nothing.
        own = {test for test in edited.of(file) if is_patchs_own(diff, test)}
        tests = successors(diff, validator.coverage.of(file).union(*renamed.values())) | own
        subjects = _vouched_for(diff, file.ledger, tests)
        check = next((each.place for each in subjects if each.is_check and each.suite is diff.target), None)
        drifted = bool(edited_fixtures(diff, file.ledger))
        objection = (
            _ledger_objection(file, problems, stale)
            or _code_objection(subjects)
            or _rests_on_frozen(diff, frozen, file, tests, check)
        )
        yield Property(
            file=file,
            tests=tests,
            check=check,
            subjects=tuple(subjects),
            on_target=True,
            problems=problems,
            stale=stale,
            drifted=drifted,
            objection=objection,
            row=_row(file, objection or _why_no_vote(file, tests, drifted), drifted or stale is not None),
        )


def _renamed_tests(validator: Validator, history: TestHistory, file: LedgerFile) -> dict[str, set[str]]:
    """The ids that the target now has for what a ledger names by an older id or path."""
    missing = [selector for selector in file.ledger.tests if not validator.has_test(selector)]
    return {selector: tests for selector in missing if (tests := history.renamed(selector, file))}


def _without_tests(file: LedgerFile, selectors: Container[str]) -> LedgerFile:
    tests = tuple(selector for selector in file.ledger.tests if selector not in selectors)
    return replace(file, ledger=replace(file.ledger, tests=tests))


def _vouched_for(diff: Diff, ledger: Ledger, tests: Set[str]) -> list[Subject]:
    held_out = held_out_subjects(diff, ledger)
    old_tests = subjects_in(diff.head, (test for test in tests if not is_patchs_own(diff, test)))
    check = [] if any(each.is_check for each in held_out) else subjects_in(diff.target, (), ledger.check)
    return [*old_tests, *check, *held_out]


def _ledger_objection(file: LedgerFile, problems: tuple[Problem, ...], stale: Problem | None) -> str | None:
    if problems:
        return f"its ledger {file.path} is invalid"
    if stale:
        return f"the seal in {file.path} is stale"
    return None if file.ledger.reviewed else f"its ledger {file.path} is unreviewed"


def _code_objection(subjects: list[Subject]) -> str | None:
    """One impure test taints the whole ledger, but a vacuous one loses only its own vote."""
    for subject in subjects:
        if impurity := subject.impurity():
            return f"its ledger is impure: {subject.id} {impurity}"
        if subject.is_check and subject.vacuity():
            return f"its check {subject.id} cannot fail"
    return None


def _rests_on_frozen(
    diff: Diff, frozen: Mapping[str, str], file: LedgerFile, tests: Set[str], check: Symbol | None
) -> str | None:
    """A frozen test is never an oracle, whether the ledger names it or the check calls it."""
    if (own_freeze := freeze_of(file)) and own_freeze.holds(diff.options.today):
        return f"frozen by the flake_policy in {file.path}"
    oracles = tests & frozen.keys()
    if check is not None and frozen:
        reached = diff.reach.reached_from([check])
        oracles |= {test for test in frozen if diff.head.tests[test].function in reached}
    if oracles and (file.ledger.check or oracles >= tests):
        return f"it rests on {min(oracles)}, which is {frozen[min(oracles)]}"
    return None


def _why_no_vote(file: LedgerFile, tests: Set[str], drifted: bool) -> str | None:
    """Why a sound ledger still casts no vote under `check`."""
    if drifted:
        return f"the patch changed its sealed set {file.ledger.fixture_set}"
    if tests:
        return None
    if file.ledger.check:
        return "pytest never runs its check, so it votes only under verify"
    return "it covers no test here"


def _row(file: LedgerFile, why_no_vote: str | None, seal_broken: bool) -> PropertyRow:
    return PropertyRow(
        id=file.id,
        votes=why_no_vote is None,
        path=file.path,
        fixture_set=file.ledger.fixture_set,
        author=file.ledger.author_process,
        reason=why_no_vote or "reviewed, and on the target",
        seal=seal_state(file.ledger, is_broken=seal_broken),
    )
