"""A finding stands at the edit that caused it, and quotes that edit."""

import pytest
from survival.edits import TEST_FILE, audit_edit, module

TABLE = ", ".join(f"({n}, {n + 2})" for n in range(9))
ROWS = f"@pytest.mark.parametrize('a, want', [{TABLE}])\ndef test_it(a, want):\n    assert add(a, 2) == want"
HELPER = "def same(x, y):\n    assert x == y\ndef test_it():\n    same(add(1, 1), 2)\n    same(add(2, 2), 4)"
CART = "cart = Cart()\nprint('ready')\ncart.put(3)\nassert cart.total() == 3"

QUOTES = {
    "assertion": (
        "got = add(2, 2)\nassert got == 4",
        "got = add(2, 2)\nassert got >= 4",
        "assert got == 4",
        "assert got >= 4",
    ),
    "input, among other edits": (
        CART,
        CART.replace("ready", "set").replace("put(3)", "put(2)"),
        "cart.put(3)",
        "cart.put(2)",
    ),
    "changed row": (ROWS, ROWS.replace("(5, 7)", "(5, 8)").replace("[", "[(0, 2), "), "(5, 7)", "(5, 8)"),
    "dropped row": (ROWS, ROWS.replace("(5, 7), ", ""), "(5, 7)", None),
    "dropped call to a helper": (HELPER, HELPER.rpartition("\n")[0], "same(add(2, 2), 4)", None),
    "early return": (CART, CART.replace("assert", "return\nassert"), "assert cart.total() == 3", "return"),
    "new mark": (ROWS, "@pytest.mark.skip\n" + ROWS, "assert add(a, 2) == want", "@pytest.mark.skip"),
}


@pytest.mark.parametrize(("old", "new", "before", "after"), QUOTES.values(), ids=QUOTES)
def test_finding_quotes_the_edit(repo, old, new, before, after):
    (finding,) = [each for each in audit_edit(repo, old, new).findings() if each["severity"] != "note"]
    assert (finding["before"], finding["after"]) == (before, after)


def test_edited_fixture_is_one_finding_for_its_users_in_every_file(repo):
    conftest = "import pytest\n\n@pytest.fixture\ndef two():\n    return {}\n"
    files = {
        TEST_FILE: module("def test_a(two):\n    assert add(two, 0)\ndef test_b():\n    assert add(1, 1)"),
        "tests/test_c.py": module("def test_c(two):\n    assert add(1, 1) == two"),
        "tests/conftest.py": conftest.format(2),
    }
    outcome = audit_edit(repo, files, {"tests/conftest.py": conftest.format(3)})
    (finding,) = outcome.findings()
    assert [row["bucket"] for row in outcome.tests.values()] == ["D", "B", "D"]
    assert (finding["path"], finding["line"], len(finding["tests"])) == ("tests/conftest.py", 5, 2)
    assert (finding["before"], finding["after"]) == ("return 2", "return 3")


def test_edited_assertion_is_not_hidden_behind_an_edited_fixture(repo):
    code = (
        "@pytest.fixture\ndef cart():\n    cart = Cart()\n    cart.put({})\n    return cart\n"
        "def test_it(cart):\n    assert cart.items\n    assert 3 {} cart.items"
    )
    findings = audit_edit(repo, code.format(1, "in"), code.format(2, "not in")).findings()
    assert {each["after"] for each in findings} == {"cart.put(2)", "assert 3 not in cart.items"}
