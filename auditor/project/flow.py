"""A body as a flat list of steps, each with the conditions under which it runs."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.project.flow_conditions import Condition, InCase, InHandler, is_unreachable
from auditor.syntax.dead_code import JUMPS
from auditor.syntax.nodes import (
    Block,
    BoolOp,
    Call,
    Expr,
    For,
    If,
    Keyword,
    Lambda,
    Match,
    PackedBody,
    Statement,
    Try,
    UnaryOp,
    While,
    With,
    WithItem,
)
from auditor.syntax.tree import SCALARS, Node, Tree, canonical, fields


class BranchTest(Node, frozen=True, tag="test"):
    """The header of an `if` or a `while`."""

    test: Expr


class LoopHeader(Node, frozen=True, tag="for"):
    target: Expr
    iterable: Expr


class CallArguments(Node, frozen=True):
    """Stands for a statement while a function that it calls is read: only the arguments bear on that function."""

    values: tuple[Expr | Keyword, ...]

    def canonical(self) -> tuple[object, ...]:
        return ("expr", ("tuple", canonical(self.values)))


StepNode = Statement | BranchTest | LoopHeader | WithItem | CallArguments


class FlowStep(NamedTuple):
    """A simple statement, a definition, or the header of a block. A `try` is its own header."""

    node: StepNode
    conditions: tuple[Condition, ...]
    statement: Statement | None  # the whole statement that it is part of; a lambda has none


def steps_of(body: Block, conditions: tuple[Condition, ...] = ()) -> Iterator[FlowStep]:
    if conditions and is_unreachable(conditions):
        return
    for statement in body:
        if isinstance(statement, (If, While, For, With, Try, Match)):
            yield from _steps_of_compound(statement, conditions)
        else:
            yield FlowStep(statement, conditions, statement)
        if isinstance(statement, JUMPS):
            return
        if isinstance(statement, If):
            conditions += _needed_to_pass(statement.test, statement.body)
            conditions += _needed_to_pass(_negated(statement.test), statement.otherwise)


def _steps_of_compound(
    statement: If | While | For | With | Try | Match, conditions: tuple[Condition, ...]
) -> Iterator[FlowStep]:
    match statement:
        case If(test=test) | While(test=test):
            yield FlowStep(BranchTest(test), conditions, statement)
            yield from steps_of(statement.body, (*conditions, test))
            yield from steps_of(statement.otherwise, (*conditions, _negated(test)))
        case For(iterable=iterable):
            yield FlowStep(LoopHeader(statement.target, iterable), conditions, statement)
            yield from steps_of(statement.body, (*conditions, iterable))
            yield from steps_of(statement.otherwise, conditions)
        case With():
            for item in statement.items:
                yield FlowStep(item, conditions, statement)
            yield from steps_of(statement.body, conditions)
        case Try():
            yield FlowStep(statement, conditions, statement)
            yield from steps_of(statement.body + statement.otherwise, conditions)
            for handler in statement.handlers:
                yield from steps_of(handler.body, (*conditions, InHandler(handler.types, statement.body)))
            yield from steps_of(statement.final, conditions)
        case Match():
            for case in statement.cases:
                yield from steps_of(case.body, (*conditions, InCase(statement.subject, case.pattern, case.guard)))


def _negated(test: Expr) -> Expr:
    return UnaryOp("not", test)


def _needed_to_pass(test: Expr, branch: Block) -> tuple[Expr, ...]:
    """What must hold for the code after `if test: branch` to run, given that the branch may jump away."""
    if branch and isinstance(branch[-1], JUMPS):
        return (_negated(test),)
    return tuple(
        BoolOp("or", (_negated(test), needed))
        for inner in branch
        if isinstance(inner, If)
        for needed in _needed_to_pass(inner.test, inner.body)
    )


def calls_in(tree: Tree) -> Iterator[Call]:
    """The calls made by evaluating a statement or expression, which leaves out those in lambdas."""
    stack: list[object] = [tree]
    while stack:
        item = stack.pop()
        if type(item) is tuple:
            stack += item
        elif type(item) not in _NOT_EVALUATED and isinstance(item, Node):
            if type(item) is Call:
                yield item
            stack += fields(item)


_NOT_EVALUATED = SCALARS | {Lambda, PackedBody}
