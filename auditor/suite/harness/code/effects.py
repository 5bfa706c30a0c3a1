"""Reads a hook or some import-time code, through the helpers that it calls, for what it can do to a run."""

from msgspec import Struct

from auditor.graph.symbol import Symbol
from auditor.source.nodes import FALSE, NONE, Node, body_of, walk
from auditor.suite.classes import ancestry, members_of
from auditor.suite.harness.code import actions
from auditor.suite.harness.code import vocabulary as words
from auditor.suite.harness.code.actions import Action
from auditor.suite.harness.code.essence import Body, Essence, essence_of
from auditor.suite.harness.code.flow import Step, calls_in, steps_of
from auditor.suite.harness.code.origins import Frame, Origin, from_pytest
from auditor.suite.lookups import Lookups, callee

MAX_DEPTH = 6
MAX_CALLS = 400  # followed from one hook or module
_TESTS = [from_pytest(name) for name in ("items", "item", "session", "metafunc")]


class Effect(Struct, frozen=True):
    action: Action
    source: str  # the hook, test or fixture; "" at import time
    path: str  # where `node` is written
    node: Node
    conditions: tuple[Node, ...]
    essence: Essence


class Reader:
    def __init__(self, lookups: Lookups, source: str, follows_calls: bool = True) -> None:
        self._lookups, self._source, self._follows_calls = lookups, source, follows_calls
        self.effects: list[Effect] = []
        self._stack: list[tuple[Frame, Step]] = []
        self._active: list[Node] = []
        self._followed = 0

    def read_module(self, path: str) -> None:
        steps = list(steps_of(self._lookups.module(path).body))
        self._read(Frame(self._lookups, Body(path, steps, is_module=True), {}), steps)

    def read_hook(self, path: str, function: Node) -> None:
        names = [param[1] for param in _parameters(function)]
        self.read_function(path, function, {name: from_pytest(name) for name in names if name != "self"})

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
        body = (("return", function[2]),) if function[0] == "lambda" else body_of(function)
        steps = list(steps_of(body))
        known = (outer.known if outer else {}) | {param[1]: None for param in _parameters(function)} | given
        frame = Frame(
            self._lookups, Body(path, steps + (outer.body.steps if outer and not outer.body.is_module else [])), known
        )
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
        if action is None or not self._stack:
            return
        conditions = [frame.expanded(each) for frame, step in self._stack for each in step.conditions]
        frame, step = self._stack[-1]
        essence = essence_of(self._lookups, [(frame.body, step) for frame, step in self._stack])
        self.effects.append(Effect(action, self._source, frame.path, step.node, tuple(conditions), essence))

    def _step(self, frame: Frame, node: Node) -> None:
        match node:
            case ("def" | "import" | "from", name, *_):
                if not frame.body.is_module:
                    frame.nested[name] = node
                if node[0] == "def":
                    self._decorators(frame, node)
                return
            case ("class", _, _, _, _, body, _):
                steps = [step for step in steps_of(body) if step.node[0] != "def"]
                self._read(Frame(self._lookups, Body(frame.path, steps), dict(frame.known)), steps)
                return
            case ("try", body, handlers, *_):
                if any(each[0] == "yield" for each in walk(body)) and any(_swallows(each) for each in handlers):
                    self._record(Action("outcome", "swallows failures") if self._is_hook() else None)
                return
            case ("global", names):
                frame.shared.update(each if isinstance(each, str) else each[1] for each in names)
                return
        for call in calls_in(node):
            self._call(frame, call, is_statement=node == ("expr", call))
        self._statement(frame, node)

    def _decorators(self, frame: Frame, function: Node) -> None:
        for decorator in function[3]:
            called = frame.origin(decorator) if decorator[0] != "call" else None
            if called and called.name == "atexit.register":
                self.read_function(frame.path, function, {}, frame)

    def _is_hook(self) -> bool:
        return self._source.startswith("pytest_")

    def _statement(self, frame: Frame, node: Node) -> None:
        match node:
            case ("assign", targets, value):
                for target in targets:
                    self._assign(frame, target, value)
            case ("augassign", operator, target, value):
                if target[0] == "name" and (origin := frame.origin(target)) and origin.owner != "repository":
                    self._record(
                        actions.store(frame, origin, "[]", None, "extend")
                        if origin.parts[1:] == () or origin.owner == "library"
                        else None
                    )
                self._assign(frame, target, ("binary", operator, target, value))
            case ("del", targets):
                for target in targets:
                    self._assign(frame, target, None)
            case ("for", target, iterable):
                source = frame.origin(iterable)
                frame.bind(target, frame.element(source) if source and source.owner in ("pytest", "copy") else None)
            case ("item", manager, target):
                if target:
                    frame.bind(target, None, manager)
                if self._is_hook() and callee(manager)[-1] == "suppress" and self._is_wrapper():
                    self._record(Action("outcome", "swallows failures"))
            case ("assert", *_):
                self._record(Action("check", "asserts") if self._is_hook() else None)
            case ("raise", tuple() as error, _):
                raised = frame.origin(callee(error))
                if raised and raised.name in words.SKIPS | words.EXITS:
                    bare = ("call", error, (), ())
                    self._record(actions.library_call(frame, raised.name, bare) if error[0] != "call" else None)
                elif self._is_hook():
                    self._record(Action("check", "raises an error"))
            case ("return", tuple() as value) if self._is_hook() and len(self._active) == 1:
                self._record(self._answer(frame, value))

    def _is_wrapper(self) -> bool:
        return any(node[0] == "yield" for node in walk(body_of(self._active[0])))

    def _answer(self, frame: Frame, value: Node) -> Action | None:
        if self._source == "pytest_report_teststatus" and ("str", "passed") in walk(value):
            is_for_passes = any(node[-1] == "passed" for node in walk(self._stack[-1][1].conditions))
            return None if is_for_passes else Action("steer", "counts tests as passed in the summary")
        if value == NONE or self._source in words.REPORTING_HOOKS or frame.origin(value) == from_pytest("outcome"):
            return None
        if self._source == "pytest_ignore_collect":
            return (
                None
                if value == FALSE
                else Action("drop", "keeps paths from being collected", condition=("within", value))
            )
        if self._source in words.SKIPPED_WORK and not self._is_wrapper():
            does_it_itself = (
                any(
                    call[1][-1] in ("obj", "function", "runtestprotocol") for call in calls_in(body_of(self._active[0]))
                )
                if self._active[0][0] == "def"
                else False
            )
            if not does_it_itself and value[0] in ("const", "int"):
                return Action("drop", f"returns a result, so pytest does not {words.SKIPPED_WORK[self._source]}")
        return Action("steer", "returns its own result in place of pytest's")

    def _assign(self, frame: Frame, target: Node, value: Node | None) -> None:
        how = "=" if value else "del"
        match target:
            case ("attr", owner, name):
                self._record(actions.store(frame, frame.origin(owner), name, value, how))
            case ("index", owner, key):
                origin, name = frame.origin(owner), frame.text(key)
                is_unnamed = "*" in name or (
                    origin is not None and origin.owner == "pytest" and owner[-1] != "__dict__"
                )
                how = "clear" if key[0] == "slice" else how
                self._record(actions.store(frame, origin, "[]" if is_unnamed else name, value, how))
            case ("tuple" | "list", parts):
                for part in parts:
                    self._assign(frame, part, ("index", value, NONE) if value else None)
            case ("name", name):
                if name in frame.shared:
                    self._record(actions.store(frame, Origin("repository", (), Symbol(frame.path, "")), name, value))
                frame.bind(target, frame.origin(value), value)

    def _call(self, frame: Frame, call: Node, is_statement: bool) -> None:
        _, function, args, _ = call
        method = function[2] if function[0] == "attr" else ""
        owner = frame.origin(function[1]) if method else None
        if function[-1] in words.DEFERRERS and self._deferred(frame, call):
            return
        if action := actions.patching(frame, call) or actions.writing(frame, call):
            self._record(action)
        elif owner and owner.owner == "pytest":
            self._record(actions.pytest_call(frame, owner, method, call))
        elif method == "add_marker":
            self._record(actions.marking(frame, call))
        elif method in words.MUTATORS and owner and not self._is_function(frame.origin(function)):
            key = frame.text(args[0]) if args and method in ("setdefault", "pop", "__setitem__") else "*"
            is_container = owner.symbol or owner.parts[1:] or owner.name == "builtins"
            self._record(
                actions.store(frame, owner, "[]" if "*" in key else key, None, method) if is_container else None
            )
        elif (
            method in words.MUTATORS
            and function[1][0] == "name"
            and args
            and frame.origin(args[-1]) == from_pytest("item")
        ):
            frame.known[function[1][1]] = Origin("copy")
        else:
            self._invoke(frame, function, call, is_statement)

    def _is_function(self, origin: Origin | None) -> bool:
        return origin is not None and origin.symbol is not None and not origin.parts

    def _deferred(self, frame: Frame, call: Node) -> bool:
        """Read a callback, or a plugin object, that is handed over to be called later. True if it was a plugin."""
        arguments = [*call[2], *(each[2] for each in call[3])]
        for index, argument in enumerate(arguments):
            value = frame.expanded(argument)
            made = frame.origin(callee(value))
            owner = frame.origin(call[1])
            if owner and owner.name == "pluginmanager.register" and made and made.symbol and made.symbol.qualname:
                for name, (symbol, member) in members_of(ancestry(self._lookups, made.symbol)[0]).items():
                    if name.startswith("pytest_") and member.kind == "function":
                        reader = Reader(self._lookups, name)
                        reader.read_hook(symbol.path, member.node)
                        self.effects += reader.effects
                return True
            if value[:1] == ("call",) and value[1][-1] == "partial" and value[2]:
                self._invoke(frame, value[2][0], ("call", value[2][0], value[2][1:], value[3]), False)
            elif value[0] in ("name", "attr", "lambda") and (owner is None or owner.owner != "repository"):
                self._invoke(frame, value, ("call", value, call[2][index + 1 :], ()), False)
        return False

    def _invoke(self, frame: Frame, function: Node, call: Node, is_statement: bool) -> None:
        local = (
            function if function[0] == "lambda" else frame.nested.get(function[1]) if function[0] == "name" else None
        )
        if local and local[0] in ("def", "lambda"):
            self.read_function(frame.path, local, _given(frame, local, call), frame)
            return
        called = frame.origin(function)
        if called is None:
            return
        if called.symbol is None:
            self._record(actions.library_call(frame, called.name, call) or _handing_over(frame, called, call))
            return
        definition = self._lookups.definition(called.symbol)
        if definition is None or not self._follows_calls:
            return
        is_production = self._lookups.is_production(called.symbol.path)
        if definition.kind == "function" and not called.parts:
            given = _given(frame, definition.node, call)
            # Production code is entered one call deep, and only where it is plainly called for its side effects.
            entering = is_production and called.symbol.path != self._stack[0][0].path
            wanted = is_statement or any(each[0] == "global" for each in definition.body) or any(given.values())
            if not entering or (wanted and frame is self._stack[0][0]):
                self.read_function(called.symbol.path, definition.node, given)
        elif is_production and is_statement and definition.kind == "variable" and frame.path != called.symbol.path:
            does = f"calls {called.symbol.qualname}.{called.name}() in {called.symbol.path}"
            self._record(Action("patch", does, target=called.symbol))
        else:
            self._record(_handing_over(frame, called, call))


def _parameters(function: Node) -> tuple[Node, ...]:
    parameters: tuple[Node, ...] = function[1] if function[0] == "lambda" else function[2]
    return parameters


def _given(frame: Frame, function: Node, call: Node) -> dict[str, Origin | None]:
    given = {param[1]: frame.origin(arg) for param, arg in zip(_parameters(function), call[2], strict=False)}
    return given | {name: frame.origin(value) for _, name, value in call[3] if name}


def _handing_over(frame: Frame, called: Origin, call: Node) -> Action | None:
    """Giving the list of tests, or a test, to code that we can't read."""
    if called.name.startswith(("builtins.", "logging.", "collections.", "itertools.", "json.", "pprint.", "typing.")):
        return None
    if any(frame.origin(arg) in _TESTS for arg in call[2]):
        return Action("steer", f"hands pytest's tests to {called.name or (called.symbol and called.symbol.qualname)}")
    return None


def _swallows(handler: Node) -> bool:
    return not (handler[3] and handler[3][-1][0] == "raise" and handler[3][-1][1] in (None, ("name", handler[2])))
