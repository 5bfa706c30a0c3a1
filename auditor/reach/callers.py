"""The code that may lead to some symbols, found by searching backwards from their names."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, cached_property

from auditor.project.project import Project
from auditor.project.spelling import Site, sites_spelling
from auditor.project.symbol import Symbol
from auditor.reach import ways_in
from auditor.reach.targets import family
from auditor.reach.ways_in import WaysIn
from auditor.syntax.nodes import Import, ImportFrom

# The most text to parse beyond the home files, in bytes.
_FOR_ONE_NAME = 300_000
_IN_ALL = 900_000
_MAX_NAMES = 60  # looked for beyond the home files, other than those of tests
_LOOKUPS = ("getattr", "globals")
_COMPUTED_LOOKUP = re.compile(rb"""getattr\((?![\w.]+,\s*["']\w+["']\s*[,)])|globals\(""")
_START_OF_NAME = rb"""%s(?<=["']%s)(?:(?:\w*_)?["']|\w*(?:[{%%]|["']\s*\+))"""


class Callers:
    """It looks in a few home files first, and goes no further than it is asked to."""

    def __init__(self, project: Project, goals: Sequence[Symbol], home: Sequence[str]) -> None:
        self._project = project
        self._home = home
        self._centre = " ".join(goal.path for goal in goals)
        self.symbols: dict[Symbol, None] = {}  # nearest first
        self.names: set[str] = set()
        self._for_home: deque[str] = deque()  # names yet to be looked for there
        self._for_others: deque[str] = deque()
        self._test_names: list[str] = []
        self._read_first = frozenset(home)
        self._read = set(home)
        self._allowance = _IN_ALL
        self._is_open = False
        self._steps = self._search_others()
        for goal in goals:
            self._add_symbol(goal)
        self._search_home()

    def is_home(self, path: str) -> bool:
        return path in self._read_first

    def widen(self) -> bool:
        """Look in one more file. False if there is none left, or the limits allow none."""
        return next(self._steps, False)

    @cached_property
    def is_complete(self) -> bool:
        """Whether nothing but `symbols` can lead to the goals. It widens the search as far as that may yet be so."""
        while not self._is_open and self.widen():
            pass
        if self._is_open:
            return False
        by_name = (each for each in self.symbols if each.parent.qualname and each.parent not in self.symbols)
        return not any(self._has_other_ways_in(member) for member in by_name)

    def _has_other_ways_in(self, member: Symbol) -> bool:
        is_test = member.name.startswith("test") and self._project.role(member.path) == "test"
        return not is_test and ways_in.is_used_unasked(self._project, member)

    def _search_home(self) -> None:
        while self._for_home:
            name = self._for_home.popleft()
            for path in self._home:
                self._look_in(path, name)

    def _search_others(self) -> Iterator[bool]:
        """Tests seldom call each other, so their names matter only to a search that may yet be complete."""
        allowance = _MAX_NAMES
        while self._for_others or (self._test_names and not self._is_open):
            if not self._for_others:
                yield from self._search_for(self._test_names.pop(), searched=frozenset())
            elif allowance:
                allowance -= 1
                yield from self._search_for(self._for_others.popleft(), searched=self._read_first)
            else:
                self._is_open = True
                return

    def _search_for(self, name: str, searched: Set[str]) -> Iterator[bool]:
        for words, paths in (
            ((name,), self._project.files_spelling([name]) - searched),
            (_LOOKUPS, self._computing(name)),
        ):
            for path in self._affordable(paths):
                for word in words:
                    self._look_in(path, word)
                self._search_home()
                yield True

    def _computing(self, name: str) -> set[str]:
        """The files that may work out a name from its start, as `getattr(self, f"visit_{kind}")` does."""
        start = family(name)
        if start is None or start in self.names:
            return set()
        self.names.add(start)
        project = self._project
        computing = project.files_matching(_COMPUTED_LOOKUP, project.files_spelling(_LOOKUPS))
        prefix = re.escape(start.removesuffix("*")).encode()
        return project.files_matching(re.compile(_START_OF_NAME % (prefix, prefix)), computing)

    def _affordable(self, paths: Set[str]) -> Iterator[str]:
        """As many as the limits allow, led by those whose paths are most like a goal's."""
        allowance = _FOR_ONE_NAME
        for path in likest_first(paths, self._centre):
            size = 0 if path in self._read else self._project.size_of(path)
            if size > min(allowance, self._allowance):
                self._is_open = True
                continue
            allowance -= size
            self._allowance -= size
            self._read.add(path)
            yield path

    def _look_in(self, path: str, name: str) -> None:
        for site in sites_spelling(self._project.module(path), name):
            self._add_site(path, site, name)

    def _add_site(self, path: str, site: Site, name: str) -> None:
        statement = site.statement
        if isinstance(statement, (Import, ImportFrom)) and "." not in site.qualname:
            if isinstance(statement, ImportFrom) and statement.name == name:  # perhaps under another name
                self._add(WaysIn(names=(statement.bound_name,)))
        elif site.qualname == "__all__":  # Its strings lead nowhere.
            return
        elif site.qualname:
            self._add_symbol(Symbol(path, site.qualname))
        else:
            self._add(ways_in.of_statement(self._project, path, site.statement, site.conditions))

    def _add_symbol(self, symbol: Symbol) -> None:
        if symbol not in self.symbols:
            self.symbols[symbol] = None
            self._add(ways_in.of_symbol(self._project, symbol))

    def _add(self, ways: WaysIn) -> None:
        self._is_open |= ways.is_open
        for name in ways.names:
            if name not in self.names:
                self.names.add(name)
                if name.startswith("test"):
                    self._test_names.append(name)
                else:
                    self._for_home.append(name)
                    self._for_others.append(name)
        for symbol in ways.symbols:
            self._add_symbol(symbol)


def likest_first(paths: Iterable[str], other: str) -> list[str]:
    """Those that share the most words with another path come first, and of those, the ones with the fewest others."""
    words = words_of_path(other)
    return sorted(paths, key=lambda path: (-len(words_of_path(path) & words), len(words_of_path(path)), path))


@cache
def words_of_path(path: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z0-9]+", path.lower()))
