"""One revision's code: what each file is for, and what each name in it means."""

from collections.abc import Iterable

from auditor.git.tree import Tree
from auditor.project import roles
from auditor.project.bindings import effective, extends_path, is_dead
from auditor.project.classes import Ancestor, linearise
from auditor.project.difference import changed_facts, moves_code
from auditor.project.layout import Layout, clean_folders, folders_above
from auditor.project.memo import Memo, binding, content
from auditor.project.names import Lookup
from auditor.project.stars import Stars
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition, Kind, Module
from auditor.syntax.store import SyntaxStore
from auditor.syntax.use_scopes import Chain
from auditor.syntax.uses import Uses

_EMPTY = Module(())


class Project:
    def __init__(
        self,
        tree: Tree,
        store: SyntaxStore,
        *,
        pythonpath: Iterable[str] = (),
        test_files: Iterable[str] = ("test_*.py", "*_test.py"),
        testpaths: Iterable[str] = (),
        previous: "Project | None" = None,
    ) -> None:
        """`previous` is any other revision. Its work is kept wherever the difference can't have affected it."""
        self.tree = tree
        self.store = store
        self.test_files = tuple(test_files)
        self.testpaths = clean_folders(testpaths)
        self.options = (clean_folders(pythonpath), self.test_files, self.testpaths)
        self.memo = Memo()
        self.stars = Stars(self)
        self._modules: dict[str, Module] = {}
        self._roles: dict[str, roles.Role] = {}
        self._folder_roles: dict[str, roles.Role] = {}
        self._imported_in: dict[str, set[str]] = {}
        self._linearising: set[Symbol] = set()
        if previous and previous.options == self.options and not moves_code(previous.tree, tree):
            self.layout: Layout = previous.layout
            self._roles, self._folder_roles = previous._roles.copy(), previous._folder_roles
            for path in roles.unsettled_by(self, tree.changes(previous.tree)):
                self._roles.pop(path, None)
        else:
            self.layout = Layout(tree.files, self.options[0])
        if previous and (facts := changed_facts(previous, self)) is not None:
            self.memo = previous.memo.without(facts)

    def at(self, tree: Tree) -> "Project":
        """Another revision, under the same settings."""
        pythonpath, test_files, testpaths = self.options
        return Project(tree, self.store, pythonpath=pythonpath, test_files=test_files, testpaths=testpaths)

    def module(self, path: str) -> Module:
        """A file's facts. A path that is no Python file has none."""
        module = self._modules.get(path)
        if module is None:
            module = self.store.module(self.tree.files[path]) if path in self.layout.python else _EMPTY
            self._modules[path] = module
        return module

    def definitions(self, symbol: Symbol) -> list[Definition]:
        """The bindings of a symbol that may be in force once its module has run."""
        self.memo.note(content(*symbol), binding(symbol.path, symbol.qualname.partition(".")[0]))
        return self.module(symbol.path).find(symbol.qualname)

    def bindings(self, symbol: Symbol) -> list[Definition]:
        """Those of a symbol's bindings that can still run, such as a property's getter as well as its setter."""
        self.memo.note(content(*symbol), binding(symbol.path, symbol.qualname.partition(".")[0]))
        return effective(self.module(symbol.path), symbol.qualname)

    def kind(self, symbol: Symbol) -> Kind | None:
        self.memo.note(binding(*symbol), binding(symbol.path, symbol.qualname.partition(".")[0]))
        kinds = [definition.kind for definition in self.module(symbol.path).find(symbol.qualname)]
        return "class" if "class" in kinds else "function" if "function" in kinds else kinds[-1] if kinds else None

    def role(self, path: str) -> roles.Role:
        role = self._roles.get(path)
        if role is None:
            role = self._roles[path] = roles.role_of(self, path)
        return role

    def folder_role(self, folder: str) -> roles.Role:
        role = self._folder_roles.get(folder)
        if role is None:
            role = self._folder_roles[folder] = roles.folder_role(self, folder)
        return role

    def imported_in(self, folder: str) -> set[str]:
        if folder not in self._imported_in:
            self._imported_in[folder] = roles.imported_in(self, folder)
        return self._imported_in[folder]

    def modules(self, *wanted: roles.Role) -> list[str]:
        """The Python files with these roles, with their facts loaded in bulk."""
        if "production" in wanted:  # telling tests from the code beside them reads both
            folders = (folder for folder in self.layout.modules_in if self.folder_role(folder) == "production")
            self._load(path for folder in folders for path in self.layout.modules_in[folder])
        paths = sorted(path for path in self.layout.python if self.role(path) in wanted)
        self._load(paths)
        return paths

    def dotted_name(self, symbol: Symbol) -> str:
        """Such as "shop.book.fee". A data file goes by its path."""
        if not symbol.path.endswith(".py"):
            return symbol.path
        module = self.layout.module_name(symbol.path)
        return f"{module}.{symbol.qualname}" if symbol.qualname else module

    def resolve(self, path: str, parts: Chain) -> Resolved:
        """What a module-level name and its attributes most likely mean in `path`."""
        meanings = self.meanings(path, parts)
        return meanings[0] if meanings else Resolved(None, None, ())

    def meanings(self, path: str, parts: Chain) -> list[Resolved]:
        """Every meaning of a chain: more than one where it is bound under a condition."""
        return self.memo.recall((path, parts), self._look_up, path, parts)

    def resolve_import(self, path: str, dotted: str) -> Resolved:
        """What "a.b.c" or "..x.y" means when imported from `path`."""
        return self.resolve(path, (":" + dotted,))

    def locate(self, path: str, dotted: str) -> tuple[list[str], Chain]:
        """The files that run when `path` imports a dotted name, and the names left after the last."""
        self.memo.note(binding(path, ""), *dotted.split("."))
        files, left = self.layout.locate(path, dotted, self.role(path) == "test")
        if files and left and self._may_lie_elsewhere(files[-1], left[0]):
            beyond, left = self.layout.locate_beyond(files[-1], left)
            return files + beyond, left
        return files, left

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
        for definition in self.module(path).definitions():
            if definition.kind == "function":
                names.update(Uses(*definition.uses).imports)
            elif definition.kind == "import" and not is_dead(definition.conditions):
                names.add(import_loaded(definition.node))
        return names

    def mro(self, cls: Symbol) -> list[Ancestor]:
        """`cls` and its ancestors in order of lookup. A base outside the repository is its dotted name."""
        return [cls] if cls in self._linearising else self.memo.recall((cls,), self._linearise, cls)

    def member(self, cls: Symbol, name: str) -> Symbol | None:
        """Where a class gets an attribute from, if that is in the repository."""
        members = (ancestor.child(name) for ancestor in self.mro(cls) if not isinstance(ancestor, str))
        return next((member for member in members if self.kind(member)), None)

    def _load(self, paths: Iterable[str]) -> None:
        self.store.load(self.tree.files[path] for path in paths if path not in self._modules)

    def _may_lie_elsewhere(self, package: str, name: str) -> bool:
        if not package.endswith("/__init__.py"):
            return False
        is_extended = self.memo.recall((package, "__path__", "extended"), extends_path, self.module(package))
        return is_extended and not self.kind(Symbol(package, name))

    def _linearise(self, cls: Symbol) -> list[Ancestor]:
        self._linearising.add(cls)  # A base such as `Outer.Inner` is looked up through another order.
        try:
            return linearise(self, cls)
        finally:
            self._linearising.discard(cls)

    def _look_up(self, path: str, parts: Chain) -> list[Resolved]:
        if not parts[0].startswith(":"):
            return Lookup(self).name(path, parts)
        dotted = parts[0][1:]
        source, _, name = dotted.rpartition(".")
        source += "" if source.strip(".") or not dotted.startswith(".") else "."
        if source and name:
            return Lookup(self).statement(path, ("from", name, source, name), parts[1:])
        return Lookup(self).imported(path, dotted, parts[1:])

    def _loaded_by(self, path: str, dotted: str) -> list[str]:
        files = self.locate(path, dotted)[0]
        if not dotted.startswith("."):
            return files
        return [f"{at}/__init__.py" for at in folders_above(path) if at in self.layout.packages] + files

    def _imports(self, path: str) -> frozenset[str]:
        return frozenset(file for name in self.imported_names(path) for file in self.loaded_by(path, name)) - {path}
