"""An effect is an action on a run, with the code that performs it and everything that decides what that code does."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec import Struct

from auditor.collect.lookups import Lookups
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.namespace import Namespace
from auditor.harness.hooks.slicing import BackwardSlice, Fragment, backward_slice
from auditor.project.flow import BranchTest, CallArguments, FlowStep, LoopHeader, StepNode
from auditor.project.flow_conditions import Condition, Opaque
from auditor.syntax.nodes import Expr, Statement, WithItem
from auditor.syntax.printing import show

EffectNode = Statement | Expr | WithItem | CallArguments


class Effect(Struct, frozen=True, kw_only=True):
    action: Action
    home: str  # the file that brings it into the run
    source: str  # the hook, test or fixture; "" at import time
    node: EffectNode  # the code that performs it
    path: str  # the file, definition and statement in which `node` is written
    qualname: str
    statement: Statement | None
    conditions: tuple[Condition, ...]
    slice: BackwardSlice

    @property
    def code(self) -> str:
        if not isinstance(self.node, CallArguments):
            return show(self.node)
        listed = ", ".join(map(show, self.node.values))
        return f"({listed},)" if len(self.node.values) == 1 else f"({listed})"


def evaluated_part(node: StepNode) -> EffectNode:
    """The part of a step that can have an effect."""
    if isinstance(node, BranchTest):
        return node.test
    if isinstance(node, LoopHeader):
        return node.iterable
    return node


class StackEntry(NamedTuple):
    names: Namespace
    step: FlowStep


class EffectLog:
    """The effects of one hook, fixture or module, and the stack of steps that is being read to find them."""

    def __init__(self, lookups: Lookups, home: str, source: str) -> None:
        self.lookups = lookups
        self.home = home
        self.source = source
        self.effects: list[Effect] = []
        self._stack: list[StackEntry] = []

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """Those of the current step, within its own function."""
        return self._stack[-1].step.conditions

    def is_outermost(self, names: Namespace) -> bool:
        return names is self._stack[0].names

    def push(self, names: Namespace, step: FlowStep) -> None:
        self._stack.append(StackEntry(names, step))

    def pop(self) -> None:
        self._stack.pop()

    @contextmanager
    def narrowed_to(self, part: StepNode) -> Iterator[None]:
        """Let the effects that follow rest on one part of the current statement, so the rest may change freely."""
        whole = self._stack.pop()
        self.push(whole.names, whole.step._replace(node=part))
        yield
        self._stack[-1] = whole

    def record(self, action: Action | None) -> None:
        if action is None or not self._stack:
            return
        if action.subject == "warnings" and not self.source:
            return  # pytest discards the warning filters that are set while it imports a module.
        conditions = tuple(
            condition if isinstance(condition, Opaque) else names.expanded(condition)
            for names, step in self._stack
            for condition in step.conditions
        )
        fragments = [Fragment(names.body, step.node, step.conditions) for names, step in self._stack]
        names, step = self._stack[-1]
        effect = Effect(
            action=action,
            home=self.home,
            source=self.source,
            node=evaluated_part(step.node),
            path=names.path,
            qualname=names.body.qualname,
            statement=step.statement,
            conditions=conditions,
            slice=backward_slice(self.lookups, fragments),
        )
        self.effects.append(effect)
