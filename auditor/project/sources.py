"""A revision's Python files, parsed on demand."""

from collections.abc import Iterable

from auditor.git.tree import Tree
from auditor.project.layout import Layout
from auditor.syntax.module import Module
from auditor.syntax.store import SyntaxStore

_EMPTY = Module(())


class Sources:
    def __init__(self, tree: Tree, store: SyntaxStore, layout: Layout) -> None:
        self.tree = tree
        self.layout = layout
        self._store = store
        self._modules: dict[str, Module] = {}

    def module(self, path: str) -> Module:
        """A file's syntax. It is empty for a path that is not a Python file."""
        module = self._modules.get(path)
        if module is None:
            module = self._store.module(self.tree.files[path]) if path in self.layout.python else _EMPTY
            self._modules[path] = module
        return module

    def load(self, paths: Iterable[str]) -> None:
        """Parse many files together, which is quicker than asking for each."""
        self._store.load(self.tree.files[path] for path in paths if path not in self._modules)
