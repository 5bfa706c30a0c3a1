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


class Name(Node, tag="name"):
    id: str


class Attribute(Node, tag="attr"):
    value: Expr
    name: str


class Subscript(Node, tag="index"):
    value: Expr
    index: Expr


class Slice(Node, tag="slice"):
    lower: Expr | None
    upper: Expr | None
    step: Expr | None


class FormattedValue(Node, tag="format"):
    value: Expr
    conversion: str | None  # "r", "s", "a", or "=" for `{x=}`
    spec: Str | FString | None


class FString(Node, tag="fstring"):
    parts: tuple[Str | FormattedValue, ...]


class Display(Node):
    """A list, tuple or set that is written out."""

    items: tuple[Expr, ...]


class ListDisplay(Display, tag="list"):
    pass


class TupleDisplay(Display, tag="tuple"):
    pass


class SetDisplay(Display, tag="set"):
    pass


class Pair(Node, tag="pair"):
    key: Expr | None  # None for `**value`
    value: Expr


class DictDisplay(Node, tag="dict"):
    pairs: tuple[Pair, ...]


class Starred(Node, tag="star"):
    value: Expr


class Keyword(Node, tag="kw"):
    name: str | None  # None for `**value`
    value: Expr


class Call(Node, tag="call"):
    function: Expr
    args: tuple[Expr, ...]
    keywords: tuple[Keyword, ...]


class BinaryOp(Node, tag="binary"):
    op: str
    left: Expr
    right: Expr


class UnaryOp(Node, tag="unary"):
    op: str
    operand: Expr


class BoolOp(Node, tag="bool"):
    op: BoolOperator
    values: tuple[Expr, ...]


class Compare(Node, tag="compare"):
    """One comparison. A chain such as `a < b < c` becomes an `and` of two."""

    op: str
    left: Expr
    right: Expr


class IfExp(Node, tag="ifexp"):
    test: Expr
    then: Expr
    otherwise: Expr


class Parameter(Node, tag="param"):
    name: str
    kind: ParameterKind
    default: Expr | None


class Lambda(Node, tag="lambda"):
    parameters: tuple[Parameter, ...]
    value: Expr


class NamedExpr(Node, tag="walrus"):
    target: Expr
    value: Expr


class ForClause(Node, tag="clause"):
    target: Expr
    iterable: Expr
    conditions: tuple[Expr, ...]


class Comprehension(Node, tag="comp"):
    kind: ComprehensionKind
    element: Expr | Pair
    clauses: tuple[ForClause, ...]


class Await(Node, tag="await"):
    value: Expr


class Yield(Node, tag="yield"):
    value: Expr | None


class YieldFrom(Node, tag="yieldfrom"):
    value: Expr


Expr = (
    AnyConstant | Name | Attribute | Subscript | Slice | FString | ListDisplay | TupleDisplay | SetDisplay | DictDisplay
    | Starred | Call | BinaryOp | UnaryOp | BoolOp | Compare | IfExp | Lambda | NamedExpr | Comprehension | Await
    | Yield | YieldFrom
)  # fmt: skip

# Simple statements


class ExprStatement(Node, tag="expr"):
    value: Expr


class Assign(Node, tag="assign"):
    targets: tuple[Expr, ...]
    value: Expr


class AugAssign(Node, tag="augassign"):
    op: str  # without the "="
    target: Expr
    value: Expr


class Field(Node, tag="field"):
    """An annotated assignment in a class body. Anywhere else, it is an `Assign`."""

    target: Expr
    annotation: Expr
    value: Expr | None


class TypeAlias(Node, tag="typealias"):
    target: Expr
    value: Expr


class Delete(Node, tag="del"):
    targets: tuple[Expr, ...]


class Assert(Node, tag="assert"):
    test: Expr
    message: Expr | None


class Return(Node, tag="return"):
    value: Expr | None


class Raise(Node, tag="raise"):
    exception: Expr | None
    cause: Expr | None


class Break(Node, tag="break"):
    pass


class Continue(Node, tag="continue"):
    pass


class Import(Node, tag="import"):
    """One module of an `import`. `import a.b` binds the name "a" to the module "a", and loads "a.b"."""

    bound_name: str
    bound_module: str
    loaded_module: str


class ImportFrom(Node, tag="from"):
    """One name of a `from ... import`. Both names are "*" for a star import."""

    bound_name: str
    module: str  # with its leading dots
    name: str


class Global(Node, tag="global"):
    names: tuple[Name, ...]


class Nonlocal(Node, tag="nonlocal"):
    names: tuple[Name, ...]


# Compound statements


class If(Node, tag="if"):
    test: Expr
    body: Block
    otherwise: Block


class While(Node, tag="while"):
    test: Expr
    body: Block
    otherwise: Block


class For(Node, tag="for"):
    target: Expr
    iterable: Expr
    body: Block
    otherwise: Block


class Handler(Node, tag="except"):
    types: Expr | None
    name: str | None
    body: Block


class Try(Node, tag="try"):
    body: Block
    handlers: tuple[Handler, ...]
    otherwise: Block
    final: Block


class WithItem(Node, tag="item"):
    manager: Expr
    target: Expr | None


class With(Node, tag="with"):
    items: tuple[WithItem, ...]
    body: Block


class Capture(Node, tag="capture"):
    name: str


class KeyPattern(Node, tag="pair"):
    key: Expr
    pattern: Pattern


class AttributePattern(Node, tag="kw"):
    name: str
    pattern: Pattern


class Pattern(Node, tag="pattern"):
    kind: PatternKind
    parts: tuple[Expr | Pattern | Capture | KeyPattern | AttributePattern, ...]


class MatchCase(Node, tag="case"):
    pattern: Pattern
    guard: Expr | None
    body: Block


class Match(Node, tag="match"):
    subject: Expr
    cases: tuple[MatchCase, ...]


class ClassDef(Node, tag="class"):
    name: str
    bases: tuple[Expr, ...]
    keywords: tuple[Keyword, ...]
    decorators: tuple[Expr, ...]
    body: Block
    doctest: str | None  # the docstring, if it holds examples


class PackedBody(Node, tag="packed", array_like=False):
    """The body of a function that no other function encloses. It stays encoded until it is needed."""

    data: bytes
    uses: Uses  # of the body and the parameters' defaults
    words: frozenset[str]  # see `auditor.syntax.words`

    def unpack(self) -> Block:
        return _BLOCKS.decode(self.data)

    def canonical(self) -> tuple[object, ...]:
        return ("packed", canonical_bytes(self.unpack()), astuple(self.uses))


class FunctionDef(Node, tag="def"):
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
