"""Which of a test's steps matter by themselves, and which of them a check rests on."""

import re
from collections.abc import Container, Sequence

from auditor.source.nodes import NONE, Node
from auditor.suite.checks.terms import expand, insides, last_name, root, subterms
from auditor.suite.checks.trace import Check, Step, Trace

# Letting go of a resource decides no check.
_TIDYING = re.compile(r"a?close|clean_?up|dispose|shutdown|tear_?down|addCleanup|addfinalizer", re.I)
_REPORTING = re.compile(r"record_(property|testsuite_property|xml_attribute)|add_report_section|write_line")
_GLOBAL_FIXTURES = frozenset({"monkeypatch", "mocker", "request", "freezer", "time_machine", "settings"})
_ASKING = re.compile(r"_*(get|find|lookup|search|match|fetch|read|load|parse|resolve|select|first|next)")
_ALTERING = re.compile(r"(set|add|clear|pop|reset|update|append|remove|delete|insert|write|register|patch)(_|attr|$)")


def loose_steps(steps: Sequence[Step], trace: Trace, first_check: int = 0, results: Node = ()) -> list[Step]:
    """The steps that no check, result or other step is made of: those taken for their effect."""
    if not steps:
        return []
    checks = trace.checks[first_check:]
    roots = (results, *(check.claim for check in checks), *(insides(step.term) for step in steps))
    conditions = [check.guards for check in checks] + [step.guards for step in steps]
    guards = [guard.term for each in conditions for guard in each if guard.kind != "skip"]
    used = {id(term) for term in subterms((*roots, *guards), trace.step_ids)}
    return [step for step in steps if id(step.term) not in used and _matters(step.term, trace)]


def callee_name(term: Node) -> str:
    term = term[1] if term[0] == "await" else term
    return last_name(term[1]) if term[0] == "call" else ""


def _matters(term: Node, trace: Trace) -> bool:
    name = callee_name(term)
    if (
        _TIDYING.fullmatch(name)
        or _REPORTING.fullmatch(name)
        or (term[0] == "call" and term[1][0] == "attr" and last_name(term[1][1]) == "user_properties")
    ):
        return False
    is_construction = name[:1].isupper() or (term[0] == "call" and expand(term[1])[0] == "type")
    return id(term) in trace.for_effect or not is_construction


class Effects:
    """One run's steps, and the objects that link them to its checks."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._positions = {id(step.term): at for at, step in enumerate(trace.steps)}
        self.loose = loose_steps(trace.steps, trace)
        self._loose = {id(step.term) for step in self.loose}
        self._objects: dict[int, frozenset[object]] = {}
        # A call that is only checked to return nothing is there for its effect.
        void = {
            id(each.claim[2]) for each in trace.checks if each.claim[:2] == ("compare", "is") and each.claim[3] == NONE
        }
        self._altering = self._loose | {
            id(step.term)
            for step in trace.steps
            if _ALTERING.match(name := callee_name(step.term)) or (id(step.term) in void and not _ASKING.match(name))
        }

    def behind(self, check: Check, with_observed: bool = False) -> list[Node]:
        """The earlier steps that may decide a check: those taken for their effect on its objects or on global state."""
        own, wanted = self._objects_in(check.claim), self._altering if with_observed else self._loose
        earlier = [term for term in self._trace.before(check) if id(term) in wanted and id(term) not in own]
        linked = self._linked(check, earlier)
        return [term for term in earlier if id(term) in linked or (id(term) in self._loose and self._is_global(term))]

    def bearing_on(self, check: Check) -> list[Node]:
        """The earlier steps of any kind that share an object with a check, or may change global state."""
        earlier = self._trace.before(check)
        linked = self._linked(check, earlier)
        return [term for term in earlier if id(term) in linked or self._is_global(term)]

    def timing(self, check: Check, effects: Container[Node]) -> list[int]:
        """For each result that a check reads, how many of these effects came after it was taken."""
        later = [
            self._positions[id(term)]
            for term in self.bearing_on(check)
            if not self._is_global(term) and term in effects
        ]
        reads = (self._positions.get(id(term)) for term in subterms(check.claim, self._positions))
        return sorted(sum(at > read for at in later) for read in reads if read is not None)

    def _linked(self, check: Check, steps: list[Node]) -> set[object]:
        linked, count = set(self._objects_in(check.claim)), -1
        while count != len(linked):
            count = len(linked)
            for term in steps:
                if id(term) not in linked and not linked.isdisjoint(self._objects_in(term)):
                    linked |= self._objects_in(term)
        return linked

    def _objects_in(self, term: Node) -> frozenset[object]:
        """The fixtures and the ids of the steps that a term is made of, its own included."""
        if id(term) not in self._objects:
            found: set[object] = {id(term)} if id(term) in self._positions else set()
            for part in subterms(insides(term) if found else (term,), self._positions):
                if id(part) in self._positions:
                    found |= self._objects_in(part)
                elif part[0] in ("fixture", "var"):
                    found.add(part)
            self._objects[id(term)] = frozenset(found)
        return self._objects[id(term)]

    def _is_global(self, term: Node) -> bool:
        term = term[1] if term[0] == "await" else term
        if term[0] != "call":
            return term[0] != "store" or root(term[1])[0] not in ("call", "fixture", "var", "each", "caught")
        start = root(term[1])
        if start[0] == "call":  # made at import, if not by this test
            return id(start) not in self._positions
        if start[0] == "fixture":
            return start[1] in _GLOBAL_FIXTURES
        return start[0] in ("ref", "ext", "type", "function") and not any(
            type(each) is int for each in self._objects_in(term) - {id(term)}
        )
