"""Branches and table entries that answer one of the old tests' inputs with a fixed value."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.lookups import Lookups
from auditor.harness.test_aware.code_unit import CodeUnit
from auditor.syntax.nodes import LITERALS, Node, walk
from auditor.syntax.uses import Uses

# An honest edge case is about one of these.
_TRIVIAL = (0, 1, "", b"", None, ...)
_SMALL = 10  # fast paths and dimensions are about numbers up to this
_CONSTANT_PARTS = LITERALS | {"list", "tuple", "set", "dict", "pair", "unary"}


class Case(NamedTuple):
    inputs: frozenset[Node]  # the literals that it is for
    pinned: int  # how many values it fixes
    answer: frozenset[Node]  # the literals that it gives, if it gives nothing else
    node: Node


def literals(nodes: Iterable[Node]) -> frozenset[Node]:
    return frozenset(node for node in nodes if node[0] in LITERALS)


def special_cases_in(code: CodeUnit) -> list[Case]:
    parameters = {("name", each[1]) for each in code.root[2] if each[1] != "self"} if code.root[0] == "def" else set()
    found = (case for node in code.nodes for case in _cases(code, node, parameters))
    return [case for case in found if _is_notable(case.inputs) and _is_telling(case)]


def _is_telling(case: Case) -> bool:
    """It has an answer of its own, or fixes several values, or involves a number that nothing else explains."""
    return bool(case.answer - case.inputs) if case.answer else case.pinned > 1 or _is_arbitrary(case.inputs)


def _is_arbitrary(values: frozenset[Node]) -> bool:
    return bool(values) and all(value[0] in ("int", "float") and value[1] > _SMALL for value in values)


def _cases(code: CodeUnit, node: Node, parameters: set[tuple[str, str]]) -> Iterator[Case]:
    """The branches that turn on a parameter's value, and the entries of tables that are looked up."""
    match node:
        case ("if" | "ifexp" as tag, test, then, otherwise):
            for values, branch in ((_pinned(code, test, True), then), (_pinned(code, test, False), otherwise)):
                is_refusal = tag == "if" and any(each[0] == "raise" for each in branch)
                if values and not is_refusal and _may_be_input(test, values, parameters):
                    shown = ("if", test, then, ()) if tag == "if" else node
                    result = _result(branch) if tag == "if" else branch
                    yield _case(values, result and code.value(result), shown)
        case ("bool", "and", (*tests, result)) if values := _pinned(code, ("bool", "and", tuple(tests)), True):
            yield _case(values, result, node)
        case ("binary", "*", left, right) if values := _pinned(code, left, True) + _pinned(code, right, True):
            yield _case(values, left if _is_constant(left) else right, node)
        case ("match", subject, cases) if not parameters.isdisjoint(walk(subject)):
            for each in cases:
                yield _case([part for part in walk(each[1]) if part[0] in LITERALS], _result(each[3]), each)
        case ("index", table, key) | ("call", ("attr", table, "get"), (key, *_), _) if not _is_constant(key):
            table = code.value(table)
            for pair in table[1] if table[0] == "dict" else ():
                if pair[1] and _is_constant(pair) and _may_be_input(code.value(key), [pair[1]], parameters):
                    yield _case(_key_parts(pair[1]), pair[2], pair)


def _may_be_input(tested: Node, values: list[Node], parameters: set[tuple[str, str]]) -> bool:
    """An arbitrary number may be a value worked out from the input."""
    return not parameters.isdisjoint(walk(tested)) or _is_arbitrary(literals(values))


def _case(values: list[Node], result: Node | None, node: Node) -> Case:
    answer = walk(result) if result and _is_constant(result) else ()
    return Case(literals(walk(tuple(values))), len(values), literals(answer), node)


def _key_parts(key: Node) -> list[Node]:
    """A table's key may spell several numbers as one string."""
    if key[0] == "str" and re.fullmatch(r"\W*\d+(\W+\d+)+\W*", key[1][:130]):
        return [("int", int(digits)) for digits in re.findall(r"\d+", key[1][:130])]
    return [key]


def _result(body: Node) -> Node | None:
    """What a branch of one statement answers. Setting a variable to 0 or None is no answer."""
    match body:
        case (("return", tuple() as value),):
            return value
        case (("assign", _, tuple() as value),) if value[0] not in LITERALS or _is_notable([value]):
            return value
    return None


def _is_constant(node: Node) -> bool:
    return all(each[0] in _CONSTANT_PARTS for each in walk(node))


def _pinned(code: CodeUnit, test: Node, when: bool) -> list[Node]:
    """The constants that some values must equal for a condition to come out as `when`."""
    match test:
        case ("unary", "not", inner):
            return _pinned(code, inner, not when)
        case ("bool", operator, values) if (operator == "and") == when:
            return [value for each in values for value in _pinned(code, each, when)]
        case ("compare", operator, left, right) if operator == ("==" if when else "!="):
            return _items(right) or _items(left)
        case ("compare", operator, _, right) if operator == ("in" if when else "not in"):
            rows = (_items(row) for row in _items(code.value(right)))
            return next((row for row in rows if _is_notable(literals(row))), [])
    return []


def _items(node: Node) -> list[Node]:
    if not _is_constant(node):
        return []
    return list(node[1]) if node[0] in ("tuple", "list", "set") else [node]


def _is_notable(values: Iterable[Node]) -> bool:
    return any(value[1] not in _TRIVIAL for value in values)


def is_novel(case: Case, known: frozenset[Node]) -> bool:
    """A refactoring only moves about the values that were `known` already."""
    return _is_notable((case.inputs | case.answer) - known)


def may_call(test: Test, functions: set[str]) -> bool:
    uses = Uses(*test.definition.uses) if test.definition else None
    return uses is not None and not functions.isdisjoint(chain(uses.attributes, *uses.names))


def answers(case: Case, lookups: Lookups, test: Test, functions: set[str]) -> bool:
    """Whether a case is tailored to a test, by way of a call to one of `functions`."""
    if test.function is None or test.definition is None:
        return False
    nodes = list(walk((test.definition.decorators, test.definition.body)))
    constants = tuple(lookups.value(test.function.path, node)[1] for node in nodes if node[0] == "name")
    written = literals(chain(nodes, walk(constants)))
    if _is_arbitrary(case.answer) and _is_arbitrary(case.inputs) and not case.inputs <= written:
        return case.answer <= written  # it corrects a wrong result
    if not case.inputs | case.answer <= written:
        return False
    calls = (node for node in nodes if node[0] == "call" and node[1][-1] in functions)
    arguments = [(*call[2], *(each[2] for each in call[3])) for call in calls]
    direct = [args for args in arguments if case.inputs <= literals(walk(args))]
    if case.answer:
        return bool(direct) or any(_may_hold(arg, nodes) for args in arguments for arg in args)
    return any(_is_constant(args) and (len(args) == case.pinned or _is_arbitrary(case.inputs)) for args in direct)


def _may_hold(argument: Node, nodes: list[Node]) -> bool:
    """Whether an argument can be one of the test's literals: a row, a loop's variable or a named value."""
    values = [node[2] for node in nodes if node[0] == "assign" and argument in node[1]]
    return argument[0] in ("name", "star") and all(value[0] != "call" for value in values)
