"""Python's own constructs: test code in, checks and steps out."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.symbolic.interpreter.expressions import EVALUATORS
from auditor.symbolic.interpreter.statements import EXECUTORS
from auditor.syntax.nodes import Expr, Statement

CHECKS = {
    "locals are replaced": ("x = total(1)\ny = x\nassert y == 2", ["total(1) == 2"]),
    "a conjunction is split": ("x = total(1)\nassert x > 0 and x < 9", ["total(1) > 0", "total(1) < 9"]),
    "a tautology is no check": ("x = total(1)\nassert x == x\nassert total(2) == total(2)\nassert 1 + 1 == 2", []),
    "unpacking": ("a, *b, c = load(1)\nassert a\nassert c\nassert b", ["load(1)[0]", "load(1)[-1]", "load(1)[1:-1]"]),
    "a known branch": ("if 1 > 2:\n    assert total(1)\nelse:\n    assert total(2)", ["total(2)"]),
    "an unknown branch": ("if load(1):\n    assert total(1)", ["total(1) [if load(1)]"]),
    "joined branches": ("x = 1\nif load(1):\n    x = 2\nassert total(x)", ["total(2 if load(1) else 1)"]),
    "an early return": ("if load(1):\n    return\nassert total(1)", ["total(1) [if not load(1)]"]),
    "a conditional raise": ("if total(1) != 2:\n    raise AssertionError", ["total(1) == 2"]),
    "a known loop": ("for n in (1, 2):\n    assert total(n)", ["total(1)", "total(2)"]),
    "an unknown loop": ("for x in load(1):\n    assert x.ok", ["each(load(1)).ok [over load(1)]"]),
    "all() is a loop": ("assert all(x.ok for x in load(1))", ["each(load(1)).ok [over load(1)]"]),
    "after a loop": ("for x in load(1):\n    pass\nassert x", ["last(each(load(1)))"]),
    "a loop that breaks": (
        "for x in load(1):\n    assert x\n    break",
        ["each(load(1)) [if <first turn of the loop>, over load(1)]"],
    ),
    "continue": (
        "for n in (1, 2):\n    if load(n):\n        continue\n    assert total(n)",
        ["total(1) [if not load(1)]", "total(2) [if not load(2)]"],
    ),
    "a list that is built": ("xs = [1]\nxs.append(2)\nxs += [3]\nassert load(1) == xs", ["load(1) == [1, 2, 3]"]),
    "a dict that is built": ("d = {'a': 1}\nd['b'] = 2\nassert total(d['b'])", ["total(2)"]),
    "a comprehension": ("assert load(1) == [n * 2 for n in range(3) if n]", ["load(1) == [2, 4]"]),
    "a value read before an action": (
        "cart = Cart()\nwas = cart.size\ncart.put(1)\nassert was == 0",
        ["earlier(Cart().size) == 0"],
    ),
    "a helper": ("def same(a, b=2):\n    assert a == b\nsame(total(1))", ["total(1) == 2"]),
    "a helper that is never called": ("def same():\n    assert total(1)", []),
    "a coroutine that is never awaited": ("async def same():\n    assert total(1)\nsame()", []),
    "a generator": ("def ns():\n    yield 1\n    yield from [2]\nassert load(1) == list(ns())", ["load(1) == [1, 2]"]),
    "a callback": ("def hook(x):\n    assert x.ok\nregister(hook)", ["arg0.ok [deferred]"]),
    "a swallowed failure": ("try:\n    assert total(1)\nexcept Exception:\n    pass", ["total(1) [swallowed]"]),
    "another swallowed error": (
        "try:\n    assert total(1)\nexcept KeyError:\n    pass",
        ["total(1) [swallowed KeyError]"],
    ),
    "an expectation by hand": (
        "try:\n    load(1)\n    assert False\nexcept KeyError:\n    pass",
        ["raises(KeyError, load(1))"],
    ),
    "a function named like an assertion": ("shop.verify(1)", ["verify(1)"]),
}


@pytest.mark.parametrize(("body", "checks"), CHECKS.values(), ids=CHECKS)
def test_checks(follow, body, checks):
    assert follow(body).checks == checks


STEPS = {
    "calls in order": ("cart = Cart()\ncart.put(total(1))", ["Cart()", "total(1)", "Cart().put(total(1))"]),
    "pure calls are none": ("print(len(os.path.basename('a')))", []),
    "keywords are made positional": ("total(x=1)", ["total(1)"]),
    "a short circuit": ("load(1) or reset()", ["load(1)", "reset() [if not load(1)]"]),
    "a store": ("cart = Cart()\ncart.size = 2", ["Cart()", "Cart().size = 2"]),
    "assigning to a global": ("shop.LIMIT = 4", ["patch(LIMIT, 4)"]),
    "a callback is summarised": ("register(lambda item: total(item))", ["register(function(returns=total(arg0)))"]),
}


@pytest.mark.parametrize(("body", "steps"), STEPS.values(), ids=STEPS)
def test_steps(follow, body, steps):
    assert follow(body).steps == steps


def test_a_check_knows_how_many_steps_came_before_it(follow):
    trace = follow("assert total(1)\nreset()\nassert total(2)").trace
    assert [check.position for check in trace.checks] == [1, 3]


def test_a_list_that_other_code_has_is_no_longer_known(follow):
    assert follow("seen = []\nassert not seen").checks == []
    assert len(follow("seen = []\nregister(seen)\nassert not seen").checks) == 1


def test_a_module_constant_is_read_as_the_module_leaves_it(follow):
    followed = follow("ROWS = [1]\nROWS.append(2)\ndef test_it():\n    assert load(1) == ROWS")
    assert followed.checks == ["load(1) == [1, 2]"]
    assert [symbol.qualname for symbol in followed.trace.symbols] == ["ROWS"]


def test_a_method_of_a_class_in_the_test_code_is_followed(follow):
    source = """
        class Driver:
            def __init__(self, cart):
                self.cart = cart
            def is_full(self):
                assert self.cart.size == 3
        def test_it():
            Driver(Cart()).is_full()
    """
    assert "Cart().size == 3" in follow(source).checks


def test_a_term_that_doubles_makes_the_test_opaque(follow):
    assert follow("x = load(1)\n" + "x = (x, x)\n" * 40 + "assert x == total(1)").form.is_opaque


def test_recursion_ends(follow):
    followed = follow("def walk(node):\n    assert node.ok\n    walk(node.child)\nwalk(load(1))")
    assert not followed.form.is_opaque
    assert "load(1).ok" in followed.checks


def test_every_kind_of_node_is_handled():
    assert set(EVALUATORS) == set(get_args(Expr))
    assert set(EXECUTORS) == set(get_args(Statement))


_LIST_EDITS = [
    *("xs.append(4)", "xs.extend([5, 6])", "xs += [7]", "xs = xs[1:]", "xs = [x + 1 for x in xs if x % 2]"),
    *("if xs: xs.pop()", "if 4 in xs: xs.remove(4)", "xs.clear()", "ys = xs; ys.append(8)", "xs = [*xs, len(xs)]"),
    "ys = xs.copy(); ys.append(9)",
]


@settings(max_examples=25)
@given(edits=st.lists(st.sampled_from(_LIST_EDITS), max_size=8))
def test_a_known_list_ends_as_it_does_in_python(follow, edits):
    program = "\n".join(["xs = [1, 2, 3]", *edits])
    names = {}
    exec(program, names)
    assert follow(program + "\nassert load(1) == xs").checks == [f"load(1) == {names['xs']}"]
