"""Our ids, fixtures and selections against those of pytest itself."""

import json
import re
import subprocess
import sys

import pytest
from _pytest.mark.expression import Expression
from hypothesis import given
from hypothesis import strategies as st

from auditor.collect.selection import evaluate
from auditor.harness.running import run_with

ONE = "def test_one(): pass\n"
RECORDER = """
    import json, pathlib

    def pytest_collection_finish(session):
        found = {}
        for item in session.items:
            used = item._fixtureinfo.name2fixturedefs.values()
            names = {each[-1].func.__name__ for each in used if each[-1].func.__name__.startswith("fx_")}
            found[item.nodeid.partition("[")[0]] = sorted(names)
        pathlib.Path("collected.json").write_text(json.dumps(found))
"""

ODDITIES = {
    "tests/test_functions.py": """
        import functools, pytest, sys
        from shared import test_imported, test_imported as test_renamed
        from starred import *
        def test_plain(): pass
        async def test_async(): pass
        def testwithoutunderscore(): pass
        def helper(): pass
        def test_twice(): assert 1
        def test_twice(): assert 2
        def test_rebound(): pass
        test_rebound = None
        def test_deleted(): pass
        del test_deleted
        def test_off(): pass
        test_off.__test__ = False
        def nose(): pass
        nose.__test__ = True
        test_alias = helper
        def test_wrapped(): pass
        test_wrapped = pytest.mark.skip(test_wrapped)
        test_data = [1]
        @pytest.fixture
        def test_fixture(): pass
        if sys.version_info > (3,):
            def test_conditional(): pass
        if False:
            def test_dead(): pass
        if __name__ == "__main__":
            def test_main(): pass
        def test_outer():
            def test_inner(): pass
    """,
    "tests/shared.py": """
        import unittest
        def test_imported(): pass
        class Mixin:
            def test_inherited(self): pass
            def test_hidden(self): pass
        class Shared(unittest.TestCase):
            def test_shared(self): pass
    """,
    "tests/starred.py": "def test_starred(): pass\n",
    "tests/test_classes.py": """
        import abc, dataclasses, unittest
        from shared import Mixin, Shared
        class TestChild(Mixin):
            test_hidden = None
            @staticmethod
            def test_static(): pass
            @classmethod
            def test_class(cls): pass
            @property
            def test_property(self): pass
            class TestNested:
                def test_deep(self): pass
        class Unmatched(Mixin): pass
        class TestInit(Mixin):
            def __init__(self): pass
        class TestInheritsInit(TestInit): pass
        @dataclasses.dataclass
        class TestData(Mixin): pass
        class TestDict(Mixin, dict): pass
        class TestAbstract(Mixin, abc.ABC):
            @abc.abstractmethod
            def make(self): pass
        class TestConcrete(TestAbstract):
            def make(self): pass
        class TestOff(Mixin):
            __test__ = False
        class TestStillOff(TestOff): pass
        class On(TestOff):
            __test__ = True
        class AnyName(Shared):
            def test_own(self): pass
        class Lone(unittest.TestCase):
            def runTest(self): pass
        TestAlias = Unmatched
    """,
    "tests/test_off.py": "__test__ = False\n" + ONE,
    "tests/suffix_test.py": ONE,
    "tests/build/test_built.py": ONE,
    "tests/.hidden/test_hidden.py": ONE,
    "tests/env/pyvenv.cfg": "",
    "tests/env/test_env.py": ONE,
    "tests/conftest.py": "collect_ignore = ['test_ignored.py']\ncollect_ignore_glob = ['*_old.py']\n",
    "tests/test_ignored.py": ONE,
    "tests/test_very_old.py": ONE,
    "tests/sub/conftest.py": "collect_ignore_glob = []\n",
    "tests/sub/test_also_old.py": ONE,
    "tests/test_notes.txt": ">>> 1\n1\n",
}

SETTINGS = {
    "tox.ini": """
        [pytest]
        addopts = @more.txt --doctest-modules --doctest-glob=*.rst -m "not slow" -o python_classes=Check
        testpaths = src qa/* extra/named.py
        python_files = check_*.py qa/all/*.py
        python_functions = check *_works
        norecursedirs = skipped
        pythonpath = src
    """,
    "setup.cfg": "[tool:pytest]\npython_files = nothing.py\n",
    "more.txt": "--deselect\nqa/a/check_a.py::check_gone\n--ignore=qa/a/check_b.py\n-k\nnot unwanted\n",
    "src/pkg/__init__.py": '""">>> 1\n1"""\n',
    "src/pkg/mod.py": 'class A:\n    """>>> 1\n    1"""\n    def f(self):\n        """>>> 2\n        2"""\n',
    "src/guide.rst": ">>> 1\n1\n",
    "qa/a/check_a.py": """
        import pytest
        slow = pytest.mark.slow
        def check_it(): pass
        def it_works(): pass
        def test_no(): pass
        def check_gone(): pass
        def check_unwanted(): pass
        @slow
        def check_slow(): pass
        @pytest.mark.parametrize("a", [1, pytest.param(2, marks=slow)])
        def check_rows(a): pass
        @slow
        class CheckSlow:
            def check_it(self): pass
        class CheckChild(CheckSlow): pass
        class CheckFast:
            def check_it(self): pass
    """,
    "qa/a/check_b.py": "def check_it(): pass\n",
    "qa/a/check_c.py": "import pytest\npytestmark = [pytest.mark.slow]\ndef check_it(): pass\n",
    "qa/a/skipped/check_d.py": "def check_it(): pass\n",
    "qa/all/anything.py": "def check_it(): pass\n",
    "extra/named.py": "def check_it(): pass\n",
    "extra/check_outside.py": "def check_it(): pass\n",
}

FIXTURES = {
    "pytest.ini": "[pytest]\nusefixtures = fx_setting\n",
    "conftest.py": """
        import pytest
        from pytest import fixture as f
        pytest_plugins = ["plug"]
        automatic = pytest.fixture(autouse=True)
        @f
        def fx_setting(): pass
        @automatic
        def fx_automatic(fx_needed): pass
        @f
        def fx_needed(): pass
        @f(name="db")
        def fx_outer_db(): pass
        def fx_assigned(): pass
        assigned = pytest.fixture()(fx_assigned)
    """,
    "plug.py": "import pytest\n@pytest.fixture\ndef fx_plugin(): pass\n",
    "tests/helpers.py": "import pytest\n@pytest.fixture(autouse=True)\ndef fx_imported(): pass\n",
    "tests/sub/conftest.py": "import pytest\n@pytest.fixture(name='db')\ndef fx_inner_db(): pass\n",
    "tests/sub/test_inner.py": "def test_db(db, assigned): pass\n",
    "tests/test_uses.py": """
        import pytest
        from helpers import fx_imported
        def test_db(db, fx_plugin=None): pass
        @pytest.mark.parametrize("db", [1])
        def test_given(db): pass
        class Base:
            @pytest.fixture(name="db")
            def fx_class_db(self, fx_plugin): pass
        @pytest.mark.usefixtures("db")
        class TestClass(Base):
            def test_marked(self): pass
    """,
}


@pytest.mark.parametrize("files", [ODDITIES, SETTINGS, FIXTURES], ids=["oddities", "settings", "fixtures"])
def test_ids_and_fixtures_agree_with_pytest(repo, suite_of, files, monkeypatch):
    suite = suite_of(files)
    repo.write({"recorder.py": RECORDER})
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    command = [sys.executable, "-m", "pytest", "--collect-only", "-p", "recorder"]
    subprocess.run(command, cwd=repo.path, check=True, capture_output=True)
    ours = {
        test.id: sorted(fixture.definition.name for fixture in suite.fixtures_of(test)) for test in suite.tests.values()
    }
    assert ours == json.loads((repo.path / "collected.json").read_text())


WORDS = st.sampled_from(["a", "b-c", "x.y::z[1]", "class", "nota"])
EXPRESSIONS = st.recursive(
    WORDS,
    lambda inner: st.one_of(
        inner.map("not {}".format),
        inner.map("({})".format),
        st.tuples(inner, st.sampled_from(["and", "or"]), inner).map(" ".join),
    ),
)


@given(EXPRESSIONS, st.sets(WORDS))
def test_expressions_agree_with_pytest(expression, present):
    assert evaluate(expression, present.__contains__) == Expression.compile(expression).evaluate(present.__contains__)


def _case(name):
    return f"import unittest\nclass {name}(unittest.TestCase):\n    def test_one(self): pass\n"


FOR_UNITTEST = {
    "tests.py": _case("Top"),
    "shop/__init__.py": "",
    "shop/tests.py": _case("Shop") + "class TestPlain:\n    def test_one(self): pass\n" + ONE,
    "shop/testing.py": "import unittest\nclass Base(unittest.TestCase): pass\n",
    "shop/check_more.py": _case("More"),
    "shop/inner/__init__.py": "",
    "shop/inner/testinner.py": _case("Inner") + _case("Other"),
    "loose/test_loose.py": _case("Loose"),
}


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "discover -s shop -t .",
        "discover shop check_*.py .",
        "-k Inner -k Top",
        "shop.inner.testinner.Other shop/check_more.py",
        "shop",
    ],
)
def test_ids_agree_with_unittest(repo, suite_of, arguments):
    suite = suite_of(FOR_UNITTEST)
    ours = {test.id.replace(".py::", ".").replace("/", ".").replace("::", ".") for test in _unittest(suite, arguments)}
    command = [sys.executable, "-m", "unittest", *arguments.split(), "-v"]
    output = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=False).stderr
    assert ours == set(re.findall(r"\((\S+)\) \.\.\. ok", output))


def _unittest(suite, arguments):
    return run_with(suite, "", tuple(arguments.split()), "unittest").tests
