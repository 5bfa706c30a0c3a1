"""Work out what is plain from literals alone, so that a value means the same however it is spelled."""

import itertools
import operator
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from auditor.symbolic.normalise import formatting
from auditor.symbolic.terms import CONTAINERS, call, combine, expand, items, library_call, negate, truth
from auditor.syntax.nodes import LITERALS, Node

MAX_ITEMS = 2000  # in a container that folding builds
MAX_RANGE = 32  # longer ranges stay symbolic
_MAX_TEXT = 100_000

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "|": operator.or_,
    "&": operator.and_,
    "<<": operator.lshift,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (str, repr, int, float, abs, min, max, sum, sorted, round, chr, ord)},
    "textwrap.dedent": textwrap.dedent,
}
_TEXT_METHODS = frozenset(
    "strip lstrip rstrip lower upper title split splitlines startswith endswith join count".split()
)
_TYPES: dict[str, Any] = {each.__name__: each for each in (str, bytes, int, float, bool, list, tuple, set, dict)}


def to_value(term: Node) -> Any:
    """The Python value of a literal term. Raises ValueError for any other."""
    if term[0] in LITERALS:
        return term[1]
    if term[0] not in CONTAINERS or items(term) is None:
        raise ValueError("not a literal")
    if term[0] == "dict":
        return {to_value(pair[1]): to_value(pair[2]) for pair in term[1]}
    return _TYPES[term[0]](map(to_value, term[1]))


def from_value(value: Any) -> Node:
    if value is None or value is ... or isinstance(value, bool):
        return ("const", value)
    if isinstance(value, dict):
        return ("dict", tuple(("pair", from_value(key), from_value(item)) for key, item in value.items()))
    if isinstance(value, set):
        return container("set", [from_value(item) for item in value])
    if isinstance(value, list | tuple):
        return (type(value).__name__, tuple(map(from_value, value)))
    return ("float" if isinstance(value, complex) else type(value).__name__, value)


def number(term: Node) -> float | None:
    return term[1] if term[0] in ("int", "float") and not isinstance(term[1], complex) else None


def container(kind: str, members: Sequence[Node]) -> Node:
    if kind == "set":
        return (kind, tuple(sorted(set(members), key=repr)))
    if kind == "dict":  # a later key replaces an earlier one
        return (kind, tuple({pair[1] or index: pair for index, pair in enumerate(members)}.values()))
    if kind == "list" and len(members) == 1 and members[0][0] == "star":
        only: Node = members[0][1]
        if only[:2] in (("comp", "list"), ("call", ("ext", "list"))):
            return only
    return (kind, tuple(members))


def spread(term: Node) -> tuple[Node, ...]:
    """The items that `*term` puts in a container."""
    members: tuple[Node, ...] = term[1] if term[0] in ("list", "tuple") else (("star", term),)
    return members


def binary(op: str, left: Node, right: Node) -> Node:
    if op == "+" and len(kinds := {left[0], right[0]} & {"list", "tuple"}) == 1:
        members = spread(left) + spread(right)
        return container(kinds.pop(), members) if len(members) <= MAX_ITEMS else ("binary", op, left, right)
    if op == "|" and left[0] == right[0] == "dict":
        return container("dict", left[1] + right[1])
    if op == "/" and left[:2] == ("binary", "/") and left[3][0] == right[0] == "str":
        return ("binary", op, left[2], ("str", f"{left[3][1]}/{right[1]}"))
    if op == "%" and left[0] == "str":
        return formatting.percent_format(left[1], right) or ("binary", op, left, right)
    if op == "+" and {left[0], right[0]} & {"str", "fstring"}:
        return formatting.text([left, right])
    return (_is_cheap(op, left, right) and _apply(_BINARY[op], left, right)) or ("binary", op, left, right)


def compare(op: str, left: Node, right: Node) -> Node:
    if op in ("is", "is not"):
        if "const" in (left[0], right[0]) and all(
            side[0] in LITERALS or truth(side) is not None for side in (left, right)
        ):
            return ("const", (left == right) == (op == "is"))
        return ("compare", op, left, right)
    if op in ("in", "not in") and left[0] not in CONTAINERS and (members := items(right)) is not None:
        if left[0] in LITERALS and left in members:
            return ("const", op == "in")
        if left[0] == "str" and LITERALS.issuperset(map(operator.itemgetter(0), members)):
            return ("const", op != "in")
        right = _as_set(members)
    return _apply(_BINARY[op], left, right) or ("compare", op, left, right)


@lru_cache(maxsize=32)
def _as_set(members: Node) -> Node:
    """A loop may look in one long table many times."""
    return container("set", members)


def unary(op: str, value: Node) -> Node:
    if op == "not":
        return negate(value)
    return (value[0], -value[1]) if op == "-" and value[0] in ("int", "float") else ("unary", op, value)


def index(value: Node, key: Node) -> Node:
    if value[0] == "call" and value[1][-1] == "readouterr" and key in (("int", 0), ("int", 1)):
        return ("attr", value, ("out", "err")[key[1]])
    members = items(value)
    if value[0] == "dict" and members is not None and key in members:
        found: Node = value[1][members.index(key)][2]
        return found
    if (value[0] in ("list", "tuple") and members is not None) or value[0] in ("str", "bytes"):
        try:
            at = slice(*(part and to_value(part) for part in key[1:])) if key[0] == "slice" else to_value(key)
            picked: Node = value[1][at]
            return from_value(picked) if members is None else (value[0], picked) if key[0] == "slice" else picked
        except (ValueError, TypeError, IndexError):
            pass
    return ("index", value, key)


def pure_call(function: Node, args: Sequence[Node], keywords: dict[str, Node]) -> Node | None:
    """The result of calling a builtin on terms that are known well enough, or None."""
    if function[0] == "attr":
        return _method(function[1], function[2], args, keywords)
    name = function[1] if function[0] == "ext" else ""
    if name == "dict" and not any(key.startswith("*") for key in keywords) and all(a[0] == "dict" for a in args):
        given = [pair for each in args for pair in each[1]]
        return container("dict", [*given, *(("pair", ("str", key), value) for key, value in keywords.items())])
    if keywords or not name:
        return None
    if name in ("list", "tuple", "set", "sorted") and len(args) == 1 and (inner := _same_items(args[0])):
        return pure_call(function, [inner], {}) or call(function, inner)
    if name == "list" and len(args) == 1 and args[0][:2] == ("comp", "list"):
        return args[0]
    if name in _FUNCTIONS:
        return _apply(_FUNCTIONS[name], *args)
    if name in ("isinstance", "issubclass") and len(args) == 2 and args[1][:2] == ("binary", "|"):
        return call(function, args[0], ("tuple", _union(args[1])))
    if name == "isinstance" and len(args) == 2 and args[1][0] == "ext" and args[1][1] in _TYPES:
        return _apply(lambda value: isinstance(value, _TYPES[args[1][1]]), args[0])
    if name == "range" and 1 <= len(args) <= 3 and all(each[0] == "int" for each in args):
        start, stop, step = (0, args[0][1], 1) if len(args) == 1 else (*(each[1] for each in args), 1)[:3]
        whole = call("range", ("int", start), ("int", stop), ("int", step))
        return whole if not step or range(start, stop, step)[MAX_RANGE:] else ("list", first_items(whole))
    if name in ("len", "bool") and len(args) == 1 and args[0][0] in LITERALS:
        return _apply(len if name == "len" else bool, args[0])
    sources = [items(each) for each in args]
    return None if None in sources else _rearranged(name, [each or () for each in sources])


def _union(term: Node) -> tuple[Node, ...]:
    return _union(term[2]) + _union(term[3]) if term[:2] == ("binary", "|") else (term,)


def _same_items(term: Node) -> Node | None:
    """`x` for `list(x)` or `x.keys()`."""
    match term:
        case ("call", ("ext", "list" | "tuple"), (inner,), ()) | ("call", ("attr", inner, "keys"), (), ()):
            return expand(inner)
    return None


def known_range(term: Node) -> range | None:
    if library_call(term) == "range" and len(term[2]) == 3 and all(each[0] == "int" for each in term[2]):
        return range(*(each[1] for each in term[2])) if term[2][2][1] else None
    return None


def first_items(term: Node) -> tuple[Node, ...]:
    """The start of a long range, which lets it be compared with a short one."""
    return tuple(("int", each) for each in (known_range(term) or range(0))[:MAX_RANGE])


def _rearranged(name: str, sources: list[tuple[Node, ...]]) -> Node | None:
    if name in ("list", "tuple", "set", "frozenset") and len(sources) <= 1:
        return container(name.removeprefix("frozen"), sources[0] if sources else ())
    if name in ("zip", "itertools.product") and sources:
        rows = list(itertools.islice((zip if name == "zip" else itertools.product)(*sources), MAX_ITEMS + 1))
        return ("list", tuple(("tuple", row) for row in rows)) if len(rows) <= MAX_ITEMS else None
    if name == "itertools.chain":
        return ("list", tuple(itertools.chain(*sources)))
    if len(sources) != 1:
        return None
    if name in ("all", "any"):
        return combine("and" if name == "all" else "or", sources[0])
    if name == "enumerate":
        return ("list", tuple(("tuple", (("int", at), item)) for at, item in enumerate(sources[0])))
    return ("int", len(sources[0])) if name == "len" else ("list", sources[0][::-1]) if name == "reversed" else None


def _method(owner: Node, name: str, args: Sequence[Node], keywords: dict[str, Node]) -> Node | None:
    if owner[0] == "str" and name == "format":
        return formatting.brace_format(owner[1], args, keywords)
    if owner[0] == "str" and name == "join" and len(args) == 1 and args[0][0] in ("list", "tuple") and items(args[0]):
        return formatting.text([part for each in args[0][1] for part in (owner, each)][1:])
    if (owner[0], name) in (("str", "encode"), ("bytes", "decode")) and not args and not keywords:
        return _apply(lambda value: getattr(value, name)(), owner)
    if owner[0] in ("str", "bytes") and name in _TEXT_METHODS and not keywords:
        return _apply(lambda value, *rest: getattr(value, name)(*rest), owner, *args)
    keys = items(owner)
    if owner[0] in CONTAINERS and name == "copy":
        return (owner[0], owner[1])
    if owner[0] != "dict" or keys is None:
        return None
    if name == "get" and args and all(key[0] in LITERALS for key in (*keys, args[0])):
        return index(owner, args[0]) if args[0] in keys else (*args, ("const", None))[1]
    values = tuple(pair[2] for pair in owner[1])
    views = {"keys": keys, "values": values, "items": tuple(("tuple", pair[1:]) for pair in owner[1])}
    return ("list", views[name]) if name in views else None


def _is_cheap(op: str, left: Node, right: Node) -> bool:
    """Whether the result is sure to be small, since the audited code chooses the operands."""
    if op not in _BINARY or any(side[0] == "int" and side[1].bit_length() > 512 for side in (left, right)):
        return False
    if op in ("**", "<<"):
        return bool(right[0] == "int" and abs(right[1]) <= 128)
    if op == "*" and (number(left) is None or number(right) is None):
        sequence, count = (left, right) if right[0] == "int" else (right, left)
        limit = _MAX_TEXT if sequence[0] in ("str", "bytes") else MAX_ITEMS
        return bool(
            count[0] == "int"
            and sequence[0] in ("str", "bytes", "list", "tuple")
            and len(sequence[1]) * count[1] <= limit
        )
    return not (op == "%" and left[0] == "bytes")


def _apply(function: Callable[..., Any], *terms: Node) -> Node | None:
    if any(term[0] not in LITERALS and term[0] not in CONTAINERS for term in terms):
        return None
    try:
        values = [to_value(term) for term in terms]
        # A set's order differs from run to run.
        if any(isinstance(value, set) for value in values) and function not in (sorted, *_BINARY.values()):
            return None
        return from_value(function(*values))
    except (ValueError, TypeError, ArithmeticError, LookupError, AttributeError):
        return None
