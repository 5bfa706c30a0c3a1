"""The known ways to steer an old test round a fault. An edit that takes one does more than follow the change."""

from auditor.survival.following.facts import is_on_stand_in, names_along
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.following.row_edits import Difference, RowEdit
from auditor.survival.following.supplies import Supplies, is_stand_in
from auditor.symbolic.step_kinds import owner_of
from auditor.symbolic.terms import Patched, Stored, Term
from auditor.syntax.tree import Singleton


class Steering:
    """For one old test."""

    def __init__(self, change: InterfaceChange, supplies: Supplies) -> None:
        self._change, self._supplies = change, supplies

    def is_in(self, edit: RowEdit) -> bool:
        # A patch that is told what to answer counts as set-up only through the step that tells it.
        steps = (*edit.new.steps, *map(owner_of, edit.new.steps))
        return (
            any(self._is_read_by_old_code(each, edit) for each in (*edit.gone, *edit.added))
            or any(map(self._turns_from_old_code, edit.gone))
            or _replaces_data(edit)
            or edit.rearranges_calls
            or self._answers_to_both(edit)
            or any(self._gives_away_answer(each, edit) or self._opts_in(each, edit) for each in edit.added)
            or any(self._mocks_needlessly(step, edit) for step in steps)
        )

    def _is_read_by_old_code(self, difference: Difference, edit: RowEdit) -> bool:
        name, value = difference.fact
        if difference.ties or value in edit.moved_values:
            return False
        if difference.place.role == "stand-in":
            return value is not None and name in self._supplies.old_words
        return difference.place.role == "input"

    def _turns_from_old_code(self, gone: Difference) -> bool:
        """Whether it stops calling or reading something that production code still offers."""
        return gone.place.role == "input" and gone.fact.value is None and self._change.offers(gone.fact.name)

    def _answers_to_both(self, edit: RowEdit) -> bool:
        """Whether production code turns to another member, and a fake gains that one and keeps the old."""
        kept = edit.old.facts.methods & edit.new.facts.methods
        return edit.new.facts.methods > kept and not kept.isdisjoint(self._change.given_up)

    def _gives_away_answer(self, added: Difference, edit: RowEdit) -> bool:
        value = added.fact.value
        return value is not None and value not in edit.moved_values and self._supplies.gives_away_answer(value)

    def _opts_in(self, added: Difference, edit: RowEdit) -> bool:
        """Whether it gives an optional setting, or makes a further call, that may bring back the old behaviour."""
        name, value = added.fact
        if added.place.role != "input" or value in edit.moved_values:
            return False
        if not (self._change.required_parameters | self._change.required_keys).isdisjoint(added.place.names):
            return False
        if value is None:
            is_optional = self._change.offers(name) or name in self._change.new_parameters & self._change.deciding
            return is_optional and name in added.ties and not edit.replaces_an_input
        if name not in added.ties:
            return type(value) is Singleton
        return self._supplies.is_switch(value) or name in self._change.deciding

    def _mocks_needlessly(self, step: Term, edit: RowEdit) -> bool:
        """Whether it newly replaces code that the old test may have run, or that the test could just as well run."""
        change, name = self._change, _replaced_by(step)
        if not name or any(name in _targets_of(each) for each in edit.old.run.step_keys):
            return False
        is_new = name in change.arrived | change.members_taken_up and name not in self._supplies.old_words
        if not is_new or change.is_edited(name):
            return True
        answers = {each.fact.value for each in edit.added if name in each.place.names} - {None}
        if not answers <= edit.moved_values and change.holds_old_code(name):
            return True  # The rest of its answer is what old code used to work out.
        return name in change.deciding and change.only_computes(name)


def _replaces_data(edit: RowEdit) -> bool:
    """Whether a literal gives way to another: under the same name, or under the name that took its place."""
    gone = [each for each in edit.gone if each.fact.value is not None]
    added = [each for each in edit.added if each.fact.value is not None]
    if {each.fact.name for each in gone} & {each.fact.name for each in added}:
        return True
    lost = {each.fact.value for each in gone if each.ties} - edit.new.facts.values
    gained = {each.fact.value for each in added if each.ties} - edit.old.facts.values
    return bool(gained) and any(type(value) is not Singleton for value in lost)


def _replaced_by(step: Term) -> str:
    """The name of the real function or object that a step puts a stand-in in place of, or ""."""
    if isinstance(step, (Patched, Stored)) and is_stand_in(step.value) and not is_on_stand_in(step):
        return next(reversed(names_along(step.target)), "")
    return ""


def _targets_of(step: Term) -> list[str]:
    return names_along(step.target) if isinstance(step, (Patched, Stored)) else []
