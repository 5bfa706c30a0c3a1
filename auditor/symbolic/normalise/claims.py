"""One spelling for each thing that an assertion can say.

Besides plain terms, a claim may be:

    ("approx", subject, expected, relative, absolute, is_default)
    ("raises" | "warns", expected, pattern, steps)
    ("runs", step)   the step doesn't raise
"""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from auditor.symbolic.normalise.folding import container, number
from auditor.symbolic.terms import ANY, CONTAINERS, expand, items, library_call, negate, subterms, truth
from auditor.syntax.nodes import FALSE, LITERALS, NONE, TRUE, Node, keyword

Loops = tuple[tuple[Literal["over", "if"], Node], ...]
LOOP_GUARDS: dict[str, Literal["over", "if"]] = {"over": "over", "when": "if"}  # by the tag of a comprehension's clause
ZERO: Node = ("int", 0)

_MAX_WEIGHED = 200  # nodes
_MIRRORED = {"==": "==", "!=": "!=", "is": "is", "is not": "is not", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
# Each function's names for its relative and absolute tolerance, and their defaults.
_CLOSENESS = {
    "math.isclose": ("rel_tol", 1e-9, "abs_tol", 0),
    "numpy.isclose": ("rtol", 1e-5, "atol", 1e-8),
    "numpy.allclose": ("rtol", 1e-5, "atol", 1e-8),
}


def split(term: Node, loops: Loops = ()) -> Iterator[tuple[Node, Loops]]:
    """The separate claims in an asserted term, each with the loops that it ranges over. None is trivially true."""
    if (known := truth(term)) is not None:
        if not known:
            yield FALSE, loops
        return
    match term:
        case ("bool", "and", parts):
            for part in parts:
                yield from split(part, loops)
        case ("bool", "or", parts):
            options = [[claim for claim, _ in split(part)] for part in parts]
            if all(options) and not any(negate(part) in parts for part in parts):
                joined = {each[0] if len(each) == 1 else ("bool", "and", tuple(each)) for each in options}
                yield _either(tuple(sorted(joined, key=repr))), loops
        case ("compare", "not in", subject, ("set", options)) if options and all(
            each[0] in LITERALS for each in options
        ):
            yield from ((_comparison("!=", subject, each), loops) for each in options)
        case ("compare", "is" | "==", ("call", ("ext", "bool"), (inner,), ()), ("const", bool(wanted))):
            yield from split(inner if wanted else negate(inner), loops)
        case ("call", ("ext", "bool"), (inner,), ()):
            yield from split(inner, loops)
        case ("call", ("ext", "all"), (("comp", _, element, clauses),), ()):
            yield from split(element, loops + _loops(clauses))
        case ("unary", "not", ("call", ("ext", "any"), (("comp", _, element, clauses),), ())):
            yield from split(negate(element), loops + _loops(clauses))
        case ("compare", "==", ("tuple" | "list" as kind, left), (same, right)) if (
            kind == same and len(left) == len(right) and all(map(items, term[2:]))
        ):
            for pair in zip(left, right, strict=True):
                if pair[0] is not pair[1]:
                    yield from split(("compare", "==", *pair), loops)
        case ("compare", op, left, right):
            if (claim := _comparison(op, left, right)) != TRUE:
                yield claim, loops
        case _:
            yield _plain(term), loops


def approx(subject: Node, expected: Node, relative: Node, absolute: Node, is_default: bool = False) -> Node:
    if _weight(expected) > _weight(subject):
        subject, expected = expected, subject
    return ("approx", subject, expected, _as_float(relative), _as_float(absolute), is_default)


def _either(options: tuple[Node, ...]) -> Node:
    """`x in {1, 2}` for `x == 1 or x == 2`."""
    if options[0][:2] == ("compare", "==") and all(
        each[:3] == options[0][:3] and each[3][0] in LITERALS for each in options
    ):
        return ("compare", "in", options[0][2], container("set", [each[3] for each in options]))
    return ("bool", "or", options)


def _as_float(term: Node) -> Node:
    return ("float", float(term[1])) if term[0] == "int" and term[1].bit_length() < 1000 else term


def _loops(clauses: Node) -> Loops:
    return tuple((LOOP_GUARDS[tag], term) for tag, term in clauses)


def _plain(term: Node) -> Node:
    if (name := library_call(term)) in _CLOSENESS and len(term[2]) >= 2:
        rel_name, rel_default, abs_name, abs_default = _CLOSENESS[name]
        relative, absolute = keyword(term, rel_name, 2), keyword(term, abs_name, 3)
        defaults = ("float", rel_default), ("float", float(abs_default))
        return approx(
            term[2][0], term[2][1], relative or defaults[0], absolute or defaults[1], not (relative or absolute)
        )
    match term:
        case ("call", ("ext", "numpy.array_equal"), (left, right), ()):
            return _comparison("==", left, right)
        case ("attr", mock, "called"):
            return ("compare", ">=", ("attr", mock, "call_count"), ("int", 1))
        case ("unary", "not", ("attr", mock, "called")):
            return ("compare", "==", ("attr", mock, "call_count"), ZERO)
    return term


def _comparison(op: str, left: Node, right: Node) -> Node:
    if op in _MIRRORED and _is_swapped(left, right):
        op, left, right = _MIRRORED[op], right, left
    if op == "==" and ANY in (left, right):
        return TRUE
    if op == "==" and library_call(right) == "pytest.approx" and (expected := keyword(right, "expected", 0)):
        relative, absolute = keyword(right, "rel", 1), keyword(right, "abs", 2)
        default = ZERO if absolute else ("float", 1e-6)
        return approx(left, expected, relative or default, absolute or ("float", 1e-12), not (relative or absolute))
    match op, left, right:
        case ("<" | "<=", ("call", ("ext", "abs"), (("binary", "-", subject, expected),), ()), _):
            return approx(subject, expected, ZERO, right)
        case (">=", ("call", ("ext", "len" | "abs"), _, _), ("int", 0)):
            return TRUE
        case ("==" | "!=", _, ("const", None)) | ("==" | "!=", ("call", ("ext", "type"), _, _), _):
            op = "is" if op == "==" else "is not"
        case ("in" | "not in", _, ("call", ("attr", mapping, "keys"), (), ())):
            right = expand(mapping)
        case (">", ("call", ("ext", "len"), _, _) | ("attr", _, "call_count"), ("int", bound)):
            op, right = ">=", ("int", bound + 1)
    if op in ("==", "!=") and number(right) is not None and right[0] == "float" and right[1].is_integer():
        right = ("int", int(right[1]))
    return (
        TRUE
        if op == "in" and left == ("str", "")
        else ("compare", op, left, _unordered(right) if op == "==" else right)
    )


def _is_swapped(left: Node, right: Node) -> bool:
    """The subject goes on the left: the side that does more with production code."""
    if right[0] in LITERALS or left[0] in LITERALS:
        return right[0] not in LITERALS
    weights = _weight(left), _weight(right)
    return repr(left) > repr(right) if weights[0] == weights[1] else weights[0] < weights[1]


def _weight(term: Node) -> tuple[bool, bool, bool, int]:
    if term[0] in CONTAINERS or term == NONE or library_call(term) == "pytest.approx":
        return (False, False, False, 0)
    is_constructed = term[0] == "call" and term[1][0] in ("ref", "ext") and term[1][-1].rpartition(".")[2][:1].isupper()
    tags = [node[0] for node in islice(subterms(term), _MAX_WEIGHED)]
    return (not is_constructed and term[0] not in ("ref", "ext", *LITERALS), "ref" in tags, "call" in tags, len(tags))


def _unordered(term: Node) -> Node:
    """Equality ignores the order of a dict's keys."""
    if term[0] == "dict" and items(term) is not None:
        pairs = [("pair", key, _unordered(value)) for _, key, value in term[1]]
        return container("dict", sorted(pairs, key=lambda pair: repr(pair[1])))
    return (term[0], tuple(map(_unordered, term[1]))) if term[0] in ("list", "tuple") else term
