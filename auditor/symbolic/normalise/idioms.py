"""One way to write each idiom that linters rewrite. These work on syntax, before anything is followed."""

from auditor.syntax.nodes import NONE, Node

CALLS = frozenset({"next", "map", "set", "dict", "get", "encode", "decode", "startswith", "endswith"})
_ITEM: Node = ("name", "<item>")


def plain_call(node: Node) -> Node:
    """For a call without keywords, of a function or method named in `CALLS`."""
    _, callee, args, _ = node
    match callee, args:
        case ("name", "next"), (("call", ("name", "iter"), (source,), ()),):
            return _first_of(source)
        case ("name", "next"), (("comp", *_),):
            return _first_of(args[0])
        case ("name", "map"), (function, source) if source[0] != "star":
            return ("comp", "generator", ("call", function, (_ITEM,), ()), (("clause", _ITEM, source, ()),))
        case ("name", "set"), (("comp", "list" | "generator", element, clauses),):
            return ("comp", "set", element, clauses)
        case ("name", "dict"), (("comp", "list" | "generator", ("tuple", (key, value)), clauses),):
            return ("comp", "dict", ("pair", key, value), clauses)
        case ("name", "dict"), (("list" | "tuple", pairs),) if all(map(_is_pair, pairs)):
            return ("dict", tuple(("pair", *each[1]) for each in pairs))
        case ("attr", _, "get"), (key, default) if default == NONE:
            return ("call", callee, (key,), ())
        case ("attr", _, "encode" | "decode"), (("str", codec),) if codec.lower() in ("utf-8", "utf8"):
            return ("call", callee, (), ())
        case ("attr", ("name", _), "startswith" | "endswith"), (("tuple", options),) if options:
            return ("bool", "or", tuple(("call", callee, (each,), ()) for each in options))
    return node


def without_keys(container: Node) -> Node:
    """`mapping` for `mapping.keys()`, where it is looped over or looked in."""
    match container:
        case ("call", ("attr", mapping, "keys"), (), ()):
            plain: Node = mapping
            return plain
    return container


def as_comprehension(loop: Node) -> tuple[Node, Node] | None:
    """The list and the comprehension to extend it by, for a `for` that only appends."""
    _, target, source, body, otherwise = loop
    conditions = []
    while len(body) == 1 and body[0][0] == "if" and not body[0][3]:
        conditions.append(body[0][1])
        body = body[0][2]
    match body, otherwise:
        case (("expr", ("call", ("attr", ("name", _) as owner, "append"), (element,), ())),), ():
            return owner, ("comp", "list", element, (("clause", target, source, tuple(conditions)),))
    return None


def _first_of(source: Node) -> Node:
    return ("index", ("call", ("name", "list"), (source,), ()), ("int", 0))


def _is_pair(node: Node) -> bool:
    return node[0] in ("tuple", "list") and len(node[1]) == 2 and all(each[0] != "star" for each in node[1])
