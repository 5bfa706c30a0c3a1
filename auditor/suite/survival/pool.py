"""The checks at head, and the search among them for one that carries a check of the base."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.graph.project import Project
from auditor.source.nodes import Node
from auditor.suite.checks.form import Form, Run
from auditor.suite.checks.terms import root
from auditor.suite.checks.trace import Check
from auditor.suite.survival.conditions import added_guards
from auditor.suite.survival.implication import implies, spine

_MAX_CANDIDATES = 200  # about one subject; more than this are rows that differ in something else


class Held(NamedTuple):
    """A check, with the test and row that make it."""

    test: str
    run: Run
    check: Check


def held_by(test: str, runs: Iterable[Run]) -> list[Held]:
    return [Held(test, run, check) for run in runs for check in run.checks]


class Pool:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.forms: dict[str, Form] = {}
        self.used: set[int] = set()  # the ids of the checks that carry one of the base's
        self._waiting: list[str] = []
        self._by_claim: dict[Node, list[Held]] = {}
        self._by_subject: dict[Node, list[Held]] = {}
        self._unindexed: list[Held] = []

    def add(self, test: str, form: Form) -> None:
        self.forms[test] = form
        self._waiting.append(test)

    def claim(self, old: Held) -> Held | None:
        """Find a check at head that is at least as strong, runs at least as often and has the same set-up."""
        fits = (new for new in self.at_least(old) if is_carried(old, new))
        if found := next(fits, None):
            self.used.update(id(each.check) for each in (found, *self._twins(found)))
        return found

    def at_least(self, old: Held) -> Iterator[Held]:
        """The checks that claim the same or more, those in the same test first."""
        self._index()
        claim = old.check.claim
        yield from self._nearest(old, self._by_claim.get(claim, []))
        yield from (
            new for new in self.about(old) if new.check.claim != claim and implies(new.check.claim, claim, self.project)
        )

    def about(self, old: Held) -> list[Held]:
        """The checks that share a subject with this one."""
        self._index()
        for held in self._unindexed:
            for subject in spine(held.check.claim):
                self._by_subject.setdefault(subject, []).append(held)
        self._unindexed = []
        groups = (self._by_subject.get(subject, []) for subject in spine(old.check.claim))
        found = {id(each.check): each for group in groups for each in self._nearest(old, group)[:_MAX_CANDIDATES]}
        return self._nearest(old, list(found.values()))

    def unused(self, tests: Iterable[str]) -> list[Held]:
        every = (held for test in tests for held in held_by(test, self.forms[test].runs))
        return [held for held in every if id(held.check) not in self.used and held.check.claim[0] != "runs"]

    def _twins(self, found: Held) -> list[Held]:
        return [each for each in self._by_claim[found.check.claim] if each.test == found.test]

    def _nearest(self, old: Held, candidates: list[Held]) -> list[Held]:
        name = old.test.rpartition("::")[2]
        if len(candidates) < 2:
            return candidates
        return sorted(
            candidates, key=lambda new: (new.test != old.test, not new.test.endswith(name), id(new.check) in self.used)
        )

    def _index(self) -> None:
        for test in self._waiting:
            for run in self.forms[test].runs:
                steps = [
                    Held(test, run, Check(("runs", step.term), step.guards, 0, step.site)) for step in run.trace.steps
                ]
                checks = held_by(test, [run])
                self._unindexed += checks
                for held in (*checks, *steps):
                    self._by_claim.setdefault(held.check.claim, []).append(held)
        self._waiting = []


def is_carried(old: Held, new: Held) -> bool:
    return not added_guards(old.check.guards, new.check.guards) and setup_difference(old, new) == ([], [])


def setup_difference(old: Held, new: Held) -> tuple[list[Node], list[Node]]:
    """The steps behind a check that are gone, and those that are new."""
    if old.check.claim[0] == "runs":
        return [], []
    had, has = old.run.effects.before(old.check), new.run.effects.before(new.check)
    if had == has:
        return [], []
    needed = old.run.effects.behind(old.check)
    gone = list((Counter(needed) - Counter(has)).elements())
    added = list((Counter(new.run.effects.behind(new.check, with_observed=True)) - Counter(had)).elements())
    if not gone and not added:
        for owner in dict.fromkeys(map(_owner, needed)):
            in_order = [step for step in needed if _owner(step) == owner]
            remaining = iter(has)
            if owner[0] == "call" and not all(step in remaining for step in in_order):
                return in_order[:1], [step for step in has if step in in_order][:1]
    return gone, added


def _owner(step: Node) -> Node:
    """The object that a step acts on."""
    return root(step[1][1] if step[0] == "await" and step[1][0] == "call" else step[1])
