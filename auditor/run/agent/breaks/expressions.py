"""The ways to break one expression of a statement."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from .edits import called_name

# A tier is tried only if no break of an earlier one could be made.
SHARP = 0  # a wrong result of the right type
INDIRECT = 1  # the same, for what an opaque object is made from or used in
CRUDE = 2  # None, which shows little more than that the code ran
MAX_INPUTS = 3

# Wording and labels: a wrong one changes nothing that a test should have to check.
_WORDING = frozenset("description doc epilog help hint metavar msg message reason short_help stacklevel".split())
_TAKES_WORDING = re.compile(
    r".*(Error|Exception|Warning)|warn|warning|debug|info|error|exception|critical|fail"
    r"|getLogger|TypeVar|ParamSpec|NewType|_|gettext|ngettext"
).fullmatch

# How much is done at a time. Any positive number gives the same results.
_IS_TUNING = re.compile(r"(.*[._])?((chunk|buf|buffer|pool)_?size|buffering|max_workers)", re.IGNORECASE).fullmatch


class Mutation(NamedTuple):
    # "wrong" or "void" alter the node's value, "negate" its truth; "swap" replaces it, and "drop" leaves it out.
    # "stop" turns a `continue` into a `break`.
    action: str
    node: ast.AST
    tier: int
    replacement: ast.expr | None = None
    variants: int = 1  # how many wrong values to try
    undoes_edit: bool = False
    idle: bool | None = None  # the truth with which an operand leaves the answer to the others


def swap(node: ast.AST, source: str, tier: int) -> Mutation:
    return Mutation("swap", node, tier, ast.parse(source, mode="eval").body)


def is_none(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


class Expressions:
    def __init__(self, root: ast.AST) -> None:
        self._parents = {child: parent for parent in ast.walk(root) for child in ast.iter_child_nodes(parent)}

    def of_value(self, node: ast.expr, variants: int = 2) -> Iterator[Mutation]:
        if self._is_condition(node):
            yield Mutation("negate", node, SHARP)
            return
        yield Mutation("wrong", node, SHARP, variants=variants)
        inputs = [each for each in _inputs(node) if not self.is_wording(each)]
        yield from (Mutation("wrong", each, INDIRECT, variants=2) for each in inputs[:MAX_INPUTS])
        if isinstance(node, (ast.Call, ast.Await)):  # It may be called for its effect, and return None anyway.
            yield swap(node, "None", CRUDE)
        else:
            yield Mutation("void", node, CRUDE)

    def of_named_value(self, node: ast.expr, name: str) -> Iterator[Mutation]:
        if _IS_TUNING(name) and _is_positive_number(node):
            yield swap(node, "0", SHARP)
        else:
            yield from self.of_value(node, variants=3)

    def of_part(self, node: ast.expr) -> Iterator[Mutation]:
        """An edited part. If it is an opaque object, what holds it can still be wrong and of the right type."""
        holder = self._parents.get(node)
        if isinstance(holder, ast.keyword) and isinstance(node, ast.Constant):
            yield from self.of_named_value(node, holder.arg or "")
        else:
            yield from self.of_value(node, variants=3 if isinstance(node, ast.Constant) else 2)
        if isinstance(holder, ast.keyword):
            yield self._without(holder, "keywords")
        elif isinstance(holder, (ast.List, ast.Tuple)) or (isinstance(holder, ast.Set) and len(holder.elts) > 1):
            yield self._without(node, "elts")
        elif isinstance(holder, ast.Compare) and not self._is_condition(node):
            yield Mutation("negate", holder, INDIRECT)

    def of_choice(self, node: ast.expr) -> Iterator[Mutation]:
        """A new operand or arm. Only the tests in which it gives the answer can vouch for it."""
        holder = self._parents[node]
        if not isinstance(holder, ast.BoolOp) or isinstance(node, ast.Constant):
            yield from self.of_value(node)
            return
        idle = isinstance(holder.op, ast.And)
        if self._is_condition(node):
            yield Mutation("negate", node, SHARP, idle=idle)
        else:
            yield Mutation("wrong", node, SHARP, variants=2, idle=idle)
            yield Mutation("void", node, CRUDE, idle=idle)

    def around(self, part: ast.AST) -> ast.expr | None:
        """The smallest expression with a value of its own that stands for an edited part."""
        node: ast.AST | None = part
        if isinstance(part, (ast.keyword, ast.Starred, ast.FormattedValue)):
            node = part.value
        while node is not None and not (isinstance(node, ast.expr) and self._has_own_value(node)):
            node = self._parents.get(node)
        return node

    def is_positional(self, node: ast.AST | None) -> bool:
        holder = self._parents.get(node) if node else None
        return isinstance(holder, ast.Call) and node in holder.args

    def is_wording(self, node: ast.AST) -> bool:
        holder = self._parents.get(node)
        if holder is None or not isinstance(holder, (ast.expr, ast.keyword)):
            return isinstance(holder, ast.Assert) and node is holder.msg
        if isinstance(holder, ast.keyword) and holder.arg in _WORDING:
            return True
        if isinstance(holder, ast.Call) and node in holder.args:
            if called_name(holder) == "cast" and node is not holder.args[-1]:
                return True
            if _TAKES_WORDING(called_name(holder)) and _has_text(node):
                return True
            is_text = isinstance(node, ast.Call) and called_name(node) in ("str", "repr")
            if is_text and node in holder.args[:1] and isinstance(self._parents.get(holder), ast.Raise):
                return True
        return self.is_wording(holder)

    def _has_own_value(self, node: ast.expr) -> bool:
        holder = self._parents.get(node)
        if isinstance(node, (ast.Starred, ast.Slice, ast.FormattedValue)) or self._is_fixed_syntax(node):
            return False
        if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
            return False
        if isinstance(holder, ast.Call):
            return node is not holder.func
        if isinstance(holder, (ast.Attribute, ast.Subscript, ast.Await)):
            return node is not holder.value
        return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)

    def _is_fixed_syntax(self, node: ast.AST) -> bool:
        """Python allows no call in place of a piece of a format string, or in a pattern."""
        holder = self._parents.get(node)
        if isinstance(holder, ast.FormattedValue):
            return node is holder.format_spec
        holder_name = type(holder).__name__
        if holder_name in ("JoinedStr", "TemplateStr") or (holder_name.startswith("Match") and holder_name != "Match"):
            return True
        return isinstance(holder, (ast.UnaryOp, ast.BinOp)) and self._is_fixed_syntax(holder)

    def _is_condition(self, node: ast.AST) -> bool:
        holder = self._parents.get(node)
        if isinstance(holder, ast.BoolOp):
            return self._is_condition(holder)
        if isinstance(holder, ast.UnaryOp):
            return isinstance(holder.op, ast.Not)
        if isinstance(holder, ast.comprehension):
            return node in holder.ifs
        return node in (getattr(holder, "test", None), getattr(holder, "guard", None))

    def _without(self, item: ast.AST, field: str) -> Mutation:
        holder = self._parents[item]
        smaller = copy.deepcopy(holder)
        del getattr(smaller, field)[getattr(holder, field).index(item)]
        if isinstance(smaller, ast.expr):
            return Mutation("swap", holder, INDIRECT, smaller)
        return Mutation("drop", holder, CRUDE)  # a keyword of a class


def _inputs(node: ast.expr) -> Iterator[ast.expr]:
    """The expressions that an object is made from, and those that they are made from in turn."""
    direct: list[ast.expr] = []
    if isinstance(node, ast.Call):
        direct = [*node.args, *(keyword.value for keyword in node.keywords)]
    elif isinstance(node, (ast.Await, ast.Starred)):
        direct = [node.value]
    elif isinstance(node, ast.Lambda):
        direct = [node.body]
    elif isinstance(node, ast.IfExp):
        direct = [node.test]
    for each in direct:
        if not isinstance(each, (ast.Starred, ast.Lambda)) and not is_none(each) and not _is_self(each):
            yield each
    for each in direct:
        yield from _inputs(each)


def _is_positive_number(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Mult, ast.Pow, ast.LShift)):
        return _is_positive_number(node.left) and _is_positive_number(node.right)
    return isinstance(node, ast.Constant) and type(node.value) is int and node.value > 0


def _is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("self", "cls")


def _has_text(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in ast.walk(node))
