"""Assertions that say the same give the same claims, and those that differ don't."""

import itertools
import random

import pytest
from symbolic.term_builder import term

from auditor.symbolic.normalise.claims import split
from auditor.symbolic.printing import spell
from auditor.symbolic.terms import Approx
from auditor.syntax.tree import FALSE, Float, Int


def claims(source):
    return [claim for claim, _ in split(term(source))]


@pytest.mark.parametrize(
    ("asserted", "expected"),
    [
        ("total() == 1 and x", ["total() == 1", "x"]),
        ("not (x or y < 2)", ["not x", "y >= 2"]),
        ("(x, y) == (1, 2)", ["x == 1", "y == 2"]),
        ("(x, y) == [1, 2]", ["[1, 2] == (x, y)"]),
        ("x not in (1, 2)", ["x != 1", "x != 2"]),
        ("x == 2 or 1 == x", ["x in {1, 2}"]),
        ("x == 1 or y == 2", ["x == 1 or y == 2"]),
        ("bool(x) is False", ["not x"]),
        ("3 < total()", ["total() > 3"]),
        ("x == total()", ["total() == x"]),
        ("Cart() == load()", ["load() == Cart()"]),
        ("x == None", ["x is None"]),
        ("type(x) != int", ["type(x) is not int"]),
        ("x == 2.0", ["x == 2"]),
        ("x == [{'b': 1, 'a': 2}]", ["x == [{'a': 2, 'b': 1}]"]),
        ("k in x.keys()", ["k in x"]),
        ("len(x) > 0", ["len(x) >= 1"]),
        ("m.called", ["m.call_count >= 1"]),
        ("not m.called", ["m.call_count == 0"]),
        ("numpy.array_equal([1], x)", ["x == [1]"]),
    ],
)
def test_claims_have_one_spelling(asserted, expected):
    assert [spell(claim) for claim in claims(asserted)] == expected


@pytest.mark.parametrize(
    "asserted",
    ["True", "(x, 'message')", "x or True", "x or not x", "len(x) >= 0", "'' in x", "x == unittest.mock.ANY"],
)
def test_what_always_holds_claims_nothing(asserted):
    assert claims(asserted) == []


@pytest.mark.parametrize("asserted", ["False", "[]", "1 == 2", "x and 0"])
def test_what_never_holds_is_false(asserted):
    assert claims(asserted) == [FALSE]


@pytest.mark.parametrize(
    ("asserted", "relative", "absolute", "is_default"),
    [
        ("total() == pytest.approx(5)", 1e-6, 1e-12, True),
        ("pytest.approx(5, rel=0.1) == total()", 0.1, 1e-12, False),
        ("total() == pytest.approx(5, abs=1)", 0.0, 1.0, False),
        ("abs(5 - total()) < 0.5", 0.0, 0.5, False),
        ("math.isclose(total(), 5)", 1e-9, 0.0, True),
        ("numpy.allclose(5, total(), 0.1)", 0.1, 1e-8, False),
    ],
)
def test_closeness_has_its_tolerances(asserted, relative, absolute, is_default):
    assert claims(asserted) == [Approx(term("total()"), Int(5), Float(relative), Float(absolute), is_default)]


@pytest.mark.parametrize("asserted", ["all(v > 1 for v in x if y)", "not any(v <= 1 for v in x if y)"])
def test_a_claim_about_every_item_keeps_its_loop(asserted):
    loops = (("over", term("x")), ("if", term("y")))
    assert list(split(term(asserted))) == [(term("v > 1"), loops)]


def _random_condition(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        left, right = rng.sample(["x", "y", rng.choice("012")], 2)
        comparison = f"{left} {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {right}"
        return rng.choice([comparison, comparison, "x not in (0, 2)", "y in [1, 2]", "(x, y) == (1, 2)", "x"])
    shape = rng.choice(["({} and {})", "({} or {})", "(not ({}))", "(bool({}) is False)"])
    return shape.format(_random_condition(rng, depth - 1), _random_condition(rng, depth - 1))


def test_the_claims_hold_exactly_when_the_assertion_does():
    rng = random.Random(0)
    for _ in range(400):
        source = _random_condition(rng, depth=3)
        conjunction = " and ".join(f"({spell(claim)})" for claim in claims(source)) or "True"
        agree = compile(f"bool({source}) == bool({conjunction})", "<claims>", "eval")
        for x, y in itertools.product(range(3), repeat=2):
            assert eval(agree, {"x": x, "y": y}), (source, conjunction, x, y)
