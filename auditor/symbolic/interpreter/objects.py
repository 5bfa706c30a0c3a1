"""The methods and attributes of the test code's own classes: fakes, builders, drivers and rows."""

from functools import lru_cache
from typing import NamedTuple

from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.records import field_value, has_plain_arguments, without_dataclass
from auditor.symbolic.interpreter.values import Closure, Frame, Value
from auditor.symbolic.queries import argument
from auditor.symbolic.terms import CLASSES, CONTAINERS, CallTerm, Term
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Block,
    ClassDef,
    Expr,
    Field,
    FunctionDef,
    Import,
    ImportFrom,
    Name,
    Statement,
)
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Constant, Str
from auditor.syntax.words import words_in

_MAX_ANCESTORS = 12
_SETATTR = Name("setattr")


class _Ancestor(NamedTuple):
    node: ClassDef
    frame: Frame  # where it was defined


def member_of(interpreter: BaseInterpreter, owner: Term, name: str) -> Value | None:
    """What an attribute of such a class or its instance plainly is, or None."""
    if name in interpreter.trace.replaced:
        return None
    instance = owner if isinstance(owner, CallTerm) else None
    # An object that this test built may have been altered by the code that it was handed to.
    if instance and id(instance) not in interpreter.trace.step_ids and (field := field_value(instance, name)):
        return interpreter.from_term(field)
    summary = without_dataclass(instance.function if instance else owner)
    if not isinstance(summary, CLASSES):
        return None
    cls = interpreter.from_term(summary)
    lineage = _lineage(interpreter, cls)
    for ancestor in lineage:
        if definition := _last_binding(interpreter, ancestor, name):
            if any(_may_hide(each.node, name) for each in lineage):
                return None
            return _method(interpreter, definition, ancestor.frame, cls, instance)
    if instance and isinstance(cls, Closure) and isinstance(cls.node, ClassDef):
        return _kept_argument(interpreter, cls.node, instance, name)
    return None


def _lineage(interpreter: BaseInterpreter, cls: Value) -> list[_Ancestor]:
    """A class and its first bases, as far as the test code defines them."""
    found: list[_Ancestor] = []
    while isinstance(cls, Closure) and isinstance(cls.node, ClassDef) and len(found) < _MAX_ANCESTORS:
        found.append(_Ancestor(cls.node, cls.frame))
        first_base = next(iter(cls.node.bases), None)
        if not isinstance(first_base, Name):
            break
        cls = interpreter.value(first_base, cls.frame)
    return found


def _last_binding(interpreter: BaseInterpreter, cls: _Ancestor, name: str) -> Statement | None:
    comparable = interpreter.definitions.versions(cls.node, cls.frame).to_call
    return next((each for each in reversed(cls.node.body + comparable.body) if _binds(each, name)), None)


def _binds(statement: Statement, name: str) -> bool:
    if isinstance(statement, (FunctionDef, ClassDef)):
        return statement.name == name
    if isinstance(statement, Assign):
        return Name(name) in statement.targets
    if isinstance(statement, Field):
        return statement.target == Name(name)
    return isinstance(statement, (Import, ImportFrom)) and statement.bound_name == name


def _methods(cls: ClassDef) -> list[FunctionDef]:
    return [statement for statement in cls.body if isinstance(statement, FunctionDef)]


@lru_cache(maxsize=1024)
def _may_hide(cls: ClassDef, name: str) -> bool:
    """Whether a class's own code may put something else in a method's place."""
    methods = _methods(cls)
    if cls.keywords or any(method.name == "__getattribute__" for method in methods):
        return True
    bodies = (body_of(method) for method in methods if name in words_in(method.body))
    return any(_count_stores(body, name) or _SETATTR in walk(body) for body in bodies)


def _count_stores(body: Block, name: str) -> int:
    """How often a name stands in the target of an assignment, as a variable, an attribute or a key."""
    targets: list[Expr] = []
    for node in walk(body):
        if type(node) is Assign:
            targets += node.targets
        elif type(node) is AugAssign:
            targets.append(node.target)
    return sum(final_name(node) == name or node == Str(name) for node in walk(tuple(targets)))


def _method(
    interpreter: BaseInterpreter, definition: Statement, frame: Frame, cls: Value, instance: Term | None
) -> Value | None:
    if not isinstance(definition, FunctionDef):
        return None
    match definition.decorators:
        case (Name(id="staticmethod"),):
            return Closure(definition, frame)
        case (Name(id="classmethod"),):
            return Closure(definition, frame, cls)
        case (Name(id="property"),) if instance:
            return interpreter.call(Closure(definition, frame, instance), [], {})
        case () if instance:
            return Closure(definition, frame, instance)
    return None


def _kept_argument(interpreter: BaseInterpreter, cls: ClassDef, instance: CallTerm, name: str) -> Value | None:
    """The object that `__init__` was given and only keeps, as in `self.cart = cart`."""
    methods = {method.name: method for method in _methods(cls)}
    initialiser = methods.get("__init__")
    if initialiser is None or not initialiser.parameters or not has_plain_arguments(instance):
        return None
    receiver, *parameters = [parameter.name for parameter in initialiser.parameters]
    kept = (Attribute(Name(receiver), name),)
    body = interpreter.definitions.body(initialiser)
    source = next((each.value for each in body if isinstance(each, Assign) and each.targets == kept), None)
    if not isinstance(source, Name) or source.id not in parameters:
        return None
    given = argument(instance, source.id, parameters.index(source.id))
    if given is None or isinstance(expand(given), (Constant, *CONTAINERS)):
        return None
    bodies = [interpreter.definitions.body(method) for method in methods.values()]
    stores = sum(_count_stores(body, each) for body in bodies for each in {name, source.id})
    return interpreter.from_term(expand(given)) if stores == 1 else None
