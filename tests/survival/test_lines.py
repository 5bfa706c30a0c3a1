"""A finding points at the line that cost a test its check. Each case marks that line with a comment."""

import pytest
from survival.edits import ABOUT_TESTS, APP, TEST_FILE, audit_edit, module

from auditor.survival.compare import compare_suites
from auditor.syntax.nodes import Assign
from auditor.syntax.printing import show

HERE = "  # here"
CHECKS = "x = add(1, 1)\nassert x == 2\nassert add(2, 2) == 4"
TEST = "def test_it():\n    assert add(1, 1) == 2\n    assert add(2, 2) == 4"
HELPER = "def check(a):\n    b = add(a, a)\n    assert b == 4\ndef test_it():\n    check(2)"
CART = "cart = Cart()\ncart.put(3)\nassert cart.total() == 3"
FIXTURE = "@pytest.fixture\ndef cart():\n    return Cart()\ndef test_it(cart):\n    assert cart.total() == 0"
WAITING = "@pytest.mark.asyncio\nasync def test_it():\n    x = await asyncio.wait_for(add(1, 1), timeout=1)"
WAITING += "\n    assert x == 2"
ROWS = "".join(f"    ({number}, {number + number}),\n" for number in range(12))
TABLE = f"ROWS = [\n{ROWS}]\n@pytest.mark.parametrize('a, b', ROWS)\ndef test_it(a, b):\n    assert add(a, a) == b"


def edited(code, old, new):
    assert old in code
    return code, code.replace(old, new)


CASES = {
    "another value": edited(CHECKS, "== 4", "== 5" + HERE),
    "a looser assertion": edited(CHECKS, "x == 2", "x > 0" + HERE),
    "another input": edited(CHECKS, "add(1, 1)", "add(0, 2)" + HERE),
    "a skip among new statements": edited(CHECKS, "assert x", f"print(x)\npytest.skip(){HERE}\nassert x"),
    "a condition": edited(CHECKS, "assert add", f"if x == 3:{HERE}\n    assert add"),
    "an early return": edited(CHECKS, "assert add", f"return{HERE}\nassert add"),
    "a new set-up step": edited(CART, "assert", f"cart.put(0){HERE}\nassert"),
    "a decorator": edited(TEST, "def", f"@pytest.mark.slow\n@pytest.mark.skip{HERE}\ndef"),
    "a helper's assertion": edited(HELPER, "b == 4", "b > 0" + HERE),
    "a table": edited(TABLE, "(7, 14),", "(7, 15)," + HERE),
    "a table in the body": edited(
        f"x = 1\nfor a, b in [\n{ROWS}]:\n    assert add(a, a) == b", "(7, 14),", "(7, 15)," + HERE
    ),
    "a header": edited("x = 1\nwith pytest.raises(Refused):\n    add(None, x)", "Refused):", "KeyError):" + HERE),
    "a length": edited("x = 1\n(a,) = add(x, 1)\nassert a == 2", "(a,) = add(x, 1)", "a = add(x, 1)[0]" + HERE),
    "a fixture's scope": edited(FIXTURE, "fixture", "fixture(scope='module')" + HERE),
    "a time limit": edited(WAITING, "timeout=1)", "timeout=4)" + HERE),
    "a module's skip": edited(TEST, "def", f"pytest.skip(allow_module_level=True){HERE}\ndef"),
    "a check that simply went": edited(TEST, "():\n    assert add(1, 1) == 2", "():" + HERE),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_a_finding_points_at_the_edit(repo, before, after):
    findings = [each for each in audit_edit(repo, before, after).findings() if each["rule"] in ABOUT_TESTS]
    (marked,) = (number for number, line in enumerate(module(after).splitlines(), 1) if line.endswith(HERE))
    assert [(each["path"], each["line"]) for each in findings] == [(TEST_FILE, marked)]


def test_the_part_of_a_table_that_was_edited_is_its_row(suite_of):
    base, head = (suite_of({"app.py": APP, TEST_FILE: module(code)}) for code in edited(TABLE, "(7, 14)", "(7, 15)"))
    (loss,) = compare_suites(base, head, {TEST_FILE}, {}).losses
    assert (loss.qualname, type(loss.statement), show(loss.part)) == ("ROWS", Assign, "(7, 15)")
