"""What calling one of pytest's methods, or a library's function, does to a run."""

from auditor.collect.lookups import callee
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import REORDERING, Action, exit_status, is_success
from auditor.harness.hooks.conditions import DependsOn
from auditor.harness.hooks.namespace import Namespace
from auditor.harness.hooks.origins import Origin, from_pytest
from auditor.harness.hooks.stores import store
from auditor.harness.searches import argument_values
from auditor.models.containers import MUTATORS
from auditor.models.outcomes import EXITS, SKIPS
from auditor.models.patching import SETTERS
from auditor.models.resources import ENTERING
from auditor.project.values import spelled
from auditor.syntax.nodes import (
    Attribute,
    Call,
    ClassDef,
    DictDisplay,
    Expr,
    FString,
    FunctionDef,
    ListDisplay,
    Name,
    Starred,
    TupleDisplay,
    WithItem,
)
from auditor.syntax.queries import dotted, final_name, keyword, walk
from auditor.syntax.tree import NONE, Int, Str

_TESTS = [from_pytest(name) for name in ("items", "item", "session", "metafunc")]
_STARTERS = ("start", "__enter__", *ENTERING)
_READING = ("builtins.", "logging.", "collections.", "itertools.", "json.", "pprint.", "typing.", "inspect.")
_READING_METHODS = ("extend", "update", "format", "debug", "info")
_NOTIFYING_HOOKS = ("pytest_deselected", "pytest_warning_recorded")
_HANDING_OVER = Action("steer", "hands the tests to code that can't be read")


def pytest_call(names: Namespace, owner: Origin, function: Attribute, call: Call) -> Action | None:
    """Calling a method of one of pytest's objects."""
    method = function.name
    if method in ("add_marker", "applymarker") or (owner.parts[1:] == ("own_markers",) and method == "append"):
        return marking(names, call)
    if method in MUTATORS:
        is_move = method in ("pop", "remove") and _is_added_to(names, function.value)
        return store(names, owner, "[]", None, "insert" if is_move else method)
    first = _text_of_argument(names, call, 0)
    if method in ("addoption", "addini"):
        return Action("option", f"declares {first}", subject=first)
    if method == "addinivalue_line":
        if first == "filterwarnings" and len(call.args) > 1:
            return _warning_filter(_text_of_argument(names, call, 1))
        return None if first == "markers" else Action("steer", f"adds to the setting {first}")
    if method == "parametrize":
        return Action("rows", "parametrizes tests", subject=first)
    if method == "force_result":
        return Action("outcome", "overrides the result of a hook")
    if method == "register" and owner.parts == ("pluginmanager",):
        return Action("steer", "registers a plugin")
    if method in words.STEERING or (method.startswith("pytest_") and method not in _NOTIFYING_HOOKS):
        return Action("steer", f"calls {owner.name}.{method}()")
    return None


def _text_of_argument(names: Namespace, call: Call, position: int) -> str:
    return names.text(call.args[position]) if position < len(call.args) else "*"


def _is_added_to(names: Namespace, container: Expr) -> bool:
    adders = (Attribute(container, "insert"), Attribute(container, "append"))
    return any(node in adders for node in walk(names.body.nodes))


def marking(names: Namespace, call: Call) -> Action:
    name = _mark_name(names, names.expanded(keyword(call, "marker", 0) or NONE))
    if name is None:
        return Action("steer", "adds a mark to tests")
    if name in ("skip", "xfail"):
        return Action("skip", f"marks tests {name}", mark=name)
    return Action("steer" if name in words.ACTIVE_MARKS else "label", f"marks tests {name}", mark=name)


def _mark_name(names: Namespace, mark: Expr) -> str | None:
    if isinstance(mark, Str):
        return mark.value
    match spelled(names.lookups.module(names.path), callee(mark)).split("."):
        case [*_, "mark", name]:
            return name
    return None


def _warning_filter(entry: str) -> Action:
    if entry.startswith("error"):
        return Action("check", "turns warnings into errors", subject="warnings")
    return Action("warnings", "silences warnings", subject="warnings", entry=entry)


def _filter_entry(names: Namespace, call: Call) -> str:
    """A call of one of the `warnings` functions, as the setting `filterwarnings` would spell it."""
    parameters = ["action"]
    if final_name(call.function) == "filterwarnings":
        parameters += ["message", "category", "module"]
    texts = []
    for position, parameter in enumerate(parameters):
        value = names.expanded(keyword(call, parameter, position) or Str(""))
        texts.append(value.value if isinstance(value, Str) else ".".join(dotted(value) or "*"))
    return ":".join(texts)


def library_call(names: Namespace, name: str, call: Call) -> Action | None:
    """Calling, or raising, something from outside the repository."""
    if name in SKIPS:
        return Action("skip", "skips tests", condition=DependsOn(call) if name.endswith("importorskip") else None)
    if name in EXITS:
        if _exits_with_failure(name, call):
            return Action("check", "fails the run")
        return Action("exit", f"ends the run through {name.removeprefix('builtins.')}", subject=name)
    if name == "pytest.fail":
        return Action("check", "fails a test")
    if name in ("warnings.simplefilter", "warnings.filterwarnings", "warnings.resetwarnings"):
        return _warning_filter(_filter_entry(names, call))
    if name.startswith("hypothesis.") and name.endswith(("register_profile", "load_profile")):
        _, _, method = name.rpartition(".")
        return Action("profile", "sets a Hypothesis profile", subject=method, condition=names.expanded(call))
    if name == "random.shuffle" and call.args and names.origin(call.args[0]) == from_pytest("items"):
        return REORDERING
    if name.startswith(words.INTERFERING):
        return Action("alter", f"calls {name.removeprefix('builtins.')}", subject=name)
    return None


def _exits_with_failure(name: str, call: Call) -> bool:
    status = exit_status(name, call)
    if "pytest" in name:
        return status is None  # `pytest.exit` then reports an interruption.
    return isinstance(status, (Int, Str, FString)) and not is_success(status)


def writing(names: Namespace, call: Call) -> Action | None:
    return Action("write", "may rewrite a tracked file") if _may_write(names, call) else None


def _may_write(names: Namespace, call: Call) -> bool:
    name = final_name(call.function)
    if name not in words.WRITERS:
        return False
    if name == "open":
        mode = keyword(call, "mode", 1 if isinstance(call.function, Name) else 0)
        return mode is not None and not set("wax+").isdisjoint(names.text(mode))
    if name.startswith(("write_", "unlink", "rename")):
        return True
    called = names.origin(call.function)
    if called is None or "environ" in called.name:
        return False
    return called.name.startswith(("os.", "shutil.", "subprocess."))


def patching(names: Namespace, call: Call) -> Action | None:
    """`setattr` and the like, called directly or through monkeypatch or mock."""
    if not call.args:
        return None
    name = final_name(call.function)
    target, *others = call.args
    if name in ("setenv", "delenv"):
        return store(names, Origin("library", ("os", "environ")), names.text(target), None)
    if name == "syspath_prepend":
        return Action("path", "changes sys.path")
    if name not in SETTERS and not (_is_mock_patch(names, call.function) and _is_started(names, call)):
        return None
    if isinstance(target, Str):
        owner, _, key = target.value.rpartition(".")
        if owner and all(part.isidentifier() for part in target.value.split(".")):
            return store(names, names.imported(owner), key, None)
        return None
    value = others[1] if len(others) > 1 else None
    return store(names, names.origin(target), _text_of_argument(names, call, 1), value, "del" if "del" in name else "=")


def _is_mock_patch(names: Namespace, function: Expr) -> bool:
    called = names.origin(function)
    if called and called.symbol:
        return False
    spelling = dotted(function) or (final_name(function),)
    return "patch" in spelling[-2:] or (called is not None and "mock.patch" in called.name)


def _is_started(names: Namespace, patch: Call) -> bool:
    """Whether a mock's patch is put in force here. As a decorator, it lasts only for one test."""
    statements = tuple(node for node in names.body.nodes if not isinstance(node, (FunctionDef, ClassDef)))
    for node in walk(statements):
        if isinstance(node, WithItem) and node.manager == patch:
            return True
        if isinstance(node, Attribute) and node.name in _STARTERS:
            return True
    return False


def handing_over(names: Namespace, called: Origin | None, call: Call) -> Action | None:
    """Giving the tests to code that can't be read. A logger may be given one test, but has no use for them all."""
    given = [names.origin(value) for value in argument_values(call)]
    if called is None:
        is_handed = from_pytest("items") in given and final_name(call.function) not in _READING_METHODS
    else:
        is_handed = not called.name.startswith(_READING) and any(origin in _TESTS for origin in given)
    return _HANDING_OVER if is_handed else None


def boxing(names: Namespace, value: Expr) -> Action | None:
    """Putting the list of tests in a container, out of which it can't be followed."""
    if isinstance(value, DictDisplay):
        contents = [pair.value for pair in value.pairs]
    elif isinstance(value, (ListDisplay, TupleDisplay)):
        contents = [item for item in value.items if not isinstance(item, Starred)]
    else:
        return None
    return _HANDING_OVER if from_pytest("items") in map(names.origin, contents) else None
