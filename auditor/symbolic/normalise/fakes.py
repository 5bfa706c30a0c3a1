"""The test code's own classes, such as fakes, as syntax: their members, and one way of writing each."""

from collections.abc import Callable, Iterator, Set

from msgspec.structs import replace

from auditor.project.project import Project
from auditor.project.symbol import is_dunder
from auditor.symbolic.normalise.outside_uses import OutsideUses
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    Block,
    Call,
    ClassDef,
    DictDisplay,
    Expr,
    Field,
    FunctionDef,
    ListDisplay,
    Name,
    Parameter,
    Statement,
)
from auditor.syntax.queries import body_of, dotted, final_name, keyword, walk
from auditor.syntax.tree import Node, map_children

SELF = Name("self")
_EMPTY_CONTAINERS: dict[Expr, Expr] = {Name("list"): ListDisplay(()), Name("dict"): DictDisplay(())}


def renamed_members(base: Project, head: Project, changed: Set[str]) -> dict[str, str]:
    """Old names and new, where a plain class is the same but for members that production code never names."""
    before, after = _members_by_shape(base, changed), _members_by_shape(head, changed)
    renames: dict[str, str] = {}
    for shape, old_names in before.items():
        if (new_names := after.get(shape)) is None:
            continue
        for old, new in zip(old_names, new_names, strict=True):
            if old not in new_names and new not in old_names:
                renames[old] = new
    used_at_base, used_at_head = OutsideUses(base, head), OutsideUses(head, base)
    return {old: new for old, new in renames.items() if old not in used_at_base and new not in used_at_head}


def _members_by_shape(project: Project, paths: Set[str]) -> dict[Block, list[str]]:
    """The members of each plain class. Its shape is its body, with a number in place of each member's name."""
    found = {}
    for cls in _plain_classes(project, paths):
        names = _ordered_members(cls)
        found[_numbered(cls.body, names)] = names
    return found


def _plain_classes(project: Project, paths: Set[str]) -> Iterator[ClassDef]:
    for path in sorted(paths & project.layout.python):
        if project.role(path) != "test":
            continue
        for statement in project.module(path).body:
            if type(statement) is ClassDef and is_plain(statement) and not statement.name.startswith("Test"):
                yield unpacked(statement)


def _ordered_members(cls: ClassDef) -> list[str]:
    """Its members, in an order that doesn't depend on what they are called."""
    members = {name for name in members_of(cls) if not is_dunder(name)}
    mentions = (node.name for node in walk(cls.body) if isinstance(node, (Attribute, FunctionDef)))
    return list(dict.fromkeys(name for name in mentions if name in members))


def _numbered(body: Block, names: list[str]) -> Block:
    numbers = {name: str(position) for position, name in enumerate(names)}

    def number(node: Node) -> Node:
        if isinstance(node, (Attribute, FunctionDef)) and node.name in numbers:
            return replace(node, name=numbers[node.name])
        return node

    return rewritten(body, number)


def is_plain(cls: ClassDef) -> bool:
    """Whether it has no base class and no decorator."""
    return cls.bases in ((), (Name("object"),)) and not cls.decorators


def undecorated(cls: ClassDef) -> ClassDef:
    """A bare `@dataclass` as the plain class with that `__init__`. Any other class stays as it is."""
    if not _is_bare_dataclass(cls):
        return cls
    defaults = {final_name(each.target): _default(each.value) for each in cls.body if type(each) is Field}
    parameters = tuple(Parameter(name, "either", default) for name, default in {"self": None, **defaults}.items())
    assignments = tuple(Assign((Attribute(SELF, name),), Name(name)) for name in defaults)
    init = FunctionDef("__init__", parameters, (), assignments, is_async=False, annotations=(), doctest=None)
    others = [statement for statement in cls.body if type(statement) is not Field]
    return replace(cls, decorators=(), body=(init, *others))


def _is_bare_dataclass(cls: ClassDef) -> bool:
    match cls.decorators:
        case (decorator,) if dotted(decorator) and final_name(decorator) == "dataclass":
            return not cls.bases and "__post_init__" not in members_of(cls)
    return False


def _default(value: Expr | None) -> Expr | None:
    """What a field's default comes to, given what is assigned to it."""
    if type(value) is Call and (factory := keyword(value, "default_factory")):
        return _EMPTY_CONTAINERS.get(factory) or Call(factory, (), ())
    return value


def unpacked(cls: ClassDef) -> ClassDef:
    """A class with its methods' bodies decoded, and without annotations, which mean nothing in a plain class."""
    body: list[Statement] = []
    for statement in cls.body:
        if type(statement) is FunctionDef:
            body.append(replace(statement, body=body_of(statement), annotations=(), doctest=None))
        elif type(statement) is not Field:
            body.append(statement)
        elif statement.value is not None:
            body.append(Assign((statement.target,), statement.value))
    return replace(cls, body=tuple(body), doctest=None)


def members_of(cls: ClassDef) -> set[str]:
    """Its methods, its class variables, and the attributes of `self` that it mentions."""
    members = {node.name for node in walk(cls.body) if type(node) is Attribute and node.value == SELF}
    for statement in cls.body:
        if type(statement) is FunctionDef:
            members.add(statement.name)
        elif type(statement) is Assign:
            members.update(target.id for target in statement.targets if type(target) is Name)
    return members


def rewritten(body: Block, rewrite: Callable[[Node], Node]) -> Block:
    """Apply `rewrite` to every node, children first. It must turn a statement into a statement."""

    def visit(node: Node) -> Node:
        return rewrite(map_children(node, visit))

    return tuple(statement for statement in map(visit, body) if isinstance(statement, Statement))
