"""Everything that a patch leaves dangling. What was already broken on the base is not the patch's doing."""

from collections.abc import Iterator, Mapping, Set

from auditor.changes.comparison import is_production
from auditor.changes.dangling.calls import ChangedParameters
from auditor.changes.dangling.dependencies import dependencies_of, in_dependencies, undeclared_imports
from auditor.changes.dangling.losses import Losses
from auditor.changes.dangling.members import LostMembers
from auditor.changes.dangling.model import REMOVED, Dangling
from auditor.changes.dangling.modules import in_modules
from auditor.changes.dangling.sites import Piece, pieces_of, pieces_spelling
from auditor.changes.dangling.strings import in_entry_points, in_file_names, in_lazy_exports, in_settings, in_strings
from auditor.changes.dangling.unshipped import in_package_data, in_packaging
from auditor.changes.dangling.users import possible_users
from auditor.project.layout import PROJECT_FILES
from auditor.project.project import Project
from auditor.project.requirements import provides
from auditor.project.symbol import Symbol


def find_dangling(base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> list[Dangling]:
    modules = [path for path in sorted(changed) if path.endswith(".py")]
    # A module that only stops being production has lost nothing.
    old_code = [path for path in modules if is_production(base, path)]
    new_code = [path for path in modules if is_production(head, path)]
    losses = Losses(base, head, old_code, renames)
    found = [
        *_in_code(base, head, old_code, new_code, losses, renames),
        *in_file_names(base, head, changed),
        *in_dependencies(base, head, changed),
        *in_packaging(base, head, changed),
        *in_package_data(base, head, changed),
        *(each for path in new_code for each in undeclared_imports(base, head, path)),
    ]
    if losses.globals:
        found += in_settings(base, head, losses.globals)
    if losses.names or any(path.endswith(PROJECT_FILES) for path in changed):
        found += in_entry_points(base, head)
    return list(dict.fromkeys(found))


def _in_code(
    base: Project,
    head: Project,
    old_code: list[str],
    new_code: list[str],
    losses: Losses,
    renames: Mapping[Symbol, Symbol],
) -> Iterator[Dangling]:
    members = LostMembers(base, head, losses, renames)
    parameters = ChangedParameters(base, head, new_code)
    yield from members.needed_by_templates()
    names = losses.names | parameters.names
    for path in sorted({*new_code, *possible_users(head, losses, parameters.names)}):
        pieces = _suspects(base, head, path, names)
        unbound = [each for piece in pieces for each in in_modules(base, head, piece)]
        if unbound:
            known = _unbound_names(base, {path, *old_code})
            yield from (each for each in unbound if _is_new(head, each, known))
        for piece in pieces:
            yield from members.needed_by(piece)
            yield from parameters.broken_in(piece)
        if losses.names:
            yield from in_strings(base, head, path, losses.names)
            yield from in_lazy_exports(base, head, path, losses.names)


def _unbound_names(project: Project, paths: Set[str]) -> set[str]:
    pieces = (piece for path in paths for piece in _pieces(project, path))
    return {each.name for piece in pieces for each in in_modules(project, project, piece)}


def _is_new(head: Project, found: Dangling, known: Set[str]) -> bool:
    if found.cause != REMOVED:
        return found.name not in known
    # A vendored package may have given way to the published one.
    return "." in found.needs or not any(provides(each.name, found.needs) for each in dependencies_of(head, ""))


def _suspects(base: Project, head: Project, path: str, names: Set[str]) -> list[Piece]:
    """The pieces that the patch wrote, or that mention one of the names."""
    if base.tree.files.get(path) == head.tree.files.get(path):
        return [
            piece for piece in pieces_spelling(Symbol(path, ""), head.module(path), [*names]) if _names(piece, names)
        ]
    old = {piece.statement for piece in _pieces(base, path)}
    return [piece for piece in _pieces(head, path) if piece.statement not in old or _names(piece, names)]


def _names(piece: Piece, names: Set[str]) -> bool:
    if not names.isdisjoint(piece.words):
        return True
    # An import spells a module with its package, and a star stands for any name.
    imported = " ".join(piece.words) if names and "import" in piece.words else ""
    return "*" in imported or not names.isdisjoint(imported.replace(".", " ").split())


def _pieces(project: Project, path: str) -> Iterator[Piece]:
    return pieces_of(Symbol(path, ""), project.module(path))
