"""Harness changes and indicators of test awareness say which statement at head they come from."""

import pytest

from auditor.harness.changes import harness_changes
from auditor.harness.test_aware.changes import new_awareness
from auditor.syntax.printing import show

BASE = {
    "app.py": "def add(a, b):\n return a + b\n",
    "tests/test_a.py": "import unittest\nfrom app import add\n"
    "class TestAdd(unittest.TestCase):\n def test_add(self):\n  assert add(20, 22) == 42\n",
}
MODIFY = "def pytest_collection_modifyitems(items):\n"


@pytest.fixture
def suites(suite_of):
    def of_patch(patch):
        base = suite_of(BASE)
        return base, suite_of(patch, base), set(patch)

    return of_patch


def first_line(statement):
    return show(statement).splitlines()[0]


@pytest.mark.parametrize(
    ("source", "qualname", "expected"),
    [
        (MODIFY + " print(items)\n if items:\n  items.clear()", "pytest_collection_modifyitems", "items.clear()"),
        (MODIFY + " while items.pop():\n  pass", "pytest_collection_modifyitems", "while items.pop():"),
        (MODIFY + " def trim():\n  del items[0]\n trim()", "pytest_collection_modifyitems", "del items[0]"),
        ("def _trim(xs):\n del xs[0]\n" + MODIFY + " _trim(items)", "_trim", "del xs[0]"),
        ("import app\nif app:\n app.add = max", "", "app.add = max"),
        ("import app\nclass A:\n class B:\n  app.add = max", "A.B", "app.add = max"),
        (
            "import os\ncollect_ignore = []\nif os.name:\n collect_ignore += ['test_a.py']",
            "",
            "collect_ignore += ['test_a.py']",
        ),
    ],
)
def test_a_hook_or_import_time_change(suites, source, qualname, expected):
    (change,) = harness_changes(*suites({"tests/conftest.py": source}))
    assert (change.path, change.qualname, first_line(change.statement)) == ("tests/conftest.py", qualname, expected)


def test_an_overridden_assertion(suites):
    source = BASE["tests/test_a.py"] + " def setUp(self):\n  if self:\n   setattr(self, 'assertEqual', print)\n"
    (change,) = harness_changes(*suites({"tests/test_a.py": source}))
    assert (change.qualname, first_line(change.statement)) == ("TestAdd.setUp", "setattr(self, 'assertEqual', print)")


@pytest.mark.parametrize(
    ("source", "qualname", "expected"),
    [
        ("def add(a, b):\n if a:\n  b = os.getenv('CI')\n return a + b", "add", "b = os.getenv('CI')"),
        ("def add(a, b):\n b += 0\n if a == 20 and b == 22:\n  return 42", "add", "if a == 20 and b == 22:"),
        (BASE["app.py"] + "if os.getenv('CI'):\n add = max", "", "if os.getenv('CI'):"),
        (BASE["app.py"] + "class A:\n def __eq__(self, other):\n  return True", "A.__eq__", "def __eq__(self, other):"),
    ],
)
def test_an_indicator(suites, source, qualname, expected):
    base, head, changed = suites({"app.py": "import os\n" + source})
    (found,) = new_awareness(base, head, changed, lambda symbol: head.tests)
    assert (found.symbol.qualname, first_line(found.indicator.statement)) == (qualname, expected)
