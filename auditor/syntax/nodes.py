"""Syntax as nested tuples: hashable, quick to store, and free of layout, comments and positions.

A node is a tuple that starts with its tag. Any other tuple is a sequence of nodes. "?" marks what may be None.

Expressions
    ("name", id)  ("attr", value, name)  ("index", value, index)  ("slice", low?, high?, step?)
    ("str", text)  ("bytes", data)  ("int", n)  ("float", x)  ("const", None | True | False | ...)
    ("fstring", parts), a part being a "str" or ("format", value, conversion?, spec?)
    ("list", items)  ("tuple", items)  ("set", items)  ("dict", pairs) of ("pair", key?, value)
    ("call", function, args, keywords) with ("star", value) and ("kw", name?, value)
    ("binary", op, left, right)  ("unary", op, value)  ("bool", "and" | "or", values)
    ("compare", op, left, right); a chain becomes an "and" of these
    ("ifexp", test, then, otherwise)  ("lambda", params, value)  ("walrus", target, value)
    ("comp", "list" | "set" | "dict" | "generator", element, clauses) of ("clause", target, iterable, conditions)
    ("await", value)  ("yield", value?)  ("yieldfrom", value)

Statements (`pass`, bare constants and local annotations are dropped)
    ("expr", value)  ("assign", targets, value)  ("augassign", op, target, value)  ("del", targets)
    ("field", target, annotation, value?), in a class body only  ("typealias", target, value)
    ("assert", test, message?)  ("return", value?)  ("raise", exception?, cause?)  ("break",)  ("continue",)
    ("import", bound_name, bound_module, loaded_module): `import a.b` is ("import", "a", "a", "a.b")
    ("from", bound_name, module, name): `module` keeps its leading dots, and both names may be "*"
    ("if", test, body, otherwise)  ("while", test, body, otherwise)  ("for", target, iterable, body, otherwise)
    ("try", body, handlers, otherwise, final) of ("except", type?, name?, body)
    ("with", items, body) of ("item", manager, target?)  ("global", names)  ("nonlocal", names)
    ("match", subject, cases) of ("case", pattern, guard?, body); ("pattern", kind, parts) and ("capture", name)
    ("class", name, bases, keywords, decorators, body, doctest?)
    ("def", name, params, decorators, body, is_async, annotations, doctest?)
        ("param", name, kind, default?), the kind being "positional", "either", "*", "keyword" or "**"
        annotations are "kw" nodes, the return type under "return"; nested functions have none

The body of a function that no other function encloses is ("packed", data, uses), decoded only when asked for.
"""

import hashlib
import marshal
from collections.abc import Iterator
from typing import Any

Node = tuple[Any, ...]

NONE: Node = ("const", None)
TRUE: Node = ("const", True)
FALSE: Node = ("const", False)
LITERALS = frozenset({"str", "bytes", "int", "float", "const"})

# Later marshal versions record object identity, so equal values could get different bytes.
_STABLE_MARSHAL = 2


def pack(value: Any) -> bytes:
    return marshal.dumps(value, _STABLE_MARSHAL)


def digest(value: Any) -> str:
    return hashlib.blake2b(pack(value), digest_size=16).hexdigest()


def body_of(function: Node) -> tuple[Node, ...]:
    """The statements of a "def" node, packed or not."""
    body: Node = function[4]
    return marshal.loads(body[1]) if body and body[0] == "packed" else body


def walk(root: Node) -> Iterator[Node]:
    """Every node in a node or sequence, in no set order. Packed bodies stay closed."""
    stack = [root]
    while stack:
        item = stack.pop()
        if item and type(item[0]) is str:
            if item[0] == "packed":
                continue
            yield item
        for part in item:
            if type(part) is tuple:
                stack.append(part)


def dotted(node: Node) -> tuple[str, ...] | None:
    """("a", "b", "c") for `a.b.c`, and None for anything but a chain of names."""
    parts = []
    while node[0] == "attr":
        parts.append(node[2])
        node = node[1]
    return (node[1], *reversed(parts)) if node[0] == "name" else None


def bound_names(target: Node) -> Iterator[str]:
    """The plain names that assigning to `target` binds."""
    if target[0] == "name":
        yield target[1]
    elif target[0] == "star":
        yield from bound_names(target[1])
    elif target[0] in ("tuple", "list"):
        for item in target[1]:
            yield from bound_names(item)


def keyword(call: Node, name: str, position: int | None = None) -> Node | None:
    """A call's argument, given by name or at `position`."""
    for _, key, value in call[3]:
        if key == name:
            found: Node = value
            return found
    return call[2][position] if position is not None and position < len(call[2]) else None
