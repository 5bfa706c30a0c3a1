"""The name look-ups that collection, fixtures, marks and the harness share."""

from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from auditor.project.bindings import final_bindings
from auditor.project.project import Project
from auditor.project.stars import star_module
from auditor.project.symbol import Symbol
from auditor.project.values import ValueResolver
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Call, Expr, ImportFrom, Name, PackedBody
from auditor.syntax.words import words_in

Result = TypeVar("Result")
Subject = TypeVar("Subject", bound=Hashable)


class Lookups(ValueResolver):
    """A view of a project in which every answer records what it depends on."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.mro = project.mro
        self.resolve = project.resolve
        self.resolve_import = project.resolve_import

    def once(self, compute: Callable[["Lookups", Subject], Result], subject: Subject) -> Result:
        """A cached result, which later revisions reuse until one of the look-ups behind it changes."""
        return self._project.memo.recall((compute, subject), compute, self, subject)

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


def body_words(definition: Definition) -> frozenset[str]:
    """The words in a function's body, without decoding it. Any other definition has none."""
    function = definition.function
    if function is None:
        return frozenset()
    if isinstance(function.body, PackedBody):
        return function.body.words
    return words_in(function.body)


def callee(node: Expr) -> Expr:
    """`f` for `f`, `f(x)` and `f(x)(y)`."""
    while type(node) is Call:
        node = node.function
    return node
