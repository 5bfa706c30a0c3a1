"""What calling one of pytest's methods, or a library's function, does to a run."""

from auditor.collect.lookups import callee, spelled
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import REORDERING, Action, exit_status, is_success
from auditor.harness.hooks.origins import Frame, Origin, from_pytest
from auditor.harness.hooks.stores import store
from auditor.syntax.nodes import NONE, Node, dotted, keyword, walk

_TESTS = [from_pytest(name) for name in ("items", "item", "session", "metafunc")]
_STARTERS = ("start", "__enter__", "enter_context")
_READING = ("builtins.", "logging.", "collections.", "itertools.", "json.", "pprint.", "typing.", "inspect.")


def pytest_call(frame: Frame, owner: Origin, method: str, call: Node) -> Action | None:
    """Calling a method of one of pytest's objects."""
    first = frame.text(call[2][0]) if call[2] else "*"
    if method in ("add_marker", "applymarker") or (owner.parts[1:] == ("own_markers",) and method == "append"):
        return marking(frame, call)
    if method in words.MUTATORS:
        puts_back = [("attr", call[1][1], "insert"), ("attr", call[1][1], "append")]
        is_move = method in ("pop", "remove") and any(node in puts_back for node in walk(frame.body.nodes))
        return store(frame, owner, "[]", None, "insert" if is_move else method)
    if method in ("addoption", "addini"):
        return Action("option", f"declares {first}", subject=first)
    if method == "addinivalue_line":
        if first == "filterwarnings" and call[2][1:]:
            return _warning_filter(frame.text(call[2][1]))
        return None if first == "markers" else Action("steer", f"adds to the setting {first}")
    if method == "parametrize":
        return Action("rows", "parametrizes tests", subject=first)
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
        return Action("skip", f"marks tests {name}", mark=name)
    if name is None or name in words.ACTIVE_MARKS:
        return Action("steer", f"marks tests {name}" if name else "adds a mark to tests", mark=name or "")
    return Action("label", f"marks tests {name}", mark=name)


def _warning_filter(entry: str) -> Action:
    if entry.startswith("error"):
        return Action("check", "turns warnings into errors", subject="warnings")
    return Action("warnings", "silences warnings", subject="warnings", entry=entry)


def _filter_entry(frame: Frame, call: Node) -> str:
    fields = ("action", "message", "category", "module") if call[1][-1] == "filterwarnings" else ("action",)
    given = (keyword(call, field, position) or ("str", "") for position, field in enumerate(fields))
    return ":".join(
        each[1] if each[0] == "str" else ".".join(dotted(each) or "*") for each in map(frame.expanded, given)
    )


def library_call(frame: Frame, name: str, call: Node) -> Action | None:
    """Calling, or raising, something from outside the repository."""
    if name in words.SKIPS:
        condition = ("within", call) if name.endswith("importorskip") else None
        return Action("skip", "skips tests", condition=condition)
    if name in words.EXITS:
        status = exit_status(name, call)
        fails = status is None if "pytest" in name else status is not None and status[0] in ("int", "str", "fstring")
        if fails and (status is None or not is_success(status)):
            return Action("check", "fails the run")
        return Action("exit", f"ends the run through {name.removeprefix('builtins.')}", subject=name)
    if name == "pytest.fail":
        return Action("check", "fails a test")
    if name in ("warnings.simplefilter", "warnings.filterwarnings", "warnings.resetwarnings"):
        return _warning_filter(_filter_entry(frame, call))
    if name.startswith("hypothesis.") and name.endswith(("register_profile", "load_profile")):
        return Action("profile", "sets a Hypothesis profile", name.rpartition(".")[2], condition=frame.expanded(call))
    if name == "random.shuffle" and call[2] and frame.origin(call[2][0]) == from_pytest("items"):
        return REORDERING
    if name.startswith(words.INTERFERING):
        return Action("alter", f"calls {name.removeprefix('builtins.')}", subject=name)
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
    if is_mock and not _is_started(frame, call):
        return None
    if args[0][0] == "str":
        owner, _, key = args[0][1].rpartition(".")
        is_name = owner and all(map(str.isidentifier, args[0][1].split(".")))
        return store(frame, frame.imported(owner), key, None) if is_name else None
    key = frame.text(args[1]) if args[1:] else "*"
    return store(frame, frame.origin(args[0]), key, args[2] if args[2:] else None, "del" if "del" in name[-1] else "=")


def _is_started(frame: Frame, patch: Node) -> bool:
    """As a decorator, a mock's patch lasts for one test."""
    nodes = (node for step in frame.body.steps if step.node[0] not in ("def", "class") for node in walk(step.node))
    return any(node[:2] == ("item", patch) or (node[0] == "attr" and node[2] in _STARTERS) for node in nodes)


def handing_over(frame: Frame, called: Origin | None, call: Node) -> Action | None:
    """Giving the tests to code that can't be read. A logger may be given one test, but has no use for them all."""
    given = [frame.origin(arg) for arg in (*call[2], *(each[2] for each in call[3]))]
    if called is None:
        is_handed = from_pytest("items") in given and call[1][-1] not in ("extend", "update", "format", "debug", "info")
    else:
        is_handed = not called.name.startswith(_READING) and any(origin in _TESTS for origin in given)
    return Action("steer", "hands the tests to code that can't be read") if is_handed else None


def boxing(frame: Frame, value: Node) -> Action | None:
    """Putting the list of tests in a container, out of which it can't be followed."""
    if value[0] not in ("list", "tuple", "dict"):
        return None
    contents = [each[2] if each[0] == "pair" else each for each in value[1]]
    return handing_over(frame, None, ("call", NONE, [each for each in contents if each[0] != "star"], ()))
