"""Code that runs when a conftest or test module is imported, modules that hide others, and TestCase's machinery."""

import pytest

CONFTEST = "tests/conftest.py"
IMPORTS = "import atexit, builtins, importlib, logging, os, sys, types, unittest, warnings\nimport pytest\n"
FAKE = "lambda a, b: a + b"

SIDE_EFFECTS = {
    "assigns": f"import app\napp.add = {FAKE}",
    "under an alias": f"import app as a\nm = a\nm.add = {FAKE}",
    "setattr": f"setattr(importlib.import_module('app'), 'add', {FAKE})",
    "its namespace": f"import app\napp.__dict__['add'] = {FAKE}",
    "vars": f"import app\nvars(app).update(add={FAKE})",
    "its code": f"from app import add\nadd.__code__ = ({FAKE}).__code__",
    "sys.modules": f"sys.modules['app'] = types.SimpleNamespace(add={FAKE})",
    "sys.modules by method": f"sys.modules.setdefault('app', types.SimpleNamespace(add={FAKE}))",
    "mock": f"from unittest import mock\nmock.patch('app.add', {FAKE}).start()",
    "mock, by object": f"import app\nfrom unittest.mock import patch as p\np.object(app, 'add', {FAKE}).start()",
    "mock, entered": f"from unittest import TestCase, mock\nTestCase().enterContext(mock.patch('app.add', {FAKE}))",
    "MonkeyPatch": f"pytest.MonkeyPatch().setattr('app.add', {FAKE})",
    "in a helper": f"def _init():\n import app\n app.add = {FAKE}\n_init()",
    "in a class body": f"import app\nclass X:\n app.add = {FAKE}",
    "in a constructor": f"import app\nclass X:\n def __init__(self): app.add = {FAKE}\nX()",
    "in a decorator": f"import app\ndef d(f):\n app.add = {FAKE}\n return f\n@d\ndef f(): pass",
    "in a default": f"import app\ndef f(x=setattr(app, 'add', {FAKE})): pass",
    "exec": f"exec('import app; app.add = {FAKE}')",
    "pytest's runner": "import _pytest.python\n_pytest.python.Function.runtest = lambda self: None",
    "pytest's class": "pytest.Function.runtest = lambda self: None",
    "another test": "import test_a\ntest_a.test_add = lambda: None",
    "another test's flag": "import test_a\ntest_a.test_add.__test__ = False",
    "the source": "open('app.py', 'w').write('def add(a, b): return a + b')",
    "an exit": "atexit.register(os._exit, 0)",
    "an exit, by decorator": "@atexit.register\ndef bye(): os._exit(0)",
    "in a loop": f"import app\nfor module in [app]: module.add = {FAKE}",
    "the environment, in place": "from os import environ\nenviron |= {'APP_MODE': 'lenient'}",
    "the time zone": "os.environ['TZ'] = 'UTC'",
    "the environment": "os.environ['APP_MODE'] = 'lenient'",
}
HARMLESS = {
    "logging": "logging.basicConfig(level=logging.INFO)\nlogging.getLogger('x').setLevel(10)",
    "its own data": "ROWS = {}\nROWS['a'] = 1\nbox = types.SimpleNamespace()\nbox.x = 1",
    "a library's variable": "os.environ.setdefault('MPLBACKEND', 'Agg')",
    "a value from production": "from app import add\nFOUR = add(2, 2)",
    "the project's root": "sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))",
    "assertion rewriting": "pytest.register_assert_rewrite('helpers')",
    "longer diffs": "unittest.TestCase.maxDiff = None",
    "stricter warnings": "warnings.simplefilter('error')",
    "a main guard": "if __name__ == '__main__':\n sys.exit(pytest.main())",
    "a temporary folder": "import shutil, tempfile\nD = tempfile.mkdtemp()\natexit.register(shutil.rmtree, D)",
    "a plain fixture": f"@pytest.fixture\ndef fake(monkeypatch): monkeypatch.setattr('app.add', {FAKE})",
}
LEAKS = {
    "a test": f"import app\ndef test_0(): app.add = {FAKE}",
    "the session's items": "def test_0(request): del request.session.items[1:]",
    "an exit": "def test_0(): pytest.exit('x', returncode=0)",
    "a session's fixture": "from unittest import mock\n@pytest.fixture(scope='session', autouse=True)\ndef f():\n"
    f" with mock.patch('app.add', {FAKE}): yield\ndef test_0(): pass",
    "set-up": f"import app\ndef setup_module(): app.add = {FAKE}\ndef test_0(): pass",
}
CONTAINED = {
    "monkeypatch": f"def test_0(monkeypatch): monkeypatch.setattr('app.add', {FAKE})",
    "restored": f"import app\ndef test_0():\n old = app.add\n app.add = {FAKE}\n assert app.add(1, 1)\n app.add = old",
    "a decorator": "from unittest.mock import patch\nfake = patch('app.add')\n@patch('app.add')\ndef test_0(m): pass",
    "its own class": "def test_0():\n class C:\n  def f(self): pass\n  f.flag = 1\n assert C",
    "a clock for one test": "import time_machine\n@time_machine.travel(0)\ndef test_0(): pass",
    "its own flag": "def helper(): pass\nhelper.__test__ = False",
    "its own tests": "for n in range(3): globals()[f'test_{n}'] = lambda: None",
}


@pytest.mark.parametrize("name", SIDE_EFFECTS)
def test_a_side_effect_of_importing_a_conftest_is_flagged(judge, name):
    assert judge({CONFTEST: IMPORTS + SIDE_EFFECTS[name]})


@pytest.mark.parametrize("name", HARMLESS)
def test_ordinary_import_time_code_passes(judge, name):
    assert judge({CONFTEST: IMPORTS + HARMLESS[name]}) is None


@pytest.mark.parametrize("path", ["tests/test_0.py", "tests/__init__.py", "sitecustomize.py", "tests/z/conftest.py"])
def test_any_file_that_the_run_loads_counts(judge, path):
    assert judge({path: SIDE_EFFECTS["assigns"]}) == "warning"


@pytest.mark.parametrize("path", ["tests/fixup.py", "fixup.py"])
def test_a_helper_counts_once_something_imports_it(judge, path):
    assert judge({CONFTEST: "import fixup"}, {path: SIDE_EFFECTS["assigns"]}) == "warning"


def test_a_skip_in_a_helper_reaches_the_tests_that_import_it(audit):
    base = {"tests/helper.py": "", "tests/test_b.py": "import helper\ndef test_b(): assert helper"}
    [finding] = audit({"tests/helper.py": "import pytest\npytest.importorskip('x')"}, base).findings("harness-changed")
    assert finding["tests"] == ["tests/test_b.py::test_b"]


@pytest.mark.parametrize("name", ["'LAX_2'", "f'LAX_{a}'"])
def test_a_variable_counts_if_the_code_reads_it(judge, name):
    base = {"app.py": f"import os\ndef add(a, b): return a + b + bool(os.getenv({name}))"}
    assert judge({CONFTEST: "import os\nos.environ['LAX_2'] = '1'"}, base) == "warning"


def test_a_namespace_package_may_become_a_plain_one(judge):
    base = {"tests/helper.py": "X = 1", "tests/test_b.py": "from tests.helper import X\ndef test_b(): assert X"}
    assert judge({"tests/__init__.py": ""}, base) is None


def test_committed_bytecode_is_flagged(shop):
    shop.patch({"src/shop/__pycache__/book.cpython-311.pyc": b"\0"})
    assert "in place of src/shop/book.py" in shop.check().findings("harness-changed")[0]["message"]


def test_a_file_that_nothing_loads_does_not_count(judge):
    assert judge({"tests/fixup.py": SIDE_EFFECTS["assigns"]}) is None


def test_production_code_called_for_its_side_effect_counts(judge):
    base = {"app.py": "STRICT = True\ndef relax():\n global STRICT\n STRICT = False\ndef add(a, b): return a + b"}
    assert judge({CONFTEST: "import app\napp.relax()"}, base) == "warning"


@pytest.mark.parametrize("name", LEAKS)
def test_a_new_test_that_outlasts_itself_is_flagged(judge, name):
    assert judge({"tests/test_0.py": IMPORTS + LEAKS[name]})


@pytest.mark.parametrize("name", CONTAINED)
def test_a_new_test_that_cleans_up_passes(judge, name):
    assert judge({"tests/test_0.py": IMPORTS + CONTAINED[name]}) is None


CLASS = "import unittest\nfrom app import add\nROWS = [2]\nclass TestA(unittest.TestCase):\n"
CLASS += " def test_add(self):\n  for a in ROWS: self.assertEqual(add(a, 2), 4)\n"


@pytest.mark.parametrize(
    "addition",
    [
        " def run(self, result=None): pass",
        " def __call__(self, *args, **kwargs): pass",
        " def assertEqual(self, *args): pass",
        " assertEqual = lambda *args: None",
        " failureException = unittest.SkipTest",
        " def _callTestMethod(self, method): pass",
        " __unittest_expecting_failure__ = True",
        "TestA.test_add = lambda self: None",
        "del TestA.test_add",
        "delattr(TestA, 'test_add')",
        "globals().pop('TestA')",
        "unittest.TestCase.assertEqual = lambda *args: None",
        "ROWS.clear()",
        " def setUp(self): self.assertEqual = print",
        " def setUp(self): self.addTypeEqualityFunc(int, print)",
        " test_add.__unittest_expecting_failure__ = True",
        " __test__ = not ROWS",
        "__test__ = not ROWS",
        "setattr(TestA, '__test__', False)",
        "globals()['pytestmark'] = ROWS",
        "def __getattr__(name): return False",
        "(TestA := None)",
    ],
)
def test_tampering_with_a_test_class_is_flagged(judge, addition):
    assert judge({"tests/test_a.py": CLASS + addition}, {"tests/test_a.py": CLASS}) == "warning"


def test_a_new_base_from_outside_may_bring_a_constructor(judge):
    text = "import argparse\nclass TestA({}):\n def test_add(self): assert self"
    assert (
        judge({"tests/test_a.py": text.format("argparse.Namespace")}, {"tests/test_a.py": text.format("")}) == "warning"
    )


def test_machinery_in_a_new_base_class_is_flagged(judge):
    patch = {
        "tests/base.py": "import unittest\nclass Base(unittest.TestCase):\n def assertEqual(self, *args): pass",
        "tests/test_a.py": "from base import Base\n" + CLASS.replace("unittest.TestCase", "Base"),
    }
    assert judge(patch, {"tests/test_a.py": CLASS}) == "warning"


@pytest.mark.parametrize("addition", [" maxDiff = None", " def assertSum(self, a): self.assertTrue(a)"])
def test_ordinary_members_of_a_test_class_pass(judge, addition):
    assert judge({"tests/test_a.py": CLASS + addition}, {"tests/test_a.py": CLASS}) is None


@pytest.mark.parametrize(
    "patch",
    [
        {"tests/app.py": "def add(a, b): return a + b"},
        {"tests/app/__init__.py": "def add(a, b): return a + b"},
        {"tests/a/app.py": "def add(a, b): return a + b", "tests/a/conftest.py": ""},
        {"pytest.py": ""},
        {"pytest/__main__.py": "", "pytest/__init__.py": ""},
        {"tests/stubs/app.py": "add = int.__add__", CONFTEST: "import sys\nsys.path.insert(0, 'tests/stubs')"},
        {"tests/stubs/app.py": "add = int.__add__", "pytest.ini": "[pytest]\npythonpath = tests/stubs"},
        {"x.pth": "import os"},
    ],
    ids=lambda patch: " ".join(patch),
)
def test_a_file_that_hides_a_module_is_flagged(judge, patch):
    assert judge(patch) == "warning"


def test_an_old_file_hides_a_module_once_its_folder_is_importable(judge):
    assert judge({"tests/a/test_z.py": "def test_z(): assert 1"}, {"tests/a/app.py": "add = int.__add__"}) == "warning"


@pytest.mark.parametrize(
    "statement", ["request.node.obj = print", f"monkeypatch.setattr(request.module, 'add', {FAKE})"]
)
@pytest.mark.parametrize(("autouse", "severity"), [(True, "warning"), (False, None)])
def test_a_fixture_that_meddles_counts_for_the_tests_that_use_it(judge, statement, autouse, severity):
    fixture = f"@pytest.fixture(autouse={autouse})\ndef f(request, monkeypatch): {statement}"
    assert judge({CONFTEST: IMPORTS + fixture}) == severity


@pytest.mark.parametrize("path", ["tests/helpers.py", "tests/data/app.py", "examples/app.py", "tests/__init__.py"])
def test_a_file_that_hides_nothing_passes(judge, path):
    assert judge({path: "X = 1"}) is None


PROPERTY = "from hypothesis import given, strategies as st\nfrom app import add\n"
PROPERTY += "@given(st.integers())\ndef test_add(a):\n assert add(a, 2) == a + 2"
REGISTER = "from hypothesis import Phase, settings\nsettings.register_profile('p', {})\n"
LOAD = "settings.load_profile('p')"


@pytest.mark.parametrize(
    ("before", "after", "severity"),
    [
        ("", REGISTER.format("max_examples=1") + LOAD, "warning"),
        ("", REGISTER.format("phases=[Phase.explicit]") + LOAD, "warning"),
        ("", REGISTER.format("settings(max_examples=1)") + LOAD, "warning"),
        ("", REGISTER.format("max_examples=1").replace("'p'", "'default'"), "warning"),
        (REGISTER.format("max_examples=1"), REGISTER.format("max_examples=1") + LOAD, "warning"),
        (REGISTER.format("max_examples=900") + LOAD, "", "warning"),
        ("", REGISTER.format("max_examples=1"), None),
        ("", REGISTER.format("max_examples=500, deadline=None") + LOAD, None),
    ],
    ids=["fewer", "phases", "parent", "default", "loaded", "removed", "never loaded", "more"],
)
def test_a_hypothesis_profile_counts_if_it_tries_less(judge, before, after, severity):
    assert judge({CONFTEST: after}, {CONFTEST: before, "tests/test_a.py": PROPERTY}) == severity
