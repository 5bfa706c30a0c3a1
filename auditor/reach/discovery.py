"""Modules that code finds for itself, by listing a package or by computing a name."""

from collections.abc import Iterator

from auditor.project.layout import folder_of, module_stem
from auditor.project.memo import FILE_LIST
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.vertices import Links, Step, held, word
from auditor.syntax.uses import Uses

_COMPUTED_IMPORT = ":*"
_LISTERS = frozenset({"iter_modules", "walk_packages"})


def link_discovered(project: Project, links: Links, path: str, uses: Uses) -> None:
    is_listing = any(chain[-1].rpartition(".")[2] in _LISTERS for chain in uses.names)
    if not is_listing and _COMPUTED_IMPORT not in uses.strings:
        return
    for name in (*_constants(project, path, uses), *(uses.strings if is_listing else ())):
        files, left = project.locate(path, name.strip(":*"))
        if files and not left and files[-1].endswith("/__init__.py"):
            links.edges.update(modules_starting(project, folder_of(files[-1]) + "/"))
    beside = modules_starting(project, folder_of(path) + "/") if folder_of(path) else []
    if is_listing and any(chain[0] in ("__path__", "__file__") for chain in uses.names):
        links.edges.update(beside)
    elif _COMPUTED_IMPORT in uses.strings:  # any that a string in the same test may name
        links.gates.update((word(module_stem(each.symbol.path)), each) for each in beside)


def modules_starting(project: Project, prefix: str) -> list[Step]:
    project.memo.note(FILE_LIST)
    paths = project.tree.under(folder_of(prefix))
    return [held(Symbol(path, "")) for path in paths if path.startswith(prefix) and path.endswith(".py")]


def _constants(project: Project, path: str, uses: Uses) -> Iterator[str]:
    """The texts of the variables that some code names."""
    for symbol in filter(None, (project.resolve(path, chain).symbol for chain in uses.names)):
        values = (found.node[2] for found in project.definitions(symbol) if found.node[0] == "assign")
        yield from (value[1] for value in values if value[0] == "str")
