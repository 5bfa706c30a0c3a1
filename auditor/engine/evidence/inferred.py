"""Evidence under `check`: who can be shown to run a statement. Whether they would notice a fault is assumed."""

from auditor.changes.model import ChangedStatement
from auditor.engine.evidence.support import Support, strongest
from auditor.engine.evidence.votes import Votes
from auditor.engine.patch import Patch
from auditor.project.symbol import Symbol, is_dunder
from auditor.syntax.nodes import Call, ExprStatement, Return
from auditor.syntax.queries import final_name
from auditor.syntax.words import words_in


class InferredEvidence:
    def __init__(self, patch: Patch, votes: Votes) -> None:
        self._patch = patch
        self._votes = votes
        self._supports: dict[ChangedStatement, Support] = {}
        self._by_reach: dict[Symbol, Support] = {}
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
        """The evidence for a statement that runs whenever its symbol does. One voter is enough."""
        if symbol not in self._by_reach:
            self._by_reach[symbol] = self._strongest_reaching(symbol)
        return self._by_reach[symbol]

    def _infer(self, statement: ChangedStatement) -> Support:
        reaching = self.of_reach(statement.symbol)
        if statement.change == "deleted":
            return self._without_voters(statement, "it was removed, and old tests that still pass don't miss it")
        if reaching.evidence in ("self-graded", "untested"):
            return reaching
        if statement.alters_calls:
            return self._without_voters(statement, "old tests may call it without running it, now that `async` changed")
        if statement.new_paths:
            return self._without_voters(statement, "no old test is shown to take this new path")
        if statement.values_only and reaching.evidence != "proven":
            return self._without_voters(
                statement, "only a value or operator changed, and old tests that still pass can't tell"
            )
        if not self._is_used_by_guarded_code(statement):
            return self._without_voters(statement, "only new code that no old test would notice uses it")
        return reaching

    def _strongest_reaching(self, symbol: Symbol) -> Support:
        proving = {prop.row.id for prop in self._votes.checks_reaching(symbol) if self._votes.property_row(prop).votes}
        best = None
        for voter in self._votes.voters(symbol):  # Ledgered tests come first.
            if self._votes.is_property(voter):
                best = best if best and self._votes.is_property(best) else voter
                proving.update(prop.row.id for prop in self._patch.properties_of(voter))
            else:
                best = best or voter
                if not self._patch.is_ledgered(voter):
                    break
        if proving:
            return Support("proven", f"the property {min(proving)} reaches it", best, frozenset(proving))
        if best:
            return Support("guarded", "an old test reaches it", best)
        non_voter = next(self._votes.likeliest_first(self._votes.reaching(symbol), symbol), None)
        if non_voter or self._votes.checks_reaching(symbol):
            return Support("self-graded", "only tests that can't vote reach it", non_voter)
        return Support("untested", "no test reaches it")

    def _without_voters(self, statement: ChangedStatement, reason: str) -> Support:
        """Old tests reach it and don't count, so it is self-graded if the patch wrote or edited a test that does."""
        own = self._patch.test_changes.keys() & self._votes.reaching(statement.symbol)
        changes = self._patch.test_changes
        written = {test for test in own if changes[test].kind != "kept" or changes[test].gained_checks}
        test = next(self._votes.likeliest_first(written, statement.symbol), None)
        return Support("self-graded" if test else "untested", reason, test)

    def _is_used_by_guarded_code(self, statement: ChangedStatement) -> bool:
        """Old tests get to a new symbol through the changed statements that use it, so it is no safer than they."""
        symbol = statement.symbol
        users = [user for user in self._users.get(symbol.name, ()) if user.symbol != symbol]
        if symbol not in self._added or not users or self._has_other_ways_in(symbol):
            return True
        if isinstance(statement.node, Return):
            users = [user for user in users if not _discards_result(user, symbol.name)]
        best = strongest(map(self.support, users))
        return best is not None and best.evidence in ("proven", "guarded")

    def _has_other_ways_in(self, symbol: Symbol) -> bool:
        """Whether old code or Python itself may come to use a new symbol, as with an override or a registered hook."""
        base, head = self._patch.base.project, self._patch.head.project
        if is_dunder(symbol.name) or any(each.decorators for each in head.bindings(symbol)):
            return True
        if not symbol.parent.qualname:
            return False
        return any(symbol.name in base.module(path).words for path in base.modules("production"))


def _discards_result(user: ChangedStatement, name: str) -> bool:
    match user.node:
        case ExprStatement(value=Call(function=function)):
            return final_name(function) == name
    return False
