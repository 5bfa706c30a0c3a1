"""The pieces of a module that run, and the places in them where a name is used."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

from auditor.project.bindings import header, is_dead
from auditor.project.symbol import Symbol
from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.module import Conditions, Scope, Within, names_bound_by
from auditor.syntax.nodes import (
    Capture,
    ClassDef,
    Field,
    ForClause,
    FunctionDef,
    Handler,
    If,
    Import,
    ImportFrom,
    Name,
    NamedExpr,
    Parameter,
    Statement,
    Try,
    TypeAlias,
)
from auditor.syntax.queries import body_of, bound_names, walk
from auditor.syntax.tree import Node, Tree, children
from auditor.syntax.use_finder import uses_in, uses_of
from auditor.syntax.uses import Uses
from auditor.syntax.words import words_in

_STATEMENTS = frozenset(get_args(Statement))


class Site(NamedTuple):
    node: Node
    statement: Statement
    is_tried: bool  # a `try` with handlers surrounds it


class Piece:
    """A function, or any other statement of a module or class without the blocks that it holds."""

    def __init__(self, holder: Symbol, scope: Scope, statement: Statement, conditions: Conditions) -> None:
        self.holder = holder
        self.scope = scope
        self.statement = statement
        self.conditions = conditions
        self.function = statement if isinstance(statement, FunctionDef) else None
        self.symbol = holder.child(statement.name) if isinstance(statement, (FunctionDef, ClassDef)) else holder

    @cached_property
    def uses(self) -> Uses:
        """A function's are those of its body and defaults."""
        if self.function is None:
            return self.outer_uses
        return uses_of(self.function) if isinstance(self.function.body, tuple) else self.function.body.uses

    @cached_property
    def outer_uses(self) -> Uses:
        """What is evaluated as the statement itself runs."""
        return uses_in(self._outer_code)

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.function or self._outer_code)

    @cached_property
    def sites(self) -> list[Site]:
        code: Tree = self._outer_code
        if self.function:
            code = (self.function.decorators, self.function.parameters, body_of(self.function))
        return list(_sites(code, self.statement, Within("try") in self.conditions))

    def binds(self, name: str) -> bool:
        """Whether any scope inside it binds a name, or a handler or pattern of the module or class around it."""
        if self.function is None:
            return any(isinstance(node, (Handler, Capture)) and node.name == name for node in walk(self.scope.body))
        return any(name in _bound_by(node) for node in walk((self.function.parameters, body_of(self.function))))

    @property
    def imports(self) -> list[Site]:
        if not isinstance(self.statement, (Import, ImportFrom)) and not self.uses.imports:
            return []
        return [site for site in self.sites if isinstance(site.node, (Import, ImportFrom))]

    @property
    def _outer_code(self) -> tuple[Node, ...]:
        match self.statement:
            case FunctionDef(decorators=decorators):
                return decorators
            case ClassDef() as cls:
                return (*cls.bases, *cls.keywords, *cls.decorators)
            case Import() | ImportFrom():
                return (self.statement,)
            case TypeAlias():
                return ()
        return header(self.statement)


def pieces_of(holder: Symbol, scope: Scope) -> Iterator[Piece]:
    for statement, conditions in scope.statements():
        if not is_dead(conditions):
            yield Piece(holder, scope, statement, conditions)
            if isinstance(statement, ClassDef):
                yield from pieces_of(holder.child(statement.name), Scope(statement.body))


def pieces_spelling(holder: Symbol, scope: Scope, words: Sequence[str]) -> Iterator[Piece]:
    """The same, but it may pass over functions and classes that spell none of some words, and so not parse them."""
    for statement, conditions in scope.other_statements():
        if not is_dead(conditions):
            yield Piece(holder, scope, statement, conditions)
    for definition in scope.ordered:
        is_wanted = definition.kind in ("function", "class") and any(map(definition.may_spell, words))
        if is_wanted and not is_dead(definition.conditions):
            yield Piece(holder, scope, definition.heading, definition.conditions)
            if definition.kind == "class" and definition.members:
                yield from pieces_spelling(holder.child(definition.name), definition.members, words)


def _bound_by(node: Node) -> Iterable[str | None]:
    if isinstance(node, (Parameter, Handler, Capture)):
        return [node.name]
    if isinstance(node, (NamedExpr, ForClause)):
        return bound_names(node.target)
    return [name for name, _ in names_bound_by(node)] if isinstance(node, Statement) else []


def _sites(code: Tree, statement: Statement, is_tried: bool) -> Iterator[Site]:
    """Annotations and dead branches are left out."""
    pending = [(node, statement, is_tried) for node in reversed(children(code))]
    while pending:
        node, statement, is_tried = pending.pop()
        if type(node) in _STATEMENTS and isinstance(node, Statement):  # The first test is many times quicker.
            statement = node
        yield Site(node, statement, is_tried)
        if type(node) is not Name:
            pending += [(part, statement, is_tried or is_caught) for part, is_caught in reversed(_running_parts(node))]


def _running_parts(node: Node) -> list[tuple[Node, bool]]:
    """Each with whether the node catches what it raises."""
    parts: Tree = node
    match node:
        case Try(body=body, handlers=handlers) if handlers:
            rest = (*handlers, *node.otherwise, *node.final)
            return [*((each, True) for each in body), *((each, False) for each in rest)]
        case If(test=test) if fixed_truth(test) is False:
            parts = node.otherwise
        case Field(target=target, value=value):
            parts = (target, value)
        case TypeAlias():
            parts = ()
    return [(each, False) for each in children(parts)]
