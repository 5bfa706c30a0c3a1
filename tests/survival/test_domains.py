"""Which ranges of inputs include which."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from survival.notation import term

from auditor.survival.domains import covers

STRICTLY_WIDER = [
    ("[1, 2, 3]", "(3, 1)"),
    ("'abc'", "['a']"),
    ("x", "x[:2]"),
    ("st.integers()", "st.integers(min_value=0)"),
    ("st.integers(0, 9)", "st.integers(min_value=1, max_value=9)"),
    ("st.integers(0, 9)", "st.sampled_from([0, 9])"),
    ("st.integers()", "st.integers().filter(f)"),
    ("st.integers().filter(f)", "st.integers(0).filter(f)"),
    ("st.floats()", "st.floats(allow_nan=False)"),
    ("st.lists(st.integers())", "st.lists(st.integers(0))"),
    ("st.lists(x, min_size=0)", "st.lists(x, min_size=1)"),
    ("st.lists(x)", "st.lists(x, unique=True)"),
    ("st.text()", "st.text('ab')"),
    ("st.text() | st.none()", "st.none()"),
    ("st.one_of(a, b, c)", "c | a"),
    ("st.sampled_from([1, 2])", "st.just(2)"),
]
UNRELATED = [
    ("st.integers()", "st.text()"),
    ("st.integers(0, 9)", "st.integers(1, 10)"),
    ("st.integers(0, 9)", "st.just(10)"),
    ("st.integers().filter(f)", "st.integers().filter(g)"),
    ("app.rows(min_size=1)", "app.rows(min_size=2)"),
]
RANGES = st.builds(range, st.integers(-4, 4), st.integers(-8, 8), st.sampled_from([-2, -1, 1, 2, 3]))


@pytest.mark.parametrize(("wide", "narrow"), STRICTLY_WIDER)
def test_a_wider_domain_covers_a_narrower_one_and_not_the_reverse(wide, narrow):
    assert covers(term(wide), term(narrow))
    assert not covers(term(narrow), term(wide))


@pytest.mark.parametrize(("first", "second"), UNRELATED)
def test_neither_of_two_unrelated_domains_covers_the_other(first, second):
    assert not covers(term(first), term(second))
    assert not covers(term(second), term(first))


@settings(max_examples=300)
@given(RANGES, RANGES)
def test_a_range_covers_just_its_subsets(wide, narrow):
    first, second = (term(f"range({each.start}, {each.stop}, {each.step})") for each in (wide, narrow))
    assert covers(first, second) == (set(wide) >= set(narrow))
