"""Which of a trace's steps a check rests on."""

from collections.abc import Container, Iterable
from itertools import combinations, pairwise

from auditor.reach.bits import members
from auditor.symbolic.queries import callee_name
from auditor.symbolic.step_kinds import is_mock, may_see_cleanup, owner_of
from auditor.symbolic.step_sets import StepSets, has_step, steps_before
from auditor.symbolic.terms import Patched, Stored, Term
from auditor.symbolic.trace import Check, Step, Trace

_MAX_ORDERED = 12  # reads, whose pairs are compared


class Setup:
    """Answers are lists of positions among the trace's steps, in order."""

    def __init__(self, trace: Trace, effects: Iterable[Step]) -> None:
        self._trace = trace
        self._sets = StepSets(trace, effects)
        self._terms = self._sets.terms
        self._selected: dict[tuple[int, int, int | None], list[int]] = {}

    def reads(self, check: Check) -> list[int]:
        """The steps whose results a check is made of."""
        return members(self._sets.steps_in(check.claim))

    def behind(self, check: Check) -> list[int]:
        """The earlier steps that may decide a check: those taken for their effect on its objects or on global state.

        What the last checked action left behind, even by failing, is often the point of the next check. So it counts.
        """
        found = self._without_replaced_patches(self._select(check, self._sets.effects), check)
        action = self._last_checked_action(check)
        if action is None:
            return found
        return sorted({*found, action})

    def altering(self, check: Check) -> list[int]:
        """Like `behind`, but with every action whose result is checked, and any clean-up that the check may see."""
        cleanups = self._sets.cleanups & steps_before(check.position)
        if cleanups and not may_see_cleanup(check.claim):
            after_last_read = self._sets.steps_in(check.claim).bit_length()
            cleanups &= steps_before(after_last_read)
        return self._select(check, self._sets.actions | cleanups)

    def bearing_on(self, check: Check) -> list[int]:
        """The earlier steps of any kind that share an object with a check, or may change global state."""
        return self._select(check, None)

    def on_same_object(self, check: Check) -> list[int]:
        """The earlier method calls on the very objects that a check reads."""
        read = self._sets.steps_in(check.claim)
        others = members(steps_before(check.position) & ~read)
        return [position for position in others if self._sets.receivers[position] & read]

    def order_of_reads(self, check: Check) -> set[tuple[Term, Term]]:
        """The pairs of calls on one object that a check reads, where separate statements make one after the other."""
        steps, receivers = self._trace.steps, self._sets.receivers
        method_calls = [position for position in self.reads(check) if receivers[position]]
        return {
            (steps[first].term, steps[second].term)
            for first, second in combinations(method_calls[-_MAX_ORDERED:], 2)
            if receivers[first] == receivers[second] and steps[first].site.origin != steps[second].site.origin
        }

    def tries(self, check: Check) -> list[int]:
        """Earlier calls just like one that a check reads, whose results no check looks at: warm-ups and retries."""
        read = {self._terms[position] for position in self.reads(check)}
        unused = members(steps_before(check.position) & ~self._sets.used)
        return [position for position in unused if self._terms[position] in read]

    def timing(self, check: Check, effects: Container[int]) -> list[int]:
        """For each result that a check reads, how many of these effects came after it was taken, if any did."""
        sets = self._sets
        bearing = [position for position in self.bearing_on(check) if position in effects]
        local_effects = [position for position in bearing if not has_step(sets.on_global_state, position)]
        if not local_effects:
            return []
        counts = []
        for result in self._trace.steps_in(check.claim):
            read = sets.positions.get(id(result))
            if read is not None and not is_mock(result):
                counts.append(sum(self._comes_too_late(effect, read) for effect in local_effects))
        return sorted(count for count in counts if count)

    def _comes_too_late(self, effect: int, read: int) -> bool:
        """A mock may as well be told what to answer after it has been handed to a constructor."""
        step = self._terms[effect]
        configures_mock = type(step) is Stored and is_mock(owner_of(step))
        return effect > read and not (configures_mock and callee_name(self._terms[read])[:1].isupper())

    def _last_checked_action(self, check: Check) -> int | None:
        """The last related step before a check that alters something or fails, and whose outcome is checked."""
        sets = self._sets
        read = sets.steps_in(check.claim)
        checked_actions = (sets.failing | sets.actions) & ~sets.effects & steps_before(check.position) & ~read
        if not checked_actions:
            return None
        related = self.on_same_object(check) if read else range(check.position)
        last = max((position for position in related if has_step(checked_actions, position)), default=None)
        # One of the same kind as a step that the check reads is only an earlier example.
        if last is None or self._kind(last) in map(self._kind, members(read)):
            return None
        return last

    def _kind(self, position: int) -> tuple[str, bool]:
        return callee_name(self._terms[position]), has_step(self._sets.failing, position)

    def _without_replaced_patches(self, steps: list[int], check: Check) -> list[int]:
        """Leave out a patch that the very next of these steps replaces, before the check reads anything."""
        replaced = set()
        for position, following in pairwise(steps):
            first, second = self._terms[position], self._terms[following]
            is_replaced = type(first) is Patched and type(second) is Patched and first.target == second.target
            if is_replaced and following < min(self.reads(check), default=0):
                replaced.add(position)
        if not replaced:
            return steps
        return [position for position in steps if position not in replaced]

    def _select(self, check: Check, among: int | None) -> list[int]:
        """The earlier steps that can affect a check: of any kind, or only from a set and not read by the check."""
        if not check.position or among == 0:
            return []
        question = id(check.claim), check.position, among
        if question not in self._selected:
            self._selected[question] = members(self._affecting(check, among))
        return self._selected[question]

    def _affecting(self, check: Check, among: int | None) -> int:
        sets = self._sets
        objects = sets.objects_in(check.claim)
        candidates = steps_before(check.position)
        # These affect it whether or not they share an object with it.
        far_reaching = sets.every_step if sets.any_step_may_write(objects) else sets.on_global_state
        if among is not None:
            candidates &= among & ~objects
            far_reaching &= sets.effects
        if not candidates & ~far_reaching:
            return candidates
        return candidates & (far_reaching | sets.linked_to(objects, candidates))
