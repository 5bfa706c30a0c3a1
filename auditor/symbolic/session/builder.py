"""The normal forms of one suite's tests, and what follows from them."""

from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.symbol import Symbol
from auditor.symbolic.impurity import first_impurity
from auditor.symbolic.interpreter.budget import TooComplex
from auditor.symbolic.interpreter.checking import check
from auditor.symbolic.interpreter.values import Frame
from auditor.symbolic.naming import Naming
from auditor.symbolic.normal_form import CaseTrace, NormalForm
from auditor.symbolic.session.cannot_fail import UNREADABLE, CannotFail, why_disabled, why_form_cannot_fail
from auditor.symbolic.session.context import SuiteContext
from auditor.symbolic.session.doctests import trace_doctest
from auditor.symbolic.session.module_skips import module_level_guards
from auditor.symbolic.session.session import Session
from auditor.symbolic.session.validators import admits_everything, follow_validator
from auditor.symbolic.terms import External, Term
from auditor.symbolic.trace import Guard, Trace
from auditor.symbolic.tracer import CheckFound, Tracer
from auditor.syntax.encoding import digest
from auditor.syntax.nodes import ClassDef
from auditor.syntax.store import SyntaxStore

MAX_PAIRS = 500_000  # of a check and a step in one row, each of which matching may have to look at


class _SlowAnswer(NamedTuple):
    fingerprint: str  # of the test's file
    reason: CannotFail | None


# By test id. A walk through history asks about the same tests again and again, with one store.
_SLOW_ANSWERS: WeakKeyDictionary[SyntaxStore, dict[str, _SlowAnswer]] = WeakKeyDictionary()


class NormalFormBuilder:
    def __init__(self, suite: Suite, naming: Naming | None = None) -> None:
        self.suite = suite
        naming = naming or Naming(suite.project, suite.project, frozenset(), {})
        self._full = SuiteContext(suite, naming)
        self._shallow = SuiteContext(suite, naming, shallow=True)
        self._shallow_path = ""  # the file that it last looked at
        self._forms: dict[tuple[str, bool], NormalForm] = {}
        self._own_guards: dict[str, frozenset[Guard]] = {}
        self._module_guards: dict[str, frozenset[Guard]] = {}
        self._silences: dict[str, CannotFail | None] = {}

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
        self._full.forget()

    def decorator_summary(self, test: Test) -> object:
        """What a test's decorators and marks come to, which is much less work than its form."""
        try:
            return self._session(self._full, test).decorator_summary()
        except (TooComplex, RecursionError):
            return object()

    def skip_conditions(self, test: Test) -> set[Term]:
        """Any of these skips every row of a test, by a mark, a decorator or its module."""
        if not _is_function(test):
            return set()
        try:
            guards = self._session(self._full, test).guards_on_every_row()
        except (TooComplex, RecursionError):
            return set()
        return {guard.term for guard in guards if guard.kind == "skip"}

    def summed_up(self, symbol: Symbol, cls: ClassDef) -> ClassDef:
        """A class of the test code, less the additions that no old code can notice."""
        return self._full.interpreter.definitions.versions(cls, Frame(symbol.parent)).to_sum_up

    def meaning(self, test: Test) -> str:
        return self.form(test).meaning

    def silence(self, test: Test) -> CannotFail | None:
        """Why a test can't fail. None if it can."""
        if test.id not in self._silences:
            self._silences[test.id] = self._find_silence(test)
        return self._silences[test.id]

    def remember_silence(self, test: Test, reason: CannotFail | None) -> None:
        self._silences[test.id] = reason

    def impurity(self, subject: Test | Symbol) -> str | None:
        """Why a test, or a ledger's `check`, may not give the same result every time."""
        if isinstance(subject, Test):
            traces = [run.trace for run in self.form(subject).runs]
        else:
            followed = follow_validator(self._full.interpreter, subject)
            traces = [followed.trace] if followed else []
        return next(filter(None, (first_impurity(trace.library_calls) for trace in traces)), None)

    def cannot_fail(self, validator: Symbol) -> bool:
        """Whether a ledger's `check` admits everything."""
        followed = follow_validator(self._full.interpreter, validator)
        return followed is not None and admits_everything(followed)

    def meaning_of(self, function: Symbol) -> str | None:
        """A digest of what a function of one argument checks and does, if it can be followed."""
        followed = follow_validator(self._full.interpreter, function)
        return NormalForm([CaseTrace(followed.trace)]).meaning if followed else None

    def module_guards(self, path: str) -> frozenset[Guard]:
        """The skips that collecting a test file can raise, in it or in what it imports."""
        if path not in self._module_guards:
            project = self.suite.project
            loaded = (path, *self.suite.conftests(path), *project.imports(path))
            test_code = [each for each in loaded if project.role(each) == "test"]
            self._module_guards[path] = frozenset().union(*map(self._guards_in, test_code))
        return self._module_guards[path]

    def fingerprint(self, path: str) -> str:
        """A digest of a test file and all the test code that it rests on."""
        suite = self.suite
        files = [(each, suite.tree.files.get(each)) for each in sorted({path, *suite.support_files(path)})]
        tests = [(test.id, test.unconfirmed_reason) for test in suite.tests_in(path)]
        inputs: list[object] = [files, tests, suite.settings_for(path).get("usefixtures")]
        if not all(suite.awaits(test) for test in suite.tests_in(path) if test.needs_awaiting):
            inputs.append("not all are awaited")
        return digest(tuple(inputs))

    def _guards_in(self, path: str) -> frozenset[Guard]:
        if path not in self._own_guards:
            try:
                self._own_guards[path] = module_level_guards(self._shallow.interpreter, path)
            except (TooComplex, RecursionError):
                self._own_guards[path] = frozenset({Guard("skip", External(self.suite.tree.files[path]))})
        return self._own_guards[path]

    def _session(self, context: SuiteContext, test: Test, probe: bool = False) -> Session:
        return Session(context, test, self.module_guards(test.path), probe)

    def _build(self, test: Test, probe: bool) -> NormalForm:
        if test.kind == "doctest":
            return NormalForm([CaseTrace(trace_doctest(test.doctest or ""))])
        if _is_function(test):
            with suppress(TooComplex, RecursionError):
                return NormalForm([CaseTrace(trace) for trace in self._run_rows(test, probe)])
        # It can't be followed. Its one claim changes with any edit to the code that it rests on.
        trace = Tracer()
        check(trace, External(f"<code {self.fingerprint(test.path)}>"))
        return NormalForm([CaseTrace(trace)], is_opaque=True)

    def _run_rows(self, test: Test, probe: bool) -> list[Trace]:
        session = self._session(self._full, test, probe)
        traces: list[Trace] = []
        for row in session.rows():
            trace = session.run(row)
            if len(trace.checks) * len(trace.steps) > MAX_PAIRS:
                raise TooComplex
            if not traces:
                trace.adopt_preparation(session.preparation.trace)
            traces.append(trace)
        return traces

    def _find_silence(self, test: Test) -> CannotFail | None:
        if any(self.suite.project.module(path).error for path in self.suite.conftests(test.path)):
            return UNREADABLE
        slow_answers = _SLOW_ANSWERS.setdefault(self.suite.store, {})
        known = slow_answers.get(test.id)
        if known and known.fingerprint == self.fingerprint(test.path):
            return known.reason
        try:
            reason = self._look_quickly(test)
        except CheckFound:
            return None
        reason = reason or why_form_cannot_fail(self.passing_form(test))
        slow_answers[test.id] = _SlowAnswer(self.fingerprint(test.path), reason)
        return reason

    def _look_quickly(self, test: Test) -> CannotFail | None:
        """Raises CheckFound at the first check, which settles most tests. None if it takes a closer look."""
        if not _is_function(test):
            return None
        if test.path != self._shallow_path:
            self._shallow.forget()
            self._shallow_path = test.path
        with suppress(TooComplex, RecursionError):
            session = self._session(self._shallow, test)
            for number, row in enumerate(session.rows()):
                session.run(row, until_first_check=True)
                if number == 0 and (reason := why_disabled(session.guards_on_every_row())):
                    return reason
        return None


def _is_function(test: Test) -> bool:
    return test.kind != "doctest" and test.definition is not None and test.definition.kind == "function"
