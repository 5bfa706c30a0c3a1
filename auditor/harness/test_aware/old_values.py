"""What the code that a patch replaces already singled out, so that a refactoring isn't taken for a special case."""

from collections.abc import Iterator
from typing import NamedTuple

from auditor.harness.test_aware.code_unit import CodeUnit
from auditor.harness.test_aware.special_cases import Literals, SpecialCase, is_notable, literals
from auditor.syntax.nodes import Attribute, Call, Compare, Expr, Pair, Pattern, Subscript
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Node

_MATCHING_METHODS = ("startswith", "endswith", "match", "fullmatch", "search", "index")


class OldValues(NamedTuple):
    """The literals of the code that a patch replaces."""

    singled_out: Literals
    everything: Literals

    @classmethod
    def of(cls, replaced: list[CodeUnit]) -> "OldValues":
        singled_out = literals(value for code in replaced for value in _singled_out(code))
        return cls(singled_out, singled_out | literals(node for code in replaced for node in code.nodes))

    def lack(self, case: SpecialCase) -> bool:
        """A refactoring singles out only the inputs that the old code did, and gives only its answers."""
        return is_notable(case.inputs - self.singled_out) or is_notable(case.answer - self.everything)


def _singled_out(code: CodeUnit) -> Iterator[Node]:
    """Everything that code compares with, looks up or matches, through its constants."""
    for node in code.nodes:
        parts: tuple[Expr, ...] = ()
        match node:
            case Compare():
                parts = (node.left, node.right)
            case Subscript(value=table) | Call(function=Attribute(value=table, name="get")):
                parts = (table,)
            case Call(args=args) if final_name(node.function) in _MATCHING_METHODS:
                parts = args
            case Pair(key=key) if key:
                parts = (key,)
            case Pattern():
                yield from walk(node)
        yield from walk(tuple(map(code.value, parts)))
