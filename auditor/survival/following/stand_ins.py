"""Whether two versions of a mock, stub or fake differ only in what production code starts or stops using."""

from collections.abc import Callable, Sequence, Set

from msgspec.structs import replace

from auditor.survival.following.interface import InterfaceChange
from auditor.survival.following.supplies import Supplies, is_stand_in
from auditor.symbolic.condensing import expand
from auditor.symbolic.queries import callee_name, last_name, root
from auditor.symbolic.terms import (
    AttributeTerm,
    AwaitTerm,
    CallTerm,
    ClassSummary,
    FunctionSummary,
    KeywordTerm,
    ListTerm,
    Patched,
    Stored,
    Term,
    TupleTerm,
    Variable,
)
from auditor.syntax.tree import Str


class StandIns:
    """For one test. `same` compares two inputs."""

    def __init__(self, change: InterfaceChange, supplies: Supplies, same: Callable[[Term, Term], bool]) -> None:
        self._change, self._supplies, self._same = change, supplies, same

    def is_newly_needed(self, step: Term) -> bool:
        """Whether a new step only provides something that production code starts to use."""
        if type(step) is AwaitTerm:
            return callee_name(step) in self._change.made_async
        if self._supplies.is_supplied_by(step):
            return True
        if type(step) is not Stored or not _is_stand_in(root(step.target)):
            return False
        members = members_in(step.target)
        members |= {name.lstrip("_") for name in members}  # A fake often keeps in `_rows` what `rows()` returns.
        return not self._supplies.newly_used.isdisjoint(members)

    def is_no_longer_needed(self, step: Term) -> bool:
        """Whether an old step only provided something that production code stops using."""
        if type(step) is Patched:
            return last_name(step.target) in self._change.given_up
        if type(step) is not Stored:
            return False
        if not _is_stand_in(owner := root(step.target)):
            return last_name(step.target) in self._change.vanished
        return self.is_no_longer_needed(owner) or not self._change.given_up.isdisjoint(members_in(step.target))

    def is_abler_mock(self, old: CallTerm, new: CallTerm) -> bool:
        """Whether a mock is of a kind that can be entered or awaited, as production code starts to do."""
        is_abler = callee_name(old) in ("Mock", "MagicMock") and callee_name(new) in ("MagicMock", "AsyncMock")
        return is_abler and bool(self._change.special_methods)

    def same_spec(self, old: Term, new: Term) -> bool:
        """A mock's spec may be a list of names."""
        if type(old) is not ListTerm or type(new) is not ListTerm:
            return self._same(old, new)
        return set(old.items) <= set(new.items) <= {*old.items, *map(Str, self._change.members_taken_up)}

    def same_stub(self, old: FunctionSummary, new: FunctionSummary) -> bool:
        """It may take more parameters or fewer, as long as it does the same."""
        fewer, more = sorted((old.parameters, new.parameters), key=len)
        defaults = (each.value for each in more)
        has_same_defaults = all(each.value in defaults for each in fewer)
        return has_same_defaults and self._same(old.result, new.result) and self._same_effects(old, new)

    def same_fake(self, old: ClassSummary, new: ClassSummary) -> bool:
        gained = names_of(new.members) - names_of(old.members)
        unseen = (
            set() if new.header else set(filter(self._cannot_have_been_missed, gained))
        )  # A base class may have it.
        if not self.same_members(old.members, new.members, unseen):
            return False
        if not self._all_same(old.header, new.header):
            return False
        if gained:  # A new method may keep a log, under a name that no old check reads.
            new = replace(new, effects=tuple(_effects_but(new.effects, self._is_on_new_member)))
        return self._same_effects(old, new)

    def same_members(
        self, old: Sequence[KeywordTerm], new: Sequence[KeywordTerm], unseen: Set[str] = frozenset()
    ) -> bool:
        """`unseen` are new members that the base's code can't have used."""
        before, after = names_of(old), names_of(new)
        if after - before and before & after & self._change.given_up:
            return False  # Production code now calls another member, and the stand-in answers to both.
        needed = (after - before) & self._supplies.newly_used
        return self._all_same(without(old, self._change.given_up - after), without(new, needed | unseen))

    def _cannot_have_been_missed(self, member: str) -> bool:
        """Old code that used a member which a fake lacked would have failed, unless it asked first or had a default."""
        has_default = member.startswith("__") and member != "__init__"
        return not has_default and not self._change.was_probed(member)

    def _is_on_new_member(self, step: Term) -> bool:
        match step:
            case Stored(target=member) | CallTerm(function=AttributeTerm(value=member)):
                return type(root(member)) is Variable and bool(members_in(member) - self._supplies.known)
        return False

    def _same_effects(self, old: FunctionSummary | ClassSummary, new: FunctionSummary | ClassSummary) -> bool:
        def is_added(step: Term) -> bool:
            return self._is_on_new_member(step) and self.is_newly_needed(step)

        kept, carried = _effects_but(old.effects, self.is_no_longer_needed), _effects_but(new.effects, is_added)
        return self._all_same(old.effects, new.effects) or self._all_same(kept, carried)

    def _all_same(self, old: Sequence[Term], new: Sequence[Term]) -> bool:
        return len(old) == len(new) and all(map(self._same, old, new))


def names_of(keywords: Sequence[KeywordTerm]) -> set[str]:
    return {each.name for each in keywords if each.name}


def without(keywords: Sequence[KeywordTerm], names: Set[str]) -> tuple[KeywordTerm, ...]:
    return tuple(each for each in keywords if each.name not in names)


def members_in(target: Term) -> set[str]:
    """`b` and `c` for `a.b.c`."""
    names = set()
    while type(target := expand(target)) is AttributeTerm:
        names.add(target.name)
        target = target.value
    return names - {"return_value", "side_effect"}


def _effects_but(effects: Sequence[TupleTerm], is_left_out: Callable[[Term], bool]) -> list[TupleTerm]:
    """An effect is a step, followed by its conditions."""
    return [effect for effect in effects if not is_left_out(expand(effect.items[0]))]


def _is_stand_in(owner: Term) -> bool:
    """Also what a patch puts in place, and `self` in a method of the test code's own class."""
    return isinstance(owner, (Patched, Variable)) or is_stand_in(owner)
