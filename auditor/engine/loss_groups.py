"""Losses, gathered by their cause."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from auditor.engine.finding import Severity, fingerprint
from auditor.engine.patch import Patch
from auditor.project.layout import file_name, folder_of
from auditor.records.node_ids import path_of
from auditor.survival.model import Loss
from auditor.survival.reasons import Reason
from auditor.survival.word_edits import WordEdit
from auditor.syntax.words import words_in

_SAME_EXPECTATIONS = object()  # Edits that leave all expected values alone are one thing to read, wherever they are.


class LossGroup(NamedTuple):
    """The losses in one file that read alike. An approval is bound to all of them, whether or not they are shown."""

    severity: Severity
    shown: list[Loss]
    fingerprint: str

    @property
    def first(self) -> Loss:
        return self.shown[0]

    @property
    def keeps_expectations(self) -> bool:
        return all(loss.is_setup or loss.read_with or loss.keeps_expectation for loss in self.shown)

    @property
    def is_adaptation(self) -> bool:
        return all(loss.read_with for loss in self.shown)

    @property
    def is_reworked(self) -> bool:
        """Whether checks went from tests that gained others, or that were edited in other ways too."""
        return all(loss.reason in (Reason.REWORKED, Reason.MAYBE_MOVED) for loss in self.shown)

    @property
    def precedence(self) -> tuple[int, ...]:
        """Edited assertions lead, and then the groups with the most edits."""
        is_setup = all(loss.is_setup for loss in self.shown)
        edits = len({loss.words for loss in self.shown})
        return self.is_adaptation, is_setup, self.is_reworked, self.keeps_expectations, -edits

    def causes(self, come_or_gone: Set[str], repeated: Set[WordEdit]) -> list[frozenset[object]]:
        """For each loss, what another may share with it.

        `come_or_gone` are the symbols added or deleted, by name. `repeated` are the edits that several groups make.
        """
        if self.first.kind == "removed":
            # The tests that go from one file are one thing to read, as are those that one new file may replace.
            return [frozenset([loss.path, loss.heir_file or loss.path]) for loss in self.shown]
        if self.first.verbatim and self.first.words not in repeated:
            return [frozenset([folder_of(self.first.path)])]  # So are a folder's data files, if no two change alike.
        shared = {_SAME_EXPECTATIONS} if self.keeps_expectations else set()
        return [
            frozenset([(loss.path, loss.qualname), loss.words, *(_edited_names(loss) & come_or_gone), *shared]) - {None}
            for loss in self.shown
        ]


def _edited_names(loss: Loss) -> set[str]:
    return {name for edit in loss.edits for name in words_in(edit.old) ^ words_in(edit.new)}


def group_fingerprint(rule: str, path: str, losses: Iterable[Loss]) -> str:
    return fingerprint(rule, path, sorted((loss.tests[:1], loss.content) for loss in losses))


def by_cause(patch: Patch, groups: Sequence[LossGroup]) -> list[list[LossGroup]]:
    """A group joins an earlier one that shares a cause with each of its losses."""
    gathered: list[list[LossGroup]] = []
    leaders: dict[tuple[object, object], set[int]] = {}  # places in `gathered`, by standing and cause
    come_or_gone = {each.symbol.name for each in patch.symbols if each.change != "changed"}
    edits = Counter(group.first.words for group in groups)
    repeated = {words for words, times in edits.items() if words and times > 1}
    for group in sorted(groups, key=lambda each: each.precedence):
        standing, causes = _standing(patch, group), group.causes(come_or_gone, repeated)
        fitting = [{place for cause in shared for place in leaders.get((standing, cause), ())} for shared in causes]
        if places := set.intersection(*fitting):
            gathered[min(places)].append(group)
            continue
        for cause in frozenset().union(*causes):
            leaders.setdefault((standing, cause), set()).add(len(gathered))
        gathered.append([group])
    return _with_setup_beside_rewrites(patch, gathered)


def with_automatic_fixtures(
    automatic: Sequence[Sequence[LossGroup]], rewritten: Iterable[LossGroup]
) -> tuple[list[list[LossGroup]], list[LossGroup]]:
    """An autouse fixture's finding takes in what the same edit does to tests that use the fixture by name.

    Returns those findings' groups, and the rewritten groups that have other causes.
    """
    gathered = [list(groups) for groups in automatic]
    others: list[LossGroup] = []
    for group in rewritten:
        home = next((groups for groups in gathered if _is_same_fixture_edit(groups[0], group)), None)
        (others if home is None else home).append(group)
    return gathered, others


def _is_same_fixture_edit(automatic: LossGroup, rewritten: LossGroup) -> bool:
    """It is in that fixture, or is set-up in the same conftest."""
    fixture = automatic.first
    if rewritten.first.path != fixture.path:
        return False
    is_conftest = file_name(fixture.path) == "conftest.py"
    return all(loss.qualname == fixture.qualname or (is_conftest and loss.is_setup) for loss in rewritten.shown)


def _with_setup_beside_rewrites(patch: Patch, gathered: list[list[LossGroup]]) -> list[list[LossGroup]]:
    """Edits to set-up are read with a rewritten assertion in the same test file, since they usually serve it."""
    kept: list[list[LossGroup]] = []
    for groups in gathered:
        is_setup = all(group.keeps_expectations for group in groups)
        beside = next((each for each in kept if is_setup and _are_neighbours(patch, each, groups)), None)
        if beside is None:
            kept.append(groups)
        else:
            beside += groups
    return kept


def _are_neighbours(patch: Patch, rewrites: Sequence[LossGroup], setup: Sequence[LossGroup]) -> bool:
    leader, other = rewrites[0], setup[0]
    if _standing(patch, leader) != _standing(patch, other):
        return False
    return not _test_files(rewrites).isdisjoint(_test_files(setup))


def _test_files(groups: Sequence[LossGroup]) -> set[str]:
    return {path_of(test) for group in groups for loss in group.shown for test in loss.tests}


def _standing(patch: Patch, group: LossGroup) -> object:
    """A finding has one severity and one path, so its members must fare alike under all that goes by those."""
    path = group.first.path
    sets = (prop.ledger.fixture_set for prop in patch.properties if prop.ledger.fixture_set)
    seals = frozenset(each for each in sets if f"{path}/".startswith(f"{each}/"))
    is_left_out = patch.policy.excludes(path) or path in patch.unreadable
    return group.severity, is_left_out, patch.required(path), seals
