"""libcst expressions as tuples. One direct walk: libcst's visitors are slower than its parser."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from auditor.syntax.nodes import FALSE, NONE, TRUE, Node

_CONSTANTS = {"None": NONE, "True": TRUE, "False": FALSE}
_TEMPLATE = ("call", ("name", "t-string"))
_OPERATORS = {
    "Add": "+", "Subtract": "-", "Multiply": "*", "Divide": "/", "FloorDivide": "//", "Modulo": "%", "Power": "**",
    "MatrixMultiply": "@", "LeftShift": "<<", "RightShift": ">>", "BitOr": "|", "BitAnd": "&", "BitXor": "^",
    "Plus": "+", "Minus": "-", "BitInvert": "~", "Not": "not", "And": "and", "Or": "or",
    "Equal": "==", "NotEqual": "!=", "In": "in", "NotIn": "not in", "Is": "is", "IsNot": "is not",
    "LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">", "GreaterThanEqual": ">=",
}  # fmt: skip


def expression(node: Any) -> Node:
    return _BY_TYPE[type(node).__name__](node)


def optional(node: Any) -> Node | None:
    return None if node is None else expression(node)


def symbol(operator: Any) -> str:
    """An operator as it is written, such as "+" or "not in"."""
    return _OPERATORS[type(operator).__name__.removesuffix("Assign")]


def arguments(args: Iterable[Any]) -> tuple[Node, Node]:
    """The positional and the keyword arguments of a call or class."""
    positional, named = [], []
    for arg in args:
        value = expression(arg.value)
        if arg.keyword is not None:
            named.append(("kw", arg.keyword.value, value))
        elif arg.star == "**":
            named.append(("kw", None, value))
        else:
            positional.append(("star", value) if arg.star else value)
    return tuple(positional), tuple(named)


def each_parameter(parameters: Any) -> list[tuple[str, Any]]:
    groups = (
        ("positional", parameters.posonly_params),
        ("either", parameters.params),
        ("*", [parameters.star_arg] if type(parameters.star_arg).__name__ == "Param" else []),
        ("keyword", parameters.kwonly_params),
        ("**", [parameters.star_kwarg] if parameters.star_kwarg else []),
    )
    return [(kind, parameter) for kind, group in groups for parameter in group]


def parameters(node: Any) -> Node:
    return tuple([("param", each.name.value, kind, optional(each.default)) for kind, each in each_parameter(node)])


def _string(node: Any) -> Node:
    literal = node.value
    if literal[0] in "'\"" and "\\" not in literal:
        quote = 3 if literal[:3] in ('"""', "'''") else 1
        return ("str", literal[quote:-quote])
    value = ast.literal_eval(literal)
    return ("bytes" if isinstance(value, bytes) else "str", value)


def _joined(parts: Iterable[Node]) -> Node:
    merged: list[Node] = []
    for part in parts:
        if merged and part[0] == merged[-1][0] != "format":
            merged[-1] = (part[0], merged[-1][1] + part[1])
        elif part != ("str", ""):
            merged.append(part)
    if not merged:
        return ("str", "")
    return merged[0] if len(merged) == 1 and merged[0][0] != "format" else ("fstring", tuple(merged))


def _concatenated(node: Any) -> Node:
    pieces = []
    while type(node).__name__ == "ConcatenatedString":
        pieces.append(expression(node.left))
        node = node.right
    pieces.append(expression(node))
    if pieces[0][:2] == _TEMPLATE:
        return (*_TEMPLATE, (_concatenation(piece[2][0] for piece in pieces),), ())
    return _concatenation(pieces)


def _concatenation(pieces: Iterable[Node]) -> Node:
    return _joined(part for piece in pieces for part in (piece[1] if piece[0] == "fstring" else (piece,)))


def _formatted(parts: Iterable[Any], raw: bool) -> Node:
    lowered: list[Node] = []
    for part in parts:
        if type(part).__name__.endswith("Text"):
            text = part.value.replace("{{", "{").replace("}}", "}")
            if "\\" in text and not raw:
                # The added space completes a backslash that stands just before a replacement field.
                text = (text + " ").encode("latin-1", "backslashreplace").decode("unicode_escape")[:-1]
            lowered.append(("str", text))
        else:
            spec = _formatted(part.format_spec, raw) if part.format_spec else None
            lowered.append(("format", expression(part.expression), "=" if part.equal else part.conversion, spec))
    return _joined(lowered)


def _items(node: Any) -> Node:
    return tuple(
        [
            ("star", expression(item.value)) if type(item).__name__ == "StarredElement" else expression(item.value)
            for item in node.elements
        ]
    )


def _pair(node: Any) -> Node:
    return ("pair", optional(getattr(node, "key", None)), expression(node.value))


def _subscript(node: Any) -> Node:
    items: list[Node] = []
    for element in node.slice:
        part = element.slice
        if type(part).__name__ == "Slice":
            items.append(("slice", optional(part.lower), optional(part.upper), optional(part.step)))
        else:
            value = expression(part.value)
            items.append(("star", value) if part.star else value)
    single = len(items) == 1 and type(node.slice[0].comma).__name__ != "Comma"
    return ("index", expression(node.value), items[0] if single else ("tuple", tuple(items)))


def _unary(node: Any) -> Node:
    operator, value = symbol(node.operator), expression(node.expression)
    return (value[0], -value[1]) if operator == "-" and value[0] in ("int", "float") else ("unary", operator, value)


def _boolean(node: Any) -> Node:
    operator = symbol(node.operator)
    sides = (expression(node.left), expression(node.right))
    return (
        "bool",
        operator,
        tuple(v for side in sides for v in (side[2] if side[:2] == ("bool", operator) else (side,))),
    )


def _comparison(node: Any) -> Node:
    left, links = expression(node.left), []
    for link in node.comparisons:
        right = expression(link.comparator)
        links.append(("compare", symbol(link.operator), left, right))
        left = right
    return links[0] if len(links) == 1 else ("bool", "and", tuple(links))


def _comprehension(kind: str, element: Node, clause: Any) -> Node:
    clauses = []
    while clause is not None:
        conditions = tuple([expression(condition.test) for condition in clause.ifs])
        clauses.append(("clause", expression(clause.target), expression(clause.iter), conditions))
        clause = clause.inner_for_in
    return ("comp", kind, element, tuple(clauses))


def _yield(node: Any) -> Node:
    if type(node.value).__name__ == "From":
        return ("yieldfrom", expression(node.value.item))
    return ("yield", optional(node.value))


_BY_TYPE: dict[str, Callable[[Any], Node]] = {
    "Name": lambda n: _CONSTANTS.get(n.value) or ("name", n.value),
    "Attribute": lambda n: ("attr", expression(n.value), n.attr.value),
    "Call": lambda n: ("call", expression(n.func), *arguments(n.args)),
    "SimpleString": _string,
    "ConcatenatedString": _concatenated,
    "FormattedString": lambda n: _formatted(n.parts, "r" in n.start.lower()),
    "TemplatedString": lambda n: (*_TEMPLATE, (_formatted(n.parts, "r" in n.start.lower()),), ()),
    "Integer": lambda n: ("int", int(n.value, 0)),
    "Float": lambda n: ("float", float(n.value)),
    "Imaginary": lambda n: ("float", complex(n.value)),
    "Ellipsis": lambda n: ("const", ...),
    "List": lambda n: ("list", _items(n)),
    "Tuple": lambda n: ("tuple", _items(n)),
    "Set": lambda n: ("set", _items(n)),
    "Dict": lambda n: ("dict", tuple([_pair(element) for element in n.elements])),
    "StarredElement": lambda n: ("star", expression(n.value)),
    "Subscript": _subscript,
    "UnaryOperation": _unary,
    "BinaryOperation": lambda n: ("binary", symbol(n.operator), expression(n.left), expression(n.right)),
    "BooleanOperation": _boolean,
    "Comparison": _comparison,
    "IfExp": lambda n: ("ifexp", expression(n.test), expression(n.body), expression(n.orelse)),
    "Lambda": lambda n: ("lambda", parameters(n.params), expression(n.body)),
    "NamedExpr": lambda n: ("walrus", expression(n.target), expression(n.value)),
    "ListComp": lambda n: _comprehension("list", expression(n.elt), n.for_in),
    "SetComp": lambda n: _comprehension("set", expression(n.elt), n.for_in),
    "GeneratorExp": lambda n: _comprehension("generator", expression(n.elt), n.for_in),
    "DictComp": lambda n: _comprehension("dict", _pair(n), n.for_in),
    "StarredDictComp": lambda n: _comprehension("dict", _pair(n), n.for_in),
    "Await": lambda n: ("await", expression(n.expression)),
    "Yield": _yield,
}
