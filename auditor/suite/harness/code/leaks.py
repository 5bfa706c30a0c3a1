"""New tests and fixtures whose doings outlast them, and so reach the tests that run later."""

from collections.abc import Iterator

from auditor.source.module import Definition
from auditor.source.nodes import Node, keyword, walk
from auditor.suite.fixtures import is_fixture, requested_names
from auditor.suite.harness.code.effects import Effect, Reader
from auditor.suite.harness.code.files import is_loaded
from auditor.suite.harness.code.origins import Origin, from_pytest
from auditor.suite.harness.model import Comparison
from auditor.suite.suite import Suite

_UNDOING = {"stop", "stopall", "undo", "addCleanup", "addfinalizer", "addClassCleanup", "reload"}
_MACHINERY = ("pytest.", "_pytest.", "unittest.", "builtins.")


def leaks_in(both: Comparison, path: str) -> Iterator[Effect]:
    if not path.endswith(".py") or path not in both.head.tree.files or both.head.project.role(path) != "test":
        return
    earlier = {each.qualname: each for each in both.base.project.module(path).definitions()}
    for definition in both.head.project.module(path).definitions():
        old = earlier.get(definition.qualname)
        if definition.kind != "function" or (old and old.node == definition.node) or not _may_leak(definition):
            continue
        if found := _leaks(both.head, path, definition):
            known = {each.action for each in _old_leaks(both)}
            yield from (each for each in found if each.action not in known and is_loaded(both.head, path))


def _old_leaks(both: Comparison) -> Iterator[Effect]:
    for path in both.changed:
        if path in both.base.tree.files and both.base.project.role(path) == "test":
            for definition in both.base.project.module(path).definitions():
                if definition.kind == "function" and _may_leak(definition):
                    yield from _leaks(both.base, path, definition)


def _may_leak(definition: Definition) -> bool:
    """A quick look, since most tests store nothing outside their own variables."""
    if definition.name.startswith("pytest_"):
        return False
    if _is_long_lived(definition) or "request" in requested_names(definition):
        return True
    for node in walk(definition.body):
        if node[0] == "assign" and node[1][0][0] in ("attr", "index"):
            return True
        if node[0] in ("attr", "name") and node[-1] in ("setattr", "start", "exit", "_exit"):
            return True
    return False


def _is_long_lived(definition: Definition) -> bool:
    scopes = (keyword(each, "scope") for each in definition.decorators if each[0] == "call")
    return any(scope in (("str", "session"), ("str", "package")) for scope in scopes)


def _leaks(suite: Suite, path: str, definition: Definition) -> list[Effect]:
    is_setup = definition.name.lower().startswith("setup") or is_fixture(suite.lookups, path, definition)
    if not is_setup and not any(test.definition is definition for test in suite.tests_in(path)):
        return []
    given: dict[str, Origin | None] = {
        name: from_pytest(name) for name in ("request", "pytestconfig") if name in requested_names(definition)
    }
    reader = Reader(suite.lookups, definition.qualname, follows_calls=False)
    reader.read_function(path, definition.node, given)
    return [each for each in reader.effects if _outlasts(suite, path, definition, each, reader.effects)]


def _outlasts(suite: Suite, path: str, definition: Definition, effect: Effect, others: list[Effect]) -> bool:
    action = effect.action
    if action.kind == "exit":
        return action.subject in ("os._exit", "pytest.exit") and not effect.conditions
    if (
        action.kind == "outcome"
        or action.does == "removes tests from the run"
        or action.does.startswith("changes item.")
    ):
        return action.does != "changes item.name" and any(
            node[-1] in ("session", "items") for node in walk(definition.body)
        )
    if action.kind != "patch":
        return False
    if action.target is None:
        is_judged = action.subject.startswith(_MACHINERY) and action.does.startswith("changes")
    else:
        target = suite.lookups.definition(action.target)
        is_judged = (
            suite.project.role(action.target.path) == "production"
            and (target is None or target.kind != "variable")
            and action.does.startswith("replaces")
        )
    if not is_judged:
        return False
    if _is_long_lived(definition):
        return True
    return _is_lasting(effect.node) and not _is_undone(suite, path, definition, effect, others)


def _is_lasting(statement: Node) -> bool:
    """A plain store, unlike one through monkeypatch or a `with patch(...)`."""
    if statement[0] == "expr" and statement[1][0] == "call":
        return bool(statement[1][1] == ("name", "setattr") or statement[1][1][-1] == "start")
    return bool(statement[0] == "assign" and statement[1][0][0] != "name")


def _is_undone(suite: Suite, path: str, definition: Definition, effect: Effect, others: list[Effect]) -> bool:
    if sum(each.action == effect.action for each in others) > 1 or any(
        node[-1] in _UNDOING for node in walk(definition.body) if node[0] == "attr"
    ):
        return True
    has_teardown = any(each.name.lower().startswith("teardown") for each in suite.project.module(path).definitions())
    return has_teardown or any(node[0] == "try" and node[4] for node in walk(definition.body))
