"""Moving the graph from another revision, in memory or from the cache, gives what building it afresh does."""

from hypothesis import given, settings
from hypothesis import strategies as st
from random_projects import EDITS, VERSIONS

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.collect.suite_graph import SuiteGraph
from auditor.git.tree import REGULAR, Entry, Tree
from auditor.project.symbol import Symbol

SYMBOLS = [Symbol(f"shop/{name}.py", each) for name in "ab" for each in ("", "f", "g", "K", "K.m", "K.n", "K.__init__")]


def answers(reach):
    reach.build_whole_graph()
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
