"""One way to write each idiom that linters rewrite. These work on syntax, before it is interpreted."""

from auditor.syntax.nodes import (
    Attribute,
    BoolOp,
    Call,
    Comprehension,
    DictDisplay,
    Expr,
    ExprStatement,
    For,
    ForClause,
    If,
    ListDisplay,
    Name,
    Pair,
    Starred,
    Subscript,
    TupleDisplay,
)
from auditor.syntax.tree import NONE, Int, Str

CALLS = frozenset({"next", "map", "set", "dict", "get", "encode", "decode", "startswith", "endswith"})
_ITEM = Name("<item>")


def plain_call(node: Call) -> Expr:
    """The usual spelling of a call without keywords, of a name in `CALLS`. It may be the node itself."""
    if type(node.function) is Name:
        return _plain_function_call(node.function.id, node.args) or node
    if type(node.function) is Attribute:
        return _plain_method_call(node.function, node.args) or node
    return node


def _plain_function_call(name: str, args: tuple[Expr, ...]) -> Expr | None:
    match name, args:
        case "next", (Call(function=Name(id="iter"), args=(source,), keywords=()),):
            return _first_of(source)
        case "next", (Comprehension() as source,):
            return _first_of(source)
        case "map", (function, source) if type(source) is not Starred:
            return Comprehension("generator", Call(function, (_ITEM,), ()), (ForClause(_ITEM, source, ()),))
        case "set", (Comprehension(kind="list" | "generator", element=element, clauses=clauses),):
            return Comprehension("set", element, clauses)
        case "dict", (Comprehension(kind="list" | "generator", element=TupleDisplay(items=(key, value))) as pairs,):
            return Comprehension("dict", Pair(key, value), pairs.clauses)
        case "dict", (ListDisplay(items=entries) | TupleDisplay(items=entries),):
            return _dict_of(entries)
    return None


def _plain_method_call(method: Attribute, args: tuple[Expr, ...]) -> Expr | None:
    match method.name, args:
        case "get", (key, default) if default == NONE:
            return Call(method, (key,), ())
        case "encode" | "decode", (Str(value=codec),) if codec.lower() in ("utf-8", "utf8"):
            return Call(method, (), ())
        case "startswith" | "endswith", (TupleDisplay(items=options),) if options and type(method.value) is Name:
            return BoolOp("or", tuple(Call(method, (option,), ()) for option in options))
    return None


def without_keys(container: Expr) -> Expr:
    """`mapping` for `mapping.keys()`, where it is looped over or looked in."""
    match container:
        case Call(function=Attribute(value=mapping, name="keys"), args=(), keywords=()):
            return mapping
    return container


def as_comprehension(loop: For) -> tuple[Name, Comprehension] | None:
    """The list and the comprehension to extend it by, for a `for` that only appends."""
    if loop.otherwise:
        return None
    body = loop.body
    conditions: list[Expr] = []
    while True:
        match body:
            case (If(test=test, body=inner, otherwise=()),):
                conditions.append(test)
                body = inner
            case (ExprStatement(value=Call(function=Attribute(value=Name() as owner, name="append")) as append),):
                break
            case _:
                return None
    if len(append.args) != 1 or append.keywords:
        return None
    (element,) = append.args
    return owner, Comprehension("list", element, (ForClause(loop.target, loop.iterable, tuple(conditions)),))


def _first_of(source: Expr) -> Expr:
    return Subscript(Call(Name("list"), (source,), ()), Int(0))


def _dict_of(entries: tuple[Expr, ...]) -> DictDisplay | None:
    """`{a: b}` for the entries of `dict([(a, b)])`."""
    pairs = []
    for entry in entries:
        if not isinstance(entry, (TupleDisplay, ListDisplay)) or len(entry.items) != 2:
            return None
        if Starred in map(type, entry.items):
            return None
        pairs.append(Pair(*entry.items))
    return DictDisplay(tuple(pairs))
