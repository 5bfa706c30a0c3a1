"""The normal forms of one suite's tests, and what follows from them."""

import contextlib
from weakref import WeakKeyDictionary

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.symbolic.impurity import first_impurity
from auditor.symbolic.interpreter import functions, names, storage
from auditor.symbolic.interpreter.interpreter import Interpreter
from auditor.symbolic.interpreter.values import Closure, Frame, Pending, TooComplex
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import CaseTrace, NormalForm, counts
from auditor.symbolic.normalise.claims import split
from auditor.symbolic.session.doctests import trace_doctest
from auditor.symbolic.session.module_skips import module_level_guards
from auditor.symbolic.session.session import Session
from auditor.symbolic.session.vacuity import UNREADABLE, CannotFail, silence_of, silence_under
from auditor.symbolic.terms import items
from auditor.symbolic.trace import DEFERRED, CheckFound, Guard, Trace
from auditor.syntax.nodes import NONE, Node, digest
from auditor.syntax.store import SyntaxStore

MAX_PAIRS = 500_000  # of a check and a step in one row, each of which matching may have to look at
_SLOW_SILENCES: WeakKeyDictionary[SyntaxStore, dict[str, tuple[str, CannotFail | None]]] = WeakKeyDictionary()


class NormalFormBuilder:
    def __init__(self, suite: Suite, naming: Naming | None = None) -> None:
        self.suite = suite
        naming = naming or Naming(suite.project, suite.project, frozenset(), {})
        self._machine, self._quick_machine = (
            Interpreter(suite.project, naming),
            Interpreter(suite.project, naming, shallow=True),
        )
        self._quick_path = ""
        self._forms: dict[tuple[str, bool], NormalForm] = {}
        self._own_guards: dict[str, frozenset[Guard]] = {}
        self._module_guards: dict[str, frozenset[Guard]] = {}
        self.silences: dict[str, CannotFail | None] = {}

    def form(self, test: Test, probe: bool = False) -> NormalForm:
        """With `probe`, the form of a one-check test standing in this one's place."""
        if (test.id, probe) not in self._forms:
            self._forms[test.id, probe] = self._build(test, probe)
        return self._forms[test.id, probe]

    def passing_form(self, test: Test) -> NormalForm:
        """Its form, which is not kept."""
        return self._forms.get((test.id, False)) or self._build(test, probe=False)

    def drop(self, test: Test) -> None:
        del self._forms[test.id, False]

    def forget(self) -> None:
        """Let go of what following tests has left behind, but not of the forms that are kept."""
        self._machine.forget()

    def decorator_summary(self, test: Test) -> object:
        """What a test's decorators and marks come to, which is much less work than its form."""
        try:
            return self._session(test).decorator_summary()
        except (TooComplex, RecursionError):
            return object()

    def summed_up(self, symbol: Symbol, cls: Node) -> Node:
        """A class of the test code, less the additions that no old code can notice."""
        return self._machine.versions(Closure(cls, Frame(symbol.parent))).to_sum_up

    def meaning(self, test: Test) -> str:
        return self.form(test).meaning

    def silence(self, test: Test) -> CannotFail | None:
        if test.id not in self.silences:
            if any(self.suite.project.module(path).error for path in self.suite.conftests(test.path)):
                self.silences[test.id] = UNREADABLE
            else:
                self.silences[test.id] = self._find_silence(test)
        return self.silences[test.id]

    def impurity(self, subject: Test | Symbol) -> str | None:
        traces = (
            [run.trace for run in self.form(subject).runs] if isinstance(subject, Test) else self._called(subject)[0]
        )
        return next(filter(None, (first_impurity(trace.library_calls) for trace in traces)), None)

    def cannot_fail(self, check: Symbol) -> bool:
        """Whether a ledger's `check` admits everything."""
        traces, result = self._called(check)
        if not traces or any(map(counts, traces[0].checks)):
            return False
        return _always_admits(result)

    def meaning_of(self, function: Symbol) -> str | None:
        """A digest of what a function of one argument checks and does, if it can be followed."""
        traces = self._called(function)[0]
        return NormalForm([CaseTrace(traces[0])]).meaning if traces else None

    def module_guards(self, path: str) -> frozenset[Guard]:
        """The skips that collecting a test file can raise, in it or in what it imports."""
        if path not in self._module_guards:
            project = self.suite.project
            loaded = [
                each
                for each in (path, *self.suite.conftests(path), *project.imports(path))
                if project.role(each) == "test"
            ]
            self._module_guards[path] = frozenset().union(*map(self._guards_in, loaded))
        return self._module_guards[path]

    def _guards_in(self, path: str) -> frozenset[Guard]:
        if path not in self._own_guards:
            try:
                self._own_guards[path] = module_level_guards(self._quick_machine, path)
            except (TooComplex, RecursionError):
                self._own_guards[path] = frozenset({Guard("skip", ("ext", self.suite.tree.files[path]))})
        return self._own_guards[path]

    def _session(self, test: Test, shallow: bool = False, probe: bool = False) -> Session:
        return Session(
            self._quick_machine if shallow else self._machine, self.suite, test, self.module_guards(test.path), probe
        )

    def _build(self, test: Test, probe: bool) -> NormalForm:
        if test.kind == "doctest":
            return NormalForm([CaseTrace(trace_doctest(test.doctest or ""))])
        if test.definition is not None and test.definition.kind == "function":
            with contextlib.suppress(TooComplex, RecursionError):
                session = self._session(test, probe=probe)
                traces = []
                for row in session.rows():
                    traces.append(Trace())
                    session.run(row, traces[-1])
                    if len(traces[-1].checks) * len(traces[-1].steps) > MAX_PAIRS:
                        raise TooComplex
                traces[0].checks += [
                    check._replace(position=0) for check in session.preparation.checks if DEFERRED in check.guards
                ]
                traces[0].symbols |= session.preparation.symbols
                return NormalForm([CaseTrace(trace) for trace in traces])
        # Any edit to what it rests on makes this claim another.
        trace = Trace()
        trace.check(("ext", f"<code {self.fingerprint(test.path)}>"))
        return NormalForm([CaseTrace(trace)], is_opaque=True)

    def _find_silence(self, test: Test) -> CannotFail | None:
        """A walk through history asks about the same tests again and again, so the slow answers are kept."""
        slow = _SLOW_SILENCES.setdefault(self.suite.store, {})
        if test.id not in slow or slow[test.id][0] != self.fingerprint(test.path):
            try:
                silence = self._look_quickly(test)
            except CheckFound:
                return None
            slow[test.id] = self.fingerprint(test.path), silence or silence_of(self.passing_form(test))
        return slow[test.id][1]

    def _look_quickly(self, test: Test) -> CannotFail | None:
        """Raises CheckFound at the first check, which settles most tests. None if it takes a closer look."""
        if test.kind == "doctest" or test.definition is None or test.definition.kind != "function":
            return None
        if test.path != self._quick_path:
            self._quick_machine.forget()
            self._quick_path = test.path
        with contextlib.suppress(TooComplex, RecursionError):
            session = self._session(test, shallow=True)
            for at, row in enumerate(session.rows()):
                session.run(row, Trace(until_first_check=True))
                if at == 0 and (silence := silence_under(session.guards_on_every_row())):
                    return silence
        return None

    def _called(self, function: Symbol) -> tuple[list[Trace], Node]:
        """The trace and result of calling a function of one argument. No trace if it can't be followed."""
        interpreter = self._machine
        interpreter.reset()
        with contextlib.suppress(TooComplex, RecursionError):
            value = names.symbol_value(interpreter, function, as_test_code=True)
            if isinstance(value, Closure):
                result = interpreter.call(value, [("var", "payload")], {})
                result = functions.finish(interpreter, result) if isinstance(result, Pending) else result
                return [interpreter.trace], storage.as_condition(interpreter, result)
        return [], NONE

    def fingerprint(self, path: str) -> str:
        """A digest of a test file and all the test code that it rests on."""
        suite = self.suite
        files = [(each, suite.tree.files.get(each)) for each in sorted({path, *suite.support_files(path)})]
        tests = [(test.id, test.doubt) for test in suite.tests_in(path)]
        return digest((files, tests, suite.settings_for(path).get("usefixtures")))


def _always_admits(result: Node) -> bool:
    if result[0] == "ifexp":
        return _always_admits(result[2]) and _always_admits(result[3])
    answer = result[1][0] if result[0] == "tuple" and items(result) else result
    return answer == NONE or not list(split(answer))
