"""The unit that evidence belongs to."""

from typing import Literal, NamedTuple

from msgspec import Struct

from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call, Handler, With, WithItem
from auditor.syntax.queries import final_name
from auditor.syntax.tree import Node

StatementKind = Literal["statement", "default", "decorator", "data"]
ANY_ERROR = "Exception"  # stands for an exception whose class the code doesn't name


class Condition(NamedTuple):
    """Something that decides whether a statement runs, in the names of the statement's function."""

    # An expression; the header of a loop, handler or case; a simple statement, which holds if nothing before it ends
    # the path; or a default, as a Keyword, which holds if the argument is left out. None if no code says it.
    test: Node | None
    holds: bool = True


Path = tuple[Condition, ...]  # outermost first


def suppressed(block: With) -> tuple[Handler, ...]:
    """The handlers that `with suppress(...)` stands for."""
    match block.items:
        case [WithItem(manager=Call(function=function, args=errors))] if final_name(function) == "suppress":
            return tuple([Handler(error, None, ()) for error in errors])
    return ()


class ChangedStatement(Struct, frozen=True, kw_only=True):
    """A statement that the patch adds, edits or removes. Its place is at head, or on the base if it was deleted."""

    symbol: Symbol
    change: Literal["added", "changed", "deleted"]
    kind: StatementKind
    path: str
    # Lines count from 1, and are 0 for a data file. A compound statement spans only its header, as do an `elif`, an
    # `except` and a `case`. A default has the lines of its `def` header.
    line: int
    end_line: int
    name: str = ""  # a default's parameter
    base_path: str | None = None  # where the old version of a changed one starts
    base_line: int | None = None
    values_only: bool = False  # its symbol's edit changes only values or operators, so old tests can't vouch for it
    node: Node | None = None  # as written; a compound statement comes without its blocks
    conditions: Path = ()  # all that must hold for its changed part to run, earlier guard clauses included
    errors: frozenset[str] = frozenset()  # on an error path, the names of the exceptions caught or raised there
    new_paths: tuple[Path, ...] = ()  # those that a test must take, for reaching its function to mean anything
    is_restatement: bool = False  # it says what the code that it replaces said, so no test need take its path
    is_loosened: bool = False  # it has lost a condition or a call, or is a handler that catches more
    shifts_bound: bool = False  # one of its comparisons has another limit than in the code that it replaces
    discards_result: bool = False  # it is a bare expression, or sets a local that nothing reads
    is_unread: bool = False  # it gives `self` a new attribute that no production code reads
    alters_calls: bool = False  # its function becomes, or stops being, `async`
