"""When a named value was read. After `was = cart.size; cart.put(3)`, `was` is no longer `cart.size`."""

from typing import NamedTuple

from auditor.symbolic.queries import is_cleanup, library_call
from auditor.symbolic.terms import (
    CONTAINERS,
    AttributeTerm,
    BinaryTerm,
    CallTerm,
    Changed,
    CompareTerm,
    SubscriptTerm,
    Term,
    UnaryTerm,
    call,
)
from auditor.symbolic.trace import Step, Trace

_SNAPSHOTS = frozenset("len list tuple set dict sorted sum str copy.copy copy.deepcopy".split())


class _Read(NamedTuple):
    term: Term  # Holding it keeps its id from being reused.
    steps: list[Step]  # which go on growing
    position: int  # how many of them came before it


class Reads:
    """A call into other code is a step, which has a position of its own. These are the reads that are not steps."""

    def __init__(self) -> None:
        self._by_id: dict[int, _Read] = {}

    def note(self, term: Term, trace: Trace) -> None:
        """A term has just been given a name."""
        if type(term) is AttributeTerm or type(term) is SubscriptTerm or library_call(term) in _SNAPSHOTS:
            self._by_id.setdefault(id(term), _Read(term, trace.steps, len(trace.steps)))

    def mark_stale(self, term: Term, trace: Trace) -> Term:
        """A claim with `earlier(x)` for each operand `x` that was read before an action on its object."""
        if not self._by_id:
            return term
        if read := self._by_id.get(id(term)):
            return call("earlier", term) if _is_stale(read, trace) else term
        if isinstance(term, (CompareTerm, BinaryTerm)):
            left, right = self.mark_stale(term.left, trace), self.mark_stale(term.right, trace)
            if left is not term.left or right is not term.right:
                return type(term)(term.op, left, right)
        elif isinstance(term, UnaryTerm):
            operand = self.mark_stale(term.operand, trace)
            if operand is not term.operand:
                return UnaryTerm(term.op, operand)
        return term


def _is_stale(read: _Read, trace: Trace) -> bool:
    later = read.steps[read.position :]
    return any(_may_alter(step.term, read.term, trace) for step in later if not is_cleanup(step.term))


def _may_alter(step: Term, read: Term, trace: Trace) -> bool:
    if _is_snapshot_of_container(read):
        return True  # Its contents are unknown only if other code has it, as with a callback's list.
    return id(step) in trace.for_effect and not _objects(read, trace).isdisjoint(_objects(step, trace))


def _is_snapshot_of_container(read: Term) -> bool:
    match read:
        case CallTerm(args=(source, *_)) if library_call(read) in _SNAPSHOTS:
            return isinstance(source, (*CONTAINERS, Changed))
    return False


def _objects(term: Term, trace: Trace) -> set[int | Term]:
    parts = trace.parts(term)
    return {*map(id, parts.steps), *parts.names}
