"""Which of a test's steps matter by themselves, and which of them a check rests on."""

import re
from collections.abc import Sequence

from auditor.source.nodes import Node
from auditor.suite.checks.terms import expand, last_name, root, subterms
from auditor.suite.checks.trace import Check, Step, Trace

# Letting go of a resource decides no check.
_TIDYING = re.compile(r"a?close|clean_?up|dispose|shutdown|tear_?down|addCleanup|addfinalizer|flush|collect", re.I)
_REPORTING = re.compile(r"record_(property|testsuite_property|xml_attribute)|add_report_section|write_line")
_GLOBAL_FIXTURES = frozenset({"monkeypatch", "mocker", "request", "freezer", "time_machine", "settings"})
_ALTERING = re.compile(r"(set|add|clear|pop|reset|update|append|remove|delete|insert|write|register|patch)(_|attr|$)")


def loose_steps(steps: Sequence[Step], trace: Trace, first_check: int = 0, results: Node = ()) -> list[Step]:
    """The steps that no check, result or other step is made of: those taken for their effect."""
    if not steps:
        return []
    checks = trace.checks[first_check:]
    roots = (results, *(check.claim for check in checks), *(step.term[1:] for step in steps))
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
        self._steps = trace.steps
        self._positions = {id(step.term): at for at, step in enumerate(trace.steps)}
        self.loose = loose_steps(trace.steps, trace)
        self._loose = {id(step.term) for step in self.loose}
        self._objects: dict[int, frozenset[object]] = {}
        self._altering = [
            step for step in trace.steps if id(step.term) in self._loose or _ALTERING.match(callee_name(step.term))
        ]

    def before(self, check: Check) -> list[Node]:
        """Every step that came before a check."""
        return [step.term for step in self._steps[: check.position]]

    def behind(self, check: Check, with_observed: bool = False) -> list[Node]:
        """The earlier steps that may decide a check: those on its objects, and those on global state."""
        own = self._objects_in(check.claim)
        candidates = self._altering if with_observed else self.loose
        earlier = [step.term for step in candidates if self._positions[id(step.term)] < check.position]
        earlier = [term for term in earlier if id(term) not in own]
        linked, count = set(own), -1
        while count != len(linked):
            count = len(linked)
            for term in earlier:
                if id(term) not in linked and not linked.isdisjoint(self._objects_in(term)):
                    linked |= self._objects_in(term)
        return [term for term in earlier if id(term) in linked or (id(term) in self._loose and self._is_global(term))]

    def _objects_in(self, term: Node) -> frozenset[object]:
        if id(term) not in self._objects:
            self._objects[id(term)] = frozenset(
                part if part[0] in ("fixture", "var") else id(part)
                for part in subterms(term)
                if part[0] in ("fixture", "var") or id(part) in self._positions
            )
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
