"""Follows a dotted name through imports, re-exports, modules and classes to where it is defined."""

import builtins
from typing import TYPE_CHECKING

from auditor.project.bindings import is_dead
from auditor.project.memo import binding
from auditor.project.stars import listed_names, source_of
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Node
from auditor.syntax.use_scopes import Chain

if TYPE_CHECKING:
    from auditor.project.project import Project

_BUILTINS = frozenset(dir(builtins))
MAX_HOPS = 100  # of re-exports for one name


class Lookup:
    """One question. Each method gives every meaning that the name may have, the likeliest first."""

    def __init__(self, project: "Project") -> None:
        self.project = project
        self._open: set[tuple[str, str]] = set()  # being looked up, so meeting one again is an import cycle
        self._absent: set[tuple[str, str]] = set()

    def name(self, path: str, parts: Chain, before: Definition | None = None) -> list[Resolved]:
        """A chain as seen at the end of a module, or just before one of its definitions."""
        if found := self._bound(path, parts, before):
            return found
        if parts[0] in _BUILTINS:
            return [Resolved(None, ".".join(("builtins", *parts)), ())]
        stars = (star.node[2] for star in reversed(self.project.module(path).bindings.get("*", ())))
        outside = (source for source in stars if not self.project.locate(path, source)[0])
        return [Resolved(None, ".".join((source, *parts)), ()) for source in outside]

    def imported(self, path: str, dotted: str, attributes: Chain = ()) -> list[Resolved]:
        files, left = self.project.locate(path, dotted)
        if not files and attributes:  # perhaps a namespace package, whose attributes are modules
            whole = dotted + ("" if dotted.endswith(".") else ".") + ".".join(attributes)
            files, left = self.project.locate(path, whole)
            dotted, attributes = whole, ()
        if not files:
            return [Resolved(None, dotted, ())]
        return self.attributes(Symbol(files[-1], ""), left + attributes)

    def statement(self, path: str, node: Node, attributes: Chain) -> list[Resolved]:
        """The name that an import statement binds. In `from a import b`, a's own `b` hides the module a.b."""
        if node[0] == "from":
            files, left = self.project.locate(path, node[2])
            if files and not left:
                return self.attributes(Symbol(files[-1], ""), (node[3], *attributes))
        return self.imported(path, import_target(node), attributes)

    def attributes(self, owner: Symbol, parts: Chain) -> list[Resolved]:
        if not parts:
            return [Resolved(owner, None, ())]
        if owner.qualname:
            member = self.project.member(owner, parts[0]) if self.project.kind(owner) == "class" else None
            return self.attributes(member, parts[1:]) if member else [Resolved(owner, None, parts)]
        if found := self._bound(owner.path, parts):
            return found
        if owner.path.endswith("/__init__.py"):
            for count in range(1, len(parts) + 1):  # folders without __init__.py may lie between
                files, left = self.project.locate(owner.path, "." + ".".join(parts[:count]))
                if not left and files[-1] != owner.path:
                    return self.attributes(Symbol(files[-1], ""), parts[count:])
        return [Resolved(owner, None, parts)]

    def _bound(self, path: str, parts: Chain, before: Definition | None = None) -> list[Resolved]:
        key = (path, parts[0])
        self.project.memo.note(binding(*key))
        if key in self._open or key in self._absent or len(self._open) > MAX_HOPS:
            return []
        self._open.add(key)
        found: list[Resolved] = []
        fallbacks: list[Resolved] = []
        for bound in reversed(_candidates(self.project, path, parts[0], before)):
            meanings = self._meanings(path, bound, parts)
            (fallbacks if _is_fallback(bound) else found).extend(meanings)
            if (meanings or bound.kind == "deleted") and not bound.conditions:
                break
        self._open.remove(key)
        if not found and not fallbacks:
            self._absent.add(key)
        return list(dict.fromkeys(found + fallbacks))

    def _meanings(self, path: str, bound: Definition, parts: Chain) -> list[Resolved]:
        if bound.kind == "deleted":
            return []
        if bound.kind != "import":
            return self.attributes(Symbol(path, bound.name), parts[1:])
        if bound.name != "*":
            return self.statement(path, bound.node, parts[1:])
        source = source_of(self.project, path, bound)
        if source is None:
            return []
        if listed_names(self.project, source) is None:
            return [] if parts[0].startswith("_") else self._bound(source, parts)
        return self.attributes(Symbol(source, ""), parts)


def _candidates(project: "Project", path: str, name: str, before: Definition | None) -> list[Definition]:
    """The bindings and star imports that may supply a name, in source order."""
    module = project.module(path)
    named, stars = module.bindings.get(name, []), project.stars.supplying(path, name)
    found = sorted(named + stars, key=module.ordered.index) if named and stars else named or stars
    return found[: found.index(before)] if before and before in found else found


def _is_fallback(bound: Definition) -> bool:
    return bool(bound.conditions) and (("within", "except") in bound.conditions or is_dead(bound.conditions))
