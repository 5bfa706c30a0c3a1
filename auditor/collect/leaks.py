"""Which tests name a private symbol that the patch introduced, directly or through other test code."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import networkx as nx

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.mentions import chains_in, uses_by
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_target


class Leak(NamedTuple):
    private: str  # its dotted name
    site: Symbol  # the test code that spells it
    user: str | Symbol | None  # a test's id or a ledger's check. None if nothing uses the site
    way: tuple[Symbol, ...]  # from the user to the site


def find_leaks(suite: Suite, sites: dict[Symbol, set[str]], checks: Iterable[Symbol]) -> Iterator[Leak]:
    leaky = {site.path for site in sites}
    files = [path for path in suite.test_files if path in leaky or not leaky.isdisjoint(suite.support_files(path))]
    users: dict[str | Symbol, list[Symbol]] = {check: [check] for check in checks}
    users |= {test.id: _parts_of(suite, test) for path in files for test in suite.tests_in(path)}
    backward = _test_side_graph(suite.project, users).reverse()
    spelled_at: dict[str, list[Symbol]] = {}
    for site, names in sorted(sites.items()):
        for name in names:
            spelled_at.setdefault(name, []).append(site)
    for private, own in sorted(spelled_at.items()):
        backward_sites = [site for site in own if site in backward]
        ways = nx.multi_source_dijkstra_path(backward, backward_sites) if backward_sites else {}
        steps = {user: [at for at in ways[user][::-1] if isinstance(at, Symbol)] for user in ways if user in users}
        found = [Leak(private, way[-1], user, tuple(way)) for user, way in steps.items()]
        yield from found
        for site in {site.path: site for site in own if all(leak.site.path != site.path for leak in found)}.values():
            # An import that nothing uses still has to succeed for the tests beside it to run.
            is_run = not site.qualname or suite.project.kind(site) == "import"
            beside = [test.id for test in suite.tests_in(site.path)] if is_run and site.path in files else []
            yield from [Leak(private, site, user, (site,)) for user in beside] or [Leak(private, site, None, ())]


def _parts_of(suite: Suite, test: Test) -> list[Symbol]:
    own = [test.function] if test.function and test.kind != "doctest" else []
    return [
        *own,
        *test.classes,
        *(fixture.symbol for fixture in suite.fixtures_of(test)),
        Symbol(test.path, "pytestmark"),
    ]


def _test_side_graph(project: Project, users: dict[str | Symbol, list[Symbol]]) -> "nx.DiGraph[str | Symbol]":
    """Imports are vertices here, and production code is left out: calling public code leaks nothing."""
    graph: nx.DiGraph[str | Symbol] = nx.DiGraph()
    graph.add_edges_from((user, part) for user, parts in users.items() for part in parts)
    pending = [vertex for vertex in graph if isinstance(vertex, Symbol)]
    for symbol in pending:
        for used in sorted(set(_used_by(project, symbol))):
            if project.role(used.path) != "production":
                pending += [] if used in graph else [used]
                graph.add_edge(symbol, used)
    return graph


def _used_by(project: Project, symbol: Symbol) -> Iterator[Symbol]:
    path = symbol.path
    for definition in project.bindings(symbol):
        if definition.kind == "import":
            yield from _imported(project, path, import_target(definition.node).split("."))
        if symbol.parent.qualname:
            yield from filter(None, (project.member(symbol.parent, name) for name in uses_by(definition).own))
        if definition.members is not None:  # any method of a helper class may be called
            yield from (symbol.child(name) for name in definition.members.bindings if not _is_test(symbol, name))
        for root, *rest in chains_in(definition):
            yield Symbol(path, root)
            if found := project.resolve(path, (root, *rest)).symbol:
                yield found
            imports = (each.node for each in project.module(path).live(root) if each.kind == "import")
            for name in [root[1:]] if root[0] == ":" else map(import_target, imports):
                yield from _imported(project, path, [*name.split("."), *rest])


def _is_test(cls: Symbol, member: str) -> bool:
    return member.startswith("test") or "Test" in cls.name


def _imported(project: Project, path: str, parts: list[str]) -> Iterator[Symbol]:
    """The binding that a dotted name picks out in another module, with re-exports not followed."""
    files, left = project.locate(path, ".".join(parts))
    if files and left:
        yield Symbol(files[-1], left[0])
