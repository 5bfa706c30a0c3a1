"""The values of the terms in a test's normal form."""

from collections.abc import Iterable, Mapping
from functools import partial

from auditor.inference import calls, names, operators
from auditor.inference.dispatch import is_unread_table, variable_narrowed_to
from auditor.inference.imitations.surroundings import TEMPORARY_FOLDER
from auditor.inference.library import ONLY_LOOK
from auditor.inference.literals import as_set, table_of
from auditor.inference.machine import Machine
from auditor.inference.values import (
    PLAIN,
    UNKNOWN,
    Arguments,
    Callback,
    Double,
    Instance,
    Items,
    Key,
    Table,
    Value,
    forget,
    symbol_of,
)
from auditor.project.symbol import Symbol
from auditor.reach.protocols import triggers_of_string
from auditor.symbolic import terms
from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.values import DELETED
from auditor.symbolic.queries import last_name, subterms
from auditor.symbolic.terms import Term
from auditor.syntax.tree import AnyConstant, Node, Str, children

_PLAIN_FIXTURES = frozenset({"tmpdir", "tmp_path_factory", "capsys", "capfd", "caplog"})


class TermValues:
    """Working out a call or a patch carries it out, once. `renames` leads from the terms' names to those at head."""

    def __init__(self, machine: Machine, renames: Mapping[Symbol, Symbol]) -> None:
        self._machine = machine
        self._renames = renames
        self._attributes = {old.name: new.name for old, new in renames.items() if old.parent.qualname}
        self._values: dict[int, Value] = {}  # by the id of a term that makes an object
        self._handed_over: set[int] = set()  # the ids of the parts of test code whose uses are noted
        self._arguments: list[Value] = []  # of the test's function that is being called

    def _value(self, term: Term) -> Value:
        return self._machine.passed_on(self.look_at(term))

    def look_at_all(self, parts: Iterable[Node]) -> None:
        for part in parts:
            if isinstance(part, Term):
                self.look_at(part)
            else:
                self.look_at_all(children(part))

    def look_at(self, term: Term) -> Value:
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

    def look_again_at(self, step: Term) -> None:
        """Carry out a call once more."""
        if isinstance(call := expand(step), terms.CallTerm):
            self._work_out(call)

    def _work_out(self, term: Term) -> Value:
        machine = self._machine
        match term:
            case terms.Ref():
                return self._production(term)
            case terms.External():
                return names.external(machine, term.name)
            case terms.CallTerm():
                return machine.call(self.look_at(term.function), self._arguments_of(term))
            case terms.AttributeTerm():
                return names.attribute(machine, self.look_at(term.value), self._attributes.get(term.name, term.name))
            case terms.ListTerm() | terms.TupleTerm():
                return Items("list" if isinstance(term, terms.ListTerm) else "tuple", self._members(term.items))
            case terms.SetTerm():
                return as_set(self._members(term.items))
            case terms.DictTerm():
                return table_of(
                    [(self._value(each.key) if each.key else None, self._value(each.value)) for each in term.pairs]
                )
            case terms.CompareTerm():
                left = self.look_at(term.left)
                table = self._narrowed(term.right, left, is_read=False) if term.op in ("in", "not in") else None
                return operators.compare(machine, term.op, left, table or self.look_at(term.right))
            case terms.BinaryTerm():
                return operators.binary(machine, term.op, self._value(term.left), self._value(term.right))
            case terms.UnaryTerm():
                return operators.unary(machine, term.op, self.look_at(term.operand))
            case terms.SubscriptTerm():
                key = self._value(term.index)
                return operators.index(machine, self._narrowed(term.value, key) or self._value(term.value), key)
            case terms.AwaitTerm() | terms.StarredTerm():
                return self._value(term.value)
            case terms.PluginFixture():
                if term.name == "tmp_path":
                    return TEMPORARY_FOLDER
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
                raise machine.throw(calls.as_raised(machine, self.look_at(term.exception)))
            case terms.FunctionSummary() | terms.ClassSummary():
                return self._test_code(term)
            case terms.OpaqueFunction() | terms.OpaqueClass():
                machine.record.is_complete = False
            case terms.BoolTerm() | terms.Expectation() | terms.Runs() | terms.Raised() | terms.Approx():
                self.look_at_all(children(term))
                return UNKNOWN
        for part in children(term):
            self._hand_over(part)
        return PLAIN if isinstance(term, terms.FStringTerm) else UNKNOWN

    def _narrowed(self, table: Term, key: Value, is_read: bool = True) -> Table | None:
        variable = self._unread_table(table)
        return variable and variable_narrowed_to(self._machine, variable, key, is_read)

    def _unread_table(self, term: Term) -> Symbol | None:
        if not isinstance(term, terms.Ref) or not term.qualname:
            return None
        variable = self._renames.get(symbol_of(term), symbol_of(term))
        exists = variable.path in self._machine.project.tree.files
        return variable if exists and is_unread_table(self._machine, variable) else None

    def _test_code(self, summary: terms.FunctionSummary | terms.ClassSummary) -> Value:
        """A function or class of the test's. Code that is out of sight may call it, and so use all that it names."""
        if id(summary) not in self._handed_over:
            for part in subterms(summary):
                self._handed_over.add(id(part))
                self._note_use(part)
        if isinstance(summary, terms.FunctionSummary):
            return Callback(partial(self._respond, summary))
        if any(isinstance(part, terms.Ref) for part in subterms(summary.header)):
            return UNKNOWN
        return Callback(partial(self._make_fake, summary))

    def _note_use(self, part: Node) -> None:
        if isinstance(part, terms.AttributeTerm):
            names.attribute(self._machine, UNKNOWN, part.name)
        elif isinstance(part, terms.Ref):
            self._value(part)
        elif isinstance(part, (Str, terms.External, terms.OpaqueFunction, terms.OpaqueClass)):
            self.look_at(part)
        elif id(part) in self._values:  # an object that it captures
            forget(self._values[id(part)])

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
        if isinstance(call.function, terms.External) and last_name(call.function) in ONLY_LOOK:
            return Arguments([self.look_at(each) for each in call.args], {})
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
            owner = self.look_at(target.value)
            if isinstance(owner, Instance) and isinstance(step, terms.Patched):
                owner.fields[target.name] = value
            else:
                names.set_attribute(machine, owner, target.name, value)
        elif isinstance(target, terms.SubscriptTerm):
            self._replace_entry(target.value, self._value(target.index), value)
        else:
            forget(self._value(target))
        return value

    def _replace_entry(self, table: Term, key: Value, value: Value) -> None:
        """Reading a module's table would reach all its entries, the replaced one too."""
        if isinstance(key, Key) and (variable := self._unread_table(table)):
            self._machine.entries.setdefault(variable, {})[key] = value
        elif value == DELETED:
            self._machine.call(names.attribute(self._machine, self._value(table), "pop"), Arguments.of(key, value))
        else:
            operators.set_item(self._machine, self._value(table), key, value)

    def _respond(self, function: terms.FunctionSummary, arguments: Arguments) -> Value:
        self._machine.budget -= 1
        if self._machine.is_spent or arguments.are_partial:
            return self._machine.unfollowed(arguments)
        outer = self._values, self._arguments
        self._values, self._arguments = dict(self._values), arguments.positional
        try:
            for effect in function.effects:
                if len(effect.items) == 1:
                    self.look_at_all(effect.items)
                else:  # It has conditions.
                    with self._machine.uncertainly():
                        self.look_at_all(reversed(effect.items))
            return self._value(function.result)
        finally:
            self._values, self._arguments = outer

    def _make_fake(self, cls: terms.ClassSummary, arguments: Arguments) -> Value:
        members = {each.name or "": self._value(each.value) for each in cls.members}
        fake = Double(dict(members), is_mock=False)
        if isinstance(constructor := members.get("__init__"), Callback):
            constructor.respond(arguments._replace(positional=[fake, *arguments.positional]))
        return fake
