"""What a decorator such as `@register("csv")` puts in a module's table."""

from collections import Counter
from collections.abc import Iterator

from auditor.project.decorators import resolve_decorator
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Assign, Call, Expr, FunctionDef, Name, Return, Subscript
from auditor.syntax.queries import body_of, walk
from auditor.syntax.tree import AnyConstant


def registrations(project: Project, table: Symbol) -> dict[AnyConstant, Symbol]:
    """The keys that are registered just once, by a decorator which is all that adds to the table in its module."""
    definitions = project.module(table.path).definitions_spelling([table.name])
    match [each for each in definitions if any(table.name in chain for chain in each.uses.stores)]:
        case [only] if only.function and _stores_by_key(only.function, table.name):
            found = list(_decorated_with(project, Symbol(table.path, only.qualname)))
            counts = Counter(key for key, _ in found)
            return {key: each for key, each in found if counts[key] == 1}
    return {}


def _stores_by_key(decorator: FunctionDef, table: str) -> bool:
    """Whether it has a nested function that files its argument under the decorator's."""
    for inner in body_of(decorator):
        match decorator.parameters, inner:
            case (key, *_), FunctionDef(parameters=(entry,)) as function:
                return Assign((Subscript(Name(table), Name(key.name)),), Name(entry.name)) in body_of(function)
    return False


def _decorated_with(project: Project, decorator: Symbol) -> Iterator[tuple[AnyConstant, Symbol]]:
    for path in project.spelling([decorator.name], "production"):
        for definition in project.module(path).definitions_spelling([decorator.name]):
            match definition.decorators:
                case (Call(args=(key, *_)) as call,) if isinstance(key, AnyConstant):
                    if resolve_decorator(project, path, call).symbol == decorator:
                        yield key, Symbol(path, definition.qualname)


def gives_back_its_function(project: Project, path: str, decorator: Expr) -> bool:
    """Whether one of the project's decorators leaves the function as it is, as one that registers it does."""
    symbol, _, rest = resolve_decorator(project, path, decorator)
    definition = project.definition(symbol) if symbol and symbol.qualname and not rest else None
    function = definition.function if definition else None
    if function and isinstance(decorator, Call):
        nested = (each for each in body_of(function) if isinstance(each, FunctionDef))
        function = next((each for each in nested if body_of(function)[-1:] == (Return(Name(each.name)),)), None)
    if function is None or len(function.parameters) != 1:
        return False
    (parameter,) = function.parameters
    given, parts = Name(parameter.name), list(walk(body_of(function)))
    is_rebound = any(isinstance(part, Assign) and given in part.targets for part in parts)
    return not is_rebound and {part for part in parts if isinstance(part, Return)} == {Return(given)}
