"""Edits that follow the production change, and that can't be shown to be harmless.

Such an edit leaves the test's expectations alone, and concerns names that the change adds or removes. It still has to
be read, but together with the code that it follows.
"""

from collections.abc import Iterator, Sequence

from auditor.project.symbol import Symbol
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.following.row_edits import Difference, RowEdit, RowEdits
from auditor.survival.following.steering import Steering
from auditor.survival.following.supplies import Supplies
from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.normal_form import CaseTrace, NormalForm

_MAX_STEPS = 150  # in a row. Comparing longer ones takes seconds, so an edit to one stays a finding of its own.


class Adaptation:
    """For one old test, and those that took its place."""

    def __init__(self, change: InterfaceChange, form: NormalForm, successors: Sequence[NormalForm]) -> None:
        self._change = change
        supplies = Supplies(change, form)
        self._steering = Steering(change, supplies)
        self._edits = RowEdits(change, supplies, form, successors)

    def followed(self, lost: Sequence[LocatedCheck]) -> frozenset[Symbol]:
        """The production code whose change the edit follows. Empty if the edit does more than that."""
        if any(len(each.run.step_keys) > _MAX_STEPS for each in lost):
            return frozenset()
        names: set[str] = set()
        for candidates in self._by_row(lost):
            edit = next((each for each in candidates if each.ties and not self._steering.is_in(each)), None)
            if edit is None:
                return frozenset()
            names |= edit.ties
        return self._change.symbols_behind(names)

    def decided_by_supplies(self, lost: Sequence[LocatedCheck]) -> frozenset[Symbol]:
        """The production code whose result may turn on a value that the test now picks, such as a new argument."""
        edits = (edit for candidates in self._by_row(lost) if (edit := next(candidates, None)))
        supplied = (each for edit in edits for each in edit.added if self._is_new_value(each, edit))
        names = {name for each in supplied for name in each.ties} - self._change.reshaped
        return self._change.symbols_behind(names & self._change.deciding) if names else frozenset()

    def _by_row(self, lost: Sequence[LocatedCheck]) -> Iterator[Iterator[RowEdit]]:
        rows: dict[CaseTrace, list[LocatedCheck]] = {}
        for each in lost:
            rows.setdefault(each.run, []).append(each)
        return (self._edits.candidates(run, checks) for run, checks in rows.items())

    def _is_new_value(self, added: Difference, edit: RowEdit) -> bool:
        if added.fact.value is None:
            return added.fact.name in self._change.required_parameters and not edit.replaces_an_input
        return added.fact.value not in edit.moved_values
