"""One spelling for the arguments of a call into production code: positional where possible, and no literal default."""

from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.terms import StarredTerm, Term
from auditor.syntax.nodes import Expr, Field, Name, Parameter
from auditor.syntax.queries import final_name
from auditor.syntax.tree import Constant
from auditor.syntax.words import words_in

Parameters = tuple[Parameter, ...]


class ArgumentSpelling:
    """For calls of one function, given its parameters at base and at head."""

    def __init__(self, before: Parameters, after: Parameters) -> None:
        old_names, self._names = positional_names(before), positional_names(after)
        self._renames = [
            (old, new)
            for old, new in zip(old_names, self._names, strict=False)
            if old not in self._names and new not in old_names
        ]
        self._defaults = {each.name: each.default for each in after if isinstance(each.default, Constant)}

    def apply(self, args: list[Term], keywords: dict[str, Term]) -> None:
        """Rewrite a call's arguments in place."""
        for old, new in self._renames:
            if old in keywords:
                keywords[new] = keywords.pop(old)
        if StarredTerm in map(type, args):
            return
        for name, value in list(keywords.items()):
            if self._defaults.get(name) == value:
                del keywords[name]
        for name in self._names[len(args) :]:
            if name not in keywords:
                break
            args.append(keywords.pop(name))
        while self._ends_with_default(args):
            args.pop()

    def _ends_with_default(self, args: list[Term]) -> bool:
        if not 0 < len(args) <= len(self._names):
            return False
        last = len(args) - 1
        return self._defaults.get(self._names[last]) == args[last]


def parameters_of(project: Project, symbol: Symbol, is_bound: bool) -> Parameters:
    """The parameters that a caller of a function, method or class fills. Empty if they aren't known."""
    is_class = project.kind(symbol) == "class"
    if not is_class and not is_bound and "." in symbol.qualname:
        return ()
    called = project.member(symbol, "__init__") if is_class else symbol
    if called is None:
        return _field_parameters(project, symbol)
    definitions = project.definitions(called)
    function = definitions[-1].function if definitions else None
    if function is None:
        return ()
    if is_class or (is_bound and Name("staticmethod") not in function.decorators):
        return function.parameters[1:]
    return function.parameters


def _field_parameters(project: Project, cls: Symbol) -> Parameters:
    """The parameters that a dataclass or named tuple gets from its fields."""
    lineage = reversed([cls, *project.ancestors(cls)])
    bodies = [definition.members for each in lineage for definition in project.definitions(each) if definition.members]
    fields: dict[Expr, Parameter] = {}
    for field, conditions in (each for body in bodies for each in body.other_statements()):
        if type(field) is Field and not conditions and not _is_class_variable(field):
            fields[field.target] = Parameter(final_name(field.target), "either", field.value)
    return tuple(fields.values())


def _is_class_variable(field: Field) -> bool:
    return any("ClassVar" in word for word in words_in(field.annotation))  # The annotation may be a string.


def positional_names(parameters: Parameters) -> list[str]:
    return [each.name for each in parameters if each.kind in ("positional", "either")]
