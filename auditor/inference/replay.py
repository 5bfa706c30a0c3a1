"""Feeds the steps and checks of a test's normal form to the interpreter."""

from collections.abc import Mapping

from auditor.inference.classes import catches
from auditor.inference.machine import Machine, PossibleRaise, Thrown
from auditor.inference.operators import truth
from auditor.inference.term_values import TermValues
from auditor.inference.values import Value
from auditor.project.symbol import Symbol
from auditor.symbolic import terms
from auditor.symbolic.condensing import expand
from auditor.symbolic.trace import SKIPPED, Site, Step, Trace
from auditor.syntax.nodes import With
from auditor.syntax.queries import walk
from auditor.syntax.words import words_in

_UNCERTAIN = frozenset({"if", "over", "deferred"})


class Replay:
    """One row of a test. `renames` leads from the names in its terms to those at head."""

    def __init__(self, machine: Machine, trace: Trace, renames: Mapping[Symbol, Symbol]) -> None:
        self._machine = machine
        self._trace = trace
        self._terms = TermValues(machine, renames)
        self._scoped: dict[Symbol | str, With] = {}  # the patches that end with a block
        self._turn: list[terms.Term] = []  # the steps of the loop that is under way, if its length is unknown
        self._expected = {
            id(expand(step)): check.claim.expected
            for check in trace.checks
            if isinstance(check.claim, terms.Raises)
            for step in check.claim.steps
        }

    def run(self) -> None:
        if self._is_skipped():
            return
        waiting = sorted(self._trace.checks, key=lambda check: -check.position)
        for position, step in enumerate((*self._trace.steps, None)):
            while waiting and not self._machine.is_spent and (waiting[-1].position <= position or step is None):
                check = waiting.pop()
                self._end_patches_before(check.site, is_step=False)
                with self._machine.uncertainly():
                    self._terms.look_at_all((check.claim, *(guard.term for guard in check.guards)))
            if self._turn and not (step and _is_in_loop(step)):
                self._take_another_turn()
            if step:
                self._take(step)
        if waiting:
            self._machine.record.is_complete = False

    def _is_skipped(self) -> bool:
        """Whether it is skipped from the start, as on another platform or without some environment variable."""
        machine, doubts = self._machine, self._machine.doubts
        first = next(iter(self._trace.steps), None)
        skips = [guard.term for guard in first.guards - {SKIPPED} if guard.kind == "skip"] if first else []
        with machine.uncertainly():
            answers = [truth(machine, self._terms.look_at(term)) for term in skips]
        machine.doubts = doubts
        return any(answers)

    def _take(self, step: Step) -> None:
        machine = self._machine
        self._end_patches_before(step.site, is_step=True)
        machine.raises.clear()
        machine.budget -= 1
        if machine.is_spent and not isinstance(step.term, terms.Patched):
            machine.record.is_complete = False
            return
        conditions = [guard.term for guard in step.guards if guard.kind in _UNCERTAIN]
        if conditions:
            with machine.uncertainly():
                self._terms.look_at_all((*conditions, step.term))
            self._turn += [step.term] if _is_in_loop(step) else []
            return
        before = set(machine.patches)
        try:
            self._terms.look_at(step.term)
        except Thrown:
            if id(step.term) not in self._trace.failing:  # The test is taken to pass, so something was misjudged.
                machine.record.is_complete = False
        block = step.site.statement
        if isinstance(block, With) and block is step.site.origin and "yield" not in words_in(block):
            self._scoped |= dict.fromkeys(machine.patches.keys() - before, block)
        if expected := self._expected.get(id(step.term)):
            self._credit_raise(self._terms.look_at(expected), list(machine.raises))

    def _take_another_turn(self) -> None:
        """It sees the objects that the first turn changed."""
        steps, self._turn = self._turn, []
        for term in steps if self._machine.writes else ():
            with self._machine.uncertainly():
                self._terms.look_again_at(term)

    def _credit_raise(self, expected: Value, raises: list[PossibleRaise]) -> None:
        """Where only one `raise` can give what `pytest.raises` expects, the test takes the path to it."""
        paths = {each.path for each in raises if catches(self._machine, expected, each.error)}
        if len(paths) == 1 and expected != terms.External("Exception"):
            for symbol, condition in paths.pop():
                self._machine.record.shown[symbol].add(condition)

    def _end_patches_before(self, site: Site, is_step: bool) -> None:
        for target, block in list(self._scoped.items()):
            if site.origin and not any(node is site.origin for node in walk(block)):
                del self._scoped[target], self._machine.patches[target]
                self._machine.mocked -= {target} if is_step else set()


def _is_in_loop(step: Step) -> bool:
    return any(guard.kind == "over" for guard in step.guards)
