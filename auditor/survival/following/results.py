"""The names that may decide what a production function returns or stores."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from auditor.syntax.module import Definition
from auditor.syntax.nodes import Assign, Attribute, AugAssign, Break, Continue, Expr, If, Name, Return, While, Yield
from auditor.syntax.queries import walk
from auditor.syntax.tree import Tree
from auditor.syntax.words import words_in


class _Flow(NamedTuple):
    sources: Set[str]
    target: str | None  # a variable or attribute, or None for the function's result


def deciding_words(definition: Definition, results: Set[str] = frozenset()) -> set[str]:
    """`results` are attributes that count as a result. A name that only leads to calls or a `raise` decides nothing."""
    if definition.function is None:
        return set(words_in(definition.meaning)) if definition.kind == "variable" else set()
    flows = list(_flows(definition.body))
    for node in walk(definition.body):
        if isinstance(node, (If, While)):
            flows += [_Flow(words_in(node.test), each.target) for each in _flows((node.body, node.otherwise))]
    stored = {node.name for node in walk(definition.body) if type(node) is Attribute} & results
    deciding: set[str] = set()
    waiting: list[str | None] = [None, *stored]
    while waiting:
        target = waiting.pop()
        found = {word for flow in flows if flow.target == target for word in flow.sources} - deciding
        deciding |= found
        waiting += found
    return deciding


def _flows(code: Tree) -> Iterator[_Flow]:
    for node in walk(code):
        match node:
            case Return() | Yield() | Break() | Continue():
                yield _Flow(words_in(node), None)
            case Assign():
                yield from (_Flow(words_in(node.value), name) for name in _names_set(node.targets))
            case AugAssign():
                yield from (_Flow(words_in(node.value), name) for name in _names_set((node.target,)))


def _names_set(targets: tuple[Expr, ...]) -> Iterator[str]:
    """`total` for `self.total`, and otherwise every name: both for `a, b` or `a[b]`."""
    for target in targets:
        if type(target) is Attribute:
            yield target.name
        else:
            yield from (node.id for node in walk(target) if type(node) is Name)
