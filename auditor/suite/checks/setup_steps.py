"""Which of a run's steps a check rests on.

A set of steps is an integer with a bit for each position. Fixtures and variables take the bits above those.
"""

import re
from collections.abc import Container, Iterable
from functools import cached_property
from itertools import combinations

from auditor.graph.bits import members
from auditor.source.nodes import NONE, Node
from auditor.suite.checks.capture import CAPTURING
from auditor.suite.checks.parts import ALTERED
from auditor.suite.checks.terms import callee_name, is_tidying, library_call, root, words
from auditor.suite.checks.trace import Check, Step, Trace

_MAX_ORDERED = 12  # reads, whose pairs are compared
_GLOBAL_FIXTURES = frozenset({"monkeypatch", "mocker", "request", "freezer", "time_machine", "settings"})
_CAPTURING = frozenset(("fixture", name) for name in CAPTURING)
_OPENNESS = re.compile(r"clos|clean|dispos|shut|open|active|alive|connected|running", re.IGNORECASE)
_ASKING = re.compile(r"_*(get|find|lookup|search|match|fetch|read|load|parse|resolve|select|first|next)")
_ALTERING = re.compile(
    r"(set|add|clear|pop|reset|update|append|remove|delete|insert|write|register|patch|configure|enable|disable|install"
    r"|refresh|reload|flush|next|readouterr)(_|attr|$)"
)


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
        found, own = self._select(check, self._loose), self._objects_in(check.claim)
        if not (checked := (self._failed | self._actions) & ~self._loose & (1 << check.position) - 1 & ~own):
            return found
        # What the last checked action left behind, even by failing, is often the point of the next check.
        related = self.on_same_object(check) if own & self._all_steps else range(check.position)
        near = [at for at in related if checked >> at & 1]
        read = set(map(self._kind, self.reads(check)))  # Another of the same kind is only an earlier row.
        return sorted({*found, *[at for at in near[-1:] if self._kind(at) not in read]})

    def _kind(self, at: int) -> tuple[str, int]:
        return callee_name(self._terms[at]), self._failed >> at & 1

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

    @cached_property
    def _receivers(self) -> list[int]:
        """For each step, the step that made the object which it acts on."""
        return [self._as_set([owner]) if (owner := owner_of(term)) is not term else 0 for term in self._terms]

    def altering(self, check: Check) -> list[int]:
        """Those, the ones whose results are checked although they look like actions, and tidying that it may see."""
        tidying = self._tidying & (1 << check.position) - 1
        if tidying and not any(map(_OPENNESS.search, words(check.claim))) and check.claim[0] != "raises":
            last_read = (self._objects_in(check.claim) & self._all_steps).bit_length()
            tidying &= (1 << last_read) - 1
        return self._select(check, self._actions | tidying)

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
        results = (term for term in self._trace.steps_in(check.claim) if not _is_mock(term)) if later else ()
        reads = map(self._positions.get, map(id, results))
        return sorted(filter(None, (sum(at > read for at in later) for read in reads if read is not None)))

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
    def _actions(self) -> int:
        # A call that is only checked to return nothing is there for its effect.
        claims = (check.claim for check in self._trace.checks)
        void = {id(claim[2]) for claim in claims if claim[:2] == ("compare", "is") and claim[3] == NONE}
        return self._loose | self._as_set(
            term
            for term in self._terms
            if _ALTERING.match(name := callee_name(term)) or (id(term) in void and not _ASKING.match(name))
        )

    @cached_property
    def _checked(self) -> int:
        """The steps that a check or another step is made of."""
        found = 0
        for check in self._trace.checks:
            found |= self._objects_in(check.claim)
        return found | self._as_set(each for term in self._terms for each in self._trace.parts(term).steps)

    @cached_property
    def _tidying(self) -> int:
        return self._as_set(filter(is_tidying, self._terms))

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
            return start[1] in _GLOBAL_FIXTURES
        if start[0] == "ref" and _ALTERING.match(callee_name(term)):
            return True
        other_steps = self._all_steps - self._as_set([term])
        return start[0] in ("ref", "ext", "type", "function") and not self._objects_in(term) & other_steps

    def _as_set(self, terms: Iterable[Node]) -> int:
        found = 0
        for term in terms:
            if id(term) in self._positions:
                found |= 1 << self._positions[id(term)]
        return found


def _is_mock(step: Node) -> bool:
    return step[0] in ("patch", "store") or library_call(step).startswith("unittest.mock.")


def owner_of(step: Node) -> Node:
    """The object that a step acts on."""
    step = step[1] if step[0] == "await" and step[1][0] == "call" else step
    return root(step[1]) if type(step[1]) is tuple and step[1] else step
