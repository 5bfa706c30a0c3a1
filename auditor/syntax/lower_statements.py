"""libcst statements as tuples."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from auditor.syntax.lower_expressions import arguments, each_parameter, expression, optional, parameters, symbol
from auditor.syntax.nodes import LITERALS, Node, dotted


class Place(NamedTuple):
    in_class: bool = False
    in_function: bool = False


def block(lines: Iterable[Any], place: Place) -> tuple[Node, ...]:
    lowered: list[Node] = []
    for line in lines:
        kind = type(line).__name__
        for statement in line.body if kind == "SimpleStatementLine" else (line,):
            lowered += _BY_TYPE[type(statement).__name__](statement, place)
    return tuple(lowered)


def doctest(lines: Any) -> str | None:
    """A body's docstring, if it holds examples. No other docstring can change what a test does."""
    first = lines[0] if lines else None
    if first is not None and type(first).__name__ == "SimpleStatementLine":
        first = first.body[0]
    if first is None or type(first).__name__ != "Expr" or not type(first.value).__name__.endswith("String"):
        return None
    text = expression(first.value)
    return text[1] if text[0] == "str" and ">>>" in text[1] else None


def _suite(owner: Any, place: Place) -> tuple[Node, ...]:
    return () if owner is None else block(owner.body.body, place)


def _decorators(node: Any) -> Node:
    return tuple([expression(each.decorator) for each in node.decorators])


def _function(node: Any, place: Place) -> list[Node]:
    annotations = []
    if not place.in_function:
        named = [(each.name.value, each.annotation) for _, each in each_parameter(node.params)]
        annotations = [("kw", name, expression(a.annotation)) for name, a in (*named, ("return", node.returns)) if a]
    header = (node.name.value, parameters(node.params), _decorators(node))
    body = _suite(node, Place(in_function=True))
    return [("def", *header, body, node.asynchronous is not None, tuple(annotations), doctest(node.body.body))]


def _class(node: Any, place: Place) -> list[Node]:
    bases, keywords = arguments((*node.bases, *node.keywords))
    body = _suite(node, Place(in_class=True, in_function=place.in_function))
    return [("class", node.name.value, bases, keywords, _decorators(node), body, doctest(node.body.body))]


def _expression(node: Any, place: Place) -> list[Node]:
    value = expression(node.value)
    return [] if value[0] in LITERALS else [("expr", value)]


def _annotated(node: Any, place: Place) -> list[Node]:
    target, value = expression(node.target), optional(node.value)
    if place.in_class:
        return [("field", target, expression(node.annotation.annotation), value)]
    return [] if value is None else [("assign", (target,), value)]


def _name(node: Any) -> str:
    return ".".join(dotted(expression(node)) or ())


def _import(node: Any, place: Place) -> list[Node]:
    lowered: list[Node] = []
    for alias in node.names:
        module = _name(alias.name)
        top = module.partition(".")[0]
        lowered.append(
            ("import", alias.asname.name.value, module, module) if alias.asname else ("import", top, top, module)
        )
    return lowered


def _import_from(node: Any, place: Place) -> list[Node]:
    module = "." * len(node.relative) + (_name(node.module) if node.module else "")
    if type(node.names).__name__ == "ImportStar":
        return [("from", "*", module, "*")]
    return [("from", (alias.asname or alias).name.value, module, alias.name.value) for alias in node.names]


def _if(node: Any, place: Place) -> list[Node]:
    otherwise = tuple(_if(node.orelse, place)) if type(node.orelse).__name__ == "If" else _suite(node.orelse, place)
    return [("if", expression(node.test), _suite(node, place), otherwise)]


def _try(node: Any, place: Place) -> list[Node]:
    handlers = tuple(
        ("except", optional(each.type), each.name.name.value if each.name else None, _suite(each, place))
        for each in node.handlers
    )
    return [("try", _suite(node, place), handlers, _suite(node.orelse, place), _suite(node.finalbody, place))]


def _with(node: Any, place: Place) -> list[Node]:
    items = tuple(("item", expression(i.item), expression(i.asname.name) if i.asname else None) for i in node.items)
    return [("with", items, _suite(node, place))]


def _delete(node: Any, place: Place) -> list[Node]:
    target = expression(node.target)
    return [("del", target[1] if target[0] == "tuple" else (target,))]


def _captures(name: Any) -> list[Node]:
    return [] if name is None else [("capture", name.value)]


def _pattern(node: Any) -> Node:
    kind = type(node).__name__.removeprefix("Match").lower()
    if kind in ("value", "singleton"):
        return ("pattern", "value", (expression(node.value),))
    if kind == "sequenceelement":
        return _pattern(node.value)
    if kind == "orelement":
        return _pattern(node.pattern)
    if kind in ("as", "star"):
        parts = [_pattern(node.pattern)] if getattr(node, "pattern", None) else []
        parts += _captures(node.name)
    elif kind == "mapping":
        parts = [("pair", expression(each.key), _pattern(each.pattern)) for each in node.elements]
        parts += _captures(node.rest)
    elif kind == "class":
        parts = [expression(node.cls), *map(_pattern, node.patterns)]
        parts += [("kw", each.key.value, _pattern(each.pattern)) for each in node.kwds]
    else:
        kind, parts = "or" if kind == "or" else "sequence", list(map(_pattern, node.patterns))
    return ("pattern", kind, tuple(parts))


def _match(node: Any, place: Place) -> list[Node]:
    cases = tuple(("case", _pattern(each.pattern), optional(each.guard), _suite(each, place)) for each in node.cases)
    return [("match", expression(node.subject), cases)]


_BY_TYPE: dict[str, Callable[[Any, Place], list[Node]]] = {
    "FunctionDef": _function,
    "ClassDef": _class,
    "Expr": _expression,
    "Assign": lambda n, _: [("assign", tuple([expression(t.target) for t in n.targets]), expression(n.value))],
    "AnnAssign": _annotated,
    "AugAssign": lambda n, _: [("augassign", symbol(n.operator), expression(n.target), expression(n.value))],
    "Assert": lambda n, _: [("assert", expression(n.test), optional(n.msg))],
    "Return": lambda n, _: [("return", optional(n.value))],
    "Raise": lambda n, _: [("raise", optional(n.exc), expression(n.cause.item) if n.cause else None)],
    "Del": _delete,
    "Pass": lambda n, _: [],
    "Break": lambda n, _: [("break",)],
    "Continue": lambda n, _: [("continue",)],
    "Import": _import,
    "ImportFrom": _import_from,
    "LazyImport": _import,
    "LazyImportFrom": _import_from,
    "Global": lambda n, _: [("global", tuple(("name", item.name.value) for item in n.names))],
    "Nonlocal": lambda n, _: [("nonlocal", tuple(("name", item.name.value) for item in n.names))],
    "TypeAlias": lambda n, _: [("typealias", expression(n.name), expression(n.value))],
    "If": _if,
    "For": lambda n, p: [("for", expression(n.target), expression(n.iter), _suite(n, p), _suite(n.orelse, p))],
    "While": lambda n, p: [("while", expression(n.test), _suite(n, p), _suite(n.orelse, p))],
    "Try": _try,
    "TryStar": _try,
    "With": _with,
    "Match": _match,
}
