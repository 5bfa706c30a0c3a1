"""What the suite says beyond ids, and its reuse from one tree to the next."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.collect.suite import Suite

ONE = "def test_one(): pass\n"
METHOD = "    def test_one(self): pass\n"


@pytest.mark.parametrize(
    ("path", "text", "qualname", "reason"),
    [
        ("tests/test_a.py", ONE + ONE, "test_one", "later binding"),
        ("tests/test_a.py", ONE + "del test_one", "test_one", "deleted"),
        ("tests/test_a.py", "def test_x():\n    " + ONE, "test_one", "inside the function test_x"),
        ("tests/test_a.py", "if 0:\n    " + ONE, "test_one", "never runs"),
        ("tests/test_a.py", "def one(): pass", "one", "python_functions"),
        ("tests/test_a.py", "class A:\n" + METHOD, "A.test_one", "python_classes"),
        ("tests/test_a.py", "class TestA:\n    def __init__(s): pass\n" + METHOD, "TestA.test_one", "constructor"),
        ("tests/a.py", ONE, "test_one", "python_files"),
        ("tests/dist/test_a.py", ONE, "test_one", "norecursedirs"),
    ],
)
def test_an_uncollected_test_has_a_reason(suite_of, path, text, qualname, reason):
    assert reason in suite_of({path: text}).why_uncollected(path, qualname)


@pytest.mark.parametrize("qualname", ["test_one", "test_absent"])
def test_a_test_that_runs_or_is_gone_has_none(suite_of, qualname):
    assert suite_of({"test_a.py": ONE}).why_uncollected("test_a.py", qualname) is None


def test_an_overriding_fixture_uses_the_one_that_it_hides(suite_of):
    fixture = "import pytest\n@pytest.fixture\ndef db({}): pass\n"
    suite = suite_of({"conftest.py": fixture.format(""), "test_a.py": fixture.format("db") + "def test_one(db): pass"})
    used = suite.fixtures_of(suite.tests["test_a.py::test_one"])
    assert [each.symbol.path for each in used] == ["test_a.py", "conftest.py"]


def test_set_up_functions_apply_where_pytest_calls_them(suite_of):
    module = "def setup_function(): pass\n" + ONE + "class TestA:\n    def setUp(self): pass\n"
    module += "    def setup_method(self): pass\n" + METHOD
    suite = suite_of({"tests/__init__.py": "def setup_module(): pass", "tests/test_a.py": module})
    assert [[each.name for each in suite.automatic(test)] for test in suite.tests.values()] == [
        ["setup_module", "setup_function"],
        ["setup_module", "setup_method"],
    ]


def test_each_sub_project_is_collected_under_its_own_settings(suite_of):
    files = {
        "pytest.ini": "[pytest]\ntestpaths = tests",
        "tests/test_a.py": ONE,
        "lib/pyproject.toml": "[tool.pytest.ini_options]\npython_files = 'check_*.py'",
        "lib/check_b.py": ONE,
        "other/test_c.py": ONE,
        "build/pyproject.toml": "[tool.pytest.ini_options]",
        "build/test_d.py": ONE,
    }
    assert list(suite_of(files).tests) == ["lib/check_b.py::test_one", "tests/test_a.py::test_one"]


def test_support_files_are_followed_through_helpers(suite_of):
    files = {"app.py": "", "tests/conftest.py": "", "tests/a.py": "import b", "tests/b.py": "import app"}
    suite = suite_of(files | {"tests/test_a.py": "import a", "tests/unused.py": ""})
    assert suite.support_files("tests/test_a.py") == {"tests/conftest.py", "tests/a.py", "tests/b.py"}


VERSIONS = {
    "pytest.ini": ["", "[pytest]\naddopts = -m 'not slow'", "[pytest]\naddopts = @args", "[pytest]\ntestpaths = u"],
    "args": ["-q", "-k\none"],
    "t/conftest.py": ["", "collect_ignore = ['test_b.py']", "from base import *", "pytest_plugins = ['base']"],
    "t/base.py": [
        "class Base:\n" + METHOD,
        "from deep import Base",
        "import pytest\nclass Base: pass\n@pytest.fixture(autouse=True)\ndef f(): pass",
    ],
    "t/deep.py": ["class Base:\n" + METHOD, "import pytest\n@pytest.mark.slow\nclass Base:\n" + METHOD],
    "t/test_a.py": ["from base import Base\nclass TestA(Base): pass", "from test_b import *"],
    "t/test_b.py": [ONE, "def test_two(): pass"],
    "u/test_c.py": [ONE],
    "Makefile": ["", "a:\n\tpytest -m slow t", "a:\n\tpython -m unittest", "a:\n\tcd u && pytest"],
    "v/__init__.py": [""],
    "v/tests.py": ["", "import unittest\nclass A(unittest.TestCase):\n" + METHOD],
}
EDITS = st.sampled_from([(path, text) for path, texts in VERSIONS.items() for text in (*texts, None)])


def describe(suite):
    return [
        (test.id, test.function, suite.marks(test), [each.symbol for each in suite.fixtures_of(test)])
        for test in suite.tests.values()
    ]


@settings(max_examples=25)
@given(edits=st.lists(EDITS, min_size=4, max_size=8))
def test_reusing_the_previous_suite_never_changes_an_answer(repo, suite_of, edits):
    suite = suite_of({path: texts[0] for path, texts in VERSIONS.items()})
    for path, text in edits:
        describe(suite)
        if text is not None or path in suite.tree.files:
            suite = suite_of({path: text}, suite)
        assert describe(suite) == describe(Suite(suite.tree, suite.store))
