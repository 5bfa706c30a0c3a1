"""The test code's own classes as syntax: their members, and two ways of writing the same one."""

from collections.abc import Callable, Iterator, Set

from auditor.project.project import Project
from auditor.project.symbol import is_dunder
from auditor.symbolic.normalise.outside_uses import OutsideUses
from auditor.syntax.nodes import Node, body_of, dotted, keyword, walk

_EMPTY = {("name", kind): (kind, ()) for kind in ("list", "dict")}


def renamed_members(base: Project, head: Project, changed: Set[str]) -> dict[str, str]:
    """Old names and new, where a plain class is the same but for members that production code never names."""
    before, after = ({_shape(cls): _names(cls) for cls in _plain_classes(side, changed)} for side in (base, head))
    renames = {
        old: new
        for shape in before
        if shape in after
        for old, new in zip(before[shape], after[shape], strict=True)
        if old not in after[shape] and new not in before[shape]
    }
    used = OutsideUses(base, head), OutsideUses(head, base)
    return {old: new for old, new in renames.items() if old not in used[0] and new not in used[1]}


def is_plain(cls: Node) -> bool:
    return cls[2] in ((), (("name", "object"),)) and not cls[4]


def _plain_classes(project: Project, paths: Set[str]) -> Iterator[Node]:
    for path in sorted(paths & project.layout.python):
        for each in project.module(path).body if project.role(path) == "test" else ():
            if each[0] == "class" and is_plain(each) and not each[1].startswith("Test"):
                yield unpacked(each)


def _names(cls: Node) -> list[str]:
    """Its members, in an order that doesn't depend on what they are called."""
    own = {name for name in members_of(cls) if not is_dunder(name)}
    spelled = (node[2] if node[0] == "attr" else node[1] for node in walk(cls[5]) if node[0] in ("attr", "def"))
    return list(dict.fromkeys(name for name in spelled if name in own))


def _shape(cls: Node) -> Node:
    numbers = {name: str(at) for at, name in enumerate(_names(cls))}

    def numbered(node: Node) -> Node:
        if node[0] == "attr":
            return (*node[:2], numbers.get(node[2], node[2]))
        return ("def", numbers.get(node[1], node[1]), *node[2:]) if node[0] == "def" else node

    return rewritten(cls[5], numbered)


def undecorated(cls: Node) -> Node:
    """A bare `@dataclass` as the plain class with that `__init__`. Any other class stays as it is."""
    decorators = [(dotted(each) or ("",))[-1] for each in cls[4]]
    if decorators != ["dataclass"] or cls[2] or "__post_init__" in members_of(cls):
        return cls
    fields = {each[1][1]: _default(each[3]) for each in cls[5] if each[0] == "field"}
    parameters = tuple(("param", name, "either", default) for name, default in {"self": None, **fields}.items())
    body = tuple(("assign", (("attr", ("name", "self"), name),), ("name", name)) for name in fields)
    start = ("def", "__init__", parameters, (), body, False, (), None)
    return (*cls[:4], (), (start, *(each for each in cls[5] if each[0] != "field")), cls[6])


def _default(value: Node | None) -> Node | None:
    factory = keyword(value, "default_factory") if value and value[0] == "call" else None
    return _EMPTY.get(factory, ("call", factory, (), ())) if factory else value


def unpacked(cls: Node) -> Node:
    """Without annotations, which mean nothing in a plain class."""
    body: list[Node] = []
    for each in cls[5]:
        if each[0] == "field":
            body += [("assign", (each[1],), each[3])] if each[3] else []
        else:
            body.append((*each[:4], body_of(each), each[5], (), None) if each[0] == "def" else each)
    return (*cls[:5], tuple(body), None)


def members_of(cls: Node) -> set[str]:
    variables = {target[1] for each in cls[5] if each[0] == "assign" for target in each[1] if target[0] == "name"}
    return {each[1] for each in cls[5] if each[0] == "def"} | variables | attributes_in(cls[5], of_self=True)


def attributes_in(body: Node, of_self: bool = False) -> set[str]:
    return {node[2] for node in walk(body) if node[0] == "attr" and (not of_self or node[1] == ("name", "self"))}


def rewritten(item: Node, rewrite: Callable[[Node], Node]) -> Node:
    parts = tuple(rewritten(part, rewrite) if type(part) is tuple else part for part in item)
    return rewrite(parts) if parts and type(parts[0]) is str else parts
