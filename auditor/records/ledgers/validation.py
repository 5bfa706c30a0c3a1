"""Hold a ledger's claims against git and the test suite."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from auditor.collect.suite import Suite
from auditor.git.database import ObjectDatabase
from auditor.git.tree import Tree
from auditor.records.ledgers.coverage import coverage_of
from auditor.records.ledgers.ledger import LedgerFile
from auditor.records.ledgers.seals import Unsealable, members_of, seal_of
from auditor.records.node_ids import path_of
from auditor.records.reading import Problem
from auditor.records.records import Records
from auditor.records.spelling import suggesting
from auditor.syntax.encoding import digest
from auditor.syntax.module import Module
from auditor.syntax.parse import parse_source

_CACHE_KIND = "seals"
_ancestry: WeakKeyDictionary[ObjectDatabase, dict[tuple[str, str], bool]] = (
    WeakKeyDictionary()
)  # each answer costs a git


class Validator:
    """Checks the ledgers in `records`, whose tree `suite` describes, against the history of the commit `target`."""

    def __init__(self, records: Records, suite: Suite, target: str | None) -> None:
        self.records = records
        self.suite = suite
        self.coverage = coverage_of(suite)
        self.target = target

    def problems(self, file: LedgerFile, rivals: Iterable[LedgerFile] = ()) -> tuple[Problem, ...]:
        """All that is wrong but the seal. `rivals` are ledgers kept elsewhere whose ids are taken too."""
        if file.problems:
            return file.problems
        return (*self._duplicate(file, rivals), *self._source(file), *self._tests(file), *self._functions(file))

    def broken_seal(self, file: LedgerFile) -> Problem | None:
        fixture_set, sealed = file.ledger.fixture_set, file.ledger.fixture_sha256
        if not fixture_set or not sealed:
            return None
        try:
            actual = self._seal(fixture_set)
        except Unsealable as error:
            return Problem("fixture_set", f"{error}, so it can't be sealed.", "Restore the set, or name another.")
        if actual == sealed:
            return None
        return Problem(
            "fixture_sha256",
            f"{fixture_set} hashes to {actual[:12]}, but was sealed as {sealed[:12]}.",
            f"Restore the set, or review it and run `auditor ledger seal {file.id}`.",
        )

    def _seal(self, fixture_set: str) -> str:
        """Blob ids settle a seal, so a large set is read only once."""
        home, cache = self.records.home_of(fixture_set), self.suite.project.store.cache
        if not isinstance(home, Tree):
            return seal_of(home, fixture_set)
        key = digest([(path, home.mode(path), home.files[path]) for path in members_of(home, fixture_set)])
        if cached := cache.get(_CACHE_KIND, [key]):
            return cached[key].decode()
        seal = seal_of(home, fixture_set)
        cache.put(_CACHE_KIND, {key: seal.encode()})
        return seal

    def _duplicate(self, file: LedgerFile, rivals: Iterable[LedgerFile]) -> Iterator[Problem]:
        same_id = {*self._paths_by_id.get(file.id.casefold(), ())}
        same_id.update(rival.path for rival in rivals if rival.id.casefold() == file.id.casefold())
        if others := sorted(same_id - {file.path}):
            yield Problem("property_id", f"{file.id} is also the id of {others[0]}.", "Give each ledger its own id.")

    def _source(self, file: LedgerFile) -> Iterator[Problem]:
        sha = file.ledger.source_sha_before_patch
        if sha not in self._sources_on_target and not is_on_target(self.records.tree.repo, sha, self.target):
            remedy = "Name a commit that the target already holds, such as the one that the property was written for."
            yield Problem("source_sha_before_patch", f"{sha} is not a commit on the target.", remedy)

    def _tests(self, file: LedgerFile) -> Iterator[Problem]:
        for selector in file.ledger.tests:
            if not self.has_test(selector):
                yield no_such_test(self.suite, selector, "tests")

    def _functions(self, file: LedgerFile) -> Iterator[Problem]:
        for field, function in file.ledger.functions.items():
            if not self.defines(function):
                yield Problem(field, f"{function} is not defined.", "Name it as path/to/file.py::name.")

    def defines(self, function: str) -> bool:
        path, _, name = function.partition("::")
        module = self._module(path)
        return module is not None and any(found.kind != "deleted" for found in module.live(name) or module.live("*"))

    def has_test(self, selector: str) -> bool:
        """A test that is held out, or that pytest's settings leave to another job, exists all the same."""
        if self.coverage.selected_by(selector):
            return True
        path, _, name = selector.partition("::")
        module = self._module(path) if path.endswith(".py") else None
        if module is None:
            return not name and self.records.is_beside(path)
        written = (
            each.qualname for each in module.definitions() if each.kind == "function" and each.name.startswith("test")
        )
        return any(not name or f"{qualname}.".startswith(name.replace("::", ".") + ".") for qualname in written)

    def unknown_test(self, test: str) -> Problem | None:
        """A freeze names exactly one test, never a file or a class."""
        selected = self.coverage.selected_by(test)
        is_known = "::" in test and (test in selected if selected else self.has_test(test))
        return None if is_known else no_such_test(self.suite, test, None)

    def _module(self, path: str) -> Module | None:
        home = self.records.home_of(path)
        if path not in home.files:
            return None
        if home is self.records.tree:
            return self.suite.project.module(path) if path in self.suite.tree.files else None
        return parse_source(home.read(path).decode("utf-8-sig", "replace"))

    @cached_property
    def _paths_by_id(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for file in self.records.ledgers:
            paths.setdefault(file.id.casefold(), []).append(file.path)
        return paths

    @cached_property
    def _sources_on_target(self) -> frozenset[str]:
        """One git process answers for every sound ledger."""
        repo = self.records.tree.repo
        shas = {file.ledger.source_sha_before_patch for file in self.records.ledgers}
        commits = {sha: commit for sha in shas if (commit := repo.find_sha(sha))}
        if not commits or self.target is None:
            return frozenset()
        question = "\n".join([*commits.values(), f"^{self.target}"])
        elsewhere = set(repo.answer("rev-list", "--stdin", stdin=question.encode()).split())
        return frozenset(sha for sha, commit in commits.items() if commit not in elsewhere)


def no_such_test(suite: Suite, selector: str, field: str | None) -> Problem:
    nearby = coverage_of(suite).selected_by(path_of(selector)) or suite.test_files
    remedy = suggesting(selector, nearby, "Name it as `pytest --collect-only -q` prints it.")
    return Problem(field, f"pytest collects no test {selector}.", remedy)


def is_on_target(repo: ObjectDatabase, sha: str, target: str | None) -> bool:
    """Whether a record's SHA is in the target's history. Raises ShallowHistory if the clone can't show it."""
    answers = _ancestry.setdefault(repo, {})
    if target is not None and (sha, target) not in answers:
        # A branch named like a SHA must not stand in for it, so an unknown one is asked about as the null id.
        answers[sha, target] = repo.is_ancestor(repo.find_sha(sha) or "0" * len(target), target)
    return target is not None and answers[sha, target]
