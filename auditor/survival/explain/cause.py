"""Why some checks can't be shown to survive."""

from collections.abc import Sequence
from typing import NamedTuple

from auditor.survival.located_check import LocatedCheck
from auditor.survival.model import LossKind
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Node

LOOSER = "has a check that is now looser"
CONDITIONAL = "has a check that now runs only"
FEWER_INPUTS = "now runs a check on fewer inputs"

Carried = Sequence[tuple[LocatedCheck, LocatedCheck]]  # checks of the base, each with the one at head that carries it


class Cause(NamedTuple):
    kind: LossKind
    detail: str
    old: Node | None
    new: Node | None
    certain: bool
    checks: tuple[LocatedCheck, ...]
    match: LocatedCheck | None = None  # what stands at head in place of the first of `checks`
    is_absence: bool = False  # nothing was found for these checks, which proves less than finding a weaker one
    guard: Guard | None = None  # the new condition that they stand behind

    @property
    def is_about_claim(self) -> bool:
        return bool(self.checks) and self.old == self.checks[0].check.claim

    @property
    def is_restated(self) -> bool:
        """Whether the assertion's own text changed, rather than something that it rests on."""
        if not (self.match and self.new and self.is_about_claim):
            return False
        return self.checks[0].check.site[1:] != self.match.check.site[1:]
