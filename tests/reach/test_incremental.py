"""Moving the graph from another revision, in memory or from the cache, gives what building it afresh does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Repo

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.collect.suite_graph import SuiteGraph
from auditor.git.repository import Repository
from auditor.git.tree import REGULAR, Entry, Tree
from auditor.project.symbol import Symbol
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
SYMBOLS = [Symbol(f"shop/{name}.py", each) for name in "ab" for each in ("", "f", "g", "K", "K.m", "K.n", "K.__init__")]
EDITS = st.one_of(st.tuples(st.just(path), st.sampled_from(texts)) for path, texts in VERSIONS.items())


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A store, one with no cache, and the blob of each text."""
    repo = Repo(tmp_path_factory.mktemp("versions"))
    texts = sorted({text for versions in VERSIONS.values() for text in versions if text is not None})
    sha = repo.commit({str(index): text for index, text in enumerate(texts)})
    store = SyntaxStore(Repository.open(repo.path))
    forgetful = SyntaxStore(store.repo)
    forgetful.cache.get = lambda kind, keys: {}
    forgetful.cache.put = lambda kind, entries: None
    return store, forgetful, {text: store.repo.tree(sha).files[str(index)] for index, text in enumerate(texts)}


def answers(reach):
    return {each: {test: reach.chain(test, each) for test in reach.tests_reaching(each)} for each in SYMBOLS}


@settings(max_examples=60)
@given(st.lists(EDITS, min_size=4, max_size=12))
def test_any_sequence_of_edits(stored, edits):
    store, forgetful, blobs = stored
    files = {path: texts[0] for path, texts in VERSIONS.items()}
    suite, graph = None, SuiteGraph()
    for path, text in edits:
        files[path] = text
        entries = [Entry(name, REGULAR, blobs[content]) for name, content in files.items() if content is not None]
        tree = Tree(store.repo, entries=entries)
        suite = Suite(tree, store, suite)
        fresh = answers(Reach(Suite(tree, forgetful)))
        assert answers(Reach(suite, graph)) == fresh
        assert answers(Reach(Suite(tree, store))) == fresh
