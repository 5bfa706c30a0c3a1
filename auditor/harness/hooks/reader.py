"""Reads a hook or some import-time code, statement by statement, for what it can do to a run."""

from auditor.collect.lookups import Lookups, callee
from auditor.harness.hooks import answers, calls, global_calls, stores
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.effects import Effect, EffectLog
from auditor.harness.hooks.flow import Body, Function, header_calls, parameters_of, steps_in
from auditor.harness.hooks.following import CallFollower
from auditor.harness.hooks.namespace import Namespace
from auditor.harness.hooks.origins import Bindings, Origin, from_pytest, module_origin
from auditor.models.outcomes import EXITS, SKIPS
from auditor.project.flow import FlowStep, LoopHeader, StepNode, calls_in, steps_of
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import (
    Assert,
    Assign,
    Attribute,
    AugAssign,
    BinaryOp,
    Call,
    ClassDef,
    Delete,
    Expr,
    ExprStatement,
    ForClause,
    FunctionDef,
    Global,
    Import,
    ImportFrom,
    ListDisplay,
    Name,
    Raise,
    Return,
    Subscript,
    Try,
    TupleDisplay,
    WithItem,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE

MAX_DEPTH = 6
MAX_CALLS = 400  # followed from one hook or module

_ATEXIT = Origin("library", ("atexit", "register"))


class EffectReader:
    def __init__(self, lookups: Lookups, home: str, source: str, enters_helpers: bool = True) -> None:
        """`home` is the file that brings the code into the run; `source` is its hook, test or fixture, if any."""
        self._lookups = lookups
        self._log = EffectLog(lookups, home, source)
        self._calls = CallFollower(self._log, self, enters_helpers)
        self._is_hook = source.startswith("pytest_")
        self._active: list[Function] = []
        self._followed = 0

    @property
    def effects(self) -> list[Effect]:
        return self._log.effects

    def read_module(self, path: str) -> None:
        body = Body.of_module(self._lookups, path)
        self._read(Namespace(self._lookups, body, {}), body.steps)

    def read_hook(self, place: Symbol, function: Function) -> None:
        given: Bindings = {name: from_pytest(name) for name in parameters_of(function) if name != "self"}
        self.read_function(place, function, given)

    def read_plugin_hook(self, place: Symbol, method: FunctionDef) -> None:
        """A method of a plugin object that this code registers. It is a hook in its own right."""
        reader = EffectReader(self._lookups, self._log.home, answers.hook_name(method.name, method))
        reader.read_hook(place, method)
        self.effects.extend(reader.effects)

    def read_function(self, place: Symbol, function: Function, given: Bindings, outer: Namespace | None = None) -> None:
        """`place` is the function's symbol. For a nested function, it is that of `outer`, where it is defined."""
        if any(function is each for each in self._active):
            return
        self._followed += 1
        if len(self._active) >= MAX_DEPTH or self._followed > MAX_CALLS:
            is_given_pytest = any(origin and origin.owner == "pytest" for origin in given.values())
            if is_given_pytest or self._followed == MAX_CALLS + 1:
                self._log.record(Action("steer", "calls helpers too many or too deep to follow"))
            return
        steps = steps_in(function)
        enclosing = outer.body.steps if outer and not outer.body.is_module else []
        body = Body(place.path, steps + enclosing, qualname=place.qualname)
        known = (outer.known if outer else {}) | dict.fromkeys(parameters_of(function)) | given
        names = Namespace(self._lookups, body, known, self._is_hook)
        if outer:
            names.nested |= outer.nested
        self._active.append(function)
        self._read(names, steps)
        self._active.pop()

    def _read(self, names: Namespace, steps: list[FlowStep]) -> None:
        for step in steps:
            self._log.push(names, step)
            self._read_step(names, step.node)
            self._log.pop()

    def _read_step(self, names: Namespace, node: StepNode) -> None:
        if type(node) is ImportFrom or type(node) is Import:
            names.nested[node.bound_name] = node
            return
        if not self._active:
            self._log.record(stores.hidden_binding(names, node))
        if isinstance(node, (FunctionDef, ClassDef)) and not self._active and self._log.home.endswith("conftest.py"):
            for decorator in node.decorators:
                self._log.record(global_calls.registration(names, decorator))
        if type(node) is FunctionDef:
            self._read_def(names, node)
        elif type(node) is ClassDef:
            self._read_class(names, node)
        elif type(node) is Try:
            if self._is_hook:
                self._log.record(answers.catching(node))
        elif type(node) is Global:
            names.globals.update(name.id for name in node.names)
        else:
            self._read_calls(names, node)
            self._read_statement(names, node)

    def _read_def(self, names: Namespace, function: FunctionDef) -> None:
        if not names.body.is_module:
            names.nested[function.name] = function
        for call in header_calls(function.parameters, function.decorators):
            with self._log.narrowed_to(ExprStatement(call)):
                self._calls.read(names, call)
                if names.origin(call.function) == _ATEXIT:
                    self.read_function(self._place_of(names, function), function, {}, names)

    def _read_class(self, names: Namespace, cls: ClassDef) -> None:
        for call in header_calls(cls.bases, cls.decorators):
            with self._log.narrowed_to(ExprStatement(call)):
                self._calls.read(names, call)
        known = names.known.copy()
        for method in cls.body:
            if isinstance(method, FunctionDef):
                # A class that a function makes is that function's own.
                symbol = Symbol(names.path, f"{cls.name}.{method.name}")
                known[method.name] = None if self._active else Origin("repository", (), symbol)
        body = Body(names.path, list(steps_of(cls.body)), qualname=self._place_of(names, cls).qualname)
        with self._log.narrowed_to(ExprStatement(NONE)):
            self._read(Namespace(self._lookups, body, known), body.steps)

    def _place_of(self, names: Namespace, definition: FunctionDef | ClassDef) -> Symbol:
        """What is defined inside a function has no symbol of its own."""
        return names.place if self._active else names.place.child(definition.name)

    def _read_calls(self, names: Namespace, node: StepNode) -> None:
        made = list(calls_in(node))
        if made and self._is_hook:
            for clause in walk(node):
                if isinstance(clause, ForClause):
                    names.bind_loop_variable(clause.target, clause.iterable)
        for call in made:
            self._calls.read(names, call, is_statement=call is _discarded_by(node))

    def _read_statement(self, names: Namespace, node: StepNode) -> None:
        match node:
            case Assign():
                for target in node.targets:
                    self._assign(names, target, node.value)
            case AugAssign():
                self._augment(names, node)
            case Delete():
                for target in node.targets:
                    self._assign(names, target, None)
            case LoopHeader():
                names.bind_loop_variable(node.target, node.iterable)
            case WithItem():
                if node.target:
                    names.bind(node.target, None, node.manager)
                if self._is_hook:
                    self._log.record(answers.suppressing(names, node))
            case Assert() if self._is_hook:
                self._log.record(Action("check", "asserts"))
            case Raise() if node.exception:
                self._raise(names, node.exception)
            case Return() if node.value and self._is_hook and len(self._active) == 1:
                self._log.record(answers.returning(names, self._log.source, node.value, self._log.conditions))

    def _raise(self, names: Namespace, exception: Expr) -> None:
        raised = names.origin(callee(exception))
        if raised and (raised.name in SKIPS or raised.name in EXITS):
            if not isinstance(exception, Call):  # A call has been read already.
                self._log.record(calls.library_call(names, raised.name, Call(exception, (), ())))
        elif self._is_hook:
            self._log.record(Action("check", "raises an error"))

    def _augment(self, names: Namespace, statement: AugAssign) -> None:
        target = statement.target
        origin = names.origin(target) if isinstance(target, Name) else None
        if origin == from_pytest("items") or (origin and origin.owner == "library"):
            self._log.record(stores.store(names, origin, "[]", None, "extend" if statement.op == "+" else "clear"))
        self._assign(names, target, BinaryOp(statement.op, target, statement.value))

    def _assign(self, names: Namespace, target: Expr, value: Expr | None) -> None:
        """With no value, a deletion."""
        if isinstance(target, (Attribute, Subscript)):
            self._log.record(stores.assignment(names, target, value))
        elif isinstance(target, (TupleDisplay, ListDisplay)):
            for position, part in enumerate(target.items):
                self._assign(names, part, _unpacked(value, position))
        elif isinstance(target, Name):
            # A global that is tested before it is set is a cache.
            if target.id in names.globals and target not in walk(self._log.conditions):
                self._log.record(stores.store(names, module_origin(names.path), target.id, value))
            if self._is_hook and value:
                self._log.record(calls.boxing(names, value))
            names.bind(target, names.origin(value), value)


def _unpacked(value: Expr | None, position: int) -> Expr | None:
    if value is None:
        return None
    if isinstance(value, TupleDisplay) and position < len(value.items):
        return value.items[position]
    return Subscript(value, NONE)  # some element


def _discarded_by(node: StepNode) -> Expr | None:
    match node:
        case ExprStatement(value=value) | Assign(targets=(Name(id="_"),), value=value):
            return value
    return None
