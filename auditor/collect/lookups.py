"""The name look-ups that collection, fixtures, marks and the harness share."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, TypeVar

from auditor.project.bindings import is_dead, is_main
from auditor.project.project import Project
from auditor.project.stars import star_module
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Conditions, Definition, Module, Scope
from auditor.syntax.nodes import Assign, Attribute, Call, Expr, Field, Import, ImportFrom, Name, PackedBody
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Node
from auditor.syntax.words import words_in

Result = TypeVar("Result")
Subject = TypeVar("Subject", bound=Hashable)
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


class Lookups:
    """A view of a project in which every answer records what it depends on."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.mro = project.mro
        self.resolve = project.resolve
        self.resolve_import = project.resolve_import

    def once(self, compute: Callable[["Lookups", Subject], Result], subject: Subject) -> Result:
        """A cached result, which later revisions reuse until one of the look-ups behind it changes."""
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
        symbol, _, rest = self.resolve_import(path, name)
        if symbol is None or symbol.qualname or rest:
            return None
        return symbol.path

    def find(self, path: str, node: Node) -> Binding | None:
        """What a chain of names refers to, if the repository defines it."""
        parts = dotted(node)
        if parts is None:
            return None
        symbol, _, rest = self.resolve(path, parts)
        if symbol is None or rest:
            return None
        definition = self.definition(symbol)
        return Binding(symbol, definition) if definition else None

    def definition(self, symbol: Symbol) -> Definition | None:
        return in_force(self._project.definitions(symbol))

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
        if attributes and (owner := self._assigned_to(path, Name(first))):
            chain = owner.node
            for name in attributes:
                chain = Attribute(chain, name)
            return Value(owner.path, chain)
        return self._assigned_to(path, node)

    def _assigned_to(self, path: str, variable: Expr) -> Value | None:
        found = self.find(path, variable)
        if found and (value := assigned(found.definition)):
            return Value(found.symbol.path, value)
        return None

    def names(self, path: str, follow: Callable[[str], bool]) -> Iterator[tuple[str, Symbol, Definition]]:
        """A module's final bindings. Imported ones are included if `follow` wants the name, or they are test code."""
        module = self.module(path)
        bindings = final_bindings(module)
        starred = self._starred(path, {path})
        for name in starred | bindings:
            own = bindings.get(name)
            if own and own.kind != "import" and not _is_overridden(module, own, starred.get(name)):
                yield name, Symbol(path, name), own
                continue
            is_wanted = name in starred or follow(name) or self._is_from_test_code(path, bindings[name])
            if is_wanted and (found := self.find(path, Name(name))):
                yield name, found.symbol, found.definition

    def _is_from_test_code(self, path: str, definition: Definition) -> bool:
        if type(definition.node) is not ImportFrom:
            return False
        source = self.module_path(path, definition.node.module)
        return source is not None and not self.is_production(source)

    def _starred(self, path: str, seen: set[str]) -> dict[str, Definition]:
        """The names that star imports bring in, each with its import."""
        found: dict[str, Definition] = {}
        for star in self.module(path).bindings.get("*", ()):
            source = self.module_path(path, star_module(star))
            if source and source not in seen:
                seen.add(source)
                names = [*self._starred(source, seen), *self.module(source).bindings]
                found |= {name: star for name in names if not name.startswith(("_", "*"))}
        return found


def _is_overridden(module: Module, definition: Definition, star: Definition | None) -> bool:
    return star is not None and module.ordered.index(star) > module.ordered.index(definition)


def never_runs(conditions: Conditions) -> bool:
    """Whether importing the module plainly skips a statement under these conditions."""
    return bool(conditions) and (is_main(conditions) or is_dead(conditions))


def in_force(definitions: list[Definition]) -> Definition | None:
    """The last binding that may run. A bare annotation binds nothing."""
    for definition in reversed(definitions):
        is_bare_annotation = type(definition.node) is Field and definition.node.value is None
        if not is_bare_annotation and not never_runs(definition.conditions):
            return definition
    return None


def final_bindings(scope: Scope) -> dict[str, Definition]:
    """The binding of each name that is in force once the scope has run."""
    return {name: last for name, each in scope.bindings.items() if name != "*" and (last := in_force(each))}


def assigned(definition: Definition) -> Expr | None:
    """The value in `name = value`. None for any other binding, unpacking included."""
    node = definition.node
    if type(node) is Field:
        return node.value
    if type(node) is Assign and Name(definition.name) in node.targets:
        return node.value
    return None


def body_words(definition: Definition) -> frozenset[str]:
    """The words in a function's body, without decoding it. Any other definition has none."""
    function = definition.function
    if function is None:
        return frozenset()
    if isinstance(function.body, PackedBody):
        return function.body.words
    return words_in(function.body)


def spelled(module: Module, node: Node) -> str:
    """A chain of names as this file's imports spell it: "pytest.mark.skip" for `m.skip`. "" for other nodes."""
    parts = dotted(node)
    if parts is None:
        return ""
    first, *attributes = parts
    origin = first
    for binding in module.bindings.get(first, ()):
        if type(binding.node) is ImportFrom or type(binding.node) is Import:
            origin = import_target(binding.node)
    return ".".join((origin, *attributes))


def callee(node: Expr) -> Expr:
    """`f` for `f`, `f(x)` and `f(x)(y)`."""
    while type(node) is Call:
        node = node.function
    return node
