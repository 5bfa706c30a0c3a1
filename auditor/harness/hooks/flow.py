"""The steps of a function, class or module, and the variables that they write."""

from functools import cached_property, lru_cache
from typing import Self

from auditor.collect.lookups import Lookups
from auditor.harness.hooks.vocabulary import PER_TEST_DECORATORS
from auditor.models.containers import MUTATORS
from auditor.project.flow import FlowStep, LoopHeader, StepNode, calls_in, steps_of
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Call,
    ClassDef,
    Delete,
    Expr,
    ExprStatement,
    Field,
    FunctionDef,
    Import,
    ImportFrom,
    Lambda,
    Name,
    Return,
    Subscript,
    WithItem,
)
from auditor.syntax.queries import body_of, bound_names, final_name
from auditor.syntax.tree import Node

Function = FunctionDef | Lambda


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


@lru_cache(maxsize=4096)  # Decorators hold long tables, which outlive many changes to their file.
def header_calls(evaluated: tuple[Node, ...], decorators: tuple[Expr, ...]) -> list[Call]:
    """The calls that a `def` or `class` statement makes, except those that bear only on its own test."""
    calls = list(calls_in((evaluated, decorators)))
    calls += [Call(decorator, (), ()) for decorator in decorators if not isinstance(decorator, Call)]
    return [call for call in calls if final_name(call.function) not in PER_TEST_DECORATORS]
