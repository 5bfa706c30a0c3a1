"""Which of a run's steps a check rests on.

A set of steps is an integer with a bit for each position. Fixtures and variables take the bits above those.
"""

from collections.abc import Container, Iterable
from functools import cached_property
from itertools import combinations, pairwise

from auditor.reach.bits import members
from auditor.symbolic.dependencies import ALTERED
from auditor.symbolic.interpreter.capture import CAPTURING
from auditor.symbolic.step_kinds import GLOBAL_FIXTURES, is_action, is_mock, may_see_tidying, owner_of
from auditor.symbolic.terms import callee_name, is_cleanup, root
from auditor.symbolic.trace import Check, Step, Trace
from auditor.syntax.nodes import NONE, Node

_MAX_ORDERED = 12  # reads, whose pairs are compared
_CAPTURING = frozenset(("fixture", name) for name in CAPTURING)


class Setup:
    """One run's steps, and the objects that link them to its checks. Steps are given by their positions."""

    def __init__(self, trace: Trace, loose: Iterable[Step]) -> None:
        self._trace = trace
        self._terms = [step.term for step in trace.steps]
        self._positions = {id(term): at for at, term in enumerate(self._terms)}
        self._all_steps = (1 << len(self._terms)) - 1
        self._loose = self._as_set(step.term for step in loose)
        self._failed = self._as_set(term for term in self._terms if id(term) in trace.failing)
        self._named: dict[Node, int] = {}
        self._objects: dict[int, int] = {}
        self._answers: dict[tuple[int, int, int], list[int]] = {}

    def behind(self, check: Check) -> list[int]:
        """The earlier steps that may decide a check: those taken for their effect on its objects or on global state."""
        found, own = self._in_force(self._select(check, self._loose), check), self._objects_in(check.claim)
        if not (checked := (self._failed | self._actions) & ~self._loose & (1 << check.position) - 1 & ~own):
            return found
        # What the last checked action left behind, even by failing, is often the point of the next check.
        related = self.on_same_object(check) if own & self._all_steps else range(check.position)
        near = [at for at in related if checked >> at & 1]
        read = set(map(self._kind, self.reads(check)))  # Another of the same kind is only an earlier row.
        return sorted({*found, *[at for at in near[-1:] if self._kind(at) not in read]})

    def altering(self, check: Check) -> list[int]:
        """Those, the ones whose results are checked although they look like actions, and tidying that it may see."""
        tidying = self._tidying & (1 << check.position) - 1
        if tidying and not may_see_tidying(check.claim):
            last_read = (self._objects_in(check.claim) & self._all_steps).bit_length()
            tidying &= (1 << last_read) - 1
        return self._select(check, self._actions | tidying)

    def on_same_object(self, check: Check) -> list[int]:
        """The earlier method calls on the very objects that a check reads."""
        own = self._objects_in(check.claim) & self._all_steps
        return [at for at in members((1 << check.position) - 1 & ~own) if self._receivers[at] & own]

    def order_of_reads(self, check: Check) -> set[tuple[bytes, bytes]]:
        """The pairs of calls on one object that a check reads, where separate statements make one after the other."""
        steps, receivers = self._trace.steps, self._receivers
        reads = [at for at in self.reads(check) if receivers[at]][-_MAX_ORDERED:]
        return {
            (steps[first].key, steps[second].key)
            for first, second in combinations(reads, 2)
            if receivers[first] == receivers[second] and steps[first].site.origin != steps[second].site.origin
        }

    def reads(self, check: Check) -> list[int]:
        """The steps whose results a check is made of."""
        return members(self._objects_in(check.claim) & self._all_steps)

    def tries(self, check: Check) -> list[int]:
        """Earlier calls just like one that a check reads, whose results no check looks at: warm-ups and retries."""
        steps = self._trace.steps
        keys = {steps[at].key for at in self.reads(check)}
        return [at for at in members((1 << check.position) - 1 & ~self._checked) if steps[at].key in keys]

    def bearing_on(self, check: Check) -> list[int]:
        """The earlier steps of any kind that share an object with a check, or may change global state."""
        return self._select(check, None)

    def timing(self, check: Check, effects: Container[int]) -> list[int]:
        """For each result that a check reads, how many of these effects came after it was taken."""
        later = [at for at in self.bearing_on(check) if at in effects and not self._global >> at & 1]
        results = (term for term in self._trace.steps_in(check.claim) if not is_mock(term)) if later else ()
        reads = (self._positions[id(term)] for term in results if id(term) in self._positions)
        return sorted(filter(None, (sum(self._comes_too_late(at, read) for at in later) for read in reads)))

    def _in_force(self, steps: list[int], check: Check) -> list[int]:
        """Less a patch that the very next of them replaces, before the check reads anything."""
        terms = self._terms
        twice = ((at, then) for at, then in pairwise(steps) if terms[at][0] == "patch" == terms[then][0])
        undone = {at for at, then in twice if terms[at][1] == terms[then][1] and then < min(self.reads(check) or [0])}
        return [at for at in steps if at not in undone] if undone else steps

    def _kind(self, at: int) -> tuple[str, int]:
        return callee_name(self._terms[at]), self._failed >> at & 1

    def _comes_too_late(self, effect: int, read: int) -> bool:
        """A mock may as well be told what to answer after it has been handed to a constructor."""
        is_answer = self._terms[effect][0] == "store" and is_mock(owner_of(self._terms[effect]))
        return effect > read and not (is_answer and callee_name(self._terms[read])[:1].isupper())

    def _select(self, check: Check, effects: int | None) -> list[int]:
        if not check.position or effects == 0:
            return []
        question = id(check.claim), check.position, effects or 0
        if question not in self._answers:
            own, earlier = self._objects_in(check.claim), (1 << check.position) - 1
            candidates = earlier if effects is None else earlier & effects & ~own
            far_reaching = self._all_steps if self._is_ambient(own) else self._global
            far_reaching &= self._all_steps if effects is None else self._loose
            linked = self._linked(own, candidates) if candidates & ~far_reaching else 0
            self._answers[question] = members(candidates & (linked | far_reaching))
        return self._answers[question]

    def _is_ambient(self, objects: int) -> bool:
        """Whether a claim reads something that any step may write: output, a log, a patched-in mock or a global."""
        return not objects & self._all_steps or bool(objects & (self._bit_of(ALTERED) | self._patched_in))

    def _bit_of(self, name: Node) -> int:
        return 1 << self._named.setdefault(name, len(self._terms) + len(self._named))

    def _linked(self, linked: int, candidates: int) -> int:
        """These objects, with each candidate that shares one, directly or through other candidates."""
        waiting = [self._objects_in(self._terms[at]) for at in members(candidates & ~linked)]
        while joining := [objects for objects in waiting if objects & linked]:
            waiting = [objects for objects in waiting if not objects & linked]
            for objects in joining:
                linked |= objects
        return linked

    def _objects_in(self, term: Node) -> int:
        """The fixtures, variables and steps that a term is made of, itself included."""
        if id(term) not in self._objects:
            _, steps, names = self._trace.parts(term)
            found = 1 << self._positions[id(term)] if id(term) in self._positions else 0
            for step in steps:
                found |= self._objects_in(step)
            for name in names:
                found |= self._bit_of(ALTERED if name in _CAPTURING else name)
            self._objects[id(term)] = found
        return self._objects[id(term)]

    @cached_property
    def _receivers(self) -> list[int]:
        """For each step, the step that made the object which it acts on."""
        return [self._as_set([owner]) if (owner := owner_of(term)) is not term else 0 for term in self._terms]

    @cached_property
    def _actions(self) -> int:
        # A call that is only checked to return nothing is there for its effect.
        claims = (check.claim for check in self._trace.checks)
        void = {id(claim[2]) for claim in claims if claim[:2] == ("compare", "is") and claim[3] == NONE}
        return self._loose | self._as_set(term for term in self._terms if is_action(term, id(term) in void))

    @cached_property
    def _checked(self) -> int:
        """The steps that a check or another step is made of."""
        found = 0
        for check in self._trace.checks:
            found |= self._objects_in(check.claim)
        return found | self._as_set(each for term in self._terms for each in self._trace.parts(term).steps)

    @cached_property
    def _tidying(self) -> int:
        return self._as_set(filter(is_cleanup, self._terms))

    @cached_property
    def _patched_in(self) -> int:
        found = 0
        for term in self._terms:
            found |= self._objects_in(term) if term[0] == "patch" else 0
        return found & self._all_steps

    @cached_property
    def _global(self) -> int:
        return self._as_set(filter(self._is_global, self._terms))

    def _is_global(self, term: Node) -> bool:
        term = term[1] if term[0] == "await" else term
        if term[0] != "call":
            return term[0] != "store" or root(term[1])[0] not in ("call", "fixture", "var", "each", "caught")
        start = root(term[1])
        if start[0] == "call":  # made at import, if not by this test
            return id(start) not in self._positions
        if start[0] == "binary":  # a path
            return not self._objects_in(start)
        if start[0] == "fixture":
            return start[1] in GLOBAL_FIXTURES
        if start[0] == "ref" and is_action(term):
            return True
        other_steps = self._all_steps - self._as_set([term])
        return start[0] in ("ref", "ext", "type", "function") and not self._objects_in(term) & other_steps

    def _as_set(self, terms: Iterable[Node]) -> int:
        found = 0
        for term in terms:
            if id(term) in self._positions:
                found |= 1 << self._positions[id(term)]
        return found
