"""Terms: expressions in which every local, constant, helper and fixture is replaced by what it stands for.

A term never holds a name. Literals are terms as they are, and a term that mirrors a kind of syntax ends in "Term".
The interpreter tells two runs of the same call apart by the identity of their terms, so don't copy one needlessly.
"""

from __future__ import annotations

from typing import Literal

from auditor.syntax.nodes import BoolOperator, Pattern
from auditor.syntax.tree import AnyConstant, Float, Node, canonical

# Where values come from


class Ref(Node, frozen=True, tag="ref"):
    """Production code."""

    path: str
    qualname: str  # "" for the module itself


class External(Node, frozen=True, tag="ext"):
    """Something from a library, or a builtin."""

    name: str  # dotted


class PluginFixture(Node, frozen=True, tag="fixture"):
    """A fixture whose code is not followed."""

    name: str


class Variable(Node, frozen=True, tag="var"):
    """A parameter, or a value that Hypothesis draws."""

    name: str


class Each(Node, frozen=True, tag="each"):
    """Any one item of an iterable."""

    iterable: Term


class Changed(Node, frozen=True, tag="changed"):
    """A value that was altered in a way that can't be followed."""

    old: Term
    how: Term


class Caught(Node, frozen=True, tag="caught"):
    """What `raises` or `warns` captured."""

    step: Term


# Expressions


class AttributeTerm(Node, frozen=True, tag="attr"):
    value: Term
    name: str


class SubscriptTerm(Node, frozen=True, tag="index"):
    value: Term
    index: Term


class SliceTerm(Node, frozen=True, tag="slice"):
    lower: Term | None
    upper: Term | None
    step: Term | None


class FormatTerm(Node, frozen=True, tag="format"):
    value: Term
    conversion: str | None
    spec: Term | None


class FStringTerm(Node, frozen=True, tag="fstring"):
    parts: tuple[Term, ...]  # each a Str or a FormatTerm


class DisplayTerm(Node, frozen=True):
    """A list, tuple or set."""

    items: tuple[Term, ...]


class ListTerm(DisplayTerm, frozen=True, tag="list"):
    pass


class TupleTerm(DisplayTerm, frozen=True, tag="tuple"):
    pass


class SetTerm(DisplayTerm, frozen=True, tag="set"):
    pass


class PairTerm(Node, frozen=True, tag="pair"):
    """An entry of a dict. Guards also use it to tie a variable or an option to its value."""

    key: Term | None  # None for `**value`
    value: Term


class DictTerm(Node, frozen=True, tag="dict"):
    pairs: tuple[PairTerm, ...]


class StarredTerm(Node, frozen=True, tag="star"):
    value: Term


class KeywordTerm(Node, frozen=True, tag="kw"):
    name: str | None  # an unknown `**mapping` has None, or a name that starts with "*"
    value: Term


class CallTerm(Node, frozen=True, tag="call"):
    function: Term
    args: tuple[Term, ...]
    keywords: tuple[KeywordTerm, ...]  # sorted by name


class BinaryTerm(Node, frozen=True, tag="binary"):
    op: str
    left: Term
    right: Term


class UnaryTerm(Node, frozen=True, tag="unary"):
    op: str
    operand: Term


class BoolTerm(Node, frozen=True, tag="bool"):
    op: BoolOperator
    values: tuple[Term, ...]


class CompareTerm(Node, frozen=True, tag="compare"):
    op: str
    left: Term
    right: Term


class IfTerm(Node, frozen=True, tag="ifexp"):
    test: Term
    then: Term
    otherwise: Term


class Over(Node, frozen=True, tag="over"):
    """A comprehension's loop over items that aren't known."""

    term: Term


class When(Node, frozen=True, tag="when"):
    """A comprehension's condition whose truth isn't known."""

    term: Term


class ComprehensionTerm(Node, frozen=True, tag="comp"):
    kind: Literal["list", "set", "dict", "generator"]
    element: Term
    clauses: tuple[Over | When, ...]


class AwaitTerm(Node, frozen=True, tag="await"):
    value: Term


class YieldTerm(Node, frozen=True, tag="yield"):
    value: Term


class YieldFromTerm(Node, frozen=True, tag="yieldfrom"):
    value: Term


# Test code that is handed to other code, summarised without its names


class FunctionSummary(Node, frozen=True, tag="function"):
    parameters: tuple[KeywordTerm, ...]  # each one's kind and default
    result: Term
    effects: tuple[TupleTerm, ...]  # each a step, followed by the conditions on it


class ClassSummary(Node, frozen=True, tag="type"):
    header: tuple[Term, ...]  # bases and keywords
    members: tuple[KeywordTerm, ...]
    effects: tuple[TupleTerm, ...]


class OpaqueFunction(Node, frozen=True, tag="opaque function"):
    """A function that was not summarised, because it refers to itself or nothing needs its summary."""

    def canonical(self) -> tuple[object, ...]:
        return ("function", 8)


class OpaqueClass(Node, frozen=True, tag="opaque type"):
    def canonical(self) -> tuple[object, ...]:
        return ("type", 7)


# Steps, besides calls


class Patched(Node, frozen=True, tag="patch"):
    """Replacing a global, or an attribute, with a stand-in."""

    target: Term
    value: Term


class Stored(Node, frozen=True, tag="store"):
    """Setting part of an object's state."""

    target: Term
    value: Term


class Throws(Node, frozen=True, tag="throws"):
    """A `raise` in a callback."""

    exception: Term


# Claims, besides any term that is asserted to be true


class Approx(Node, frozen=True, tag="approx"):
    subject: Term
    expected: Term
    relative: Term
    absolute: Term
    is_default: bool  # neither tolerance was given


class Expectation(Node, frozen=True):
    """A block that must raise or warn. Until the block has run, it has no steps."""

    expected: Term
    pattern: Term
    steps: tuple[Term, ...]


class Raises(Expectation, frozen=True, tag="raises"):
    pass


class Warns(Expectation, frozen=True, tag="warns"):
    pass


class Runs(Node, frozen=True, tag="runs"):
    """The step doesn't raise."""

    step: Term


class FinishesWithin(Node, frozen=True, tag="finishes within"):
    """The test, or a part of it, is under a time limit."""

    seconds: float

    def as_call(self) -> CallTerm:
        return call("timeout", Float(self.seconds))

    def canonical(self) -> tuple[object, ...]:
        return self.as_call().canonical()


# Conditions, besides any term that is tested for truth


class Raised(Node, frozen=True, tag="raised"):
    """The `try` block raised one of these types."""

    types: Term


class Missing(Node, frozen=True, tag="missing"):
    """A module can't be imported, or is older than a version."""

    module: Term
    versions: tuple[Term, ...] = ()

    def canonical(self) -> tuple[object, ...]:
        return ("missing", *map(canonical, (self.module, *self.versions)))


class Entered(Node, frozen=True, tag="entered"):
    """Other code called the callback, with this condition true. For a doctest, an example that was typed in."""

    term: Term


class Matches(Node, frozen=True, tag="matches"):
    subject: Term
    pattern: Pattern


# Sharing


class TermDigest(bytes):
    """A digest that keeps the term that it was made from. Only the bytes are hashed and compared."""

    term: Term
    size: int


class Large(Node, frozen=True, tag="large"):
    """A big part of a bigger term, condensed so that comparing, hashing and digesting never walk it again."""

    digest: TermDigest


Term = (
    AnyConstant | Ref | External | PluginFixture | Variable | Each | Changed | Caught
    | AttributeTerm | SubscriptTerm | SliceTerm | FormatTerm | FStringTerm | ListTerm | TupleTerm | SetTerm | PairTerm
    | DictTerm | StarredTerm | KeywordTerm | CallTerm | BinaryTerm | UnaryTerm | BoolTerm | CompareTerm | IfTerm
    | ComprehensionTerm | AwaitTerm | YieldTerm | YieldFromTerm
    | FunctionSummary | ClassSummary | OpaqueFunction | OpaqueClass | Patched | Stored | Throws
    | Approx | Raises | Warns | Runs | FinishesWithin | Raised | Missing | Entered | Matches | Large
)  # fmt: skip

CONTAINERS = (ListTerm, TupleTerm, SetTerm, DictTerm)
FUNCTIONS = (FunctionSummary, OpaqueFunction)
CLASSES = (ClassSummary, OpaqueClass)

PRINT = AttributeTerm(PluginFixture("capsys"), "print")  # any way of writing to a captured stream
ANY = External("unittest.mock.ANY")


def call(function: Term | str, /, *args: Term, **keywords: Term) -> CallTerm:
    """A call of a term, or of a library function by its dotted name."""
    callee = External(function) if isinstance(function, str) else function
    if not keywords:
        return CallTerm(callee, args, ())
    return CallTerm(callee, args, tuple([KeywordTerm(name, keywords[name]) for name in sorted(keywords)]))
