"""What pytest learns of a test while collecting it: its decorators, its tables of rows, and when it exists at all."""

from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.conditions import branch_condition
from auditor.symbolic.interpreter.marks import mark_name, only_if
from auditor.symbolic.interpreter.values import Frame, Value
from auditor.symbolic.logic import combine, negate
from auditor.symbolic.session import inputs
from auditor.symbolic.session.context import SuiteContext
from auditor.symbolic.terms import CallTerm, External, Term
from auditor.symbolic.trace import PRESUMED, RAISED, Guard
from auditor.syntax.module import Within
from auditor.syntax.nodes import Expr, FunctionDef
from auditor.syntax.tree import NONE, TRUE, Node


class Decorator(NamedTuple):
    value: Value
    frame: Frame  # where it was written


class Preparation:
    def __init__(self, context: SuiteContext, test: Test, module_guards: frozenset[Guard]) -> None:
        self._interpreter = context.interpreter
        self._suite = context.suite
        self._test = test
        self.trace = context.interpreter.start_test()  # of evaluating all this
        self.guards = module_guards  # on every row
        self.decorators: list[Decorator] = []  # innermost first, without those that give rows or fixtures
        self.tables: list[inputs.Table] = []
        self.used_fixtures: list[str] = []

    @property
    def given_names(self) -> frozenset[str]:
        """The parameters and fixtures that rows give values to."""
        return frozenset(name for first, *_ in self.tables for name in (*first.values, *first.fixture_params))

    def read_definition(self, symbol: Symbol, function: FunctionDef, parameters: list[str], home: Frame) -> None:
        decorators = [*self._own_decorators(symbol, function, home), *self._outer_marks()]
        examples = [example for value, _ in decorators if (example := _as_example(value))]
        for decorator in decorators:
            self._sort(decorator, examples, parameters)
        self.guards |= self._conditions_of_definition(symbol)
        if self._test.unconfirmed_reason:
            self.guards |= {PRESUMED}

    def read_fixture_params(self, fixtures: list[Fixture]) -> None:
        given = self.given_names
        for fixture in fixtures:
            if fixture.params and fixture.params != NONE and fixture.name not in given:
                self.trace.note_symbol(fixture.symbol)
                rows = self._interpreter.term(fixture.params, Frame(fixture.symbol.parent))
                names = [fixture.name]
                self.tables.append(inputs.table(self._interpreter, names, rows, is_bare=True, through_fixtures=names))

    def _own_decorators(self, symbol: Symbol, function: FunctionDef, home: Frame) -> list[Decorator]:
        with self._interpreter.reading_decorators_of(symbol):
            return [Decorator(self._interpreter.value(node, home), home) for node in reversed(function.decorators)]

    def _outer_marks(self) -> list[Decorator]:
        """Those of its module and classes, and those applied after its `def`."""
        found = []
        for mark in self._suite.marks(self._test):
            frame = Frame(Symbol(mark.path, mark.scope))
            value = self._interpreter.value(mark.node, frame)
            applied_if = combine("and", (self._runs_if(condition, frame) for condition in mark.conditions))
            found.append(Decorator(only_if(applied_if, value) if isinstance(value, Node) else value, frame))
        return found

    def _sort(self, decorator: Decorator, examples: list[inputs.ExplicitExample], parameters: list[str]) -> None:
        """File a decorator as a table, as a list of fixtures, or as one to apply on each row."""
        mark = decorator.value
        if not isinstance(mark, CallTerm):
            self.decorators.append(decorator)
        elif mark_name(mark) == "pytest.mark.parametrize":
            self.tables.append(inputs.parametrized(self._interpreter, mark))
        elif mark_name(mark) == "pytest.mark.usefixtures":
            self.used_fixtures += inputs.strings_among(mark.args)
        elif mark_name(mark) == "hypothesis.given":
            self.tables.append(inputs.drawn(mark, examples, parameters))
        elif not inputs.as_example(mark):
            self.decorators.append(decorator)

    def _conditions_of_definition(self, function: Symbol) -> set[Guard]:
        """A test that stands in a module-level block exists only when that block runs."""
        found = set()
        for symbol in (*self._test.classes, function):
            definition = self._suite.project.definition(symbol)
            for condition in definition.conditions if definition else ():
                found.add(Guard("skip", negate(self._runs_if(condition, Frame(symbol.parent)))))
        return found

    def _runs_if(self, condition: Expr | Within, frame: Frame) -> Term:
        if not isinstance(condition, Within):
            return branch_condition(self._interpreter, condition, frame)
        if condition.block == "except":
            return RAISED
        if condition.block == "try":
            return TRUE
        return External(f"<its {condition.block} block runs>")


def _as_example(decorator: Value) -> inputs.ExplicitExample | None:
    return inputs.as_example(decorator) if isinstance(decorator, CallTerm) else None
