"""A revision's Python files, parsed on demand."""

from collections.abc import Iterable, Sequence

from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.project.layout import Layout
from auditor.project.outlines import Outline, load_outlines
from auditor.syntax.module import Module
from auditor.syntax.store import SyntaxStore

_EMPTY = Module(())


class Sources:
    def __init__(self, tree: Tree, store: SyntaxStore, layout: Layout) -> None:
        self.tree = tree
        self.layout = layout
        self._store = store
        self._modules: dict[str, Module] = {}
        self._texts: dict[str, str] = {}
        self._outlines: dict[str, Outline] = {}  # by blob

    def carry_over(self, previous: "Sources") -> None:
        blobs = previous._outlines.keys() & self.tree.files.values()
        self._outlines = {blob: previous._outlines[blob] for blob in blobs}

    def has_outlines(self, paths: Iterable[str]) -> bool:
        return all(self.tree.files[path] in self._outlines for path in paths)

    def spells(self, words: Sequence[str], paths: Iterable[str]) -> bool:
        """Whether the text of any of the files holds any of the words."""
        return any(word in text for text in map(self._kept_text, paths) for word in words)

    def _kept_text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self.text(path)
        return self._texts[path]

    def outlines(self, paths: Iterable[str]) -> dict[str, Outline]:
        """What some Python files import and spell, which is cheaper to recall than their syntax."""
        blobs = {path: self.tree.files[path] for path in paths}
        self._outlines |= load_outlines(self._store, {blob for blob in blobs.values() if blob not in self._outlines})
        return {path: self._outlines[blob] for path, blob in blobs.items()}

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

    def text(self, path: str) -> str:
        """Any file's text. It is empty if the file is absent, or missing from this clone."""
        try:
            return self.tree.read(path).decode("utf-8-sig", errors="replace") if path in self.tree.files else ""
        except AuditError:
            return ""
