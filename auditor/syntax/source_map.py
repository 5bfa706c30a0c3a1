"""Where one file's definitions and statements stand. Only the chunks that are asked about are parsed again."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import get_args

from auditor.syntax.chunks import CONTINUED_CLASS, Chunk, ParsedChunk
from auditor.syntax.module import Module
from auditor.syntax.nodes import ClassDef, FunctionDef, Handler, MatchCase, Statement
from auditor.syntax.positions import Located, locate
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node, children

_HAS_LINES = frozenset((*get_args(Statement), Handler, MatchCase))


class _MappedChunk:
    def __init__(self, chunk: Chunk, parsed: ParsedChunk, continues: str) -> None:
        self._chunk = chunk
        self._continues = continues  # the class whose methods it may start with
        # Each statement at module or class level, with the name of its class, in source order.
        self.statements = list(self._scoped(parsed.body, owner=""))

    def _scoped(self, nodes: Iterable[Node], owner: str) -> Iterator[tuple[str, Node]]:
        for node in nodes:
            if type(node) in _HAS_LINES:
                yield owner, node
                if isinstance(node, ClassDef):
                    name = self._continues if node.name == CONTINUED_CLASS else node.name
                    yield from self._scoped(node.body, f"{owner}.{name}".removeprefix("."))
                elif not isinstance(node, FunctionDef):
                    yield from self._scoped(children(node), owner)

    @cached_property
    def located(self) -> list[Located]:
        """In the same order as `statements`."""
        return list(_outside_functions(locate(*self._chunk)))


class SourceMap:
    def __init__(self, module: Module, chunks: Iterable[tuple[Chunk, ParsedChunk]], text: str = "") -> None:
        self._module = module
        self._text = text
        self._places: dict[tuple[str, object], tuple[_MappedChunk, int]] = {}
        last_class = ""
        for chunk, parsed in chunks:
            mapped = _MappedChunk(chunk, parsed, last_class)
            for index, (owner, node) in enumerate(mapped.statements):
                self._places[owner, _identity(node)] = mapped, index
                if isinstance(node, ClassDef) and not owner and node.name != CONTINUED_CLASS:
                    last_class = node.name

    @cached_property
    def lines(self) -> list[str]:
        return self._text.split("\n")

    def statement(self, owner: str, node: Statement) -> Located | None:
        """A statement of the module, or of the class `owner`. A class may come without some of its members."""
        if place := self._places.get((owner, _identity(node))):
            chunk, index = place
            return chunk.located[index]
        return None

    def definition(self, qualname: str) -> Located | None:
        """The binding of "name" or "Class.name" that is most surely in force."""
        owner, _, _ = qualname.rpartition(".")
        found = next(iter(self._module.find(qualname)), None)
        return self.statement(owner, found.node) if found else None

    def whole_definition(self, qualname: str) -> Located | None:
        """The same, but a class comes with all of its members."""
        located = self.definition(qualname)
        found = next(iter(self._module.find(qualname)), None)
        if located is None or found is None or not isinstance(found.node, ClassDef):
            return located
        members = (self.statement(qualname, member) for member in found.node.body)
        return located._replace(blocks=(tuple(filter(None, members)),))

    def line(self, qualname: str, part: Node | None = None) -> int:
        """The line of a statement or decorator in a definition; else of the definition, or of what encloses it."""
        if part is not None and (line := self._line_of_part(qualname, part)):
            return line
        while qualname:
            if definition := self.definition(qualname):
                return definition.lines.first
            qualname, _, _ = qualname.rpartition(".")
        return 1

    def _line_of_part(self, qualname: str, part: Node) -> int | None:
        definition = self.whole_definition(qualname) if qualname else None
        if definition and (line := _line_within(definition, part)):
            return line
        # It may stand in a module's or class's own body.
        for (owner, _), (chunk, index) in self._places.items():
            _, node = chunk.statements[index]
            if owner in (qualname, "") and node == part:
                return chunk.located[index].lines.first
        return None


def _identity(node: Node) -> object:
    """Joining chunks makes a new node for each class, and keeps all the others."""
    return (node.name, id(node.bases), id(node.decorators)) if isinstance(node, ClassDef) else id(node)


def _outside_functions(block: Iterable[Located]) -> Iterator[Located]:
    for located in block:
        yield located
        if not isinstance(located.node, FunctionDef):
            for inner in located.blocks:
                yield from _outside_functions(inner)


def _line_within(definition: Located, part: Node) -> int | None:
    for located in definition.walk():
        if located.node == part:
            return located.lines.first
        if isinstance(located.node, (FunctionDef, ClassDef)):
            for decorator, lines in zip(located.node.decorators, located.decorators, strict=True):
                if part in walk(decorator):
                    return lines.first
    return None
