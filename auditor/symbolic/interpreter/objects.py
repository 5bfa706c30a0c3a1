"""The methods and fields of the test code's own classes: fakes, builders, drivers and rows."""

from typing import TYPE_CHECKING

from auditor.symbolic.interpreter.values import Closure, Value
from auditor.symbolic.terms import CONTAINERS, expand, items, library_call
from auditor.syntax.nodes import LITERALS, Node, keyword, pack, walk

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

_NO_DEFAULT: Node = ("var", "field")
_MAX_ANCESTORS = 12


def member_of(interpreter: "Interpreter", owner: Node, name: str) -> Value | None:
    """What an attribute of such a class or its instance plainly is, or None."""
    if name in interpreter.trace.replaced:
        return None
    is_instance = owner[0] == "call"
    # An object that this test built may have been altered by the code that it was handed to.
    if is_instance and id(owner) not in interpreter.trace.step_ids and (field := _field(owner, name)):
        return interpreter.from_term(field)
    kind = _undecorated(owner[1] if is_instance else owner)
    if kind[0] != "type":
        return None
    cls = interpreter.from_term(kind)
    lineage = _lineage(interpreter, cls)
    for ancestor in lineage:
        statements = [
            each
            for each in (*ancestor.node[5], *interpreter.versions(ancestor).to_call[5])
            if name in (each[1], *_assigned_names(each))
        ]
        if statements and any(_may_hide(interpreter, each, name) for each in lineage):
            return None
        if statements:
            return _method(interpreter, statements[-1], ancestor, cls, owner if is_instance else None)
    return _collaborator(interpreter, cls, owner, name) if is_instance and isinstance(cls, Closure) else None


def as_tuple(term: Node) -> Node:
    """A named tuple of the test code as a plain one. Any other term stays as it is."""
    cls = expand(term[1]) if term[0] == "call" else None
    values = [_field(term, name) for name in _fields(cls)] if cls and _undecorated(cls) is cls else []
    return ("tuple", tuple(values)) if values and all(values) else term


def _may_hide(interpreter: "Interpreter", cls: Closure, name: str) -> bool:
    """Whether a class's own code may put something else in a method's place."""
    methods = [each for each in cls.node[5] if each[0] == "def"]
    if cls.node[3] or any(each[1] == "__getattribute__" for each in methods):
        return True
    bodies = (interpreter.body(each) for each in methods if pack(name) in pack(each[4]))
    return any(_stores_to(body, name) or ("name", "setattr") in walk(body) for body in bodies)


def _stores_to(body: Node, name: str) -> list[Node]:
    """The attributes and variables of that name that some code assigns to."""
    targets = (each[1] if each[0] == "assign" else each[2:3] for each in walk(body) if each[0].endswith("assign"))
    return [node for each in targets for node in walk(each) if node[-1] == name]


def _assigned_names(statement: Node) -> list[str]:
    targets = statement[1] if statement[0] == "assign" else statement[1:2] if statement[0] == "field" else ()
    return [target[1] for target in targets]


def _undecorated(cls: Node) -> Node:
    cls = expand(cls)
    is_dataclass = cls[0] == "call" and "dataclasses.dataclass" in (library_call(cls), library_call(cls[1]))
    return expand(cls[2][0]) if is_dataclass and cls[2] else cls


def _lineage(interpreter: "Interpreter", cls: Value) -> list[Closure]:
    """A class and its first bases, as far as the test code defines them."""
    found: list[Closure] = []
    while isinstance(cls, Closure) and cls.node[0] == "class" and len(found) < _MAX_ANCESTORS:
        found.append(cls)
        cls = interpreter.value(cls.node[2][0], cls.frame) if cls.node[2] and cls.node[2][0][0] == "name" else ()
    return found


def _method(interpreter: "Interpreter", node: Node, home: Closure, cls: Value, instance: Node | None) -> Value | None:
    if node[0] != "def":
        return None
    match node[3]:
        case (("name", "staticmethod"),):
            return Closure(node, home.frame)
        case (("name", "classmethod"),):
            return Closure(node, home.frame, cls)
        case (("name", "property"),) if instance:
            return interpreter.call(Closure(node, home.frame, instance), [], {})
        case () if instance:
            return Closure(node, home.frame, instance)
    return None


def _collaborator(interpreter: "Interpreter", cls: Closure, instance: Node, name: str) -> Value | None:
    """The object that `__init__` was given and only keeps, as in `self.cart = cart`."""
    methods = {each[1]: each for each in cls.node[5] if each[0] == "def"} if cls.node[0] == "class" else {}
    if "__init__" not in methods or not _has_plain_arguments(instance):
        return None
    parameters = [each[1] for each in methods["__init__"][2]]
    kept = (("attr", ("name", parameters[0]), name),) if parameters else None
    given = next((each[2] for each in interpreter.body(methods["__init__"]) if each[:2] == ("assign", kept)), None)
    if given is None or given[0] != "name" or given[1] not in parameters:
        return None
    value = expand(keyword(instance, given[1], parameters.index(given[1]) - 1) or ("const", None))
    if value[0] in LITERALS or value[0] in CONTAINERS:
        return None
    bodies = tuple(map(interpreter.body, methods.values()))
    stores = [store for each in {name, given[1]} for store in _stores_to(bodies, each)]
    return interpreter.from_term(value) if len(stores) == 1 else None


def _has_plain_arguments(call: Node) -> bool:
    return not (any(each[0] == "star" for each in call[2]) or any(each[1][0] == "*" for each in call[3]))


def _field(record: Node, name: str) -> Node | None:
    """The value that a named tuple or dataclass was built with."""
    fields = _fields(expand(record[1]))
    if name not in fields or not _has_plain_arguments(record):
        return None
    value = keyword(record, name, list(fields).index(name)) or fields[name]
    return None if value == _NO_DEFAULT or library_call(value) == "dataclasses.field" else expand(value)


def _fields(decorated: Node) -> dict[str, Node]:
    """Each field, with its default."""
    if library_call(decorated) == "collections.namedtuple" and len(decorated[2]) == 2:
        texts = [each[1] for each in items(decorated[2][1]) or decorated[2][1:] if each[0] == "str"]
        return dict.fromkeys(" ".join(texts).replace(",", " ").split(), _NO_DEFAULT)
    cls = _undecorated(decorated)
    bases = (("ext", "typing.NamedTuple"),) if cls is decorated else ()
    if cls[0] != "type" or len(cls) < 4 or cls[1] != bases:
        return {}
    members = {name: value for _, name, value in cls[2]}
    return {} if "__post_init__" in members else {name: each for name, each in members.items() if each[0] != "function"}
