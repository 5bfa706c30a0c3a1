"""Python's syntax as typed nodes, without layout, comments or positions. The literals are in `tree`.

Names follow the standard `ast` module where they can. `pass`, bare constants and local annotations are dropped.
"""

from __future__ import annotations

from typing import Literal

from msgspec.structs import astuple

from auditor.syntax.encoding import Decoder, canonical_bytes
from auditor.syntax.tree import AnyConstant, Node, Str
from auditor.syntax.uses import Uses

BoolOperator = Literal["and", "or"]
ComprehensionKind = Literal["list", "set", "dict", "generator"]
ParameterKind = Literal["positional", "either", "*", "keyword", "**"]
PatternKind = Literal["value", "as", "star", "mapping", "class", "or", "sequence"]

# Expressions


class Name(Node, frozen=True, tag="name"):
    id: str


class Attribute(Node, frozen=True, tag="attr"):
    value: Expr
    name: str


class Subscript(Node, frozen=True, tag="index"):
    value: Expr
    index: Expr


class Slice(Node, frozen=True, tag="slice"):
    lower: Expr | None
    upper: Expr | None
    step: Expr | None


class FormattedValue(Node, frozen=True, tag="format"):
    value: Expr
    conversion: str | None  # "r", "s", "a", or "=" for `{x=}`
    spec: Str | FString | None


class FString(Node, frozen=True, tag="fstring"):
    parts: tuple[Str | FormattedValue, ...]


class Display(Node, frozen=True):
    """A list, tuple or set that is written out."""

    items: tuple[Expr, ...]


class ListDisplay(Display, frozen=True, tag="list"):
    pass


class TupleDisplay(Display, frozen=True, tag="tuple"):
    pass


class SetDisplay(Display, frozen=True, tag="set"):
    pass


class Pair(Node, frozen=True, tag="pair"):
    key: Expr | None  # None for `**value`
    value: Expr


class DictDisplay(Node, frozen=True, tag="dict"):
    pairs: tuple[Pair, ...]


class Starred(Node, frozen=True, tag="star"):
    value: Expr


class Keyword(Node, frozen=True, tag="kw"):
    name: str | None  # None for `**value`
    value: Expr


class Call(Node, frozen=True, tag="call"):
    function: Expr
    args: tuple[Expr, ...]
    keywords: tuple[Keyword, ...]


class BinaryOp(Node, frozen=True, tag="binary"):
    op: str
    left: Expr
    right: Expr


class UnaryOp(Node, frozen=True, tag="unary"):
    op: str
    operand: Expr


class BoolOp(Node, frozen=True, tag="bool"):
    op: BoolOperator
    values: tuple[Expr, ...]


class Compare(Node, frozen=True, tag="compare"):
    """One comparison. A chain such as `a < b < c` becomes an `and` of two."""

    op: str
    left: Expr
    right: Expr


class IfExp(Node, frozen=True, tag="ifexp"):
    test: Expr
    then: Expr
    otherwise: Expr


class Parameter(Node, frozen=True, tag="param"):
    name: str
    kind: ParameterKind
    default: Expr | None


class Lambda(Node, frozen=True, tag="lambda"):
    parameters: tuple[Parameter, ...]
    value: Expr


class NamedExpr(Node, frozen=True, tag="walrus"):
    target: Expr
    value: Expr


class ForClause(Node, frozen=True, tag="clause"):
    target: Expr
    iterable: Expr
    conditions: tuple[Expr, ...]


class Comprehension(Node, frozen=True, tag="comp"):
    kind: ComprehensionKind
    element: Expr | Pair
    clauses: tuple[ForClause, ...]


class Await(Node, frozen=True, tag="await"):
    value: Expr


class Yield(Node, frozen=True, tag="yield"):
    value: Expr | None


class YieldFrom(Node, frozen=True, tag="yieldfrom"):
    value: Expr


Expr = (
    AnyConstant | Name | Attribute | Subscript | Slice | FString | ListDisplay | TupleDisplay | SetDisplay | DictDisplay
    | Starred | Call | BinaryOp | UnaryOp | BoolOp | Compare | IfExp | Lambda | NamedExpr | Comprehension | Await
    | Yield | YieldFrom
)  # fmt: skip

# Simple statements


class ExprStatement(Node, frozen=True, tag="expr"):
    value: Expr


class Assign(Node, frozen=True, tag="assign"):
    targets: tuple[Expr, ...]
    value: Expr


class AugAssign(Node, frozen=True, tag="augassign"):
    op: str  # without the "="
    target: Expr
    value: Expr


class Field(Node, frozen=True, tag="field"):
    """An annotated assignment in a class body. Anywhere else, it is an `Assign`."""

    target: Expr
    annotation: Expr
    value: Expr | None


class TypeAlias(Node, frozen=True, tag="typealias"):
    target: Expr
    value: Expr


class Delete(Node, frozen=True, tag="del"):
    targets: tuple[Expr, ...]


class Assert(Node, frozen=True, tag="assert"):
    test: Expr
    message: Expr | None


class Return(Node, frozen=True, tag="return"):
    value: Expr | None


class Raise(Node, frozen=True, tag="raise"):
    exception: Expr | None
    cause: Expr | None


class Break(Node, frozen=True, tag="break"):
    pass


class Continue(Node, frozen=True, tag="continue"):
    pass


class Import(Node, frozen=True, tag="import"):
    """One module of an `import`. `import a.b` binds the name "a" to the module "a", and loads "a.b"."""

    bound_name: str
    bound_module: str
    loaded_module: str


class ImportFrom(Node, frozen=True, tag="from"):
    """One name of a `from ... import`. Both names are "*" for a star import."""

    bound_name: str
    module: str  # with its leading dots
    name: str


class Global(Node, frozen=True, tag="global"):
    names: tuple[Name, ...]


class Nonlocal(Node, frozen=True, tag="nonlocal"):
    names: tuple[Name, ...]


# Compound statements


class If(Node, frozen=True, tag="if"):
    test: Expr
    body: Block
    otherwise: Block


class While(Node, frozen=True, tag="while"):
    test: Expr
    body: Block
    otherwise: Block


class For(Node, frozen=True, tag="for"):
    target: Expr
    iterable: Expr
    body: Block
    otherwise: Block


class Handler(Node, frozen=True, tag="except"):
    types: Expr | None
    name: str | None
    body: Block


class Try(Node, frozen=True, tag="try"):
    body: Block
    handlers: tuple[Handler, ...]
    otherwise: Block
    final: Block


class WithItem(Node, frozen=True, tag="item"):
    manager: Expr
    target: Expr | None


class With(Node, frozen=True, tag="with"):
    items: tuple[WithItem, ...]
    body: Block


class Capture(Node, frozen=True, tag="capture"):
    name: str


class KeyPattern(Node, frozen=True, tag="pair"):
    key: Expr
    pattern: Pattern


class AttributePattern(Node, frozen=True, tag="kw"):
    name: str
    pattern: Pattern


class Pattern(Node, frozen=True, tag="pattern"):
    kind: PatternKind
    parts: tuple[Expr | Pattern | Capture | KeyPattern | AttributePattern, ...]


class MatchCase(Node, frozen=True, tag="case"):
    pattern: Pattern
    guard: Expr | None
    body: Block


class Match(Node, frozen=True, tag="match"):
    subject: Expr
    cases: tuple[MatchCase, ...]


class ClassDef(Node, frozen=True, tag="class"):
    name: str
    bases: tuple[Expr, ...]
    keywords: tuple[Keyword, ...]
    decorators: tuple[Expr, ...]
    body: Block
    doctest: str | None  # the docstring, if it holds examples


class PackedBody(Node, frozen=True, tag="packed", array_like=False):
    """The body of a function that no other function encloses. It stays encoded until it is needed."""

    data: bytes
    uses: Uses  # of the body and the parameters' defaults
    words: frozenset[str]  # see `auditor.syntax.words`

    def unpack(self) -> Block:
        return _BLOCKS.decode(self.data)

    def canonical(self) -> tuple[object, ...]:
        return ("packed", canonical_bytes(self.unpack()), astuple(self.uses))


class FunctionDef(Node, frozen=True, tag="def"):
    name: str
    parameters: tuple[Parameter, ...]
    decorators: tuple[Expr, ...]
    body: Block | PackedBody
    is_async: bool
    annotations: tuple[Keyword, ...]  # by parameter, and "return"; a nested function has none
    doctest: str | None


Statement = (
    ExprStatement | Assign | AugAssign | Field | TypeAlias | Delete | Assert | Return | Raise | Break | Continue
    | Import | ImportFrom | Global | Nonlocal | If | While | For | Try | With | Match | ClassDef | FunctionDef
)  # fmt: skip
Block = tuple[Statement, ...]

_BLOCKS: Decoder[Block] = Decoder(Block)
