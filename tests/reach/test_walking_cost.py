"""Walks from single tests give way to the whole graph once they have cost as much."""

from auditor.collect.reach import Reach
from auditor.collect.suite import Suite
from auditor.git.repository import Repository
from auditor.project.symbol import Symbol
from auditor.syntax.store import SyntaxStore

LENGTH = 100
CHAIN = "".join(f"def step_{number}():\n    return step_{number + 1}()\n" for number in range(LENGTH))
TESTS = "".join(f"def test_{number}():\n    assert step_0()\n" for number in range(30))


def test_many_long_walks_build_the_whole_graph(repo):
    repo.commit(
        {
            "chain.py": f"{CHAIN}def step_{LENGTH}():\n    return 1\n",
            "tests/test_chain.py": f"from chain import step_0\n{TESTS}",
        }
    )
    repository = Repository.open(repo.path)
    suite = Suite(repository.tree("HEAD"), SyntaxStore(repository))
    reach = Reach(suite)
    reaching = reach.tests_reaching(Symbol("chain.py", f"step_{LENGTH}"))

    assert "tests/test_chain.py::test_0" in reaching
    assert not reach.graph.is_of(suite)
    assert all(test in reaching for test in suite.tests)
    assert reach.graph.is_of(suite)
