"""The name look-ups that collection, fixtures, marks and the harness share."""

from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from auditor.project.bindings import is_dead, is_main
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition, Module, Scope
from auditor.syntax.nodes import Node, dotted

T = TypeVar("T")
Subject = TypeVar("Subject", bound=Hashable)
MAX_HOPS = 12  # through aliases, which may form a cycle


class Lookups:
    """A view of a project in which every answer notes what it rests on."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.mro, self.resolve, self.resolve_import = project.mro, project.resolve, project.resolve_import

    def once(self, compute: Callable[["Lookups", Subject], T], subject: Subject) -> T:
        """A result that later revisions keep for as long as the look-ups behind it hold."""
        return self._project.memo.recall((compute, subject), compute, self, subject)

    def module(self, path: str) -> Module:
        self._project.memo.note(path)
        return self._project.module(path)

    def is_production(self, path: str) -> bool:
        return self._project.role(path) == "production"

    def is_class(self, path: str, name: str) -> bool:
        symbol = self.resolve(path, (name,)).symbol
        return symbol is not None and self._project.kind(symbol) == "class"

    def module_path(self, path: str, name: str) -> str | None:
        """The repository file that importing `name` from `path` loads."""
        found = self.resolve_import(path, name)
        return found.symbol.path if found.symbol and not found.symbol.qualname and not found.rest else None

    def find(self, path: str, node: Node) -> tuple[Symbol, Definition] | None:
        """What a chain of names refers to, if the repository defines it."""
        parts = dotted(node)
        found = self.resolve(path, parts) if parts else None
        if found is None or found.symbol is None or found.rest:
            return None
        definition = self.definition(found.symbol)
        return (found.symbol, definition) if definition else None

    def definition(self, symbol: Symbol) -> Definition | None:
        return in_force(self._project.definitions(symbol))

    def value(self, path: str, node: Node) -> tuple[str, Node]:
        """An expression with variables replaced by what they were assigned, and the file that it came from."""
        for _ in range(MAX_HOPS):
            if (parts := dotted(node)) is None or spelled(self.module(path), node).startswith(("pytest.", "unittest.")):
                break
            found = self.find(path, ("name", parts[0])) if len(parts) > 1 else None
            rest = parts[1:] if found and assigned(found[1]) else ()
            found = found if rest else self.find(path, node)
            if found is None or (value := assigned(found[1])) is None:
                break
            path, node = found[0].path, value
            for name in rest:
                node = ("attr", node, name)
        return path, node

    def names(self, path: str, follow: Callable[[str], bool]) -> Iterator[tuple[str, Symbol, Definition]]:
        """A module's final bindings. Imported ones are included if `follow` wants the name, or they are test code."""
        module = self.module(path)
        bindings = final_bindings(module)
        starred = self._starred(path, {path})
        for name in starred | bindings:
            definition = bindings.get(name)
            if definition and definition.kind != "import" and not _overridden(module, definition, starred.get(name)):
                yield name, Symbol(path, name), definition
                continue
            wanted = name in starred or follow(name) or self._from_test_code(path, bindings[name])
            if wanted and (found := self.find(path, ("name", name))):
                yield name, *found

    def _from_test_code(self, path: str, definition: Definition) -> bool:
        source = self.module_path(path, definition.node[2]) if definition.node[0] == "from" else None
        return source is not None and not self.is_production(source)

    def _starred(self, path: str, seen: set[str]) -> dict[str, Definition]:
        """The names that star imports bring in, each with its import."""
        found: dict[str, Definition] = {}
        for star in self.module(path).bindings.get("*", ()):
            source = self.module_path(path, star.node[2])
            if source and source not in seen:
                seen.add(source)
                names = [*self._starred(source, seen), *self.module(source).bindings]
                found |= {name: star for name in names if name[0] not in "_*"}
        return found


def _overridden(module: Module, definition: Definition, star: Definition | None) -> bool:
    return star is not None and module.ordered.index(star) > module.ordered.index(definition)


def never_runs(conditions: tuple[Node, ...]) -> bool:
    """Whether importing the module plainly skips a statement under these conditions."""
    return bool(conditions) and (is_main(conditions) or is_dead(conditions))


def in_force(definitions: list[Definition]) -> Definition | None:
    """The last binding that may run. A bare annotation binds nothing."""
    for definition in reversed(definitions):
        if not never_runs(definition.conditions) and (definition.node[0] != "field" or definition.node[3]):
            return definition
    return None


def final_bindings(scope: Scope) -> dict[str, Definition]:
    return {name: last for name, each in scope.bindings.items() if name != "*" and (last := in_force(each))}


def assigned(definition: Definition) -> Node | None:
    """The value in `name = value`."""
    node = definition.node
    if node[0] == "field" or (node[0] == "assign" and ("name", definition.name) in node[1]):
        value: Node | None = node[-1]
        return value
    return None


def spelled(module: Module, node: Node) -> str:
    """A chain of names as this file's imports spell it: "pytest.mark.skip" for `m.skip`. "" for other nodes."""
    parts = dotted(node)
    if parts is None:
        return ""
    head = parts[0]
    for binding in module.bindings.get(head, ()):
        if binding.kind == "import":
            head = import_target(binding.node)
    return ".".join((head, *parts[1:]))


def callee(node: Node) -> Node:
    """`f` for `f`, `f(x)` and `f(x)(y)`."""
    while node[0] == "call":
        node = node[1]
    return node


def listed_strings(scope: Scope, name: str, *, conditional: bool) -> list[str]:
    """The literal strings that a scope puts in the list `name`, by assignment, `+=`, `append` or `extend`."""
    found: list[str] = []
    target = ("name", name)
    for statement, conditions in scope.statements() if name in scope.bindings else ():
        if not conditional and not all(map(fixed_truth, conditions)):
            continue
        match statement:
            case ("assign", targets, value) if target in targets:
                found = (found if conditions else []) + _strings(value)
            case ("augassign", _, extended, value) if extended == target:
                found += _strings(value)
            case ("expr", ("call", ("attr", extended, "append" | "extend"), (value,), _)) if extended == target:
                found += _strings(value)
    return found


def _strings(node: Node) -> list[str]:
    if node[0] in ("list", "tuple", "set"):
        return [item[1] for item in node[1] if item[0] == "str"]
    return [node[1]] if node[0] == "str" else []
