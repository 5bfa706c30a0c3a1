"""Whether a check still runs, and still counts, whenever it used to."""

import pytest
from survival.notation import term

from auditor.survival.conditions import added_guards, is_about_environment, is_narrowing
from auditor.symbolic.terms import PairTerm
from auditor.symbolic.trace import Guard


def guard(kind, source="True"):
    return Guard(kind, term(source))


def setting(name, value):
    return Guard("setting", PairTerm(term(repr(name)), term(value)))


def drawn(variable, strategy):
    return Guard("drawn", PairTerm(term(variable), term(strategy)))


LENIENT_AND_STRICT = [
    (guard("if", "a or b"), guard("if", "a")),
    (guard("if", "a"), guard("if", "a and b")),
    (guard("skip", "a"), guard("skip", "a or b")),
    (guard("xfail", "a"), guard("xfail")),
    (guard("swallowed", "KeyError"), guard("swallowed", "(KeyError, OSError)")),
    (guard("swallowed", "KeyError"), guard("swallowed")),
    (guard("over", "[1, 2]"), guard("over", "[1]")),
    (drawn("x", "st.integers()"), drawn("x", "st.integers(0)")),
    (setting("max_examples", "200"), setting("max_examples", "20")),
    (setting("phases", "[a, b]"), setting("phases", "[a]")),
]


@pytest.mark.parametrize(("lenient", "strict"), LENIENT_AND_STRICT)
def test_only_a_guard_that_lets_a_check_count_less_often_is_added(lenient, strict):
    assert added_guards({lenient}, {strict}) == [strict]
    assert is_narrowing({lenient}, strict)
    assert added_guards({strict}, {lenient}) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (guard("skip", "a"), guard("skip", "b")),
        (drawn("x", "st.integers()"), drawn("x", "st.text()")),
        (setting("seed", "1"), setting("seed", "2")),
    ],
)
def test_a_different_guard_is_added_but_is_no_narrowing(old, new):
    assert added_guards({old}, {new}) == [new]
    assert not is_narrowing({old}, new)


def test_a_guard_is_not_excused_by_one_of_another_kind_or_variable():
    assert added_guards({guard("xfail", "a")}, {guard("skip", "a")}) == [guard("skip", "a")]
    assert added_guards({drawn("x", "st.text()")}, {drawn("y", "st.text()")}) == [drawn("y", "st.text()")]


def test_nested_conditions_may_be_joined():
    assert added_guards({guard("if", "a"), guard("if", "b")}, {guard("if", "a and b")}) == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("sys.platform == 'win32'", True),
        ("sys.version_info >= (3, 12)", True),
        ("not app.HAS_NUMPY", True),
        ("sys.version_info >= (3, 0)", False),
        ("sys.version_info > (2, 7)", False),
        ("sys.platform != 'toaster'", False),
        ("os.environ.get('PLATFORM')", False),
        ("app.total() > 3", False),
    ],
)
def test_which_conditions_are_about_the_environment(condition, expected):
    assert is_about_environment(term(condition)) is expected
