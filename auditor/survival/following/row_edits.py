"""What differs between two versions of a test, among the things that some of its checks rest on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from typing import NamedTuple

from auditor.survival.following.facts import Fact, Facts, Place, uses_only_libraries
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.following.supplies import Supplies
from auditor.survival.following.values import expectation_of
from auditor.survival.located_check import LocatedCheck
from auditor.survival.similarity import most_like
from auditor.symbolic.normal_form import CaseTrace, NormalForm
from auditor.symbolic.queries import callee_name
from auditor.symbolic.terms import CallTerm, Term
from auditor.symbolic.trace import Check

_MAX_ROWS_TRIED = 6


class Difference(NamedTuple):
    """A fact that only one version has, in one of its places."""

    fact: Fact
    place: Place
    ties: frozenset[str]  # the names around it that the production change adds or removes too


class _Row(NamedTuple):
    """One version of a row."""

    run: CaseTrace
    facts: Facts  # of all that it does
    steps: Sequence[Term]  # those that the checks in question rest on
    checked: Facts  # of those checks and steps


class RowEdit:
    """From one row of the old test to one of the new."""

    def __init__(self, change: InterfaceChange, supplies: Supplies, old: _Row, new: _Row) -> None:
        self.old, self.new = old, new
        dropped = (old.facts.names - new.facts.names) & change.left
        taken = (new.facts.names - old.facts.names) & (change.arrived | supplies.newly_used)
        self.gone = _differences(old.checked.missing_from(new.facts), dropped | change.reshaped)
        self.added = _differences(new.checked.missing_from(old.facts), taken | change.reshaped)

    @cached_property
    def ties(self) -> set[str]:
        return {name for each in (*self.gone, *self.added) for name in each.ties if name.isidentifier()}

    @cached_property
    def moved_values(self) -> Set[object]:
        """The literals that went from one name to another."""
        return ({each.fact.value for each in self.gone} & {each.fact.value for each in self.added}) - {None}

    @property
    def replaces_an_input(self) -> bool:
        """Whether it takes out something that production code stops taking, which a new input may stand for."""
        return any(each.ties and each.place.role == "input" for each in self.gone)

    @property
    def rearranges_calls(self) -> bool:
        """Whether the calls that both versions make come in another order, or more often ahead of the checks."""
        before, after = _calls(self.old.run.step_keys), _calls(self.new.run.step_keys)
        shared = set(before) & set(after)
        remaining = iter(after)
        if not all(name in remaining for name in _calls(self.old.steps) if name in shared):
            return True
        return not shared.isdisjoint(Counter(_calls(self.new.steps)) - Counter(before))


class RowEdits:
    """For one old test, and those that took its place."""

    def __init__(
        self, change: InterfaceChange, supplies: Supplies, form: NormalForm, successors: Sequence[NormalForm]
    ) -> None:
        self._change, self._supplies, self._old_runs = change, supplies, form.runs
        self._new_runs = [run for successor in successors for run in successor.runs]
        self._facts: dict[CaseTrace, Facts] = {}

    def candidates(self, run: CaseTrace, lost: Sequence[LocatedCheck]) -> Iterator[RowEdit]:
        """One for each row at head that still expects all that these checks did. Rows tend to keep their places."""
        start = self._old_runs.index(run) if run in self._old_runs else 0
        for row in [*self._new_runs[start:], *self._new_runs[:start]][:_MAX_ROWS_TRIED]:
            checks = [check for each in lost if (check := _counterpart(each, row))]
            if len(checks) == len(lost):
                old = self._row(run, [each.check for each in lost], is_base=True)
                yield RowEdit(self._change, self._supplies, old, self._row(row, checks, is_base=False))

    def _row(self, run: CaseTrace, checks: Sequence[Check], is_base: bool) -> _Row:
        parameters = partial(self._change.positional_parameters, is_base=is_base)
        if run not in self._facts:
            self._facts[run] = Facts(_claims(run.checks), run.step_keys, parameters)
        setup = run.setup
        selections = (setup.reads, setup.behind) if is_base else (setup.reads, setup.altering, setup.tries)
        positions = {position for check in checks for select in selections for position in select(check)}
        steps = run.terms_at(sorted(positions))
        return _Row(run, self._facts[run], steps, Facts(_claims(checks), steps, parameters))


def _claims(checks: Sequence[Check]) -> list[Term]:
    return [term for check in checks for term in (check.claim, *(guard.term for guard in check.guards))]


def _calls(steps: Sequence[Term]) -> list[str]:
    """The names of the functions that they call on the project's code, apart from constructors."""
    calls = (step for step in steps if type(step) is CallTerm and not uses_only_libraries(step))
    return [name for name in map(callee_name, calls) if not name[:1].isupper()]


def _differences(facts: Mapping[Fact, Set[Place]], names: Set[str]) -> list[Difference]:
    return [Difference(fact, place, frozenset(place.names) & names) for fact in facts for place in facts[fact]]


def _counterpart(old: LocatedCheck, run: CaseTrace) -> Check | None:
    """The likeliest check that expects the same, under the same kinds of condition."""
    demand = _demand(old.check)
    checks = run.implicit_checks if old.is_bare_call else run.checks
    alike = {each.claim: each for each in checks if _demand(each) == demand}
    return alike[most_like(old.claim, list(alike))] if alike else None


def _demand(check: Check) -> object:
    return expectation_of(check.claim), sorted(guard.kind for guard in check.guards)
