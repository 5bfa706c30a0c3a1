"""Dry runs of the tests at head, and what they show about a changed statement."""

from collections.abc import Mapping, Set
from functools import cached_property

from auditor.changes.model import Condition, Path
from auditor.collect.collector import Test
from auditor.collect.reach import Reach
from auditor.inference.interpreter import Interpreter
from auditor.inference.machine import RESERVE
from auditor.inference.program import Program
from auditor.inference.record import Record
from auditor.inference.replay import Replay
from auditor.inference.routes import Requests
from auditor.inference.values import Arguments, Frame, Method
from auditor.project.symbol import Symbol
from auditor.reach.loose_ends import LooseEnds
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.session.suite import AnalysedSuite
from auditor.symbolic.trace import CANNOT_REJECT
from auditor.syntax.nodes import Keyword

_BUDGET = 120  # statements for one test
_OVERHEAD = 30  # what making a test's normal form costs, in statements
_MAX_ROWS = 50


class DryRun:
    """One test's. Where it could not follow the code, the name graph says what may run."""

    def __init__(self, test: Test, record: Record, requests: Requests, reach: Reach, work: int) -> None:
        self.work = work  # about as many statements as it cost to follow
        self._is_over_budget = work > _OVERHEAD + _BUDGET
        self._test = test
        self._requests = requests
        self._record = record
        self._reach = reach

    def is_inconclusive(self, symbol: Symbol) -> bool:
        """Whether it ran out of budget, or lost sight of the code without getting to a symbol."""
        record = self._record
        saw_everything = record.is_complete and not record.loose and not record.attributes
        return self._is_over_budget or not (symbol in record.used or saw_everything or self.mocks(symbol))

    def takes(self, symbol: Symbol, path: Path) -> bool:
        return self._record.takes(symbol, path)

    def mocks(self, symbol: Symbol) -> bool:
        return not self._record.mocked.isdisjoint((symbol, symbol.parent)) and symbol not in self._record.used

    def may_take(self, symbol: Symbol, path: Path) -> bool:
        """For a symbol that the name graph says the test reaches."""
        record = self._record
        if record.may_take(symbol, path):
            return True
        return not self.mocks(symbol) and self._may_request(symbol) and self.may_reach_unseen(symbol)

    def may_reach_unseen(self, symbol: Symbol) -> bool:
        record = self._record
        if symbol in record.loose or symbol in record.named:
            return True
        if not record.mocked and (not record.is_complete or self._is_over_budget):
            return True  # So much went unseen that the graph would say what it has said already.
        if not symbol.path.endswith(".py") and not record.used.isdisjoint(self._reach.carriers(symbol)):
            return True
        return symbol in self._unseen

    def _may_request(self, symbol: Symbol) -> bool:
        definition = self._reach.suite.project.definition(symbol) if symbol.path.endswith(".py") else None
        function = definition.function if definition else None
        return function is None or symbol in self._record.used or self._requests.may_reach(function)

    @cached_property
    def _unseen(self) -> Set[Symbol]:
        record = self._record
        ends = LooseEnds(record.used, record.loose, record.named, record.made, record.attributes)
        return self._reach.beyond(self._test, ends if record.is_complete else None, record.mocked)


class DryRuns:
    def __init__(self, suite: AnalysedSuite, reach: Reach, changed: Set[Symbol]) -> None:
        self._suite = suite
        self._reach = reach
        self._program = Program(suite.project, changed)

    def of(self, test: Test, forms: list[NormalForm], renames: Mapping[Symbol, Symbol]) -> DryRun:
        """`forms` say what the test does. They may be those of its old versions, whose names `renames` updates."""
        record = Record(is_complete=test.kind != "doctest" and not any(form.is_opaque for form in forms))
        requests, budget = Requests(forms), _BUDGET
        mocked: list[set[Symbol]] = []
        traces = [run.trace for form in forms for run in form.runs]
        counted = [trace for trace in traces if CANNOT_REJECT.isdisjoint(trace.guards)]
        for row, trace in enumerate(counted or traces):
            if budget <= -RESERVE or row == _MAX_ROWS:
                record.is_complete = False
                break
            machine = Interpreter(self._program, record, budget)
            try:
                Replay(machine, trace, renames).run()
                machine.finish(requests.may_reach)
            except RecursionError:
                record.is_complete = False
            budget = machine.budget
            mocked.append(machine.mocked)
        record.mocked = set.intersection(*mocked) if mocked else set()
        followed = {symbol for form in forms for symbol in form.symbols}
        record.loose.update(each.symbol for each in self._suite.fixtures_of(test) if each.symbol not in followed)
        if any(self._names_a_subclass(each) for each in (test.function, *followed) if each):
            record.is_complete = False
        return DryRun(test, record, requests, self._reach, _OVERHEAD + _BUDGET - budget)

    def _names_a_subclass(self, test_code: Symbol) -> bool:
        """In a normal form, `Sub.make` is the inherited `Base.make`, which loses the class that it is called on."""
        project = self._suite.project
        chains = (chain for each in project.bindings(test_code) for chain in each.uses.names if len(chain) > 1)
        for chain in chains:
            member, _, rest = project.resolve(test_code.path, chain)
            if member and member.parent.qualname:
                owner = project.resolve(test_code.path, chain[: len(chain) - len(rest) - 1] or chain)
                if owner.symbol != member.parent:
                    return True
        return False

    def of_any_call(self, function: Symbol, omitted: Set[str]) -> Record | None:
        """What a function does when it is given any arguments, except that these parameters keep their defaults."""
        found = self._program.function(function)
        if found is None:
            return None
        record = Record()
        machine = Interpreter(self._program, record, _BUDGET)
        defaults = {each.name: each.default for each in found.node.parameters if each.default and each.name in omitted}
        with machine.uncertainly():
            keywords = {name: machine.evaluate(default, Frame(function)) for name, default in defaults.items()}
            machine.call(Method(function, None), Arguments([], keywords, are_partial=True))
        record.possible[function].update(Condition(Keyword(name, default)) for name, default in defaults.items())
        machine.lose_sight()  # Its caller may call what it returns.
        machine.finish(lambda nested: True)
        return record
