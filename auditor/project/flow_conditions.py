"""The conditions under which a statement runs: expressions that are true there, and ones that can't be evaluated."""

from auditor.project.bindings import never_runs
from auditor.syntax.nodes import Block, Expr, Pattern
from auditor.syntax.tree import Node


class InHandler(Node, frozen=True, tag="within"):
    """The body of a `try` raised one of these exceptions."""

    types: Expr | None
    attempted: Block


class InCase(Node, frozen=True, tag="within"):
    """The subject of a `match` fits this case."""

    subject: Expr
    pattern: Pattern
    guard: Expr | None


class DependsOn(Node, frozen=True, tag="within"):
    """An expression decides, but not by being true."""

    value: Expr


Opaque = InHandler | InCase | DependsOn
Condition = Expr | Opaque


def is_unreachable(conditions: tuple[Condition, ...]) -> bool:
    return never_runs(tuple(each for each in conditions if not isinstance(each, Opaque)))
