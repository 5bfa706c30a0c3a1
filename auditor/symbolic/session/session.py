"""Run a test as pytest would: module-level skips, marks, rows, fixtures, decorators, then the body."""

from collections.abc import Iterator
from functools import cached_property

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture, requested_names
from auditor.collect.lookups import in_force
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter import functions, names
from auditor.symbolic.interpreter.evaluation import choice
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.marks import apply_mark, default_settings, mark_name, only_if
from auditor.symbolic.interpreter.values import Closure, Frame, Instance, Keywords, Pending, Value
from auditor.symbolic.session import inputs
from auditor.symbolic.session.arguments import Arguments
from auditor.symbolic.session.autouse import Plan, plan_automatic
from auditor.symbolic.terms import call, combine, library_call, negate, truth
from auditor.symbolic.trace import DEFERRED, PRESUMED, RAISED, SKIPPED, Guard, Trace
from auditor.syntax.nodes import NONE, TRUE, Node

# The body of an imaginary test, which shows what the automatic fixtures would do to any check.
PROBE: Node = ("def", "probe", (), (), (("assert", ("name", "the_check"), None),), False, (), None)


class Session:
    def __init__(
        self,
        interpreter: Interpreter,
        suite: Suite,
        test: Test,
        module_guards: frozenset[Guard],
        probe: bool,
    ) -> None:
        assert test.function is not None and test.definition is not None
        self.interpreter, self.suite, self.test = interpreter, suite, test
        self._home = Frame(test.function.parent)
        self._node = PROBE if probe else test.definition.node
        self._parameters = [] if probe else requested_names(test.definition)
        self._module_guards = module_guards

        self._decorators: list[tuple[Value, Frame]] = []
        self._tables: list[inputs.Table] = []
        self._used: list[str] = []
        interpreter.reset()
        self.preparation = interpreter.trace
        if not probe:
            self._read_decorators(test.function)
            self._module_guards |= self._conditions_of_definition(test.function)
            self._module_guards |= {PRESUMED} if test.doubt else set()
        self._read_fixture_params(suite.automatic(test) if probe else suite.fixtures_of(test))

    def rows(self) -> Iterator[inputs.Row]:
        return inputs.combinations(self._tables)

    def decorator_summary(self) -> object:
        decorators = [self.interpreter.to_term(value) for value, _ in self._decorators]
        deferred = [check[:2] for check in self.preparation.checks if DEFERRED in check.guards]
        return decorators, self._tables, self._used, self._module_guards, deferred

    def guards_on_every_row(self) -> frozenset[Guard]:
        self.interpreter.begin(trace := Trace())
        self._decorated(Closure(self._node, self._home))
        return self._module_guards | trace.guards

    def run(self, row: inputs.Row, trace: Trace) -> None:
        interpreter = self.interpreter
        interpreter.begin(trace)
        trace.is_probe = self._node is PROBE
        instance = self._new_instance()
        arguments = Arguments(interpreter, self.suite, self.test, row, instance)
        for guard in (*self._module_guards, *row.guards):
            trace.hold(guard)
        for mark in row.marks:
            apply_mark(interpreter, mark, self._home)
        is_method = instance is not None and ("name", "staticmethod") not in self._node[3] and self._node[2]
        function, mocks = self._decorated(Closure(self._node, self._home))
        if any(guard.kind == "drawn" for guard in row.guards):
            for guard in default_settings(trace.guards):
                trace.hold(guard)
        for fixture, closure in self._automatic:
            if closure is None:
                arguments.of(fixture)
            else:
                arguments.run_alone(fixture, closure)
        for name in self._used:
            arguments.named(name)
        keywords: Keywords = {name: arguments.named(name) for name in self._parameters[len(mocks) :]}
        result = interpreter.call(function, [*([instance] if is_method and instance else []), *mocks], keywords)
        if isinstance(result, Pending):
            if result.kind != "coroutine" or self._is_never_awaited():
                trace.hold(SKIPPED)  # calling a generator runs none of it
            functions.finish(interpreter, result)

    @cached_property
    def _automatic(self) -> Plan:
        test, interpreter = self.test, self.interpreter
        if self._node is PROBE:
            return [(fixture, None) for fixture in self.suite.automatic(test)]
        asked, given = (*self._parameters, *self._used), frozenset(self._given_names())
        key = test.path, test.classes, test.kind, asked, given
        if key not in interpreter.plans:
            interpreter.plans[key] = plan_automatic(self.suite, test, asked, given, only_skipping=interpreter.shallow)
        plan: Plan = interpreter.plans[key]
        return plan

    def _given_names(self) -> set[str]:
        return {name for table in self._tables for name in (*table[0].values, *table[0].fixture_params)}

    def _is_never_awaited(self) -> bool:
        ancestors = self.suite.project.mro(self.test.classes[-1]) if self.test.kind == "unittest" else ()
        outside = {each for each in ancestors if isinstance(each, str)} - {"builtins.object"}
        return outside == {"unittest.TestCase"}

    def _read_decorators(self, function: Symbol) -> None:
        interpreter = self.interpreter
        interpreter.defining = function
        found = [(interpreter.value(node, self._home), self._home) for node in reversed(self._node[3])]
        interpreter.defining = None
        for mark in self.suite.marks(self.test):
            frame = Frame(Symbol(mark.path, mark.scope))
            value = interpreter.value(mark.node, frame)
            holds = combine("and", (self._runs_if(each, frame) for each in mark.conditions))
            found.append((only_if(holds, value) if isinstance(value, tuple) else value, frame))
        terms = [value for value, _ in found if isinstance(value, tuple)]
        for value, frame in found:
            name = mark_name(value) if isinstance(value, tuple) and value[0] == "call" else ""
            if not isinstance(value, tuple):
                self._decorators.append((value, frame))
            elif name == "pytest.mark.parametrize":
                self._tables.append(inputs.parametrized(interpreter, value))
            elif name == "pytest.mark.usefixtures":
                self._used += [each[1] for each in value[2] if each[0] == "str"]
            elif name == "hypothesis.given":
                self._tables.append(inputs.drawn(value, list(filter(inputs.is_example, terms)), self._parameters))
            elif not inputs.is_example(value):
                self._decorators.append((value, frame))

    def _conditions_of_definition(self, function: Symbol) -> set[Guard]:
        """A test that stands in a module-level block exists only when that block runs."""
        found = set()
        for symbol in (*self.test.classes, function):
            definition = in_force(self.suite.project.definitions(symbol))
            for node in definition.conditions if definition else ():
                found.add(Guard("skip", negate(self._runs_if(node, Frame(symbol.parent)))))
        return found

    def _runs_if(self, condition: Node, frame: Frame) -> Node:
        if condition[0] != "within":
            return choice(self.interpreter, condition, frame)
        if condition[1] == "except":
            return RAISED
        return TRUE if condition[1] == "try" else ("ext", f"<its {condition[1]} block runs>")

    def _read_fixture_params(self, fixtures: list[Fixture]) -> None:
        given = self._given_names()
        for fixture in fixtures:
            if fixture.params and fixture.params != NONE and fixture.name not in given:
                self.preparation.symbols.add(fixture.symbol)
                rows = self.interpreter.term(fixture.params, Frame(fixture.symbol.parent))
                self._tables.append(inputs.table(self.interpreter, [fixture.name], rows, True, [fixture.name]))

    def _decorated(self, function: Value) -> tuple[Value, list[Value]]:
        """The function that pytest calls, and the mocks that `patch` decorators pass to it."""
        interpreter, mocks = self.interpreter, []
        for decorator, frame in self._decorators:
            if isinstance(decorator, Closure):
                interpreter.trace.decorating = True
                function = interpreter.call(decorator, [function], {})
                interpreter.trace.decorating = False
                continue
            term = interpreter.to_term(decorator)
            if not apply_mark(interpreter, term, frame) and term not in (
                ("ext", "staticmethod"),
                ("ext", "classmethod"),
            ):
                interpreter.trace.step(term if term[0] in ("call", "patch") else call(term), for_effect=True)
                if term[0] == "patch" and library_call(term[2]) == "unittest.mock.MagicMock":
                    mocks.append(term)
        return function, list(mocks)

    def _new_instance(self) -> Instance | None:
        if not self.test.classes:
            return None
        order = [each for each in self.suite.project.mro(self.test.classes[-1]) if not isinstance(each, str)]
        instance = Instance(order, {}, ("var", "self"))
        for flag, kind in (("__unittest_skip__", "skip"), ("__unittest_expecting_failure__", "xfail")):
            if self.suite.project.member(self.test.classes[-1], flag):
                value = self.interpreter.to_term(names.attributes(self.interpreter, instance, (flag,)))
                self.interpreter.trace.disable("skip" if kind == "skip" else "xfail", TRUE if truth(value) else value)
        return instance
