"""What the name graph is made of.

A vertex is a Symbol (that code runs, or that module is imported), a string (some object's attribute of that
name is used) or an Access. A gate is an edge that needs a second vertex, its trigger, to be reached as well:
a method is reached when its class is in use and its name is.
"""

from typing import Literal, NamedTuple

from auditor.project.symbol import Symbol

NOWHERE = Symbol("", "")

Way = Literal[
    "held",  # the class or module is in use as an object, so its members can be called by name
    "made",  # the same for a class, except that its constructor is accounted for
    "own",  # a method of the class asks `self` for the attribute `name`
    "name",  # `name` is looked up in the module
    "command",  # the function is registered as a subcommand
    "decorator",  # the variable is used only to decorate, as `app` is in `@app.route(...)`
    "main",  # the module is run as a script
    "doctest",  # the examples in the text `name` run in the module
    "test",  # the start of the test whose id is `name`
]


class Access(NamedTuple):
    """A vertex for one particular way of using a symbol."""

    kind: Way
    symbol: Symbol
    name: str = ""


Vertex = Symbol | Access | str
FlatVertex = tuple[str, str] | tuple[Way, str, str, str] | str

# Attribute vertices that no Python name can equal.
COMPUTED = "*"  # `getattr` with a name that is worked out at run time
SHOWS = "<shown>"  # a test, or a `__repr__`, turns something into text
QUOTE = "'"  # starts the vertex for a string
SPAWNS = "<subprocess>"
LOADS_PLUGINS = "<entry points>"


def held(symbol: Symbol) -> Access:
    return Access("held", symbol)


def word(text: str) -> str:
    """The vertex for a string that is written in the code."""
    return QUOTE + text


def flatten(vertex: Vertex) -> FlatVertex:
    """A vertex as plain data, which can be stored."""
    if isinstance(vertex, Access):
        return vertex.kind, vertex.symbol.path, vertex.symbol.qualname, vertex.name
    if isinstance(vertex, Symbol):
        return vertex.path, vertex.qualname
    return vertex


def unflatten(flat: FlatVertex) -> Vertex:
    if isinstance(flat, str):
        return flat
    if len(flat) == 2:
        return Symbol(*flat)
    kind, path, qualname, name = flat
    return Access(kind, Symbol(path, qualname), name)


def vertex_order(vertex: Vertex) -> tuple[int, tuple[str, ...]]:
    """Symbols first, then accesses, then attributes, each in alphabetical order."""
    if isinstance(vertex, Symbol):
        return 0, vertex
    if isinstance(vertex, Access):
        return 1, (vertex.kind, *vertex.symbol, vertex.name)
    return 2, (vertex,)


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
        """Add other links, making their edges wait for a trigger."""
        self.gates.update((trigger, target) for target in behind.edges)
        self.gates |= behind.gates
