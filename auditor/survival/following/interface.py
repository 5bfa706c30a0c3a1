"""How a patch changes what production code offers to a test, and what it asks of the test's stand-ins."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from auditor.project.bindings import assigned
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.symbolic.naming import Naming
from auditor.symbolic.normalise.call_arguments import Parameters
from auditor.symbolic.terms import AttributeTerm, Ref, Term
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Assign, Attribute, BoolOp, Name, Subscript
from auditor.syntax.queries import walk
from auditor.syntax.tree import Constant, Node, Str
from auditor.syntax.uses import CALL
from auditor.syntax.words import words_in


class SignatureChange(NamedTuple):
    before: Parameters = ()
    after: Parameters = ()
    old_defaults: frozenset[tuple[str, Node]] = frozenset()  # by parameter, where leaving it out now means another


class _Side:
    """The changed production files, on the base or at head."""

    def __init__(self, project: Project, paths: Iterable[str]) -> None:
        self.project = project
        self.definitions = {
            Symbol(path, each.qualname): each for path in paths for each in project.module(path).definitions()
        }
        self.words_of = {symbol: set(words_in(each.meaning)) for symbol, each in self.definitions.items()}
        self.words = {symbol.name for symbol in self.definitions}.union(*self.words_of.values())

    def words_missing_from(self, other: "_Side") -> set[str]:
        """Those of each definition that its other version lacks. One with no other version gives them all."""
        names = {symbol.name for symbol in self.definitions.keys() - other.definitions.keys()}
        return names.union(*(words - other.words_of.get(symbol, set()) for symbol, words in self.words_of.items()))

    def uses_missing_from(self, other: "_Side") -> set[str]:
        """The same, less the words of code that may only have moved."""
        edited = self.words_of.keys() & other.words_of.keys()
        in_edited = {word for symbol in edited for word in self.words_of[symbol] - other.words_of[symbol]}
        return in_edited | (self.words - other.words)

    @cached_property
    def parameters(self) -> set[str]:
        """Each as "function:parameter"."""
        functions = (each.function for each in self.definitions.values() if each.function)
        return {f"{function.name}:{each.name}" for function in functions for each in function.parameters}


class InterfaceChange:
    def __init__(self, naming: Naming, old_files: Iterable[str], new_files: Iterable[str]) -> None:
        self._naming = naming
        self._base = base = _Side(naming.base, old_files)
        self._head = head = _Side(naming.other_side(naming.base), new_files)
        self.taken_up = head.uses_missing_from(base)  # the names that code starts to use
        self.given_up = base.uses_missing_from(head)
        self._arrived = head.words_missing_from(base)
        self._left = base.words_missing_from(head)

    def is_rename(self, old: str, new: str) -> bool:
        """Whether production code no longer has the one name, and starts to use the other."""
        return old in self._base.words and old not in self._head.words and new in self.taken_up

    @cached_property
    def members_taken_up(self) -> set[str]:
        """With the names that a newly called function uses, however old it is."""
        project = self._head.project
        edited = ((symbol.path, each) for symbol, each in self._head.definitions.items())
        chains = {(path, chain) for path, new in edited for chain in new.uses.names if self.taken_up & set(chain)}
        symbols = {project.resolve(path, tuple(takewhile(CALL.__ne__, chain))).symbol for path, chain in chains}
        symbols |= {symbol for symbol in self._head.definitions if symbol.name in self.taken_up}
        called = (each for symbol in symbols if symbol for each in project.definitions(symbol) if each.function)
        return self.taken_up.union(*(words_in(each.meaning) for each in called))

    def is_class_taken_up(self, named: Ref) -> bool:
        symbol = Symbol(named.path, named.qualname)
        return symbol.name in self.taken_up and self._head.project.kind(symbol) == "class"

    def is_moved_call(self, old: str, new: str) -> bool:
        """Whether production code stopped calling the one, and started to call the other, maybe from elsewhere."""
        if old == new:
            return old in self._left or new in self._arrived
        return old in self._left and new in self._arrived

    @cached_property
    def new_parameters(self) -> set[str]:
        """The names of those that old functions gain."""
        old_functions = {each.name for each in self._base.definitions.values()}
        gained = (each.partition(":") for each in self._head.parameters - self._base.parameters)
        return {parameter for function, _, parameter in gained if function in old_functions}

    @cached_property
    def made_async(self) -> set[str]:
        return {new.name for old, new in self._edited() if _is_async(new) and not _is_async(old)}

    @cached_property
    def required_keys(self) -> set[str]:
        """The keys that code starts to read as `data["key"]`, which fails where one is missing."""
        return {key for old, new in self._edited() for key in _keys_read(new) - _keys_read(old)} & self.taken_up

    def new_constant(self, term: Term) -> Constant | None:
        """The literal behind a constant or an enum member's value, if the patch adds it."""
        if type(term) is AttributeTerm and term.name == "value":
            term = term.value
        if type(term) is not Ref:
            return None
        symbol = Symbol(term.path, term.qualname.removesuffix(".value"))
        definition = self._head.definitions.get(symbol)
        value = assigned(definition) if definition and symbol not in self._base.definitions else None
        return value if isinstance(value, Constant) else None

    def signatures(self, function: Term) -> list[SignatureChange]:
        """Those that a call may go by. A method of an object whose class is unknown is looked up by its name."""
        if type(function) is Ref:
            return [self._signature(Symbol(function.path, function.qualname), is_bound=False)]
        if type(function) is AttributeTerm:
            return [self._signature(each, is_bound=True) for each in self._methods.get(function.name, ())]
        return []

    def _signature(self, symbol: Symbol, is_bound: bool) -> SignatureChange:
        before, after = self._naming.parameters(symbol, is_bound)
        was, now = (self._defaults(side, symbol, given) for side, given in ((self._base, before), (self._head, after)))
        # A default that the header spells out is a promise to callers, so pinning its old value is more than following.
        unedited = {each.name for each in before if each in after}
        return SignatureChange(before, after, frozenset((name, value) for name, value in was - now if name in unedited))

    def _defaults(self, side: _Side, symbol: Symbol, parameters: Parameters) -> set[tuple[str, Node]]:
        """What each parameter comes to when it is left out: by the header, or by `name or value` in the body."""
        defaults: list[tuple[str, Node]] = [(each.name, each.default) for each in parameters if each.default]
        definition = side.definitions.get(symbol.child("__init__")) or side.definitions.get(symbol)
        for node in walk(definition.body if definition else ()):
            match node:
                case BoolOp(op="or", values=(Name(id=name), value)) | Assign(targets=(Name(id=name),), value=value):
                    defaults.append((name, value))
        return {(name, _literal(side.project, symbol.path, value)) for name, value in defaults}

    @cached_property
    def _methods(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol, definition in self._head.definitions.items():
            if definition.function and symbol.parent.qualname and symbol in self._base.definitions:
                found.setdefault(symbol.name, []).append(symbol)
        return found

    def _edited(self) -> Iterator[tuple[Definition, Definition]]:
        for symbol, new in self._head.definitions.items():
            old = self._base.definitions.get(symbol)
            if old and old.node != new.node:
                yield old, new


def _literal(project: Project, path: str, value: Node) -> Node:
    """A value, or the literal that it names."""
    match value:
        case Name(id=name):
            symbol = project.resolve(path, (name,)).symbol
        case Attribute(value=Name(id=owner), name=name):
            symbol = project.resolve(path, (owner, name)).symbol
        case _:
            return value
    values = [assigned(each) for each in project.definitions(symbol)] if symbol else []
    return next((each for each in values if isinstance(each, Constant)), value)


def _is_async(definition: Definition) -> bool:
    return definition.function is not None and definition.function.is_async


def _keys_read(definition: Definition) -> set[str]:
    nodes = list(walk(definition.body))
    written = {target for node in nodes if type(node) is Assign for target in node.targets}
    read = (node.index for node in nodes if type(node) is Subscript and node not in written)
    return {key.value for key in read if type(key) is Str}
