"""The vertices that code reaches by using a name."""

import re

from auditor.project.layout import folder_of
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.discovery import modules_starting
from auditor.reach.protocols import SIGNALS
from auditor.reach.vertices import COMPUTED, Vertex, held
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Name
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str
from auditor.syntax.uses import CALL, Chain

_STATICMETHOD = Name("staticmethod")
_START_OF_NAME = re.compile(r"\w+_(?=$|[{%])").match


def targets(project: Project, path: str, chain: Chain) -> tuple[Vertex, ...]:
    """Everything that using a chain of names reaches at once."""
    return project.memo.recall((path, chain, "targets"), _targets, project, path, chain)


def entered(project: Project, symbol: Symbol) -> Vertex:
    """The vertex for using a symbol as a value."""
    if not symbol.qualname or project.kind(symbol) == "class":
        return held(symbol)
    return symbol


def attribute(name: str) -> str:
    """The vertex for an attribute. A computed one is known by its start, up to the first underscore."""
    if name.endswith("*"):
        return family(name) or COMPUTED
    return SIGNALS.get(name, name)


def family(name: str) -> str | None:
    """`visit_*` for `visit_Call`."""
    end = name.find("_", 1)
    return name[: end + 1] + "*" if end > 1 else None


def families_spelled(function: Definition) -> set[str]:
    """Those whose names it may build for `getattr`, as in `name = "visit_" + kind` or `"visit_{}".format(kind)`."""
    starts = (_START_OF_NAME(node.value) for node in walk(function.body) if type(node) is Str)
    return {found for start in starts if start and (found := family(start.group()))}


def is_static(method: Definition) -> bool:
    return _STATICMETHOD in method.decorators


def _targets(project: Project, path: str, chain: Chain) -> tuple[Vertex, ...]:
    first, *attributes = chain
    if first == COMPUTED:  # globals()
        return held(Symbol(path, "")), COMPUTED
    meanings = project.meanings(path, chain)
    found: set[Vertex] = set()
    if not meanings:
        found.update(map(attribute, attributes))
    for symbol, external, rest in meanings:
        if external:
            found.update(_external_targets(external))
        elif symbol:
            found.update(_internal_targets(project, symbol, rest))
            owner_chain = chain[: len(chain) - len(rest) - 1]
            if symbol.parent.qualname and owner_chain and _uses_its_class(project, symbol):
                found.update(targets(project, path, owner_chain))
    return tuple(found - {CALL})


def _external_targets(dotted: str) -> list[str]:
    parts = dotted.split(".")
    signals = [SIGNALS[part] for part in parts if part in SIGNALS]
    if CALL not in parts:
        return signals
    call = parts.index(CALL)
    # What a function returns could be ours. An instance of another library's class is not, but its attributes could be.
    calls_class = parts[call - 1][:1].isupper()
    first_unknown = call + 2 if calls_class else call + 1
    return [*signals, *map(attribute, parts[first_unknown:])]


def _internal_targets(project: Project, symbol: Symbol, rest: Chain) -> list[Vertex]:
    """`rest` holds the attributes and calls that follow the symbol."""
    found = [entered(project, symbol)]
    match rest:
        case (missing, *_) if not symbol.qualname:
            found.append(symbol.child("__getattr__"))
            if missing == "__path__":  # as given to pkgutil
                found += modules_starting(project, folder_of(symbol.path) + "/")
        case (call, name, *after) if call == CALL and project.kind(symbol) == "class":  # `Order().total`
            member = project.member(symbol, name)
            if member and not project.member(symbol, "__new__"):
                return [*found, entered(project, member), *map(attribute, after)]
    return [*found, *map(attribute, rest)]


def _uses_its_class(project: Project, member: Symbol) -> bool:
    """Whether using `Class.member` puts the class itself to use, unlike a constant or a static method."""
    if project.kind(member) == "function":
        return not any(map(is_static, project.definitions(member)))
    return bool(project.external_bases(member.parent))  # as with an enumeration
