"""The steps of one trace, sorted into sets by what they do and linked by the objects that they share.

A set of steps is an integer with a bit for each position. A set of objects is the same, since a step's result is an
object, but fixtures and variables take the bits above those.
"""

from collections.abc import Iterable
from functools import cached_property

from auditor.models.frameworks import CAPTURING, GLOBAL_FIXTURES
from auditor.reach.bits import members
from auditor.symbolic.dependencies import ALTERED
from auditor.symbolic.queries import is_cleanup, library_call, root
from auditor.symbolic.step_kinds import is_action, owner_of
from auditor.symbolic.terms import (
    CLASSES,
    FUNCTIONS,
    AwaitTerm,
    BinaryTerm,
    CallTerm,
    Caught,
    CompareTerm,
    Each,
    External,
    Patched,
    PluginFixture,
    Ref,
    Stored,
    Term,
    Variable,
)
from auditor.symbolic.trace import Step, Trace
from auditor.syntax.tree import NONE, Node

_CAPTURING = frozenset(map(PluginFixture, CAPTURING))
_LOCAL_OBJECTS = (CallTerm, PluginFixture, Variable, Each, Caught)
_CODE = (Ref, External, *CLASSES, *FUNCTIONS)


def steps_before(position: int) -> int:
    return (1 << position) - 1


def has_step(steps: int, position: int) -> bool:
    return bool(steps >> position & 1)


class StepSets:
    def __init__(self, trace: Trace, effects: Iterable[Step]) -> None:
        self._trace = trace
        self.terms = [step.term for step in trace.steps]
        self.positions = {id(term): position for position, term in enumerate(self.terms)}
        self.every_step = steps_before(len(self.terms))
        self.effects = self._set_of(step.term for step in effects)  # taken only for their effect
        self.failing = self._set_of(term for term in self.terms if id(term) in trace.failing)  # expected to raise
        self._name_positions: dict[Node, int] = {}
        self._objects: dict[int, int] = {}

    def objects_in(self, term: Term) -> int:
        """The fixtures, variables and steps that a term is made of, itself included."""
        if id(term) not in self._objects:
            parts = self._trace.parts(term)
            found = 0
            if id(term) in self.positions:
                found = 1 << self.positions[id(term)]
            for step in parts.steps:
                found |= self.objects_in(step)
            for name in parts.names:
                found |= self._bit_of(ALTERED if name in _CAPTURING else name)
            self._objects[id(term)] = found
        return self._objects[id(term)]

    def steps_in(self, term: Term) -> int:
        return self.objects_in(term) & self.every_step

    def linked_to(self, objects: int, candidates: int) -> int:
        """Some objects, with each candidate step that shares one, directly or through other candidates."""
        linked = objects
        waiting = [self.objects_in(self.terms[position]) for position in members(candidates & ~linked)]
        while joining := [each for each in waiting if each & linked]:
            waiting = [each for each in waiting if not each & linked]
            for each in joining:
                linked |= each
        return linked

    def any_step_may_write(self, objects: int) -> bool:
        """Whether these objects include output, a log or a patched-in mock, or are only global state."""
        if not objects & self.every_step:
            return True
        return bool(objects & (self._bit_of(ALTERED) | self._patched_in))

    @cached_property
    def receivers(self) -> list[int]:
        """For each step, a set of at most one: the step that made the object which it acts on."""
        found = []
        for term in self.terms:
            owner = owner_of(term)
            found.append(0 if owner is term else self._set_of([owner]))
        return found

    @cached_property
    def actions(self) -> int:
        """The steps that alter something. A call that is only checked to return None is one of them."""
        claims = [check.claim for check in self._trace.checks if type(check.claim) is CompareTerm]
        returning_none = {id(claim.left) for claim in claims if claim.op == "is" and claim.right == NONE}
        return self.effects | self._set_of(term for term in self.terms if is_action(term, id(term) in returning_none))

    @cached_property
    def used(self) -> int:
        """The objects that a check or another step is made of."""
        found = self._set_of(inner for term in self.terms for inner in self._trace.parts(term).steps)
        for check in self._trace.checks:
            found |= self.objects_in(check.claim)
        return found

    @cached_property
    def cleanups(self) -> int:
        return self._set_of(filter(is_cleanup, self.terms))

    @cached_property
    def on_global_state(self) -> int:
        """The steps that may change global state, or fill a table that is then patched into it."""
        found = self._set_of(filter(self._is_on_global_state, self.terms))
        for patch in (term for term in self.terms if library_call(term) == "unittest.mock.patch.dict"):
            tables = self.steps_in(patch)
            filling = (term for term, receiver in zip(self.terms, self.receivers, strict=True) if receiver & tables)
            found |= self._set_of([patch, *filling])
        return found

    @cached_property
    def _patched_in(self) -> int:
        found = 0
        for term in self.terms:
            if type(term) is Patched:
                found |= self.steps_in(term)
        return found

    def _is_on_global_state(self, step: Term) -> bool:
        if type(step) is AwaitTerm:
            step = step.value
        if type(step) is Stored:
            return not isinstance(root(step.target), _LOCAL_OBJECTS)
        if type(step) is not CallTerm:
            return True
        owner = root(step.function)
        if type(owner) is CallTerm:  # An object that this test didn't make was made at import.
            return id(owner) not in self.positions
        if type(owner) is BinaryTerm:  # a path
            return not self.objects_in(owner)
        if type(owner) is PluginFixture:
            return owner.name in GLOBAL_FIXTURES
        if type(owner) is Ref and is_action(step):
            return True
        # A function that is given none of the test's objects can only act on something else.
        return isinstance(owner, _CODE) and not self.steps_in(step) & ~self._set_of([step])

    def _bit_of(self, name: Node) -> int:
        unused_position = len(self.terms) + len(self._name_positions)
        return 1 << self._name_positions.setdefault(name, unused_position)

    def _set_of(self, terms: Iterable[Term]) -> int:
        found = 0
        for term in terms:
            if id(term) in self.positions:
                found |= 1 << self.positions[id(term)]
        return found
