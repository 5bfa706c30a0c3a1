"""A statement can run without the part of it that was edited, such as one arm of a conditional expression."""

from collections.abc import Iterator

from auditor.changes.model import Condition, Path
from auditor.changes.statements.equivalence import outline
from auditor.changes.statements.messages import without_wording
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import BoolOp, Comprehension, For, Handler, IfExp, Lambda, Return
from auditor.syntax.tree import Node, children


def path_to_edit(unit: Unit, origin: Unit | None) -> Path:
    """All that must hold for the edit to run. `origin` is the unit's old version."""
    conditions = unit.position.conditions
    if origin is None or unit.kind != "statement":
        return conditions
    if isinstance(unit.node, Handler) and isinstance(origin.node, Handler):
        return (*conditions, Condition(unit.node))
    return (*conditions, *_conditions_inside(unit.node, origin.form, unit.form))


def _conditions_inside(written: Node, before: Node, after: Node) -> Iterator[Condition]:
    """Go down through an expression for as long as just one of its parts differs."""
    parts = children(without_wording(written))
    if type(written) is not type(after) or outline(before) != outline(after) or len(parts) != len(children(after)):
        return
    versions = enumerate(zip(parts, children(before), children(after), strict=True))
    match [(position, part, old, new) for position, (part, old, new) in versions if old != new]:
        case [(position, part, old, new)]:
            yield from _conditions_on_part(written, part, position)
            yield from _conditions_inside(part, old, new)


def _conditions_on_part(whole: Node, part: Node, position: int) -> list[Condition]:
    match whole:
        case IfExp() if part is not whole.test:
            return [Condition(whole.test, holds=position == 1)]
        case BoolOp():
            return [Condition(earlier, holds=whole.op == "and") for earlier in whole.values[:position]]
        case Lambda() if part is whole.value:
            return [Condition(Return(whole.value))]
        case Comprehension(clauses=(*_, innermost)) if part is whole.element:
            loop = For(innermost.target, innermost.iterable, (), ())
            return [Condition(each) for each in (loop, *innermost.conditions)]
    return []
