"""The effect of each kind of statement. Loops, `with` and `try` have modules of their own."""

from collections.abc import Callable

from auditor.symbolic.interpreter import checking, containers, loops, names
from auditor.symbolic.interpreter.assignment import assign
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.conditions import branch, branch_condition, condition
from auditor.symbolic.interpreter.discarding import discard
from auditor.symbolic.interpreter.try_blocks import run_try
from auditor.symbolic.interpreter.values import DELETED, NO_DEFAULT, Cell, Closure, Flow, Frame, GuardedValue, Value
from auditor.symbolic.interpreter.with_blocks import run_with
from auditor.symbolic.logic import truth
from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import last_name
from auditor.symbolic.terms import AttributeTerm, BoolTerm, CallTerm, External, Matches, Term, Throws, Variable
from auditor.syntax import nodes
from auditor.syntax.import_targets import import_target
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE, TRUE, Node

_SKIPS = frozenset({"SkipTest", "Skipped", "SystemExit", "UnsatisfiedAssumption", "KeyboardInterrupt"})
_OUTCOMES = (External("pytest.skip.Exception"), External("pytest.xfail.Exception"))
_FAILURES = ("AssertionError", "failureException")
_IN_PLACE_METHODS = {"+": "extend", "|": "update"}
_THROWAWAY = (nodes.Name("_"),)
_SOME_TYPE = Variable("type")


def _expression(interpreter: BaseInterpreter, node: nodes.ExprStatement, frame: Frame) -> Flow:
    value = interpreter.value(node.value, frame)
    return discard(interpreter.trace, value) if isinstance(value, Node) else "next"


def _assign(interpreter: BaseInterpreter, node: nodes.Assign, frame: Frame) -> Flow:
    value = interpreter.value(node.value, frame)
    trace = interpreter.trace
    term = value if isinstance(value, Node) else None
    if term and node.targets == _THROWAWAY:
        discard(trace, term)
    if term and not interpreter.shallow:
        trace.reads.note(term, trace)
    for target in node.targets:
        assign(interpreter, target, value, frame)
        if term and (length := _required_length(target)) is not None:
            trace.check_length(term, length)
    return "next"


def _required_length(target: nodes.Expr) -> int | None:
    """2 for the target `a, b`."""
    if isinstance(target, nodes.Display) and nodes.Starred not in map(type, target.items):
        return len(target.items)
    return None


def _field(interpreter: BaseInterpreter, node: nodes.Field, frame: Frame) -> Flow:
    value = interpreter.value(node.value, frame) if node.value else NO_DEFAULT
    assign(interpreter, node.target, value, frame)
    return "next"


def _augmented_assign(interpreter: BaseInterpreter, node: nodes.AugAssign, frame: Frame) -> Flow:
    old, operand = interpreter.value(node.target, frame), interpreter.value(node.value, frame)
    if isinstance(old, Cell) and node.op in _IN_PLACE_METHODS:
        containers.call_method(interpreter, old, _IN_PLACE_METHODS[node.op], [operand], {})
    else:
        result = folding.binary(node.op, interpreter.to_term(old), interpreter.to_term(operand))
        assign(interpreter, node.target, result, frame)
    return "next"


def _type_alias(interpreter: BaseInterpreter, node: nodes.TypeAlias, frame: Frame) -> Flow:
    assign(interpreter, node.target, _SOME_TYPE, frame)
    return "next"


def _delete(interpreter: BaseInterpreter, node: nodes.Delete, frame: Frame) -> Flow:
    for target in node.targets:
        assign(interpreter, target, DELETED, frame)
    return "next"


def _assert(interpreter: BaseInterpreter, node: nodes.Assert, frame: Frame) -> Flow:
    claim = condition(interpreter, node.test, frame)
    checking.check(interpreter.trace, claim)
    return "raise" if truth(claim) is False and interpreter.trace.stack.blocks else "next"


def _return(interpreter: BaseInterpreter, node: nodes.Return, frame: Frame) -> Flow:
    reached_if = interpreter.trace.stack.condition_without_exceptions(frame.entry)
    value = interpreter.value(node.value, frame) if node.value else NONE
    frame.returns.append(GuardedValue(reached_if, value))
    interpreter.trace.exit_early(frame.entry, scope=frame)
    return "return"


def _raise(interpreter: BaseInterpreter, node: nodes.Raise, frame: Frame) -> Flow:
    if node.exception is None:
        return "raise"
    trace = interpreter.trace
    error = interpreter.term(node.exception, frame)
    kind = error.function if isinstance(error, CallTerm) else error
    reaches_pytest = not trace.stack.is_deferred  # Otherwise, something may be waiting to catch it.
    if reaches_pytest and (last_name(kind) in _SKIPS or kind in _OUTCOMES):
        trace.disable("skip")
        return "next"
    if reaches_pytest or last_name(kind) in _FAILURES:
        checking.fail(trace)
    else:
        has_arguments = isinstance(error, CallTerm) and (error.args or error.keywords)
        trace.step(Throws(error if has_arguments else kind), for_effect=True)
    return "raise"


def _import(interpreter: BaseInterpreter, node: nodes.Import | nodes.ImportFrom, frame: Frame) -> Flow:
    frame.names[node.bound_name] = names.imported(interpreter, frame.owner.path, import_target(node))
    return "next"


def _declare(interpreter: BaseInterpreter, node: nodes.Global | nodes.Nonlocal, frame: Frame) -> Flow:
    frame.outer.update(name.id for name in node.names)
    return "next"


def _define(interpreter: BaseInterpreter, node: nodes.FunctionDef | nodes.ClassDef, frame: Frame) -> Flow:
    value: Value = Closure(node, frame)
    frame.names[node.name] = value
    written = node.decorators
    if isinstance(node, nodes.ClassDef):
        written = interpreter.definitions.versions(node, frame).to_call.decorators
    decorators = [interpreter.value(decorator, frame) for decorator in written]
    for decorator in reversed(decorators):
        value = interpreter.call(decorator, [value], {})
    frame.names[node.name] = value
    return "next"


def _if(interpreter: BaseInterpreter, node: nodes.If, frame: Frame) -> Flow:
    test = branch_condition(interpreter, node.test, frame)
    if (known := truth(test)) is not None:
        return interpreter.run(node.body if known else node.otherwise, frame)
    return branch(
        interpreter,
        frame,
        test,
        then=lambda: interpreter.run(node.body, frame),
        otherwise=lambda: interpreter.run(node.otherwise, frame),
    )


def _match(interpreter: BaseInterpreter, node: nodes.Match, frame: Frame) -> Flow:
    return _try_cases(interpreter, interpreter.term(node.subject, frame), list(node.cases), frame)


def _try_cases(interpreter: BaseInterpreter, subject: Term, cases: list[nodes.MatchCase], frame: Frame) -> Flow:
    if not cases:
        return "next"
    case, *later = cases
    for part in walk(case.pattern):
        if isinstance(part, nodes.Capture):
            frame.names[part.name] = AttributeTerm(subject, part.name)
    test: Term = TRUE if _is_wildcard(case.pattern) else Matches(subject, case.pattern)
    if case.guard:
        test = BoolTerm("and", (test, condition(interpreter, case.guard, frame)))
    if test == TRUE:
        return interpreter.run(case.body, frame)
    return branch(
        interpreter,
        frame,
        test,
        then=lambda: interpreter.run(case.body, frame),
        otherwise=lambda: _try_cases(interpreter, subject, later, frame),
    )


def _is_wildcard(pattern: nodes.Pattern) -> bool:
    return pattern.kind == "as" and all(isinstance(part, nodes.Capture) for part in pattern.parts)


# Each takes the interpreter, a node of that type and a frame.
EXECUTORS: dict[type[Node], Callable[..., Flow]] = {
    nodes.ExprStatement: _expression,
    nodes.Assign: _assign,
    nodes.Field: _field,
    nodes.AugAssign: _augmented_assign,
    nodes.TypeAlias: _type_alias,
    nodes.Delete: _delete,
    nodes.Assert: _assert,
    nodes.Return: _return,
    nodes.Raise: _raise,
    nodes.Break: loops.run_break,
    nodes.Continue: loops.run_continue,
    nodes.Import: _import,
    nodes.ImportFrom: _import,
    nodes.Global: _declare,
    nodes.Nonlocal: _declare,
    nodes.FunctionDef: _define,
    nodes.ClassDef: _define,
    nodes.If: _if,
    nodes.For: loops.run_for,
    nodes.While: loops.run_while,
    nodes.Match: _match,
    nodes.With: run_with,
    nodes.Try: run_try,
}
