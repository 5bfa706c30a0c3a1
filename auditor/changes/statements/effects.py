"""What a statement calls or stores to."""

from collections.abc import Iterable, Iterator

from auditor.changes.statements.forms import GlobalName
from auditor.changes.statements.messages import only_reads
from auditor.changes.statements.ordering import targets_of
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Await,
    Call,
    Delete,
    ExprStatement,
    Name,
    Return,
    Subscript,
)
from auditor.syntax.tree import Node


def only_computes(unit: Unit) -> bool:
    match unit.form:
        case Return() | Assign(targets=(Name(),)):
            return only_reads(unit.node)
    return False


def called_by(form: Node) -> str:
    """The name of the function that a statement calls last, if its result is at most returned or given to a local."""
    match form:
        case ExprStatement(value=Call() as call) | Return(value=Call() as call):
            return name_of(call)
        case Assign(targets=(Name(),), value=Call() as call):
            return name_of(call)
    return ""


def containers_set(units: Iterable[Unit]) -> set[Node]:
    targets = (target for unit in units if isinstance(unit.form, Assign) for target in unit.form.targets)
    return {target.value for target in targets if isinstance(target, Subscript)}


def effects_of(form: Node) -> Iterator[Node]:
    """What a statement stores to or calls for its effect."""
    match form:
        case Assign() | Delete():
            yield from form.targets
        case AugAssign():
            yield form.target
        case ExprStatement(value=Call(function=function) | Await(value=Call(function=function))):
            yield function
        case ExprStatement():
            yield form.value


def name_of(node: Node | None) -> str:
    """The name of what is called, raised or stored to."""
    while isinstance(node, (Call, Subscript)):
        node = node.function if isinstance(node, Call) else node.value
    return node.name if isinstance(node, (Attribute, GlobalName)) else ""


def changes_state(form: Node) -> bool:
    stores = (isinstance(target, (Attribute, Subscript)) for target in targets_of(form))
    return isinstance(form, ExprStatement) or any(stores)
