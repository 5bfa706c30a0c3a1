"""Production symbols that a patch renamed or moved."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Set

from auditor.project.mentions import names_in
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import LITERALS, Node, dotted, walk

Defined = dict[Symbol, Definition]
MIN_LIKENESS = 0.5  # of a body that was edited as well as renamed
MAX_COMPARISONS = 2500


def find_renames(base: Project, head: Project, changed: Set[str]) -> dict[Symbol, Symbol]:
    """From base to head. A pair is the same piece of code, which may have been edited too."""
    paths = [path for path in sorted(changed) if path.endswith(".py")]
    paths = [path for path in paths if not base.module(path).error and not head.module(path).error]
    before, after = defined_in(base, paths), defined_in(head, paths)
    gone = {symbol: found for symbol, found in before.items() if _has_left(found, after.get(symbol))}
    new = {symbol: found for symbol, found in after.items() if symbol not in before}
    if not gone or not new:
        return {}
    matcher = _Matcher(gone, new)
    matcher.pair_all((old, stands_for(head, old)) for old in list(gone))
    matcher.pair_by(lambda symbol, found: (symbol.qualname, _content(found)))
    matcher.pair_by(lambda symbol, found: None if symbol.parent.qualname else (symbol.qualname, found.kind))
    files = _destinations(matcher.pairs)  # these settle names that several files share
    matcher.pair_all((old, Symbol(files[old.path], old.qualname)) for old in list(gone) if old.path in files)
    matcher.pair_by(lambda symbol, found: (matcher.home(symbol), _content(found)) if _is_telling(found) else None)
    matcher.pair_by(
        lambda symbol, found: _content(found) if _is_telling(found) and not symbol.parent.qualname else None
    )
    if gone and new and len(gone) * len(new) <= MAX_COMPARISONS:
        matcher.pair_all(_followed(base, head, paths, matcher))
    return matcher.pairs | _moved_modules(base, head, matcher.pairs)


def defined_in(project: Project, paths: Iterable[str]) -> Defined:
    """The production functions, classes and variables in some files."""
    return {
        Symbol(path, definition.qualname): definition
        for path in paths
        if path in project.tree.files and project.role(path) == "production"
        for definition in project.module(path).definitions()
        if definition.kind in ("function", "class", "variable")
    }


class _Matcher:
    def __init__(self, gone: Defined, new: Defined) -> None:
        self.gone, self.new = gone, new
        self.pairs: dict[Symbol, Symbol] = {}

    def home(self, symbol: Symbol) -> Symbol:
        return self.pairs.get(symbol.parent, symbol.parent)

    def pair_all(self, candidates: Iterable[tuple[Symbol, Symbol | None]]) -> None:
        for old, new in candidates:
            if new and old in self.gone and new in self.new and self.gone[old].kind == self.new[new].kind:
                members = self.gone.pop(old).members
                del self.new[new]
                self.pairs[old] = new
                self.pair_all((old.child(name), new.child(name)) for name in (members.bindings if members else ()))

    def pair_by(self, key: Callable[[Symbol, Definition], Hashable]) -> None:
        """Pair those that have a key to themselves on each side."""
        olds, news = _grouped(self.gone, key), _grouped(self.new, key)
        self.pair_all((old[0], news[at][0]) for at, old in olds.items() if len(old) == len(news.get(at, ())) == 1)


def _grouped(defined: Defined, key: Callable[[Symbol, Definition], Hashable]) -> dict[Hashable, list[Symbol]]:
    groups: dict[Hashable, list[Symbol]] = {}
    for symbol, definition in defined.items():
        if (at := key(symbol, definition)) is not None:
            groups.setdefault(at, []).append(symbol)
    return groups


def _has_left(before: Definition, after: Definition | None) -> bool:
    return after is None or (_alias_of(after) is not None and _alias_of(before) is None)


def _alias_of(definition: Definition) -> tuple[str, ...] | None:
    return dotted(definition.node[2]) if definition.node[0] == "assign" else None


def stands_for(project: Project, symbol: Symbol) -> Symbol | None:
    """The definition that a name leads to, if the name is imported, inherited or an alias."""
    definitions = project.definitions(symbol)
    alias = _alias_of(definitions[-1]) if definitions else None
    if alias and symbol.parent.qualname and len(alias) == 1 and project.kind(symbol.parent.child(alias[0])):
        return symbol.parent.child(alias[0])
    found = project.resolve(symbol.path, alias or tuple(symbol.qualname.split(".")))
    return None if found.rest or found.symbol == symbol else found.symbol


def _content(definition: Definition) -> Hashable:
    if definition.members is not None:
        return definition.meaning, tuple((member.name, _content(member)) for member in definition.members.ordered)
    return definition.meaning if definition.kind == "function" else definition.node[-1]


def _is_telling(definition: Definition) -> bool:
    """Whether equal content is evidence. Unrelated names are often bound to the same small value."""
    if definition.kind == "variable":
        value = definition.node[-1]
        return bool(value) and value[0] not in LITERALS and len(list(walk(value))) > 3
    return bool(definition.members.body if definition.members else definition.body)


def _followed(base: Project, head: Project, paths: list[str], matcher: _Matcher) -> list[tuple[Symbol, Symbol]]:
    """Pairs that look alike, where some other code stopped using the one name and started using the other."""
    swaps: list[tuple[set[str], set[str]]] = []
    for path in paths:
        earlier = {definition.qualname: definition for definition in base.module(path).definitions()}
        for definition in head.module(path).definitions():
            was = earlier.get(definition.qualname)
            if was and was.kind != "class" and was.node != definition.node:
                before, after = names_in(was), names_in(definition)
                swaps.append((before - after, after - before))
    scored = [
        (-_likeness(was, now), old, new)
        for old, was in matcher.gone.items()
        for new, now in matcher.new.items()
        if was.kind == now.kind
        and (matcher.home(old) == new.parent or not (old.parent.qualname or new.parent.qualname))
        if any(old.name in dropped and new.name in taken for dropped, taken in swaps)
    ]
    return [(old, new) for score, old, new in sorted(scored) if -score >= MIN_LIKENESS]


def _likeness(one: Definition, other: Definition) -> float:
    ours, theirs = _words(one), _words(other)
    return (ours & theirs).total() / (ours | theirs).total() if ours or theirs else 1.0


def _words(definition: Definition) -> Counter[object]:
    if definition.members is not None:
        return sum(map(_words, definition.members.ordered), Counter())
    nodes: Node = definition.node[2] + definition.body if definition.kind == "function" else definition.node[-1] or ()
    return Counter(part for node in walk(nodes) for part in node if type(part) is not tuple)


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
