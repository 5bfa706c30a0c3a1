"""The class of an object whose attribute is read, where the code nearby shows it."""

from auditor.changes.dangling.sites import Piece
from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import UNBOUND, Symbol
from auditor.syntax.nodes import Assign, Call, ClassDef, Expr, Name
from auditor.syntax.queries import dotted, final_name


def class_of(project: Project, piece: Piece, value: Expr) -> Symbol | None:
    """The class that an expression is, or is plainly an instance of."""
    function = piece.function
    if function and piece.holder.qualname and not any(isinstance(each.node, ClassDef) for each in piece.sites):
        is_static = "staticmethod" in map(final_name, function.decorators)
        receivers = [] if is_static else [Name(each.name) for each in function.parameters[:1]]
        if value in receivers or is_super(value):
            return piece.holder
    if function and isinstance(value, Name):
        annotations = [each.value for each in function.annotations if each.name == value.id]
        statements = (site.node for site in piece.sites)
        values = [each.value for each in statements if isinstance(each, Assign) and value in each.targets]
        match annotations, values:
            case ([declared], []) | ([], [Call() as declared]):
                value = declared
            case _ if values or value.id in (each.name for each in function.parameters):
                return None
    return _class_named(project, piece.symbol.path, value, follows_variable=True)


def _class_named(project: Project, path: str, value: Expr, follows_variable: bool = False) -> Symbol | None:
    chain = dotted(value.function if isinstance(value, Call) else value)
    symbol, _, rest = project.resolve(path, chain) if chain else UNBOUND
    definition = project.definition(symbol) if symbol and symbol.qualname and not rest else None
    if symbol is None or definition is None:
        return None
    if follows_variable and not isinstance(value, Call) and (held := assigned(definition)):
        return _class_named(project, symbol.path, held)
    return symbol if definition.kind == "class" else None


def is_super(value: Expr) -> bool:
    return isinstance(value, Call) and value.function == Name("super")
