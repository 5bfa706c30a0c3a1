"""The way from a test to the test code that names a private symbol."""

from auditor.collect.leaks import PrivateLeak, find_leaks
from auditor.project.symbol import Symbol

HELPERS = "tests/helpers.py"
TESTS = "tests/test_a.py"
APP = {"app.py": "def _new(): pass"}


def leaks(suite, site):
    return list(find_leaks(suite, {site: {"app._new"}}, []))


def test_only_tests_that_use_the_site_leak_and_by_the_shortest_way(suite_of):
    helpers = "import app\ndef peek(): app._new()\ndef detour(): peek()"
    tests = "import helpers\ndef test_one(): helpers.detour(), helpers.peek()\ndef test_two(): pass"
    site = Symbol(HELPERS, "peek")
    assert leaks(suite_of(APP | {HELPERS: helpers, TESTS: tests}), site) == [
        PrivateLeak("app._new", site, f"{TESTS}::test_one", (Symbol(TESTS, "test_one"), site))
    ]


def test_an_unused_import_leaks_into_the_tests_beside_it(suite_of):
    suite = suite_of(APP | {TESTS: "from app import _new\ndef test_one(): pass"})
    assert [leak.user for leak in leaks(suite, Symbol(TESTS, "_new"))] == [f"{TESTS}::test_one"]


def test_an_unused_helper_has_no_user(suite_of):
    suite = suite_of(APP | {TESTS: "import app\ndef peek(): app._new(), peek()\ndef test_one(): pass"})
    assert [leak.user for leak in leaks(suite, Symbol(TESTS, "peek"))] == [None]
