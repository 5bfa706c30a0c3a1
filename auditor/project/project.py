"""One revision's code: what each file is for, and what each name in it means."""

from collections.abc import Iterable, Set

from auditor.git.tree import Tree
from auditor.project.classes import Ancestor, Hierarchy
from auditor.project.difference import changed_facts
from auditor.project.revision import PathSettings, Revision
from auditor.project.symbol import Resolved, Symbol
from auditor.syntax.store import SyntaxStore
from auditor.syntax.uses import Chain


class Project(Revision):
    """A revision in which names can be followed through imports and base classes."""

    def __init__(
        self,
        tree: Tree,
        store: SyntaxStore,
        *,
        pythonpath: Iterable[str] = (),
        test_files: Iterable[str] = ("test_*.py", "*_test.py"),
        testpaths: Iterable[str] = (),
        doctested: Set[str] = frozenset(),
        previous: "Project | None" = None,
    ) -> None:
        """`previous` is any other revision. Its work is kept wherever the difference can't have affected it."""
        super().__init__(tree, store, PathSettings.of(pythonpath, test_files, testpaths), doctested, previous)
        if previous and (changed := changed_facts(previous, self)) is not None:
            self.memo = previous.memo.without(changed)
            self.roles.carry_over(previous.roles)
        self._classes = Hierarchy(self)
        self._names = self._classes.names

    def at(self, tree: Tree) -> "Project":
        """Another revision, under the same settings."""
        pythonpath, test_files, testpaths = self.settings
        return Project(
            tree,
            self.store,
            pythonpath=pythonpath,
            test_files=test_files,
            testpaths=testpaths,
            doctested=self.doctested,
        )

    def resolve(self, path: str, parts: Chain) -> Resolved:
        """What a module-level name and its attributes most likely mean in `path`."""
        return self._names.resolve(path, parts)

    def meanings(self, path: str, parts: Chain) -> list[Resolved]:
        """Every meaning of a chain: more than one where it is bound under a condition."""
        return self._names.meanings(path, parts)

    def resolve_import(self, path: str, dotted: str) -> Resolved:
        """What "a.b.c" or "..x.y" means when imported from `path`."""
        return self._names.resolve(path, (":" + dotted,))

    def mro(self, cls: Symbol) -> list[Ancestor]:
        """`cls` and its ancestors in order of lookup. A base outside the repository is its dotted name."""
        return self._classes.mro(cls)

    def ancestors(self, cls: Symbol) -> list[Symbol]:
        """The classes in the repository that `cls` inherits from, in order of lookup."""
        return [base for base in self.mro(cls)[1:] if not isinstance(base, str)]

    def external_bases(self, cls: Symbol) -> list[str]:
        """The dotted names of the classes outside the repository that `cls` inherits from."""
        return [base for base in self.mro(cls) if isinstance(base, str)]

    def member(self, cls: Symbol, name: str) -> Symbol | None:
        """Where a class gets an attribute from, if that is in the repository."""
        return self._classes.member(cls, name)
