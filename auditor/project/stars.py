"""Which of a module's star imports may supply a name. A package that re-exports everything has hundreds behind it."""

from typing import TYPE_CHECKING

from auditor.project.memo import FILE_LIST, anywhere, binding
from auditor.syntax.module import Definition
from auditor.syntax.nodes import walk

if TYPE_CHECKING:
    from auditor.project.project import Project


class Stars:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._by_name: dict[str, dict[str, list[Definition]]] = {}

    def supplying(self, path: str, name: str) -> list[Definition]:
        """The answer rests on three broad facts, rather than on each module that lacks the name."""
        stars = self._project.module(path).bindings.get("*")
        if not stars:
            return []
        memo = self._project.memo
        memo.note(anywhere(name), anywhere("__all__"), FILE_LIST)
        if path not in self._by_name:
            self._by_name[path] = memo.trace(self._index, path, stars)[0]
        return self._by_name[path].get(name, [])

    def _index(self, path: str, stars: list[Definition]) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = {}
        for star in stars:
            for name in self._names_from(path, star):
                found.setdefault(name, []).append(star)
        return found

    def _names_from(self, path: str, star: Definition) -> set[str]:
        names: set[str] = set()
        pending, seen = [(path, star)], set()
        for importer, each in pending:
            source = source_of(self._project, importer, each)
            if source and source not in seen:
                seen.add(source)
                bindings, listed = self._project.module(source).bindings, listed_names(self._project, source)
                names.update(bindings if listed is None else listed)
                pending += [(source, inner) for inner in bindings.get("*", ()) if listed is None]
        return names


def source_of(project: "Project", path: str, star: Definition) -> str | None:
    files, left = project.locate(path, star.node[2])
    return files[-1] if files and not left else None


def listed_names(project: "Project", path: str) -> set[str] | None:
    """A module's `__all__`, where that is written out in full."""
    return project.memo.recall((path, "__all__", "listed"), _listed_names, project, path)


def _listed_names(project: "Project", path: str) -> set[str] | None:
    project.memo.note(binding(path, "__all__"))
    module = project.module(path)
    bindings = module.bindings.get("__all__")
    if not bindings or any(bound.kind != "variable" for bound in bindings):
        return None
    nodes = list(walk(tuple(bound.node[-1] for bound in bindings)))
    extended = any(node[0] == "expr" and ("name", "__all__") in walk(node) for node in module.body)
    if extended or any(node[0] not in ("list", "tuple", "str", "binary") for node in nodes):
        return None
    return {node[1] for node in nodes if node[0] == "str"}
