"""Evidence under `check`: who can be shown to run a statement. Whether they would notice a fault is assumed."""

from functools import cache
from itertools import chain

from auditor.changes.model import ChangedStatement
from auditor.engine.evidence.runners import Goal, Runners, Search
from auditor.engine.evidence.support import Support, weakest
from auditor.engine.evidence.votes import Votes
from auditor.engine.patch import Patch
from auditor.engine.result import Evidence
from auditor.project.symbol import Symbol, is_dunder
from auditor.syntax.nodes import Assign, Call, ExprStatement, Return
from auditor.syntax.queries import final_name
from auditor.syntax.words import words_in

_NO_VOTERS = {"self-graded": "only tests that can't vote reach it", "untested": "no test reaches it"}


class InferredEvidence:
    def __init__(self, patch: Patch, votes: Votes) -> None:
        self._patch = patch
        self._votes = votes
        self._supports: dict[ChangedStatement, Support] = {}
        self._runners = Runners(patch, votes)
        self._of_goal = cache(self._find_support)
        self._added = {each.symbol for each in patch.symbols if each.change == "added"}
        self._users: dict[str, list[ChangedStatement]] = {}  # the changed statements at head that hold each word
        for statement in patch.statements:
            for word in words_in(statement.node) if statement.node and statement.change != "deleted" else ():
                self._users.setdefault(word, []).append(statement)

    def support(self, statement: ChangedStatement) -> Support:
        if statement not in self._supports:
            self._supports[statement] = Support("untested", "no test reaches it")  # New code may call itself.
            self._supports[statement] = self._infer(statement)
        return self._supports[statement]

    def of_reach(self, symbol: Symbol) -> Support:
        """The evidence for a statement that runs whenever its symbol does."""
        return self._of_goal(Goal(symbol))

    def _infer(self, statement: ChangedStatement) -> Support:
        if statement.change == "deleted":
            return self._without_voters(statement, "it was removed, and old tests that still pass don't miss it")
        supports = [self._of_goal(Goal(statement.symbol, path, must_be_shown=True)) for path in statement.new_paths]
        running = weakest(supports) or self._of_old_path(statement)
        if running.evidence in ("self-graded", "untested"):
            return running
        if statement.alters_calls:
            return self._without_voters(statement, "old tests may call it without running it, now that `async` changed")
        if statement.is_loosened:
            return self._without_voters(statement, "it was loosened, and old tests that still pass can't tell")
        if statement.is_unread:
            return self._without_voters(statement, "it sets a new attribute that no production code reads")
        if statement.values_only and running.evidence != "proven":
            return self._without_voters(
                statement, "only a value or operator changed, and old tests that still pass can't tell"
            )
        if statement.shifts_bound and running.evidence != "proven":
            return self._without_voters(statement, "a bound in it shifted, and old tests that still pass can't tell")
        if not self._is_used_by_guarded_code(statement):
            return self._without_voters(statement, "only new code that no old test would notice uses it")
        return running

    def _of_old_path(self, statement: ChangedStatement) -> Support:
        """A restatement is as safe as the code was before, so it is enough that a test may get to its function."""
        symbol, errors = statement.symbol, statement.errors
        if statement.is_restatement:
            return self._of_goal(Goal(symbol, None if symbol in self._added else ()))
        return self._of_goal(Goal(symbol, statement.conditions, must_be_shown=bool(errors), errors=errors))

    def _find_support(self, goal: Goal) -> Support:
        """One voter is enough."""
        search = self._runners.search(goal)
        properties = list(filter(self._votes.is_property, search.runners))
        proving = {prop.row.id for test in properties for prop in self._patch.properties_of(test)}
        if not goal.must_be_shown:
            checks = self._votes.checks_reaching(goal.symbol)
            proving.update(prop.row.id for prop in checks if self._votes.property_row(prop).votes)
        best = next(iter(properties or search.runners), None)
        verb = f"takes {_name_of_path(goal)}" if goal.must_be_shown and goal.path else "reaches it"
        if proving:
            return Support("proven", f"the property {min(proving)} {verb}", best, frozenset(proving))
        if best:
            return Support("guarded", f"an old test {verb}", best)
        return self._of_non_voters(goal, search)

    def _of_non_voters(self, goal: Goal, search: Search) -> Support:
        symbol = goal.symbol
        test = self._runners.first_of(chain(self._votes.written(symbol), search.non_voters), symbol, goal.path)
        if test or (self._votes.checks_reaching(symbol) and not goal.must_be_shown):
            evidence: Evidence = "self-graded"
        else:
            evidence = "untested"
        if not search.ruled_out:
            return Support(evidence, _NO_VOTERS[evidence], test)
        if goal.must_be_shown:
            deed = f"take {_name_of_path(goal)}" if goal.path else "use it"
            return Support(evidence, f"no old test is shown to {deed}", test)
        if search.was_cut_short:
            return Support(evidence, "the likeliest old tests don't run it, and there are too many to try", test)
        if any(self._runners.mocks(voter, symbol) for voter in search.ruled_out):
            return Support(evidence, "old tests replace it with a mock", test)
        return Support(evidence, "no old test runs it, to judge by their arguments and mocks", test)

    def _without_voters(self, statement: ChangedStatement, reason: str) -> Support:
        """Old tests don't count, so it is self-graded if a test that the patch wrote or edited may run it."""
        path = () if statement.change == "deleted" else statement.conditions
        test = self._runners.first_of(self._votes.written(statement.symbol), statement.symbol, path)
        return Support("self-graded" if test else "untested", reason, test)

    def _is_used_by_guarded_code(self, statement: ChangedStatement) -> bool:
        """Old tests get to a new symbol through the changed statements that use it, so it is no safer than they."""
        symbol = statement.symbol
        users = [user for user in self._users.get(symbol.name, ()) if user.symbol != symbol]
        if symbol not in self._added or not users or self._has_other_ways_in(symbol):
            return True
        if isinstance(statement.node, Return) and statement.node.value:
            users = [user for user in users if not _discards_result(user, symbol.name)]
        return any(self.support(user).evidence in ("proven", "guarded") for user in users)

    def _has_other_ways_in(self, symbol: Symbol) -> bool:
        """Whether old code or Python itself may come to use a new symbol, as with an override or a registered hook."""
        base, head = self._patch.base.project, self._patch.head.project
        if is_dunder(symbol.name) or any(each.decorators for each in head.bindings(symbol)):
            return True
        if not symbol.parent.qualname:
            return False
        return any(symbol.name in base.module(path).words for path in base.spelling([symbol.name], "production"))


def _name_of_path(goal: Goal) -> str:
    return "this error path" if goal.errors else "this new path"


def _discards_result(user: ChangedStatement, name: str) -> bool:
    match user.node:
        case ExprStatement(value=Call(function=function)) | Assign(value=Call(function=function)):
            return user.discards_result and final_name(function) == name
    return False
