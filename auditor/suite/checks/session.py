"""Run a test as pytest would: module-level skips, marks, rows, fixtures, decorators, then the body."""

from collections.abc import Iterator
from functools import cached_property

from auditor.graph.symbol import Symbol
from auditor.source.nodes import FALSE, NONE, TRUE, Node, pack, walk
from auditor.suite.checks import functions, inputs, names
from auditor.suite.checks.evaluation import choice
from auditor.suite.checks.machine import Machine
from auditor.suite.checks.marks import apply_mark, default_settings, mark_name
from auditor.suite.checks.terms import call, library_call, negate, truth
from auditor.suite.checks.trace import DEFERRED, SKIPPED, Guard, Trace
from auditor.suite.checks.values import Closure, Frame, Instance, Keywords, Pending, Value
from auditor.suite.collect import Test
from auditor.suite.fixtures import Fixture, requested_names
from auditor.suite.lookups import in_force
from auditor.suite.suite import Suite

_SYNONYMS = {"tmpdir": "tmp_path", "tmpdir_factory": "tmp_path_factory"}
SKIP_WORDS = (b"skip", b"Skip", b"xfail", b"exit", b"marker")
# The body of an imaginary test, which shows what the automatic fixtures would do to any check.
PROBE: Node = ("def", "probe", (), (), (("assert", ("name", "the_check"), None),), False, (), None)
Plan = list[tuple[Fixture, frozenset[Symbol] | None]]


class Session:
    def __init__(
        self,
        machine: Machine,
        suite: Suite,
        test: Test,
        module_guards: frozenset[Guard],
        probe: bool,
    ) -> None:
        assert test.function is not None and test.definition is not None
        self.machine, self.suite, self.test = machine, suite, test
        self._home = Frame(test.function.parent)
        self._node = PROBE if probe else test.definition.node
        self._parameters = [] if probe else requested_names(test.definition)
        self._module_guards = module_guards

        self._decorators: list[tuple[Value, Frame]] = []
        self._tables: list[inputs.Table] = []
        self._used: list[str] = []
        self._fixtures: dict[Symbol, Value] = {}
        self._row = inputs.Row({}, {})
        self._instance: Instance | None = None
        machine.reset()
        self.preparation = machine.trace
        if not probe:
            self._read_decorators(test.function)
            self._module_guards |= self._conditions_of_definition(test.function)
        self._read_fixture_params(suite.automatic(test) if probe else suite.fixtures_of(test))

    def rows(self) -> Iterator[inputs.Row]:
        return inputs.combinations(self._tables)

    def trimmings(self) -> object:
        decorators = [self.machine.freeze(value) for value, _ in self._decorators]
        deferred = [check[:2] for check in self.preparation.checks if DEFERRED in check.guards]
        return decorators, self._tables, self._used, self._module_guards, deferred

    def run(self, row: inputs.Row, trace: Trace) -> None:
        machine = self.machine
        machine.begin(trace)
        self._row, self._fixtures = row, {}
        self._instance = self._new_instance()
        for guard in (*self._module_guards, *row.guards):
            trace.hold(guard)
        for mark in row.marks:
            apply_mark(machine, mark, self._home)
        is_method = self._instance is not None and ("name", "staticmethod") not in self._node[3] and self._node[2]
        function, mocks = self._decorated(Closure(self._node, self._home))
        if any(guard.kind == "drawn" for guard in row.guards):
            for guard in default_settings(trace.guards):
                trace.hold(guard)
        for fixture, closure in self._automatic:
            if closure is None:
                self._fixture(fixture)
            else:
                self._run_alone(fixture, closure)
        for name in self._used:
            self._argument(name)
        keywords: Keywords = {name: self._argument(name) for name in self._parameters[len(mocks) :]}
        result = machine.call(function, [*([self._instance] if is_method and self._instance else []), *mocks], keywords)
        if isinstance(result, Pending):
            if result.kind != "coroutine" or self._is_never_awaited():
                trace.hold(SKIPPED)  # calling a generator runs none of it
            functions.finish(machine, result)

    @cached_property
    def _automatic(self) -> Plan:
        """Each automatic fixture, with all that it uses if that makes it do the same around every test."""
        given = {name for table in self._tables for name in (*table[0].values, *table[0].fixture_params)}
        test = self.test
        key = (
            test.path,
            test.classes,
            test.kind,
            self._node is PROBE,
            (*self._parameters, *self._used),
            frozenset(given),
        )
        if key not in self.machine.plans:
            self.machine.plans[key] = self._plan(given)
        plan: Plan = self.machine.plans[key]
        return plan

    def _plan(self, given: set[str]) -> Plan:
        automatic = self.suite.automatic(self.test)
        if self.machine.shallow:
            automatic = [each for each in automatic if any(map(_may_skip_test, self._closure([each]).values()))]
        tied = [each for each in automatic if is_tied_to_test(each, self.test)]
        own = self._closure(
            [*tied, *(self.suite.fixture(self.test, name) for name in (*self._parameters, *self._used))]
        )
        found = []
        for fixture in automatic:
            closure = self._closure([fixture])
            asked = {name for each in closure.values() for name in (each.name, *requested_names(each.definition))}
            is_alone = self._node is not PROBE and own.keys().isdisjoint(closure) and given.isdisjoint(asked)
            found.append((fixture, frozenset(closure) if is_alone else None))
        return found

    def _closure(self, fixtures: list[Fixture | None]) -> dict[Symbol, Fixture]:
        found = {}
        for each in fixtures:
            if each and each.symbol not in found:
                found[each.symbol] = each
                fixtures += [self.suite.fixture(self.test, name, each) for name in requested_names(each.definition)]
        return found

    def _run_alone(self, fixture: Fixture, closure: frozenset[Symbol]) -> None:
        """Such a fixture is followed once, and its own checks are no one test's."""
        own, self._fixtures = self._fixtures, {}
        _, alone = self.machine.once((fixture.symbol, closure), lambda: self._fixture(fixture), NONE)
        self._fixtures = own
        self.machine.trace.adopt(alone, with_checks=False)
        for guard in alone.guards:
            self.machine.trace.hold(guard)

    def _is_never_awaited(self) -> bool:
        ancestors = self.suite.project.mro(self.test.classes[-1]) if self.test.kind == "unittest" else ()
        outside = {each for each in ancestors if isinstance(each, str)} - {"builtins.object"}
        return outside == {"unittest.TestCase"}

    def _read_decorators(self, function: Symbol) -> None:
        machine = self.machine
        machine.defining = function
        found = [(machine.value(node, self._home), self._home) for node in reversed(self._node[3])]
        machine.defining = None
        for mark in self.suite.marks(self.test):
            frame = Frame(Symbol(mark.path, mark.scope))
            found.append((machine.value(mark.node, frame), frame))
        terms = [value for value, _ in found if isinstance(value, tuple)]
        for value, frame in found:
            name = mark_name(value) if isinstance(value, tuple) and value[0] == "call" else ""
            if not isinstance(value, tuple):
                self._decorators.append((value, frame))
            elif name == "pytest.mark.parametrize":
                self._tables.append(inputs.parametrized(machine, value))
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
                if node[0] != "within":
                    absent = negate(choice(self.machine, node, Frame(symbol.parent)))
                else:
                    absent = FALSE if node[1] == "try" else ("ext", f"its `{node[1]}` block doesn't run")
                found.add(Guard("skip", absent))
        return found

    def _read_fixture_params(self, fixtures: list[Fixture]) -> None:
        given = {name for table in self._tables for name in (*table[0].values, *table[0].fixture_params)}
        for fixture in fixtures:
            if fixture.params and fixture.params != NONE and fixture.name not in given:
                self.preparation.symbols.add(fixture.symbol)
                rows = self.machine.term(fixture.params, Frame(fixture.symbol.parent))
                self._tables.append(inputs.table(self.machine, [fixture.name], rows, True, [fixture.name]))

    def _decorated(self, function: Value) -> tuple[Value, list[Value]]:
        """The function that pytest calls, and the mocks that `patch` decorators pass to it."""
        machine, mocks = self.machine, []
        for decorator, frame in self._decorators:
            if isinstance(decorator, Closure):
                machine.trace.decorating = True
                function = machine.call(decorator, [function], {})
                machine.trace.decorating = False
                continue
            term = machine.freeze(decorator)
            if not apply_mark(machine, term, frame) and term not in (("ext", "staticmethod"), ("ext", "classmethod")):
                machine.trace.step(term if term[0] in ("call", "patch") else call(term), for_effect=True)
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
                value = self.machine.freeze(names.attributes(self.machine, instance, (flag,)))
                self.machine.trace.disable("skip" if kind == "skip" else "xfail", TRUE if truth(value) else value)
        return instance

    def _argument(self, name: str, asker: Fixture | None = None) -> Value:
        if name in self._row.values:
            return self.machine.thaw(self._row.values[name])
        if name == "request":
            return self._request(asker)
        fixture = self.suite.fixture(self.test, name, asker if asker and asker.name == name else None)
        return self._fixture(fixture) if fixture else ("fixture", _SYNONYMS.get(name, name))

    def _request(self, asker: Fixture | None) -> Instance:
        known: dict[str, Value] = dict.fromkeys(("cls", "instance"), self._instance) if self._instance else {}
        if asker and asker.name in self._row.fixture_params:
            known["param"] = self.machine.thaw(self._row.fixture_params[asker.name])
        self.machine.fixture_value = self._argument
        return Instance([], known, ("fixture", "request"))

    def _fixture(self, fixture: Fixture) -> Value:
        if fixture.symbol in self._fixtures:
            return self._fixtures[fixture.symbol]
        machine, node = self.machine, fixture.definition.node
        self._fixtures[fixture.symbol] = ("fixture", fixture.name)  # for fixtures that ask for each other
        asked = [] if fixture.xunit else requested_names(fixture.definition)
        keywords: Keywords = {name: self._argument(name, fixture) for name in asked}
        is_production = self.suite.project.role(fixture.symbol.path) == "production"
        if is_production or (machine.shallow and not _may_skip_test(fixture)):
            return self._fixtures[fixture.symbol]
        machine.trace.symbols.add(fixture.symbol)
        is_method = bool(fixture.symbol.parent.qualname) and ("name", "staticmethod") not in node[3]
        function = Closure(node, Frame(fixture.symbol.parent), self._instance if is_method else None)
        machine.trace.tearing_down = fixture.xunit and "teardown" in fixture.name.lower()
        for decorator in node[3]:
            if b"patch" in pack(decorator):
                machine.value(decorator, function.frame)
        is_fallback = ("within", "except") in fixture.definition.conditions  # as when an import fails
        with machine.trace.under(*([Guard("if", ("raised", ("ext", "Exception")))] if is_fallback else [])):
            self._fixtures[fixture.symbol] = self._first_value(machine.call(function, [], keywords))
        machine.trace.tearing_down = False
        return self._fixtures[fixture.symbol]

    def _first_value(self, result: Value) -> Value:
        if not isinstance(result, Pending) or result.kind == "coroutine":
            return functions.finish(self.machine, result) if isinstance(result, Pending) else result
        yielded: list[tuple[Node, Value]] = []

        def on_yield(value: Value) -> None:
            yielded.append((self.machine.trace.condition(), value))
            self.machine.trace.tearing_down = yielded[-1][0] == TRUE

        result.start(on_yield)
        return functions.first_of(self.machine, yielded)


def _may_skip_test(fixture: Fixture) -> bool:
    return any(word in fixture.definition.node[4][1] for word in SKIP_WORDS)


def is_tied_to_test(fixture: Fixture, test: Test) -> bool:
    """Whether an automatic fixture may hand a test values, through `self` or a global."""
    if fixture.xunit or fixture.symbol.parent.qualname:
        return True
    words = ("global", "cls", "instance") if test.classes else ("global",)
    return any(pack(word) in fixture.definition.node[4][1] for word in words)


def module_level_guards(machine: Machine, path: str) -> frozenset[Guard]:
    """The skips that importing a module can raise."""
    module = machine.project.module(path)
    machine.reset()
    for statement in module.body:
        if statement[0] not in ("def", "class", "import", "from") and _may_skip(machine, path, statement):
            machine.run((statement,), Frame(Symbol(path, "")))
    return frozenset(guard for guard in machine.trace.guards if guard.kind == "skip")


def _may_skip(machine: Machine, path: str, statement: Node) -> bool:
    """Whether a statement names a way to skip, or calls a function of its module that does."""
    module = machine.project.module(path)
    called = [module.live(node[1][1]) for node in walk(statement) if node[0] == "call" and node[1][0] == "name"]
    text = pack((statement, *(each.node for found in called for each in found)))
    return any(word in text for word in SKIP_WORDS)
