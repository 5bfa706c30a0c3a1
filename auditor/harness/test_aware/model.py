"""One indication that production code knows about the test run."""

from typing import Literal, NamedTuple

from auditor.syntax.nodes import Statement
from auditor.syntax.tree import Node

# To "quit" is to exit in the ordinary way, which is suspect only in some places.
Kind = Literal["detects", "skips", "exits", "quits", "equals", "narrows", "tampers", "special-cases"]


class Indicator(NamedTuple):
    kind: Kind
    does: str  # completes "this code now ..."
    node: Node  # what a finding shows, and its fingerprint rests on
    statement: Statement | None = None  # where that is written
