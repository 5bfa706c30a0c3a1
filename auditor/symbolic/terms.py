"""Terms: expressions with every local, constant, helper and fixture replaced by what it stands for.

They are the expression nodes of `auditor.syntax.nodes`, without "name" and with these:

    ("ref", path, qualname)   production code          ("ext", dotted)     a library or builtin
    ("fixture", name)         a plugin's fixture       ("var", label)      a parameter or drawn value
    ("each", iterable)        any one of its items     ("changed", old, how)   a value altered in an unknown way
    ("function", ...)  ("type", ...)                   test code that is handed to other code
    ("patch", target, value)  ("store", target, value) replacing a global or an attribute; setting an object's state
    ("caught", step)          what `raises` or `warns` captured
    ("large", digest)         a big part of a bigger term, so that comparing and hashing never walk it again
"""

import hashlib
import operator
import re
from collections.abc import Container, Iterable, Iterator

from auditor.syntax.nodes import FALSE, LITERALS, NONE, TRUE, Node, pack
from auditor.syntax.printing import show

CONTAINERS = frozenset({"list", "tuple", "set", "dict"})
_LEAVES = frozenset({"ref", "ext", "fixture", "var", "int", "float", "const", "large"})
PRINT: Node = ("attr", ("fixture", "capsys"), "print")  # any way of writing to a captured stream
ANY: Node = ("ext", "unittest.mock.ANY")

_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in", "<": ">=", ">": "<="}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_TIDYING = re.compile(r"a?close|clean_?up|dispose|shutdown|tear_?down|addCleanup|addfinalizer", re.I)
_TAG, _KEY = operator.itemgetter(0), operator.itemgetter(1)
_MAX_SHOWN = 240
_MAX_NODES_SHOWN = 3000
_LARGE_FROM_BYTES = 1500
_MAX_CONDENSED = 2000


class _Digest(bytes):
    term: Node
    size: int


_CONDENSED: dict[int, Node] = {}  # by the id of a recent large term, which its entry keeps alive


def size_of(term: Node) -> int:
    """In packed bytes."""
    size: int = _CONDENSED[id(term)][1].size if id(term) in _CONDENSED else len(pack(term))
    return size


def condense(term: Node) -> Node:
    """A term to put inside another. Objects are built from objects, so uncondensed terms grow exponentially."""
    if id(term) in _CONDENSED:
        return _CONDENSED[id(term)]
    if term[0] in _LEAVES or len(data := pack(term)) < _LARGE_FROM_BYTES:
        return term
    if term[0] in ("attr", "star"):
        return (term[0], condense(term[1]), *term[2:])
    digest = _Digest(hashlib.blake2b(data, digest_size=16).digest())
    digest.term, digest.size = term, len(data)
    if len(_CONDENSED) >= _MAX_CONDENSED:
        _CONDENSED.clear()
    return _CONDENSED.setdefault(id(term), ("large", digest))


def expand(term: Node) -> Node:
    whole: Node = term[1].term if term[:1] == ("large",) else term
    return whole


def call(function: Node | str, /, *args: Node, **keywords: Node) -> Node:
    callee = ("ext", function) if isinstance(function, str) else function
    return ("call", callee, args, tuple(("kw", name, value) for name, value in sorted(keywords.items())))


def library_call(term: Node) -> str:
    """The dotted name of the library function that a term calls, or ""."""
    name: str = term[1][1] if term[:1] == ("call",) and term[1][0] == "ext" else ""
    return name


def last_name(term: Node) -> str:
    """The final word of a function or attribute, or ""."""
    return term[-1].rpartition(".")[2] if term[0] in ("ref", "ext", "attr", "fixture") else ""


def callee_name(term: Node) -> str:
    term = term[1] if term[0] == "await" else term
    return last_name(term[1]) if term[0] == "call" else ""


def is_cleanup(term: Node) -> bool:
    """Letting go of a resource decides few checks, and nor does printing."""
    return term[:2] == ("call", PRINT) or _TIDYING.fullmatch(callee_name(term)) is not None


def root(term: Node) -> Node:
    """`a` for `a.b[c].d`."""
    while term[0] in ("attr", "index", "await", "large"):
        term = expand(term) if term[0] == "large" else term[1]
    return term


def truth(term: Node) -> bool | None:
    """Whether a term is true, where that is plain."""
    if term[0] in LITERALS:
        return bool(term[1])
    if term[0] in CONTAINERS:
        return bool(term[1]) if items(term) is not None else None
    if term[0] in ("function", "type") or term[:2] == ("comp", "generator"):
        return True
    if term[0] == "bool" and term[2] and truth(term[2][-1]) is (term[1] == "or"):  # `x and False`
        return bool(term[1] == "or")
    return None


def items(term: Node) -> tuple[Node, ...] | None:
    """What iterating over a container that is written out in full yields."""
    if term[0] == "dict":
        keys = tuple(map(_KEY, term[1]))
        return None if None in keys else keys
    if term[0] in CONTAINERS and "star" not in map(_TAG, term[1]):
        found: tuple[Node, ...] = term[1]
        return found
    return None


def negate(term: Node) -> Node:
    if (known := truth(term)) is not None:
        return FALSE if known else TRUE
    if term[0] == "compare":
        return ("compare", _OPPOSITES[term[1]], term[2], term[3])
    if term[0] == "bool":
        return ("bool", "or" if term[1] == "and" else "and", tuple(map(negate, term[2])))
    inner: Node = term[2] if term[:2] == ("unary", "not") else ("unary", "not", term)
    return inner


def combine(op: str, terms: Iterable[Node]) -> Node:
    """The "and" or "or" of some conditions."""
    deciding = op == "or"
    unknown: list[Node] = []
    for term in terms:
        known = truth(term)
        if known is deciding:
            return TRUE if deciding else FALSE
        if known is None:
            unknown += term[2] if term[:2] == ("bool", op) else [term]
    if len(unknown) == 1:
        return unknown[0]
    return ("bool", op, tuple(unknown)) if unknown else FALSE if deciding else TRUE


def subterms(term: Node, closed: Container[int] = (), open_large: bool = True) -> Iterator[Node]:
    """Every node in a term or sequence, but not the insides of those with `closed` ids. A shared part comes once."""
    seen: set[int] = set()
    stack = [term]
    while stack:
        item = stack.pop()
        if item and type(item[0]) is str:
            if item[0] == "large" and open_large:
                item = (item[1].term,)
            else:
                yield item
                if id(item) in closed:
                    continue
        for part in item:
            if type(part) is tuple and id(part) not in seen:
                seen.add(id(part))
                stack.append(part)


def insides(term: Node) -> Node:
    """A term's parts as a sequence, for searching it without meeting the term itself."""
    return ((), *term[1:])  # the first part may be a string, which would read as a tag


def words(term: Node) -> set[str]:
    """The names and strings in a term."""
    found = set()
    for node in subterms(term):
        if node[0] in ("str", "kw"):
            found.add(node[1])
        elif name := last_name(node):
            found.add(name)
    return found - {None}


def spell(term: Node) -> str:
    return show(_as_syntax(expand(term), [_MAX_NODES_SHOWN]))


def display(term: Node) -> str:
    return shorten(spell(term))


def shorten(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else f"{text[: _MAX_SHOWN // 2]} ... {text[-_MAX_SHOWN // 2 :]}"


def _as_syntax(term: Node, budget: list[int]) -> Node:
    budget[0] -= 1
    if term and type(term[0]) is str and (term[0] == "large" or (budget[0] < 0 and term[0] == "call")):
        return _outline(expand(term))
    match term:
        case ("ref", path, qualname):
            return ("name", qualname or path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2])
        case ("ext" | "fixture" | "var", str(name)):
            return ("name", name.removeprefix("unittest.").removeprefix("hypothesis.").removeprefix("strategies."))
        case ("function", _, result, steps):
            return _as_syntax(call("function", *(step[1][0] for step in steps), returns=result), budget)
        case ("type", bases, members, _):
            return _as_syntax(("call", ("ext", "class"), bases, members), budget)
        case ("function" | "type" as kind, *_):
            return ("name", kind)
        case ("changed", old, _) | ("runs", old):
            return _as_syntax(old, budget)
        case ("caught", _):
            return ("name", "caught")
        case ("store", target, value):
            return ("assign", (_as_syntax(target, budget),), _as_syntax(value, budget))
        case ("comp", _, element, _):
            return ("list", (_as_syntax(element, budget), ("const", ...)))
        case ("approx", subject, expected, relative, absolute, _):
            return _as_syntax(("compare", "==", subject, call("approx", expected, rel=relative, abs=absolute)), budget)
        case ("raises" | "warns" as kind, expected, pattern, subjects):
            named = {} if pattern == NONE else {"match": pattern}
            return _as_syntax(call(kind, expected, *subjects[-1:], **named), budget)
        case (
            "each" | "over" | "when" | "patch" | "raised" | "missing" | "entered" | "matches" | "throws" as kind,
            *parts,
        ):
            return _as_syntax(call(kind, *(part for part in parts if part[0] != "pattern")), budget)
    return tuple(_as_syntax(part, budget) if type(part) is tuple else part for part in term)


def _outline(term: Node) -> Node:
    """`f(...)` for a call that is too big to show."""
    term = term[1] if term[0] == "await" else term
    name = last_name(term[1]) if term[0] == "call" else ""
    return ("name", f"{name}(...)" if name else f"<{term[0]}>" if term[0] in ("function", "type") else "...")
