"""A body as a flat list of steps, each with the conditions under which it runs."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from auditor.collect.lookups import Lookups, never_runs
from auditor.harness.hooks.vocabulary import MUTATORS, PER_TEST_DECORATORS
from auditor.syntax.dead_code import JUMPS
from auditor.syntax.nodes import Node, body_of, bound_names


class Step(NamedTuple):
    """A simple statement, or a block's header: ("test", test), ("for", target, iterable), an "item" or a "try"."""

    node: Node
    conditions: tuple[Node, ...]  # expressions that are true here, and ("within", ...) for handlers and cases


class Body:
    """The steps of a function or module, by the variable that each feeds."""

    def __init__(self, path: str, steps: list[Step], is_module: bool = False) -> None:
        self.path, self.steps, self.is_module = path, steps, is_module

    @classmethod
    def of_module(cls, lookups: Lookups, path: str) -> "Body":
        return cls(path, list(steps_of(lookups.module(path).body)), is_module=True)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(step.node for step in self.steps)

    @cached_property
    def feeding(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            for name in _fed(step.node):
                found.setdefault(name, []).append(step)
        return found


def _fed(node: Node) -> list[str]:
    match node:
        case ("assign", targets, _) | ("del", targets):
            return [name for target in targets for name in (*bound_names(target), *_container(target))]
        case ("for" | "field", target, *_) | ("augassign", _, target, _) | ("item", _, tuple() as target):
            return list(bound_names(target))
        case ("expr", ("call", ("attr", ("name", name), method), *_)) if method in MUTATORS:
            return [name]
        case ("def" | "class" | "import" | "from", name, *_):
            return [name]
    return []


def _container(target: Node) -> list[str]:
    return [target[1][1]] if target[0] == "index" and target[1][0] == "name" else []


def parameters_of(function: Node) -> list[str]:
    """Of a "def" or a "lambda", like the next two."""
    return [parameter[1] for parameter in function[1 if function[0] == "lambda" else 2]]


def statements_of(function: Node) -> tuple[Node, ...]:
    return (("return", function[2]),) if function[0] == "lambda" else body_of(function)


def decorators_of(function: Node) -> tuple[Node, ...]:
    return function[3] if function[0] == "def" else ()


def steps_of(body: tuple[Node, ...], conditions: tuple[Node, ...] = ()) -> Iterator[Step]:
    if never_runs(conditions):
        return
    for statement in body:
        match statement:
            case ("if" | "while" as tag, test, then, otherwise):
                opposite = ("unary", "not", test)
                yield Step(("test", test), conditions)
                yield from steps_of(then, (*conditions, test))
                yield from steps_of(otherwise, (*conditions, opposite))
                if tag == "if":
                    conditions += _after(test, then) + _after(opposite, otherwise)
            case ("for", target, iterable, inner, otherwise):
                yield Step(("for", target, iterable), conditions)
                yield from steps_of(inner, (*conditions, iterable))
                yield from steps_of(otherwise, conditions)
            case ("with", items, inner):
                yield from (Step(item, conditions) for item in items)
                yield from steps_of(inner, conditions)
            case ("try", inner, handlers, otherwise, final):
                yield Step(statement, conditions)
                yield from steps_of(inner + otherwise, conditions)
                for _, kind, _, handling in handlers:
                    yield from steps_of(handling, (*conditions, ("within", kind, inner)))
                yield from steps_of(final, conditions)
            case ("match", subject, cases):
                for _, pattern, guard, inner in cases:
                    yield from steps_of(inner, (*conditions, ("within", subject, pattern, guard)))
            case _:
                yield Step(statement, conditions)
                if statement[0] in JUMPS:
                    return


def _after(test: Node, branch: tuple[Node, ...]) -> tuple[Node, ...]:
    """What must hold for the code after a branch to run."""
    if branch and branch[-1][0] in JUMPS:
        return (("unary", "not", test),)
    inner = [_after(each[1], each[2]) for each in branch if each[0] == "if"]
    return tuple(("bool", "or", (("unary", "not", test), needed)) for group in inner for needed in group)


def calls_in(node: Node) -> Iterator[Node]:
    """The calls made by evaluating a statement or expression, which leaves out those in lambdas."""
    stack = [node]
    while stack:
        item = stack.pop()
        if item and item[0] == "call":
            yield item
        if item and item[0] not in ("lambda", "str", "int"):
            stack += [part for part in item if type(part) is tuple]


@lru_cache(maxsize=4096)  # decorators hold long tables, which outlive many changes to their file
def header_calls(expressions: Node, decorators: Node) -> list[Node]:
    """The calls that a `def` or `class` statement makes, but for those that bear only on its own test."""
    bare = [("call", decorator, (), ()) for decorator in decorators if decorator[0] != "call"]
    return [call for call in (*calls_in((expressions, decorators)), *bare) if call[1][-1] not in PER_TEST_DECORATORS]
