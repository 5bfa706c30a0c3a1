"""One file's facts: its statements, and what each name in it is bound to. Nothing here depends on its path."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from auditor.syntax.nodes import Node, body_of, bound_names, digest

Kind = Literal["function", "class", "variable", "import", "deleted"]


class Definition:
    """One binding of a name at module or class level."""

    __slots__ = ("conditions", "kind", "members", "name", "node", "qualname")

    def __init__(self, prefix: str, name: str, kind: Kind, node: Node, conditions: tuple[Node, ...]) -> None:
        self.name = name
        self.qualname = prefix + name
        self.kind = kind
        self.node = node  # the whole statement
        self.conditions = conditions  # the enclosing `if` tests, or ("within", tag) for another block
        self.members = Scope(node[5], self.qualname + ".") if kind == "class" else None

    @property
    def body(self) -> tuple[Node, ...]:
        return body_of(self.node)

    @property
    def uses(self) -> Any:
        """What `auditor.syntax.uses` found in this function."""
        return self.node[4][2]

    @property
    def decorators(self) -> tuple[Node, ...]:
        return self.node[3] if self.kind == "function" else self.node[4] if self.kind == "class" else ()

    @property
    def meaning(self) -> Node:
        """The statement without its name, annotations or docstring; for a class, only its header."""
        node = self.node
        if self.kind == "function":
            return (node[2], node[3], node[4][1], node[5])
        return node[2:5] if self.kind == "class" else node

    @property
    def digest(self) -> str:
        return digest(self.meaning)


class Scope:
    """A module or class body."""

    def __init__(self, body: tuple[Node, ...], prefix: str = "") -> None:
        self.body = body
        self.prefix = prefix

    @cached_property
    def bindings(self) -> dict[str, list[Definition]]:
        """Every binding of each name, in source order. Star imports are under "*"."""
        found: dict[str, list[Definition]] = {}
        for definition in self.ordered:
            found.setdefault(definition.name, []).append(definition)
        return found

    @cached_property
    def ordered(self) -> list[Definition]:
        return [
            Definition(self.prefix, name, kind, statement, conditions)
            for statement, conditions in self.statements()
            for name, kind in _binds(statement)
        ]

    def live(self, name: str) -> list[Definition]:
        """The bindings that may be in force at the end: the last unconditional one, and those after it."""
        candidates = self.bindings.get(name, [])
        for index in range(len(candidates) - 1, 0, -1):
            if not candidates[index].conditions:
                return candidates[index:]
        return candidates

    def statements(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        """Each statement that runs with this body, blocks and their contents alike, with its conditions."""
        return _flatten(self.body, ())

    def definitions(self) -> Iterator[Definition]:
        """Every binding here and in nested classes."""
        for definition in self.ordered:
            yield definition
            if definition.members is not None:
                yield from definition.members.definitions()

    def find(self, qualname: str) -> list[Definition]:
        """The live bindings of a dotted name such as "Order.total"."""
        name, _, rest = qualname.partition(".")
        found = self.live(name)
        if not rest:
            return found
        return [inner for outer in found if outer.members is not None for inner in outer.members.find(rest)]


class Module(Scope):
    def __init__(self, body: tuple[Node, ...], doctest: str | None = None, error: str | None = None) -> None:
        super().__init__(body)
        self.doctest = doctest  # the docstring, if it holds ">>>"
        self.error = error  # why it could not be read; the body is then empty


def _flatten(body: tuple[Node, ...], conditions: tuple[Node, ...]) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    for statement in body:
        yield statement, conditions
        tag = statement[0]
        if tag == "if":
            yield from _flatten(statement[2], (*conditions, statement[1]))
            yield from _flatten(statement[3], (*conditions, ("unary", "not", statement[1])))
        elif tag == "with":
            yield from _flatten(statement[2], conditions)
        elif tag in ("for", "while"):
            yield from _flatten(statement[-2] + statement[-1], (*conditions, ("within", tag)))
        elif tag == "try":
            yield from _flatten(statement[1] + statement[3], (*conditions, ("within", "try")))
            for handler in statement[2]:
                yield from _flatten(handler[3], (*conditions, ("within", "except")))
            yield from _flatten(statement[4], conditions)
        elif tag == "match":
            for case in statement[2]:
                yield from _flatten(case[3], (*conditions, ("within", "match")))


def _binds(statement: Node) -> list[tuple[str, Kind]]:
    tag = statement[0]
    if tag == "def":
        return [(statement[1], "function")]
    if tag == "class":
        return [(statement[1], "class")]
    if tag in ("import", "from"):
        return [(statement[1], "import")]
    if tag in ("assign", "del"):
        targets = statement[1]
    elif tag in ("field", "typealias", "for"):
        targets = (statement[1],)
    elif tag == "augassign":
        targets = (statement[2],)
    elif tag == "with":
        targets = tuple(item[2] for item in statement[1] if item[2])
    else:
        return []
    return [(name, "deleted" if tag == "del" else "variable") for target in targets for name in bound_names(target)]
