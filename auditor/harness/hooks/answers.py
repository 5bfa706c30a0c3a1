"""What a hook does to a run by returning a value, or by wrapping pytest's own work."""

from auditor.collect.lookups import callee
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.namespace import Namespace
from auditor.harness.hooks.origins import from_pytest
from auditor.harness.searches import identifiers_in, imported_in, mentions, strings_in
from auditor.project.flow_conditions import Condition
from auditor.syntax.nodes import Expr, FunctionDef, Handler, Keyword, Name, Raise, Return, Try, WithItem, Yield
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import FALSE, NONE, Int, Node, Singleton, Str, Tree

_RUNS_THE_TEST = frozenset({"obj", "function", "runtestprotocol", "pytest_runtest_protocol", "perform_collect"})
_SWALLOWING = Action("outcome", "swallows failures")


def hook_name(name: str, function: FunctionDef) -> str:
    """The hook that a function implements. Its decorator may name another than the function's own `name`."""
    for node in walk(function.decorators):
        match node:
            case Keyword(name="specname", value=Str(value=specified)):
                return specified
    return name


def returning(names: Namespace, hook: str, value: Expr, conditions: tuple[Condition, ...]) -> Action | None:
    """A `return` in the hook's own body."""
    if hook == "pytest_report_teststatus" and "passed" in strings_in(value):
        if mentions(conditions, "passed"):
            return None
        return Action("steer", "counts tests as passed in the summary")
    if value == NONE or hook in words.REPORTING_HOOKS or names.origin(value) == from_pytest("outcome"):
        return None
    if hook == "pytest_ignore_collect":
        if value == FALSE:
            return None
        return Action("drop", "keeps paths from being collected", condition=value)
    if hook in words.SKIPPED_WORK and isinstance(value, (Singleton, Int)) and not _does_the_work(names.body.nodes):
        return Action("drop", f"returns a result, so pytest does not {words.SKIPPED_WORK[hook]}")
    return Action("steer", "returns its own result in place of pytest's")


def _does_the_work(body: Tree) -> bool:
    """Whether a hook collects or runs the tests itself, or yields to let pytest do so."""
    return _contains(body, Yield) or not _RUNS_THE_TEST.isdisjoint(identifiers_in(body) | imported_in(body))


def catching(statement: Try) -> Action | None:
    """A `try` that keeps the exception from a wrapper's `yield` to itself."""
    catches = _contains(statement.final, Return) or not all(map(_raises_again, statement.handlers))
    return _SWALLOWING if catches and _contains(statement.body, Yield) else None


def suppressing(names: Namespace, item: WithItem) -> Action | None:
    """`with suppress(...)` in a wrapper."""
    suppresses = final_name(callee(item.manager)) == "suppress"
    return _SWALLOWING if suppresses and _contains(names.body.nodes, Yield) else None


def _raises_again(handler: Handler) -> bool:
    match handler.body:
        case (*_, Raise(exception=None)):
            return True
        case (*_, Raise(exception=Name(id=raised))):
            return raised == handler.name
    return False


def _contains(tree: Tree, kind: type[Node]) -> bool:
    return any(type(node) is kind for node in walk(tree))
