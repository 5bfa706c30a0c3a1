"""Branches and table entries that answer one particular input with a fixed value."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.harness.test_aware.code_unit import CodeUnit
from auditor.harness.test_aware.ranges import Range, approached, narrow_range
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    BinaryOp,
    Block,
    BoolOp,
    Call,
    Compare,
    DictDisplay,
    Display,
    Expr,
    FunctionDef,
    If,
    IfExp,
    Match,
    Name,
    Pair,
    Raise,
    Return,
    Subscript,
    TupleDisplay,
    UnaryOp,
)
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import AnyConstant, Constant, Float, Int, Node, Str, Tree

_TRIVIAL = (0, 1, "", b"", None, ...)  # An honest edge case is about one of these.
_SMALL = 10  # Fast paths and dimensions are about numbers up to this.
_MIN_FRAGMENT = 6  # characters; shorter prefixes and suffixes are syntax, not data
_MAX_KEY = 130  # characters of a table's key that are searched for numbers
_DECIDING = frozenset({If, IfExp, BoolOp, BinaryOp, Match, Subscript, Call})

Literals = frozenset[AnyConstant]


class SpecialCase(NamedTuple):
    inputs: Literals  # that it is for
    pinned: int  # how many values it fixes
    answer: Literals  # that it gives, if it gives nothing else
    node: Node  # what a finding shows
    site: Node  # the branch or look-up, among the code's own nodes
    tested: tuple[Expr, ...] = ()  # a branch's condition, and the values of its variables
    span: Range | None = None  # it is for any input between the two in `inputs`
    refuses: bool = False  # it answers by raising

    @property
    def is_telling(self) -> bool:
        """It has an answer of its own, or fixes several values, or involves a number that nothing else explains."""
        if not is_notable(self.inputs):
            return False
        if self.answer:
            return bool(self.answer - self.inputs) or self.pinned > 2
        return self.refuses or self.pinned > 1 or is_arbitrary(self.inputs)

    @property
    def is_about_fragment(self) -> bool:
        """Whether its input is only a part of a string. That is ordinary parsing, unless its answer is arbitrary."""
        return any(map(_searches_text, walk(self.tested)))

    @property
    def is_about_length(self) -> bool:
        return Name("len") in walk(self.tested)


def literals(nodes: Iterable[Node]) -> Literals:
    return frozenset(node for node in nodes if isinstance(node, AnyConstant))


def is_arbitrary(values: Literals) -> bool:
    return bool(values) and all(isinstance(each, (Int, Float)) and each.value > _SMALL for each in values)


def is_constant(tree: Tree) -> bool:
    return all(isinstance(each, (Constant, Display, DictDisplay, Pair, UnaryOp)) for each in walk(tree))


def is_notable(values: Iterable[AnyConstant]) -> bool:
    return any(each.value not in _TRIVIAL for each in values)


def special_cases_in(code: CodeUnit) -> list[SpecialCase]:
    finder = _CaseFinder(code)
    cases = [case for node in code.nodes if type(node) in _DECIDING for case in finder.cases(node)]
    return [case for case in cases if case.is_telling] + _fixed_answer(code)


class _CaseFinder:
    def __init__(self, code: CodeUnit) -> None:
        self._code = code
        parameters = code.root.parameters if isinstance(code.root, FunctionDef) else ()
        self._parameters = {Name(each.name) for each in parameters}

    def cases(self, node: Node) -> Iterator[SpecialCase]:
        """The branches that turn on a parameter's value, and the entries of tables that are looked up."""
        match node:
            case Subscript(value=table, index=key) | Call(function=Attribute(value=table, name="get"), args=(key, *_)):
                yield from self._entries(node, table, key)
            case If():
                shown = If(node.test, node.body, ())
                for outcome, block in ((True, node.body), (False, node.otherwise)):
                    refuses = any(isinstance(statement, Raise) for statement in block)
                    cases = self._branch(node, outcome, _result(block), shown)
                    yield from (case._replace(refuses=refuses) for case in cases)
            case IfExp():
                yield from self._branch(node, True, node.then, node)
                yield from self._branch(node, False, node.otherwise, node)
            case BoolOp(op="and", values=(*tests, result)):
                if values := self._pinned(BoolOp("and", tuple(tests)), True):
                    yield _case(values, result, node, node)
            case BinaryOp(op="*", left=left, right=right):
                if values := self._pinned(left, True) + self._pinned(right, True):
                    yield _case(values, left if is_constant(left) else right, node, node)
            case Match() if self._uses_parameter(node.subject):
                for case in node.cases:
                    values = [part for part in walk(case.pattern) if isinstance(part, Constant)]
                    yield _case(values, _result(case.body), case, node)

    def _branch(self, node: If | IfExp, outcome: bool, result: Expr | None, shown: Node) -> Iterator[SpecialCase]:
        values = self._pinned(node.test, outcome)
        tested = (node.test, *(self._code.value(each) for each in walk(node.test) if isinstance(each, Name)))
        span = narrow_range(node.test) if outcome and not values else None
        if span:
            values = [TupleDisplay((span.low, span.high))]
        if values and (self._may_be_input(tested, values) or Name("len") in walk(tested)):
            case = _case(values, self._code.value(result) if result else None, shown, node)
            yield case._replace(tested=tested, span=span)

    def _entries(self, lookup: Node, table: Expr, key: Expr) -> Iterator[SpecialCase]:
        if is_constant(key):
            return
        for pair in _pairs(self._code.value(table)):
            if pair.key and is_constant(pair) and self._may_be_input(self._code.value(key), [pair.key]):
                yield _case(_key_parts(pair.key), pair.value, pair, lookup)

    def _uses_parameter(self, tested: Tree) -> bool:
        return not self._parameters.isdisjoint(walk(tested))

    def _may_be_input(self, tested: Tree, values: list[Node]) -> bool:
        """An arbitrary number may be a value worked out from the input."""
        return self._uses_parameter(tested) or is_arbitrary(literals(values))

    def _named(self, operand: Expr) -> Expr:
        """The value of a constant. A local variable may have been given another since."""
        return operand if operand in self._code.assigned else self._code.value(operand)

    def _pinned(self, test: Expr, outcome: bool) -> list[Node]:
        """The constants that some values must equal for a condition to have this outcome."""
        match test:
            case UnaryOp(op="not"):
                return self._pinned(test.operand, not outcome)
            case BoolOp() if test.op == ("and" if outcome else "or"):
                return [value for each in test.values for value in self._pinned(each, outcome)]
            case BoolOp():  # Any one of these is enough.
                options = (self._pinned(each, outcome) for each in test.values)
                return next((option for option in options if is_arbitrary(literals(option))), [])
            case Compare(op="==", left=Call(function=Name(id="str" | "repr")), right=Str() as text) if outcome:
                return [Int(int(text.value))] if re.fullmatch(r"\d{1,20}", text.value) else _key_parts(text)
            case _ if outcome and (target := approached(test)):
                return [target]
            case Compare() if test.op == ("==" if outcome else "!="):
                return _constant_items(self._named(test.right)) or _constant_items(self._named(test.left))
            case Compare(op="in", left=Str() as part) | Call(args=(Str() as part,)) if outcome and _searches_text(test):
                return [part] if len(part.value) >= _MIN_FRAGMENT else []
            case Compare() if test.op == ("in" if outcome else "not in"):
                rows = map(_constant_items, _constant_items(self._code.value(test.right)))
                return next((row for row in rows if is_notable(literals(row))), [])
        return []


def _pairs(table: Expr) -> Iterable[Pair]:
    match table:
        case DictDisplay():
            return table.pairs
        case Call(function=Name(id="dict"), args=(Display(items=rows),)):
            return [Pair(*row.items) for row in rows if isinstance(row, Display) and len(row.items) == 2]
    return ()


def _searches_text(test: Node) -> bool:
    if isinstance(test, Call):
        return final_name(test.function) in ("startswith", "endswith")
    return isinstance(test, Compare) and test.op == "in" and isinstance(test.left, Str)


def _fixed_answer(code: CodeUnit) -> list[SpecialCase]:
    """A function that takes arguments and only returns a constant answers every input with it."""
    function = code.root
    if not isinstance(function, FunctionDef) or all(each.name in ("self", "cls") for each in function.parameters):
        return []
    match body_of(function):
        case (Return(value=value) as statement,) if value and is_constant(value):
            return [_case([], value, statement, value)]
    return []


def _case(values: list[Node], result: Expr | None, shown: Node, site: Node) -> SpecialCase:
    answer = walk(result) if result and is_constant(result) else ()
    return SpecialCase(literals(walk(tuple(values))), len(values), literals(answer), shown, site)


def _key_parts(key: Expr) -> list[Node]:
    """A table's key may spell several numbers as one string."""
    text = key.value[:_MAX_KEY] if isinstance(key, Str) else ""
    if re.fullmatch(r"\W*\d+(\W+\d+)+\W*", text):
        return [Int(int(digits)) for digits in re.findall(r"\d+", text)]
    return [key]


def _result(block: Block) -> Expr | None:
    """What a branch of one statement answers. Setting a variable to 0 or None is no answer."""
    match block:
        case (Return(value=returned),):
            return returned
        case (Assign(value=value),) if not isinstance(value, AnyConstant) or is_notable([value]):
            return value
    return None


def _constant_items(node: Node) -> list[Node]:
    if not is_constant(node):
        return []
    return list(node.items) if isinstance(node, Display) else [node]
