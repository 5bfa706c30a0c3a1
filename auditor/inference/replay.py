"""Feeds the steps and checks of a test's normal form to the interpreter."""

from collections.abc import Iterable, Mapping
from functools import partial

from auditor.inference import calls, names, operators
from auditor.inference.classes import catches
from auditor.inference.library import INSPECTORS
from auditor.inference.literals import as_set, table_of
from auditor.inference.machine import Machine, PossibleRaise, Thrown
from auditor.inference.values import (
    PLAIN,
    UNKNOWN,
    Arguments,
    Callback,
    Double,
    Instance,
    Items,
    Value,
    forget,
    symbol_of,
)
from auditor.project.symbol import Symbol
from auditor.reach.protocols import triggers_of_string
from auditor.symbolic import terms
from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import last_name, subterms
from auditor.symbolic.terms import Term
from auditor.symbolic.trace import Site, Step, Trace
from auditor.syntax.nodes import With
from auditor.syntax.queries import walk
from auditor.syntax.tree import AnyConstant, Node, Str, children
from auditor.syntax.words import words_in

_PLAIN_FIXTURES = frozenset({"tmp_path", "tmpdir", "tmp_path_factory", "capsys", "capfd", "caplog"})
_UNCERTAIN = frozenset({"if", "over", "deferred"})


class Replay:
    """One row of a test. `renames` leads from the names in its terms to those at head."""

    def __init__(self, machine: Machine, trace: Trace, renames: Mapping[Symbol, Symbol]) -> None:
        self._machine = machine
        self._trace = trace
        self._renames = renames
        self._attributes = {old.name: new.name for old, new in renames.items() if old.parent.qualname}
        self._values: dict[int, Value] = {}  # by the id of a term that makes an object
        self._arguments: list[Value] = []  # of the test's function that is being called
        self._scoped: dict[Symbol | str, With] = {}  # the patches that end with a block
        self._expected = {
            id(expand(step)): check.claim.expected
            for check in trace.checks
            if isinstance(check.claim, terms.Raises)
            for step in check.claim.steps
        }

    def run(self) -> None:
        waiting = sorted(self._trace.checks, key=lambda check: -check.position)
        for position, step in enumerate((*self._trace.steps, None)):
            while waiting and (waiting[-1].position <= position or step is None):
                check = waiting.pop()
                self._end_patches_before(check.site, is_step=False)
                with self._machine.uncertainly():
                    self._look_at_all((check.claim, *(guard.term for guard in check.guards)))
            if step:
                self._take(step)

    def _take(self, step: Step) -> None:
        machine = self._machine
        self._end_patches_before(step.site, is_step=True)
        machine.raises.clear()
        conditions = [guard.term for guard in step.guards if guard.kind in _UNCERTAIN]
        if conditions:
            with machine.uncertainly():
                self._look_at_all((*conditions, step.term))
            return
        before = set(machine.patches)
        try:
            self._look_at(step.term)
        except Thrown:
            if id(step.term) not in self._trace.failing:  # The test is taken to pass, so something was misjudged.
                machine.record.is_complete = False
        block = step.site.statement
        if isinstance(block, With) and block is step.site.origin and "yield" not in words_in(block):
            self._scoped |= dict.fromkeys(machine.patches.keys() - before, block)
        if expected := self._expected.get(id(step.term)):
            self._credit_raise(self._look_at(expected), list(machine.raises))

    def _credit_raise(self, expected: Value, raises: list[PossibleRaise]) -> None:
        """Where only one `raise` can give what `pytest.raises` expects, the test takes the path to it."""
        paths = {each.path for each in raises if catches(self._machine, expected, each.error)}
        if len(paths) == 1 and expected != terms.External("Exception"):
            for symbol, condition in paths.pop():
                self._machine.record.shown[symbol].add(condition)

    def _end_patches_before(self, site: Site, is_step: bool) -> None:
        for target, block in list(self._scoped.items()):
            if site.origin and not any(node is site.origin for node in walk(block)):
                del self._scoped[target], self._machine.patches[target]
                self._machine.mocked -= {target} if is_step else set()

    def _value(self, term: Term) -> Value:
        return self._machine.passed_on(self._look_at(term))

    def _look_at_all(self, parts: Iterable[Node]) -> None:
        for part in parts:
            if isinstance(part, Term):
                self._look_at(part)
            else:
                self._look_at_all(children(part))

    def _look_at(self, term: Term) -> Value:
        term = expand(term)
        if isinstance(term, Str):
            self._machine.record.attributes.update(triggers_of_string(term.value))
        if isinstance(term, AnyConstant):
            return term
        if isinstance(term, (terms.Ref, terms.AttributeTerm, terms.Variable)):
            return self._work_out(term)
        if id(term) not in self._values:
            self._values[id(term)] = UNKNOWN  # It stays so if the step raises.
            self._values[id(term)] = self._work_out(term)
        return self._values[id(term)]

    def _work_out(self, term: Term) -> Value:
        machine = self._machine
        match term:
            case terms.Ref():
                return self._production(term)
            case terms.External():
                return names.external(machine, term.name)
            case terms.CallTerm():
                return machine.call(self._look_at(term.function), self._arguments_of(term))
            case terms.AttributeTerm():
                return names.attribute(machine, self._look_at(term.value), self._attributes.get(term.name, term.name))
            case terms.ListTerm() | terms.TupleTerm():
                return Items("list" if isinstance(term, terms.ListTerm) else "tuple", self._members(term.items))
            case terms.SetTerm():
                return as_set(self._members(term.items))
            case terms.DictTerm():
                return table_of(
                    [(self._value(each.key) if each.key else None, self._value(each.value)) for each in term.pairs]
                )
            case terms.CompareTerm():
                return operators.compare(machine, term.op, self._look_at(term.left), self._look_at(term.right))
            case terms.BinaryTerm():
                return operators.binary(machine, term.op, self._value(term.left), self._value(term.right))
            case terms.UnaryTerm():
                return operators.unary(machine, term.op, self._look_at(term.operand))
            case terms.SubscriptTerm():
                return operators.index(machine, self._value(term.value), self._value(term.index))
            case terms.AwaitTerm() | terms.StarredTerm():
                return self._value(term.value)
            case terms.PluginFixture():
                return PLAIN if term.name in _PLAIN_FIXTURES else UNKNOWN
            case terms.Variable():
                position = term.name.lstrip("_").removeprefix("arg")
                return (
                    self._arguments[int(position)]
                    if position.isdigit() and int(position) < len(self._arguments)
                    else UNKNOWN
                )
            case terms.Patched() | terms.Stored():
                return self._replace(term)
            case terms.Throws():
                raise machine.throw(calls.as_raised(machine, self._look_at(term.exception)))
            case terms.FunctionSummary():
                with machine.uncertainly():  # Code that is out of sight may call it.
                    self._respond(term, [])
                return Callback(partial(self._respond, term))
            case terms.ClassSummary() if not any(isinstance(part, terms.Ref) for part in subterms(term.header)):
                members = {each.name or "": self._value(each.value) for each in term.members}
                return Callback(partial(self._make_fake, members))
            case terms.OpaqueFunction() | terms.OpaqueClass():
                machine.record.is_complete = False
            case terms.BoolTerm() | terms.Expectation() | terms.Runs() | terms.Raised() | terms.Approx():
                self._look_at_all(children(term))
                return UNKNOWN
        for part in children(term):
            self._hand_over(part)
        return PLAIN if isinstance(term, terms.FStringTerm) else UNKNOWN

    def _hand_over(self, part: Node) -> None:
        """For a part of something that isn't followed."""
        if isinstance(part, Term):
            forget(self._value(part))
        else:
            for inner in children(part):
                self._hand_over(inner)

    def _production(self, ref: terms.Ref) -> Value:
        machine = self._machine
        symbol = self._renames.get(symbol_of(ref), symbol_of(ref))
        if symbol.path not in machine.project.tree.files or (symbol.qualname and not machine.program.kind(symbol)):
            machine.record.is_complete = False
            return UNKNOWN
        if symbol.parent.qualname:
            return names.attribute(machine, names.defined(machine, symbol.parent), symbol.name)
        return names.defined(machine, symbol)

    def _members(self, items: Iterable[Term]) -> list[Value] | None:
        members = [self._value(item) for item in items]
        if any(isinstance(item, terms.StarredTerm) for item in items):
            forget(Items("list", members))
            return None
        return members

    def _arguments_of(self, call: terms.CallTerm) -> Arguments:
        if isinstance(call.function, terms.External) and last_name(call.function) in INSPECTORS - {"cast"}:
            return Arguments([self._look_at(each) for each in call.args], {})
        positional = self._members(call.args)
        keywords = {each.name or "*": self._value(each.value) for each in call.keywords}
        are_partial = positional is None or any(name.startswith("*") for name in keywords)
        return Arguments(positional or [], keywords, are_partial)

    def _replace(self, step: terms.Patched | terms.Stored) -> Value:
        machine, target, value = self._machine, expand(step.target), self._value(step.value)
        if isinstance(target, terms.External):
            machine.patches[target.name] = value
        elif isinstance(target, terms.Ref):
            symbol = self._renames.get(symbol_of(target), symbol_of(target))
            if target not in subterms(step.value):  # as with `wraps`
                machine.patches[symbol] = value
                machine.mocked.add(symbol)
        elif isinstance(target, terms.AttributeTerm):
            owner = self._look_at(target.value)
            if isinstance(owner, Instance) and isinstance(step, terms.Patched):
                owner.fields[target.name] = value
            else:
                names.set_attribute(machine, owner, target.name, value)
        elif isinstance(target, terms.SubscriptTerm):
            operators.set_item(machine, self._value(target.value), self._value(target.index), value)
        else:
            forget(self._value(target))
        return value

    def _respond(self, function: terms.FunctionSummary, arguments: list[Value]) -> Value:
        outer = self._values, self._arguments
        self._values, self._arguments = dict(self._values), arguments
        try:
            for effect in function.effects:
                if len(effect.items) == 1:
                    self._look_at_all(effect.items)
                else:  # It has conditions.
                    with self._machine.uncertainly():
                        self._look_at_all(reversed(effect.items))
            return self._value(function.result)
        finally:
            self._values, self._arguments = outer

    def _make_fake(self, members: dict[str, Value], arguments: list[Value]) -> Value:
        fake = Double(dict(members), is_mock=False)
        if isinstance(constructor := members.get("__init__"), Callback):
            constructor.respond([fake, *arguments])
        return fake
