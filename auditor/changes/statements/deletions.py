"""Which deleted symbols need evidence: those that other code may use without naming them in this repository."""

from auditor.project.bindings import right_hand_side
from auditor.project.decorators import is_from_framework, resolve_decorator
from auditor.project.inert import has_fields
from auditor.project.layout import folder_of, folders_above, join
from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder, is_private
from auditor.syntax.nodes import Attribute, Call, FunctionDef, Name, Return
from auditor.syntax.queries import body_of
from auditor.syntax.words import words_in

_ONLY_DESCRIBE = frozenset({"__slots__", "__repr__", "__match_args__"})
_GENERATED = ("__init__", "__eq__")
_DISCOVERED = {"Migration": "migrations", "Command": "management/commands", "upgrade": "versions"}
_PLAIN_BASES = ("builtins.object", "typing.", "typing_extensions.", "abc.")


def is_missed(base: Project, head: Project, symbol: Symbol) -> bool:
    """Whether deleting a symbol may change what the project does for its users."""
    if not symbol.qualname:
        return False
    if _is_registered(base, symbol) or _is_discovered(symbol):
        return True
    if symbol.name in _GENERATED and head.kind(symbol.parent) == "class" and has_fields(head, symbol.parent):
        return has_fields(base, symbol.parent)  # Otherwise its class has become a dataclass, whose fields are judged.
    if symbol.parent.qualname:
        return (
            head.kind(symbol.parent) == "class" and is_called_by_name(base, symbol) and not _only_defers(base, symbol)
        )
    return _is_exported(base, symbol)


def _only_defers(project: Project, member: Symbol) -> bool:
    """Whether a method is just `return super().method(...)`, with its own parameters and no defaults."""
    match [each.function for each in project.definitions(member)]:
        case [FunctionDef(parameters=(_, *given), decorators=(), is_async=False) as method]:
            inherited = Attribute(Call(Name("super"), (), ()), member.name)
            call = Call(inherited, tuple(Name(each.name) for each in given), ())
            return body_of(method) == (Return(call),) and not any(each.default for each in given)
    return False


def _is_discovered(symbol: Symbol) -> bool:
    """Whether Django or Alembic finds it by its name and folder."""
    return symbol.qualname in _DISCOVERED and folder_of(symbol.path).endswith(_DISCOVERED[symbol.qualname])


def _is_registered(project: Project, symbol: Symbol) -> bool:
    """As a route, a command or a validator is."""
    for definition in project.bindings(symbol):
        for decorator in definition.decorators:
            if resolve_decorator(project, symbol.path, decorator).rest:
                return True
            if is_from_framework(project, symbol.path, decorator):
                return True
    return False


def is_called_by_name(project: Project, member: Symbol) -> bool:
    """A special method, an override, or a member that a computed name or a library's base class may look for."""
    if is_dunder(member.name):
        return member.name not in _ONLY_DESCRIBE
    cls = member.parent
    if any(ancestor != cls and project.kind(ancestor.child(member.name)) for ancestor in project.ancestors(cls)):
        return True
    if _fits_computed_name(project, member):
        return True
    has_library_base = any(not name.startswith(_PLAIN_BASES) for name in project.external_bases(cls))
    return not is_private(member.name) and (has_library_base or _is_exported(project, cls))


def _fits_computed_name(project: Project, member: Symbol) -> bool:
    """As `_on_pay` does where its class has `getattr(self, f"_on_{kind}")`."""
    classes = [each for cls in (member.parent, *project.ancestors(member.parent)) for each in project.definitions(cls)]
    methods = [method for cls in classes if cls.members for method in cls.members.ordered]
    prefixes = {name.removesuffix("*") for method in methods for name in method.uses.own if name.endswith("*")}
    return member.name.startswith(tuple(prefixes - {""}))


def _is_exported(project: Project, symbol: Symbol) -> bool:
    if is_private(symbol.name) or symbol.parent.qualname:
        return False
    if project.kind(symbol) == "import":  # Only a package's re-exports are listed as deleted.
        return True
    listings = map(right_hand_side, project.module(symbol.path).live("__all__"))
    if any(listing and symbol.name in words_in(listing) for listing in listings):
        return True
    packages = [join(folder, "__init__.py") for folder in folders_above(symbol.path)]
    importers = [path for path in packages if path in project.tree.files and path != symbol.path]
    is_lazy = any(
        all(word in project.module(path).words for word in ("__getattr__", symbol.name)) for path in importers
    )
    return is_lazy or any(project.resolve(path, (symbol.name,)).symbol == symbol for path in importers)
