"""A check in its place, and whether another has the same set-up."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from auditor.symbolic.normal_form import CaseTrace
from auditor.symbolic.step_kinds import owner_of
from auditor.symbolic.trace import Check
from auditor.syntax.nodes import Node


class LocatedCheck(NamedTuple):
    """A check, with the test and row that make it."""

    test: str
    run: CaseTrace
    check: Check


def held_by(test: str, runs: Iterable[CaseTrace]) -> list[LocatedCheck]:
    return [LocatedCheck(test, run, check) for run in runs for check in run.checks]


def may_have_same_setup(old: LocatedCheck, new: LocatedCheck) -> bool:
    """A quick look. Most candidates are other rows or tests, which lack some step altogether."""
    if _has_same_steps(old, new):
        return True
    needed = map(old.run.step_keys.__getitem__, old.run.setup.behind(old.check))
    return new.run.distinct_steps.issuperset(needed)


def setup_difference(old: LocatedCheck, new: LocatedCheck) -> tuple[list[Node], list[Node]]:
    """The steps behind a check that are gone, and those that are new."""
    if _has_same_steps(old, new):
        return [], []
    before, after = old.run, new.run
    needed = before.setup.behind(old.check)
    present = after.setup.bearing_on(new.check) if needed else []
    gone = _surplus(before, needed, after, present)
    # A step that the old check read is spoken for, if the new one reads it too.
    read = set(before.setup.reads(old.check)) if after.repeats_a_step and old.check.claim == new.check.claim else ()
    earlier = (at for at in range(old.check.position) if at not in read)
    added = _surplus(after, after.setup.altering(new.check), before, earlier)
    if after.repeats_a_step and not added:
        added = _surplus(after, after.setup.tries(new.check), before, before.setup.tries(old.check))
    if needed and not gone and not added:
        gone, added = _reordered(old, needed, new, present)
    if old.check.claim == new.check.claim and not gone and not added:
        gone, added = _swapped_reads(old, new) or ([], _newly_on_its_object(old, new))
    return before.terms_at(gone), after.terms_at(added)


def _swapped_reads(old: LocatedCheck, new: LocatedCheck) -> tuple[list[int], list[int]] | None:
    """As in `due = cart.total(); paid = cart.checkout()`, the other way round."""
    order = old.run.setup.order_of_reads(old.check)
    swapped = order and {(second, first) for first, second in new.run.setup.order_of_reads(new.check) - order} & order
    if not swapped:
        return None
    first, second = min(swapped)
    return [old.run.step_keys.index(first)], [new.run.step_keys.index(second)]


def _newly_on_its_object(old: LocatedCheck, new: LocatedCheck) -> list[int]:
    """An action that used to be on an object of its own, alike but for its identity."""
    if not old.run.repeats_a_step:
        return []
    actions = set(new.run.setup.altering(new.check))
    now = [at for at in new.run.setup.on_same_object(new.check) if at in actions]
    return _surplus(new.run, now, old.run, old.run.setup.on_same_object(old.check))


def _has_same_steps(old: LocatedCheck, new: LocatedCheck) -> bool:
    if old.check.claim[0] == "runs":
        return True
    is_plain = not (old.run.repeats_a_step or new.run.repeats_a_step)
    return is_plain and old.run.step_keys[: old.check.position] == new.run.step_keys[: new.check.position]


def _surplus(run: CaseTrace, positions: list[int], other: CaseTrace, others: Iterable[int]) -> list[int]:
    """The steps of one run that have no equal among some steps of another."""
    if not positions:
        return []
    unmatched = Counter(map(other.step_keys.__getitem__, others))
    surplus = []
    for at in positions:
        if unmatched.get(run.step_keys[at]):
            unmatched[run.step_keys[at]] -= 1
        else:
            surplus.append(at)
    return surplus


def _reordered(
    old: LocatedCheck, needed: list[int], new: LocatedCheck, present: list[int]
) -> tuple[list[int], list[int]]:
    """A step that moved across a read of the check, or across another step on the same object."""
    old_keys, new_keys = old.run.step_keys, new.run.step_keys
    wanted = {old_keys[at] for at in needed}
    if old.check.claim == new.check.claim:
        timings = [
            held.run.setup.timing(held.check, {at for at, key in enumerate(held.run.step_keys) if key in wanted})
            for held in (old, new)
        ]
        if timings[0] != timings[1]:
            return needed[-1:], []
    if _are_in_order(needed, old_keys, present, new_keys):
        return [], []
    by_owner: dict[Node, list[int]] = {}
    for at, step in zip(needed, old.run.terms_at(needed), strict=True):
        by_owner.setdefault(owner_of(step), []).append(at)
    for owner, positions in by_owner.items():
        if owner[0] == "call" and not _are_in_order(positions, old_keys, present, new_keys):
            own = {old_keys[at] for at in positions}
            return positions[:1], [at for at in present if new_keys[at] in own][:1]
    return [], []


def _are_in_order(positions: list[int], keys: list[bytes], among: list[int], other_keys: list[bytes]) -> bool:
    remaining = map(other_keys.__getitem__, among)
    return all(keys[at] in remaining for at in positions)
