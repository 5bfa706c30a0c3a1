"""The checks at head, and the search among them for one that carries a check of the base."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from auditor.graph.project import Project
from auditor.source.nodes import Node
from auditor.suite.checks.form import Form, Run
from auditor.suite.checks.terms import root
from auditor.suite.checks.trace import Check
from auditor.suite.survival.conditions import added_guards
from auditor.suite.survival.implication import implies, spine

_MAX_CANDIDATES = 16  # checks about one subject


class Held(NamedTuple):
    """A check, with the test and row that make it."""

    test: str
    run: Run
    check: Check


def held_by(test: str, runs: Iterable[Run]) -> list[Held]:
    return [Held(test, run, check) for run in runs for check in run.checks]


class _Shelf:
    """The checks of one or more tests, by claim and by subject. Each index is built when it is first needed."""

    def __init__(self, forms: Iterable[tuple[str, Form]]) -> None:
        self._runs = [(test, run) for test, form in forms for run in form.runs]

    @cached_property
    def by_claim(self) -> dict[Node, list[Held]]:
        index: dict[Node, list[Held]] = {}
        for test, run in self._runs:
            steps = [Check(("runs", step.term), step.guards, 0, step.site) for step in run.trace.steps]
            for check in (*run.checks, *steps):
                index.setdefault(check.claim, []).append(Held(test, run, check))
        return index

    @cached_property
    def by_subject(self) -> dict[Node, list[Held]]:
        index: dict[Node, list[Held]] = {}
        for held in (held for test, run in self._runs for held in held_by(test, [run])):
            for subject in spine(held.check.claim):
                index.setdefault(subject, []).append(held)
        return index

    def about(self, claim: Node) -> Iterator[Held]:
        seen: set[int] = set()
        for subject in spine(claim) if claim[0] != "runs" else ():
            group = self.by_subject.get(subject, ())
            # Further in lies the set-up that every row shares, which says nothing about this claim.
            if len(group) > _MAX_CANDIDATES and subject is not claim and subject not in claim:
                continue
            for held in group:
                if id(held.check) not in seen:
                    seen.add(id(held.check))
                    yield held


class Pool:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.forms: dict[str, Form] = {}
        self.used: set[int] = set()  # the ids of the checks that carry one of the base's
        self._own: dict[str, _Shelf] = {}
        self._others = _Shelf(())
        self._everyone = _Shelf(())

    def add(self, forms: Mapping[str, Form], are_old: bool) -> None:
        """Old tests keep their ids, and each is searched for its own checks first."""
        self.forms |= forms
        if are_old:
            self._own |= {test: _Shelf([(test, form)]) for test, form in forms.items()}
        else:
            self._others = _Shelf((test, form) for test, form in self.forms.items() if test not in self._own)
            self._everyone = _Shelf(self.forms.items())

    def claim(self, old: Held, anywhere: bool = False) -> Held | None:
        """Find a check at head that is at least as strong, runs at least as often and has the same set-up."""
        if anywhere:
            candidates = self._at_least(old, self._everyone, self._others)
        elif own := self._own.get(old.test):
            candidates = self._at_least(old, own, own)
        else:
            return None
        if found := next((new for new in candidates if is_carried(old, new)), None):
            twins = self._own.get(found.test, self._everyone).by_claim[found.check.claim]
            self.used.add(id(found.check))
            self.used.update(id(each.check) for each in twins if each.run is found.run)
        return found

    def at_least(self, old: Held, tests: Collection[str]) -> list[Held]:
        """The checks in these tests that claim the same or more."""
        return [new for shelf in self._shelves(tests) for new in self._at_least(old, shelf, shelf) if new.test in tests]

    def about(self, old: Held, tests: Collection[str]) -> list[Held]:
        """The checks in these tests that share a subject with this one."""
        return [new for shelf in self._shelves(tests) for new in shelf.about(old.check.claim) if new.test in tests]

    def unused(self, tests: Iterable[str]) -> list[Held]:
        every = (held for test in tests for held in held_by(test, self.forms[test].runs))
        return [held for held in every if id(held.check) not in self.used and held.check.claim[0] != "runs"]

    def _shelves(self, tests: Iterable[str]) -> list[_Shelf]:
        return list(dict.fromkeys(self._own.get(test, self._others) for test in tests))

    def _at_least(self, old: Held, for_same: _Shelf, for_stronger: _Shelf) -> Iterator[Held]:
        claim, name = old.check.claim, old.test.rpartition("::")[2]
        same = for_same.by_claim.get(claim, [])
        if len(same) > 1:
            same = sorted(same, key=lambda new: (not new.test.endswith(name), id(new.check) in self.used))
        yield from same
        others = (new for new in for_stronger.about(claim) if new.check.claim != claim)
        yield from (new for new in others if implies(new.check.claim, claim, self.project))


def is_carried(old: Held, new: Held) -> bool:
    return not added_guards(old.check.guards, new.check.guards) and setup_difference(old, new) == ([], [])


def setup_difference(old: Held, new: Held) -> tuple[list[Node], list[Node]]:
    """The steps behind a check that are gone, and those that are new."""
    if old.check.claim[0] == "runs":
        return [], []
    earlier = old.run.trace.before(old.check)
    if earlier == new.run.trace.before(new.check) and not (old.run.repeats_a_step or new.run.repeats_a_step):
        return [], []
    before, after = old.run.effects, new.run.effects
    needed = before.behind(old.check)
    present = after.bearing_on(new.check) if needed else []
    gone = list((Counter(needed) - Counter(present)).elements())
    extra = after.behind(new.check, with_observed=True)
    added = list((Counter(extra) - Counter(earlier)).elements()) if extra else []
    if gone or added or not needed:
        return gone, added
    if old.check.claim == new.check.claim and before.timing(old.check, needed) != after.timing(new.check, needed):
        return needed[-1:], []
    for owner in dict.fromkeys(map(_owner, needed)):
        in_order = [step for step in needed if _owner(step) == owner]
        remaining = iter(present)
        if owner[0] == "call" and not all(step in remaining for step in in_order):
            return in_order[:1], [step for step in present if step in in_order][:1]
    return [], []


def _owner(step: Node) -> Node:
    """The object that a step acts on."""
    return root(step[1][1] if step[0] == "await" and step[1][0] == "call" else step[1])
