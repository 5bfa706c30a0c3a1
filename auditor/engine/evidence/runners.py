"""Which of the tests that reach a symbol can be shown to run a given path through it.

Each test is judged by its own dry run, whatever others there are. So one more test can only add evidence, unless the
suite is large and it brings the search to one of its two limits.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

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
_MAX_WASTED = 1500  # in looking for a path that must be shown, by the dry runs that are inconclusive
# A suite that is no larger than this is searched to its end.
_SMALL_SUITE_FILES = 12
_SMALL_SUITE_BYTES = 30_000


class Goal(NamedTuple):
    """What a voter has to run."""

    symbol: Symbol
    path: Path | None = ()  # With none, the name graph alone decides.
    must_be_shown: bool = False  # If not, it is enough that a dry run doesn't rule the path out.
    errors: frozenset[str] = frozenset()  # those of an error path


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

    def search(self, goal: Goal) -> Search:
        """A test that expects one of a path's errors needs only to be able to take it."""
        if goal.errors:
            found = self._try_each(self._votes.expecting(goal.symbol, goal.errors), goal._replace(must_be_shown=False))
            if found.runners:
                return found
        symbol = goal.symbol
        if not goal.must_be_shown:
            return self._try_each(chain(self._votes.near(symbol), self._votes.far(symbol)), goal)
        # A dry run follows names, so a far test shows a path only by luck. Listing those can mean reading everything.
        far = self._votes.far(symbol) if self._is_suite_small else ()
        return self._try_each(chain(self._votes.nearby(symbol), far), goal)

    def _try_each(self, tests: Iterable[str], goal: Goal) -> Search:
        symbol, found = goal.symbol, Search()
        work = wasted = 0
        for test in tests:
            if not self._votes.has_vote(test):
                found.non_voters.append(test)
                continue
            # Few dry runs show a path, so the name graph is asked only about those that do.
            takes = self._is_runner(test, goal)
            if takes and test not in self._votes.reaching(symbol):
                continue
            if (takes or not goal.must_be_shown) and not self._votes.votes_on(test, symbol):
                found.non_voters.append(test)
                continue
            (found.runners if takes else found.ruled_out).append(test)
            if self._patch.is_ledgered(test):
                continue
            if takes or _is_module(symbol) or (goal.must_be_shown and self._is_closed_to_old_calls(goal)):
                break
            run = self._run(test, old_checks_only=True)
            work += run.work
            if goal.must_be_shown and run.is_inconclusive(symbol):
                wasted += run.work
            if (work > _MAX_WORK or wasted > _MAX_WASTED) and not self._is_suite_small:
                found.was_cut_short = True
                break
        return found

    @cached_property
    def _is_suite_small(self) -> bool:
        suite = self._patch.base
        files = suite.test_files
        sizes = (suite.project.size_of(path) for path in files if path.endswith(".py"))
        return len(files) <= _SMALL_SUITE_FILES and sum(sizes) <= _SMALL_SUITE_BYTES

    def first_of(self, tests: Iterable[str], symbol: Symbol, path: Path | None) -> str | None:
        """A test that reaches the symbol and may take the path, with all the checks that it has at head."""
        for test in filter(self._votes.reaching(symbol).__contains__, tests):
            if path is None or _is_module(symbol) or self._run(test, old_checks_only=False).may_take(symbol, path):
                return test
        return None

    def mocks(self, voter: str, symbol: Symbol) -> bool:
        return self._run(voter, old_checks_only=True).mocks(symbol)

    def _is_runner(self, voter: str, goal: Goal) -> bool:
        symbol, path = goal.symbol, goal.path
        if path is None or _is_module(symbol):
            return not goal.must_be_shown
        if goal.must_be_shown and self._is_closed_to_old_calls(goal):
            return False
        run = self._run(voter, old_checks_only=True)
        if run.takes(symbol, path):
            return True
        if goal.must_be_shown:
            call = self._old_call(symbol)
            return call is not None and call.takes(symbol, path) and run.may_take(symbol, path)
        return not self._is_closed_to_old_calls(goal) and run.may_take(symbol, path)

    def _is_closed_to_old_calls(self, goal: Goal) -> bool:
        """Whether a path needs an argument for a new parameter, which no code passes."""
        call = self._old_call(goal.symbol) if goal.path else None
        return bool(call and goal.path and not call.may_take(goal.symbol, goal.path) and goal.symbol not in call.loose)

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
