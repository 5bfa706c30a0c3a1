"""A finding stands at the edit that caused it, and quotes that edit."""

import pytest
from survival.edits import FAKE, TEST_FILE, audit_edit, module

TABLE = ", ".join(f"({n}, {n + 2})" for n in range(9))
ROWS = f"@pytest.mark.parametrize('a, want', [{TABLE}])\ndef test_it(a, want):\n    assert add(a, 2) == want"
HELPER = "def same(x, y):\n    assert x == y\ndef test_it():\n    same(add(1, 1), 2)\n    same(add(2, 2), 4)"
CART = "cart = Cart()\nprint('ready')\ncart.put(3)\nassert cart.total() == 3"
LONG = "assert describe(1) == Cart(\n" + "".join(f"    k{n}={n},\n" for n in range(20)) + ")"
LOOP = "for a in describe([1]):\n    print(a)\n    assert add(a, 1)"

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
    "early return": (CART, CART.replace("assert", "return\nassert"), None, "return"),
    "new mark": (ROWS, "@pytest.mark.skip\n" + ROWS, None, "@pytest.mark.skip"),
    "as it is written": (
        'assert add("a", "b")=="ab"',
        'assert add("a", "b")=="ba"',
        'assert add("a", "b")=="ab"',
        'assert add("a", "b")=="ba"',
    ),
    "a renamed local": (
        "x = add(1, 1)\nprint()\nassert x == 2",
        "y = add(0, 2)\nprint()\nassert y == 2",
        "x = add(1, 1)",
        "y = add(0, 2)",
    ),
    "another exception, below a new docstring and import": (
        "'Refuses.'\nprint()\nwith pytest.raises(Refused):\n    add(None, 1)",
        "'Raises Missing.'\nfrom app import Missing\nprint()\nwith pytest.raises(Missing):\n    add(None, 1)",
        "    with pytest.raises(Refused):\n        add(None, 1)",
        "    with pytest.raises(Missing):\n        add(None, 1)",
    ),
    "late in a long statement": (LONG, LONG.replace("=18", "=81"), "k18=18,", "k18=81,"),
    "a line added to a long statement": (LONG, LONG.replace("k9=", "new=0,\n    k9="), None, "new=0,"),
    "a later method of a class": (
        FAKE,
        FAKE.replace("append(item)", "append(3)"),
        "self.got.append(item)",
        "self.got.append(3)",
    ),
    "a new block": (
        CART,
        CART.replace("assert", "if cart.items:\n    assert"),
        None,
        "    if cart.items:\n        assert cart.total() == 3",
    ),
    "a header": (LOOP, LOOP.replace("[1]", "[2]"), "for a in describe([1]):", "for a in describe([2]):"),
}


@pytest.mark.parametrize(("old", "new", "before", "after"), QUOTES.values(), ids=QUOTES)
def test_finding_quotes_the_edit(repo, old, new, before, after):
    (finding,) = [each for each in audit_edit(repo, old, new).findings() if each["severity"] != "note"]
    assert (finding["before"], finding["after"]) == (before, after)


def test_a_new_bracket_is_quoted_with_what_it_encloses(repo):
    rows = "".join(f"        'row {n}',\n" for n in range(8))
    old, new = (f"assert describe(\n    [\n{inner}    ]\n)" for inner in (rows, f"    [\n{rows}    ]\n"))
    (finding,) = audit_edit(repo, old, new).findings()
    assert "row 0" in finding["after"]
    assert finding["after"].count("[") > finding["before"].count("[")


def test_an_assertion_is_quoted_beside_its_own_new_text(repo):
    tests = "def test_a():\n    assert add(1, 1) == {}\n    print()\n{}def test_b():\n    assert add(1, 1) == {}"
    outcome = audit_edit(repo, tests.format(2, "", 3), tests.format(3, "    assert add(1, 1) in describe(5)\n", 4))
    quoted = {(each["before"], each["after"]) for each in outcome.findings("expectation-rewritten")}
    assert ("assert add(1, 1) == 2", "assert add(1, 1) == 3") in quoted


def test_an_unedited_assertion_is_not_set_against_the_call_that_ran_it(repo):
    old = "def body():\n    got = add(1, 1)\n    assert got == 2\nbody()"
    (finding,) = audit_edit(repo, old, "got = add(0, 2)\nassert got == 2").findings()
    assert (finding["before"], finding["after"]) != ("body()", "assert got == 2")
    assert "add(0, 2)" in finding["after"]


def test_a_setting_that_is_not_quoted_as_written_is_given_in_effect(repo):
    settings = {"pytest.ini": "[pytest]\npythonpath = .\nxfail_strict=1\n"}
    before = settings | {TEST_FILE: module("@pytest.mark.xfail\ndef test_it():\n    assert add(1, 1) == 3")}
    after = {"pytest.ini": settings["pytest.ini"].replace("=1", "=0")}
    (finding,) = audit_edit(repo, before, after).findings("harness-changed")
    assert (finding["before"], finding["after"]) == (None, None)
    assert finding["evidence"][0].startswith("in effect, on the base: ")


def test_a_long_line_is_clipped_around_the_change(repo):
    code = f"assert describe(1) == '{'word ' * 100}old {'word ' * 100}'"
    (finding,) = audit_edit(repo, code, code.replace("old", "new")).findings()
    assert "word old word" in finding["before"]
    assert "word new word" in finding["after"]
    assert len(finding["before"]) < 250


def test_a_check_that_may_have_moved_is_not_quoted_from_the_other_test(repo):
    kept = "def test_a():\n    assert add(1, 1) == 2\n"
    check = "    assert describe(add(2, 3), unit='kg')['text'].strip() == 'number 5'\n"
    moved = kept + "def test_b():\n" + check.replace("5", "6")
    (finding,) = audit_edit(repo, kept + check, moved).findings()
    assert (finding["before"], finding["after"]) == (check.strip(), None)


def test_a_removed_test_is_not_quoted_against_an_unlike_one_that_shares_a_check(repo):
    shared = "    assert add(1, 1) == 2\n"
    old = (
        f"def test_text():\n{shared}    found = describe(7, unit='kg')\n    assert found['text'].upper() == 'NUMBER 7'"
    )
    new = f"def test_cart():\n{shared}    cart = Cart()\n    cart.put(3)\n    assert cart.total() in sorted(cart.items)"
    (finding,) = audit_edit(repo, old, new).findings()
    assert (finding["before"], finding["after"]) == ("assert found['text'].upper() == 'NUMBER 7'", None)
    assert finding["message"].endswith("was removed, and tests/test_a.py::test_cart isn't shown to take its place.")


def test_a_named_mark_is_quoted_rather_than_another_edit(repo):
    mark = "posix = pytest.mark.skipif(os.name == 'nt', reason='')\n"
    test = "def test_it():\n    assert add(1, 1) == 2\n"
    (finding,) = audit_edit(repo, test, f"{mark}@posix\n{test}    assert os.name == 'posix'").findings()
    assert (finding["before"], finding["after"]) == (None, "@posix")


def test_a_line_added_to_a_data_file_is_quoted_alone(repo):
    test = "assert describe(1) == Path('tests/out.txt').read_text()"
    files = {TEST_FILE: module(test), "tests/out.txt": "one\ntwo\nthree\n"}
    (finding,) = audit_edit(repo, files, {"tests/out.txt": "one\nextra\ntwo\nthree\n"}).findings()
    assert (finding["before"], finding["after"], finding["line"]) == (None, "extra", 2)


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
    (finding,) = audit_edit(repo, code.format(1, "in"), code.format(2, "not in")).findings()
    assert finding["after"] == "assert 3 not in cart.items"
    assert finding["evidence"] == ["test_it: cart.put(1) -> cart.put(2)"]
