"""Production symbols that a patch renamed or moved."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from typing import NamedTuple

from auditor.changes.similarity import content_of, is_distinctive, similarity
from auditor.project.bindings import right_hand_side
from auditor.project.mentions import names_in
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.queries import dotted
from auditor.syntax.uses import Chain

MIN_SIMILARITY = 0.5  # of a body that was edited as well as renamed
MAX_COMPARISONS = 2500

Defined = dict[Symbol, Definition]
PairingKey = Callable[[Symbol, Definition], Hashable]  # None leaves a definition out


def find_renames(base: Project, head: Project, changed: Set[str]) -> dict[Symbol, Symbol]:
    """From base to head. A pair is the same piece of code, which may have been edited too."""
    modules = [path for path in sorted(changed) if path.endswith(".py")]
    paths = [path for path in modules if not base.module(path).error and not head.module(path).error]
    before, after = defined_in(base, paths), defined_in(head, paths)
    gone = {symbol: found for symbol, found in before.items() if _has_left(found, after.get(symbol))}
    new = {symbol: found for symbol, found in after.items() if symbol not in before}
    if not gone or not new:
        return {}
    # The strongest evidence comes first. Each step takes its pairs out of `gone` and `new`.
    matcher = _Matcher(gone, new)
    matcher.pair_all((old, stands_for(head, old)) for old in list(gone))
    matcher.pair_by(_name_and_content)
    matcher.pair_by(_top_level_name)
    files = _destinations(matcher.pairs)  # These settle names that several files share.
    matcher.pair_all((old, Symbol(files[old.path], old.qualname)) for old in list(gone) if old.path in files)
    matcher.pair_by(matcher.home_and_content)
    matcher.pair_by(_top_level_content)
    if 0 < len(gone) * len(new) <= MAX_COMPARISONS:
        matcher.pair_similar(list(_swaps(base, head, paths)))
    matcher.pair_overrides()
    return matcher.pairs | _moved_modules(base, head, matcher.pairs)


def defined_in(project: Project, paths: Iterable[str]) -> Defined:
    """The production functions, classes and variables in some files."""
    return {
        Symbol(path, definition.qualname): definition
        for path in paths
        if path in project.tree.files and project.roles.is_audited(path)
        for definition in project.module(path).definitions()
        if definition.kind in ("function", "class", "variable")
    }


def stands_for(project: Project, symbol: Symbol) -> Symbol | None:
    """The definition that a name leads to, if the name is imported, inherited or an alias."""
    definitions = project.definitions(symbol)
    alias = _alias_of(definitions[-1]) if definitions else None
    match alias:
        case (name,) if symbol.parent.qualname and project.kind(sibling := symbol.parent.child(name)):
            return sibling
    meaning = project.resolve(symbol.path, alias or tuple(symbol.qualname.split(".")))
    if meaning.rest or meaning.symbol == symbol:
        return None
    return meaning.symbol


class _Swap(NamedTuple):
    """The names that one edited definition stopped and started using."""

    dropped: set[str]
    taken_up: set[str]


class _Matcher:
    def __init__(self, gone: Defined, new: Defined) -> None:
        self._gone = gone
        self._new = new
        self.pairs: dict[Symbol, Symbol] = {}

    def pair_all(self, candidates: Iterable[tuple[Symbol, Symbol | None]]) -> None:
        """Pair those that are still free and of one kind. A class's members go with it."""
        for old, new in candidates:
            if new and old in self._gone and new in self._new and self._gone[old].kind == self._new[new].kind:
                members = self._gone.pop(old).members
                del self._new[new]
                self.pairs[old] = new
                if members:
                    self.pair_all((old.child(name), new.child(name)) for name in members.bindings)

    def pair_by(self, key: PairingKey) -> None:
        """Pair those that share a key which nothing else on either side has."""
        olds, news = _unique_by(self._gone, key), _unique_by(self._new, key)
        self.pair_all((old, news.get(shared)) for shared, old in olds.items())

    def pair_similar(self, swaps: list[_Swap]) -> None:
        """Pair those that look alike, where other code swapped the one name for the other. The most alike go first."""
        scored = [
            (-similarity(was, now), old, new)
            for old, was in self._gone.items()
            for new, now in self._new.items()
            if was.kind == now.kind and self._could_become(old, new)
            if any(old.name in swap.dropped and new.name in swap.taken_up for swap in swaps)
        ]
        self.pair_all([(old, new) for negated, old, new in sorted(scored) if -negated >= MIN_SIMILARITY])

    def pair_overrides(self) -> None:
        """Pair the members that took the same new name as their namesake in another class."""
        new_names = {old.name: new.name for old, new in self.pairs.items() if old.parent.qualname}
        members = [old for old in self._gone if old.parent.qualname and old.name in new_names]
        self.pair_all((old, self._home(old).child(new_names[old.name])) for old in members)

    def home_and_content(self, symbol: Symbol, definition: Definition) -> Hashable:
        return (self._home(symbol), content_of(definition)) if is_distinctive(definition) else None

    def _home(self, symbol: Symbol) -> Symbol:
        """The class or module that holds a symbol, under its name at head."""
        return self.pairs.get(symbol.parent, symbol.parent)

    def _could_become(self, old: Symbol, new: Symbol) -> bool:
        are_top_level = not old.parent.qualname and not new.parent.qualname
        return are_top_level or self._home(old) == new.parent


def _name_and_content(symbol: Symbol, definition: Definition) -> Hashable:
    return symbol.qualname, content_of(definition)


def _top_level_name(symbol: Symbol, definition: Definition) -> Hashable:
    return None if symbol.parent.qualname else (symbol.qualname, definition.kind)


def _top_level_content(symbol: Symbol, definition: Definition) -> Hashable:
    return content_of(definition) if not symbol.parent.qualname and is_distinctive(definition) else None


def _unique_by(defined: Defined, key: PairingKey) -> dict[Hashable, Symbol]:
    keyed = [(key(symbol, definition), symbol) for symbol, definition in defined.items()]
    counts = Counter(value for value, _ in keyed)
    return {value: symbol for value, symbol in keyed if value is not None and counts[value] == 1}


def _has_left(before: Definition, after: Definition | None) -> bool:
    """Whether a definition is gone, or has only an alias in its place."""
    return after is None or (_alias_of(after) is not None and _alias_of(before) is None)


def _alias_of(definition: Definition) -> Chain | None:
    value = right_hand_side(definition)
    return dotted(value) if value else None


def _swaps(base: Project, head: Project, paths: list[str]) -> Iterator[_Swap]:
    for path in paths:
        earlier = {definition.qualname: definition for definition in base.module(path).definitions()}
        for definition in head.module(path).definitions():
            was = earlier.get(definition.qualname)
            if was and was.kind != "class" and was.node != definition.node:
                before, after = names_in(was), names_in(definition)
                yield _Swap(dropped=before - after, taken_up=after - before)


def _destinations(pairs: dict[Symbol, Symbol]) -> dict[str, str]:
    """The file that took most of each file's symbols."""
    moves = Counter((old.path, new.path) for old, new in pairs.items())
    return dict(move for move, _ in reversed(moves.most_common()))


def _moved_modules(base: Project, head: Project, pairs: dict[Symbol, Symbol]) -> dict[Symbol, Symbol]:
    return {
        Symbol(old, ""): Symbol(new, "")
        for old, new in _destinations(pairs).items()
        if old not in head.tree.files and new not in base.tree.files
    }
