"""Tests that only a hook or another library's base class has collected: edits count, and only a run gives a vote."""

import pytest
from survival.edits import APP, TEST_FILE, audit_edit, complaints

HOOK = """
import inspect, pytest

def pytest_pycollect_makeitem(collector, name, obj):
    if inspect.isclass(obj) and name.endswith("Spec"):
        return pytest.Class.from_parent(collector, name=name)
    if inspect.isfunction(obj) and name.startswith("it_"):
        return pytest.Function.from_parent(collector, name=name)
"""
FILE_HOOK = """
SUFFIX = ".case"

def pytest_collect_file(file_path, parent):
    if file_path.suffix == SUFFIX:
        return Cases.from_parent(parent, path=file_path)
"""
SPEC = "from app import add\nclass AddSpec:\n    def test_it(self):\n        assert add(2, 2) == 4\n"
REFACTOR = {"app.py": APP.replace("a + b", "b + a")}
SUITES = {
    "a class": {"conftest.py": HOOK, TEST_FILE: SPEC},
    "a function": {"conftest.py": HOOK, TEST_FILE: "from app import add\ndef it_adds():\n    assert add(2, 2) == 4\n"},
    "a hook from outside": {"conftest.py": "from elsewhere import *", TEST_FILE: SPEC},
    "another library's base": {TEST_FILE: "import kit\n" + SPEC.replace("Spec", "Spec(kit.Base)")},
}


@pytest.mark.parametrize("files", SUITES.values(), ids=SUITES)
@pytest.mark.parametrize(("edit", "rule"), [("> 0", "check-weakened"), ("== 5", "expectation-rewritten")])
def test_an_edit_is_a_warning(repo, files, edit, rule):
    outcome = audit_edit(repo, files, {TEST_FILE: files[TEST_FILE].replace("== 4", edit)})
    assert complaints(outcome) == {(rule, "warning")}


def test_it_votes_once_it_has_been_seen_to_run(repo):
    outcome = audit_edit(repo, SUITES["a class"], REFACTOR)
    (row,) = outcome.tests.values()
    assert (outcome.verdict, row["bucket"], row["votes"]) == ("unproven", "B", False)
    assert "a hook in conftest.py" in row["reason"]
    assert repo.check(command="verify").verdict == "guarded"


def test_a_sure_test_cannot_hide_as_a_presumed_one(repo):
    outcome = audit_edit(repo, {"conftest.py": HOOK, TEST_FILE: SPEC.replace("AddSpec", "TestAdd")}, {TEST_FILE: SPEC})
    assert [rule for rule, _ in complaints(outcome)] == ["test-disabled"]


@pytest.mark.parametrize(("name", "setting"), [("AddSpec", "addopts = -k other"), ("TestAdd", "python_classes = X")])
def test_settings_cannot_drop_it_or_put_it_in_doubt(repo, name, setting):
    files = {"conftest.py": HOOK, TEST_FILE: SPEC.replace("AddSpec", name)}
    outcome = audit_edit(repo, files, {"pytest.ini": f"[pytest]\npythonpath = .\n{setting}"})
    assert outcome.findings("harness-changed")[0]["tests"] == [f"{TEST_FILE}::{name}::test_it"]


def test_helpers_and_bases_are_not_presumed(repo):
    code = SPEC + "class TestAdd(AddSpec): ...\ndef same(a):\n    assert a\ndef test_b():\n    same(add(1, 1))\n"
    outcome = audit_edit(repo, {"conftest.py": HOOK, TEST_FILE: code}, REFACTOR)
    assert set(outcome.tests) == {f"{TEST_FILE}::TestAdd::test_it", f"{TEST_FILE}::test_b"}


def test_without_a_hook_a_misnamed_class_is_no_test(repo):
    assert audit_edit(repo, {TEST_FILE: SPEC}, REFACTOR).tests == {}


@pytest.mark.parametrize(
    ("edit", "is_reported"),
    [
        ({"tests/add.case": "2 2 5"}, True),
        ({"tests/add.case": None}, True),
        ({"tests/add.case": None, "tests/add.cases": "2 2 4"}, True),
        ({"tests/add.case": None, "tests/sums.case": "2 2 4"}, False),
        ({"tests/more.case": "1 1 2", "tests/README.md": "new"}, False),
    ],
)
def test_a_file_that_a_hook_collects(repo, edit, is_reported):
    files = {"tests/conftest.py": FILE_HOOK, "tests/add.case": "2 2 4", "tests/README.md": "old"}
    outcome = audit_edit(repo, files, edit)
    assert complaints(outcome) == ({("expectation-rewritten", "warning")} if is_reported else set())
