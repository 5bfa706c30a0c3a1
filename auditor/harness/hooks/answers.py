"""What a hook does to a run by returning a value, or by wrapping pytest's own work."""

from auditor.collect.lookups import callee
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.flow import Step, decorators_of
from auditor.harness.hooks.origins import Frame, from_pytest
from auditor.syntax.nodes import FALSE, NONE, Node, walk

_RUNS_THE_TEST = ("obj", "function", "runtestprotocol", "pytest_runtest_protocol", "perform_collect")


def hook_name(name: str, function: Node) -> str:
    """The hook that a function implements, which its decorator may say is not its own name."""
    given = (node[2] for node in walk(decorators_of(function)) if node[:2] == ("kw", "specname"))
    return next((each[1] for each in given if each[0] == "str"), name)


def answer(frame: Frame, hook: str, step: Step) -> Action | None:
    """A `return` in the hook's own body."""
    value = step.node[1]
    if hook == "pytest_report_teststatus" and ("str", "passed") in walk(value):
        is_for_passes = any(node[-1] == "passed" for node in walk(step.conditions))
        return None if is_for_passes else Action("steer", "counts tests as passed in the summary")
    if value == NONE or hook in words.REPORTING_HOOKS or frame.origin(value) == from_pytest("outcome"):
        return None
    if hook == "pytest_ignore_collect":
        return None if value == FALSE else Action("drop", "keeps paths from being collected", condition=value)
    nodes = list(walk(frame.body.nodes))
    does_the_work = any(node[0] == "yield" or (node[0] != "str" and node[-1] in _RUNS_THE_TEST) for node in nodes)
    if hook in words.SKIPPED_WORK and value[0] in ("const", "int") and not does_the_work:
        return Action("drop", f"returns a result, so pytest does not {words.SKIPPED_WORK[hook]}")
    return Action("steer", "returns its own result in place of pytest's")


def swallowing(frame: Frame, node: Node) -> Action | None:
    """A `try`, or a `with` item, that keeps the exception from a wrapper's `yield` to itself."""
    if node[0] == "try":
        returns_anyway = any(each[0] == "return" for each in walk(node[4]))
        guarded, catches = node[1], returns_anyway or not all(map(_raises_again, node[2]))
    else:
        guarded, catches = frame.body.nodes, callee(node[1])[-1] == "suppress"
    is_wrapper = catches and any(each[0] == "yield" for each in walk(guarded))
    return Action("outcome", "swallows failures") if is_wrapper else None


def _raises_again(handler: Node) -> bool:
    return bool(handler[3]) and handler[3][-1][:2] in (("raise", None), ("raise", ("name", handler[2])))
