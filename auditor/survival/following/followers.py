"""Whether a lost check is still made, with the same expectation, by a test that only followed the production change."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from auditor.survival.following.correspondence import Correspondence
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.normal_form import CaseTrace, NormalForm
from auditor.symbolic.queries import callee_name, subterms
from auditor.symbolic.step_kinds import is_mock, owner_of
from auditor.symbolic.terms import AwaitTerm, CallTerm, Patched, Stored, Term
from auditor.syntax.tree import Node

_MAKE_FOLDERS = ("mkdir", "mkdtemp", "TemporaryDirectory")


class Followers:
    """For one old test, and those that took its place."""

    def __init__(self, change: InterfaceChange, form: NormalForm, successors: Sequence[NormalForm]) -> None:
        self._terms = Correspondence(change, form)
        self._form, self._old_runs = form, form.runs
        self._new_runs = [run for successor in successors for run in successor.runs]

    def carry(self, old: LocatedCheck) -> bool:
        try:
            return any(self._follows(old, new) for new in self._candidates(old))
        except RecursionError:
            return False

    def _candidates(self, old: LocatedCheck) -> Iterator[LocatedCheck]:
        """Rows tend to keep their places, so the search starts at this one's."""
        start = self._old_runs.index(old.run) if old.run in self._old_runs else 0
        for run in (*self._new_runs[start:], *self._new_runs[:start]):
            for check in run.implicit_checks if old.is_bare_call else run.checks:
                yield LocatedCheck(old.test, run, check)

    def _follows(self, old: LocatedCheck, new: LocatedCheck) -> bool:
        same = self._terms.same
        if not same(old.claim, new.claim):
            return False
        for guard in new.check.guards - old.check.guards:
            if not any(each.kind == guard.kind and same(each.term, guard.term) for each in old.check.guards):
                return False
        if old.is_bare_call:
            return True
        return self._reads_alike(old, new) and self._keeps_old_steps(old, new) and self._adds_no_step(old, new)

    def _reads_alike(self, old: LocatedCheck, new: LocatedCheck) -> bool:
        """Equal claims may still be made of more objects or fewer, or of calls in another order."""
        same = self._terms.same
        before, after = _reads(old), _reads(new)
        kept = [was for was in before if any(same(was, now) for now in after)]
        carried = [now for now in after if any(same(was, now) for was in before)]
        old_calls, new_calls = ([step for step in steps if not _constructs(step)] for steps in (kept, carried))
        return len(kept) == len(carried) and len(old_calls) == len(new_calls) and all(map(same, old_calls, new_calls))

    def _keeps_old_steps(self, old: LocatedCheck, new: LocatedCheck) -> bool:
        """In their order, apart from the making of stand-ins, and on the same side of what the check reads."""
        free = list(new.run.setup.bearing_on(new.check))
        partners: dict[int, int] = {}
        for position in old.run.setup.behind(old.check):
            partner = self._first_partner(old.run, position, new.run, free)
            if partner is not None:
                partners[position] = partner
                free.remove(partner)
            elif not self._may_go(old.run.step_keys[position], old, new):
                return False
        order = [partner for position, partner in partners.items() if not is_mock(old.run.step_keys[position])]
        old_timing = old.run.setup.timing(old.check, partners.keys())
        return order == sorted(order) and old_timing == new.run.setup.timing(new.check, partners.values())

    def _first_partner(self, old: CaseTrace, position: int, new: CaseTrace, among: list[int]) -> int | None:
        step = old.step_keys[position]
        return next((each for each in among if self._terms.same(step, new.step_keys[each])), None)

    def _adds_no_step(self, old: LocatedCheck, new: LocatedCheck) -> bool:
        unread = set(range(old.check.position)).difference(old.run.setup.reads(old.check))
        free = old.run.terms_at(sorted(unread))
        for step in new.run.terms_at(new.run.setup.altering(new.check)):
            partner = next((each for each in free if self._terms.same(each, step)), None)
            if partner is None and not self._may_come(step, old, new):
                return False
            if partner is not None and type(partner) is not Patched:  # A name that moved may be patched in both places.
                free.remove(partner)
        actions = [step for step in _actions_on_its_objects(new) if not self._may_come(step, old, new)]
        if len(actions) > len(_actions_on_its_objects(old)):
            return False
        return len(new.run.setup.tries(new.check)) <= len(old.run.setup.tries(old.check))

    def _may_go(self, step: Term, old: LocatedCheck, new: LocatedCheck) -> bool:
        """It served what production code no longer uses, or prepared an argument that it no longer takes."""
        owner = _owner_among_reads(step, old)
        if owner and not any(self._terms.same(owner, each) for each in new.run.step_keys):
            return True
        return self._terms.stand_ins.is_no_longer_needed(step)

    def _may_come(self, step: Term, old: LocatedCheck, new: LocatedCheck) -> bool:
        """It serves what production code starts to use, or prepares an argument that it now requires."""
        owner = _owner_among_reads(step, new)
        if owner and not any(self._terms.same(each, owner) for each in old.run.step_keys):
            return True
        if self._prepares_a_stand_in(step, new) or self._prepares_an_input(step, new):
            return True
        return self._terms.stand_ins.is_newly_needed(step) and not self._overrides(step, old, new)

    def _prepares_a_stand_in(self, step: Term, new: LocatedCheck) -> bool:
        """Whether it sets up a mock that a new collaborator's stand-in is, or answers with."""
        supplies = self._terms.supplies
        if type(step) is not Stored or supplies.gives_away_answer(step.value):
            return False
        owner = owner_of(step)
        steps = [each for each in new.run.step_keys if isinstance(each, (Patched, Stored))]
        holders = [each for each in steps if any(part is owner for part in subterms(each.value))]
        is_input = any(part is owner for part in subterms(new.claim))
        return bool(holders) and not is_input and all(map(supplies.is_supplied_by, holders))

    def _prepares_an_input(self, step: Term, new: LocatedCheck) -> bool:
        """Whether it makes a new folder. The check is otherwise the same, so only a new input can be using that."""
        folder = owner_of(step) if callee_name(step) == "mkdir" else step
        if callee_name(step) not in _MAKE_FOLDERS or folder in self._old_terms:
            return False
        return folder in subterms(new.claim)

    @cached_property
    def _old_terms(self) -> set[Node]:
        return set(subterms(self._form.terms))

    def _overrides(self, step: Term, old: LocatedCheck, new: LocatedCheck) -> bool:
        """Whether a store is to something that the old test set, or that the check reads."""
        if type(step) is not Stored:
            return False
        targets = (each.target for each in old.run.step_keys if type(each) is Stored)
        return step.target in subterms(new.claim) or any(self._terms.same(each, step.target) for each in targets)


def _owner_among_reads(step: Term, located: LocatedCheck) -> Term | None:
    """The object that a step acts on, if the check is made of it."""
    owner = owner_of(step)
    return owner if owner in located.run.terms_at(located.run.setup.reads(located.check)) else None


def _reads(located: LocatedCheck) -> list[Term]:
    """The calls that a check is made of."""
    steps = located.run.terms_at(located.run.setup.reads(located.check))
    return [step for step in steps if not is_mock(step) and type(step) is not AwaitTerm]


def _actions_on_its_objects(located: LocatedCheck) -> list[Term]:
    """The earlier calls that are made on the very objects that a check reads, rather than on equal ones."""
    steps = located.run.terms_at(located.run.setup.on_same_object(located.check))
    return [step for step in steps if type(step) is CallTerm]


def _constructs(step: Term) -> bool:
    return callee_name(step)[:1].isupper()
