"""One revision's files, definitions and imports: all that can be known without following a name.

Each answer notes in `memo` what it depends on.
"""

from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from auditor.git.tree import Tree
from auditor.project.bindings import effective, extends_path, in_force, is_dead
from auditor.project.conventions import Role
from auditor.project.layout import (
    ImportedFiles,
    Layout,
    clean_folders,
    folder_of,
    folders_above,
    module_stem,
    shapes_layout,
)
from auditor.project.memo import ANY_FILE, Memo, binding, content
from auditor.project.packaging import Packaging
from auditor.project.roles import Roles
from auditor.project.sources import Sources
from auditor.project.spelling import code_spells
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition, Kind
from auditor.syntax.nodes import Import, ImportFrom
from auditor.syntax.store import SyntaxStore


class PathSettings(NamedTuple):
    """The pytest settings that bear on what an import finds, and on which files are tests."""

    pythonpath: tuple[str, ...]
    test_files: tuple[str, ...]
    testpaths: tuple[str, ...]

    @classmethod
    def of(cls, pythonpath: Iterable[str], test_files: Iterable[str], testpaths: Iterable[str]) -> "PathSettings":
        return cls(clean_folders(pythonpath), tuple(test_files), clean_folders(testpaths))


class Revision:
    def __init__(
        self, tree: Tree, store: SyntaxStore, settings: PathSettings, doctested: Set[str], previous: "Revision | None"
    ) -> None:
        self.tree = tree
        self.store = store
        self.settings = settings
        self.doctested = doctested
        self.memo = Memo()
        is_alike = previous and previous.settings == settings and not _moves_code(previous.tree, tree)
        self.layout: Layout = previous.layout if previous and is_alike else Layout(tree.files, settings.pythonpath)
        self._sources = Sources(tree, store, self.layout)
        self.roles = Roles(self._sources, settings.test_files, settings.testpaths, doctested)
        if previous:
            self._sources.carry_over(previous._sources)
        if previous and is_alike:
            self.roles.conventions.carry_over(previous.roles.conventions, tree.changes(previous.tree))
        self.outlines = self._sources.outlines
        self.text = self._sources.text
        self.size_of = self._sources.size_of
        self.skimmed = self._sources.skimmed
        self.load = self._sources.load
        self.files_spelling = self._sources.spelling
        self.files_matching = self._sources.matching
        # These two are called so often that a method which passed the call on would cost too much.
        self.module = self._sources.module
        self.role = self.roles.of_file

    def modules(self, *wanted: Role) -> list[str]:
        """The Python files with these roles, parsed together."""
        paths = sorted(path for path in self.layout.python if self.role(path) in wanted)
        self._sources.load(paths)
        return paths

    def spelling(self, names: Iterable[str], *wanted: Role) -> list[str]:
        """The Python files whose text holds any of some names. `wanted` limits their roles."""
        self.memo.note(ANY_FILE)
        among = self.roles.named_aside if wanted == ("test",) else None
        found = self._sources.spelling(names, among)
        return sorted(path for path in found if not wanted or self.role(path) in wanted)

    def importers(self, path: str, among: Set[str]) -> Iterator[str]:
        """Those of some Python files that import a module directly, the smallest first."""
        stem = module_stem(path)
        inside = among & set(self.tree.under(folder_of(path))) if path.endswith("/__init__.py") else set()
        suspects = self._sources.spelling([stem], among) | inside  # A relative import needn't name the package.
        for each in sorted(suspects, key=lambda each: (self.size_of(each), each)):
            if (each in inside or code_spells(self.skimmed(each), stem)) and path in self.imports(each):
                yield each

    def packaging(self, folder: str) -> Packaging:
        return Packaging(self._sources, folder)

    def dotted_name(self, symbol: Symbol) -> str:
        """Such as "shop.book.fee". A data file goes by its path."""
        if not symbol.path.endswith(".py"):
            return symbol.path
        module = self.layout.module_name(symbol.path)
        return f"{module}.{symbol.qualname}" if symbol.qualname else module

    def definition(self, symbol: Symbol) -> Definition | None:
        """The last of a symbol's bindings that may run."""
        return in_force(self.definitions(symbol))

    def definitions(self, symbol: Symbol) -> list[Definition]:
        """The bindings of a symbol that may be in force once its module has run."""
        path, qualname = symbol
        outermost, _, _ = qualname.partition(".")
        self.memo.note(content(path, qualname), binding(path, outermost))
        return self.module(path).find(qualname)

    def bindings(self, symbol: Symbol) -> list[Definition]:
        """Those of a symbol's bindings that can still run, such as a property's getter as well as its setter."""
        path, qualname = symbol
        outermost, _, _ = qualname.partition(".")
        self.memo.note(content(path, qualname), binding(path, outermost))
        return effective(self.module(path), qualname)

    def kind(self, symbol: Symbol) -> Kind | None:
        """None if the symbol is not bound. Of several bindings a class counts first, then a function, then the last."""
        path, qualname = symbol
        outermost, _, _ = qualname.partition(".")
        self.memo.note(binding(path, qualname), binding(path, outermost))
        kinds = [definition.kind for definition in self.module(path).find(qualname)]
        if "class" in kinds:
            return "class"
        if "function" in kinds:
            return "function"
        return kinds[-1] if kinds else None

    def locate(self, path: str, dotted: str) -> ImportedFiles:
        """The files that run when `path` imports a dotted name, and the names left after the last."""
        self.memo.note(binding(path, ""), *dotted.split("."))
        found = self.layout.locate(path, dotted, self.role(path) == "test")
        if found.left and self._may_lie_elsewhere(found.innermost, found.left[0]):
            beyond = self.layout.locate_beyond(found.innermost, found.left)
            return ImportedFiles(found.files + beyond.files, beyond.left)
        return found

    def loaded_by(self, path: str, dotted: str) -> list[str]:
        """The repository files that an import runs directly, the packages around its module included."""
        return self.memo.recall((path, dotted), self._loaded_by, path, dotted)

    def imports(self, path: str) -> frozenset[str]:
        """The repository files that `path` imports directly, in function bodies too."""
        return self.memo.recall(path, self._imports, path)

    def imported_names(self, path: str) -> set[str]:
        """The dotted names in `path`'s import statements, leaving out those that never run."""
        self.memo.note(path)
        names: set[str] = set()
        for definition in self.skimmed(path).definitions_spelling(["import"]):
            if definition.kind == "function":
                names.update(definition.uses.imports)
            elif isinstance(definition.heading, (Import, ImportFrom)) and not is_dead(definition.conditions):
                names.add(import_loaded(definition.heading))
        return names

    def _may_lie_elsewhere(self, package: str, name: str) -> bool:
        """Whether a name that a package lacks may be a module in a folder that the package adds to its `__path__`."""
        if not package.endswith("/__init__.py"):
            return False
        is_extended = self.memo.recall((package, "__path__", "extended"), extends_path, self.module(package))
        return is_extended and not self.kind(Symbol(package, name))

    def _loaded_by(self, path: str, dotted: str) -> list[str]:
        files = self.locate(path, dotted).files
        if not dotted.startswith("."):
            return files
        return [f"{folder}/__init__.py" for folder in folders_above(path) if folder in self.layout.packages] + files

    def _imports(self, path: str) -> frozenset[str]:
        return frozenset(file for name in self.imported_names(path) for file in self.loaded_by(path, name)) - {path}


def _moves_code(old: Tree, new: Tree) -> bool:
    """Whether a file came or went that has a bearing on what an import finds."""
    return any(map(shapes_layout, old.files.keys() ^ new.files.keys()))
