"""The units of one symbol in one revision."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.changes.model import Condition
from auditor.changes.statements.forms import FormMaker, Side
from auditor.changes.statements.messages import names_an_exception, only_for_messages
from auditor.changes.statements.platforms import fails_under_test
from auditor.changes.statements.units import BARE_RETURNS, Position, Unit, UnitReader
from auditor.project.bindings import header, only_binds, without_type_arguments
from auditor.project.decorators import reads_annotations
from auditor.project.inert import FIELD_KINDS, external_name, has_fields, is_inert
from auditor.project.symbol import Symbol
from auditor.syntax.import_targets import import_target
from auditor.syntax.module import Definition, Scope, Within, names_bound_by
from auditor.syntax.nodes import (
    Assign,
    Capture,
    ClassDef,
    Expr,
    Field,
    ForClause,
    FunctionDef,
    Global,
    Handler,
    If,
    Import,
    ImportFrom,
    MatchCase,
    Name,
    NamedExpr,
    Parameter,
    Statement,
    Try,
)
from auditor.syntax.positions import Lines, Located
from auditor.syntax.queries import bound_names, walk
from auditor.syntax.tree import FALSE, Node
from auditor.syntax.words import words_in

_FALLBACK = Within("except")
_FOR_TYPE_CHECKERS = Assign((Name("TYPE_CHECKING"),), FALSE)  # It saves importing `typing`.


class Header(NamedTuple):
    """What a definition's header decides, besides its defaults and decorators."""

    lines: Lines
    conditions: tuple[Node, ...]  # under which it is defined
    is_async: bool = False
    ordered: tuple[str, ...] = ()  # the parameters or fields whose order matters
    annotations: tuple[tuple[str, Node], ...] = ()  # those that a framework reads


class SymbolCode:
    def __init__(self, side: Side, symbol: Symbol) -> None:
        self.symbol = symbol
        self.units: list[Unit] = []
        self.headers: list[Header] = []
        self.local_names: dict[str, None] = {}  # in the order in which they are bound
        self.parameters: set[str] = set()
        self.positional: list[str] = []  # the parameters that a call fills in order, after any `self`
        self.conditional: dict[Unit, tuple[Node, ...]] = {}  # the conditions on each of a variable's assignments
        self.unused: set[Unit] = set()  # those of a definition that tests are taken not to get, such as a fallback
        self.side, self._project = side, side.project
        self._outside = FormMaker(side, symbol.path, frozenset(), {})
        if symbol.path not in self._project.tree.files:
            return
        self._source = self._project.store.source_map(self._project.tree.files[symbol.path])
        if not symbol.qualname:
            self._read_effects(self._project.module(symbol.path))
        for definition in self._project.bindings(symbol) if symbol.qualname else ():
            located = self._source.statement(symbol.parent.qualname, definition.node)
            if located and definition.kind != "import" and not is_inert(self._project, symbol, definition):
                earlier = len(self.units)
                self._read_definition(definition, located)
                if any(each == _FALLBACK or fails_under_test(Condition(each)) for each in definition.conditions):
                    self.unused.update(self.units[earlier:])

    def with_members(self) -> Iterator[Unit]:
        """Its units and, if it is a class, those of its members."""
        yield from self.units
        definition = self._project.definition(self.symbol) if self.symbol.qualname else None
        for name in definition.members.bindings if definition and definition.members else ():
            yield from SymbolCode(self.side, self.symbol.child(name)).units

    def _read_definition(self, definition: Definition, located: Located) -> None:
        conditions = tuple(
            each if isinstance(each, Within) else self._outside.form(each) for each in definition.conditions
        )
        plain = Header(located.lines, conditions)
        if isinstance(located.node, FunctionDef):
            self._read_function(definition, located.node, located, plain)
        elif isinstance(definition.node, ClassDef):
            self._read_class(definition, definition.node, located, plain)
        else:
            self._read_variable(definition, located, plain)

    def _read_function(self, definition: Definition, node: FunctionDef, located: Located, plain: Header) -> None:
        outside = UnitReader(self._outside)
        self.units += outside.decorators(located, Position())
        self.units += outside.defaults(node, located.lines, Position())
        parts = list(walk(node))
        names = dict.fromkeys(_local_names(located, parts))
        imports = {each.bound_name: import_target(each) for each in parts if isinstance(each, (Import, ImportFrom))}
        (body,) = located.blocks
        forms = FormMaker(self.side, self.symbol.path, names.keys(), imports, is_in_exception=self._is_in_exception())
        for_messages = only_for_messages(parts)
        inside = UnitReader(forms, wanted=lambda statement: statement not in for_messages, is_function=True)
        self.units += inside.block(body, Position(idle_jumps=BARE_RETURNS))
        self.local_names |= names
        self.parameters.update(parameter.name for parameter in node.parameters)
        is_read = bool(node.decorators) and reads_annotations(self._project, self.symbol, definition)
        annotations = [(each.name or "", self._outside.form(each.value)) for each in node.annotations if is_read]
        positional = [each.name for each in node.parameters if each.kind in ("positional", "either")]
        self.positional = [name for name in positional if name not in ("self", "cls")]
        self.headers.append(
            plain._replace(is_async=node.is_async, ordered=tuple(positional), annotations=tuple(annotations))
        )

    def _is_in_exception(self) -> bool:
        cls = self.symbol.parent
        return bool(cls.qualname) and any(map(names_an_exception, self._project.external_bases(cls)))

    def _read_class(self, definition: Definition, node: ClassDef, located: Located, plain: Header) -> None:
        assert definition.members is not None
        outside = UnitReader(self._outside)
        self.units += outside.decorators(located, Position())
        plain_bases = map(without_type_arguments, node.bases)
        bases = [base for base in plain_bases if not self._is_generic(base)]
        if bases or node.keywords:
            self.units.append(
                outside.unit(ClassDef("", tuple(bases), node.keywords, (), (), None), located.lines, Position())
            )
        self._read_effects(definition.members)
        fields = [self.side.attribute(each.name) for each in definition.members.ordered if isinstance(each.node, Field)]
        self.headers.append(plain._replace(ordered=tuple(fields)) if has_fields(self._project, self.symbol) else plain)

    def _is_generic(self, base: Expr) -> bool:
        return external_name(self._project, self.symbol.path, base).endswith((".Generic", "builtins.object"))

    def _read_variable(self, definition: Definition, located: Located, plain: Header) -> None:
        node = definition.node
        if isinstance(node, Field):
            holder = self.symbol.parent
            if any(reads_annotations(self._project, holder, each) for each in self._project.bindings(holder)):
                plain = plain._replace(annotations=(("", self._outside.form(node.annotation)),))
            else:
                kinds = sorted(words_in(node.annotation) & FIELD_KINDS) if has_fields(self._project, holder) else []
                plain = plain._replace(annotations=(("", Name(" ".join(kinds))),))
            node = Assign((node.target,), node.value or Name("<required>"))
        if only_binds(node) and node != _FOR_TYPE_CHECKERS:  # Any other is one of its scope's effects.
            units = UnitReader(self._outside).block([located._replace(node=node)], Position())
            self.units += units
            self.conditional |= dict.fromkeys(units if plain.conditions else (), plain.conditions)
        self.headers.append(plain)

    def _read_effects(self, scope: Scope) -> None:
        """The statements of a module or class body that do more than bind a name."""
        outermost = filter(_holds_effect, scope.body)
        located = [self._source.statement(self.symbol.qualname, statement) for statement in outermost]
        self.units += UnitReader(self._outside, wanted=_has_effect).block(list(filter(None, located)), Position())


def _holds_effect(outermost: Statement) -> bool:
    return any(_has_effect(statement) for statement, _ in Scope((outermost,)).statements())


def _has_effect(statement: Statement) -> bool:
    if only_binds(statement) or isinstance(statement, (If, Try)):
        return False
    return Name("__all__") not in walk(header(statement))


def _local_names(function: Located, parts: list[Node]) -> Iterator[str]:
    """Those of nested functions and comprehensions too."""
    shared = {name.id for node in parts if isinstance(node, Global) for name in node.names}
    for name in _bound_in(function, parts):
        if name not in shared:
            yield name


def _bound_in(function: Located, parts: list[Node]) -> Iterator[str]:
    _, *inner = function.walk()
    if isinstance(function.node, FunctionDef):
        yield from (parameter.name for parameter in function.node.parameters)
    for located in inner:
        if isinstance(located.node, Handler):
            yield located.node.name or ""
        elif not isinstance(located.node, MatchCase):
            yield from (name for name, _ in names_bound_by(located.node))
    for node in parts:
        if isinstance(node, (Parameter, Capture)):
            yield node.name
        elif isinstance(node, (ForClause, NamedExpr)):
            yield from bound_names(node.target)
