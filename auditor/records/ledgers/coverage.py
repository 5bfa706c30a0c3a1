"""Which tests a ledger covers: those that it names, and those whose module names it."""

import posixpath
from collections.abc import Iterable
from functools import cached_property, lru_cache

from auditor.collect.suite import Suite
from auditor.records.ledgers.ledger import LedgerFile
from auditor.records.ledgers.mentions import json_paths

_CACHE_KIND = "json-paths"


class Coverage:
    """The tests of one suite that ledgers cover, looking only at `paths` if they are given."""

    def __init__(self, suite: Suite, paths: Iterable[str] | None = None) -> None:
        self._suite = suite
        self._paths = paths

    def of(self, file: LedgerFile) -> frozenset[str]:
        folder, name = posixpath.split(file.path)
        modules = [
            module
            for module, mentioned_folder in self._mentions.get(name, ())
            # "fixtures/cap.json" is another file than "ledgers/cap.json".
            if mentioned_folder in ("", ".", "..", posixpath.basename(folder))
        ]
        return frozenset(test for selector in (*file.ledger.tests, *modules) for test in self.selected_by(selector))

    def selected_by(self, selector: str) -> list[str]:
        """The ids of a test, or of those in a class, file or folder."""
        path, _, name = selector.partition("::")
        paths = [path] if name or path in self._test_files else self._suite.tree.under(path)
        found = [test.id for path in paths if path in self._test_files for test in self._suite.tests_in(path)]
        return [test for test in found if not name or f"{test}::".startswith(f"{selector}::")]

    @cached_property
    def _test_files(self) -> frozenset[str]:
        every = frozenset(self._suite.test_files)
        return every if self._paths is None else every.intersection(self._paths)

    @cached_property
    def _mentions(self) -> dict[str, list[tuple[str, str]]]:
        """For each JSON file's name: the test modules that mention it, and the folder that they put before it."""
        tree, cache = self._suite.tree, self._suite.project.store.cache
        blobs = {module: tree.files[module] for module in self._test_files}
        known = cache.get(_CACHE_KIND, blobs.values())
        unread = set(blobs.values()) - known.keys()
        fresh = {blob: " ".join(json_paths(tree.repo.read(blob))).encode() for blob in unread}
        cache.put(_CACHE_KIND, fresh)
        known |= fresh
        mentions: dict[str, list[tuple[str, str]]] = {}
        for module, blob in blobs.items():
            for mention in known[blob].decode().split():
                folder, name = posixpath.split(mention)
                mentions.setdefault(name, []).append((module, posixpath.basename(folder)))
        return mentions


@lru_cache(maxsize=3)  # the target, the base and the head
def coverage_of(suite: Suite) -> Coverage:
    return Coverage(suite)
