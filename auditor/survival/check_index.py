"""The checks at head, and the search among them for one that carries a check of the base."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice

from auditor.project.project import Project
from auditor.survival.conditions import added_guards
from auditor.survival.implication import implies, spine
from auditor.survival.located_check import LocatedCheck, held_by, may_have_same_setup, setup_difference
from auditor.symbolic.normal_form import CaseTrace, NormalForm
from auditor.symbolic.trace import Check
from auditor.syntax.nodes import Node, pack

_MAX_CANDIDATES = 16  # checks about one subject, or with one claim


class _Shelf:
    """The checks of one or more tests. Each index is built when it is first needed."""

    def __init__(self, forms: Iterable[tuple[str, NormalForm]], project: Project) -> None:
        self._runs = [(test, run) for test, form in forms for run in form.runs]
        self._project = project
        self._related: dict[int, list[LocatedCheck]] = {}
        self._stronger: dict[int, list[LocatedCheck]] = {}

    def same(self, claim: Node) -> list[LocatedCheck]:
        checks = self._by_claim.get(claim, [])
        if claim[0] != "runs":
            return checks
        steps = ((test, run, run.trace.steps[at]) for test, run, at in self._by_step.get(pack(claim[1]), ()))
        return checks + [LocatedCheck(test, run, Check(claim, step.guards, 0, step.site)) for test, run, step in steps]

    def stronger(self, claim: Node) -> list[LocatedCheck]:
        if id(claim) not in self._stronger:
            others = (new for new in self.about(claim) if new.check.claim != claim)
            self._stronger[id(claim)] = [new for new in others if implies(new.check.claim, claim, self._project)]
        return self._stronger[id(claim)]

    def about(self, claim: Node) -> list[LocatedCheck]:
        if claim[0] == "runs" or not self._runs:
            return []
        if id(claim) not in self._related:
            found: dict[int, LocatedCheck] = {}
            for subject in spine(claim):
                group = self._by_subject.get(subject, ())
                # Further in lies the set-up that every row shares, which says nothing about this claim.
                if len(group) <= _MAX_CANDIDATES or subject is claim or subject in claim:
                    found |= {id(held.check): held for held in group}
            self._related[id(claim)] = list(found.values())
        return self._related[id(claim)]

    @cached_property
    def _by_claim(self) -> dict[Node, list[LocatedCheck]]:
        index: dict[Node, list[LocatedCheck]] = {}
        for held in self._checks:
            index.setdefault(held.check.claim, []).append(held)
        return index

    @cached_property
    def _by_subject(self) -> dict[Node, list[LocatedCheck]]:
        index: dict[Node, list[LocatedCheck]] = {}
        for held in self._checks:
            for subject in spine(held.check.claim):
                index.setdefault(subject, []).append(held)
        return index

    @cached_property
    def _by_step(self) -> dict[bytes, list[tuple[str, CaseTrace, int]]]:
        index: dict[bytes, list[tuple[str, CaseTrace, int]]] = {}
        for test, run in self._runs:
            for at, key in enumerate(run.step_keys):
                index.setdefault(key, []).append((test, run, at))
        return index

    @cached_property
    def _checks(self) -> list[LocatedCheck]:
        return [LocatedCheck(test, run, check) for test, run in self._runs for check in run.checks]


class CheckIndex:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.forms: dict[str, NormalForm] = {}
        self.used: set[int] = set()  # the ids of the checks that carry one of the base's
        self._own: dict[str, _Shelf] = {}
        self._others = self._everyone = _Shelf((), project)

    def add(self, forms: Mapping[str, NormalForm], are_old: bool) -> None:
        """Old tests keep their ids, and each is searched for its own checks first."""
        self.forms |= forms
        if are_old:
            self._own |= {test: _Shelf([(test, form)], self.project) for test, form in forms.items()}
        else:
            self._others = _Shelf((each for each in self.forms.items() if each[0] not in self._own), self.project)
            self._everyone = _Shelf(self.forms.items(), self.project)

    def claim(self, old: LocatedCheck, anywhere: bool = False) -> LocatedCheck | None:
        """Find a check at head that is at least as strong, runs at least as often and has the same set-up."""
        if anywhere:
            candidates = self._at_least(old, self._everyone, self._others)
        elif own := self._own.get(old.test):
            candidates = self._at_least(old, own, own)
        else:
            return None
        plausible = (
            new
            for new in candidates
            if may_have_same_setup(old, new) and not added_guards(old.check.guards, new.check.guards)
        )
        for new in islice(plausible, _MAX_CANDIDATES):
            if setup_difference(old, new) == ([], []):
                self._use(new)
                return new
        return None

    def at_least(self, old: LocatedCheck, tests: Collection[str]) -> list[LocatedCheck]:
        """The checks in these tests that claim the same or more."""
        return [new for shelf in self._shelves(tests) for new in self._at_least(old, shelf, shelf) if new.test in tests]

    def about(self, old: LocatedCheck, tests: Collection[str]) -> list[LocatedCheck]:
        """The checks in these tests that share a subject with this one."""
        return [new for shelf in self._shelves(tests) for new in shelf.about(old.check.claim) if new.test in tests]

    def unused(self, tests: Iterable[str]) -> list[LocatedCheck]:
        every = (held for test in tests for held in held_by(test, self.forms[test].runs))
        return [held for held in every if id(held.check) not in self.used and held.check.claim[0] != "runs"]

    def _use(self, new: LocatedCheck) -> None:
        """A run that makes one claim twice has nothing new in either."""
        if new.check.claim[0] != "runs":
            twins = self._own.get(new.test, self._others).same(new.check.claim)
            self.used.update(id(each.check) for each in twins if each.run is new.run)

    def _shelves(self, tests: Iterable[str]) -> list[_Shelf]:
        return list(dict.fromkeys(self._own.get(test, self._others) for test in tests))

    def _at_least(self, old: LocatedCheck, for_same: _Shelf, for_stronger: _Shelf) -> Iterator[LocatedCheck]:
        same, name = for_same.same(old.check.claim), old.test.rpartition("::")[2]
        if len(same) > 1:
            same = sorted(same, key=lambda new: (not new.test.endswith(name), id(new.check) in self.used))
        yield from same
        yield from for_stronger.stronger(old.check.claim)
