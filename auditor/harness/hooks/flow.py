"""A body as a flat list of steps, each with the conditions under which it runs."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from auditor.collect.lookups import Lookups
from auditor.harness.hooks.conditions import Condition, InCase, InHandler, is_unreachable
from auditor.harness.hooks.vocabulary import PER_TEST_DECORATORS
from auditor.models.containers import MUTATORS
from auditor.syntax.dead_code import JUMPS
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Block,
    BoolOp,
    Call,
    ClassDef,
    Delete,
    Expr,
    ExprStatement,
    Field,
    For,
    FunctionDef,
    If,
    Import,
    ImportFrom,
    Keyword,
    Lambda,
    Match,
    Name,
    PackedBody,
    Return,
    Statement,
    Subscript,
    Try,
    UnaryOp,
    While,
    With,
    WithItem,
)
from auditor.syntax.queries import body_of, bound_names, final_name
from auditor.syntax.tree import SCALARS, Node, Tree, canonical, fields

Function = FunctionDef | Lambda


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


class Body:
    """The steps of a function, class or module."""

    def __init__(self, path: str, steps: list[FlowStep], is_module: bool = False, qualname: str = "") -> None:
        self.path = path
        self.steps = steps
        self.is_module = is_module
        self.qualname = qualname  # of the innermost definition, at module or class level, that holds it

    @classmethod
    def of_module(cls, lookups: Lookups, path: str) -> Self:
        return cls(path, list(steps_of(lookups.module(path).body)), is_module=True)

    @property
    def nodes(self) -> tuple[StepNode, ...]:
        return tuple(step.node for step in self.steps)

    @cached_property
    def feeding(self) -> dict[str, list[FlowStep]]:
        """The steps that bind each variable or change its value in place."""
        found: dict[str, list[FlowStep]] = {}
        for step in self.steps:
            for name in _names_written(step.node):
                found.setdefault(name, []).append(step)
        return found


def _names_written(node: StepNode) -> list[str]:
    match node:
        case FunctionDef(name=name) | ClassDef(name=name) | ImportFrom(bound_name=name) | Import(bound_name=name):
            return [name]
        case Assign(targets=targets) | Delete(targets=targets):
            return [name for target in targets for name in _names_stored_in(target)]
        case LoopHeader() | Field() | AugAssign() | WithItem() if node.target:
            return list(bound_names(node.target))
        case ExprStatement(value=Call(function=Attribute(value=Name(id=name), name=method))) if method in MUTATORS:
            return [name]
    return []


def _names_stored_in(target: Expr) -> list[str]:
    if isinstance(target, Subscript) and isinstance(target.value, Name):
        return [target.value.id]
    return list(bound_names(target))


def parameters_of(function: Function) -> list[str]:
    return [parameter.name for parameter in function.parameters]


def steps_in(function: Function) -> list[FlowStep]:
    if isinstance(function, Lambda):
        return [FlowStep(Return(function.value), (), None)]
    return list(steps_of(body_of(function)))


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


@lru_cache(maxsize=4096)  # Decorators hold long tables, which outlive many changes to their file.
def header_calls(evaluated: tuple[Node, ...], decorators: tuple[Expr, ...]) -> list[Call]:
    """The calls that a `def` or `class` statement makes, except those that bear only on its own test."""
    calls = list(calls_in((evaluated, decorators)))
    calls += [Call(decorator, (), ()) for decorator in decorators if not isinstance(decorator, Call)]
    return [call for call in calls if final_name(call.function) not in PER_TEST_DECORATORS]
