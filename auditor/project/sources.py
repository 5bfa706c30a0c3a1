"""A revision's Python files, parsed on demand."""

import re
from collections.abc import Iterable, Set
from functools import cached_property

from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.project.layout import Layout
from auditor.project.outlines import Outline, load_outlines
from auditor.syntax.module import Module
from auditor.syntax.store import SyntaxStore

_EMPTY = Module(())
_AMONG_TESTS = re.compile(r"(^|[/_-]|conf|unit)test").search


class Sources:
    def __init__(self, tree: Tree, store: SyntaxStore, layout: Layout) -> None:
        self.tree = tree
        self.layout = layout
        self._store = store
        self._modules: dict[str, Module] = {}
        self._outlines: dict[str, Outline] = {}  # by blob

    def carry_over(self, previous: "Sources") -> None:
        blobs = previous._outlines.keys() & self.tree.files.values()
        self._outlines = {blob: previous._outlines[blob] for blob in blobs}

    def spelling(self, names: Iterable[str], among: Set[str] | None = None) -> set[str]:
        """The Python files whose text holds any of some names, such as `fee` or `rates.json`. It parses nothing."""
        blobs = self._paths_by_blob.keys() if among is None else set(map(self.tree.files.__getitem__, among))
        found = {blob for name in names for blob in self._store.words.spelling(name, blobs)}
        return {path for blob in found for path in self._paths_by_blob[blob] if among is None or path in among}

    def matching(self, pattern: re.Pattern[bytes], paths: Iterable[str]) -> set[str]:
        """Those of some Python files in whose text a pattern is found."""
        blobs = {path: self.tree.files[path] for path in paths}
        found = self._store.words.matching(pattern, set(blobs.values()))
        return {path for path, blob in blobs.items() if blob in found}

    def size_of(self, path: str) -> int:
        """A Python file's, in bytes."""
        return len(self._store.words.text(self.tree.files[path]))

    @cached_property
    def _paths_by_blob(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.layout.python:
            found.setdefault(self.tree.files[path], []).append(path)
        return found

    def outlines(self, paths: Iterable[str]) -> dict[str, Outline]:
        """What some Python files import and spell, which is cheaper to recall than their syntax."""
        blobs = {path: self.tree.files[path] for path in paths}
        self._outlines |= load_outlines(self._store, {blob for blob in blobs.values() if blob not in self._outlines})
        return {path: self._outlines[blob] for path, blob in blobs.items()}

    def module(self, path: str) -> Module:
        """A file's syntax. It is empty for a path that is not a Python file."""
        module = self._modules.get(path)
        if module is None:
            # Tests have no vote if any part of their code is broken, so that is always read whole.
            if path in self.layout.python and _AMONG_TESTS(path):
                module = self._store.module(self.tree.files[path])
            else:
                module = self.skimmed(path)
            self._modules[path] = module
        return module

    def skimmed(self, path: str) -> Module:
        """The same for a quick look, even at a test file. Its definitions are parsed only as they are needed."""
        return self._store.skimmed(self.tree.files[path]) if path in self.layout.python else _EMPTY

    def load(self, paths: Iterable[str]) -> None:
        """Parse many files together, which is quicker than asking for each."""
        self._store.load(self.tree.files[path] for path in paths if path in self.layout.python)

    def text(self, path: str) -> str:
        """Any file's text. It is empty if the file is absent, or missing from this clone."""
        try:
            return self.tree.read(path).decode("utf-8-sig", errors="replace") if path in self.tree.files else ""
        except AuditError:
            return ""
