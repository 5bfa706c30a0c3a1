"""The values that pytest passes to a test on one row: the row's own, and its fixtures'."""

from collections.abc import Hashable

from auditor.collect.collector import Test
from auditor.collect.fixtures import Fixture, requested_names
from auditor.models.frameworks import CAPTURING
from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter.conditions import first_of
from auditor.symbolic.interpreter.definitions import STATICMETHOD
from auditor.symbolic.interpreter.values import (
    Cell,
    Closure,
    Frame,
    GuardedValue,
    Instance,
    Keywords,
    Pending,
    Value,
    finished,
)
from auditor.symbolic.session.autouse import AutomaticFixture, may_skip_test
from auditor.symbolic.session.context import SuiteContext
from auditor.symbolic.session.inputs import Row
from auditor.symbolic.session.recordings import Recording
from auditor.symbolic.terms import PluginFixture, call
from auditor.symbolic.trace import RAISED, Guard
from auditor.syntax.module import Within
from auditor.syntax.nodes import FunctionDef
from auditor.syntax.tree import NONE, TRUE, Str
from auditor.syntax.words import words_in

_SYNONYMS = {"tmpdir": "tmp_path", "tmpdir_factory": "tmp_path_factory"}
_IN_HANDLER = Within("except")


class FixtureValues:
    def __init__(self, context: SuiteContext, test: Test, row: Row, instance: Instance | None) -> None:
        self._context = context
        self._interpreter = context.interpreter
        self._suite = context.suite
        self._test = test
        self._row = row
        self._instance = instance
        self._values: dict[Symbol, Value] = {}
        self._recordings: dict[Symbol, Recording] = {}  # of the fixtures whose run other tests share

    def named(self, name: str, asker: Fixture | None = None) -> Value:
        """The argument for a parameter of the test, or of the fixture `asker`."""
        trace = self._interpreter.trace
        if name in self._row.values:
            return self._interpreter.from_term(self._row.values[name])
        if name == "request":
            return self._request(asker)
        if name in CAPTURING:
            trace.note_capturing(name)
        if name == "recwarn" and self._fails_on_warnings():
            trace.step(call("warnings.simplefilter", Str("default")), for_effect=True)
        fixture = self._find(name, asker)
        return self._of(fixture) if fixture else PluginFixture(_SYNONYMS.get(name, name))

    def run_automatic(self, automatic: AutomaticFixture) -> None:
        """One that shares nothing with the test is followed once for all, and its checks are no one test's."""
        fixture, group = automatic
        if group is None:
            self._of(fixture)
            return
        interpreter = self._interpreter
        apart = FixtureValues(self._context, self._test, self._row, self._instance)
        shared = interpreter.settle((fixture.symbol, group), lambda: apart._of(fixture), stand_in=NONE).trace
        interpreter.trace.adopt(shared, with_checks=False)
        for guard in shared.guards:
            interpreter.trace.hold(guard)

    def _of(self, fixture: Fixture) -> Value:
        symbol = fixture.symbol
        if symbol not in self._values:
            self._values[symbol] = PluginFixture(fixture.name)  # unless it is followed, and while it is
            asked = [] if fixture.xunit else requested_names(fixture.definition)
            keywords: Keywords = {name: self.named(name, fixture) for name in asked}
            if (function := fixture.definition.function) and self._is_followed(fixture):
                self._values[symbol] = self._replay_or_run(fixture, function, keywords)
        return self._values[symbol]

    def _is_followed(self, fixture: Fixture) -> bool:
        if self._interpreter.shallow and not may_skip_test(fixture):
            return False
        return self._suite.project.role(fixture.symbol.path) != "production"

    def _replay_or_run(self, fixture: Fixture, function: FunctionDef, keywords: Keywords) -> Value:
        def run() -> Value:
            return self._run(fixture, function, keywords)

        sources = tuple(self._source(name, fixture) for name in keywords)
        is_tied_to_test = fixture.xunit or fixture.symbol.parent.qualname or None in sources
        recording = None if is_tied_to_test else self._context.recordings.replay((fixture.symbol, sources), run)
        if recording is None:
            return run()
        if recording.is_container:  # A fixture that is given it may alter it, and so needs a run of its own.
            return Cell(recording.value, self._interpreter.trace.stack.depth)
        self._recordings[fixture.symbol] = recording
        return recording.value

    def _source(self, name: str, asker: Fixture) -> Hashable:
        """What settles a fixture's argument, or None if it belongs to this test alone."""
        if name in self._row.values:
            return self._row.values[name]
        if name == "request":
            return None if self._instance else self._row.fixture_params.get(asker.name, name)
        fixture = self._find(name, asker)
        return self._recordings.get(fixture.symbol) if fixture else name

    def _find(self, name: str, asker: Fixture | None) -> Fixture | None:
        """A fixture that asks for its own name gets the one that it overrides."""
        overriding = asker if asker and asker.name == name else None
        return self._suite.fixture(self._test, name, overriding)

    def _fails_on_warnings(self) -> bool:
        filters = self._suite.settings_for(self._test.path).get("filterwarnings")
        return any(each.startswith("error") for each in filters)

    def _request(self, asker: Fixture | None) -> Instance:
        attributes: dict[str, Value] = {}
        if self._instance:
            attributes["cls"] = attributes["instance"] = self._instance
        if asker and asker.name in self._row.fixture_params:
            attributes["param"] = self._interpreter.from_term(self._row.fixture_params[asker.name])
        self._interpreter.provide_fixtures(self.named)
        return Instance([], attributes, PluginFixture("request"))

    def _run(self, fixture: Fixture, function: FunctionDef, keywords: Keywords) -> Value:
        interpreter = self._interpreter
        trace = interpreter.trace
        trace.note_symbol(fixture.symbol)
        is_method = fixture.symbol.parent.qualname and STATICMETHOD not in function.decorators
        closure = Closure(function, Frame(fixture.symbol.parent), self._instance if is_method else None)
        trace.set_tearing_down(fixture.xunit and "teardown" in fixture.name.lower())
        for decorator in function.decorators:
            if any("patch" in word for word in words_in(decorator)):
                interpreter.value(decorator, closure.frame)
        is_fallback = _IN_HANDLER in fixture.definition.conditions  # as when an import fails
        with trace.under(*([Guard("if", RAISED)] if is_fallback else [])):
            value = self._provided(interpreter.call(closure, [], keywords))
        trace.end_teardown()
        return value

    def _provided(self, result: Value) -> Value:
        """What a fixture returns, or first yields. The code after a `yield` that is sure to run is teardown."""
        if not isinstance(result, Pending) or result.kind == "coroutine":
            return finished(result)
        yielded: list[GuardedValue] = []

        def on_yield(value: Value) -> None:
            trace = self._interpreter.trace
            reached_if = trace.stack.condition()
            yielded.append(GuardedValue(reached_if, value))
            trace.set_tearing_down(reached_if == TRUE)

        result.start(on_yield)
        return first_of(self._interpreter, yielded)
