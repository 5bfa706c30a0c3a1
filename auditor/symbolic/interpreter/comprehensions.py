"""Comprehensions and generator expressions, unrolled as far as their iterables are known."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.assignment import assign
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.budget import size_limiter
from auditor.symbolic.interpreter.conditions import condition
from auditor.symbolic.interpreter.containers import guards_of, turns
from auditor.symbolic.interpreter.values import Frame, Pending, Value
from auditor.symbolic.logic import truth
from auditor.symbolic.normalise import folding, idioms
from auditor.symbolic.normalise.claims import LOOP_GUARDS
from auditor.symbolic.terms import ComprehensionTerm, Each, External, ListTerm, Over, PairTerm, StarredTerm, Term, When
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Comprehension, ComprehensionKind, Expr, ForClause, Pair

Clauses = tuple[Over | When, ...]


class _Element(NamedTuple):
    term: Term
    clauses: Clauses  # the loops and conditions around it that could not be worked out


def evaluate_comprehension(interpreter: BaseInterpreter, node: Comprehension, frame: Frame) -> Value:
    if node.kind == "generator":
        return Pending("generator", lambda on_yield: _build(interpreter, node, "list", frame))
    return _build(interpreter, node, node.kind, frame)


def evaluate_pair(interpreter: BaseInterpreter, node: Pair, frame: Frame) -> PairTerm:
    key = None if node.key is None else interpreter.term(node.key, frame)
    return PairTerm(key, interpreter.term(node.value, frame))


def _build(interpreter: BaseInterpreter, node: Comprehension, kind: ComprehensionKind, frame: Frame) -> Value:
    inner = Frame(frame.owner, frame, len(interpreter.trace.stack.blocks), frame.site)
    limit_size = size_limiter()
    elements = []
    for element in _elements(interpreter, node.element, node.clauses, inner, unknown=()):
        for term in (element.term, *[clause.term for clause in element.clauses]):
            limit_size(term)
        elements.append(element)

    if not any(element.clauses for element in elements):
        return interpreter.from_term(folding.container(kind, [element.term for element in elements]))
    if node.kind in ("list", "set") and (source := _copied_source(elements)):
        return interpreter.call(External(kind), [source], {})
    parts = [ComprehensionTerm(kind, element.term, element.clauses) for element in elements]
    return parts[0] if len(parts) == 1 else ListTerm(tuple(map(StarredTerm, parts)))


def _copied_source(elements: list[_Element]) -> Term | None:
    """`xs` for `[x for x in xs]`."""
    match elements:
        case [_Element(term=Each(iterable=iterable), clauses=(Over(term=source),))] if expand(iterable) == source:
            return source
    return None


def _elements(
    interpreter: BaseInterpreter, element: Expr | Pair, clauses: tuple[ForClause, ...], frame: Frame, unknown: Clauses
) -> Iterator[_Element]:
    if not clauses:
        yield _evaluate_element(interpreter, element, frame, unknown)
        return
    clause, inner_clauses = clauses[0], clauses[1:]
    source = interpreter.value(idioms.without_keys(clause.iterable), frame)
    for turn in turns(interpreter, source, with_start=False):
        interpreter.budget.spend()
        assign(interpreter, clause.target, turn.item, frame)
        tests = [condition(interpreter, test, frame) for test in clause.conditions]
        if any(truth(test) is False for test in tests):
            continue
        loops = [Over(guard.term) for guard in guards_of(turn)]
        filters = [When(test) for test in tests if truth(test) is None]
        yield from _elements(interpreter, element, inner_clauses, frame, (*unknown, *loops, *filters))


def _evaluate_element(interpreter: BaseInterpreter, element: Expr | Pair, frame: Frame, unknown: Clauses) -> _Element:
    guards = [Guard(LOOP_GUARDS[type(clause)], clause.term) for clause in unknown]
    with interpreter.trace.under(*guards):
        if isinstance(element, Pair):
            return _Element(evaluate_pair(interpreter, element, frame), unknown)
        return _Element(interpreter.term(element, frame), unknown)
