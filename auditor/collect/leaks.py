"""Which tests name a private symbol that the patch introduced, directly or through other test code."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.mentions import chains_in, uses_by
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.nodes import Import, ImportFrom
from auditor.syntax.uses import Chain

User = str | Symbol  # a test's id, or a piece of test code
Way = tuple[Symbol, ...]  # each uses the next


class PrivateLeak(NamedTuple):
    private: str  # its dotted name
    site: Symbol  # the test code that spells it
    user: User | None  # a test's id or a ledger's check. None if nothing uses the site
    way: Way  # from the user to the site


def find_leaks(suite: Suite, sites: dict[Symbol, set[str]], checks: Iterable[Symbol]) -> Iterator[PrivateLeak]:
    """`sites` has the private names that each piece of test code spells. `checks` are those of the ledgers."""
    leaky = {site.path for site in sites}
    files = suite.files_resting_on(leaky)
    roots: dict[User, list[Symbol]] = {check: [check] for check in checks}
    roots |= {test.id: _parts_of(suite, test) for path in files for test in suite.tests_in(path)}
    users = _reverse(_uses_graph(suite.project, roots))

    sites_by_name: dict[str, list[Symbol]] = {}
    for site, names in sorted(sites.items()):
        for name in names:
            sites_by_name.setdefault(name, []).append(site)

    for private, own_sites in sorted(sites_by_name.items()):
        ways = _shortest_ways(users, own_sites)
        leaks = [PrivateLeak(private, way[-1], user, way) for user, way in ways.items() if user in roots]
        yield from leaks
        reported = {leak.site.path for leak in leaks}
        one_per_other_file = {site.path: site for site in own_sites if site.path not in reported}
        for site in one_per_other_file.values():
            yield from _leaks_of_unused(suite, private, site, is_in_test_file=site.path in files)


def _leaks_of_unused(suite: Suite, private: str, site: Symbol, is_in_test_file: bool) -> list[PrivateLeak]:
    """An import that nothing uses still has to succeed for the tests beside it to run."""
    runs_on_import = not site.qualname or suite.project.kind(site) == "import"
    if runs_on_import and is_in_test_file and (tests := suite.tests_in(site.path)):
        return [PrivateLeak(private, site, test.id, (site,)) for test in tests]
    return [PrivateLeak(private, site, None, ())]


def _parts_of(suite: Suite, test: Test) -> list[Symbol]:
    own = [test.function] if test.function and test.kind != "doctest" else []
    fixtures = [fixture.symbol for fixture in suite.fixtures_of(test)]
    return [*own, *test.classes, *fixtures, Symbol(test.path, "pytestmark")]


def _uses_graph(project: Project, roots: dict[User, list[Symbol]]) -> dict[User, list[Symbol]]:
    """What each root uses, and so on. Imports are vertices. Production code isn't: calling it leaks nothing."""
    graph: dict[User, list[Symbol]] = {}
    for root, parts in roots.items():
        graph.setdefault(root, []).extend(parts)
        for part in parts:
            graph.setdefault(part, [])
    pending = [vertex for vertex in graph if isinstance(vertex, Symbol)]
    for symbol in pending:
        for used in sorted(set(_used_by(project, symbol))):
            if project.role(used.path) == "production":
                continue
            graph[symbol].append(used)
            if used not in graph:
                graph[used] = []
                pending.append(used)
    return graph


def _reverse(graph: dict[User, list[Symbol]]) -> dict[User, list[User]]:
    users: dict[User, list[User]] = {}
    for user, used in graph.items():
        for symbol in used:
            users.setdefault(symbol, []).append(user)
    return users


def _shortest_ways(users: dict[User, list[User]], sites: list[Symbol]) -> dict[User, Way]:
    """The way to the nearest site from everything that leads to one, by breadth-first search."""
    ways: dict[User, Way] = {site: (site,) for site in sites}
    queue = list(ways)
    for used in queue:
        for user in users.get(used, ()):
            if user not in ways:
                ways[user] = (user, *ways[used]) if isinstance(user, Symbol) else ways[used]
                queue.append(user)
    return ways


def _used_by(project: Project, symbol: Symbol) -> Iterator[Symbol]:
    for definition in project.bindings(symbol):
        if isinstance(definition.node, (Import, ImportFrom)):
            yield from _imported(project, symbol.path, import_target(definition.node))
        if symbol.parent.qualname:
            yield from filter(None, (project.member(symbol.parent, name) for name in uses_by(definition).own))
        if definition.members is not None:  # Any method of a helper class may be called.
            yield from (symbol.child(name) for name in definition.members.bindings if not _is_test(symbol, name))
        for chain in chains_in(definition):
            yield from _named_by(project, symbol.path, chain)


def _named_by(project: Project, path: str, chain: Chain) -> Iterator[Symbol]:
    """A chain's first name, what it finally means, and the binding in the module that it is imported from."""
    first, *attributes = chain
    yield Symbol(path, first)
    if meaning := project.resolve(path, chain).symbol:
        yield meaning
    if first.startswith(":"):  # imported inside the function
        sources = [first.removeprefix(":")]
    else:
        statements = [binding.node for binding in project.module(path).live(first)]
        sources = [import_target(each) for each in statements if isinstance(each, (Import, ImportFrom))]
    for source in sources:
        yield from _imported(project, path, ".".join((source, *attributes)))


def _is_test(cls: Symbol, member: str) -> bool:
    return member.startswith("test") or "Test" in cls.name


def _imported(project: Project, path: str, dotted: str) -> Iterator[Symbol]:
    """The binding that a dotted name picks out in another module, with re-exports not followed."""
    match project.locate(path, dotted):
        case ([*_, module], [name, *_]):
            yield Symbol(module, name)
