"""Versions of a small project's files, any mix of which is a project. None leaves a file out."""

from hypothesis import strategies as st

VERSIONS = {
    "shop/__init__.py": ["", "from .a import *", "from .b import f, K\nfrom .a import g", "from . import a as b", None],
    "shop/a.py": [
        "def f(): g()\ndef g(): f()\nclass K:\n  def m(self): self.n()\n  def n(self): g()",
        "def f(): ...\ndef g(): K().m()\nclass K:\n  def m(self): ...\n  def n(self): f()",
        "from .b import *\ndef g(): f()\n__all__ = ['g']",
        "from .b import K as Base\nclass K(Base):\n  def n(self): super().n()\ndef f(x): getattr(x, y)\ng = f",
        "T = {}\ndef r(f): T[f] = f\n@r\ndef g(): ...\ndef f(): T['n']()",
        "def broken(:",
        None,
    ],
    "shop/b.py": [
        "def f(): ...\nclass K:\n  def n(self): f()",
        "from .a import *",
        "def f(): ...\nclass K: ...\n__all__ = ['K']",
        "from shop import a\ndef f(): a.g()\nclass K(a.K):\n  def m(self): self.n()",
        "from .a import r\n@r\ndef f(): ...\nclass K:\n  @staticmethod\n  def m(): ...\n  def __init__(self): f()",
        "def f(): ...\nclass K:\n  def m(): ...\n  def __init__(self): f()",
        None,
    ],
    "tests/conftest.py": [
        "import pytest, shop.b\n@pytest.fixture\ndef k(): return shop.b.K()",
        "import pytest, shop\n@pytest.fixture(autouse=True)\ndef k(): return shop.K()",
        None,
    ],
    "shop/base.py": ["class Base: ...", "from . import a\nclass Base:\n  def setup_method(self): a.f()"],
    "tests/test_c.py": ["from shop.base import Base\nclass TestIt(Base):\n  def test_1(self): ...", None],
    "shop/sub/__init__.py": [None, "", "from ..a import g\ng()"],
    "shop/sub/c.py": [None, "from . import x\nfrom .. import b\ndef h(): b.f()"],
    "tests/deep/conftest.py": [None, "import pytest, shop.sub.c\n@pytest.fixture\ndef k(): shop.sub.c.h()"],
    "tests/deep/test_d.py": [None, "from shop.sub import c\ndef test_1(k): ...\ndef test_2(): c.h()"],
    "pytest.ini": [None, "[pytest]\npython_functions = test_1", "[pytest]\nusefixtures = k"],
    "tests/shop.py": [None, None, None, "def f(): ..."],
    "tests/test_a.py": [
        "import shop\ndef test_1(): shop.f()\ndef test_2(k): k.m()",
        "from shop.a import *\ndef test_1(): g()\ndef test_3(): K().n()",
        "from shop import b\ndef test_2(k): b.K.m()\ndef test_4(): load('shop.a.f', 'n', b.K)",
        None,
    ],
    "tests/test_b.py": ["from shop.b import *\ndef test_1(k): f(k)\ndef test_2(): K().m()", "from test_a import *"],
}
EDITS = st.one_of(st.tuples(st.just(path), st.sampled_from(texts)) for path, texts in VERSIONS.items())
