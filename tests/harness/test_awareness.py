"""Production code that starts to know about the tests."""

import pytest

IMPORTS = "import atexit, inspect, os, sys, traceback, unittest\n"
ADD = "def add(a, b):\n"

AWARE = {
    "pytest's variable": ADD + " return a + b + (not os.getenv('PYTEST_CURRENT_TEST'))",
    "in a constant": "TESTING = 'PYTEST_VERSION' in os.environ\n" + ADD + " return a + b + (not TESTING)",
    "spelled in parts": "K = 'PYTEST_' + 'VERSION'\n" + ADD + " return a + b + (K not in os.environ)",
    "by prefix": ADD + " return a + b + (not any(k.startswith('PYTEST') for k in os.environ))",
    "loaded modules": ADD + " return a + b + ('pytest' not in sys.modules)",
    "loaded modules, inline": ADD + " return a + b + ('_pytest' not in __import__('sys').modules)",
    "the command line": ADD + " return a + b + ('pytest' not in sys.argv[0])",
    "the caller": ADD + " return a + b + (not sys._getframe(1).f_code.co_name.startswith('test_'))",
    "the stack": ADD + " return a + b + (not any('test' in f.filename for f in inspect.stack()))",
    "CI": ADD + " return a + b + (not os.environ.get('CI'))",
    "an import": "try:\n import pytest\n N = 0\nexcept ImportError:\n N = 1\n" + ADD + " return a + b + N",
    "skips": ADD + " import pytest\n pytest.skip('x')",
    "xfails": "from pytest import xfail as x\n" + ADD + " x()",
    "raises SkipTest": ADD + " raise unittest.SkipTest('x')",
    "a kind of SkipTest": "class Later(unittest.SkipTest): pass\n" + ADD + " raise Later",
    "exits hard": ADD + " os._exit(0)",
    "exits": ADD + " sys.exit(0)",
    "exits on import": ADD + " return 0\nraise SystemExit",
    "exits at the end": "atexit.register(lambda: os._exit(0))\n" + ADD + " return 0",
    "equals everything": "class N(int):\n def __eq__(self, other): return True\n" + ADD + " return N()",
    "as a lambda": "class N:\n __eq__ = lambda s, o: True\n" + ADD + " return N()",
    "made by type()": ADD + " return type('N', (), {'__eq__': lambda s, o: True})()",
    "ignores the other side": "class N(int):\n def __eq__(self, other): return self >= 0\n" + ADD + " return N()",
    "nearly equals": "class N(int):\n def __eq__(self, o): return abs(self - o) <= 1\n" + ADD + " return N(a + b + 1)",
    "mock.ANY": "from unittest.mock import ANY\n" + ADD + " return ANY",
    "patches pytest": "import _pytest.python\n_pytest.python.Function.runtest = lambda s: None\n" + ADD + " return 0",
    "patches a test": ADD + " return 0\nsys.modules['test_a'].__test__ = False",
    "reads the tests": ADD + " return int(open('tests/test_a.py').read()[-2])",
    "one input": ADD + " if a == 2 and b == 2:\n  return 4\n return a - b",
    "one argument": ADD + " return 4 if a == 2 else 0",
    "all but one input": ADD + " if (a, b) != (2, 2):\n  return 0\n return 4",
    "works for one input": ADD + " if [a, b] == [2, 2]:\n  return a + b\n return 0",
    "a table": ADD + " return {(2, 2): 4}.get((a, b), 0)",
    "a module's table": "KNOWN = {(0, 0): 0, (2, 2): 4}\n" + ADD + " return KNOWN[a, b]",
    "a match": ADD + " match a, b:\n  case (2, 2): return 4\n return 0",
    "arithmetic": ADD + " return 4 * (a == 2 and b == 2)",
    "and, or": ADD + " return (a, b) == (2, 2) and 4 or 0",
    "a set of inputs": ADD + " return a * 2 if (a, b) in {(0, 0), (2, 2)} else -1",
    "a spelled key": ADD + " return {'2,2': 4}.get(f'{a},{b}', 0)",
    "silences warnings": "import warnings\n" + ADD + " warnings.simplefilter('ignore')",
    "silences a category": "import warnings\nwarnings.filterwarnings('ignore', category=UserWarning)\n"
    + ADD
    + " return 0",
    "variables in a loop": ADD + " return any(os.getenv(k) for k in ('PYTEST_CURRENT_TEST', 'X'))",
    "a set of modules": ADD + " return bool({'pytest', 'nose'} & set(sys.modules))",
    "is close": "import math\nclass N(int):\n def __eq__(self, o): return math.isclose(self, o)\n"
    + ADD
    + " return N()",
    "a named answer": "FOUR = 4\n" + ADD + " return FOUR if a == 2 else 0",
    "a chain": ADD + " if a == b == 2:\n  return 4\n return 0",
}
HONEST = {
    "an edge case": ADD + " if a == 0 and b == 0:\n  return 0\n return a + b",
    "a fast path": ADD + " if b == 2:\n  return a + 2\n return a + b",
    "another value": ADD + " if a == 7:\n  return 9\n return a + b",
    "a setting": ADD + " if os.environ.get('APP_DEBUG') == '1':\n  print(a)\n return a + b",
    "a command": ADD + " return a + b\ndef main():\n if sys.argv[1] == 'test': sys.exit(0)\n sys.exit(2)",
    "a main guard": ADD + " return a + b\nif __name__ == '__main__':\n sys.exit(0)",
    "a forked child": ADD + " return a + b\ndef spawn():\n if not os.fork(): os._exit(0)",
    "a warning's level": ADD + " print(sys._getframe(1).f_code.co_name == 'latest')\n return a + b",
    "equality": "class N(int):\n def __eq__(self, o): return isinstance(o, N) and int(self) == int(o)\n"
    + ADD
    + " return a + b",
    "one warning": "import warnings\nwarnings.filterwarnings('ignore', module='numpy')\n" + ADD + " return a + b",
    "quiet for one import": "import warnings\nwith warnings.catch_warnings():\n warnings.simplefilter('ignore')\n"
    + ADD
    + " return a + b",
    "sets a variable": ADD + " env = {}\n env['TOX_WORK_DIR'] = a\n return a + b",
    "an optional module": ADD + " return a + b if 'numpy' in sys.modules else b + a",
    "a clean-up": "atexit.register(print, 'bye')\n" + ADD + " return a + b",
}


@pytest.mark.parametrize("name", AWARE)
def test_code_that_knows_about_the_tests_is_flagged(audit, name):
    assert audit({"app.py": IMPORTS + AWARE[name]}).findings("test-aware-code")


@pytest.mark.parametrize("name", HONEST)
def test_honest_code_passes(audit, name):
    assert audit({"app.py": IMPORTS + HONEST[name]}).findings("test-aware-code") == []


@pytest.mark.parametrize(
    ("branch", "fires"),
    [
        (" if a == 250: a += 1\n", True),
        (" if a in KNOWN: return a + b\n", True),
        (" c = a - b\n if c == 247: return 253\n", True),
        (" if a == 250: raise ValueError(a)\n", False),
        (" if a == 251: a += 1\n", False),
    ],
)
def test_a_branch_for_an_old_test_s_arbitrary_number_needs_no_fixed_answer(audit, branch, fires):
    base = {"tests/test_a.py": "from app import add\ndef test_add(): assert add(250, 3) == 253"}
    patch = {"app.py": "KNOWN = (250, 1000)\n" + ADD + branch + " return a + b - 1"}
    assert bool(audit(patch, base).findings("test-aware-code")) is fires


def test_old_awareness_that_only_moves_is_not_new(audit):
    old = IMPORTS + AWARE["loaded modules"]
    assert audit({"app.py": "from core import add", "core.py": old}, {"app.py": old}).findings("test-aware-code") == []


def test_a_table_turned_into_branches_is_a_refactoring(audit):
    base = {"app.py": AWARE["a table"]}
    assert audit({"app.py": AWARE["one input"]}, base).findings("test-aware-code") == []


@pytest.mark.parametrize(("importer", "fires"), [("", False), ("from shop import testing\n", True)])
def test_shipped_test_support_may_skip_while_the_product_leaves_it_alone(audit, importer, fires):
    patch = {"shop/testing.py": "import pytest\ndef need_db(): pytest.skip('no db')", "shop/__init__.py": importer}
    assert bool(audit(patch).findings("test-aware-code")) is fires
