"""When a named value was read. In `was = cart.size; cart.put(3)`, `was` is no longer `cart.size`."""

from operator import is_
from typing import TYPE_CHECKING

from auditor.symbolic.terms import CONTAINERS, call, is_cleanup, library_call
from auditor.syntax.nodes import Node

if TYPE_CHECKING:
    from auditor.symbolic.trace import Step, Trace

_SNAPSHOTS = frozenset("len list tuple set dict sorted sum str copy.copy copy.deepcopy".split())


class Reads:
    """A call into other code is a step, which has a position of its own. These are the reads that are not."""

    def __init__(self) -> None:
        self._named: dict[int, tuple[Node, list[Step], int]] = {}  # with the steps, and how many had been taken

    def note(self, term: Node, trace: "Trace") -> None:
        if term[0] in ("attr", "index") or library_call(term) in _SNAPSHOTS:
            self._named.setdefault(id(term), (term, trace.steps, len(trace.steps)))

    def dated(self, term: Node, trace: "Trace") -> Node:
        """A claim with `earlier(x)` for each operand that was read before an action on its object."""
        if id(term) in self._named:
            _, steps, position = self._named[id(term)]
            later = [step.term for step in steps[position:] if not is_cleanup(step.term)]
            return call("earlier", term) if any(_may_alter(step, term, trace) for step in later) else term
        if self._named and term[0] in ("compare", "binary", "unary"):
            operands = [self.dated(operand, trace) for operand in term[2:]]
            return term if all(map(is_, operands, term[2:])) else (*term[:2], *operands)
        return term


def _may_alter(step: Node, read: Node, trace: "Trace") -> bool:
    if library_call(read) in _SNAPSHOTS and read[2] and read[2][0][0] in (*CONTAINERS, "changed"):
        return True  # Its contents are unknown only if other code has it, as with a callback's list.
    return id(step) in trace.for_effect and not _objects(read, trace).isdisjoint(_objects(step, trace))


def _objects(term: Node, trace: "Trace") -> set[object]:
    _, steps, names = trace.parts(term)
    return {*map(id, steps), *names}
