"""Which of a module's star imports may supply a name. A package that re-exports everything has hundreds behind it."""

from auditor.project.bindings import bound_code
from auditor.project.memo import FILE_LIST, anywhere, binding
from auditor.project.revision import Revision
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import BinaryOp, ExprStatement, ImportFrom, ListDisplay, Name, TupleDisplay
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str


class StarImports:
    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._suppliers: dict[str, dict[str, list[Definition]]] = {}  # by path, then by name

    def supplying(self, path: str, name: str) -> list[Definition]:
        """The star imports in `path` that may bind `name`, in source order."""
        stars = self._revision.module(path).bindings.get("*")
        if not stars:
            return []
        # Three broad dependencies stand in for one on every module behind the stars.
        memo = self._revision.memo
        memo.note(anywhere(name), anywhere("__all__"), FILE_LIST)
        if path not in self._suppliers:
            self._suppliers[path], _ = memo.trace(self._index, path, stars)
        return self._suppliers[path].get(name, [])

    def source_of(self, path: str, star: Definition) -> str:
        """The file that a star import reads, or "" if it is not in the repository."""
        return self._revision.locate(path, star_module(star)).module

    def listed_names(self, path: str) -> set[str] | None:
        """A module's `__all__`, where that is written out in full."""
        return self._revision.memo.recall((path, "__all__", "listed"), self._listed_names, path)

    def _listed_names(self, path: str) -> set[str] | None:
        self._revision.memo.note(binding(path, "__all__"))
        return _read_all(self._revision.module(path))

    def _index(self, path: str, stars: list[Definition]) -> dict[str, list[Definition]]:
        suppliers: dict[str, list[Definition]] = {}
        for star in stars:
            for name in self._names_from(path, star):
                suppliers.setdefault(name, []).append(star)
        return suppliers

    def _names_from(self, path: str, star: Definition) -> set[str]:
        names: set[str] = set()
        seen: set[str] = set()
        pending = [(path, star)]
        for importer, statement in pending:
            source = self.source_of(importer, statement)
            if not source or source in seen:
                continue
            seen.add(source)
            listed = self.listed_names(source)
            if listed is None:
                bindings = self._revision.module(source).bindings
                names.update(bindings)
                pending += [(source, inner) for inner in bindings.get("*", ())]
            else:
                names.update(listed)
        return names


def star_module(star: Definition) -> str:
    """The "a.b" of `from a.b import *`."""
    assert isinstance(star.node, ImportFrom)
    return star.node.module


def _read_all(module: Module) -> set[str] | None:
    bindings = module.bindings.get("__all__")
    if not bindings or any(bound.kind != "variable" for bound in bindings):
        return None
    calls = tuple(
        statement
        for statement, conditions in module.other_statements()
        if not conditions and isinstance(statement, ExprStatement)
    )
    if Name("__all__") in walk(calls):  # such as `__all__.extend(...)`
        return None
    nodes = [node for bound in bindings for node in walk(bound_code(bound.node))]
    if not all(isinstance(node, (ListDisplay, TupleDisplay, Str, BinaryOp)) for node in nodes):
        return None
    return {node.value for node in nodes if isinstance(node, Str)}
