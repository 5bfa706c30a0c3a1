"""Imports and module-level names that lead nowhere."""

import builtins
import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from auditor.changes.dangling.model import REMOVED, UNDEFINED, Dangling
from auditor.changes.dangling.sites import Piece, Site
from auditor.project.bindings import is_dead
from auditor.project.layout import folder_of, join
from auditor.project.project import Project
from auditor.project.stars import star_module
from auditor.project.symbol import Resolved, Symbol, is_dunder
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.nodes import Assign, Display, Import, ImportFrom, Name
from auditor.syntax.queries import final_name
from auditor.syntax.tree import Str
from auditor.syntax.uses import CALL, Chain
from auditor.syntax.words import words_in

# With those of other platforms and newer Pythons, and those that gettext and IPython install.
_BUILTINS = frozenset({*dir(builtins), "WindowsError", "PythonFinalizationError", "frozendict", "_", "get_ipython"})
_BINDS_UNSEEN = frozenset({"__getattr__", "globals", "exec", "__path__", "lazy_loader", "apipkg"})
_GUARDS = frozenset({"hasattr", "version_info"})
_MADE_BY_A_BUILD = re.compile(r"_*version_*|.+_pb2(_grpc)?").fullmatch


class _Gap(NamedTuple):
    module: str  # the path of the module that lacks the name; "" for a missing top-level module
    name: str


def in_modules(base: Project, head: Project, piece: Piece) -> Iterator[Dangling]:
    """Whether the base had the same fault is left to the caller."""
    path = piece.symbol.path
    for site in piece.imports:
        if found := _broken_import(base, head, piece, site):
            yield found
    own_names = piece.scope.bindings if piece.holder.qualname else {}
    outer, inner = piece.outer_uses, piece.uses
    for chain in dict.fromkeys((*outer.names, *inner.names, *inner.types, *inner.stores)):
        spelled = tuple(takewhile(lambda part: "*" not in part and part != CALL, chain))
        if not spelled or spelled[0] in own_names or not (gap := _gap_in_chain(head, path, spelled)):
            continue
        if gap.name == spelled[0] and piece.binds(gap.name):
            continue
        reading = next((each for each in piece.sites if _reads(each, gap.name)), None)
        if reading and (found := _judge(base, head, piece, reading, gap)):
            yield found
    yield from _unbound_exports(base, head, piece)


def missing_name(project: Project, path: str, dotted: str) -> bool:
    """Whether a dotted name leads to a module of the repository that lacks its next part."""
    return _gap_in(project, project.resolve_import(path, dotted)) is not None


def _broken_import(base: Project, head: Project, piece: Piece, site: Site) -> Dangling | None:
    assert isinstance(site.node, (Import, ImportFrom))
    path, dotted = piece.symbol.path, import_loaded(site.node).removesuffix("*")
    dotted = dotted.removesuffix(".") if dotted.strip(".") else dotted
    gap = _gap_in(head, head.resolve_import(path, dotted))
    if gap is None and not head.locate(path, dotted).files and (was := base.locate(path, dotted).files):
        first, _, _ = dotted.partition(".")
        if first not in sys.stdlib_module_names and was[0] not in head.tree.files:
            name = base.layout.module_name(was[0])
            return Dangling(piece.symbol, name, REMOVED, not site.is_tried, site.statement, name.rpartition(".")[-1])
    if gap is None and _went_with_initialiser(base, head, path, dotted):
        _, _, name = dotted.rpartition(".")
        return Dangling(piece.symbol, dotted.lstrip("."), REMOVED, not site.is_tried, site.statement, name)
    return _judge(base, head, piece, site, gap) if gap else None


def _went_with_initialiser(base: Project, head: Project, path: str, dotted: str) -> bool:
    """A folder can be imported without its `__init__.py`, but lacks the names that were bound there."""
    was, now = base.locate(path, dotted), head.locate(path, dotted)
    is_deleted = was.innermost.endswith("/__init__.py") and was.innermost not in head.tree.files
    meaning = head.resolve_import(path, dotted)
    is_defined = meaning.symbol is not None and meaning.symbol.path.endswith(".py") and not meaning.rest
    return is_deleted and bool(was.left and now.left) and not is_defined


def _gap_in_chain(project: Project, path: str, chain: Chain) -> _Gap | None:
    first = chain[0]
    if not first.startswith(":") and first not in _BUILTINS:
        bindings = project.module(path).bindings.get(first)
        is_for_types_only = bindings and all(is_dead(each.conditions) for each in bindings)
        if is_for_types_only or (not bindings and not project.meanings(path, (first,))):
            return None if _may_bind(project, path, first) else _Gap(path, first)
    gaps = {_gap_in(project, meaning) for meaning in project.meanings(path, chain)}
    return gaps.pop() if len(gaps) == 1 else None


def _gap_in(project: Project, meaning: Resolved) -> _Gap | None:
    symbol, _, rest = meaning
    if symbol is None or symbol.qualname or not rest or _may_bind(project, symbol.path, rest[0]):
        return None
    return _Gap(symbol.path, rest[0])


def _may_bind(project: Project, path: str, name: str) -> bool:
    """Whether a module may get a name in a way that its own statements don't show."""
    module = project.module(path)
    if not path.endswith(".py") or module.error or (is_dunder(name) and name != "__version__"):
        return True
    if not module.words.isdisjoint(_BINDS_UNSEEN) or ("modules" in module.words and "__name__" in module.words):
        return True
    if any(each.kind != "import" and not is_dead(each.conditions) for each in module.bindings.get(name, ())):
        return True
    if "*" in module.bindings and any(_has_unknown_star(project, each) for each in (path, *project.imports(path))):
        return True
    beside = join(folder_of(path), name)
    if path.endswith("__init__.py") and (project.tree.under(beside) or f"{beside}.pyi" in project.tree.files):
        return True
    # The syntax tree leaves out type parameters, and a function or an expression can bind a global too.
    word = re.escape(name)
    binding = rf"\bglobal\b[^\n]*\b{word}\b|\b{word}\s*:=|\b(def|class|type) \w+\[[^()]*\b{word}\b"
    return name in module.words and re.search(binding, project.text(path)) is not None


def _has_unknown_star(project: Project, path: str) -> bool:
    sources = (project.locate(path, star_module(star)).module for star in project.module(path).bindings.get("*", ()))
    return any(not each.endswith(".py") or not project.module(each).words.isdisjoint(_BINDS_UNSEEN) for each in sources)


def _reads(site: Site, name: str) -> bool:
    is_target = isinstance(site.statement, Assign) and site.node in site.statement.targets
    return final_name(site.node) == name and not is_target


def _judge(base: Project, head: Project, piece: Piece, site: Site, gap: _Gap) -> Dangling | None:
    needs = head.dotted_name(Symbol(gap.module, gap.name))
    if gap.name in head.module(gap.module).bindings:
        if gap.module != piece.symbol.path or not isinstance(site.node, Name):
            return None  # It is imported from a module that lacks it, and the fault is that import's.
        cause = "is bound only for type checkers"
        return Dangling(piece.symbol, needs, cause, not site.is_tried, site.statement, gap.name)
    if gap.module in base.tree.files and _binds(base, gap):
        certain = not site.is_tried and not _MADE_BY_A_BUILD(gap.name)
        return Dangling(piece.symbol, needs, REMOVED, certain, site.statement, gap.name)
    is_guarded = site.is_tried or not _GUARDS.isdisjoint(piece.words | words_in(piece.conditions))
    if is_guarded or _MADE_BY_A_BUILD(gap.name):
        return None
    # A build may add a module to a package, and other code may set a module's attribute.
    is_plain_import = isinstance(site.node, ImportFrom) and not gap.module.endswith("__init__.py")
    certain = is_plain_import or isinstance(site.node, Name)
    return Dangling(piece.symbol, needs, UNDEFINED, certain, site.statement, gap.name)


def _binds(project: Project, gap: _Gap) -> bool:
    meaning = project.resolve(gap.module, (gap.name,))
    if meaning.symbol or meaning.external:
        return True
    return gap.module.endswith("__init__.py") and bool(project.locate(gap.module, "." + gap.name).module)


def _unbound_exports(base: Project, head: Project, piece: Piece) -> Iterator[Dangling]:
    """A name in `__all__` that the module lacks breaks every star import of it."""
    statement, path = piece.statement, piece.symbol.path
    if not isinstance(statement, Assign) or statement.targets != (Name("__all__"),):
        return
    listed = statement.value.items if isinstance(statement.value, Display) else ()
    for name in [item.value for item in listed if isinstance(item, Str)]:
        gap = _Gap(path, name)
        if not _binds(head, gap) and not _may_bind(head, path, name):
            cause = REMOVED if path in base.tree.files and _binds(base, gap) else UNDEFINED
            needs = head.dotted_name(Symbol(path, name))
            yield Dangling(Symbol(path, "__all__"), needs, cause, cause == REMOVED, statement, name)
