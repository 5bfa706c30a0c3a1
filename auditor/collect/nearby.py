"""The tests around a piece of code, found outwards from it without reading the rest of the suite."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import islice

from auditor.collect.collector import Test
from auditor.collect.starts import links_of_test
from auditor.collect.suite import Suite
from auditor.project.layout import file_name, module_stem
from auditor.project.symbol import Symbol
from auditor.reach.callers import Callers, likest_first, words_of_path
from auditor.reach.vertices import QUOTE, Access, Links, Vertex

_NAMESAKES = 2  # test files named after a module


class Neighbourhood:
    def __init__(self, suite: Suite, goals: Sequence[Symbol], edited: Set[str]) -> None:
        """The `edited` files have been parsed already, and are likely to bear on the goals."""
        self._suite = suite
        own = [goal.path for goal in goals]
        home = [*own, *(test_file for path in own for test_file in _named_after(suite, path)), *sorted(edited)]
        python = suite.project.layout.python
        self._callers = Callers(suite.project, goals, [path for path in dict.fromkeys(home) if path in python])
        self._at_home = len(self._callers.symbols)
        self._holders = {goal.parent for goal in goals if goal.parent.qualname}

    @cached_property
    def closest(self) -> list[str]:
        """The tests that lead to the goals, name by name, within their own and their tests' files."""
        symbols = islice(self._callers.symbols, self._at_home)
        return list(dict.fromkeys(test.id for symbol in symbols for test in self._tests_of(symbol)))

    def outwards(self) -> Iterator[str]:
        """Those that do so through other files, nearest first. A test may come more than once."""
        seen = self._at_home
        while seen < len(self._callers.symbols) or self._callers.widen():
            found = list(islice(self._callers.symbols, seen, None))
            seen += len(found)
            yield from (test.id for symbol in found for test in self._tests_of(symbol))

    @cached_property
    def every_candidate(self) -> list[Test] | None:
        """No other test can reach the goals. None if that takes the whole name graph to tell."""
        suite = self._suite
        if not self._callers.is_complete or any(each.get("usefixtures") for each in suite.layout.all_settings.values()):
            return None
        shared = {*suite.layout.conftests, *suite.plugins}  # Their fixtures are asked for by name.
        holders = {each.path for each in self._callers.symbols if suite.project.role(each.path) != "production"}
        files = {*suite.files_resting_on(holders - shared), *self._with_doctests()}
        tests = (test for path in sorted(files) for test in suite.tests_in(path))
        return [test for test in tests if not self.rules_out(links_of_test(suite, test))]

    def rules_out(self, start: Links) -> bool:
        """Whether code with these links plainly can't reach the goals."""
        vertices = (*start.edges, *(target for _, target in start.gates))
        if any(map(self._may_lead, vertices)):  # That is often plain before the search has gone far.
            return False
        return self._callers.is_complete and not any(map(self._may_lead, vertices))

    def rank(self, vertex: Vertex) -> int:
        """For a walk towards the goals. Imports come last, since each leads to many more."""
        if isinstance(vertex, str):
            return 0
        symbol = vertex.symbol if isinstance(vertex, Access) else vertex
        if symbol in self._callers.symbols or symbol in self._holders:
            return 0
        if not symbol.qualname and vertex is symbol:
            return 3
        return 1 if self._callers.is_home(symbol.path) or symbol.path in self._suite.project.roles.named_aside else 2

    def _may_lead(self, vertex: Vertex) -> bool:
        names, symbols = self._callers.names, self._callers.symbols
        if isinstance(vertex, str):
            return vertex.removeprefix(QUOTE) in names
        if isinstance(vertex, Access) and vertex.kind == "doctest":
            return any(name in vertex.name for name in names)
        symbol = vertex.symbol if isinstance(vertex, Access) else vertex
        return symbol in symbols or symbol.parent in symbols

    def _tests_of(self, symbol: Symbol) -> Sequence[Test]:
        return self._suite.tests_of(symbol) if symbol.path in self._suite.project.roles.named_aside else ()

    def _with_doctests(self) -> Iterator[str]:
        suite = self._suite
        spelling = suite.project.files_spelling(self._callers.names)
        for path in suite.test_files:
            may_spell = path in spelling or not path.endswith(".py")
            if may_spell and any(search.holds_doctests(path) for search in suite.layout.runs_over(path)):
                yield path


def _named_after(suite: Suite, path: str) -> list[str]:
    words = words_of_path(module_stem(path))
    stem = module_stem(path).strip("_").lower()
    named = [each for each in suite.test_files if stem in each.lower() and words <= words_of_path(file_name(each))]
    return likest_first(named, path)[:_NAMESAKES]
