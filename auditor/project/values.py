"""What a module-level or class-level name was assigned, through imports and aliases. Nothing is evaluated."""

from typing import NamedTuple

from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Attribute, Expr, Import, ImportFrom, Name
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Node

MAX_HOPS = 12  # through aliases, which may form a cycle
_TEST_FRAMEWORKS = ("pytest.", "unittest.")


class Binding(NamedTuple):
    """A symbol, and the statement that binds it."""

    symbol: Symbol
    definition: Definition


class Value(NamedTuple):
    """An expression, and the file whose names it uses."""

    path: str
    node: Expr


class ValueResolver:
    """Every answer notes what it depends on in the project's memo."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.definition = project.definition

    def module(self, path: str) -> Module:
        self._project.memo.note(path)
        return self._project.module(path)

    def find(self, path: str, node: Node) -> Binding | None:
        """What a chain of names refers to, if the repository defines it."""
        symbol = self.symbol(path, node)
        if symbol and (definition := self.definition(symbol)):
            return Binding(symbol, definition)
        return None

    def assigned_to(self, variable: Symbol) -> Value | None:
        """The expression that a variable was assigned, as written. None for any other symbol."""
        definition = self.definition(variable)
        if definition and (value := assigned(definition)):
            return Value(variable.path, value)
        return None

    def value(self, path: str, node: Expr) -> Value:
        """Follow a variable to what it was assigned, through any aliases. Any other expression is its own value."""
        value = Value(path, node)
        for _ in range(MAX_HOPS):
            substituted = self._substitute(value.path, value.node)
            if substituted is None:
                break
            value = substituted
        return value

    def _substitute(self, path: str, node: Expr) -> Value | None:
        """One step of `value`: in `a.b.c`, replace `a` if it is a variable, or else the whole chain if that is one."""
        parts = dotted(node)
        if parts is None or spelled(self.module(path), node).startswith(_TEST_FRAMEWORKS):
            return None
        first, *attributes = parts
        if attributes and (owner := self._written_value(path, Name(first))):
            chain = owner.node
            for name in attributes:
                chain = Attribute(chain, name)
            return Value(owner.path, chain)
        return self._written_value(path, node)

    def _written_value(self, path: str, node: Expr) -> Value | None:
        symbol = self.symbol(path, node)
        return self.assigned_to(symbol) if symbol else None

    def symbol(self, path: str, node: Node) -> Symbol | None:
        """What a whole chain of names refers to in the repository."""
        parts = dotted(node)
        if parts is None:
            return None
        symbol, _, rest = self._project.resolve(path, parts)
        return None if rest else symbol


def spelled(module: Module, node: Node) -> str:
    """A chain of names as this file's imports spell it: "pytest.mark.skip" for `m.skip`. "" for other nodes."""
    parts = dotted(node)
    if parts is None:
        return ""
    first, *attributes = parts
    origin = first
    for binding in module.bindings.get(first, ()):
        if binding.kind == "import" and isinstance(binding.node, (Import, ImportFrom)):
            origin = import_target(binding.node)
    return ".".join((origin, *attributes))
