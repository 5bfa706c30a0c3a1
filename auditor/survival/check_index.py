"""The checks at head, and the search among them for one that carries a check of the base."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice

from auditor.project.project import Project
from auditor.survival.conditions import added_guards
from auditor.survival.implication import implies
from auditor.survival.located_check import LocatedCheck, checks_in, name_of
from auditor.survival.membership import without_other_items
from auditor.survival.setup_diff import may_have_same_setup, setup_difference
from auditor.survival.subjects import subjects
from auditor.symbolic.normal_form import CaseTrace, NormalForm
from auditor.symbolic.terms import Runs, Term
from auditor.symbolic.trace import Check, Guard, Step
from auditor.syntax.tree import fields

_MAX_CANDIDATES = 16  # checks about one subject, or with one claim


class _CheckGroup:
    """The checks of one or more tests. Each index is built when it is first needed."""

    def __init__(self, forms: Mapping[str, NormalForm], project: Project) -> None:
        self._runs = [(test, run) for test, form in forms.items() for run in form.runs]
        self._project = project
        self._related: dict[int, list[LocatedCheck]] = {}  # by the id of a claim
        self._stronger: dict[int, list[LocatedCheck]] = {}

    def same(self, claim: Term) -> list[LocatedCheck]:
        checks = self._by_claim.get(claim, [])
        if type(claim) is not Runs:
            return checks
        # Any step must not raise, whatever is done with its result.
        steps = self._by_step.get(claim.step, ())
        return checks + [LocatedCheck(test, run, Check(claim, step.guards, 0, step.site)) for test, run, step in steps]

    def stronger(self, claim: Term) -> list[LocatedCheck]:
        if id(claim) not in self._stronger:
            others = (new for new in self.about(claim) if new.claim != claim)
            self._stronger[id(claim)] = [new for new in others if implies(new.claim, claim, self._project)]
        return self._stronger[id(claim)]

    def about(self, claim: Term) -> list[LocatedCheck]:
        """The checks that share a subject with a claim."""
        if type(claim) is Runs or not self._runs:
            return []
        if id(claim) not in self._related:
            found: dict[int, LocatedCheck] = {}
            for subject in subjects(claim):
                sharing = self._by_subject.get(subject, ())
                # A deep subject that many checks have is common set-up, which says nothing about this claim.
                if len(sharing) <= _MAX_CANDIDATES or subject is claim or subject in fields(claim):
                    found |= {id(each.check): each for each in sharing}
            self._related[id(claim)] = list(found.values())
        return self._related[id(claim)]

    @cached_property
    def _by_claim(self) -> dict[Term, list[LocatedCheck]]:
        index: dict[Term, list[LocatedCheck]] = {}
        for located in self._checks:
            index.setdefault(located.check.claim, []).append(located)
        return index

    @cached_property
    def _by_subject(self) -> dict[Term, list[LocatedCheck]]:
        index: dict[Term, list[LocatedCheck]] = {}
        for located in self._checks:
            for subject in subjects(located.check.claim):
                index.setdefault(subject, []).append(located)
        return index

    @cached_property
    def _by_step(self) -> dict[Term, list[tuple[str, CaseTrace, Step]]]:
        index: dict[Term, list[tuple[str, CaseTrace, Step]]] = {}
        for test, run in self._runs:
            for step in run.trace.steps:
                index.setdefault(step.term, []).append((test, run, step))
        return index

    @cached_property
    def _checks(self) -> list[LocatedCheck]:
        return [LocatedCheck(test, run, check) for test, run in self._runs for check in run.checks]


class CheckIndex:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.forms: dict[str, NormalForm] = {}  # by test id
        self._used: set[int] = set()  # the ids of the checks that carry one of the base's
        self._repeats: set[int] = set()  # the ids of the others that make such a claim again, from another place
        self._old_tests: dict[str, _CheckGroup] = {}
        self._other_tests = self._all_tests = _CheckGroup({}, project)

    def add_old_tests(self, forms: Mapping[str, NormalForm]) -> None:
        """These kept their ids, so each is searched for its own checks first."""
        self.forms |= forms
        self._old_tests |= {test: _CheckGroup({test: form}, self.project) for test, form in forms.items()}

    def add_other_tests(self, forms: Mapping[str, NormalForm]) -> None:
        self.forms |= forms
        others = {test: form for test, form in self.forms.items() if test not in self._old_tests}
        self._other_tests = _CheckGroup(others, self.project)
        self._all_tests = _CheckGroup(self.forms, self.project)

    def match(self, old: LocatedCheck, anywhere: bool = False) -> LocatedCheck | None:
        """Find a check at head that is at least as strong, runs at least as often and has the same set-up."""
        if anywhere:
            candidates = self._at_least(old, self._all_tests, self._other_tests)
        elif own := self._old_tests.get(old.test):
            candidates = self._at_least(old, own, own)
        else:
            return None
        plausible = (new for new in candidates if may_have_same_setup(old, new) and not self.new_guards(old, new))
        for new in islice(plausible, _MAX_CANDIDATES):
            if not setup_difference(old, new).size:
                self._mark_with_repeats(old, new)
                return new
        return None

    def new_guards(self, old: LocatedCheck, new: LocatedCheck) -> list[Guard]:
        """The conditions that may keep the new check from counting where the old one did."""
        added = added_guards(old.check.guards, new.check.guards)
        if not added:
            return []
        before = without_other_items(old.check.guards, self.project)
        return [guard for guard in added if added_guards(before, without_other_items({guard}, self.project))]

    def at_least(self, old: LocatedCheck, tests: Collection[str]) -> list[LocatedCheck]:
        """The checks in these tests that claim the same or more."""
        return [new for group in self._groups(tests) for new in self._at_least(old, group, group) if new.test in tests]

    def about(self, old: LocatedCheck, tests: Collection[str]) -> list[LocatedCheck]:
        """The checks in these tests that share a subject with this one."""
        return [new for group in self._groups(tests) for new in group.about(old.claim) if new.test in tests]

    def unused(self, tests: Iterable[str]) -> list[LocatedCheck]:
        """The assertions in these tests that carry none of the base's."""
        every = (each for test in tests for each in checks_in(test, self.forms[test].runs))
        return [each for each in every if not self.is_used(each) and not each.is_bare_call]

    def is_used(self, new: LocatedCheck) -> bool:
        return self.is_taken(new) or id(new.check) in self._repeats

    def is_taken(self, new: LocatedCheck) -> bool:
        """Whether it carries one of the base's checks itself, and doesn't merely repeat one that does."""
        return id(new.check) in self._used

    def mark_used(self, checks: Iterable[Check]) -> None:
        self._used.update(map(id, checks))

    def _mark_with_repeats(self, old: LocatedCheck, new: LocatedCheck) -> None:
        """If a run makes one claim twice, neither time is a new check."""
        if new.is_bare_call:
            return
        routes = (old.check.site.route, new.check.site.route)
        for check in new.run.by_claim[new.claim]:
            (self._used if check.site.route in routes else self._repeats).add(id(check))

    def _groups(self, tests: Iterable[str]) -> list[_CheckGroup]:
        return list(dict.fromkeys(self._old_tests.get(test, self._other_tests) for test in tests))

    def _at_least(self, old: LocatedCheck, for_same: _CheckGroup, for_stronger: _CheckGroup) -> Iterator[LocatedCheck]:
        """Equal claims come first, and among them those of a test with the same name, and then the unused."""
        same = for_same.same(old.claim)
        if len(same) > 1:
            name = name_of(old.test)
            same = sorted(same, key=lambda new: (not new.test.endswith(name), self.is_used(new)))
        yield from same
        yield from for_stronger.stronger(old.claim)
