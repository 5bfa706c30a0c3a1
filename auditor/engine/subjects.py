"""A ledger's tests and check, each with the suite in which it can be read."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from auditor.collect.collector import Test
from auditor.engine.diff import Diff
from auditor.git.tree import REGULAR, Entry, Tree
from auditor.project.symbol import Symbol
from auditor.records.ledgers.coverage import Coverage
from auditor.records.ledgers.ledger import Ledger
from auditor.records.node_ids import path_of
from auditor.symbolic.session.suite import AnalysedSuite


class Subject(Struct, frozen=True):
    id: str  # a test id, or a ledger's `check`
    code: Test | Symbol
    suite: AnalysedSuite

    @property
    def is_check(self) -> bool:
        return isinstance(self.code, Symbol)

    @property
    def place(self) -> Symbol:
        code = self.code
        return code if isinstance(code, Symbol) else code.function or Symbol(code.path, "")

    def impurity(self) -> str | None:
        return self.suite.forms.impurity(self.code)

    def vacuity(self) -> str | None:
        if isinstance(self.code, Symbol):
            return "it admits every payload" if self.suite.forms.cannot_fail(self.code) else None
        silence = self.suite.forms.silence(self.code)
        return silence.reason if silence and silence.kind == "vacuous" else None


def subjects_in(suite: AnalysedSuite, tests: Iterable[str], check: str | None = None) -> list[Subject]:
    found = [Subject(test, suite.tests[test], suite) for test in sorted(tests)]
    if check and (symbol := function_in(suite, check)):
        found.append(Subject(check, symbol, suite))
    return found


def function_in(suite: AnalysedSuite, function: str) -> Symbol | None:
    path, _, name = function.partition("::")
    return suite.project.resolve(path, (name,)).symbol if path in suite.tree.files else None


def held_out_subjects(diff: Diff, ledger: Ledger) -> list[Subject]:
    """A held-out ledger's tests and check, if they are kept beside it and not in the audited trees."""
    beside = [name for name in (*ledger.tests, ledger.check) if name and diff.records.is_beside(path_of(name))]
    if not beside:
        return []
    suite = _target_with_held_out(diff)
    coverage = Coverage(suite)
    tests = {test for selector in beside if selector != ledger.check for test in coverage.selected_by(selector)}
    return subjects_in(suite, tests, ledger.check if ledger.check in beside else None)


@lru_cache(maxsize=1)
def _target_with_held_out(diff: Diff) -> AnalysedSuite:
    entries = [Entry(path, REGULAR, _blob_of(diff, path)) for path in set(_held_out_modules(diff))]
    return AnalysedSuite(Tree(diff.repo, None, entries, diff.revisions.target), diff.workspace.store)


def _held_out_modules(diff: Diff) -> Iterator[str]:
    """The modules that ledgers name, and the helpers in their folders."""
    records = diff.records
    named = {path_of(name) for file in records.ledgers for name in (*file.ledger.tests, file.ledger.check) if name}
    for path in filter(records.is_beside, named):
        home = records.home_of(path)
        folder = posixpath.dirname(path) if path in home.files else path
        nearby = home.under(folder) if folder else [path]
        yield from (file for file in nearby if file.endswith(".py"))


def _blob_of(diff: Diff, path: str) -> str:
    held_out = diff.records.held_out
    assert held_out is not None
    return held_out.files[path] if isinstance(held_out, Tree) else diff.repo.borrow(held_out.root_of(path) / path)
