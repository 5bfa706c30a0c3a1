"""What an assignment, a deletion or a change in place does to a run, judged by whose object it touches."""

from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import REORDERING, Action, is_success
from auditor.harness.hooks.origins import Frame, Origin, from_pytest
from auditor.project.layout import file_name
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import FALSE, LITERALS, Node, dotted, walk


def store(frame: Frame, owner: Origin | None, key: str, value: Node | None, how: str = "=") -> Action | None:
    """Assigning to or deleting `owner.key`. For a change in place, `key` is "[]" and `how` names the method."""
    if frame.in_hook and key in words.TELLING_STATE and (owner is None or owner.owner == "repository"):
        owner = from_pytest("item")
    if owner is None or owner.owner == "copy":
        return None
    if owner.owner == "pytest":
        return _store_in_pytest(frame, (*owner.parts, key), value, how)
    name = ".".join((*owner.parts, key)).removesuffix("[]").rstrip(".")
    is_test_code = owner.symbol is not None and not frame.lookups.is_production(owner.symbol.path)
    # Production classes named Test... are often told that they are not tests.
    if key in words.COSMETIC_ATTRIBUTES or (key == "__test__" and not is_test_code):
        return None
    if owner.symbol is None:
        if name.startswith(words.COSMETIC):
            return None
        if owner.name == "sys.path" or name == "sys.path":
            return Action("path", "changes sys.path")
        if owner.name == "sys.modules" and (found := frame.imported(key)) and found.symbol:
            return Action("replace", f"replaces the module {key}", target=found.symbol)
        return Action("alter" if key == "[]" else "replace", f"changes {name}", subject=name)
    target = frame.attribute(owner, key) if key != "[]" else owner
    symbol = target.symbol if target and target.symbol else owner.symbol
    definition = frame.lookups.definition(symbol)
    is_own_data = symbol.path == frame.path and definition is not None and definition.kind == "variable"
    if is_own_data and is_test_code and key != "pytestmark" and not (frame.body.is_module and how in words.REMOVERS):
        return None
    shown = ".".join(filter(None, (owner.symbol.qualname, name))) or "names"
    if key == "[]":
        return Action("alter", f"changes {shown} in {owner.symbol.path}", target=symbol)
    return Action("replace", f"replaces {shown} in {owner.symbol.path}", key, target=symbol)


def _store_in_pytest(frame: Frame, parts: tuple[str, ...], value: Node | None, how: str) -> Action | None:
    name = ".".join(parts).replace(".[]", "")
    if parts[0] == "items" or parts[:2] == ("session", "items"):
        if how in ("sort", "reverse", "insert", "append", "extend") or _is_reordering(frame, value):
            return REORDERING
        condition = _dropped_when(frame, value)
        is_opaque = condition is not None and condition[0] == "within"
        return Action(
            "drop", "rewrites the list of tests" if is_opaque else "removes tests from the run", condition=condition
        )
    if parts[0] in ("args", "outcome", "report") and parts[1] == "[]":
        return Action("steer", f"changes {'the command line' if parts[0] == 'args' else 'the result of a hook'}")
    is_dynamic = parts[1] == "*" or parts[1].startswith("__")
    if parts[1] not in words.STATE and not is_dynamic:
        return None
    if parts[1] == "option" and parts[2:] and parts[2].startswith(tuple(words.REPORTING_OPTIONS)) and value != FALSE:
        return None
    if parts[1] in ("exitstatus", "testsfailed"):
        if value and value[0] in ("int", "attr") and not is_success(value):
            return Action("check", "fails the run")
        return Action("outcome", "overrides the run's exit status")
    if parts[1] == "outcome" and value == ("str", "failed"):
        return Action("check", "fails a test")
    if parts[1] in ("outcome", "excinfo", "_excinfo"):
        return Action("outcome", "overrides a test's outcome")
    return Action("steer", f"changes {name}", subject=name)


def _is_reordering(frame: Frame, value: Node | None) -> bool:
    match value and frame.expanded(value):
        case ("call", ("name", "sorted" | "reversed"), (source, *_), _):
            return frame.origin(source) == from_pytest("items")
    return False


def _dropped_when(frame: Frame, value: Node | None) -> Node | None:
    """The condition on an item for being left out of a new list of items."""
    if value is None or value == ("list", ()):
        return None
    value = frame.expanded(value)
    if value[0] == "comp" and len(value[3]) == 1 and value[2] == value[3][0][1]:
        _, target, source, tests = value[3][0]
        if frame.origin(source) == from_pytest("items"):
            frame.bind(target, from_pytest("item"))
            return frame.expanded(("unary", "not", ("bool", "and", tests)))
    return ("within", value)


def assignment(frame: Frame, target: Node, value: Node | None) -> Action | None:
    """To an attribute or an element. With no value, a deletion."""
    owner, how = frame.origin(target[1]), "=" if value else "del"
    if target[0] == "attr":
        is_own = owner and owner.symbol == Symbol(frame.path, ".".join(dotted(target[1]) or "?"))
        if is_own and target[2] == "pytestmark":
            return None  # read with the test's other marks
        return store(frame, owner, target[2], value, how)
    key = frame.text(target[2])
    if "*" in key or (owner and owner.owner == "pytest" and target[1][-1] != "__dict__"):
        key = "[]"
    return store(frame, owner, key, value, "clear" if target[2][0] == "slice" else how)


def mutation(frame: Frame, owner: Origin, method: str, args: tuple[Node, ...]) -> Action | None:
    """A call such as `sys.modules.pop("app")`."""
    if owner.symbol is None and not owner.parts[1:] and owner.name != "builtins":
        return None  # a library's own function, such as `os.remove`
    key = frame.text(args[0]) if args and method in ("setdefault", "pop", "__setitem__") else "*"
    return store(frame, owner, "[]" if "*" in key else key, None, method)


def hidden_binding(frame: Frame, statement: Node) -> Action | None:
    """A statement in a module or class body that decides what is collected in a way that can't be read off it."""
    module = Symbol(frame.path, "")
    match statement:
        case ("assign", targets, value) if ("name", "__test__") in targets and value[0] not in (*LITERALS, "dict"):
            return Action("replace", "computes __test__", target=module)
        case ("def", "__getattr__", *_) if frame.body.is_module and file_name(frame.path) != "__init__.py":
            return Action("replace", "computes the module's attributes", target=module)
        case ("expr" | "test", value) if frame.body.is_module:
            rebound = [node[1][1] for node in walk(value) if node[0] == "walrus" and node[1][1] in frame.body.feeding]
            return Action("replace", f"rebinds {rebound[0]}", target=module) if rebound else None
    return None
