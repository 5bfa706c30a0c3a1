"""Syntax as Python text, for the before and after of a finding. Assertion messages and annotations are left out."""

from collections.abc import Iterable

from auditor.syntax import nodes
from auditor.syntax.queries import body_of
from auditor.syntax.tree import Bytes, Float, Imaginary, Int, Node, Singleton, Str

_NEED_PARENTHESES = (
    nodes.BinaryOp, nodes.BoolOp, nodes.Compare, nodes.IfExp, nodes.Lambda, nodes.UnaryOp, nodes.Await, nodes.NamedExpr,
    nodes.Yield,
)  # fmt: skip
_BRACKETS = {"list": "[]", "set": "{}", "dict": "{}", "generator": "()"}
_MAX_DECIMAL_BITS = 4096  # Python refuses to print much larger numbers in decimal.


def show(node: Node) -> str:
    for printer in (_atom, _operation, _container, _simple_statement, _compound_statement):
        if (text := printer(node)) is not None:
            return text
    raise TypeError(f"{type(node).__name__} is not Python syntax")


def _atom(node: Node) -> str | None:
    match node:
        case nodes.Name(id=name) | nodes.Capture(name=name):
            return name
        case Int(value=number) if number.bit_length() > _MAX_DECIMAL_BITS:
            return hex(number)
        case Singleton() if node.value is ...:
            return "..."
        case Str() | Bytes() | Int() | Float() | Imaginary() | Singleton():
            return repr(node.value)
        case nodes.FString(parts=parts):
            return "f" + repr("".join(part.value if isinstance(part, Str) else show(part) for part in parts))
        case nodes.FormattedValue(conversion=conversion):
            return "{" + show(node.value) + (f"!{conversion}" if conversion else "") + "}"
    return None


def _operation(node: Node) -> str | None:
    match node:
        case nodes.Attribute():
            return f"{_operand(node.value)}.{node.name}"
        case nodes.Call():
            return f"{_operand(node.function)}({_listed((*node.args, *node.keywords))})"
        case nodes.Keyword(name=None) | nodes.Pair(key=None):
            return f"**{show(node.value)}"
        case nodes.Keyword():
            return f"{node.name}={show(node.value)}"
        case nodes.Starred():
            return f"*{_operand(node.value)}"
        case nodes.Subscript():
            return f"{_operand(node.value)}[{show(node.index)}]"
        case nodes.Slice():
            return f"{_maybe('', node.lower)}:{_maybe('', node.upper)}{_maybe(':', node.step)}"
        case nodes.BinaryOp():
            return f"{_operand(node.left)} {node.op} {_operand(node.right)}"
        case nodes.Compare():
            return f"{_side(node.left)} {node.op} {_side(node.right)}"
        case nodes.UnaryOp(op="not"):
            return f"not {_operand(node.operand)}"
        case nodes.UnaryOp():
            return node.op + _operand(node.operand)
        case nodes.BoolOp():
            values = [show(value) if isinstance(value, nodes.Compare) else _operand(value) for value in node.values]
            return f" {node.op} ".join(values)
        case nodes.IfExp():
            return f"{_operand(node.then)} if {show(node.test)} else {_operand(node.otherwise)}"
        case nodes.Lambda():
            return f"lambda {_listed(node.parameters)}".rstrip() + f": {show(node.value)}"
        case nodes.Parameter(kind=kind):
            return (kind if "*" in kind else "") + node.name + _maybe("=", node.default)
        case nodes.NamedExpr():
            return f"{show(node.target)} := {show(node.value)}"
        case nodes.Await():
            return f"await {_operand(node.value)}"
        case nodes.Yield():
            return "yield" + _maybe(" ", node.value)
        case nodes.YieldFrom():
            return f"yield from {show(node.value)}"
    return None


def _container(node: Node) -> str | None:
    match node:
        case nodes.ListDisplay():
            return f"[{_listed(node.items)}]"
        case nodes.TupleDisplay(items=(only,)):
            return f"({show(only)},)"
        case nodes.TupleDisplay():
            return f"({_listed(node.items)})"
        case nodes.SetDisplay():
            return "{" + _listed(node.items) + "}"
        case nodes.DictDisplay():
            return "{" + _listed(node.pairs) + "}"
        case nodes.Pair():
            return f"{_maybe('', node.key)}: {show(node.value)}"
        case nodes.Comprehension():
            opening, closing = tuple(_BRACKETS[node.kind])
            return opening + " ".join(map(show, (node.element, *node.clauses))) + closing
        case nodes.ForClause():
            conditions = "".join(f" if {show(condition)}" for condition in node.conditions)
            return f"for {show(node.target)} in {show(node.iterable)}{conditions}"
        case nodes.Pattern(parts=(part,)):
            return show(part)
        case nodes.Pattern():
            return f"({_listed(node.parts)})"
        case nodes.KeyPattern():
            return f"{show(node.key)}: {show(node.pattern)}"
        case nodes.AttributePattern():
            return f"{node.name}={show(node.pattern)}"
    return None


def _simple_statement(node: Node) -> str | None:
    match node:
        case nodes.ExprStatement():
            return show(node.value)
        case nodes.Assign():
            return " = ".join(map(show, (*node.targets, node.value)))
        case nodes.AugAssign():
            return f"{show(node.target)} {node.op}= {show(node.value)}"
        case nodes.Field():
            return f"{show(node.target)}: {show(node.annotation)}{_maybe(' = ', node.value)}"
        case nodes.TypeAlias():
            return f"type {show(node.target)} = {show(node.value)}"
        case nodes.Delete():
            return f"del {_listed(node.targets)}"
        case nodes.Assert():
            return f"assert {show(node.test)}"
        case nodes.Return():
            return "return" + _maybe(" ", node.value)
        case nodes.Raise():
            return "raise" + _maybe(" ", node.exception) + _maybe(" from ", node.cause)
        case nodes.Break():
            return "break"
        case nodes.Continue():
            return "continue"
        case nodes.Import():
            return f"import {node.loaded_module}" + _alias(node.bound_name, node.bound_module)
        case nodes.ImportFrom():
            return f"from {node.module} import {node.name}" + _alias(node.bound_name, node.name)
        case nodes.Global():
            return f"global {_listed(node.names)}"
        case nodes.Nonlocal():
            return f"nonlocal {_listed(node.names)}"
    return None


def _compound_statement(node: Node) -> str | None:
    match node:
        case nodes.If():
            return _block(f"if {show(node.test)}", node.body) + _clause("else", node.otherwise)
        case nodes.While():
            return _block(f"while {show(node.test)}", node.body) + _clause("else", node.otherwise)
        case nodes.For():
            header = f"for {show(node.target)} in {show(node.iterable)}"
            return _block(header, node.body) + _clause("else", node.otherwise)
        case nodes.Try():
            attempt = "\n".join((_block("try", node.body), *map(show, node.handlers)))
            return attempt + _clause("else", node.otherwise) + _clause("finally", node.final)
        case nodes.Handler(name=name):
            return _block("except" + _maybe(" ", node.types) + (f" as {name}" if name else ""), node.body)
        case nodes.With():
            return _block(f"with {_listed(node.items)}", node.body)
        case nodes.WithItem():
            return show(node.manager) + _maybe(" as ", node.target)
        case nodes.Match():
            return _block(f"match {show(node.subject)}", node.cases)
        case nodes.MatchCase():
            return _block(f"case {show(node.pattern)}{_maybe(' if ', node.guard)}", node.body)
        case nodes.FunctionDef():
            keyword = "async def" if node.is_async else "def"
            return _decorated(node.decorators, f"{keyword} {node.name}({_listed(node.parameters)})", body_of(node))
        case nodes.ClassDef():
            header = f"class {node.name}({_listed((*node.bases, *node.keywords))})".removesuffix("()")
            return _decorated(node.decorators, header, node.body)
    return None


def _operand(node: Node) -> str:
    return f"({show(node)})" if isinstance(node, _NEED_PARENTHESES) else show(node)


def _side(node: Node) -> str:
    """One side of a comparison, which binds more loosely than arithmetic."""
    return show(node) if isinstance(node, (nodes.BinaryOp, nodes.Await)) else _operand(node)


def _listed(items: Iterable[Node]) -> str:
    return ", ".join(map(show, items))


def _maybe(lead: str, node: Node | None) -> str:
    return "" if node is None else lead + show(node)


def _alias(bound_name: str, name: str) -> str:
    return "" if bound_name == name else f" as {bound_name}"


def _block(header: str, body: Iterable[Node]) -> str:
    lines = "\n".join(map(show, body)) or "pass"
    return f"{header}:\n    " + lines.replace("\n", "\n    ")


def _clause(keyword: str, body: nodes.Block) -> str:
    return "\n" + _block(keyword, body) if body else ""


def _decorated(decorators: Iterable[Node], header: str, body: Iterable[Node]) -> str:
    return "".join(f"@{show(decorator)}\n" for decorator in decorators) + _block(header, body)
