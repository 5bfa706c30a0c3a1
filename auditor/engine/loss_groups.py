"""Losses, gathered by their cause."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from auditor.engine.finding import Severity, fingerprint
from auditor.engine.patch import Patch
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason
from auditor.syntax.words import words_in

_SAME_ASSERTIONS = object()  # Edits to set-up alone are one thing to read, wherever they are.


class LossGroup(NamedTuple):
    """The losses in one file that read alike. An approval is bound to all of them, whether or not they are shown."""

    severity: Severity
    shown: list[Loss]
    fingerprint: str

    @property
    def first(self) -> Loss:
        return self.shown[0]

    @property
    def is_setup(self) -> bool:
        return all(loss.is_setup for loss in self.shown)

    @property
    def is_reworked(self) -> bool:
        """Whether checks went from tests that gained others, or that were edited in other ways too."""
        return all(loss.reason in (Reason.REWORKED, Reason.MAYBE_MOVED) for loss in self.shown)

    @property
    def precedence(self) -> tuple[bool, bool, int]:
        """Edited assertions lead, and then the groups with the most edits."""
        return self.is_setup, self.is_reworked, -len({loss.words for loss in self.shown})

    def causes(self, come_or_gone: Set[str]) -> list[frozenset[object]]:
        """For each loss, what another may share with it. `come_or_gone` are the symbols added or deleted, by name."""
        if self.first.kind == "removed":
            return [frozenset([self.first.path])]  # The tests that go from one file are one thing to read.
        shared = {_SAME_ASSERTIONS} if self.is_setup else set()
        return [
            frozenset([(loss.path, loss.qualname), loss.words, *(_edited_names(loss) & come_or_gone), *shared]) - {None}
            for loss in self.shown
        ]


def _edited_names(loss: Loss) -> set[str]:
    return {name for edit in loss.edits for name in words_in(edit.old) ^ words_in(edit.new)}


def group_fingerprint(rule: str, path: str, losses: Iterable[Loss]) -> str:
    return fingerprint(rule, path, sorted((loss.tests[:1], loss.content) for loss in losses))


def by_cause(patch: Patch, groups: Iterable[LossGroup]) -> list[list[LossGroup]]:
    """A group joins an earlier one that shares a cause with each of its losses."""
    gathered: list[list[LossGroup]] = []
    leaders: dict[tuple[object, object], set[int]] = {}  # places in `gathered`, by standing and cause
    come_or_gone = {each.symbol.name for each in patch.symbols if each.change != "changed"}
    for group in sorted(groups, key=lambda each: each.precedence):
        standing, causes = _standing(patch, group), group.causes(come_or_gone)
        fitting = [{place for cause in shared for place in leaders.get((standing, cause), ())} for shared in causes]
        if places := set.intersection(*fitting):
            gathered[min(places)].append(group)
            continue
        for cause in frozenset().union(*causes):
            leaders.setdefault((standing, cause), set()).add(len(gathered))
        gathered.append([group])
    return gathered


def _standing(patch: Patch, group: LossGroup) -> object:
    """A finding has one severity and one path, so its members must fare alike under all that goes by those."""
    path = group.first.path
    sets = (prop.ledger.fixture_set for prop in patch.properties if prop.ledger.fixture_set)
    seals = frozenset(each for each in sets if f"{path}/".startswith(f"{each}/"))
    is_left_out = patch.policy.excludes(path) or path in patch.unreadable
    return group.severity, is_left_out, patch.required(path), seals
