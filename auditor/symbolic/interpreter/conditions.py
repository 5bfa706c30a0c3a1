"""Testing and comparing values, and following both ways out of a condition whose truth is unknown."""

import builtins
from collections.abc import Callable

from auditor.project.symbol import Symbol
from auditor.symbolic.condensing import condense
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.values import Flow, Frame, GuardedValue, Pending, Value, is_shared
from auditor.symbolic.logic import negate, truth
from auditor.symbolic.normalise import folding
from auditor.symbolic.queries import items
from auditor.symbolic.terms import CONTAINERS, Changed, CompareTerm, External, IfTerm, Ref, Term, UnaryTerm
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Expr
from auditor.syntax.tree import FALSE, NONE, TRUE, Singleton

_REFLEXIVE = ("==", "is", "<=", ">=")
_EQUALITIES = ("==", "!=", "is", "is not")
_MEMBERSHIPS = ("in", "not in")


def as_condition(interpreter: BaseInterpreter, value: Value) -> Term:
    """A value as a term to be tested for truth."""
    if type(value) is Pending:
        return TRUE  # never started, and always true
    term = interpreter.to_term(value)
    return Changed(term, NONE) if is_shared(value) else term


def condition(interpreter: BaseInterpreter, node: Expr, frame: Frame) -> Term:
    return as_condition(interpreter, interpreter.value(node, frame))


def branch_condition(interpreter: BaseInterpreter, node: Expr, frame: Frame) -> Term:
    """The condition of an `if`, about which more may be assumed than about an asserted one."""
    with interpreter.branching():
        return condition(interpreter, node, frame)


def compare(interpreter: BaseInterpreter, op: str, left: Value, right: Value) -> Term:
    if left is right and op in _REFLEXIVE:
        return TRUE
    left_term, right_term = interpreter.to_term(left), interpreter.to_term(right)
    if is_shared(left) or is_shared(right):
        if isinstance(left_term, CONTAINERS) and isinstance(right_term, CONTAINERS):
            # It mustn't be compared item by item, as if it still held what it started with.
            return CompareTerm(op, as_condition(interpreter, left), as_condition(interpreter, right))
        return CompareTerm(op, left_term, right_term)
    # Asserting that two names are one object checks the production code. Branching on it only picks a row.
    if interpreter.mode.is_branching and (answer := _compare_named_objects(interpreter, op, left_term, right_term)):
        return answer
    return folding.compare(op, left_term, right_term)


def _compare_named_objects(interpreter: BaseInterpreter, op: str, left: Term, right: Term) -> Singleton | None:
    if op not in _MEMBERSHIPS and op not in _EQUALITIES:
        return None
    options = items(right) if op in _MEMBERSHIPS else (right,)
    if options is None:
        return None
    unknown = [term for term in (left, *options) if truth(term) is None]
    if not unknown or not all(is_named_object(interpreter, term) for term in unknown):
        return None
    is_positive = op in ("in", "is", "==")
    return Singleton((left in options) == is_positive)


def is_named_object(interpreter: BaseInterpreter, term: Term) -> bool:
    """Whether a term is a class or function, which equals nothing but itself."""
    if isinstance(term, Ref):
        return interpreter.naming.kind(Symbol(term.path, term.qualname)) in ("class", "function")
    return isinstance(term, External) and isinstance(getattr(builtins, term.name, None), type)


def either(interpreter: BaseInterpreter, test: Term, then: Value, otherwise: Value) -> Value:
    """The value of `then if test else otherwise`."""
    if then is otherwise:
        return then
    if_true, if_false = interpreter.to_term(then), interpreter.to_term(otherwise)
    if isinstance(test, UnaryTerm) and test.op == "not":
        test, if_true, if_false = test.operand, if_false, if_true
    if if_true == TRUE and if_false == FALSE:
        return test
    if if_true == FALSE and if_false == TRUE:
        return negate(test)
    if if_true == if_false:
        return if_true
    return IfTerm(condense(test), condense(if_true), condense(if_false))


def first_of(interpreter: BaseInterpreter, outcomes: list[GuardedValue]) -> Value:
    """The first of some values whose condition holds, or else the last."""
    if not outcomes:
        return NONE
    *earlier, last = outcomes
    result = last.value
    for outcome in reversed(earlier):
        result = either(interpreter, outcome.condition, outcome.value, result)
    return result


def branch(
    interpreter: BaseInterpreter, frame: Frame, test: Term, then: Callable[[], Flow], otherwise: Callable[[], Flow]
) -> Flow:
    """Follow both arms, then join the names that they leave."""
    names_before = frame.names
    frame.names = dict(names_before)
    with interpreter.trace.under(Guard("if", test)):
        first_flow = then()
    first_names, frame.names = frame.names, names_before
    if first_flow == "raise":  # `if test: fail()` is a check, and no condition on what follows
        return otherwise()
    with interpreter.trace.under(Guard("if", negate(test))):
        second_flow = otherwise()

    if first_flow != "next":
        return "next" if second_flow == "next" else first_flow
    if second_flow != "next":
        frame.names = first_names
        return "next"
    for name, value in first_names.items():
        frame.names[name] = either(interpreter, test, value, frame.names[name]) if name in frame.names else value
    return "next"
