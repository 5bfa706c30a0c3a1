"""Which parts of a statement an edit touched."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from difflib import SequenceMatcher

from .locate import header_fields, text_of

# Taking one of these away leaves the same value, so it is not the loss of a guard or an effect.
_CONVERSIONS = frozenset("bool cast dict float frozenset int iter list set str tuple".split())


class Edit:
    """What `new` has that `old` lacks, and whether `old` had anything more."""

    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.new_parts: list[ast.AST] = []
        self.new_choices: list[ast.expr] = []  # operands of `and` or `or`, and arms, that were put beside old ones
        self.removes = False
        self._compare(old, new)

    @property
    def only_removes(self) -> bool:
        return self.removes and not self.new_parts

    def _compare(self, old: ast.AST, new: ast.AST) -> None:
        if text_of(old) == text_of(new) or (_is_super(old) and _is_super(new)):
            return
        if _is_unwrapped(old, new):
            self.removes = True
        elif type(old) is not type(new) or _holds(new, old):
            self.new_parts.append(new)
            self.new_choices += _choices_beside(old, new)
        else:
            before = header_fields(old)
            for name, value in header_fields(new).items():
                self._compare_field(before.get(name), value, new)

    def _compare_field(self, old: object, new: object, owner: ast.AST) -> None:
        if isinstance(old, list) and isinstance(new, list):
            self._compare_lists(old, new, owner)
        elif isinstance(old, ast.AST) and isinstance(new, ast.AST) and not _is_operator(new):
            self._compare(old, new)
        elif isinstance(old, ast.AST) and new is None:
            self.removes = True
        elif text_of(old) != text_of(new):
            self._add(new, owner)

    def _compare_lists(self, old: Sequence[object], new: Sequence[object], owner: ast.AST) -> None:
        before, after = [text_of(each) for each in old], [text_of(each) for each in new]
        if before != after and sorted(before) == sorted(after):
            self.new_parts.append(owner)
            return
        for action, old_start, old_end, start, end in SequenceMatcher(None, before, after, False).get_opcodes():
            if action == "delete":
                self.removes = True
            elif action == "replace" and old_end - old_start == end - start:
                for old_item, item in zip(old[old_start:old_end], new[start:end]):
                    self._compare_field(old_item, item, owner)
            elif action != "equal":
                for item in new[start:end]:
                    self._add(item, owner)
                if action == "insert" and isinstance(owner, ast.BoolOp):
                    self.new_choices += owner.values[start:end]

    def _add(self, part: object, owner: ast.AST) -> None:
        self.new_parts.append(part if isinstance(part, ast.AST) and not _is_operator(part) else owner)


def called_name(call: ast.Call) -> str:
    """The last part of the name that is called."""
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return call.func.id if isinstance(call.func, ast.Name) else ""


def _is_super(node: ast.AST) -> bool:
    """With or without its arguments."""
    return isinstance(node, ast.Call) and called_name(node) == "super"


def _is_operator(node: ast.AST) -> bool:
    return isinstance(node, (ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context))


def _holds(outer: ast.AST, inner: ast.AST) -> bool:
    """Whether an expression has the other inside it."""
    if not isinstance(outer, ast.expr):
        return False
    wanted = text_of(inner)
    return any(type(each) is type(inner) and text_of(each) == wanted for each in ast.walk(outer) if each is not outer)


def _choices_beside(old: ast.AST, new: ast.AST) -> list[ast.expr]:
    """As when `a` becomes `a or b`, or `b if c else a`."""
    choices = new.values if isinstance(new, ast.BoolOp) else []
    if isinstance(new, ast.IfExp):
        choices = [new.body, new.orelse]
    others = [each for each in choices if text_of(each) != text_of(old)]
    return others if others != choices else []


def _is_unwrapped(old: ast.AST, new: ast.AST) -> bool:
    """As when `escape(name)` becomes `name`, or `a and b` becomes `a`."""
    is_conversion = isinstance(old, ast.Call) and called_name(old) in _CONVERSIONS
    is_wrapper = isinstance(old, (ast.Call, ast.BoolOp, ast.BinOp, ast.IfExp, ast.Subscript))
    return is_wrapper and not is_conversion and _holds(old, new)
