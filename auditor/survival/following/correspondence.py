"""Whether a term at head is a term of the base, edited only as the production change calls for."""

from collections.abc import Callable, Sequence, Set

from msgspec.structs import replace

from auditor.survival.following.arguments import follow_signature
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.trees import have_same_shape, is_tree, parts_of
from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.patching import SET_SPEC
from auditor.symbolic.queries import callee_name, last_name, library_call, root
from auditor.symbolic.terms import (
    CLASSES,
    AttributeTerm,
    AwaitTerm,
    CallTerm,
    ClassSummary,
    DictTerm,
    FunctionSummary,
    KeywordTerm,
    Large,
    ListTerm,
    Patched,
    Ref,
    Stored,
    Term,
    TupleTerm,
    Variable,
)
from auditor.syntax.tree import Constant, Str

_EXPECTED_CALL = "unittest.mock.call"
_MAKE_STAND_INS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "SimpleNamespace", "Namespace", "__new__")


class Correspondence:
    """For one test. `known` are the names in its old version."""

    def __init__(self, change: InterfaceChange, known: Set[str]) -> None:
        self._change, self._known = change, known
        self._answers: dict[tuple[int, int, bool], bool] = {}

    def same(self, old: object, new: object, is_input: bool = False) -> bool:
        """`is_input` holds inside a call's arguments and a stand-in, as opposed to an expected value."""
        if old == new:
            return True
        question = id(old), id(new), is_input
        if question not in self._answers:
            self._answers[question] = self._compare(_opened(old), _opened(new), is_input)
        return self._answers[question]

    def is_newly_needed(self, step: Term) -> bool:
        """Whether a new step only gives a stand-in a member that production code starts to use."""
        if type(step) is AwaitTerm:
            return callee_name(step) in self._change.made_async
        if type(step) is not Stored or not _is_stand_in(root(step.target)):
            return False
        members = _members_in(step.target)
        members |= {name.lstrip("_") for name in members}  # A fake often keeps in `_rows` what `rows()` returns.
        return not self._change.members_taken_up.isdisjoint(members)

    def is_no_longer_needed(self, step: Term) -> bool:
        """Whether an old step only stood in for something that production code stops using."""
        if type(step) is Patched:
            return last_name(step.target) in self._change.given_up
        if type(step) is not Stored or not _is_stand_in(owner := root(step.target)):
            return False
        return self.is_no_longer_needed(owner) or not self._change.given_up.isdisjoint(_members_in(step.target))

    def _same_input(self, old: Term, new: Term) -> bool:
        return self.same(old, new, is_input=True)

    def _compare(self, old: object, new: object, is_input: bool) -> bool:
        if is_input and self._is_wrapped(old, new):
            return True
        match old, new:
            case CallTerm() as was, CallTerm() as now:
                return self.same(was.function, now.function) and self._same_arguments(was, now)
            case CallTerm() as was, AwaitTerm() as awaited if callee_name(awaited) in self._change.made_async:
                return self.same(was, awaited.value)
            case Patched() as was_patched, Patched() as patched:
                is_same_place = self._same_place(was_patched.target, patched.target)
                return is_same_place and self._same_input(was_patched.value, patched.value)
            case Stored() as was_stored, Stored() as stored:
                return self.same(was_stored.target, stored.target) and self._same_input(was_stored.value, stored.value)
            case Ref() as was_named, Ref() as named:
                return self._change.is_rename(last_name(was_named), last_name(named))
            case AttributeTerm() as was_read, AttributeTerm() as read if was_read.name != read.name:
                return self._change.is_rename(was_read.name, read.name) and self.same(was_read.value, read.value)
            case Constant(), Ref() | AttributeTerm() as constant:
                return self._change.new_constant(constant) == old
            case DictTerm() as was_dict, DictTerm() as grown if is_input and len(grown.pairs) > len(was_dict.pairs):
                return self._only_gains_required_keys(was_dict, grown)
            case FunctionSummary() as was_stub, FunctionSummary() as stub:
                return self._same_stub(was_stub, stub)
            case ClassSummary() as was_fake, ClassSummary() as fake:
                return self._same_fake(was_fake, fake)
        if not (is_tree(old) and is_tree(new) and have_same_shape(old, new)):
            return False
        return all(self.same(was, now, is_input) for was, now in zip(parts_of(old), parts_of(new), strict=True))

    def _is_wrapped(self, old: object, new: object) -> bool:
        """Whether a plain input is now handed over inside an object of a class that production code starts to use."""
        if type(old) is CallTerm or type(new) is not CallTerm or type(new.function) is not Ref:
            return False
        arguments = (*new.args, *(each.value for each in new.keywords))
        return any(expand(each) == old for each in arguments) and self._change.is_class_taken_up(new.function)

    def _same_arguments(self, old: CallTerm, new: CallTerm) -> bool:
        if library_call(new) == _EXPECTED_CALL:
            keywords = _without(new.keywords, self._change.new_parameters - _names(old.keywords))
            return self.same(old.args, new.args) and old.keywords == keywords
        if new.function == SET_SPEC:
            return self._only_gains_members(*old.args, *new.args)
        if self.same(old.args, new.args, is_input=True):
            if self.same(old.keywords, new.keywords, is_input=True):
                return True
            if callee_name(new) in _MAKE_STAND_INS:
                return self._same_members(old.keywords, new.keywords)
        changes = self._change.signatures(new.function)
        return any(follow_signature(old, new, change, self._same_input) for change in changes)

    def _same_place(self, old: Term, new: Term) -> bool:
        """Of two patches. A name that the test already used may be the very code that it checks."""
        if self.same(old, new):
            return True
        was, now = last_name(expand(old)), last_name(expand(new))
        return self._change.is_moved_call(was, now) and (was == now or now not in self._known)

    def _only_gains_required_keys(self, old: DictTerm, new: DictTerm) -> bool:
        gained = set(map(Str, self._change.required_keys)) - {pair.key for pair in old.pairs}
        return self._all_same(old.pairs, [pair for pair in new.pairs if pair.key not in gained])

    def _only_gains_members(self, old: Term, new: Term) -> bool:
        """Of a mock's spec, which may be a list of names."""
        if type(old) is not ListTerm or type(new) is not ListTerm:
            return self.same(old, new)
        return set(old.items) <= set(new.items) <= {*old.items, *map(Str, self._change.members_taken_up)}

    def _same_stub(self, old: FunctionSummary, new: FunctionSummary) -> bool:
        """It may take more parameters or fewer, as long as it does the same."""
        shared = zip(old.parameters, new.parameters, strict=False)
        has_same_defaults = all(was.value == now.value for was, now in shared)
        return has_same_defaults and self._same_input(old.result, new.result) and self._same_effects(old, new)

    def _same_fake(self, old: ClassSummary, new: ClassSummary) -> bool:
        if not (self._same_members(old.members, new.members) and self.same(old.header, new.header)):
            return False
        if len(new.members) > len(old.members):  # A new method may keep a log, under a name that no old check reads.
            new = replace(new, effects=tuple(_effects_but(new.effects, self._is_on_new_member)))
        return self._same_effects(old, new)

    def _is_on_new_member(self, step: Term) -> bool:
        match step:
            case Stored(target=member) | CallTerm(function=AttributeTerm(value=member)):
                return type(root(member)) is Variable and bool(_members_in(member) - self._known)
        return False

    def _same_members(self, old: Sequence[KeywordTerm], new: Sequence[KeywordTerm]) -> bool:
        if _names(new) - _names(old) and _names(old) & _names(new) & self._change.given_up:
            return False  # Production code now calls another member, and the stand-in answers to both.
        kept = _without(old, self._change.given_up - _names(new))
        return self._all_same(kept, _without(new, self._change.members_taken_up - _names(old)))

    def _same_effects(self, old: FunctionSummary | ClassSummary, new: FunctionSummary | ClassSummary) -> bool:
        def is_added(step: Term) -> bool:
            return self._is_on_new_member(step) and self.is_newly_needed(step)

        kept, carried = _effects_but(old.effects, self.is_no_longer_needed), _effects_but(new.effects, is_added)
        return self._all_same(old.effects, new.effects) or self._all_same(kept, carried)

    def _all_same(self, old: Sequence[Term], new: Sequence[Term]) -> bool:
        return len(old) == len(new) and all(map(self._same_input, old, new))


def _opened(part: object) -> object:
    return expand(part) if type(part) is Large else part


def _names(keywords: Sequence[KeywordTerm]) -> set[str]:
    return {each.name for each in keywords if each.name}


def _without(keywords: Sequence[KeywordTerm], names: Set[str]) -> tuple[KeywordTerm, ...]:
    return tuple(each for each in keywords if each.name not in names)


def _effects_but(effects: Sequence[TupleTerm], is_left_out: Callable[[Term], bool]) -> list[TupleTerm]:
    """An effect is a step, followed by its conditions."""
    return [effect for effect in effects if not is_left_out(expand(effect.items[0]))]


def _is_stand_in(owner: Term) -> bool:
    """A mock, an object of the test code's own class, or `self` in a method of one."""
    if type(owner) is CallTerm:
        return callee_name(owner) in _MAKE_STAND_INS or isinstance(expand(owner.function), CLASSES)
    return isinstance(owner, (Patched, Variable))


def _members_in(target: Term) -> set[str]:
    """`b` and `c` for `a.b.c`."""
    names = set()
    while type(target := expand(target)) is AttributeTerm:
        names.add(target.name)
        target = target.value
    return names - {"return_value", "side_effect"}
