"""Whether two checks rest on the same set-up. Steps are given by their positions in their runs."""

from collections import Counter
from collections.abc import Iterable, Set
from typing import NamedTuple

from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.normal_form import CaseTrace
from auditor.symbolic.step_kinds import owner_of
from auditor.symbolic.terms import CallTerm, Term
from auditor.syntax.encoding import canonical_bytes


class SetupDifference(NamedTuple):
    gone: list[int]  # in the old run
    added: list[int]  # in the new run

    @property
    def size(self) -> int:
        return len(self.gone) + len(self.added)


def may_have_same_setup(old: LocatedCheck, new: LocatedCheck) -> bool:
    """A quick test. Most candidates are other rows or tests, which lack some step altogether."""
    if _has_same_steps(old, new):
        return True
    return new.run.distinct_steps.issuperset(_steps_at(old.run, old.run.setup.behind(old.check)))


def setup_difference(old: LocatedCheck, new: LocatedCheck) -> SetupDifference:
    """The steps behind a check that are gone, and those that are new."""
    if _has_same_steps(old, new):
        return SetupDifference([], [])
    needed = old.run.setup.behind(old.check)
    present = new.run.setup.bearing_on(new.check) if needed else []
    difference = SetupDifference(_surplus(old.run, needed, new.run, present), _added_steps(old, new))
    if needed and not difference.size:
        difference = _reordered(old, needed, new, present)
    if old.claim == new.claim and not difference.size:
        difference = _swapped_reads(old, new) or SetupDifference([], _newly_on_its_object(old, new))
    return difference


def _has_same_steps(old: LocatedCheck, new: LocatedCheck) -> bool:
    if old.is_bare_call:
        return True
    if old.run.repeats_a_step or new.run.repeats_a_step:
        return False
    return old.run.step_keys[: old.check.position] == new.run.step_keys[: new.check.position]


def _added_steps(old: LocatedCheck, new: LocatedCheck) -> list[int]:
    """New actions before a check, or else new warm-ups and retries of a call that it reads."""
    before, after = old.run, new.run
    earlier: Iterable[int] = range(old.check.position)
    if after.repeats_a_step and old.claim == new.claim:
        # Both checks read these steps, so they can't also account for another action like them.
        read = set(before.setup.reads(old.check))
        earlier = (position for position in earlier if position not in read)
    added = _surplus(after, after.setup.altering(new.check), before, earlier)
    if after.repeats_a_step and not added:
        return _surplus(after, after.setup.tries(new.check), before, before.setup.tries(old.check))
    return added


def _swapped_reads(old: LocatedCheck, new: LocatedCheck) -> SetupDifference | None:
    """As in `due = cart.total(); paid = cart.checkout()`, the other way round."""
    old_order = old.run.setup.order_of_reads(old.check)
    if not old_order:
        return None
    new_order = new.run.setup.order_of_reads(new.check) - old_order
    swapped = {(second, first) for first, second in new_order} & old_order
    if not swapped:
        return None
    first, second = min(swapped, key=lambda pair: tuple(map(canonical_bytes, pair)))
    return SetupDifference([old.run.step_keys.index(first)], [new.run.step_keys.index(second)])


def _newly_on_its_object(old: LocatedCheck, new: LocatedCheck) -> list[int]:
    """Actions on the checked object that used to be on another object, made in the same way."""
    if not old.run.repeats_a_step:
        return []
    actions = set(new.run.setup.altering(new.check))
    on_object = [position for position in new.run.setup.on_same_object(new.check) if position in actions]
    return _surplus(new.run, on_object, old.run, old.run.setup.on_same_object(old.check))


def _surplus(run: CaseTrace, positions: list[int], other: CaseTrace, others: Iterable[int]) -> list[int]:
    """The steps of one run that have no equal among some steps of another."""
    if not positions:
        return []
    unmatched = Counter(_steps_at(other, others))
    surplus = []
    for position in positions:
        step = run.step_keys[position]
        if unmatched.get(step):
            unmatched[step] -= 1
        else:
            surplus.append(position)
    return surplus


def _reordered(old: LocatedCheck, needed: list[int], new: LocatedCheck, present: list[int]) -> SetupDifference:
    """A step that moved across a read of the check, or across another step on the same object."""
    if old.claim == new.claim:
        steps = set(_steps_at(old.run, needed))
        if _timing(old, steps) != _timing(new, steps):
            return SetupDifference(needed[-1:], [])
    if _are_in_order(old.run, needed, new.run, present):
        return SetupDifference([], [])
    by_owner: dict[Term, list[int]] = {}
    for position in needed:
        by_owner.setdefault(owner_of(old.run.step_keys[position]), []).append(position)
    for owner, positions in by_owner.items():
        if type(owner) is CallTerm and not _are_in_order(old.run, positions, new.run, present):
            steps = set(_steps_at(old.run, positions))
            moved = [position for position in present if new.run.step_keys[position] in steps]
            return SetupDifference(positions[:1], moved[:1])
    return SetupDifference([], [])


def _timing(located: LocatedCheck, steps: Set[Term]) -> list[int]:
    positions = {position for position, step in enumerate(located.run.step_keys) if step in steps}
    return located.run.setup.timing(located.check, positions)


def _are_in_order(run: CaseTrace, positions: list[int], other: CaseTrace, among: list[int]) -> bool:
    """Whether some steps of one run are a subsequence of some steps of another."""
    remaining = iter(_steps_at(other, among))
    return all(step in remaining for step in _steps_at(run, positions))


def _steps_at(run: CaseTrace, positions: Iterable[int]) -> Iterable[Term]:
    return map(run.step_keys.__getitem__, positions)
