"""Whether two statements say the same thing in other words."""

import operator
import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from auditor.changes.statements.forms import GlobalName, Side
from auditor.changes.statements.units import Unit
from auditor.project.bindings import right_hand_side
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    BinaryOp,
    BoolOp,
    Call,
    Compare,
    DictDisplay,
    Display,
    Expr,
    FormattedValue,
    FString,
    IfExp,
    Keyword,
    Name,
    Pair,
    Raise,
    SetDisplay,
    Slice,
    TupleDisplay,
    UnaryOp,
)
from auditor.syntax.queries import walk
from auditor.syntax.tree import NONE, Constant, Int, Node, Singleton, Str, children, map_children, sort_key

_MAX_TEMPORARIES = 6  # Putting each in the next one's place may multiply a statement's size.
_NEGATED = {"==": "!=", "!=": "==", "in": "not in", "is": "is not"}
_POSITIVE = {negative: positive for positive, negative in _NEGATED.items()}
_MIRRORED = {">": "<", ">=": "<="}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "|": operator.or_}


def is_literal(node: Node) -> bool:
    return all(isinstance(part, (Constant, Display, DictDisplay, Pair)) for part in walk(node))


def outline(node: Node) -> Node:
    """A node without what is inside it."""
    return map_children(node, lambda _: NONE)


def difference(before: Node, after: Node) -> tuple[Node, Node]:
    """The smallest parts of two forms that hold all that differs."""
    if outline(before) == outline(after):
        match [(old, new) for old, new in zip(children(before), children(after), strict=True) if old != new]:
            case [(old, new)]:
                return difference(old, new)
    return before, after


def with_values(side: Side, form: Node) -> Node:
    """Giving a value a name doesn't change it, so put each named constant's value in its place."""
    if isinstance(form, Assign):
        assigned = form.value
        return map_children(form, lambda part: with_values(side, part) if part is assigned else part)
    if isinstance(form, Call) and form.keywords:
        form = _by_position(side, form)
    if isinstance(form, GlobalName) and form.symbol and (value := _literal_of(side, form.symbol)):
        return value
    return map_children(form, lambda part: with_values(side, part))


def _by_position(side: Side, call: Call) -> Call:
    """A call of one of the project's functions, with as few arguments passed by name as can be."""
    parameters = side.parameters(call.function)
    defaults = {Keyword(each.name, each.default) for each in parameters if isinstance(each.default, Constant)}
    args, named = list(call.args), {each.name: each for each in call.keywords if each not in defaults}
    for parameter in parameters[len(args) :]:
        if parameter.kind != "either" or parameter.name not in named:
            break
        args.append(named.pop(parameter.name).value)
    return Call(call.function, tuple(args), tuple(named.values()))


def temporaries(units: Iterable[Unit], kept_names: Iterable[str]) -> dict[Node, Node]:
    """The value of each local that is assigned once, and that the other side of the patch lacks."""
    values: dict[Name, list[Node]] = {}
    for unit in units:
        match unit.form:
            case Assign(targets=(Name() as name,), value=value) | AugAssign(target=Name() as name, value=value):
                values.setdefault(name, []).append(value)
    kept = set(kept_names)
    once: dict[Node, Node] = {
        name: found[0] for name, found in values.items() if len(found) == 1 and name.id not in kept
    }
    return once if len(once) <= _MAX_TEMPORARIES else {}


def class_constants(side: Side, method: Symbol, units: Iterable[Unit], other: Side) -> dict[Node, Node]:
    """The value of each `self.LIMIT` that a method reads, if its class sets it to a literal on this side alone."""
    found: dict[Node, Node] = {}
    for part in walk(tuple(unit.form for unit in units)) if method.parent.qualname else ():
        if isinstance(part, Attribute) and part.name.isupper() and part.value in (Name("self"), Name("cls")):
            constant = method.parent.child(part.name)
            if (value := _literal_of(side, constant)) and not other.project.kind(other.own_name(constant)):
                found[part] = value
    return found


def _literal_of(side: Side, variable: Symbol) -> Node | None:
    match [right_hand_side(each) for each in side.project.bindings(side.own_name(variable))]:
        case [value] if value and is_literal(value):
            return value
    return None


def inlined(form: Node, values: Mapping[Node, Node]) -> Node:
    if isinstance(form, (Name, Attribute)) and form in values:
        return inlined(values[form], {name: value for name, value in values.items() if name != form})
    return map_children(form, lambda part: inlined(part, values)) if values else form


def plainly(form: Node) -> Node:
    """One spelling for comparisons, sums and formatted text that differ only in style."""
    form = _without_subtraction(map_children(form, plainly))
    match form:
        case UnaryOp(op="not", operand=Compare(op=op) as inner) if op in _NEGATED:
            return replace(inner, op=_NEGATED[op])
        case UnaryOp(op="not", operand=BoolOp(op=op, values=values)):
            opposite = BoolOp("and" if op == "or" else "or", tuple([UnaryOp("not", each) for each in values]))
            return map_children(opposite, plainly)
        case Compare(op="is" | "is not", right=Singleton(value=None)):
            return replace(form, op="==" if form.op == "is" else "!=")
        case Compare(op="in" | "not in", right=Display(items=options)):
            return replace(form, right=SetDisplay(tuple(sorted(options, key=sort_key))))
        case Compare(op=">" | ">="):
            return Compare(_MIRRORED[form.op], form.right, form.left)
        case Compare(op="==" | "!=", left=Constant()):
            return Compare(form.op, form.right, form.left)
        case IfExp(test=UnaryOp(op="not", operand=test)):
            return IfExp(test, form.otherwise, form.then)
        case IfExp(test=Compare(op="!=" | "not in" | "is not" as op) as test):
            return IfExp(replace(test, op=_POSITIVE[op]), form.otherwise, form.then)
        case SetDisplay():
            return SetDisplay(tuple(sorted(form.items, key=sort_key)))
        case Slice(lower=Int(value=0), step=None):
            return replace(form, lower=None)
        case Call(keywords=(_, _, *_)):
            return replace(form, keywords=tuple(sorted(form.keywords, key=sort_key)))
        case Raise():
            return Raise(form.exception, None)
        case AugAssign():
            return Assign((form.target,), BinaryOp(form.op, form.target, form.value))
        case BinaryOp(op="+", left=Str(value=start), right=Str(value=end)):
            return Str(start + end)
        case BinaryOp(op=op, left=Int(value=left), right=Int(value=right)) if op in _ARITHMETIC:
            return Int(_ARITHMETIC[op](left, right))
        case BinaryOp(op="**" | "<<" as op, left=Int(value=left), right=Int(value=right)) if _are_small(left, right):
            return Int(left**right if op == "**" else left << right)
        case BinaryOp(op="%", left=Str(value=template), right=values):
            return _filled(
                re.split("%[sd]", template), values.items if isinstance(values, TupleDisplay) else (values,), form
            )
        case Call(function=Attribute(value=Str(value=template), name="format"), keywords=()):
            return _filled(template.split("{}"), form.args, form)
        case BinaryOp(op="+") if isinstance(form.left, (Str, FString)) or isinstance(form.right, (Str, FString)):
            return FString((*_parts(form.left), *_parts(form.right)))
    return form


def _are_small(base: int, exponent: int) -> bool:
    """The audited code chooses them, and could make a power too large to work out."""
    return abs(base) <= 1024 and 0 <= exponent <= 64


def _without_subtraction(form: Node) -> Node:
    """`a == b - 1` as `a + 1 == b`."""
    if isinstance(form, Compare) and form.op in ("==", "!=", "<", "<=", ">", ">="):
        match form.left, form.right:
            case left, BinaryOp(op="-", left=right, right=Int() as number):
                return Compare(form.op, BinaryOp("+", left, number), right)
            case BinaryOp(op="-", left=left, right=Int() as number), right:
                return Compare(form.op, left, BinaryOp("+", right, number))
    return form


def _filled(texts: list[str], values: tuple[Expr, ...], otherwise: Node) -> Node:
    if len(texts) != len(values) + 1:
        return otherwise
    parts: list[Str | FormattedValue] = [Str(texts[0])]
    for value, text in zip(values, texts[1:], strict=True):
        parts += [FormattedValue(value, None, None), Str(text)]
    return FString(tuple([part for part in parts if part != Str("")]))


def _parts(text: Expr) -> tuple[Str | FormattedValue, ...]:
    match text:
        case Str():
            return (text,)
        case FString():
            return text.parts
        case Call(function=GlobalName(owner="builtins", name="str"), args=(value,)):
            return (FormattedValue(value, None, None),)
    return (FormattedValue(text, None, None),)
