"""Moving the graph from another revision, in memory or from the cache, gives what building it afresh does."""

from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st
from random_projects import EDITS

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.collect.suite_graph import SuiteGraph
from auditor.project.symbol import Symbol
from auditor.syntax.store import SyntaxStore

SYMBOLS = [Symbol(f"shop/{name}.py", each) for name in "ab" for each in ("", "f", "g", "K", "K.m", "K.n", "K.__init__")]


def answers(reach):
    reach.build_whole_graph()
    return {each: {test: reach.chain(test, each) for test in reach.tests_reaching(each)} for each in SYMBOLS}


@cache
def without_cache(repo):
    store = SyntaxStore(repo)
    store.cache.get = lambda kind, keys: {}
    store.cache.put = lambda kind, entries: None
    return store


@settings(max_examples=60)
@given(st.lists(EDITS, min_size=4, max_size=12))
def test_any_sequence_of_edits(stored, edits):
    store, forgetful = stored.store, without_cache(stored.store.repo)
    suite, graph = None, SuiteGraph()
    for count in range(1, len(edits) + 1):
        tree = stored.tree(edits[:count])
        suite = Suite(tree, store, suite)
        fresh = answers(Reach(Suite(tree, forgetful)))
        assert answers(Reach(suite, graph)) == fresh
        assert answers(Reach(Suite(tree, store))) == fresh
