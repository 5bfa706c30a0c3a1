"""New code in tests and fixtures that meddles with pytest's objects, or outlasts its test and so reaches others."""

from collections.abc import Iterator

from auditor.collect.fixtures import is_fixture, requested_names
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.effects import Effect, Reader
from auditor.harness.hooks.files import is_loaded
from auditor.harness.hooks.origins import from_pytest
from auditor.harness.hooks.vocabulary import word_set
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Node, keyword, walk

_LASTING = word_set("setattr start exit _exit session request")
_UNDOING = word_set("stop stopall undo addCleanup addfinalizer addClassCleanup reload")
_MACHINERY = ("pytest.", "_pytest.", "unittest.", "builtins.")


def new_leaks(both: Comparison) -> list[Effect]:
    found = [effect for path in both.test_code for effect in _edited_leaks(both.head, both.base, path)]
    if not found:
        return []
    old_code = (path for path in both.changed if path in both.base.tree.files and path.endswith(".py"))
    known = {_identity(effect) for path in old_code for effect in _edited_leaks(both.base, both.head, path)}
    return [effect for effect in found if _identity(effect) not in known and is_loaded(both.head, effect.home)]


def _identity(effect: Effect) -> object:
    """An old test that already leaked may be edited freely, but not what a fixture tells pytest."""
    return effect.essence.digest if effect.action.kind == "steer" else effect.action


def _edited_leaks(suite: Suite, other: Suite, path: str) -> Iterator[Effect]:
    """From the functions of a file that differ in the `other` suite."""
    unchanged = {each.qualname: each.node for each in other.project.module(path).definitions()}
    for definition in suite.project.module(path).definitions():
        if definition.kind == "function" and unchanged.get(definition.qualname) != definition.node:
            yield from _leaks(suite, path, definition)


def _leaks(suite: Suite, path: str, definition: Definition) -> list[Effect]:
    nodes = list(walk(definition.body))
    mentions = {node[-1] for node in nodes if node[0] in ("attr", "name")}
    stores = any(node[0] == "assign" and node[1][0][0] in ("attr", "index") for node in nodes)
    is_long_lived = _is_long_lived(definition)
    if not (stores or is_long_lived or mentions & _LASTING) or not _is_run_by_pytest(suite, path, definition):
        return []
    reader = Reader(suite.lookups, path, definition.qualname, follows_calls=False)
    given = {"request", "pytestconfig", "doctest_namespace"}.intersection(requested_names(definition))
    reader.read_function(path, definition.node, {name: from_pytest(name) for name in given})
    actions = [effect.action for effect in reader.effects]
    cleans_up = bool(mentions & _UNDOING) or any(node[0] == "try" and node[4] for node in nodes)
    cleans_up |= any(each.name.lower().startswith("teardown") for each in suite.project.module(path).definitions())

    def outlasts(effect: Effect) -> bool:
        action = effect.action
        if action.kind == "exit":
            return action.subject in ("os._exit", "pytest.exit") and not effect.conditions
        if action.kind in ("drop", "outcome", "steer"):
            return "session" in mentions or (action.kind == "steer" and bool(action.subject))
        is_undone = cleans_up or actions.count(action) > 1 or not _is_plain_store(effect.node)
        return _replaces_code(suite, action) and (is_long_lived or not is_undone)

    return list(filter(outlasts, reader.effects))


def _is_long_lived(definition: Definition) -> bool:
    scopes = (keyword(each, "scope") for each in definition.decorators if each[0] == "call")
    return any(scope in (("str", "session"), ("str", "package")) for scope in scopes)


def _is_run_by_pytest(suite: Suite, path: str, definition: Definition) -> bool:
    is_setup = definition.name.lower().startswith("setup") or is_fixture(suite.lookups, path, definition)
    return is_setup or any(test.definition is definition for test in suite.tests_in(path))


def _replaces_code(suite: Suite, action: Action) -> bool:
    """The repository's functions, or the test machinery. Tests often set a module's variables and leave them."""
    if action.kind != "replace":
        return False
    if action.target is None:
        return action.subject.startswith(_MACHINERY)
    return suite.project.kind(action.target) != "variable"


def _is_plain_store(statement: Node) -> bool:
    """Unlike one through monkeypatch or a `with patch(...)`."""
    match statement:
        case ("expr", ("call", ("name", "setattr") | ("attr", _, "start"), *_)):
            return True
        case ("assign", (("attr" | "index", *_), *_), _):
            return True
    return False
