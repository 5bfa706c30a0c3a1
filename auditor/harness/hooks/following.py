"""Reads one call: records what it does to a run, or has the repository's function that it calls read in turn."""

from typing import Protocol

from auditor.collect.classes import ancestry, members_of
from auditor.collect.lookups import callee
from auditor.harness.hooks import calls, global_calls, stores
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.effects import EffectLog
from auditor.harness.hooks.flow import Function, parameters_of
from auditor.harness.hooks.namespace import Namespace
from auditor.harness.hooks.origins import Bindings, Origin, from_pytest
from auditor.harness.searches import argument_values
from auditor.models.containers import MUTATORS
from auditor.project.flow import CallArguments
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Attribute, Call, FunctionDef, Global, Lambda, Name
from auditor.syntax.queries import body_of, final_name


class FunctionReader(Protocol):
    def read_function(
        self, place: Symbol, function: Function, given: Bindings, outer: Namespace | None = None
    ) -> None: ...

    def read_plugin_hook(self, place: Symbol, method: FunctionDef) -> None: ...


class CallFollower:
    def __init__(self, log: EffectLog, reader: FunctionReader, enters_helpers: bool) -> None:
        self._log = log
        self._lookups = log.lookups
        self._reader = reader
        self._enters_helpers = enters_helpers

    def read(self, names: Namespace, call: Call, is_statement: bool = False) -> None:
        """`is_statement` says that the call's result is thrown away, so it is made for its side effects."""
        function = call.function
        owner = names.origin(function.value) if isinstance(function, Attribute) else None
        if final_name(function) in words.DEFERRERS and self._read_deferred(names, call):
            return
        if action := calls.patching(names, call) or calls.writing(names, call):
            self._log.record(action)
        elif not isinstance(function, Attribute):
            self._invoke(names, call, is_statement)
        elif owner and owner.owner == "pytest":
            self._log.record(calls.pytest_call(names, owner, function, call))
        elif function.name == "add_marker":
            self._log.record(calls.marking(names, call))
        elif function.name not in MUTATORS or _is_definition(names.origin(function)):
            self._invoke(names, call, is_statement)
        elif owner:
            self._log.record(stores.mutation(names, owner, function.name, call.args))
        elif call.args and names.origin(call.args[-1]) == from_pytest("item"):
            names.bind(function.value, Origin("copy"))

    def _read_deferred(self, names: Namespace, call: Call) -> bool:
        """Read a callback, or a plugin object, that is handed over to be called later. True if it was a plugin."""
        registry = names.origin(call.function)
        for position, argument in enumerate(argument_values(call)):
            value = names.expanded(argument)
            if registry and registry.name == "pluginmanager.register":
                return self._read_plugin(names.origin(callee(value)))
            match value:
                case Call(args=(callback, *bound)) if final_name(value.function) == "partial":
                    self._invoke(names, Call(callback, tuple(bound), value.keywords))
                case Name() | Attribute() | Lambda() if registry is None or registry.symbol is None:
                    self._invoke(names, Call(value, call.args[position + 1 :], ()))
        return False

    def _read_plugin(self, cls: Origin | None) -> bool:
        methods = self._methods(cls.symbol) if cls and cls.symbol else {}
        for name, (symbol, method) in methods.items():
            if name.startswith("pytest_"):
                self._reader.read_plugin_hook(symbol, method)
        return bool(methods)

    def _methods(self, cls: Symbol) -> dict[str, tuple[Symbol, FunctionDef]]:
        lineage, _ = ancestry(self._lookups, cls)
        members = members_of(lineage).items()
        return {name: (symbol, member.function) for name, (symbol, member) in members if member.function}

    def _invoke(self, names: Namespace, call: Call, is_statement: bool = False) -> None:
        function = call.function
        local = names.nested.get(function.id) if isinstance(function, Name) else function
        if isinstance(local, (FunctionDef, Lambda)):
            self._follow(names, call, names.place, local, outer=names)
            return
        called = names.origin(function)
        if called and called.owner == "pytest" and len(called.parts) > 1:  # a method that was given a name
            *path, method = called.parts
            owner = called._replace(parts=tuple(path))
            self._log.record(calls.pytest_call(names, owner, Attribute(function, method), call))
        elif called and called.symbol and (definition := self._lookups.definition(called.symbol)):
            if self._enters_helpers:
                self._enter(names, call, called, called.symbol.path, definition, is_statement)
        else:
            action = calls.library_call(names, called.name, call) if called else None
            self._log.record(
                action or calls.handing_over(names, called, call) or self._unknown(names, call, is_statement)
            )

    def _unknown(self, names: Namespace, call: Call, is_statement: bool) -> Action | None:
        """In a test or a fixture, such a call is part of the test's own set-up, and is compared there."""
        return global_calls.unknown_effect(names, call, is_statement) if self._is_global else None

    @property
    def _is_global(self) -> bool:
        """Whether the code runs on import or in a hook."""
        return not self._log.source or self._log.source.startswith("pytest_")

    def _enter(
        self, names: Namespace, call: Call, called: Origin, path: str, definition: Definition, is_statement: bool
    ) -> None:
        """Read a call of a function, class or variable that the repository defines in `path`."""
        symbol = Symbol(path, definition.qualname)
        is_production = self._lookups.is_production(path) and path != self._log.home
        if definition.function and not called.parts:
            if not is_production or self._is_worth_entering(names, call, definition.function, is_statement):
                self._follow(names, call, symbol, definition.function)
        elif is_production and is_statement and definition.kind == "variable" and names.path != path:
            self._log.record(Action("alter", f"calls {definition.qualname}.{called.name}() in {path}", target=symbol))
        else:
            self._log.record(calls.handing_over(names, called, call) or self._unknown(names, call, is_statement))
            if definition.kind == "class" and not is_production:
                self._read_method(symbol, called.name or "__init__")

    def _read_method(self, cls: Symbol, name: str) -> None:
        if found := self._methods(cls).get(name):
            symbol, method = found
            self._reader.read_function(symbol, method, {})

    def _is_worth_entering(self, names: Namespace, call: Call, function: FunctionDef, is_statement: bool) -> bool:
        """Production code is entered only where it may be called for its side effects."""
        if not self._log.is_outermost(names):
            return is_statement and self._is_global
        if is_statement or any(each and each.owner == "pytest" for each in _given(names, function, call).values()):
            return True
        return any(isinstance(statement, Global) for statement in body_of(function))

    def _follow(
        self, names: Namespace, call: Call, place: Symbol, function: Function, outer: Namespace | None = None
    ) -> None:
        with self._log.narrowed_to(CallArguments((*call.args, *call.keywords))):
            self._reader.read_function(place, function, _given(names, function, call), outer)


def _is_definition(called: Origin | None) -> bool:
    """Whether it is one of the repository's functions, which may share its name with a method of `list`."""
    return bool(called and called.symbol and not called.parts)


def _given(names: Namespace, function: Function, call: Call) -> Bindings:
    given = {name: names.origin(value) for name, value in zip(parameters_of(function), call.args, strict=False)}
    return given | {each.name: names.origin(each.value) for each in call.keywords if each.name}
