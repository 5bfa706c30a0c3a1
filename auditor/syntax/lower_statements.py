"""libcst's statements as our nodes."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from auditor.syntax.cst import cst
from auditor.syntax.lower_expressions import arguments, each_parameter, expression, operator_sign, optional, parameters
from auditor.syntax.lower_patterns import pattern
from auditor.syntax.nodes import (
    Assert,
    Assign,
    AugAssign,
    Block,
    Break,
    ClassDef,
    Continue,
    Delete,
    Expr,
    ExprStatement,
    Field,
    For,
    FunctionDef,
    Global,
    Handler,
    If,
    Import,
    ImportFrom,
    Keyword,
    Match,
    MatchCase,
    Name,
    Nonlocal,
    Raise,
    Return,
    Statement,
    Try,
    TupleDisplay,
    TypeAlias,
    While,
    With,
    WithItem,
)
from auditor.syntax.queries import dotted
from auditor.syntax.tree import Constant, Str


class Place(NamedTuple):
    """What encloses a statement."""

    in_class: bool = False  # directly
    in_function: bool = False  # at any depth


def statement(node: cst.CSTNode, place: Place) -> list[Statement]:
    """No nodes for a statement that does nothing, and one for each name of an import."""
    return _BY_TYPE[type(node).__name__](node, place)


def block(lines: Iterable[cst.CSTNode], place: Place) -> Block:
    lowered: list[Statement] = []
    for line in lines:
        if isinstance(line, cst.SimpleStatementLine):
            for simple in line.body:
                lowered += statement(simple, place)
        else:
            lowered += statement(line, place)
    return tuple(lowered)


def doctest(lines: Sequence[cst.CSTNode]) -> str | None:
    """A body's docstring, if it holds examples. No other docstring can change what a test does."""
    first = next(iter(lines), None)
    if isinstance(first, cst.SimpleStatementLine):
        first = first.body[0]
    if not isinstance(first, cst.Expr) or not type(first.value).__name__.endswith("String"):
        return None
    text = expression(first.value)
    return text.value if isinstance(text, Str) and ">>>" in text.value else None


def _body(suite: cst.BaseSuite, place: Place) -> Block:
    return block(suite.body, place)


def _clause(clause: cst.Else | cst.Finally | None, place: Place) -> Block:
    return () if clause is None else _body(clause.body, place)


def _decorators(node: cst.FunctionDef | cst.ClassDef) -> tuple[Expr, ...]:
    return tuple([expression(each.decorator) for each in node.decorators])


def _annotations(node: cst.FunctionDef) -> tuple[Keyword, ...]:
    named = [(each.name.value, each.annotation) for _, each in each_parameter(node.params)]
    named.append(("return", node.returns))
    return tuple([Keyword(name, expression(given.annotation)) for name, given in named if given])


def _function(node: cst.FunctionDef, place: Place) -> list[Statement]:
    function = FunctionDef(
        name=node.name.value,
        parameters=parameters(node.params),
        decorators=_decorators(node),
        body=_body(node.body, Place(in_function=True)),
        is_async=node.asynchronous is not None,
        annotations=() if place.in_function else _annotations(node),
        doctest=doctest(node.body.body),
    )
    return [function]


def _class(node: cst.ClassDef, place: Place) -> list[Statement]:
    bases, keywords = arguments((*node.bases, *node.keywords))
    body = _body(node.body, Place(in_class=True, in_function=place.in_function))
    return [ClassDef(node.name.value, bases, keywords, _decorators(node), body, doctest(node.body.body))]


def _expression(node: cst.Expr, place: Place) -> list[Statement]:
    value = expression(node.value)
    return [] if isinstance(value, Constant) else [ExprStatement(value)]


def _assign(node: cst.Assign, place: Place) -> list[Statement]:
    targets = tuple([expression(each.target) for each in node.targets])
    return [Assign(targets, expression(node.value))]


def _annotated(node: cst.AnnAssign, place: Place) -> list[Statement]:
    target, value = expression(node.target), optional(node.value)
    if place.in_class:
        return [Field(target, expression(node.annotation.annotation), value)]
    return [] if value is None else [Assign((target,), value)]


def _augmented(node: cst.AugAssign, place: Place) -> list[Statement]:
    return [AugAssign(operator_sign(node.operator), expression(node.target), expression(node.value))]


def _raise(node: cst.Raise, place: Place) -> list[Statement]:
    cause = expression(node.cause.item) if node.cause else None
    return [Raise(optional(node.exc), cause)]


def _delete(node: cst.Del, place: Place) -> list[Statement]:
    target = expression(node.target)
    return [Delete(target.items if isinstance(target, TupleDisplay) else (target,))]


def _dotted_name(node: cst.BaseExpression | None) -> str:
    return ".".join(dotted(expression(node)) or ()) if node else ""


def _import(node: cst.Import, place: Place) -> list[Statement]:
    lowered: list[Statement] = []
    for alias in node.names:
        module = _dotted_name(alias.name)
        if alias.asname:
            lowered.append(Import(_dotted_name(alias.asname.name), module, module))
        else:
            package, _, _ = module.partition(".")
            lowered.append(Import(package, package, module))
    return lowered


def _import_from(node: cst.ImportFrom, place: Place) -> list[Statement]:
    module = "." * len(node.relative) + _dotted_name(node.module)
    if isinstance(node.names, cst.ImportStar):
        return [ImportFrom("*", module, "*")]
    lowered: list[Statement] = []
    for alias in node.names:
        name = _dotted_name(alias.name)
        bound_name = _dotted_name(alias.asname.name) if alias.asname else name
        lowered.append(ImportFrom(bound_name, module, name))
    return lowered


def _declared(node: cst.Global | cst.Nonlocal) -> tuple[Name, ...]:
    return tuple(Name(item.name.value) for item in node.names)


def _if(node: cst.If, place: Place) -> list[Statement]:
    otherwise = tuple(_if(node.orelse, place)) if isinstance(node.orelse, cst.If) else _clause(node.orelse, place)
    return [If(expression(node.test), _body(node.body, place), otherwise)]


def _for(node: cst.For, place: Place) -> list[Statement]:
    return [For(expression(node.target), expression(node.iter), _body(node.body, place), _clause(node.orelse, place))]


def _while(node: cst.While, place: Place) -> list[Statement]:
    return [While(expression(node.test), _body(node.body, place), _clause(node.orelse, place))]


def _try(node: cst.Try | cst.TryStar, place: Place) -> list[Statement]:
    handlers = []
    for each in node.handlers:
        name = _dotted_name(each.name.name) if each.name else None
        handlers.append(Handler(optional(each.type), name, _body(each.body, place)))
    return [Try(_body(node.body, place), tuple(handlers), _clause(node.orelse, place), _clause(node.finalbody, place))]


def _with(node: cst.With, place: Place) -> list[Statement]:
    items = []
    for each in node.items:
        target = expression(each.asname.name) if each.asname else None
        items.append(WithItem(expression(each.item), target))
    return [With(tuple(items), _body(node.body, place))]


def _match(node: cst.Match, place: Place) -> list[Statement]:
    cases = [MatchCase(pattern(each.pattern), optional(each.guard), _body(each.body, place)) for each in node.cases]
    return [Match(expression(node.subject), tuple(cases))]


# By the name of libcst's class, since not every version of it has them all.
_BY_TYPE: dict[str, Callable[..., list[Statement]]] = {
    "FunctionDef": _function,
    "ClassDef": _class,
    "Expr": _expression,
    "Assign": _assign,
    "AnnAssign": _annotated,
    "AugAssign": _augmented,
    "Assert": lambda node, _: [Assert(expression(node.test), optional(node.msg))],
    "Return": lambda node, _: [Return(optional(node.value))],
    "Raise": _raise,
    "Del": _delete,
    "Pass": lambda node, _: [],
    "Break": lambda node, _: [Break()],
    "Continue": lambda node, _: [Continue()],
    "Import": _import,
    "ImportFrom": _import_from,
    "LazyImport": _import,
    "LazyImportFrom": _import_from,
    "Global": lambda node, _: [Global(_declared(node))],
    "Nonlocal": lambda node, _: [Nonlocal(_declared(node))],
    "TypeAlias": lambda node, _: [TypeAlias(expression(node.name), expression(node.value))],
    "If": _if,
    "For": _for,
    "While": _while,
    "Try": _try,
    "TryStar": _try,
    "With": _with,
    "Match": _match,
}
