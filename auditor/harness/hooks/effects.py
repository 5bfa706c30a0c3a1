"""Reads a hook or some import-time code, through the helpers that it calls, for what it can do to a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from auditor.collect.classes import ancestry, members_of
from auditor.collect.lookups import Lookups, callee
from auditor.harness.hooks import answers, calls, stores
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.flow import Body, Step, calls_in, header_calls, parameters_of, statements_of, steps_of
from auditor.harness.hooks.origins import Frame, Origin, from_pytest
from auditor.harness.hooks.slicing import BackwardSlice, essence_of
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import NONE, Node, walk

MAX_DEPTH = 6
MAX_CALLS = 400  # followed from one hook or module


class Effect(Struct, frozen=True):
    action: Action
    home: str  # the file that brings it into the run
    source: str  # the hook, test or fixture; "" at import time
    path: str  # where `node` is written
    node: Node
    conditions: tuple[Node, ...]
    essence: BackwardSlice


class Reader:
    def __init__(self, lookups: Lookups, home: str, source: str, follows_calls: bool = True) -> None:
        self._lookups, self._home, self._source, self._follows_calls = lookups, home, source, follows_calls
        self._is_hook = source.startswith("pytest_")
        self.effects: list[Effect] = []
        self._stack: list[tuple[Frame, Step]] = []
        self._active: list[Node] = []
        self._followed = 0

    def read_module(self, path: str) -> None:
        body = Body.of_module(self._lookups, path)
        self._read(Frame(self._lookups, body, {}), body.steps)

    def read_hook(self, path: str, function: Node) -> None:
        self.read_function(
            path, function, {name: from_pytest(name) for name in parameters_of(function) if name != "self"}
        )

    def read_function(
        self, path: str, function: Node, given: dict[str, Origin | None], outer: Frame | None = None
    ) -> None:
        if any(function is each for each in self._active):
            return
        self._followed += 1
        if len(self._active) >= MAX_DEPTH or self._followed > MAX_CALLS:
            if any(origin and origin.owner == "pytest" for origin in given.values()) or self._followed == MAX_CALLS + 1:
                self._record(Action("steer", "calls helpers too many or too deep to follow"))
            return
        steps = list(steps_of(statements_of(function)))
        known = (outer.known if outer else {}) | dict.fromkeys(parameters_of(function)) | given
        enclosing = outer.body.steps if outer and not outer.body.is_module else []
        frame = Frame(self._lookups, Body(path, steps + enclosing), known, self._is_hook)
        frame.nested |= outer.nested if outer else {}
        self._active.append(function)
        self._read(frame, steps)
        self._active.pop()

    def _read(self, frame: Frame, steps: list[Step]) -> None:
        for step in steps:
            self._stack.append((frame, step))
            self._step(frame, step.node)
            self._stack.pop()

    def _record(self, action: Action | None) -> None:
        # pytest discards the warning filters that are set while it imports a module.
        if action is None or not self._stack or (action.subject == "warnings" and not self._source):
            return
        conditions = [frame.expanded(each) for frame, step in self._stack for each in step.conditions]
        frame, step = self._stack[-1]
        essence = essence_of(self._lookups, [(frame.body, step) for frame, step in self._stack])
        node = step.node[-1] if step.node[0] in ("test", "for") else step.node
        self.effects.append(Effect(action, self._home, self._source, frame.path, node, tuple(conditions), essence))

    def _step(self, frame: Frame, node: Node) -> None:
        if node[0] in ("import", "from") or (node[0] == "def" and not frame.body.is_module):
            frame.nested[node[1]] = node
        if not self._active:
            self._record(stores.hidden_binding(frame, node))
        match node:
            case ("def", _, params, decorators, *_):
                self._header(frame, node, params, decorators)
            case ("class", name, bases, _, decorators, body, _):
                self._header(frame, node, bases, decorators)
                steps = list(steps_of(body))
                methods = {each[1]: Symbol(frame.path, f"{name}.{each[1]}") for each in body if each[0] == "def"}
                # A class that a function makes is that function's own.
                known = {key: None if self._active else Origin("repository", (), at) for key, at in methods.items()}
                with self._narrowed_to(NONE):
                    self._read(Frame(self._lookups, Body(frame.path, steps), frame.known | known), steps)
            case ("try", *_):
                self._record(answers.swallowing(frame, node) if self._is_hook else None)
            case ("global", names):
                frame.shared.update(name for _, name in names)
            case _:
                calls_made = list(calls_in(node))
                if calls_made and self._is_hook:
                    for clause in (each for each in walk(node) if each[0] == "clause"):
                        frame.iterate(clause[1], clause[2])
                for call in calls_made:
                    self._call(frame, call, is_statement=node == ("expr", call))
                self._statement(frame, node)

    def _header(self, frame: Frame, node: Node, expressions: Node, decorators: Node) -> None:
        """What a `def` or `class` statement itself runs."""
        for call in header_calls(expressions, decorators):
            with self._narrowed_to(call):
                self._call(frame, call, is_statement=False)
                if node[0] == "def" and frame.origin(call[1]) == Origin("library", ("atexit", "register")):
                    self.read_function(frame.path, node, {}, frame)

    @contextmanager
    def _narrowed_to(self, part: Node) -> Iterator[None]:
        """Let the effects that follow rest on one part of the current statement, so the rest may change freely."""
        frame, step = self._stack[-1]
        self._stack[-1] = frame, Step(("expr", part), step.conditions)
        yield
        self._stack[-1] = frame, step

    def _follow(self, frame: Frame, call: Node, path: str, function: Node, outer: Frame | None = None) -> None:
        with self._narrowed_to(("tuple", call[2] + call[3])):
            self.read_function(path, function, _given(frame, function, call), outer)

    def _statement(self, frame: Frame, node: Node) -> None:
        match node:
            case ("assign", targets, value):
                for target in targets:
                    self._assign(frame, target, value)
            case ("augassign", operator, target, value):
                origin = frame.origin(target) if target[0] == "name" else None
                if origin == from_pytest("items") or (origin and origin.owner == "library"):
                    self._record(stores.store(frame, origin, "[]", None, "extend" if operator == "+" else "clear"))
                self._assign(frame, target, ("binary", operator, target, value))
            case ("del", targets):
                for target in targets:
                    self._assign(frame, target, None)
            case ("for", target, iterable):
                frame.iterate(target, iterable)
            case ("item", manager, target):
                frame.bind(target or NONE, None, manager)
                self._record(answers.swallowing(frame, node) if self._is_hook else None)
            case ("assert", *_) if self._is_hook:
                self._record(Action("check", "asserts"))
            case ("raise", tuple() as error, _):
                raised = frame.origin(callee(error))
                if raised is None or raised.name not in words.SKIPS | words.EXITS:
                    self._record(Action("check", "raises an error") if self._is_hook else None)
                elif error[0] != "call":
                    self._record(calls.library_call(frame, raised.name, ("call", error, (), ())))
            case ("return", tuple()) if self._is_hook and len(self._active) == 1:
                self._record(answers.answer(frame, self._source, self._stack[-1][1]))

    def _assign(self, frame: Frame, target: Node, value: Node | None) -> None:
        if target[0] in ("attr", "index"):
            self._record(stores.assignment(frame, target, value))
        elif target[0] in ("tuple", "list"):
            paired = value[1] if value and value[0] == "tuple" else ()
            for index, part in enumerate(target[1]):
                self._assign(frame, part, paired[index] if paired[index:] else value and ("index", value, NONE))
        elif target[0] == "name":
            # A global that is tested before it is set is a cache.
            if target[1] in frame.shared and target not in walk(self._stack[-1][1].conditions):
                self._record(stores.store(frame, Origin("repository", (), Symbol(frame.path, "")), target[1], value))
            self._record(calls.boxing(frame, value) if self._is_hook and value else None)
            frame.bind(target, frame.origin(value), value)

    def _call(self, frame: Frame, call: Node, is_statement: bool) -> None:
        _, function, args, _ = call
        method = function[2] if function[0] == "attr" else ""
        owner = frame.origin(function[1]) if method else None
        if function[-1] in words.DEFERRERS and self._deferred(frame, call):
            return
        if action := calls.patching(frame, call) or calls.writing(frame, call):
            self._record(action)
        elif owner and owner.owner == "pytest":
            self._record(calls.pytest_call(frame, owner, method, call))
        elif method == "add_marker":
            self._record(calls.marking(frame, call))
        elif method not in words.MUTATORS or _is_defined_here(frame.origin(function)):
            self._invoke(frame, function, call, is_statement)
        elif owner:
            self._record(stores.mutation(frame, owner, method, args))
        elif args and frame.origin(args[-1]) == from_pytest("item"):
            frame.bind(function[1], Origin("copy"))

    def _deferred(self, frame: Frame, call: Node) -> bool:
        """Read a callback, or a plugin object, that is handed over to be called later. True if it was a plugin."""
        registry = frame.origin(call[1])
        for index, argument in enumerate((*call[2], *(each[2] for each in call[3]))):
            value = frame.expanded(argument)
            if registry and registry.name == "pluginmanager.register":
                return self._read_plugin(frame.origin(callee(value)))
            if value[0] == "call" and value[1][-1] == "partial" and value[2]:
                self._invoke(frame, value[2][0], ("call", value[2][0], value[2][1:], value[3]), False)
            elif value[0] in ("name", "attr", "lambda") and (registry is None or registry.symbol is None):
                self._invoke(frame, value, ("call", value, call[2][index + 1 :], ()), False)
        return False

    def _read_plugin(self, cls: Origin | None) -> bool:
        members = self._members(cls.symbol) if cls and cls.symbol else {}
        for name, (symbol, member) in members.items():
            if name.startswith("pytest_"):
                reader = Reader(self._lookups, self._home, answers.hook_name(name, member.node))
                reader.read_hook(symbol.path, member.node)
                self.effects += reader.effects
        return bool(members)

    def _members(self, cls: Symbol) -> dict[str, tuple[Symbol, Definition]]:
        members = members_of(ancestry(self._lookups, cls)[0])
        return {name: member for name, member in members.items() if member[1].kind == "function"}

    def _invoke(self, frame: Frame, function: Node, call: Node, is_statement: bool) -> None:
        local = frame.nested.get(function[1], function) if function[0] == "name" else function
        if local[0] in ("def", "lambda"):
            self._follow(frame, call, frame.path, local, outer=frame)
            return
        called = frame.origin(function)
        if called and called.owner == "pytest" and called.parts[1:]:  # a method that was given a name
            method = ("call", ("attr", function, called.parts[-1]), *call[2:])
            self._record(calls.pytest_call(frame, called._replace(parts=called.parts[:-1]), called.parts[-1], method))
            return
        definition = self._lookups.definition(called.symbol) if called and called.symbol else None
        if called and called.symbol and definition:
            if self._follows_calls:
                self._enter(frame, called, called.symbol.path, definition, call, is_statement)
        else:
            known = called and calls.library_call(frame, called.name, call)
            self._record(known or calls.handing_over(frame, called, call))

    def _enter(
        self, frame: Frame, called: Origin, path: str, definition: Definition, call: Node, is_statement: bool
    ) -> None:
        symbol = Symbol(path, definition.qualname)
        is_foreign = self._lookups.is_production(path) and path != self._home
        if definition.kind == "function" and not called.parts:
            given = _given(frame, definition.node, call)
            # Production code is entered one call deep, and only where it may be called for its side effects.
            is_wanted = is_statement or any(each and each.owner == "pytest" for each in given.values())
            if not is_foreign or (
                frame is self._stack[0][0] and (is_wanted or any(each[0] == "global" for each in definition.body))
            ):
                self._follow(frame, call, path, definition.node)
        elif is_foreign and is_statement and definition.kind == "variable" and frame.path != path:
            self._record(Action("alter", f"calls {definition.qualname}.{called.name}() in {path}", target=symbol))
        else:
            self._record(calls.handing_over(frame, called, call))
            members = self._members(symbol) if definition.kind == "class" and not is_foreign else {}
            if method := members.get(called.name or "__init__"):
                self.read_function(method[0].path, method[1].node, {})


def _is_defined_here(called: Origin | None) -> bool:
    """A function of the repository's may share its name with a list's method."""
    return bool(called and called.symbol and not called.parts)


def _given(frame: Frame, function: Node, call: Node) -> dict[str, Origin | None]:
    given = {name: frame.origin(arg) for name, arg in zip(parameters_of(function), call[2], strict=False)}
    return given | {name: frame.origin(value) for _, name, value in call[3] if name}
