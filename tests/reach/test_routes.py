from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from auditor.reach.routes import Routes

SIZE = 7
vertices = st.integers(0, SIZE - 1)


def by_number(vertex):
    return vertex, ()


def test_ties_follow_the_given_order():
    edges = {0: [2, 1], 1: [3], 2: [3], 3: []}
    assert Routes(0, edges.get).to({3}, by_number) == [0, 1, 3]
    assert Routes(0, edges.get).to({3}, lambda vertex: by_number(-vertex)) == [0, 2, 3]


@given(st.lists(st.sets(vertices, max_size=3), min_size=SIZE, max_size=SIZE), st.lists(vertices, min_size=1))
def test_each_route_is_a_shortest_one(edges, goals):
    within = [{0}]  # by the number of steps allowed
    for _ in range(SIZE):
        within.append(within[-1].union(*(edges[vertex] for vertex in within[-1])))
    routes = Routes(0, edges.__getitem__)
    for goal in goals:
        route = routes.to({goal}, by_number)
        if goal not in within[-1]:
            assert route == []
            continue
        assert (route[0], route[-1]) == (0, goal)
        assert all(target in edges[source] for source, target in pairwise(route))
        assert len(route) - 1 == min(steps for steps, reached in enumerate(within) if goal in reached)
