"""Which of the tests that reach a symbol can be shown to run a given path through it.

Each test is judged by its own dry run, whatever others there are. So one more test can only add evidence, unless it
brings the search to one of its two limits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from auditor.changes.model import Path
from auditor.engine.evidence.votes import Votes
from auditor.engine.patch import Patch
from auditor.inference.dry_runs import DryRun, DryRuns
from auditor.inference.record import Record
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call, Keyword, Starred
from auditor.syntax.queries import final_name, walk

# Limits on one search, in statements followed. Ledgered tests count towards neither.
_MAX_WORK = 20_000
_MAX_WASTED = 1500  # in looking for a new path, by the dry runs that are inconclusive


@dataclass
class Search:
    """What was found among the tests that reach a symbol, up to the first ordinary voter that takes the path."""

    runners: list[str] = field(default_factory=list)  # the voters that take it, ledgered ones first
    ruled_out: list[str] = field(default_factory=list)  # the other voters
    non_voters: list[str] = field(default_factory=list)
    was_cut_short: bool = False


class Runners:
    def __init__(self, patch: Patch, votes: Votes) -> None:
        self._patch = patch
        self._votes = votes
        self._run = cache(self._make_run)
        self._old_call = cache(self._make_old_call)

    def search(self, symbol: Symbol, path: Path | None, is_new: bool) -> Search:
        """A voter has to be shown to take a new path, and not shown to miss an old one.

        With no path, the name graph alone decides.
        """
        found = Search()
        work = wasted = 0
        for test in self._candidates(symbol, is_new, found):
            if not self._votes.has_vote(test):
                found.non_voters.append(test)
                continue
            # Few dry runs show a new path, so the name graph is asked only about those that do.
            takes = self._is_runner(test, symbol, path, is_new)
            if takes and test not in self._votes.reaching(symbol):
                continue
            if (takes or not is_new) and not self._votes.votes_on(test, symbol):
                found.non_voters.append(test)
                continue
            (found.runners if takes else found.ruled_out).append(test)
            if self._patch.is_ledgered(test):
                continue
            if takes or _is_module(symbol):
                break
            run = self._run(test, old_checks_only=True)
            work += run.work
            if is_new and run.is_inconclusive(symbol):
                wasted += run.work
            if work > _MAX_WORK or wasted > _MAX_WASTED:
                found.was_cut_short = True
                break
        return found

    def _candidates(self, symbol: Symbol, is_new: bool, found: Search) -> Iterator[str]:
        """A dry run follows names, so a far test could show a new path only by luck. One is tried if no other votes."""
        yield from self._votes.nearby(symbol) if is_new else self._votes.near(symbol)
        if not (is_new and (found.runners or found.ruled_out)):
            yield from self._votes.far(symbol)

    def first_of(self, tests: Iterable[str], symbol: Symbol, path: Path | None) -> str | None:
        """A test that reaches the symbol and may take the path, with all the checks that it has at head."""
        for test in filter(self._votes.reaching(symbol).__contains__, tests):
            if path is None or _is_module(symbol) or self._run(test, old_checks_only=False).may_take(symbol, path):
                return test
        return None

    def mocks(self, voter: str, symbol: Symbol) -> bool:
        return self._run(voter, old_checks_only=True).mocks(symbol)

    def _is_runner(self, voter: str, symbol: Symbol, path: Path | None, is_new: bool) -> bool:
        if path is None or _is_module(symbol):
            return not is_new
        run = self._run(voter, old_checks_only=True)
        return self._takes(run, symbol, path) if is_new else self._may_take(run, symbol, path)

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
