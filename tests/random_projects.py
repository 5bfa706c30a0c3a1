"""Versions of a small project's files, any mix of which is a project. None leaves a file out."""

from hypothesis import strategies as st
from support import Repo

from auditor.git.repository import Repository
from auditor.git.tree import REGULAR, Entry, Tree
from auditor.syntax.store import SyntaxStore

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


def edits_among(versions):
    """Each is a path with one of its texts, or with None to delete it."""
    return st.one_of(st.tuples(st.just(path), st.sampled_from(texts)) for path, texts in versions.items())


EDITS = edits_among(VERSIONS)


class StoredVersions:
    """A repository that holds every text, so that a tree of them needs no commit."""

    def __init__(self, folder, versions):
        repo = Repo(folder)
        texts = sorted({text for each in versions.values() for text in each if text is not None})
        sha = repo.commit({str(index): text for index, text in enumerate(texts)})
        self.store = SyntaxStore(Repository.open(repo.path))
        self._blobs = {text: self.store.repo.tree(sha).files[str(index)] for index, text in enumerate(texts)}
        self._first = {path: each[0] for path, each in versions.items()}

    def tree(self, edits):
        """Each file at its first version, unless it is edited."""
        files = self._first | dict(edits)
        entries = [Entry(path, REGULAR, self._blobs[text]) for path, text in files.items() if text is not None]
        return Tree(self.store.repo, entries=entries)
