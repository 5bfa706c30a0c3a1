"""Modules that code finds for itself, by listing a package or by computing a name."""

from collections.abc import Iterator

from auditor.project.bindings import right_hand_side
from auditor.project.layout import folder_of, module_stem
from auditor.project.memo import FILE_LIST
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.vertices import Access, Links, held, word
from auditor.syntax.tree import Str
from auditor.syntax.uses import Uses

_COMPUTED_IMPORT = ":*"
_LISTERS = (".iter_modules", ".walk_packages")


def link_discovered(project: Project, links: Links, path: str, uses: Uses) -> None:
    lists_modules = any(f".{chain[-1]}".endswith(_LISTERS) for chain in uses.names)
    computes_import = _COMPUTED_IMPORT in uses.strings
    if not lists_modules and not computes_import:
        return
    texts = list(_string_constants(project, path, uses))
    if lists_modules:
        texts += uses.strings
    for text in texts:
        package = project.locate(path, text.strip(":*")).module
        if package.endswith("/__init__.py"):
            links.edges.update(modules_starting(project, folder_of(package) + "/"))
    if not folder_of(path):
        return
    neighbours = modules_starting(project, folder_of(path) + "/")
    if lists_modules and any(first in ("__path__", "__file__") for first, *_ in uses.names):
        links.edges.update(neighbours)
    elif computes_import:  # It may import any neighbour that a string in the same test names.
        links.gates.update((word(module_stem(module.symbol.path)), module) for module in neighbours)


def modules_starting(project: Project, prefix: str) -> list[Access]:
    """The vertices for using each module whose path starts with `prefix`."""
    project.memo.note(FILE_LIST)
    paths = project.tree.under(folder_of(prefix))
    return [held(Symbol(path, "")) for path in paths if path.startswith(prefix) and path.endswith(".py")]


def _string_constants(project: Project, path: str, uses: Uses) -> Iterator[str]:
    """The values of the string variables that some code names."""
    for chain in uses.names:
        symbol = project.resolve(path, chain).symbol
        if symbol:
            values = map(right_hand_side, project.definitions(symbol))
            yield from (value.value for value in values if isinstance(value, Str))
