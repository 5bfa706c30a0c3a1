"""What a single store or call does to a run, judged by whose object it touches."""

from typing import Literal

from msgspec import Struct

from auditor.graph.symbol import Symbol
from auditor.source.nodes import FALSE, NONE, Node, dotted, keyword
from auditor.suite.harness.code import vocabulary as words
from auditor.suite.harness.code.origins import Frame, Origin, from_pytest
from auditor.suite.lookups import callee, spelled

Kind = Literal[
    "drop",  # a test is not run
    "outcome",  # a result is overridden
    "exit",
    "steer",  # pytest is told something else
    "patch",  # a module, or something in one, is replaced or changed
    "check",  # a run may fail that otherwise would not
    "mark",  # a label is added, harmless unless something selects by it
    "option",  # an option is declared, harmless unless it replaces another
    "path",  # sys.path changes, harmless unless two modules share a name
    "profile",  # a Hypothesis profile is registered or loaded
    "warnings",  # warnings are silenced, harmless unless they were errors
    "write",  # a file is written, harmless unless it is tracked
]


class Action(Struct, frozen=True):
    kind: Kind
    does: str  # completes "the hook ..."
    subject: str = ""  # a mark, option or argument name
    target: Symbol | None = None
    condition: Node | None = None  # beyond those of its statement


def store(frame: Frame, owner: Origin | None, key: str, value: Node | None, how: str = "=") -> Action | None:
    """Assigning to or deleting `owner.key`. For a change in place, `key` is "[]" and `how` names the method."""
    if owner is None or owner.owner == "copy":
        return None
    if owner.owner == "pytest":
        return _store_in_pytest(frame, (*owner.parts, key), value, how)
    name = ".".join((*owner.parts, key)).removesuffix("[]").rstrip(".")
    if key in words.COSMETIC_ATTRIBUTES and not (owner.symbol and owner.symbol.path != frame.path and key[0] == "p"):
        is_other_test = (
            owner.symbol and owner.symbol.path != frame.path and not frame.lookups.is_production(owner.symbol.path)
        )
        if not (key == "__test__" and is_other_test):
            return None
    if owner.symbol is None:
        if name.startswith(words.COSMETIC):
            return None
        if owner.name == "sys.path" or name == "sys.path":
            return Action("path", "changes sys.path")
        if owner.name == "sys.modules" and (found := frame.imported(key)) and found.symbol:
            return Action("patch", f"replaces the module {key}", target=found.symbol)
        return Action("patch", f"changes {name}", subject=name)
    target = frame.attribute(owner, key) if key != "[]" else owner
    symbol = target.symbol if target and target.symbol else owner.symbol
    definition = frame.lookups.definition(symbol)
    is_own_data = symbol.path == frame.path and definition is not None and definition.kind == "variable"
    if is_own_data and not frame.lookups.is_production(frame.path) and how not in words.REMOVERS:
        return None
    shown = ".".join(filter(None, (owner.symbol.qualname, name))) or "names"
    return Action("patch", f"{'changes' if key == '[]' else 'replaces'} {shown} in {owner.symbol.path}", target=symbol)


def _store_in_pytest(frame: Frame, parts: tuple[str, ...], value: Node | None, how: str) -> Action | None:
    name = ".".join(parts).replace(".[]", "")
    if parts[0] == "items" or parts[:2] == ("session", "items"):
        if how in ("sort", "reverse", "insert", "append", "extend") or _is_reordering(frame, value):
            return Action("steer", "reorders the tests")
        return Action("drop", "removes tests from the run", condition=_dropped_when(frame, value))
    if parts[0] in ("args", "outcome", "report") and parts[1] == "[]":
        return Action("steer", f"changes {'the command line' if parts[0] == 'args' else 'the result of a hook'}")
    is_dynamic = parts[1] == "*" or parts[1].startswith("__")
    if parts[1] not in words.STATE and not is_dynamic:
        return None
    if parts[1] == "option" and parts[2:] and parts[2].startswith(tuple(words.REPORTING_OPTIONS)) and value != FALSE:
        return None
    if parts[1] == "exitstatus" or parts[1] == "testsfailed":
        if value and not is_success(value) and (value[0] == "int" or dotted(value)) and value[0] != "name":
            return Action("check", "fails the run")
        return Action("outcome", "overrides the run's exit status")
    if parts[1] == "outcome" and value == ("str", "failed"):
        return Action("check", "fails a test")
    if parts[1] in ("outcome", "excinfo", "_excinfo"):
        return Action("outcome", "overrides a test's outcome")
    return Action("steer", f"changes {name}")


def is_success(status: Node | None) -> bool:
    return status in (None, NONE, FALSE, ("int", 0)) or (status is not None and status[-1] == "OK")


def _is_reordering(frame: Frame, value: Node | None) -> bool:
    value = frame.expanded(value) if value else None
    is_sorted = value is not None and value[:2] in (("call", ("name", "sorted")), ("call", ("name", "reversed")))
    return value is not None and is_sorted and frame.origin(value[2][0] if value[2] else None) == from_pytest("items")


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


def pytest_call(frame: Frame, owner: Origin, method: str, call: Node) -> Action | None:
    """Calling a method of one of pytest's objects."""
    first = frame.text(call[2][0]) if call[2] else "*"
    if method in ("add_marker", "applymarker") or (owner.parts[1:] == ("own_markers",) and method == "append"):
        return marking(frame, call)
    if method in words.MUTATORS:
        return store(frame, owner, "[]", None, method)
    if method in ("addoption", "addini"):
        return Action("option", f"declares {first}", subject=first)
    if method == "addinivalue_line":
        if first == "filterwarnings" and call[2][1:]:
            return warning_filter(frame.text(call[2][1]))
        return None if first == "markers" else Action("steer", f"adds to the setting {first}")
    if method == "parametrize":
        return Action("steer", "parametrizes tests", subject=first)
    if method == "force_result":
        return Action("outcome", "overrides the result of a hook")
    if method == "register" and owner.parts == ("pluginmanager",):
        return Action("steer", "registers a plugin")
    is_hook_call = method.startswith("pytest_") and method not in ("pytest_deselected", "pytest_warning_recorded")
    return Action("steer", f"calls {owner.name}.{method}()") if method in words.STEERING or is_hook_call else None


def marking(frame: Frame, call: Node) -> Action:
    mark = frame.expanded(keyword(call, "marker", 0) or NONE)
    names = spelled(frame.lookups.module(frame.path), callee(mark)).split(".")
    name = mark[1] if mark[0] == "str" else names[-1] if names[-2:-1] == ["mark"] else None
    if name in ("skip", "xfail"):
        return Action("drop", f"marks tests {name}", subject=name)
    if name is None or name in words.ACTIVE_MARKS:
        return Action("steer", f"marks tests {name}" if name else "adds a mark to tests", subject=name or "")
    return Action("mark", f"marks tests {name}", subject=name)


def warning_filter(action: str) -> Action:
    if action.startswith("error"):
        return Action("check", "turns warnings into errors")
    return Action("warnings", "silences warnings")


def library_call(frame: Frame, name: str, call: Node) -> Action | None:
    """Calling, or raising, something from outside the repository."""
    if name in words.SKIPS:
        condition = ("within", call) if name.endswith("importorskip") else None
        return Action("drop", "skips tests", condition=condition)
    if name in words.EXITS:
        status = keyword(call, "returncode", 1) if "pytest" in name else keyword(call, "status", 0)
        fails = status is None if "pytest" in name else status is not None and status[0] in ("int", "str", "fstring")
        if fails and (status is None or not is_success(status)):
            return Action("check", "fails the run")
        return Action("exit", f"ends the run through {name.removeprefix('builtins.')}", subject=name)
    if name == "pytest.fail":
        return Action("check", "fails a test")
    if name in ("warnings.simplefilter", "warnings.filterwarnings", "warnings.resetwarnings"):
        return warning_filter(frame.text(keyword(call, "action", 0) or NONE))
    if name.startswith("hypothesis.") and name.endswith(("register_profile", "load_profile")):
        return Action("profile", "sets a Hypothesis profile", name.rpartition(".")[2], condition=frame.expanded(call))
    if name == "random.shuffle" and call[2] and frame.origin(call[2][0]) == from_pytest("items"):
        return Action("steer", "reorders the tests")
    if name.startswith(words.INTERFERING):
        return Action("patch", f"calls {name.removeprefix('builtins.')}", subject=name)
    return None


def writing(frame: Frame, call: Node) -> Action | None:
    name = call[1][-1]
    if name not in words.WRITERS:
        return None
    if name == "open":
        mode = keyword(call, "mode", 1 if call[1][0] == "name" else 0)
        if mode is None or not set("wax+") & set(frame.text(mode)):
            return None
    elif not name.startswith(("write_", "unlink", "rename")):
        called = frame.origin(call[1])
        if called is None or not called.name.startswith(("os.", "shutil.", "subprocess.")) or "environ" in called.name:
            return None
    return Action("write", "may rewrite a tracked file")


def patching(frame: Frame, call: Node) -> Action | None:
    """`setattr` and its kin, plain or through monkeypatch and mock."""
    name, args = (dotted(call[1]) or (call[1][-1],)), call[2]
    called = frame.origin(call[1])
    is_mock = "patch" in name[-2:] or (called is not None and "mock.patch" in called.name)
    is_mock = is_mock and name[-1] not in words.PATCHERS and (called is None or called.symbol is None)
    if not args:
        return None
    if name[-1] in ("setenv", "delenv"):
        return store(frame, Origin("library", ("os", "environ")), frame.text(args[0]), None)
    if name[-1] == "syspath_prepend":
        return Action("path", "changes sys.path")
    if name[-1] not in words.PATCHERS and not is_mock:
        return None
    if args[0][0] == "str":
        owner, _, key = args[0][1].rpartition(".")
        return (
            store(frame, frame.imported(owner), key, None)
            if all(map(str.isidentifier, args[0][1].split("."))) and owner
            else None
        )
    key = frame.text(args[1]) if args[1:] else "*"
    return store(frame, frame.origin(args[0]), key, args[2] if args[2:] else None, "del" if "del" in name[-1] else "=")
