"""Whether one statement is a mutant of another: the same but for values, operators, or slips of that size."""

from msgspec.structs import replace

from auditor.changes.statements.equivalence import is_literal, outline
from auditor.changes.statements.forms import GlobalName, Side
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    BinaryOp,
    BoolOp,
    Break,
    Call,
    Compare,
    Continue,
    DictDisplay,
    Display,
    FString,
    Keyword,
    Pattern,
    Slice,
    Subscript,
    UnaryOp,
)
from auditor.syntax.tree import FALSE, NONE, TRUE, Constant, Float, Int, Node, Str, children, map_children

_VALUE = Str("<value>")
# Functions and methods that are operators in all but spelling, each with the one that stands for its family.
_SIBLINGS = {"max": "min", "any": "all", "floor": "ceil", "upper": "lower", "endswith": "startswith"}
_SIBLINGS |= {"lstrip": "strip", "rstrip": "strip", "rfind": "find", "rsplit": "split", "rpartition": "partition"}
_SIBLINGS |= {"search": "match", "fullmatch": "match"}
_ORDERED_OPERATORS = frozenset("- / // % ** << >> < <= > >= in".split())


def is_mutant(base: Side, head: Side, before: Node, after: Node) -> bool:
    if _shape(before) == _shape(after) or _is_adjusted(before, after) or _is_adjusted(after, before):
        return True
    if {before, after} == {Break(), Continue()} or _stops_accumulating(before, after):
        return True
    if _has_swapped_operands(before, after) or _has_swapped_arguments(base, head, before, after):
        return True
    if isinstance(before, Call) and before.function == after:  # a decorator that loses its options
        return bool(before.keywords) and not before.args
    if isinstance(before, Call) and isinstance(after, Call):
        if isinstance(before.function, GlobalName) and before.function != after.function:
            return False
        if _has_same_parameters(base, head, after):
            before, after = _without_options(before), _without_options(after)
    old_parts, new_parts = children(before), children(after)
    if not old_parts or outline(before) != outline(after):
        return before == after
    return all(is_mutant(base, head, old, new) for old, new in zip(old_parts, new_parts, strict=True))


def _shape(form: Node) -> Node:
    """A form without its values and operators."""
    match form:
        case UnaryOp():
            return _shape(form.operand)
        case Constant() | Display() | DictDisplay() | BinaryOp() if _is_fixed(form):
            return _VALUE
        case Pattern(kind="or") if all(isinstance(each, Pattern) and each.kind == "value" for each in form.parts):
            return Pattern("value", (_VALUE,))
        case FString():
            form = FString(tuple([part for part in form.parts if not isinstance(part, Str)]))
        case Slice():
            form = Slice(form.lower or NONE, form.upper or NONE, form.step or NONE)
        case GlobalName() if form.owner != "builtins":  # one of a set of options, such as `Colour.RED`
            return GlobalName(form.owner, "", None)
        case Call(function=GlobalName() | Attribute() as function):
            operator = replace(function, name=_SIBLINGS.get(function.name, function.name))
            return replace(map_children(form, _shape), function=map_children(operator, _shape))
        case BinaryOp() | Compare() | AugAssign():
            form = replace(form, op="")
        case BoolOp():
            form = replace(form, op="and")
    return map_children(form, _shape)


def _is_fixed(form: Node) -> bool:
    if isinstance(form, BinaryOp):
        return _is_fixed(form.left) and _is_fixed(form.right)
    return is_literal(form)


def _is_adjusted(exact: Node, other: Node) -> bool:
    """Whether one is the other with a literal worked in, as in `n + 1`, `min(n, 50)` or `rows[:100]`."""
    match other:
        case BinaryOp(left=value, right=Int() | Float()):
            return value == exact
        case Call(function=GlobalName(owner="builtins", name="min" | "max"), args=(_, _) as operands, keywords=()):
            return exact in operands and any(isinstance(each, (Int, Float)) for each in operands)
        case Subscript(value=value, index=Slice() as span):
            return value == exact and any(isinstance(each, Int) for each in children(span))
        case Compare(op="in" | "not in", left=subject, right=Display(items=options)):
            kept = [each for each in options if exact == Compare("==" if other.op == "in" else "!=", subject, each)]
            return len(options) > len(kept) == 1 and all(is_literal(each) for each in options if each not in kept)
    return False


def _stops_accumulating(before: Node, after: Node) -> bool:
    return isinstance(before, AugAssign) and after == Assign((before.target,), before.value)


def _has_swapped_operands(before: Node, after: Node) -> bool:
    if not isinstance(before, (BinaryOp, Compare)) or before.op not in _ORDERED_OPERATORS:
        return False
    return after == replace(before, left=before.right, right=before.left)


def _has_swapped_arguments(base: Side, head: Side, before: Node, after: Node) -> bool:
    """In a call of one of the project's functions, whose parameters are as they were."""
    if not isinstance(before, Call) or not isinstance(after, Call) or replace(before, args=after.args) != after:
        return False
    are_reordered = len(before.args) == len(after.args) and set(before.args) == set(after.args)
    return are_reordered and bool(head.parameters(after.function)) and _has_same_parameters(base, head, after)


def _has_same_parameters(base: Side, head: Side, call: Call) -> bool:
    return base.parameters(call.function) == head.parameters(call.function)


def _without_options(call: Call) -> Call:
    """Passing a flag or a number by name, or ceasing to, changes the value that the parameter has."""
    return replace(call, keywords=tuple([each for each in call.keywords if not _is_option(each)]))


def _is_option(keyword: Keyword) -> bool:
    return keyword.value in (TRUE, FALSE) or isinstance(keyword.value, (Int, Float))
