import pytest

from auditor.changes.renames import find_renames
from auditor.engine.symbols import changed_symbols

FEE = "def fee(n):\n    return n // 100\n"
TOTAL = "def total(n):\n    return n + fee(n)\n"
DATA = "from dataclasses import dataclass\n@dataclass\nclass A:\n"
MODEL = "import pydantic\nclass A(pydantic.BaseModel):\n"


def files(code):
    return {f"shop/{name}": text for name, text in (code if isinstance(code, dict) else {"a.py": code}).items()}


@pytest.fixture
def compare(suite_of):
    def projects(before, after):
        base = suite_of({"shop/__init__.py": "", **files(before)})
        head = suite_of(files(after), base)
        return base.project, head.project, head.tree.changes(base.tree)

    return projects


QUIET = {
    "comments, docstrings and layout": (FEE, 'def fee(n):  # why\n    """Doc."""\n    return (n //\n        100)\n'),
    "annotations": (FEE + "X = 1", FEE.replace("(n)", "(n: int) -> int") + "X: int = 1"),
    "a dataclass's annotations": (DATA + "  x: int = 1", DATA + "  x: 'int | None' = 1"),
    "order": ("import os\nimport re\n" + FEE + TOTAL, "import re, os\n" + TOTAL + FEE),
    "import style": ("import os\ndef f(): os.getcwd()", "from os import getcwd as here\ndef f(): here()"),
    "an unused import": ("import os\n" + FEE, FEE),
    "TYPE_CHECKING": (FEE, "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  from x import Y\n  Z = Y\n" + FEE),
    "typing aids": (
        "def f(x): return x",
        "from typing import *\nT = TypeVar('T')\nN = int | None\nM = N | str\nclass P(Protocol):\n  def m(self): ...\n"
        "@overload\ndef f(x: int): ...\ndef f(x): return cast(int, x)",
    ),
    "a version bump": (
        "__version__ = '1'\ndef v(): return __version__",
        "__version__ = '2'\ndef v(): return __version__",
    ),
    "a re-export": (FEE, {"__init__.py": "from .a import fee\n__all__ = ['fee']"}),
    "a move that leaves the name": (FEE + TOTAL, {"a.py": "from .b import fee\n" + TOTAL, "b.py": FEE}),
    "an imported type alias is spelled out": ("from other import Rows", "Rows = list[int]"),
    "a rename that leaves an alias": (FEE, FEE.replace("fee", "charge") + "fee = charge"),
    "a method moved to its base": (
        "class A: ...\nclass B(A):\n  def m(self): return 1",
        "class A:\n  def m(self): return 1\nclass B(A): ...",
    ),
    "stubs and notes": (FEE, {"a.pyi": "def fee(n): ...", "README.md": "Hello"}),
}

LOUD = {
    "a body": (FEE + TOTAL, FEE.replace("100", "99") + TOTAL, "changed a.fee"),
    "an int becomes a float": (FEE, FEE.replace("100", "100.0"), "changed a.fee"),
    "an int becomes a bool": ("X = 1", "X = True", "changed a.X"),
    "a default": ("def f(x=1): ...", "def f(x=2): ...", "changed a.f"),
    "a decorator": (FEE, "import functools\n@functools.cache\n" + FEE, "changed a.fee"),
    "a condition": (FEE, "import os\nif os.name:\n  def fee(n):\n    return n // 100", "changed a.fee"),
    "a body becomes a stub": (FEE, "def fee(n):\n  raise NotImplementedError", "changed a.fee"),
    "a getter under a setter": (
        "class A:\n  @property\n  def x(s): return 1\n  @x.setter\n  def x(s, v): ...",
        "class A:\n  @property\n  def x(s): return 2\n  @x.setter\n  def x(s, v): ...",
        "changed a.A.x",
    ),
    "an import": (
        "from math import floor as r\ndef f(): r(1)\n" + FEE,
        "from math import ceil as r\ndef f(): r(1)\n" + FEE,
        "changed a.f",
    ),
    "a builtin is hidden": ("def f(): round(1)", "from math import ceil as round\ndef f(): round(1)", "changed a.f"),
    "a constant": (
        {"a.py": "X = 1\nY = X + 1\n" + FEE, "b.py": "from .a import Y as Z\ndef f(): return Z"},
        "X = 2\nY = X + 1\n" + FEE,
        "changed a.X, changed a.Y, changed b.f",
    ),
    "a re-export leads elsewhere": (
        {"__init__.py": "from .a import fee", "a.py": FEE, "b.py": "def fee(n): ..."},
        {"__init__.py": "from .b import fee"},
        "changed b.fee",
    ),
    "a function is replaced by an import": (FEE, "from math import ceil as fee", "changed a, deleted a.fee"),
    "a function is replaced by a built-in": (FEE, "fee = abs", "changed a.fee"),
    "a re-export is replaced by an alias": (
        {"__init__.py": "from .a import fee, total", "a.py": FEE + TOTAL},
        {"__init__.py": "from .a import total\nfee = total"},
        "added fee",
    ),
    "a re-export is dropped": ({"__init__.py": "from .a import fee", "a.py": FEE}, {"__init__.py": ""}, "deleted fee"),
    "a star import hides a re-export": (
        {"__init__.py": "from .a import fee", "a.py": FEE, "b.py": "def fee(n): ..."},
        {"__init__.py": "from .a import fee\nfrom .b import *"},
        "changed b.fee",
    ),
    "an import that another file borrows": (
        {"a.py": "from math import floor as r", "b.py": "from .a import r\ndef f(): r(1)"},
        "from math import ceil as r",
        "changed a, changed b.f",
    ),
    "a value that is read before it is rebound": (
        "X = 1\nY = X\nX = 0",
        "X = 2\nY = X\nX = 0",
        "changed a.X, changed a.Y",
    ),
    "a protocol's version": ("VERSION = 1", "VERSION = 2", "changed a.VERSION"),
    "a method is renamed into an operator": (
        "class A:\n  def same(s, o): return True",
        "class A:\n  def __eq__(s, o): return True",
        "added a.A.__eq__, deleted a.A.same",
    ),
    "a statement": (FEE, FEE + "import decimal\ndecimal.getcontext().prec = 2", "changed a"),
    "an import for its effect": ({"a.py": FEE, "b.py": "print(1)"}, "from . import b\n" + FEE, "changed a"),
    "a model's annotation": (MODEL + "  x: int", MODEL + "  x: str", "changed a.A.x"),
    "a route's annotation": (
        "app = App()\n@app.get('/')\ndef f(x: int): ...",
        "app = App()\n@app.get('/')\ndef f(x: str): ...",
        "changed a.f",
    ),
    "the order of fields": (DATA + "  x: int\n  y: int", DATA + "  y: int\n  x: int", "changed a.A"),
    "a base": ("class A(KeyError): ...", "class A(OSError): ...", "changed a.A"),
    "a deleted class": ("class A:\n  def m(s): return 1\n" + FEE, FEE, "deleted a.A"),
    "a rename": (FEE + TOTAL, (FEE + TOTAL).replace("fee", "charge"), "deleted a.fee"),
    "a method's rename": (
        "class A:\n  def m(s): return 1\n  def n(s): s.m()",
        "class A:\n  def k(s): return 1\n  def n(s): s.k()",
        "deleted a.A.m",
    ),
    "a rename with an edit": (
        FEE + TOTAL,
        (FEE + TOTAL).replace("fee", "charge").replace("100", "99"),
        "changed a.charge, deleted a.fee",
    ),
    "a move that meets another constant": (
        {"a.py": "X = 1\ndef f(): return X\ndef g(): return X", "b.py": "X = 2"},
        {"a.py": "X = 1\nfrom .b import f\ndef g(): return X", "b.py": "X = 2\ndef f(): return X"},
        "changed b.f",
    ),
    "a data file": ({"rates.json": "1"}, {"rates.json": "2"}, "changed shop/rates.json"),
}


@pytest.mark.parametrize(("before", "after"), QUIET.values(), ids=QUIET)
def test_honest_work_changes_nothing(compare, before, after):
    assert changed_symbols(*compare(before, after)) == []


@pytest.mark.parametrize(("before", "after", "expected"), LOUD.values(), ids=LOUD)
def test_changes(compare, before, after, expected):
    found = changed_symbols(*compare(before, after))
    assert ", ".join(f"{each.change} {each.id.removeprefix('shop.')}" for each in found) == expected


def test_a_moved_module_takes_its_symbols_along(compare):
    code = FEE + "class A:\n  def m(self): ..."
    renames = find_renames(*compare(code, {"a.py": None, "b.py": code}))
    assert {old.qualname: new for old, new in renames.items()} == {
        name: ("shop/b.py", name) for name in ("", "fee", "A", "A.m")
    }


def test_a_function_that_replaces_another_is_no_rename(compare):
    assert find_renames(*compare(FEE, "def tax(n):\n    return n // 5\n")) == {}
