"""The unit that evidence belongs to."""

from typing import Literal

from msgspec import Struct

from auditor.project.symbol import Symbol


class ChangedStatement(Struct, frozen=True, kw_only=True):
    """A statement that the patch adds, edits or removes. Its place is at head, or on the base if it was deleted."""

    symbol: Symbol
    change: Literal["added", "changed", "deleted"]
    kind: Literal["statement", "default", "decorator", "data"]
    path: str
    # Lines count from 1, and are 0 for a data file. A compound statement spans only its header, as do an `elif`, an
    # `except` and a `case`. A default has the lines of its `def` header.
    line: int
    end_line: int
    name: str = ""  # a default's parameter
    base_path: str | None = None  # where the old version of a changed one starts
    base_line: int | None = None
    values_only: bool = False  # its symbol's edit changes only values or operators, so old tests can't vouch for it
