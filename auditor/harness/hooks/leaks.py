"""New code in tests and fixtures that meddles with pytest's objects, or outlasts its test and so reaches others."""

from collections.abc import Iterator

from auditor.collect.fixtures import is_fixture, requested_names
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.files import is_loaded
from auditor.harness.hooks.origins import from_pytest
from auditor.harness.hooks.reader import EffectReader
from auditor.harness.hooks.vocabulary import word_set
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Assign, Attribute, Call, ExprStatement, FunctionDef, Name, Subscript, Try
from auditor.syntax.queries import final_name, keyword, walk
from auditor.syntax.tree import Node, Str

_LASTING = word_set("setattr start exit _exit session request")
_UNDOING = word_set("stop stopall undo addCleanup addfinalizer addClassCleanup reload")
_PYTEST_FIXTURES = word_set("request pytestconfig doctest_namespace")
_MACHINERY = ("pytest.", "_pytest.", "unittest.", "builtins.")


def new_leaks(both: Comparison) -> list[Effect]:
    found = [effect for path in both.test_code for effect in _edited_leaks(both.head, both.base, path)]
    if not found:
        return []
    old_code = (path for path in both.changed if path in both.base.tree.files and path.endswith(".py"))
    known = {_identity(effect) for path in old_code for effect in _edited_leaks(both.base, both.head, path)}
    return [effect for effect in found if _identity(effect) not in known and is_loaded(both.head, effect.home)]


def _identity(effect: Effect) -> str | Action:
    """An old test that already leaked may be edited freely, but not what a fixture tells pytest."""
    return effect.slice.digest if effect.action.kind == "steer" else effect.action


def _edited_leaks(suite: Suite, other: Suite, path: str) -> Iterator[Effect]:
    """From the functions of a file that differ in the `other` suite."""
    counterparts = {each.qualname: each.node for each in other.project.module(path).definitions()}
    for definition in suite.project.module(path).definitions():
        if definition.function and counterparts.get(definition.qualname) != definition.function:
            yield from _leaks(suite, path, definition, definition.function)


def _leaks(suite: Suite, path: str, definition: Definition, function: FunctionDef) -> list[Effect]:
    nodes = list(walk(definition.body))
    mentioned = set(map(final_name, nodes))
    is_long_lived = _is_long_lived(function)
    may_leak = is_long_lived or not _LASTING.isdisjoint(mentioned) or any(map(_stores_in_object, nodes))
    if not may_leak or not _is_run_by_pytest(suite, path, definition):
        return []
    reader = EffectReader(suite.lookups, path, definition.qualname, enters_helpers=False)
    fixtures = _PYTEST_FIXTURES.intersection(requested_names(definition))
    reader.read_function(Symbol(path, definition.qualname), function, {name: from_pytest(name) for name in fixtures})
    actions = [effect.action for effect in reader.effects]
    cleans_up = not _UNDOING.isdisjoint(mentioned) or any(map(_has_finally, nodes)) or _has_teardown(suite, path)

    def outlasts(effect: Effect) -> bool:
        action = effect.action
        if action.kind == "exit":
            return action.subject in ("os._exit", "pytest.exit") and not effect.conditions
        if action.kind in ("drop", "outcome", "steer"):
            return "session" in mentioned or (action.kind == "steer" and bool(action.subject))
        is_undone = cleans_up or actions.count(action) > 1 or not _is_plain_store(effect.node)
        return _replaces_code(suite, action) and (is_long_lived or not is_undone)

    return list(filter(outlasts, reader.effects))


def _is_long_lived(fixture: FunctionDef) -> bool:
    scopes = (keyword(each, "scope") for each in fixture.decorators if isinstance(each, Call))
    return any(scope in (Str("session"), Str("package")) for scope in scopes)


def _is_run_by_pytest(suite: Suite, path: str, definition: Definition) -> bool:
    is_setup = definition.name.lower().startswith("setup") or is_fixture(suite.lookups, path, definition)
    return is_setup or any(test.definition is definition for test in suite.tests_in(path))


def _has_finally(node: Node) -> bool:
    return type(node) is Try and bool(node.final)


def _has_teardown(suite: Suite, path: str) -> bool:
    return any(each.name.lower().startswith("teardown") for each in suite.project.module(path).definitions())


def _replaces_code(suite: Suite, action: Action) -> bool:
    """The repository's functions, or the test machinery. Tests often set a module's variables and leave them."""
    if action.kind != "replace":
        return False
    if action.target is None:
        return action.subject.startswith(_MACHINERY)
    return suite.project.kind(action.target) != "variable"


def _stores_in_object(node: Node) -> bool:
    return type(node) is Assign and isinstance(node.targets[0], (Attribute, Subscript))


def _is_plain_store(statement: Node) -> bool:
    """Whether nothing undoes it, as monkeypatch or a `with patch(...)` would."""
    match statement:
        case ExprStatement(value=Call(function=Name(id="setattr") | Attribute(name="start"))):
            return True
    return _stores_in_object(statement)
