"""Entries of `collect_ignore` that are computed or conditional. Plain ones already shape what is collected."""

from collections.abc import Iterator

from auditor.collect.lookups import Lookups
from auditor.collect.search import IGNORE_LISTS
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.effects import Effect, evaluated_part
from auditor.harness.hooks.flow import Body
from auditor.harness.hooks.slicing import Fragment, backward_slice
from auditor.harness.searches import strings_in
from auditor.project.flow import BranchTest, StepNode
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Call,
    ExprStatement,
    FunctionDef,
    ListDisplay,
    Name,
    Try,
    TupleDisplay,
)
from auditor.syntax.queries import body_of, walk
from auditor.syntax.tree import Node, Str


def ignore_list_effects(lookups: Lookups, conftest: str) -> Iterator[Effect]:
    bindings = lookups.module(conftest).bindings
    for name in IGNORE_LISTS:
        if name not in bindings and "*" not in bindings:
            continue
        if found := lookups.find(conftest, Name(name)):
            symbol, _ = found
            yield from _additions(lookups, conftest, symbol.path, name)
        elif name in bindings:
            yield from _additions(lookups, conftest, conftest, name)


def _additions(lookups: Lookups, conftest: str, path: str, name: str) -> Iterator[Effect]:
    """`path` is the module that defines the list, which the conftest may have imported."""
    body = Body.of_module(lookups, path)
    for step in body.steps:
        entries = _entries(step.node, Name(name))
        is_literal = all(isinstance(each, (Str, ListDisplay, TupleDisplay)) for each in walk(entries))
        if is_literal and not step.conditions and path == conftest:
            continue
        if patterns := "\n".join(strings_in(entries)) if is_literal else "*":
            yield Effect(
                action=Action("ignore", f"adds to {name}", subject=patterns),
                home=conftest,
                source="",
                node=evaluated_part(step.node),
                path=path,
                qualname="",
                statement=step.statement,
                conditions=step.conditions,
                slice=backward_slice(lookups, [Fragment(body, entries, step.conditions)]),
            )


def _entries(node: StepNode, target: Name) -> tuple[Node, ...]:
    """What a step adds to a list, so that each entry stands alone. If it uses the list otherwise, the whole step."""
    match node:
        case Assign(targets=(changed,)) | AugAssign(target=changed) if changed == target:
            return (node.value,)
        case ExprStatement(value=Call(function=Attribute(value=changed, name="append" | "extend"), args=added)):
            if changed == target:
                return added
        case Try() | BranchTest():
            return ()
    code = body_of(node) if isinstance(node, FunctionDef) else node
    return (node,) if target in walk(code) else ()
