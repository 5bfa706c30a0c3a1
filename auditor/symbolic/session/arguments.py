"""The values that pytest passes to a test on one row: the row's own, and its fixtures'."""

from collections.abc import Hashable

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture, requested_names
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter import functions
from auditor.symbolic.interpreter.capture import CAPTURING
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.values import Closure, Frame, Instance, Keywords, Pending, Value
from auditor.symbolic.session.autouse import may_skip_test
from auditor.symbolic.session.inputs import Row
from auditor.symbolic.session.recordings import once_for_all
from auditor.symbolic.terms import call
from auditor.symbolic.trace import RAISED, Guard
from auditor.syntax.nodes import NONE, TRUE, Node, pack

_SYNONYMS = {"tmpdir": "tmp_path", "tmpdir_factory": "tmp_path_factory"}


class Arguments:
    def __init__(self, interpreter: Interpreter, suite: Suite, test: Test, row: Row, instance: Instance | None) -> None:
        self._machine, self._suite, self._test, self._row, self._instance = interpreter, suite, test, row, instance
        self._values: dict[Symbol, Value] = {}
        self._recordings: dict[Symbol, Hashable] = {}  # of the fixtures whose run other tests share

    def named(self, name: str, asker: Fixture | None = None) -> Value:
        if name in self._row.values:
            return self._machine.from_term(self._row.values[name])
        if name == "request":
            return self._request(asker)
        if name in CAPTURING:
            self._machine.trace.capturing |= {name}
        if name == "recwarn" and self._fails_on_warnings():
            self._machine.trace.step(call("warnings.simplefilter", ("str", "default")), for_effect=True)
        fixture = self._find(name, asker)
        return self.of(fixture) if fixture else ("fixture", _SYNONYMS.get(name, name))

    def of(self, fixture: Fixture) -> Value:
        symbol = fixture.symbol
        if symbol not in self._values:
            self._values[symbol] = ("fixture", fixture.name)  # for fixtures that ask for each other
            asked = [] if fixture.xunit else requested_names(fixture.definition)
            keywords: Keywords = {name: self.named(name, fixture) for name in asked}
            is_passed_over = self._machine.shallow and not may_skip_test(fixture)
            if not is_passed_over and self._suite.project.role(symbol.path) != "production":
                sources = tuple(self._source(name, fixture) for name in asked)
                is_tied = fixture.xunit or symbol.parent.qualname or None in sources
                self._values[symbol], self._recordings[symbol] = once_for_all(
                    self._machine, None if is_tied else (symbol, sources), lambda: self._run(fixture, keywords)
                )
        return self._values[symbol]

    def run_alone(self, fixture: Fixture, closure: frozenset[Symbol]) -> None:
        """An automatic fixture that shares nothing with the test is followed once, and its checks are no one test's."""
        interpreter = self._machine
        apart = Arguments(interpreter, self._suite, self._test, self._row, self._instance)
        _, alone = interpreter.once((fixture.symbol, closure), lambda: apart.of(fixture), NONE)
        interpreter.trace.adopt(alone, with_checks=False)
        for guard in alone.guards:
            interpreter.trace.hold(guard)

    def _fails_on_warnings(self) -> bool:
        return any(each.startswith("error") for each in self._suite.settings_for(self._test.path).get("filterwarnings"))

    def _find(self, name: str, asker: Fixture | None) -> Fixture | None:
        return self._suite.fixture(self._test, name, asker if asker and asker.name == name else None)

    def _source(self, name: str, asker: Fixture) -> Hashable:
        """What settles a fixture's argument, or None if it belongs to this test alone."""
        if name in self._row.values:
            return self._row.values[name]
        if name == "request":
            return None if self._instance else self._row.fixture_params.get(asker.name, name)
        fixture = self._find(name, asker)
        return self._recordings.get(fixture.symbol) if fixture else name

    def _request(self, asker: Fixture | None) -> Instance:
        known: dict[str, Value] = dict.fromkeys(("cls", "instance"), self._instance) if self._instance else {}
        if asker and asker.name in self._row.fixture_params:
            known["param"] = self._machine.from_term(self._row.fixture_params[asker.name])
        self._machine.fixture_value = self.named
        return Instance([], known, ("fixture", "request"))

    def _run(self, fixture: Fixture, keywords: Keywords) -> Value:
        interpreter, node = self._machine, fixture.definition.node
        trace = interpreter.trace
        trace.symbols.add(fixture.symbol)
        is_method = bool(fixture.symbol.parent.qualname) and ("name", "staticmethod") not in node[3]
        function = Closure(node, Frame(fixture.symbol.parent), self._instance if is_method else None)
        trace.tearing_down = fixture.xunit and "teardown" in fixture.name.lower()
        for decorator in node[3]:
            if b"patch" in pack(decorator):
                interpreter.value(decorator, function.frame)
        is_fallback = ("within", "except") in fixture.definition.conditions  # as when an import fails
        with trace.under(*([Guard("if", RAISED)] if is_fallback else [])):
            value = self._first_value(interpreter.call(function, [], keywords))
        trace.end_teardown()
        return value

    def _first_value(self, result: Value) -> Value:
        if not isinstance(result, Pending) or result.kind == "coroutine":
            return functions.finish(self._machine, result) if isinstance(result, Pending) else result
        yielded: list[tuple[Node, Value]] = []

        def on_yield(value: Value) -> None:
            yielded.append((self._machine.trace.condition(), value))
            self._machine.trace.tearing_down = yielded[-1][0] == TRUE

        result.start(on_yield)
        return functions.first_of(self._machine, yielded)
