"""What a production symbol does, in a form that is equal for two revisions if only its spelling changed.

Fingerprints are digests of this form, so its lists and tuples must keep their shape.
"""

from collections.abc import Mapping

from auditor.changes.canonical_code import NameMeanings, canonical_code
from auditor.project.bindings import header, is_dead, only_binds, without_type_arguments
from auditor.project.decorators import is_label, reads_annotations
from auditor.project.inert import FIELD_KINDS, external_name, has_fields, is_inert
from auditor.project.mentions import chains_in
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Scope
from auditor.syntax.nodes import Assign, ClassDef, Expr, Field, FunctionDef, If, Name, Statement, Try
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Tree
from auditor.syntax.uses import Chain
from auditor.syntax.words import words_in

_ALL = Name("__all__")


class Behaviour:
    """One revision's side of a comparison. Equal answers from both sides mean the code does the same."""

    def __init__(self, project: Project, renames: Mapping[Symbol, Symbol] | None = None, is_base: bool = False) -> None:
        self.project = project
        self._names = NameMeanings(project, renames or {}, is_base)

    def of(self, symbol: Symbol) -> list[object]:
        """Empty where the symbol does not exist, or has no behaviour."""
        if not symbol.qualname:
            return self._effects(symbol, self.project.module(symbol.path))
        return [
            (self._code(symbol, definition.conditions), self._definition(symbol, definition))
            for definition in self.project.bindings(symbol)
            if definition.kind != "import" and not is_inert(self.project, symbol, definition)
        ]

    def meaning(self, path: str, chain: Chain) -> object:
        return self._names.meaning(path, chain)

    def _code(self, symbol: Symbol, code: Tree) -> object:
        return canonical_code(self._names, symbol.path, code)

    def _definition(self, symbol: Symbol, definition: Definition) -> object:
        match definition.node:
            case FunctionDef() as function:
                return self._function(symbol, definition, function)
            case ClassDef() as cls if definition.members is not None:
                return self._class(symbol, cls, definition.members)
            case Field(annotation=annotation, value=value):
                return self._code(symbol, (self._effective_annotation(symbol.parent, annotation), value))
            case Assign(targets=(Name(),), value=value):  # the same as a field whose annotation has no effect
                return self._code(symbol, ((), value))
        return self._code(symbol, header(definition.node))

    def _function(self, symbol: Symbol, definition: Definition, function: FunctionDef) -> object:
        decorators = _without_labels(function.decorators)
        are_annotations_read = decorators and reads_annotations(self.project, symbol, definition)
        outside = self._code(symbol, (decorators, function.annotations if are_annotations_read else ()))
        global_names = {first for first, *_ in chains_in(definition)}
        inside = canonical_code(self._names, symbol.path, (function.parameters, body_of(function)), global_names)
        return outside, inside, function.is_async

    def _class(self, symbol: Symbol, cls: ClassDef, members: Scope) -> object:
        bases = tuple(
            base
            for base in map(without_type_arguments, cls.bases)
            if not external_name(self.project, symbol.path, base).endswith(".Generic")
        )
        field_order = []
        if has_fields(self.project, symbol):
            field_order = [self._names.attribute(each.name) for each in members.ordered if type(each.node) is Field]
        heading = self._code(symbol, (bases, cls.keywords, _without_labels(cls.decorators)))
        return heading, field_order, self._effects(symbol, members)

    def _effects(self, holder: Symbol, scope: Scope) -> list[object]:
        """The statements that do more than bind a name."""
        return [
            self._code(holder, (conditions, header(statement)))
            for statement, conditions in scope.statements()
            if _has_effect(statement) and not is_dead(conditions) and _ALL not in walk(header(statement))
        ]

    def _effective_annotation(self, cls: Symbol, annotation: Expr) -> Tree:
        """As much of a field's annotation as matters at run time."""
        if any(reads_annotations(self.project, cls, definition) for definition in self.project.bindings(cls)):
            return annotation
        if has_fields(self.project, cls):
            return tuple(node for node in walk(annotation) if final_name(node) in FIELD_KINDS)
        return ()


def plainly_differs(base: Project, head: Project, symbol: Symbol) -> bool:
    """A shortcut for the common case: a function's body now holds other strings, operators or attributes."""
    match base.bindings(symbol), head.bindings(symbol):
        case [Definition(node=FunctionDef(body=old_body)) as old], [Definition(node=FunctionDef(body=new_body)) as new]:
            before, after = old.uses, new.uses
            if (before.attributes, before.own, before.strings) == (after.attributes, after.own, after.strings):
                return False
            # Casts and local imports can change those without changing behaviour.
            return words_in((old_body, new_body)).isdisjoint(("cast", "import"))
    return False


def _without_labels(decorators: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return tuple(decorator for decorator in decorators if not is_label(decorator))


def _has_effect(statement: Statement) -> bool:
    """An `if` or a `try` counts only as a condition on the statements inside it."""
    return not only_binds(statement) and not isinstance(statement, (If, Try))
