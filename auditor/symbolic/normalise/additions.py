"""A test class without what only one side of a patch has and no old code can notice.

A fake often gains a method, a log of its calls or a switch for a new test. The old tests use none of them.
"""

from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import NamedTuple

from auditor.project.project import Project
from auditor.project.symbol import Symbol, is_dunder
from auditor.symbolic.normalise.fakes import attributes_in, is_plain, members_of, rewritten, undecorated, unpacked
from auditor.symbolic.normalise.outside_uses import OutsideUses
from auditor.symbolic.terms import CONTAINERS
from auditor.syntax.nodes import LITERALS, Node, pack, walk
from auditor.syntax.uses import GROWING

_PLAIN_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")


class Versions(NamedTuple):
    to_call: Node
    to_sum_up: Node  # also without new optional parameters, which a test that calls the method may pass


def without_additions(symbol: Symbol, cls: Node, project: Project, other_side: Project, used: OutsideUses) -> Versions:
    """A name that production code or a base class uses is never left out, and a library's base may use any."""
    others = [each.node for each in other_side.definitions(symbol) if each.kind == "class"]
    if len(others) != 1 or others[0] == cls:
        return Versions(cls, cls)
    other = others[0]
    if is_plain(cls) or is_plain(other):
        cls, other = undecorated(cls), undecorated(other)
    if cls[4]:
        return Versions(cls, cls)
    ancestors = [each for each in project.mro(symbol)[1:] if each not in _PLAIN_BASES]
    if any(isinstance(each, str) for each in ancestors):
        return Versions(cls, cls)
    inherited = pack(
        [each.node for base in ancestors if not isinstance(base, str) for each in project.definitions(base)]
    )

    def is_private_to_tests(name: str) -> bool:
        return (name == "__repr__" or not is_dunder(name)) and pack(name) not in inherited and name not in used

    cls, other = unpacked(cls), unpacked(other)
    extra = set(filter(is_private_to_tests, members_of(cls) - members_of(other)))
    to_call = _without(extra, _with_defaults(cls, other, "__init__".__eq__))
    return Versions(to_call, _with_defaults(to_call, other, is_private_to_tests))


def _without(extra: Set[str], cls: Node) -> Node:
    body = cls[5]
    called = attributes_in(tuple(each for each in body if each[0] != "def" or each[1] not in extra))
    if any(each[0] == "def" and each[1] in extra & called for each in body):
        return cls
    body = tuple(each for each in body if each[0] != "def" or each[1] not in extra)
    for name in sorted(extra):
        unwritten = rewritten(body, partial(_without_write, name))
        if name not in attributes_in(unwritten):
            body = unwritten
        elif value := _constant(body, name):
            body = _substituted(unwritten, {_own(name): value})
    return (*cls[:5], body, cls[6])


def _with_defaults(cls: Node, other: Node, is_wanted: Callable[[str], bool]) -> Node:
    known = {each[1]: {parameter[1] for parameter in each[2]} for each in other[5] if each[0] == "def"}
    body = (
        _as_first_called(each, known[each[1]]) if each[0] == "def" and each[1] in known and is_wanted(each[1]) else each
        for each in cls[5]
    )
    return (*cls[:5], tuple(body), cls[6])


def _as_first_called(method: Node, known: Set[str]) -> Node:
    """A method as it runs for callers that know nothing of its last, optional parameters."""
    parameters = list(method[2])
    defaults: dict[Node, Node] = {}
    while parameters and parameters[-1][1] not in known and parameters[-1][3]:
        _, name, _, default = parameters.pop()
        defaults["name", name] = default
    if not defaults or _rebinds(method[4], defaults.keys()):
        return method
    return (*method[:2], tuple(parameters), method[3], _substituted(method[4], defaults), *method[5:])


def _rebinds(body: Node, names: Set[Node]) -> bool:
    return any(node[0] == "assign" and not names.isdisjoint(node[1]) for node in walk(body))


def _substituted(body: Node, values: Mapping[Node, Node]) -> Node:
    return rewritten(body, lambda node: values.get(node, node) if node[0] in ("name", "attr") else node)


def _own(name: str) -> Node:
    return ("attr", ("name", "self"), name)


def _without_write(name: str, node: Node) -> Node:
    """A statement that writes an attribute, as one that only works out what it would write."""
    match node:
        case ("assign", (target,), value) | ("augassign", _, target, value) if target == _own(name):
            return ("expr", ("tuple", (value,)))
        case ("assign", (("index", target, key),), value) if target == _own(name):
            return ("expr", ("tuple", (key, value)))
        case ("expr", ("call", ("attr", target, method), args, ())) if target == _own(name) and method in GROWING:
            return ("expr", ("tuple", args))
    return node


def _constant(body: Node, name: str) -> Node | None:
    """The value of an attribute that only `__init__` writes, if that is a literal or empty."""
    writes = [node for node in walk(body) if _without_write(name, node) is not node]
    at_start = [each for method in body if method[:2] == ("def", "__init__") for each in method[4] if each in writes]
    if len(writes) != 1 or writes != at_start or writes[0][0] != "assign":
        return None
    value: Node = writes[0][2]
    return value if all(map(_is_empty, walk(value))) else None


def _is_empty(node: Node) -> bool:
    """Part of a value such as `False`, `[]` or `list(None or [])`."""
    if node[0] in CONTAINERS:
        return not node[1]
    return node[0] in (*LITERALS, "bool", "call") or (node[0] == "name" and node[1] in CONTAINERS)
