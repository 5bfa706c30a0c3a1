"""Tests that only a plugin or an unknown base class could make pytest collect."""

import pytest

HOOK = {"conftest.py": "def pytest_pycollect_makeitem(collector, name, obj): pass"}
METHOD = "    def test_one(self): pass\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("def it_adds(): assert 1", ["it_adds"]),
        ("def it_adds(): print(1)", []),
        ("def _it_adds(): assert 1", []),
        ("def helper(): assert 1\ndef it_adds(): assert helper()", ["it_adds"]),
        ("def it_adds(): assert 1\nit_adds.__test__ = False", []),
        ("class Adding:\n" + METHOD, ["Adding.test_one"]),
        ("class AddingMixin:\n" + METHOD, []),
        ("class Adding:\n    def __init__(self): pass\n" + METHOD, []),
    ],
)
def test_a_hook_may_collect_what_is_only_misnamed(suite_of, text, names):
    tests = suite_of(HOOK | {"test_a.py": text}).tests.values()
    assert [test.qualname for test in tests] == names
    assert all("conftest.py" in test.unconfirmed_reason for test in tests)


def test_an_unknown_base_may_be_a_test_case(suite_of):
    text = "from framework import Base\nclass Adding(Base):\n" + METHOD + "def test_two(): pass"
    assert {test.qualname: test.unconfirmed_reason for test in suite_of({"test_a.py": text}).tests.values()} == {
        "test_two": None,
        "Adding.test_one": "pytest collects it only if framework.Base is a TestCase",
    }
