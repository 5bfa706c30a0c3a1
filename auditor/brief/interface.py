"""The public names through which changed code can be reached."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from auditor.project.bindings import never_runs
from auditor.project.mentions import mentioning, users_of
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_private


class Export(NamedTuple):
    """A top-level definition, and where a caller finds it."""

    module: str  # the path of a public module
    name: str
    symbol: Symbol


class Interface:
    def __init__(self, project: Project) -> None:
        self._project = project

    def export_of(self, symbol: Symbol) -> Export | None:
        """For a top-level definition. None if it is private, and no public module gives it a public name."""
        if self._is_public_module(symbol.path) and not is_private(symbol.name):
            return Export(symbol.path, symbol.name, symbol)
        return self._re_exports.get(symbol)

    def public_name(self, symbol: Symbol) -> str | None:
        """Such as "shop.Basket.total"."""
        _, *members = symbol.qualname.split(".")
        export = self.export_of(outermost(symbol)) if symbol.qualname else None
        if export is None or any(map(is_private, members)):
            return None
        return ".".join([self._project.layout.module_name(export.module), export.name, *members])

    def ways_in(self, changed: Symbol) -> list[Symbol]:
        """The symbol itself if it is public, or else the nearest public code that uses it."""
        found, seen = [], [changed]
        for symbol in seen:
            if self.public_name(symbol):
                found.append(symbol)
            else:
                seen += [user for user in dict.fromkeys(self._users(symbol)) if user not in seen]
        return found

    def _users(self, symbol: Symbol) -> Iterator[Symbol]:
        project = self._project
        if not symbol.path.endswith(".py"):
            _, _, file_name = symbol.path.rpartition("/")
            yield from self._mentioning(file_name, self._modules)
        elif not symbol.qualname:  # Code that runs on import may affect all that the module defines.
            defined = project.module(symbol.path).ordered
            yield from (symbol.child(each.name) for each in defined if each.kind in ("function", "class"))
        else:
            users = list(users_of(project, symbol, self._modules))
            yield from users
            if symbol.parent.qualname and not (users and is_private(symbol.name)):
                yield symbol.parent  # A member is also used through instances of its class.

    def _mentioning(self, word: str, paths: Iterable[str]) -> Iterator[Symbol]:
        for path in paths:
            module = self._project.module(path)
            spellings = {each for each in module.words if each == word or each.endswith(f"/{word}")}
            found = mentioning(module, spellings)
            yield from (Symbol(path, each.qualname) for each in found if each.kind != "class")

    def _is_public_module(self, path: str) -> bool:
        return not any(map(is_private, self._project.layout.module_name(path).split(".")))

    @cached_property
    def _modules(self) -> list[str]:
        return self._project.modules("production")

    @cached_property
    def _re_exports(self) -> dict[Symbol, Export]:
        """A package's own `__init__` comes first, and then the shortest path."""
        found: dict[Symbol, Export] = {}
        public = filter(self._is_public_module, self._modules)
        for path in sorted(public, key=lambda path: (not path.endswith("__init__.py"), len(path))):
            for name in sorted(self._imported_names(path)):
                symbol, _, rest = self._project.resolve(path, (name,))
                if symbol and symbol.qualname and not rest and not is_private(name):
                    found.setdefault(symbol, Export(path, name, symbol))
        return found

    def _imported_names(self, path: str) -> set[str]:
        """Those that a caller could import from it in turn, so none that is only for type checkers."""
        imports = [each for each in self._project.module(path).ordered if each.kind == "import"]
        names = {each.name for each in imports if not never_runs(each.conditions)}
        if "*" in names:
            sources = [source for source in self._project.imports(path) if source.endswith(".py")]
            names.update(name for source in sources for name in self._project.module(source).bindings)
        return names - {"*"}


def outermost(symbol: Symbol) -> Symbol:
    name, _, _ = symbol.qualname.partition(".")
    return Symbol(symbol.path, name)
