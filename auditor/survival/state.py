"""The variables that production code reads and writes, as far as its own class and module show."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.models.containers import MUTATORS
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import AttributeTerm, CallTerm, Ref, Term
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Assign, Attribute, AugAssign, Call, Delete, Expr, Global, Name, Subscript
from auditor.syntax.queries import walk
from auditor.syntax.tree import Node


class Access(NamedTuple):
    """Each symbol is a module's variable, or an attribute of a class's instances."""

    reads: set[Symbol]
    writes: set[Symbol]


class State:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._known: dict[Symbol, Access] = {}

    def read_by(self, terms: tuple[Term, ...]) -> set[Symbol]:
        used = filter(None, map(self._symbol_of, subterms(terms)))
        return {variable for symbol in used for variable in self._access(symbol).reads}

    def written_by(self, step: Term) -> set[Symbol]:
        function = self._symbol_of(step.function) if type(step) is CallTerm else None
        return self._access(function).writes if function else set()

    def _symbol_of(self, term: Node) -> Symbol | None:
        match term:
            case Ref():
                return Symbol(term.path, term.qualname)
            case AttributeTerm(value=CallTerm(function=Ref() as cls)):
                return Symbol(cls.path, cls.qualname).child(term.name)
        return None

    def _access(self, symbol: Symbol) -> Access:
        if symbol not in self._known:
            reads = [symbol]
            writes: set[Symbol] = set()
            for each in reads:  # It grows as we go.
                for function in self._functions(each):
                    for node in walk(function.body):
                        if (variable := self._variable(each, function, node)) and variable not in reads:
                            reads.append(variable)
                    writes.update(self._written_in(each, function))
            self._known[symbol] = Access(set(reads), writes)
        return self._known[symbol]

    def _functions(self, symbol: Symbol) -> list[Definition]:
        if symbol.parent.qualname:
            symbol = self._project.member(symbol.parent, symbol.name) or symbol
        return [each for each in self._project.definitions(symbol) if each.function]

    def _written_in(self, symbol: Symbol, function: Definition) -> Iterator[Symbol]:
        nodes = list(walk(function.body))
        declared = {name for node in nodes if type(node) is Global for name in node.names}
        for target in (target for node in nodes for target in _altered_by(node)):
            if type(target) is Name and target not in declared:
                continue  # It binds a local variable.
            yield from filter(None, (self._variable(symbol, function, part) for part in _path_to(target)))

    def _variable(self, symbol: Symbol, function: Definition, node: Node) -> Symbol | None:
        """What `self.name`, or a name of the function's module, stands for."""
        match node:
            case Attribute(value=Name(id="self")) if symbol.parent.qualname:
                return symbol.parent.child(node.name)
            case Name() if function.function and all(each.name != node.id for each in function.function.parameters):
                variable = Symbol(symbol.path, node.id)
                return variable if self._project.kind(variable) in ("variable", "function") else None
        return None


def _altered_by(node: Node) -> tuple[Expr, ...]:
    match node:
        case Assign() | Delete():
            return node.targets
        case AugAssign():
            return (node.target,)
        case Call(function=Attribute() as method) if method.name in MUTATORS:
            return (method,)
    return ()


def _path_to(target: Expr) -> Iterator[Expr]:
    """`a.b[c]`, `a.b` and `a`."""
    yield target
    if isinstance(target, (Attribute, Subscript)):
        yield from _path_to(target.value)
