"""Runs a test as pytest would: module-level skips, marks, rows, fixtures, decorators, then the body."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.fixtures import requested_names
from auditor.models.outcomes import UNITTEST_SKIP, UNITTEST_XFAIL
from auditor.symbolic.interpreter import names
from auditor.symbolic.interpreter.definitions import STATICMETHOD
from auditor.symbolic.interpreter.marks import apply_mark, default_settings
from auditor.symbolic.interpreter.values import SELF, Closure, Frame, Instance, Keywords, Pending, Value
from auditor.symbolic.logic import truth
from auditor.symbolic.queries import library_call
from auditor.symbolic.session import inputs
from auditor.symbolic.session.autouse import AutomaticFixture
from auditor.symbolic.session.context import SuiteContext
from auditor.symbolic.session.fixture_values import FixtureValues
from auditor.symbolic.session.preparation import Preparation
from auditor.symbolic.terms import CallTerm, External, Patched, call
from auditor.symbolic.trace import DEFERRED, SKIPPED, Guard, GuardKind
from auditor.symbolic.tracer import Tracer
from auditor.syntax.nodes import Assert, FunctionDef, Name
from auditor.syntax.tree import TRUE

# An imaginary test, which shows what the automatic fixtures would do to any check.
PROBE = FunctionDef("probe", (), (), (Assert(Name("the_check"), None),), is_async=False, annotations=(), doctest=None)

_METHOD_KINDS = (External("staticmethod"), External("classmethod"))
_UNITTEST_FLAGS: dict[str, GuardKind] = {UNITTEST_SKIP: "skip", UNITTEST_XFAIL: "xfail"}


class _Decorated(NamedTuple):
    function: Value  # what pytest calls
    mocks: list[Value]  # what `patch` decorators pass to it


class Session:
    """For a test that is a function. With `probe`, PROBE runs in its place."""

    def __init__(self, context: SuiteContext, test: Test, module_guards: frozenset[Guard], probe: bool) -> None:
        assert test.function and test.definition and test.definition.function
        self._context = context
        self._interpreter = context.interpreter
        self._suite = context.suite
        self._test = test
        self._home = Frame(test.function.parent)
        self._function = PROBE if probe else test.definition.function
        self._parameters = [] if probe else requested_names(test.definition)

        self.preparation = Preparation(context, test, module_guards)
        if probe:
            self.preparation.read_fixture_params(self._suite.automatic(test))
        else:
            self.preparation.read_definition(test.function, self._function, self._parameters, self._home)
            self.preparation.read_fixture_params(self._suite.fixtures_of(test))

    def rows(self) -> Iterator[inputs.Row]:
        return inputs.combinations(self.preparation.tables)

    def decorator_summary(self) -> object:
        """Equal for two tests whose decorators and marks do the same."""
        prepared = self.preparation
        decorators = [self._interpreter.to_term(decorator.value) for decorator in prepared.decorators]
        deferred = [(check.claim, check.guards) for check in prepared.trace.checks if DEFERRED in check.guards]
        return decorators, prepared.tables, prepared.used_fixtures, prepared.guards, deferred

    def guards_on_every_row(self) -> frozenset[Guard]:
        trace = self._interpreter.start_row()
        self._apply_decorators()
        return self.preparation.guards | trace.guards

    def run(self, row: inputs.Row, until_first_check: bool = False) -> Tracer:
        trace = self._interpreter.start_row(self._function is PROBE, until_first_check)
        instance = self._new_instance()
        for guard in (*self.preparation.guards, *row.guards):
            trace.hold(guard)
        for mark in row.marks:
            apply_mark(self._interpreter, mark, self._home)
        function, mocks = self._apply_decorators()
        if any(guard.kind == "drawn" for guard in row.guards):
            for guard in default_settings(trace.guards):
                trace.hold(guard)

        keywords = self._set_up(row, instance, self._parameters[len(mocks) :])
        takes_self = self._function.parameters and STATICMETHOD not in self._function.decorators
        args = [instance, *mocks] if instance and takes_self else mocks
        result = self._interpreter.call(function, args, keywords)
        if isinstance(result, Pending):
            if result.kind != "coroutine" or self._is_never_awaited():
                trace.hold(SKIPPED)  # Calling it runs none of it.
            result.finish()
        return trace

    def _set_up(self, row: inputs.Row, instance: Instance | None, parameters: list[str]) -> Keywords:
        """Run the fixtures, and give the test's arguments."""
        values = FixtureValues(self._context, self._test, row, instance)
        for automatic in self._automatic:
            values.run_automatic(automatic)
        for name in self.preparation.used_fixtures:
            values.named(name)
        return {name: values.named(name) for name in parameters}

    @cached_property
    def _automatic(self) -> list[AutomaticFixture]:
        if self._function is PROBE:
            return [AutomaticFixture(fixture) for fixture in self._suite.automatic(self._test)]
        asked = (*self._parameters, *self.preparation.used_fixtures)
        return self._context.planner.plan(self._test, asked, self.preparation.given_names)

    def _is_never_awaited(self) -> bool:
        """A plain `TestCase` doesn't await its test methods."""
        if self._test.kind != "unittest":
            return False
        ancestors = self._suite.project.mro(self._test.classes[-1])
        from_libraries = {each for each in ancestors if isinstance(each, str)} - {"builtins.object"}
        return from_libraries == {"unittest.TestCase"}

    def _apply_decorators(self) -> _Decorated:
        interpreter = self._interpreter
        function: Value = Closure(self._function, self._home)
        mocks: list[Value] = []
        for decorator, frame in self.preparation.decorators:
            if isinstance(decorator, Closure):
                with interpreter.decorating():
                    function = interpreter.call(decorator, [function], {})
                continue
            term = interpreter.to_term(decorator)
            if apply_mark(interpreter, term, frame) or term in _METHOD_KINDS:
                continue
            interpreter.trace.step(term if isinstance(term, (CallTerm, Patched)) else call(term), for_effect=True)
            if isinstance(term, Patched) and library_call(term.value) == "unittest.mock.MagicMock":
                mocks.append(term)
        return _Decorated(function, mocks)

    def _new_instance(self) -> Instance | None:
        if not self._test.classes:
            return None
        interpreter, project = self._interpreter, self._suite.project
        cls = self._test.classes[-1]
        instance = Instance([each for each in project.mro(cls) if not isinstance(each, str)], {}, SELF)
        for flag, kind in _UNITTEST_FLAGS.items():
            if project.member(cls, flag):
                value = interpreter.to_term(names.attribute(interpreter, instance, flag))
                interpreter.trace.disable(kind, TRUE if truth(value) else value)
        return instance
