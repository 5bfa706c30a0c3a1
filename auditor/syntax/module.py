"""One file's statements, and what each name in it is bound to. Nothing here depends on the file's path."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import Literal

from msgspec.structs import replace

from auditor.syntax.encoding import canonical_bytes, digest
from auditor.syntax.nodes import (
    Assign,
    AugAssign,
    Block,
    ClassDef,
    Delete,
    Expr,
    Field,
    For,
    FunctionDef,
    If,
    Import,
    ImportFrom,
    Match,
    PackedBody,
    Statement,
    Try,
    TypeAlias,
    UnaryOp,
    While,
    With,
)
from auditor.syntax.queries import body_of, bound_names
from auditor.syntax.tree import Node
from auditor.syntax.use_finder import uses_of
from auditor.syntax.uses import Uses
from auditor.syntax.words import words_in

Kind = Literal["function", "class", "variable", "import", "deleted"]


class Within(Node, frozen=True, tag="within"):
    """The condition on a statement in a block that may not run, other than an `if`."""

    block: Literal["for", "while", "try", "except", "match"]


Conditions = tuple[Expr | Within, ...]  # outermost first


class Definition:
    """One binding of a name at module or class level."""

    __slots__ = ("_digest", "conditions", "kind", "members", "name", "node", "qualname")

    def __init__(self, prefix: str, name: str, kind: Kind, node: Statement, conditions: Conditions) -> None:
        self.name = name
        self.qualname = prefix + name
        self.kind = kind
        self.node = node  # the whole statement
        self.conditions = conditions
        self.members = Scope(node.body, self.qualname + ".") if type(node) is ClassDef else None
        self._digest = ""

    @property
    def heading(self) -> Statement:
        """The statement, except that a class may lack some of its members. Asking for it parses none of those."""
        return self.node

    @property
    def function(self) -> FunctionDef | None:
        return self.node if self.kind == "function" and type(self.node) is FunctionDef else None

    def may_spell(self, word: str) -> bool:
        """False only for a definition that isn't parsed yet, and whose code lacks the word."""
        return True

    @property
    def body(self) -> Block:
        """A function's statements, decoded anew each time. Any other definition has none."""
        node = self.function
        return body_of(node) if node else ()

    @property
    def uses(self) -> Uses:
        """What a function's body and defaults use. Empty for any other definition."""
        node = self.function
        if node is None:
            return Uses()
        return node.body.uses if type(node.body) is PackedBody else uses_of(node)

    @property
    def asked_of_self(self) -> Sequence[str]:
        """The attributes that a method takes of `self`. One that isn't parsed yet may list others too."""
        return self.uses.own

    @property
    def decorators(self) -> tuple[Expr, ...]:
        node = self.heading
        return node.decorators if isinstance(node, (FunctionDef, ClassDef)) else ()

    @property
    def meaning(self) -> Statement:
        """The statement without its name, annotations or docstring; for a class, only its header."""
        node = self.heading
        if type(node) is FunctionDef:
            return replace(node, name="", annotations=(), doctest=None)
        if type(node) is ClassDef:
            return replace(node, name="", body=(), doctest=None)
        return node

    @property
    def digest(self) -> str:
        """Stands for `meaning` in a fingerprint. It is slow, so compare meanings where that will do."""
        self._digest = self._digest or self._find_digest()
        return self._digest

    def _find_digest(self) -> str:
        node = self.heading
        if type(node) is FunctionDef:
            return digest((node.parameters, node.decorators, canonical_bytes(self.body), node.is_async))
        if type(node) is ClassDef:
            return digest((node.bases, node.keywords, node.decorators))
        return digest(node)


class Scope:
    """A module or class body."""

    def __init__(self, body: Block, prefix: str = "") -> None:
        self.body = body
        self.prefix = prefix

    @cached_property
    def bindings(self) -> dict[str, list[Definition]]:
        """Every binding of each name, in source order. Star imports are under "*"."""
        found: dict[str, list[Definition]] = {}
        for definition in self.ordered:
            found.setdefault(definition.name, []).append(definition)
        return found

    @cached_property
    def ordered(self) -> list[Definition]:
        return [
            Definition(self.prefix, name, kind, statement, conditions)
            for statement, conditions in self.statements()
            for name, kind in names_bound_by(statement)
        ]

    @cached_property
    def words(self) -> Set[str]:
        """Every word in it, function bodies included."""
        return words_in(self.body)

    def live(self, name: str) -> list[Definition]:
        """The bindings that may be in force at the end: the last unconditional one, and those after it."""
        candidates = self.bindings.get(name, [])
        for index in range(len(candidates) - 1, 0, -1):
            if not candidates[index].conditions:
                return candidates[index:]
        return candidates

    def statements(self) -> Iterator[tuple[Statement, Conditions]]:
        """Each statement that runs with this body, blocks and their contents alike, with its conditions."""
        return _flatten(self.body, ())

    def other_statements(self) -> Iterator[tuple[Statement, Conditions]]:
        """The same without `def` and `class` statements, so that it parses none."""
        return ((each, conditions) for each, conditions in self.statements() if type(each) not in _DEFINING)

    def definitions(self) -> Iterator[Definition]:
        """Every binding here and in nested classes."""
        for definition in self.ordered:
            yield definition
            if definition.members is not None:
                yield from definition.members.definitions()

    def definitions_spelling(self, words: Sequence[str]) -> Iterator[Definition]:
        """The same, but it may pass over those whose text has none of some words."""
        for definition in self.ordered:
            if any(map(definition.may_spell, words)):
                yield definition
                if definition.kind == "class" and definition.members is not None:
                    yield from definition.members.definitions_spelling(words)

    def find(self, qualname: str) -> list[Definition]:
        """The live bindings of a dotted name such as "Order.total"."""
        name, _, rest = qualname.partition(".")
        found = self.live(name)
        if not rest:
            return found
        return [inner for outer in found if outer.members is not None for inner in outer.members.find(rest)]


class Module(Scope):
    def __init__(self, body: Block, doctest: str | None = None, error: str | None = None) -> None:
        super().__init__(body)
        self.doctest = doctest  # the docstring, if it holds ">>>"
        self.error = error  # why it could not be read; the body is then empty


_DEFINING = (FunctionDef, ClassDef)
_HAVE_BLOCKS = frozenset({If, With, For, While, Try, Match})


def _flatten(body: Block, conditions: Conditions) -> Iterator[tuple[Statement, Conditions]]:
    for statement in body:
        yield statement, conditions
        if type(statement) in _HAVE_BLOCKS:
            for block, added in _blocks(statement):
                yield from _flatten(block, conditions + added)


def _blocks(statement: Statement) -> Iterator[tuple[Block, Conditions]]:
    """The blocks of a compound statement, each with the condition that it adds."""
    match statement:
        case If(test=test):
            yield statement.body, (test,)
            yield statement.otherwise, (UnaryOp("not", test),)
        case With():
            yield statement.body, ()
        case For():
            yield statement.body + statement.otherwise, (Within("for"),)
        case While():
            yield statement.body + statement.otherwise, (Within("while"),)
        case Try():
            yield statement.body + statement.otherwise, (Within("try"),)
            for handler in statement.handlers:
                yield handler.body, (Within("except"),)
            yield statement.final, ()
        case Match():
            for case in statement.cases:
                yield case.body, (Within("match"),)


def names_bound_by(statement: Statement) -> list[tuple[str, Kind]]:
    """The names that a statement itself binds, leaving out those of the statements inside it."""
    if type(statement) is FunctionDef:
        return [(statement.name, "function")]
    if type(statement) is ImportFrom or type(statement) is Import:
        return [(statement.bound_name, "import")]
    if type(statement) is ClassDef:
        return [(statement.name, "class")]
    kind: Kind = "deleted" if type(statement) is Delete else "variable"
    return [(name, kind) for target in _targets(statement) for name in bound_names(target)]


def _targets(statement: Statement) -> tuple[Expr, ...]:
    if isinstance(statement, (Assign, Delete)):
        return statement.targets
    if isinstance(statement, (Field, TypeAlias, For, AugAssign)):
        return (statement.target,)
    if isinstance(statement, With):
        return tuple(item.target for item in statement.items if item.target)
    return ()
