"""Line up a symbol's units on the base with those at head: which are kept, moved, edited, added or removed."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from difflib import SequenceMatcher
from functools import cached_property, partial

from auditor.changes.statements.facts import Fact, exclude_each_other, is_part_of_any
from auditor.changes.statements.forms import catches_all
from auditor.changes.statements.ordering import may_interfere
from auditor.changes.statements.units import Unit
from auditor.syntax.nodes import Assign, AugAssign, Handler, If, Keyword
from auditor.syntax.queries import walk
from auditor.syntax.tree import SCALARS, Node, fields

_MIN_SIMILARITY = 0.3  # of an edited statement to its old version
_MAX_COMPARISONS = 10_000  # for one symbol; past this, edits count as additions and removals


class Alignment:
    def __init__(self, old: Sequence[Unit], new: Sequence[Unit]) -> None:
        self.old, self.new = old, new
        self.origins: dict[Unit, Unit] = {}  # the base's unit for each of head's that has one
        self._gaps: dict[Unit, int] = {}  # for a unit outside the common subsequence, the gap in it that it is in
        self.added, self.removed = list(new), list(old)
        steps = (
            self._match_in_order,
            partial(self._match_by, _place_and_form),
            partial(self._match_by, lambda unit: (unit.kind, unit.form, self._shared_facts(unit))),
            partial(self._match_by, lambda unit: (unit.kind, unit.form)),
            self._match_similar,
            self._match_headers,
        )
        for match in steps:
            match()
            self._find_unmatched()

    @cached_property
    def arrived(self) -> list[Unit]:
        """Head's units that are new or edited."""
        return [unit for unit in self.new if unit not in self.origins or self.is_edited(unit)]

    @cached_property
    def left(self) -> list[Unit]:
        """The base's units that were removed or edited."""
        return self.removed + [old for new, old in self.origins.items() if self.is_edited(new)]

    def _find_unmatched(self) -> None:
        kept = set(self.origins.values())
        self.added = [unit for unit in self.added if unit not in self.origins]
        self.removed = [unit for unit in self.removed if unit not in kept]

    def is_edited(self, unit: Unit) -> bool:
        return unit.form != self.origins[unit].form

    def is_displaced(self, unit: Unit) -> bool:
        """Whether a unit with the same text now runs under other conditions, or in an order that may matter."""
        origin = self.origins[unit]
        for one, other in ((unit, origin), (origin, unit)):
            lost = self._shared_facts(one) - other.position.facts
            if not all(is_part_of_any(fact, other.position.facts) for fact in lost):  # as when `a` becomes `a or b`
                return True
        return self.has_overtaken(unit)

    def beside(self, unit: Unit, others: Iterable[Unit]) -> list[Unit]:
        """Those that stand in the same stretch of changed code as `unit`, on either side."""
        return [other for other in others if self._gaps.get(other) == self._gaps.get(unit)]

    def share_a_branch(self, first: Unit, second: Unit) -> bool:
        return self._shared_facts(first) == self._shared_facts(second)

    @cached_property
    def _shared_subjects(self) -> Set[object]:
        old, new = ({fact.subject for unit in side for fact in unit.position.facts} for side in (self.old, self.new))
        return old & new

    def _shared_facts(self, unit: Unit) -> frozenset[Fact]:
        """A condition that only one side has is a changed statement itself, so it moves nothing else."""
        return frozenset([fact for fact in unit.position.facts if fact.subject in self._shared_subjects])

    def has_overtaken(self, unit: Unit) -> bool:
        if unit not in self._gaps or unit.kind == "default":
            return False
        old_order, new_order = self._order
        for other, origin in self.origins.items():
            was_before = old_order[origin] < old_order[self.origins[unit]]
            is_swapped = was_before != (new_order[other] < new_order[unit])
            can_both_run = is_swapped and not exclude_each_other(unit.position.facts, other.position.facts)
            if can_both_run and may_interfere(unit, other):
                return True
        return False

    @cached_property
    def _order(self) -> tuple[dict[Unit, int], dict[Unit, int]]:
        return {unit: at for at, unit in enumerate(self.old)}, {unit: at for at, unit in enumerate(self.new)}

    def _match_in_order(self) -> None:
        old, new = ([_place_and_form(unit) for unit in side] for side in (self.old, self.new))
        opcodes = SequenceMatcher(None, old, new, autojunk=len(new) > 1000).get_opcodes()
        for gap, (operation, old_start, old_end, new_start, new_end) in enumerate(opcodes):
            before, after = self.old[old_start:old_end], self.new[new_start:new_end]
            if operation == "equal":
                self.origins.update(zip(after, before, strict=True))
            else:
                self._gaps |= dict.fromkeys((*before, *after), gap)

    def _match_by(self, key: Callable[[Unit], Hashable]) -> None:
        waiting: dict[Hashable, list[Unit]] = {}
        for unit in reversed(self.removed):
            waiting.setdefault(key(unit), []).append(unit)
        for unit in self.added if waiting else ():
            if candidates := waiting.get(key(unit)):
                self.origins[unit] = candidates.pop()

    def _match_similar(self) -> None:
        added, removed = self.added, self.removed
        if len(added) * len(removed) > _MAX_COMPARISONS:
            return
        tokens = {unit: _tokens(unit.form) for unit in (*added, *removed)}
        scored = [
            (self._similarity(old, new, tokens[old], tokens[new]), old, new)
            for new in added
            for old in removed
            if (old.kind, old.name) == (new.kind, new.name)
            and (new.kind == "default" or type(old.form) is type(new.form))
        ]
        taken: set[Unit] = set()
        for score, old, new in sorted(scored, key=lambda pair: pair[0], reverse=True):
            if score >= _MIN_SIMILARITY and old not in taken and new not in self.origins:
                self.origins[new] = old
                taken.add(old)

    def _match_headers(self) -> None:
        """A new `if` or handler is an edit of a removed one whose statements it now leads to."""
        added, removed = set(filter(_is_a_test, self.added)), set(filter(_is_a_test, self.removed))
        for new, old in list(self.origins.items()) if added and removed else ():
            header, old_header = new.position.header, old.position.header
            if header in added and old_header in removed:
                self.origins[header] = old_header
                added.remove(header)
                removed.remove(old_header)

    def _similarity(self, old: Unit, new: Unit, ours: Counter[object], theirs: Counter[object]) -> float:
        """The share of their tokens that two units have in common, with a bonus for having the same job."""
        score = (ours & theirs).total() / (ours | theirs).total()
        if not self.share_a_branch(old, new):
            return score - _MIN_SIMILARITY
        is_in_place = self._gaps[old] == self._gaps[new] and len(old.position.branches) == len(new.position.branches)
        if _job(old.form) == _job(new.form) and (is_in_place or _job(new.form) is not None):
            return score + _MIN_SIMILARITY
        return score


def _is_a_test(unit: Unit) -> bool:
    return isinstance(unit.form, If) or (isinstance(unit.form, Handler) and not catches_all(unit.form))


def _place_and_form(unit: Unit) -> Hashable:
    return unit.kind, unit.form, tuple([branch.facts for branch in unit.position.branches])


def _job(form: Node) -> object:
    """What a statement gives a value to."""
    match form:
        case Assign():
            return form.targets
        case AugAssign():
            return form.target
        case Keyword():
            return form.name
    return None


def _tokens(form: Node) -> Counter[object]:
    return Counter((type(node), *(part for part in fields(node) if type(part) in SCALARS)) for node in walk(form))
