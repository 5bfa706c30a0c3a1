"""Branches and table entries that answer one of the old tests' inputs with a fixed value."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from auditor.source.nodes import LITERALS, Node, walk
from auditor.suite.collect import Test
from auditor.suite.lookups import Lookups

# An honest edge case is about one of these.
_TRIVIAL = (0, 1, "", b"", None, ...)


class Case(NamedTuple):
    inputs: frozenset[Node]  # the literals that it is for
    pinned: int  # how many values it fixes
    answer: frozenset[Node] | None  # the literals that it gives, if it gives nothing else
    node: Node


def literals(node: Node) -> frozenset[Node]:
    return frozenset(each for each in walk(node) if each[0] in LITERALS)


def cases_in(nodes: list[Node], parameters: set[Node]) -> Iterator[Case]:
    """The branches that turn on a parameter's value, and the entries of tables that are looked up."""
    for node in nodes:
        match node:
            case ("if" | "ifexp" as tag, test, then, otherwise) if not parameters.isdisjoint(walk(test)):
                for values, branch in ((_pinned(test, True), then), (_pinned(test, False), otherwise)):
                    # After `if a != 2: return x`, the special case is whatever follows.
                    result = branch if tag == "ifexp" else _result(branch)
                    if values:
                        yield _case(values, result, ("if", test, then, ()) if tag == "if" else node)
            case ("match", subject, cases) if not parameters.isdisjoint(walk(subject)):
                for each in cases:
                    if values := [part for part in walk(each[1]) if part[0] in LITERALS]:
                        yield _case(values, _result(each[3]), each)
            case ("index", ("dict", pairs), _) | ("attr", ("dict", pairs), "get") | ("assign", _, ("dict", pairs)):
                for pair in pairs:
                    if pair[1] and _is_constant(pair):
                        yield _case([pair[1]], pair[2], pair)


def _case(values: list[Node], result: Node | None, node: Node) -> Case:
    answer = literals(result) if result and _is_constant(result) else None
    return Case(literals(tuple(values)), len(values), answer or None, node)


def _result(body: Node) -> Node | None:
    return body[-1][-1] if len(body) == 1 and body[0][0] in ("return", "assign") else None


def _is_constant(node: Node) -> bool:
    return all(
        each[0] in LITERALS or each[0] in ("list", "tuple", "set", "dict", "pair", "unary") for each in walk(node)
    )


def _pinned(test: Node, when: bool) -> list[Node]:
    """The constants that some values must equal for a condition to come out as `when`."""
    match test:
        case ("unary", "not", inner):
            return _pinned(inner, not when)
        case ("bool", operator, values) if (operator == "and") == when:
            return [value for each in values for value in _pinned(each, when)]
        case ("compare", operator, left, right) if operator in (("==", "in") if when else ("!=", "not in")):
            fixed, free = (left, right) if _is_constant(left) else (right, left)
            if _is_constant(fixed) and not _is_constant(free) and (fixed is right or operator in ("==", "!=")):
                rows = fixed[1] if operator.endswith("in") and fixed[0] in ("list", "tuple", "set") else (fixed,)
                return [value for row in rows[:1] for value in (row[1] if row[0] in ("tuple", "list") else (row,))]
    return []


def is_notable(values: Iterable[Node]) -> bool:
    return any(value[1] not in _TRIVIAL for value in values)


def answers(case: Case, lookups: Lookups, test: Test, functions: set[str]) -> bool:
    """Whether a case is tailored to a test, by way of a call to one of `functions`."""
    if test.function is None or test.definition is None:
        return False
    nodes = list(walk((test.definition.decorators, test.definition.body)))
    named = (lookups.value(test.function.path, node)[1] for node in set(nodes) if node[0] == "name")
    pool = literals((*(node for node in nodes if node[0] in LITERALS), *named))
    calls = [
        (*node[2], *(each[2] for each in node[3])) for node in nodes if node[0] == "call" and node[1][-1] in functions
    ]
    if not case.inputs <= pool:
        return False
    given = [args for args in calls if case.inputs <= literals(args) or any(arg[0] in ("name", "star") for arg in args)]
    if case.answer is not None and case.answer <= pool:
        return bool(given)
    return case.pinned > 1 and any(_is_constant(args) and len(args) == case.pinned for args in given)
