"""Follows a dotted name through imports, re-exports, modules and classes to where it is defined."""

import builtins
from collections.abc import Callable
from itertools import filterfalse

from auditor.project.bindings import is_dead
from auditor.project.memo import binding
from auditor.project.revision import Revision
from auditor.project.stars import StarImports, star_module
from auditor.project.symbol import UNBOUND, Resolved, Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition, Within
from auditor.syntax.nodes import Import, ImportFrom
from auditor.syntax.uses import Chain

MAX_HOPS = 100  # of re-exports for one name
_BUILTINS = frozenset(dir(builtins))
_IN_HANDLER = Within("except")

FindMember = Callable[[Symbol, str], Symbol | None]  # where a class gets an attribute from


class NameResolver:
    def __init__(self, revision: Revision, find_member: FindMember) -> None:
        self._revision = revision
        self._stars = StarImports(revision)
        self._find_member = find_member

    def resolve(self, path: str, parts: Chain) -> Resolved:
        """The likeliest meaning of a chain at the end of a module."""
        meanings = self.meanings(path, parts)
        return meanings[0] if meanings else UNBOUND

    def meanings(self, path: str, parts: Chain) -> list[Resolved]:
        return self._revision.memo.recall((path, parts), self._meanings, path, parts)

    def resolve_before(self, path: str, parts: Chain, definition: Definition) -> Resolved:
        """The likeliest meaning of a chain just before one of a module's definitions."""
        meanings = self._search().name(path, parts, before=definition)
        return meanings[0] if meanings else UNBOUND

    def resolve_attributes(self, owner: Symbol, parts: Chain) -> Resolved:
        likeliest, *_ = self._search().attributes(owner, parts)
        return likeliest

    def _search(self) -> "_Search":
        return _Search(self._revision, self._stars, self._find_member)

    def _meanings(self, path: str, parts: Chain) -> list[Resolved]:
        first, attributes = parts[0], parts[1:]
        if not first.startswith(":"):
            return self._search().name(path, parts)
        dotted = first.removeprefix(":")
        module, _, name = dotted.rpartition(".")
        if dotted.startswith(".") and not module.strip("."):
            module += "."  # In "..name", the last dot is one of the leading dots.
        if module and name:
            return self._search().statement(path, ImportFrom(name, module, name), attributes)
        return self._search().imported(path, dotted, attributes)


class _Search:
    """The state of one question. Each method gives every meaning that the name may have, the likeliest first."""

    def __init__(self, revision: Revision, stars: StarImports, find_member: FindMember) -> None:
        self._revision = revision
        self._stars = stars
        self._find_member = find_member
        self._open: set[tuple[str, str]] = set()  # being looked up, so meeting one again is an import cycle
        self._absent: set[tuple[str, str]] = set()
        self._circular: set[tuple[str, str]] = set()  # absent, but imported in a cycle

    def name(self, path: str, parts: Chain, before: Definition | None = None) -> list[Resolved]:
        """A chain as seen at the end of a module, or just before one of its definitions."""
        if found := self._bound_in(path, parts, before):
            return found
        if parts[0] in _BUILTINS:
            return [_external("builtins", *parts)]
        stars = self._revision.module(path).bindings.get("*", [])
        sources = map(star_module, reversed(stars))
        return [_external(source, *parts) for source in sources if not self._revision.locate(path, source).files]

    def imported(self, path: str, dotted: str, attributes: Chain) -> list[Resolved]:
        found = self._revision.locate(path, dotted)
        if not found.files and attributes:  # perhaps a namespace package, whose attributes are modules
            dotted = ".".join((dotted.removesuffix("."), *attributes))
            attributes = ()
            found = self._revision.locate(path, dotted)
        if not found.files:
            return [_external(dotted)]
        return self.attributes(Symbol(found.innermost, ""), found.left + attributes)

    def statement(self, path: str, statement: Import | ImportFrom, attributes: Chain) -> list[Resolved]:
        """The name that an import statement binds. In `from a import b`, a's own `b` hides the module a.b."""
        if isinstance(statement, ImportFrom) and (source := self._revision.locate(path, statement.module).module):
            return self.attributes(Symbol(source, ""), (statement.name, *attributes))
        return self.imported(path, import_target(statement), attributes)

    def attributes(self, owner: Symbol, parts: Chain) -> list[Resolved]:
        if not parts:
            return [Resolved(owner, None, ())]
        if not owner.qualname:
            if found := self._bound_in(owner.path, parts) or self._in_submodule(owner.path, parts):
                return found
        elif self._revision.kind(owner) == "class" and (member := self._find_member(owner, parts[0])):
            return self.attributes(member, parts[1:])
        return [Resolved(owner, None, parts)]

    def _in_submodule(self, package: str, parts: Chain) -> list[Resolved]:
        if not package.endswith("/__init__.py"):
            return []
        for count in range(1, len(parts) + 1):  # Folders without __init__.py may lie between.
            module = self._revision.locate(package, "." + ".".join(parts[:count])).module
            if module and module != package:
                return self.attributes(Symbol(module, ""), parts[count:])
        return []

    def _bound_in(self, path: str, parts: Chain, before: Definition | None = None) -> list[Resolved]:
        """The meanings that a module's own statements give to a chain."""
        name = parts[0]
        key = path, name
        self._revision.memo.note(binding(path, name))
        if key in self._open or key in self._absent or len(self._open) > MAX_HOPS:
            return []
        self._open.add(key)
        likely: list[Resolved] = []
        fallbacks: list[Resolved] = []
        circular: list[Resolved] = []
        for definition in reversed(self._candidates(path, name, before)):
            meanings = self._through(path, definition, parts)
            # An import that comes round to the same name gets whatever an earlier statement bound.
            circular += filter(self._leads_back, meanings)
            meanings = list(filterfalse(self._leads_back, meanings))
            if _is_fallback(definition):
                fallbacks += meanings
            else:
                likely += meanings
            if (meanings or definition.kind == "deleted") and not definition.conditions:
                circular = []
                break
        self._open.remove(key)
        if not likely and not fallbacks:
            self._absent.add(key)
            if circular:
                self._circular.add(key)
        return list(dict.fromkeys(likely + circular[:1] + fallbacks))

    def _leads_back(self, meaning: Resolved) -> bool:
        """Whether it is a name that a module lacks only because of an import cycle."""
        symbol, _, rest = meaning
        if symbol is None or symbol.qualname or not rest:
            return False
        key = symbol.path, rest[0]
        return key in self._open or key in self._circular

    def _candidates(self, path: str, name: str, before: Definition | None) -> list[Definition]:
        """The bindings and star imports that may supply a name, in source order."""
        module = self._revision.module(path)
        named = module.bindings.get(name, [])
        stars = self._stars.supplying(path, name)
        candidates = named + stars
        if named and stars:
            candidates.sort(key=module.ordered.index)
        if before and before in candidates:
            return candidates[: candidates.index(before)]
        return candidates

    def _through(self, path: str, definition: Definition, parts: Chain) -> list[Resolved]:
        """The meanings of a chain whose first name is bound by `definition`."""
        if definition.kind == "deleted":
            return []
        if definition.kind != "import" or not isinstance(definition.node, (Import, ImportFrom)):
            return self.attributes(Symbol(path, definition.name), parts[1:])
        if definition.name != "*":
            return self.statement(path, definition.node, parts[1:])
        source = self._stars.source_of(path, definition)
        if not source:
            return []
        if self._stars.listed_names(source) is not None:
            return self.attributes(Symbol(source, ""), parts)
        if parts[0].startswith("_"):
            return []
        return self._bound_in(source, parts)


def _external(*parts: str) -> Resolved:
    return Resolved(None, ".".join(parts), ())


def _is_fallback(definition: Definition) -> bool:
    """Whether a binding is in an `except` block or in dead code, and so is not the usual one."""
    conditions = definition.conditions
    return bool(conditions) and (_IN_HANDLER in conditions or is_dead(conditions))
