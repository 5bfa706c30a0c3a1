"""Which claims are at least as strong as which."""

import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from survival.notation import term

from auditor.survival.implication import implies
from auditor.survival.subjects import subjects

STRICTLY_STRONGER = [
    # a known value
    ("x == 4", "x > 0"),
    ("x is True", "x == True"),
    ("x == 4", "x"),
    ("x == 4", "x + 1 >= 5"),
    ("x == [1, 2]", "len(x) == 2"),
    ("x == [1, 2]", "2 in x"),
    ("x == {'a': 1, 'b': 2}", "x['a'] == 1"),
    ("x == [1, 2]", "x == [1, ANY]"),
    ("x == app.Cart(1)", "x == app.Cart(ANY)"),
    ("x == app.LIMIT", "x > 9"),
    # what evaluating it needs
    ("x.size == 1", "x is not None"),
    ("len(x) == y", "x is not None"),
    ("x['key'] == y", "'key' in x"),
    ("p.read_text() == y", "p.exists()"),
    # bounds
    ("x > 5", "x > 4"),
    ("x < y", "x <= y"),
    ("x is y", "x == y"),
    ("len(x) == 3", "x"),
    ("x in (1, 2)", "x in (1, 2, 3)"),
    ("x == 1.0", "approx(x, 1.05, 0, 0.1)"),
    ("approx(x, 1, 0, 0.01)", "approx(x, 1.0, 0, 0.1)"),
    ("approx(x, y, 0.01, 0)", "approx(x, y, 0.1, 0)"),
    # text
    ("'not found' in r.text", "'found' in r.text"),
    ("'err' not in r.text", "'error' not in r.text"),
    ("x.startswith('abc')", "x.startswith('ab')"),
    ("x.endswith('abc')", "'b' in x"),
    ("re.search('^abc$', x)", "re.search('abc', x)"),
    ("re.search('abc', x)", "'' in x"),
    # classes
    ("isinstance(x, bool)", "isinstance(x, int)"),
    ("type(x) is app.Refused", "isinstance(x, (ValueError, str))"),
    ("raises(app.Refused, f(x))", "raises(ValueError, f(x))"),
    ("raises(pytest.RaisesGroup(KeyError), f(x))", "raises(ExceptionGroup, f(x))"),
    ("raises(KeyError, f(x), match='gone')", "raises(KeyError, f(x))"),
    ("raises(KeyError, f(x))", "raises(KeyError, g(x), f(x))"),
    # logic
    ("a and b", "a"),
    ("a", "a or b"),
    ("x == 1 or x == 2", "x > 0"),
]
UNRELATED = [
    ("x == 4", "x == 5"),
    ("x == 4", "y > 0"),
    ("x > 5", "x < 9"),
    ("x >= 0", "x"),
    ("'ab' in x", "'a' in x"),  # It may be a list.
    ("x.startswith('abc')", "x.endswith('c')"),
    ("re.search('abc|d', x)", "'abc' in x"),
    ("re.search('abc?', x)", "'abc' in x"),
    ("raises(KeyError, f(x))", "raises(ValueError, f(x))"),
    ("raises(KeyError, f(x))", "raises(KeyError, g(x))"),
    ("raises(UserWarning, f(x))", "warns(UserWarning, f(x))"),
    ("x == 1.2", "approx(x, 1, 0, 0.1)"),
    ("approx(x, 1, 0, 0.1)", "approx(x, 2, 0, 0.5)"),
]
COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge
}  # fmt: skip
BOUNDS = st.tuples(st.sampled_from(sorted(COMPARISONS)), st.integers(-2, 2))


@pytest.mark.parametrize(("strong", "weak"), STRICTLY_STRONGER)
def test_a_stronger_claim_implies_a_weaker_one_and_not_the_reverse(app_project, strong, weak):
    assert implies(term(strong), term(weak), app_project)
    assert not implies(term(weak), term(strong), app_project)


@pytest.mark.parametrize(("first", "second"), UNRELATED)
def test_neither_of_two_unrelated_claims_implies_the_other(app_project, first, second):
    assert not implies(term(first), term(second), app_project)
    assert not implies(term(second), term(first), app_project)


@settings(max_examples=300)
@given(BOUNDS, BOUNDS)
def test_no_number_meets_a_bound_and_breaks_one_that_it_implies(app_project, strong, weak):
    def allowed(op, bound):
        return {half / 2 for half in range(-6, 7) if COMPARISONS[op](half / 2, bound)}

    if implies(term("x {} {}".format(*strong)), term("x {} {}".format(*weak)), app_project):
        assert allowed(*strong) <= allowed(*weak)


def test_subjects_go_from_the_outside_in():
    expected = ["len(f(x).a) == 2", "len(f(x).a)", "f(x).a", "f(x)"]
    assert list(subjects(term("len(f(x).a) == 2"))) == list(map(term, expected))
