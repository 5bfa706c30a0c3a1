"""The search at head for a check that carries one of the base's, on traces that are put together by hand."""

import pytest
from survival.notation import term

from auditor.survival.check_index import CheckIndex
from auditor.survival.located_check import LocatedCheck
from auditor.symbolic.dependencies import TermDependencies
from auditor.symbolic.normal_form import CaseTrace, NormalForm
from auditor.symbolic.trace import SKIPPED, Check, Guard, Site, Step, Trace

TEST, OTHER = "a.py::test_it", "b.py::test_other"


def run(*claims, steps=(), guards=()):
    """Takes the steps for their effect, and then makes the claims."""
    trace = Trace(TermDependencies())
    for step in map(term, steps):
        trace.steps.append(Step(step, frozenset(guards), Site()))
        trace.step_ids[id(step)] = step
        trace.for_effect.add(id(step))
    trace.checks += [Check(term(claim), frozenset(guards), len(steps), Site()) for claim in claims]
    return CaseTrace(trace)


def located(old):
    (check,) = old.checks or old.implicit_checks
    return LocatedCheck(TEST, old, check)


@pytest.fixture
def index_of(app_project):
    def build(own, others=None):
        index = CheckIndex(app_project)
        index.add_old_tests({TEST: NormalForm([own])})
        index.add_other_tests({test: NormalForm([each]) for test, each in (others or {}).items()})
        return index

    return build


def test_an_equal_claim_is_preferred_to_a_stronger_one(index_of):
    index = index_of(run("x == 4", "x > 0"))
    assert index.match(located(run("x > 0"))).claim == term("x > 0")
    assert [each.claim for each in index.unused([TEST])] == [term("x == 4")]


def test_a_stronger_claim_carries_a_check(index_of):
    assert index_of(run("x == [1, 2]")).match(located(run("len(x) == 2"))).claim == term("x == [1, 2]")


def test_a_weaker_claim_does_not_but_is_about_the_same_subject(index_of):
    index, old = index_of(run("x > 0", "y > 0")), located(run("x == 4"))
    assert index.match(old, anywhere=True) is None
    assert [each.claim for each in index.about(old, [TEST])] == [term("x > 0")]


@pytest.mark.parametrize("guard", [SKIPPED, Guard("if", term("y"))])
def test_a_check_may_lose_a_guard_but_not_gain_one(index_of, guard):
    assert index_of(run("x == 4")).match(located(run("x == 4", guards=[guard])))
    index, old = index_of(run("x == 4", guards=[guard])), located(run("x == 4"))
    assert index.match(old) is None
    assert len(index.at_least(old, [TEST])) == 1


@pytest.mark.parametrize("steps", [[], ["x.put(2)"], ["x.put(1)", "x.clear()"]])
def test_a_check_with_other_set_up_carries_nothing(index_of, steps):
    old = located(run("x.size == 1", steps=["x.put(1)"]))
    assert index_of(run("x.size == 1", steps=["x.put(1)"])).match(old)
    assert index_of(run("x.size == 1", steps=steps)).match(old) is None


def test_other_tests_are_searched_only_when_asked_and_namesakes_first(index_of):
    index, old = index_of(run(), {OTHER: run("x == 4"), "c.py::test_it": run("x == 4")}), located(run("x == 4"))
    assert index.match(old) is None
    assert index.match(old, anywhere=True).test == "c.py::test_it"
    assert [each.test for each in index.unused(index.forms)] == [OTHER]


def test_a_claim_that_is_made_twice_is_nothing_new(index_of):
    index = index_of(run("x == 4", "x == 4"))
    assert index.match(located(run("x == 4")))
    assert index.unused([TEST]) == []


def test_a_bare_call_is_carried_by_the_same_step(index_of):
    old = located(run(steps=["app.add(1, 2)"]))
    assert index_of(run("x == 4", steps=["app.add(1, 2)"])).match(old).claim == term("runs(app.add(1, 2))")
    assert index_of(run("x == 4", steps=["app.add(1, 3)"])).match(old) is None
