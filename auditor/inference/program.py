"""What dry runs need to know of one revision's code. Each answer is worked out once, for all of them."""

from collections.abc import Set
from functools import cache, partial
from typing import NamedTuple

from auditor.inference.registries import gives_back_its_function, registrations
from auditor.project.bindings import assigned
from auditor.project.decorators import decorator_name, resolve_decorator
from auditor.project.inert import external_name, has_fields
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Assign, Block, Expr, ExprStatement, Field, FunctionDef, PackedBody
from auditor.syntax.queries import body_of
from auditor.syntax.words import words_in

_PROPERTIES = frozenset({"property", "cached_property", "setter", "getter", "deleter"})
# After these, calling the name still calls the function, with the same arguments.
_TRANSPARENT = ("builtins.", "abc.", "typing.", "typing_extensions.", "contextlib.", "functools.")
_PLAIN_TYPES = ("builtins.str", "builtins.bytes", "builtins.int", "builtins.float", "pathlib.", "sqlite3.", "re.")


class Function(NamedTuple):
    node: FunctionDef
    body: Block
    decorators: frozenset[str]  # their last names
    is_wrapped: bool  # by a decorator that may call it in other ways
    own_decorators: tuple[Expr, ...]  # empty unless each one that wraps it is a function of the project's
    is_generator: bool

    @property
    def is_property(self) -> bool:
        return not _PROPERTIES.isdisjoint(self.decorators)


class Program:
    def __init__(self, project: Project, changed: Set[Symbol]) -> None:
        self.project = project
        self.changed = changed
        self._changed_names = {each.name for each in changed}
        self.is_near_change = cache(self._is_near_change)
        self.kind = cache(project.kind)
        self.member = cache(project.member)
        self.meanings = cache(project.meanings)
        self.is_enum = cache(self._is_enum)
        self.is_plain_type = cache(self._is_plain_type)
        self.function = cache(self._function)
        self.initial_value = cache(self._initial_value)
        self.is_altered = cache(self._is_altered)
        self.decorators_near_change = cache(self._decorators_near_change)
        self.registered = cache(partial(registrations, project))
        self.fields = cache(self._fields)
        self.library_bases = cache(self._library_bases)

    def _is_enum(self, cls: Symbol) -> bool:
        return bool(cls.qualname) and any(base.startswith("enum.") for base in self.library_bases(cls))

    def _is_plain_type(self, path: str, annotation: Expr) -> bool:
        return external_name(self.project, path, annotation).startswith(_PLAIN_TYPES)

    def _is_near_change(self, symbol: Symbol) -> bool:
        """Whether a function is changed, or may call one that is."""
        function = self.function(symbol)
        words = words_in((function.node.body,)) if function else frozenset()
        return symbol in self.changed or not self._changed_names.isdisjoint(words)

    def _function(self, symbol: Symbol, is_setter: bool = False) -> Function | None:
        """None unless one `def` is all that the name can mean."""
        accessor = {"setter"} if is_setter else set()
        found = [
            each
            for each in self.project.bindings(symbol)
            if {"setter", "deleter"}.intersection(map(decorator_name, each.decorators)) == accessor
        ]
        if len(found) != 1 or not (node := found[0].function):
            return None
        names = frozenset(map(decorator_name, node.decorators))
        wrapping = tuple([each for each in node.decorators if not self._is_transparent(symbol.path, each)])
        own = wrapping if all(self._is_own_function(symbol.path, each) for each in wrapping) else ()
        return Function(node, body_of(node), names, bool(wrapping), own, "yield" in words_in((node.body,)))

    def _decorators_near_change(self, symbol: Symbol) -> list[Symbol]:
        """They ran when the function was defined, which dry runs don't follow."""
        written = (each for definition in self.project.bindings(symbol) for each in definition.decorators)
        decorators = (resolve_decorator(self.project, symbol.path, each).symbol for each in written)
        return [each for each in decorators if each and each.qualname and self.is_near_change(each)]

    def _is_own_function(self, path: str, decorator: Expr) -> bool:
        resolved = resolve_decorator(self.project, path, decorator)
        return resolved.symbol is not None and not resolved.rest and self.kind(resolved.symbol) == "function"

    def _is_transparent(self, path: str, decorator: Expr) -> bool:
        name = decorator_name(decorator)
        external = resolve_decorator(self.project, path, decorator).external or ""
        if name in _PROPERTIES or (external.startswith(_TRANSPARENT) and "dispatch" not in name):
            return True
        return gives_back_its_function(self.project, path, decorator)

    def _initial_value(self, variable: Symbol) -> Expr | None:
        """None unless it is bound once, always, and no function rebinds it."""
        match self.project.bindings(variable):
            case [only] if not only.conditions:
                rebinding = {"global", variable.name}
                if not any(rebinding <= body.words for body in self._bodies_spelling(variable)):
                    return assigned(only)
        return None

    def _is_altered(self, variable: Symbol) -> bool:
        """Whether its own module may put things in a container."""
        module = self.project.module(variable.path)
        if any(variable.name in chain for body in self._bodies_spelling(variable) for chain in body.uses.stores):
            return True
        own = [each.node for each in self.project.bindings(variable)]
        others = [statement for statement, _ in module.other_statements() if statement not in own]
        changed = [each.targets for each in others if isinstance(each, Assign)]
        return variable.name in words_in((*changed, *(each for each in others if isinstance(each, ExprStatement))))

    def _fields(self, cls: Symbol) -> list[str]:
        """The parameters of the constructor that a dataclass or the like is given."""
        names = []
        for each in reversed((cls, *self.project.ancestors(cls))):
            scopes = [found.members for found in self.project.bindings(each) if found.members]
            for definition in scopes[-1].ordered if scopes and has_fields(self.project, each) else ():
                if (
                    definition.kind == "variable"
                    and isinstance(definition.node, Field)
                    and "ClassVar" not in words_in(definition.node.annotation)
                ):
                    names.append(definition.name)
        return list(dict.fromkeys(names))

    def _library_bases(self, cls: Symbol) -> list[str]:
        """Those that give an instance any behaviour."""
        bases = self.project.external_bases(cls)
        return [base for base in bases if not base.endswith((".ABC", ".Generic", ".Protocol"))]

    def _bodies_spelling(self, variable: Symbol) -> list[PackedBody]:
        definitions = self.project.module(variable.path).definitions_spelling([variable.name])
        functions = filter(None, (definition.function for definition in definitions))
        return [function.body for function in functions if isinstance(function.body, PackedBody)]
