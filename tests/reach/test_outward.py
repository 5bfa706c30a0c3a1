"""Walking from one test, and searching backwards from the code, give the answers of the whole suite's graph."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_projects import EDITS
from reach_cases import CASES, PAIR, TEST, project

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol


def assert_agreement(suite):
    whole, outward = Reach(suite), Reach(suite)
    whole.build_whole_graph()
    for path in suite.project.modules("production"):
        for definition in suite.project.module(path).definitions():
            symbol = Symbol(path, definition.qualname)
            if definition.kind == "import":
                continue
            wanted = set(whole.tests_reaching(symbol))
            assert {test for test in suite.tests if test in outward.tests_reaching(symbol)} == wanted, symbol
            candidates = outward.around(symbol).every_candidate
            assert candidates is None or wanted <= {test.id for test in candidates}, symbol


@pytest.mark.parametrize("name", CASES)
def test_every_way_of_reaching_code(suite_of, name):
    assert_agreement(suite_of(CASES[name]))


@settings(max_examples=150)
@given(st.lists(EDITS, min_size=4, max_size=12))
def test_any_project(stored, edits):
    assert_agreement(Suite(stored.tree(edits), stored.store))


def test_code_that_only_names_lead_to_needs_no_whole_graph(suite_of):
    reach = Reach(suite_of(project(PAIR, "hit()")))
    hit, miss = (Symbol("src/shop/book.py", name) for name in ("hit", "miss"))
    assert (set(reach.tests_reaching(hit)), set(reach.tests_reaching(miss))) == ({TEST}, set())
    assert not reach.graph.is_of(reach.suite)
