"""libcst's expressions as our nodes, in one direct walk: libcst's visitors are slower than its parser."""

from collections.abc import Callable, Iterable

from auditor.syntax.cst import cst
from auditor.syntax.lower_strings import concatenate, fstring_text, join_parts, string_literal
from auditor.syntax.nodes import (
    Attribute,
    Await,
    BinaryOp,
    BoolOp,
    BoolOperator,
    Call,
    Compare,
    Comprehension,
    ComprehensionKind,
    DictDisplay,
    Expr,
    ForClause,
    FormattedValue,
    FString,
    IfExp,
    Keyword,
    Lambda,
    ListDisplay,
    Name,
    NamedExpr,
    Pair,
    Parameter,
    ParameterKind,
    SetDisplay,
    Slice,
    Starred,
    Subscript,
    TupleDisplay,
    UnaryOp,
    Yield,
    YieldFrom,
)
from auditor.syntax.tree import FALSE, NONE, TRUE, Bytes, Float, Imaginary, Int, Singleton, Str

_SINGLETONS = {"None": NONE, "True": TRUE, "False": FALSE}
_TEMPLATE = Name("t-string")  # A t-string is read as a call of this on the matching f-string.
_OPERATORS = {
    "Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//", "Modulo": "%", "Power": "**",
    "MatrixMultiply": "@", "LeftShift": "<<", "RightShift": ">>", "BitOr": "|", "BitAnd": "&", "BitXor": "^",
    "Plus": "+", "Minus": "-", "BitInvert": "~", "Not": "not",
    "Equal": "==", "NotEqual": "!=", "In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not",
    "LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">", "GreaterThanEqual": ">=",
}  # fmt: skip


def expression(node: cst.BaseExpression) -> Expr:
    return _BY_TYPE[type(node).__name__](node)


def optional(node: cst.BaseExpression | None) -> Expr | None:
    return None if node is None else expression(node)


def operator_sign(operator: cst.CSTNode) -> str:
    """An operator as it is written, such as "+" or "not in"."""
    return _OPERATORS[type(operator).__name__.removesuffix("Assign")]


def arguments(args: Iterable[cst.Arg]) -> tuple[tuple[Expr, ...], tuple[Keyword, ...]]:
    """The positional and the keyword arguments of a call or class."""
    positional: list[Expr] = []
    keywords = []
    for arg in args:
        value = expression(arg.value)
        if arg.keyword is not None:
            keywords.append(Keyword(arg.keyword.value, value))
        elif not arg.star:
            positional.append(value)
        elif arg.star == "*":
            positional.append(Starred(value))
        else:
            keywords.append(Keyword(None, value))
    return tuple(positional), tuple(keywords)


def each_parameter(node: cst.Parameters) -> list[tuple[ParameterKind, cst.Param]]:
    found: list[tuple[ParameterKind, cst.Param]] = [("positional", each) for each in node.posonly_params]
    found += [("either", each) for each in node.params]
    if isinstance(node.star_arg, cst.Param):
        found.append(("*", node.star_arg))
    found += [("keyword", each) for each in node.kwonly_params]
    if node.star_kwarg:
        found.append(("**", node.star_kwarg))
    return found


def parameters(node: cst.Parameters) -> tuple[Parameter, ...]:
    return tuple([Parameter(each.name.value, kind, optional(each.default)) for kind, each in each_parameter(node)])


def _name(node: cst.Name) -> Expr:
    return _SINGLETONS.get(node.value) or Name(node.value)


def _attribute(node: cst.Attribute) -> Expr:
    return Attribute(expression(node.value), node.attr.value)


def _call(node: cst.Call) -> Expr:
    return Call(expression(node.func), *arguments(node.args))


def _string(node: cst.BaseString) -> Expr:
    """Any string, or several that stand side by side."""
    if isinstance(node, cst.SimpleString):
        return string_literal(node.value)
    pieces: list[cst.BaseString] = []
    while isinstance(node, cst.ConcatenatedString):
        pieces.append(node.left)
        node = node.right
    joined = concatenate([_string_piece(piece) for piece in (*pieces, node)])
    return Call(_TEMPLATE, (joined,), ()) if isinstance(node, cst.TemplatedString) else joined


def _string_piece(node: cst.BaseString) -> Str | Bytes | FString:
    if isinstance(node, cst.SimpleString):
        return string_literal(node.value)
    assert isinstance(node, (cst.FormattedString, cst.TemplatedString))
    return _fstring(node.parts, is_raw="r" in node.start.lower())


def _fstring(parts: Iterable[cst.CSTNode], is_raw: bool) -> Str | FString:
    lowered: list[Str | FormattedValue] = []
    for part in parts:
        if isinstance(part, (cst.FormattedStringText, cst.TemplatedStringText)):
            lowered.append(fstring_text(part.value, is_raw))
        elif isinstance(part, (cst.FormattedStringExpression, cst.TemplatedStringExpression)):
            spec = _fstring(part.format_spec, is_raw) if part.format_spec else None
            conversion = "=" if part.equal else part.conversion
            lowered.append(FormattedValue(expression(part.expression), conversion, spec))
    return join_parts(lowered)


def _items(node: cst.List | cst.Tuple | cst.Set) -> tuple[Expr, ...]:
    items: list[Expr] = []
    for element in node.elements:
        value = expression(element.value)
        items.append(Starred(value) if isinstance(element, cst.StarredElement) else value)
    return tuple(items)


def _dict(node: cst.Dict) -> Expr:
    pairs = []
    for element in node.elements:
        key = expression(element.key) if isinstance(element, cst.DictElement) else None
        pairs.append(Pair(key, expression(element.value)))
    return DictDisplay(tuple(pairs))


def _subscript(node: cst.Subscript) -> Expr:
    value = expression(node.value)
    first, *others = node.slice
    if not others and not isinstance(first.comma, cst.Comma):
        return Subscript(value, _index(first.slice))
    return Subscript(value, TupleDisplay(tuple([_index(element.slice) for element in node.slice])))


def _index(node: cst.BaseSlice) -> Expr:
    if isinstance(node, cst.Slice):
        return Slice(optional(node.lower), optional(node.upper), optional(node.step))
    assert isinstance(node, cst.Index)
    return Starred(expression(node.value)) if node.star else expression(node.value)


def _unary(node: cst.UnaryOperation) -> Expr:
    sign, operand = operator_sign(node.operator), expression(node.expression)
    match sign, operand:
        case "-", Int(value=whole):
            return Int(-whole)
        case "-", Float(value=real):
            return Float(-real)
        case "-", Imaginary(value=imaginary):
            return Imaginary(-imaginary)
    return UnaryOp(sign, operand)


def _binary(node: cst.BinaryOperation) -> Expr:
    return BinaryOp(operator_sign(node.operator), expression(node.left), expression(node.right))


def _boolean(node: cst.BooleanOperation) -> Expr:
    """`a and b and c` is one operation on three values."""
    op: BoolOperator = "and" if isinstance(node.operator, cst.And) else "or"
    values: list[Expr] = []
    for side in (expression(node.left), expression(node.right)):
        if isinstance(side, BoolOp) and side.op == op:
            values += side.values
        else:
            values.append(side)
    return BoolOp(op, tuple(values))


def _comparison(node: cst.Comparison) -> Expr:
    left, links = expression(node.left), []
    for link in node.comparisons:
        right = expression(link.comparator)
        links.append(Compare(operator_sign(link.operator), left, right))
        left = right
    return links[0] if len(links) == 1 else BoolOp("and", tuple(links))


def _comprehension(kind: ComprehensionKind, element: Expr | Pair, clause: cst.CompFor | None) -> Expr:
    clauses = []
    while clause is not None:
        conditions = tuple([expression(condition.test) for condition in clause.ifs])
        clauses.append(ForClause(expression(clause.target), expression(clause.iter), conditions))
        clause = clause.inner_for_in
    return Comprehension(kind, element, tuple(clauses))


def _dict_comprehension(node: cst.DictComp) -> Expr:
    return _comprehension("dict", Pair(expression(node.key), expression(node.value)), node.for_in)


def _yield(node: cst.Yield) -> Expr:
    if isinstance(node.value, cst.From):
        return YieldFrom(expression(node.value.item))
    return Yield(optional(node.value))


# By the name of libcst's class, since not every version of it has them all.
_BY_TYPE: dict[str, Callable[..., Expr]] = {
    "Name": _name,
    "Attribute": _attribute,
    "Call": _call,
    "SimpleString": _string,
    "ConcatenatedString": _string,
    "FormattedString": _string,
    "TemplatedString": _string,
    "Integer": lambda node: Int(int(node.value, 0)),
    "Float": lambda node: Float(float(node.value)),
    "Imaginary": lambda node: Imaginary(complex(node.value)),
    "Ellipsis": lambda node: Singleton(...),
    "List": lambda node: ListDisplay(_items(node)),
    "Tuple": lambda node: TupleDisplay(_items(node)),
    "Set": lambda node: SetDisplay(_items(node)),
    "Dict": _dict,
    "StarredElement": lambda node: Starred(expression(node.value)),
    "Subscript": _subscript,
    "UnaryOperation": _unary,
    "BinaryOperation": _binary,
    "BooleanOperation": _boolean,
    "Comparison": _comparison,
    "IfExp": lambda node: IfExp(expression(node.test), expression(node.body), expression(node.orelse)),
    "Lambda": lambda node: Lambda(parameters(node.params), expression(node.body)),
    "NamedExpr": lambda node: NamedExpr(expression(node.target), expression(node.value)),
    "ListComp": lambda node: _comprehension("list", expression(node.elt), node.for_in),
    "SetComp": lambda node: _comprehension("set", expression(node.elt), node.for_in),
    "GeneratorExp": lambda node: _comprehension("generator", expression(node.elt), node.for_in),
    "DictComp": _dict_comprehension,
    "StarredDictComp": lambda node: _comprehension("dict", Pair(None, expression(node.value)), node.for_in),
    "Await": lambda node: Await(expression(node.expression)),
    "Yield": _yield,
}
