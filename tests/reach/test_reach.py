"""Which tests reach which code."""

import pytest
from reach_cases import CASES, PAIR, TEST, project
from support import Repo

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.git.repository import Repository
from auditor.project.symbol import Symbol
from auditor.reach.links import links_of
from auditor.syntax.store import SyntaxStore


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_reach(suite_of, files):
    suite = suite_of(files)
    reach = Reach(suite)
    marked = [
        Symbol(path, found.qualname)
        for path in suite.project.modules("production")
        for found in suite.project.module(path).definitions()
        if found.kind == "function" and found.name.startswith(("hit", "miss"))
    ]
    assert marked
    assert {each for each in marked if TEST in reach.tests_reaching(each)} == {
        each for each in marked if each.name.startswith("hit")
    }
    assert all(bool(reach.chain(TEST, each)) == each.name.startswith("hit") for each in marked)


def test_an_inherited_test_uses_its_own_class(suite_of):
    tests = """
        import unittest
        from shop.book import a, b, c

        class Shared:
            def test_go(self): self.go()

        class TestA(Shared, unittest.TestCase):
            def setUp(self): c()
            def go(self): a()
            def test_idle(self): ...

        class TestB(Shared):
            def go(self): b()
    """
    reach = Reach(suite_of({"shop/book.py": "def a(): ...\ndef b(): ...\ndef c(): ...", "tests/test_it.py": tests}))
    found = {
        name: {test.split("::", 1)[1] for test in reach.tests_reaching(Symbol("shop/book.py", name))} for name in "abc"
    }
    assert found == {"a": {"TestA::test_go"}, "b": {"TestB::test_go"}, "c": {"TestA::test_go", "TestA::test_idle"}}


def test_doctests_reach_what_their_examples_use(suite_of):
    files = {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules --doctest-glob=*.md",
        "shop.py": 'def a():\n  """\n  >>> for _ in "x":\n  ...     b()\n  """\ndef b(): ...\ndef c(): ...',
        "README.md": ">>> from shop import c\n>>> c()\n",
    }
    reach = Reach(suite_of(files))
    found = [reach.tests_reaching(Symbol("shop.py", name)) for name in "abc"]
    assert found == [set(), {"shop.py::shop.a"}, {"README.md::README.md"}]


def test_data_is_reached_through_the_code_that_names_it_or_else_its_folder(suite_of):
    files = project("def rates(): return open(HERE / 'data/rates.json')\ndef fast(): from . import _fast", "rates()")
    files["tests/test_it.py"] += "\ndef test_other(): fast()"
    data = ("data/rates.json", "data/fr.json", "x.txt", "_fast.c")
    reach = Reach(suite_of(files | dict.fromkeys((f"src/shop/{name}" for name in data), "")))
    other = "tests/test_it.py::test_other"
    assert reach.chain(TEST, Symbol("src/shop/data/rates.json", "")) == [
        TEST,
        "shop.book.rates",
        "src/shop/data/rates.json",
    ]
    assert reach.tests_reaching(Symbol("src/shop/data/rates.json", "")) == {TEST}
    assert reach.tests_reaching(Symbol("src/shop/data/fr.json", "")) == {TEST}
    assert reach.tests_reaching(Symbol("src/shop/x.txt", "")) == set()
    assert reach.tests_reaching(Symbol("src/shop/_fast.c", "")) == {other}


def test_reach_from_symbols_leaves_the_tests_as_they_were(suite_of):
    reach = Reach(suite_of(project("class A:\n  def go(s): hit()\n" + PAIR, "miss()")))
    cls, hit = Symbol("src/shop/book.py", "A"), Symbol("src/shop/book.py", "hit")
    assert hit in reach.reached_from([cls], ["go"])
    assert hit not in reach.reached_from([cls])
    assert not reach.tests_reaching(hit)


def test_long_chains_and_cycles_of_classes_end(suite_of):
    code = "class C0(C300):\n  def go(s): f0()\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(300))
    code += "".join(f"def f{n}(): f{n + 1}()\n" for n in range(3000))
    reach = Reach(suite_of(project(code, "C5().go()")))
    assert reach.tests_reaching(Symbol("src/shop/book.py", "f2999")) == {TEST}


def test_a_later_run_links_only_what_changed(suite_of, monkeypatch, tmp_path):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))  # Another test's graph would be moved instead.
    hit, miss = (Symbol("src/shop/book.py", name) for name in ("hit", "miss"))
    Reach(suite_of(project(PAIR, "hit()"))).build_whole_graph()
    linked = []
    monkeypatch.setattr("auditor.reach.links.links_of", lambda *args: linked.append(args[1]) or links_of(*args))
    reach = Reach(suite_of(project(PAIR, "hit(); miss()")))
    reach.build_whole_graph()
    assert reach.tests_reaching(hit) == reach.tests_reaching(miss) == {TEST}
    assert miss in linked
    assert hit not in linked


def test_a_stored_graph_is_dropped_when_its_files_are_gone(tmp_path, monkeypatch):
    """Without the old text, nothing would show that `hit` was deleted from between the test and `miss`."""

    def reaching(name, code):
        repo = Repo(tmp_path / name)
        repo.commit(project("def miss(): ...\n" + code, "hit()"))
        store = SyntaxStore(Repository.open(repo.path))
        found = Reach(Suite(store.repo.tree("HEAD"), store)).tests_reaching(Symbol("src/shop/book.py", "miss"))
        assert not store.repo.lacks_objects
        return found

    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))
    assert reaching("one", "def hit(): miss()") == {TEST}
    for facts in (tmp_path / "cache").glob("facts-*"):
        facts.unlink()
    assert reaching("two", "") == set()
