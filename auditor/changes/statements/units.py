"""A symbol's code as a flat list of units: simple statements and headers, each with the path that leads to it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from auditor.changes.model import Condition, Path, StatementKind
from auditor.changes.statements.facts import Fact, facts_of
from auditor.changes.statements.forms import FormMaker
from auditor.changes.statements.messages import is_logging, only_reads
from auditor.project.decorators import is_label
from auditor.syntax.dead_code import always_jumps, fixed_truth
from auditor.syntax.nodes import (
    Call,
    ClassDef,
    Compare,
    Continue,
    Expr,
    ExprStatement,
    For,
    FunctionDef,
    Handler,
    If,
    Import,
    ImportFrom,
    Keyword,
    Match,
    MatchCase,
    Name,
    Pattern,
    Raise,
    Return,
    Statement,
    Try,
    While,
    With,
)
from auditor.syntax.positions import Lines, Located
from auditor.syntax.queries import dotted
from auditor.syntax.tree import NONE, Constant, Node

FINALLY = Fact(Name("<finally>"), holds=True)
_EXITS = {("exit",), ("sys", "exit"), ("ctx", "exit"), ("parser", "error"), ("abort",), ("flask", "abort")}
_RERAISE = Raise(None, None)
BARE_RETURNS = (Return(None), Return(NONE))


class Branch(NamedTuple):
    """An arm of an `if`, a handler or a case."""

    header: "Unit"
    facts: frozenset[Fact]


@dataclass(frozen=True)
class Position:
    """What leads to a unit."""

    facts: frozenset[Fact] = frozenset()  # of the blocks around it, and of the guard clauses before it
    conditions: Path = ()  # the same, as they are written
    branches: tuple[Branch, ...] = ()
    idle_jumps: tuple[Node, ...] = ()  # those that would go where the end of this block goes anyway

    @property
    def header(self) -> "Unit | None":
        """That of the innermost branch."""
        return self.branches[-1].header if self.branches else None

    def given(self, facts: Iterable[Fact], *conditions: Condition) -> "Position":
        return replace(self, facts=self.facts.union(facts), conditions=(*self.conditions, *conditions))

    def in_branch(self, header: "Unit", facts: frozenset[Fact], condition: Condition) -> "Position":
        return replace(self.given(facts, condition), branches=(*self.branches, Branch(header, facts)))


@dataclass(frozen=True, eq=False)
class Unit:
    node: Node  # as written; a compound statement comes without its blocks
    form: Node
    lines: Lines
    position: Position
    kind: StatementKind = "statement"
    name: str = ""  # a default's parameter


class UnitReader:
    """Leaves out logging, code that can't run, and any simple statement or definition that `wanted` rejects."""

    def __init__(
        self, forms: FormMaker, wanted: Callable[[Statement], bool] = lambda statement: True, is_function: bool = False
    ) -> None:
        self._is_function = is_function
        self._forms = forms
        self._wanted = wanted

    def unit(self, node: Node, lines: Lines, position: Position) -> Unit:
        return Unit(node, self._forms.form(node), lines, position)

    def block(self, statements: Sequence[Located], position: Position) -> list[Unit]:
        units: list[Unit] = []
        for statement in statements:
            idle_jumps = position.idle_jumps if statement is statements[-1] else ()
            if statement.node not in idle_jumps:
                units += self._statement(statement, replace(position, idle_jumps=idle_jumps))
            if always_jumps(statement.node):
                break
            position = self._after(statement.node, position)
        return units

    def decorators(self, definition: Located, position: Position) -> Iterator[Unit]:
        assert isinstance(definition.node, (FunctionDef, ClassDef))
        for decorator, lines in zip(definition.node.decorators, definition.decorators, strict=True):
            if not is_label(decorator):
                yield replace(self.unit(decorator, lines, position), kind="decorator")

    def defaults(self, function: FunctionDef, lines: Lines, position: Position) -> Iterator[Unit]:
        for parameter in function.parameters:
            if parameter.default:
                default = Keyword(parameter.name, parameter.default)
                unit = self.unit(default, lines, position.given((), Condition(default)))
                yield replace(unit, kind="default", name=parameter.name)

    def _after(self, statement: Node, position: Position) -> Position:
        """What follows a guard clause runs only if the clause was not taken."""
        if not isinstance(statement, If):
            return position
        for arm, holds in ((statement.body, False), (statement.otherwise, True)):
            if arm and (always_jumps(arm[-1]) or is_exit(arm[-1])):
                facts = facts_of(self._forms.form(statement.test), holds)
                position = position.given(facts, Condition(statement.test, holds))
                going_on = statement.body if holds else statement.otherwise
                if len(going_on) == 1:  # as with `elif`
                    position = self._after(going_on[0], position)
        return position

    def _statement(self, located: Located, position: Position) -> list[Unit]:
        node = located.node
        match node:
            case If():
                return self._if(node, located, position)
            case For() | While():
                return self._loop(node, located, position)
            case With():
                header = self.unit(With(node.items, ()), located.lines, position)
                (body,) = located.blocks
                return [header, *self.block(body, position.given([Fact(header.form, holds=True)]))]
            case Try():
                return self._try(located, position)
            case Match():
                return self._match(node, located, position)
        if isinstance(node, (Import, ImportFrom, Handler, MatchCase)) or is_logging(node) or not self._wanted(node):
            return []
        if isinstance(node, (FunctionDef, ClassDef)):
            return self._nested(node, located, position)
        if self._is_function:  # An earlier statement may raise, or a loop may return.
            position = position.given((), Condition(node))
        return [self.unit(node, located.lines, position)]

    def _if(self, node: If, located: Located, position: Position) -> list[Unit]:
        body, otherwise = located.blocks
        if (truth := fixed_truth(node.test)) is not None:
            return self.block(body if truth else otherwise, position)
        header = self.unit(If(node.test, (), ()), located.lines, position)
        assert isinstance(header.form, If)
        inside: list[Unit] = []
        for arm, holds in ((body, True), (otherwise, False)):
            facts = facts_of(header.form.test, holds)
            inside += self.block(arm, position.in_branch(header, facts, Condition(node.test, holds)))
        return [header, *inside] if inside or not only_reads(node.test) else []

    def _loop(self, node: For | While, located: Located, position: Position) -> list[Unit]:
        body, otherwise = located.blocks
        header = self.unit(structs.replace(node, body=(), otherwise=()), located.lines, position)
        entered, condition = frozenset([Fact(header.form, holds=True)]), Condition(header.node)
        if isinstance(node, While):  # It is an `if` that repeats.
            turn = position.in_branch(header, entered, condition)
        else:
            turn = position.given(entered, condition)
        inside = self.block(body, replace(turn, idle_jumps=(Continue(),)))
        ended = position.in_branch(header, frozenset([Fact(header.form, holds=False)]), Condition(header.node, False))
        inside += self.block(otherwise, ended)
        only_logs = not inside and isinstance(node, For) and only_reads(node.iterable)
        return [] if only_logs else [header, *inside]

    def _try(self, located: Located, position: Position) -> list[Unit]:
        body, handlers, otherwise, final = located.blocks
        handling: list[Unit] = []
        not_raised = []
        for handler in handlers:
            assert isinstance(handler.node, Handler)
            header = self.unit(Handler(handler.node.types, None, ()), handler.lines, position)
            inside = position.in_branch(header, frozenset([Fact(header.form, holds=True)]), Condition(header.node))
            (handler_body,) = handler.blocks
            units = self.block(handler_body, inside)
            only_logs = len(handlers) == 1 and [unit.node for unit in units] == [_RERAISE]
            if not only_logs:
                handling += [header, *units]
                not_raised.append(Fact(header.form, holds=False))
        midway = replace(position, idle_jumps=())
        attempt = self.block(body, (midway if otherwise else position).given(not_raised))
        return [*attempt, *handling, *self.block(otherwise, position), *self.block(final, midway.given([FINALLY]))]

    def _match(self, node: Match, located: Located, position: Position) -> list[Unit]:
        units = [self.unit(Match(node.subject, ()), located.lines, position)]
        (cases,) = located.blocks
        for case in cases:
            assert isinstance(case.node, MatchCase)
            header = self.unit(structs.replace(case.node, body=()), case.lines, position)
            test = _test_of(node.subject, case.node)
            facts = facts_of(self._forms.form(test) if test else header.form, holds=True)
            (body,) = case.blocks
            units += [header, *self.block(body, position.in_branch(header, facts, Condition(header.node)))]
            position = position.given(
                [Fact(fact.subject, not fact.holds) for fact in facts], Condition(header.node, False)
            )
        return units

    def _nested(self, node: FunctionDef | ClassDef, located: Located, position: Position) -> list[Unit]:
        units = list(self.decorators(located, position))
        if isinstance(node, FunctionDef):
            units += self.defaults(node, located.lines, position)
        elif node.bases or node.keywords:
            units.append(
                self.unit(ClassDef(node.name, node.bases, node.keywords, (), (), None), located.lines, position)
            )
        (body,) = located.blocks
        inside = replace(position.given([Fact(Name(node.name), holds=True)]), idle_jumps=BARE_RETURNS)
        return units + self.block(body, inside)


def is_exit(statement: Node) -> bool:
    """Whether it calls `sys.exit`, `flask.abort` or the like, which never return."""
    match statement:
        case ExprStatement(value=Call(function=function)):
            return dotted(function) in _EXITS
    return False


def _test_of(subject: Expr, case: MatchCase) -> Expr | None:
    """`x == 1` for `case 1` of `match x`."""
    match case:
        case MatchCase(pattern=Pattern(kind="value", parts=(Constant() as value,)), guard=None):
            return Compare("==", subject, value)
    return None
