"""How alike two definitions are, whatever their names."""

from collections import Counter
from collections.abc import Hashable

from auditor.changes.canonical_code import tag_of
from auditor.project.bindings import bound_code
from auditor.syntax.module import Definition
from auditor.syntax.nodes import FunctionDef
from auditor.syntax.queries import walk
from auditor.syntax.tree import SCALARS, fields

_MAX_TRIVIAL_NODES = 3


def content_of(definition: Definition) -> Hashable:
    """A value that is equal for definitions that differ only in name."""
    if definition.members is not None:
        members = tuple((member.name, content_of(member)) for member in definition.members.ordered)
        return definition.meaning, members
    if definition.kind == "function":
        return definition.meaning
    return bound_code(definition.node)


def is_distinctive(definition: Definition) -> bool:
    """Whether equal content is evidence of a rename. Unrelated names are often bound to the same small value."""
    if definition.members is not None:
        return bool(definition.members.body)
    if definition.kind == "function":
        return bool(definition.body)
    return len(list(walk(bound_code(definition.node)))) > _MAX_TRIVIAL_NODES


def similarity(one: Definition, other: Definition) -> float:
    """The share of their tokens that both have, from 0 to 1."""
    ours, theirs = _tokens(one), _tokens(other)
    if not ours and not theirs:
        return 1.0
    return (ours & theirs).total() / (ours | theirs).total()


def _tokens(definition: Definition) -> Counter[object]:
    """Each node's kind, and the names and values that it holds."""
    if definition.members is not None:
        return sum(map(_tokens, definition.members.ordered), Counter())
    statement = definition.node
    code = (statement.parameters, definition.body) if isinstance(statement, FunctionDef) else bound_code(statement)
    return Counter(token for node in walk(code) for token in (tag_of(node), *fields(node)) if type(token) in SCALARS)
