"""What the name graph is made of.

A vertex is a Symbol (that code runs, or that module is imported), a string (some object's attribute of that
name is used) or a Step. A gate is an edge that needs a second vertex, its trigger, to be reached as well:
a method is reached when its class is in use and its name is.
"""

from typing import Any, Literal, NamedTuple

from auditor.project.symbol import Symbol

NOWHERE = Symbol("", "")


class Step(NamedTuple):
    kind: Literal["held", "own", "name", "command", "decorator", "main", "doctest", "test"]
    symbol: Symbol
    name: str = ""


Vertex = Symbol | Step | str
Flat = tuple[Any, ...] | str

# Attribute vertices that no Python name can equal.
COMPUTED = "*"  # `getattr` with a name that is worked out at run time
SHOWS = "<shown>"  # a test, or a `__repr__`, turns something into text
QUOTE = "'"
SPAWNS = "<subprocess>"
LOADS_PLUGINS = "<entry points>"


def held(symbol: Symbol) -> Step:
    """A class or module that is in use as an object, so that its members can be called by name."""
    return Step("held", symbol)


def word(text: str) -> str:
    """The vertex for a string that is written in the code."""
    return QUOTE + text


def flatten(vertex: Vertex) -> Flat:
    """A vertex as plain data, which can be stored."""
    if isinstance(vertex, Step):
        return vertex.kind, *vertex.symbol, vertex.name
    return vertex if isinstance(vertex, str) else tuple(vertex)


def unflatten(flat: Flat) -> Vertex:
    if isinstance(flat, str):
        return flat
    return Symbol(*flat) if len(flat) == 2 else Step(flat[0], Symbol(flat[1], flat[2]), flat[3])


class Links:
    """The edges and gates that leave one vertex."""

    __slots__ = ("edges", "gates")

    def __init__(self) -> None:
        self.edges: set[Vertex] = set()
        self.gates: set[tuple[Vertex, Vertex]] = set()  # trigger and target

    def add(self, other: "Links") -> None:
        self.edges |= other.edges
        self.gates |= other.gates

    def gate(self, trigger: Vertex, behind: "Links") -> None:
        self.gates.update((trigger, target) for target in behind.edges)
        self.gates |= behind.gates
