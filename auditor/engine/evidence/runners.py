"""Which of the tests that reach a symbol can be shown to run a given path through it."""

from collections.abc import Iterator, Set
from functools import cache, cached_property

from auditor.changes.model import Path
from auditor.engine.evidence.votes import Votes
from auditor.engine.patch import Patch
from auditor.inference.dry_runs import DryRun, DryRuns
from auditor.inference.record import Record
from auditor.models.patching import PATCHERS
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call, Keyword, Starred
from auditor.syntax.queries import final_name, walk
from auditor.syntax.words import words_in

_MANY = 30  # tests
_MAX_WORK = 1000  # for the dry runs that one question may look at, in statements followed


class Runners:
    def __init__(self, patch: Patch, votes: Votes) -> None:
        self._patch = patch
        self._votes = votes
        self._run = cache(self._make_run)
        self._old_call = cache(self._make_old_call)

    def voters(self, symbol: Symbol, path: Path | None, must_be_shown: bool) -> Iterator[str]:
        """Those that may take the path, or that are shown to. Ledgered tests come first.

        With no path, the name graph alone decides.
        """
        if path is None or _is_module(symbol):
            yield from () if must_be_shown else self._votes.voters(symbol)
            return
        # Too many tests can't all be ruled out, except by a mock.
        work = _MAX_WORK if len(self._votes.reaching(symbol)) > _MANY and not must_be_shown else 0
        for voter in self._votes.voters(symbol):
            is_ledgered = self._patch.is_ledgered(voter)
            if work < _MAX_WORK or is_ledgered:
                run = self._run(voter, old_checks_only=True)
                work += 0 if is_ledgered else run.cost_for(symbol)
                if self._takes(run, symbol, path) if must_be_shown else self._may_take(run, symbol, path):
                    yield voter
            elif must_be_shown:
                return
            elif not self._mocks(voter, symbol):
                yield voter

    def first_of(self, tests: Set[str], symbol: Symbol, path: Path | None) -> str | None:
        """A test that may take the path, with all the checks that it has at head."""
        work = 0
        for test in self._votes.likeliest_first(tests, symbol):
            if path is None or _is_module(symbol) or work > _MAX_WORK:
                return test
            run = self._run(test, old_checks_only=False)
            work += run.work
            if run.may_take(symbol, path):
                return test
        return None

    def is_mocked(self, symbol: Symbol) -> bool:
        """Whether the likeliest voter replaces it."""
        voter = next(self._votes.voters(symbol), None)
        return voter is not None and self._mocks(voter, symbol)

    def _mocks(self, voter: str, symbol: Symbol) -> bool:
        suite = self._patch.head
        test = suite.tests[voter]
        definitions = (test.definition, *(fixture.definition for fixture in suite.fixtures_of(test)))
        for words in (words_in(each.node) for each in definitions if each):
            if not PATCHERS.isdisjoint(words) and any(word.endswith(symbol.name) for word in words):
                return self._run(voter, old_checks_only=True).mocks(symbol)
        return False

    def _takes(self, run: DryRun, symbol: Symbol, path: Path) -> bool:
        if run.takes(symbol, path):
            return True
        call = self._old_call(symbol)
        return call is not None and call.takes(symbol, path) and run.may_take(symbol, path)

    def _may_take(self, run: DryRun, symbol: Symbol, path: Path) -> bool:
        call = self._old_call(symbol) if path and not run.takes(symbol, path) else None
        if call and not call.may_take(symbol, path) and symbol not in call.loose:
            return False
        return run.may_take(symbol, path)

    @cached_property
    def _dry_runs(self) -> DryRuns:
        return DryRuns(self._patch.head, self._patch.reach, {each.symbol for each in self._patch.statements})

    def _make_run(self, test_id: str, old_checks_only: bool) -> DryRun:
        """An edited test votes with its old checks alone, so it is run as it was."""
        patch = self._patch
        test, change = patch.head.tests[test_id], patch.test_changes.get(test_id)
        if old_checks_only and change and change.footing:
            forms = [patch.base.forms.passing_form(patch.base.tests[each]) for each in change.origins]
            return self._dry_runs.of(test, forms, patch.renames)
        return self._dry_runs.of(test, [patch.head.forms.passing_form(test)], {})

    def _make_old_call(self, function: Symbol) -> Record | None:
        """Any call that an old test can make of a function. It leaves out the new parameters that no code passes."""
        before, after = (suite.project.definition(function) for suite in (self._patch.base, self._patch.head))
        if not (before and before.function and after and after.function):
            return None
        old = {each.name for each in before.function.parameters}
        positional = [each.name for each in after.function.parameters if each.kind in ("positional", "either")]
        passed = {*old, *self._keywords_passed, *positional[: self._most_arguments(function)]}
        omitted = {each.name for each in after.function.parameters} - passed
        takes_any = any(each.kind in ("*", "**") for each in before.function.parameters)
        return (
            self._dry_runs.of_any_call(function, omitted)
            if omitted and not takes_any and not after.decorators
            else None
        )

    @cached_property
    def _new_calls(self) -> list[Call]:
        nodes = tuple(each.node for each in self._patch.statements if each.change != "deleted")
        return [node for node in walk(nodes) if isinstance(node, Call)]

    @cached_property
    def _keywords_passed(self) -> set[str | None]:
        keywords: list[Keyword] = [each for call in self._new_calls for each in call.keywords]
        return {each.name for each in keywords}

    def _most_arguments(self, function: Symbol) -> int | None:
        """How many parameters a changed call fills by position, `self` included. None if it could be all."""
        names = (function.name, function.parent.name if function.name == "__init__" else function.name)
        calls = [call for call in self._new_calls if final_name(call.function) in names]
        if any(isinstance(each, Starred) for call in calls for each in call.args):
            return None
        return max((len(call.args) + bool(function.parent.qualname) for call in calls), default=0)


def _is_module(symbol: Symbol) -> bool:
    """A module's own statements run when it is imported, which dry runs don't follow."""
    return not symbol.qualname and symbol.path.endswith(".py")
