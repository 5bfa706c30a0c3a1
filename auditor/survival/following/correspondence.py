"""Whether a term at head is a term of the base, edited only as the production change calls for."""

from auditor.survival.following.arguments import follow_signature
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.following.stand_ins import StandIns, members_in, names_of, without
from auditor.survival.following.supplies import MAKE_STAND_INS, Supplies, is_stand_in
from auditor.survival.following.values import EXPECTED_CALL, keeps_data, literals_in
from auditor.survival.trees import have_same_shape, is_tree, parts_of
from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.patching import SET_SPEC
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import callee_name, last_name, library_call, root
from auditor.symbolic.terms import (
    AttributeTerm,
    AwaitTerm,
    CallTerm,
    ClassSummary,
    DictTerm,
    External,
    FunctionSummary,
    Large,
    PairTerm,
    Patched,
    Ref,
    Stored,
    SubscriptTerm,
    Term,
)
from auditor.syntax.tree import Constant, Singleton, Str


class Correspondence:
    """For one old test."""

    def __init__(self, change: InterfaceChange, form: NormalForm) -> None:
        self._change = change
        self.supplies = Supplies(change, form)
        self._answers: dict[tuple[int, int, bool], bool] = {}

    @property
    def stand_ins(self) -> StandIns:
        """Not kept, since that would make a cycle, and garbage collection is off."""
        return StandIns(self._change, self.supplies, self._same_input)

    def same(self, old: object, new: object, is_input: bool = False) -> bool:
        """`is_input` holds inside a call's arguments and a stand-in, as opposed to an expected value."""
        if old == new:
            return True
        question = id(old), id(new), is_input
        if question not in self._answers:
            self._answers[question] = self._compare(_opened(old), _opened(new), is_input)
        return self._answers[question]

    def _same_input(self, old: Term, new: Term) -> bool:
        return self.same(old, new, is_input=True)

    def _compare(self, old: object, new: object, is_input: bool) -> bool:
        if is_input and self._is_wrapped(old, new):
            return True
        match old, new:
            case CallTerm() | AwaitTerm() as result, SubscriptTerm(value=whole) | AttributeTerm(value=whole):
                is_part_of_new_result = callee_name(result) in self._change.reshaped and self.same(result, whole)
                return is_part_of_new_result or self._became_property(result, new)
            case CallTerm() as was, CallTerm() | AwaitTerm() as now:
                return self._same_call(was, now)
            case (Patched() as was_set, Patched() as now_set) | (Stored() as was_set, Stored() as now_set):
                return self._same_place(was_set, now_set) and self._same_answer(was_set, now_set)
            case Ref() as was_named, Ref() as named:
                is_renamed = self._change.is_rename(last_name(was_named), last_name(named))
                return is_renamed or self._change.is_reexport(was_named, named)
            case AttributeTerm() as was_read, AttributeTerm() as read if was_read.name != read.name:
                return self._change.is_rename(was_read.name, read.name) and self.same(was_read.value, read.value)
            case AttributeTerm() as was_read, SubscriptTerm(value=mapping, index=Str(value=key)):
                return was_read.name == key and self.same(was_read.value, mapping)
            case SubscriptTerm(value=mapping, index=Str(value=key)), AttributeTerm() as read:
                return read.name == key and self.same(mapping, read.value)
            case Str(value=was_text), Str(value=text) if not is_input:
                return self._change.is_release(was_text, text)
            case Constant(), Ref() | AttributeTerm() as constant:
                return self._change.new_constant(constant) == old
            case DictTerm() as was_dict, DictTerm() as grown if is_input and len(grown.pairs) > len(was_dict.pairs):
                old_keys = {pair.key for pair in was_dict.pairs}
                kept = [pair for pair in grown.pairs if pair.key in old_keys or not self._is_needed(pair)]
                return len(kept) == len(old_keys) and all(map(self._same_input, was_dict.pairs, kept))
            case FunctionSummary() as was_stub, FunctionSummary() as stub:
                return self.stand_ins.same_stub(was_stub, stub)
            case ClassSummary() as was_fake, ClassSummary() as fake:
                return self.stand_ins.same_fake(was_fake, fake)
        if not (is_tree(old) and is_tree(new) and have_same_shape(old, new)):
            return False
        return all(self.same(was, now, is_input) for was, now in zip(parts_of(old), parts_of(new), strict=True))

    def _same_call(self, old: CallTerm, new: CallTerm | AwaitTerm) -> bool:
        is_made_async = callee_name(old) in self._change.made_async
        if isinstance(new, AwaitTerm):
            return is_made_async and self.same(old, new.value)
        if is_made_async and library_call(new) == "asyncio.run":
            return any(self.same(old, coroutine) for coroutine in new.args)
        if self.same(old.function, new.function) or self.stand_ins.is_abler_mock(old, new):
            return self._same_arguments(old, new)
        return self._is_replaced(old, new)

    def _became_property(self, old: Term, new: object) -> bool:
        match old:
            case CallTerm(function=method, args=(), keywords=()):
                return last_name(method) in self._change.made_properties and self.same(method, new)
        return False

    def _is_wrapped(self, old: object, new: object) -> bool:
        """Whether a plain input is now handed over inside an object of a class that production code starts to use."""
        if type(old) is CallTerm or type(new) is not CallTerm or type(new.function) is not Ref:
            return False
        arguments = (*new.args, *(each.value for each in new.keywords))
        return any(expand(each) == old for each in arguments) and self._change.is_class_taken_up(new.function)

    def _is_replaced(self, old: CallTerm, new: CallTerm) -> bool:
        """Whether the function is gone, and another of the project's gets the same inputs and no new flag."""
        if not self._change.is_replacement(expand(old.function), expand(new.function)):
            return False
        before, after = set(literals_in(old)), set(literals_in(new))
        return before <= after and Singleton not in map(type, after - before) and self._same_objects(old, new)

    def _same_objects(self, old: CallTerm, new: CallTerm) -> bool:
        """Whether the one call's receiver, and each object that it is given, is in the other."""
        objects = [each for each in _inputs(old) if type(expand(each)) is CallTerm]
        return all(any(self._same_input(was, now) for now in _inputs(new)) for was in objects)

    def _same_arguments(self, old: CallTerm, new: CallTerm) -> bool:
        if library_call(new) == EXPECTED_CALL:
            keywords = without(new.keywords, self._change.new_parameters - names_of(old.keywords))
            return self.same(old.args, new.args) and old.keywords == keywords
        if new.function == SET_SPEC:
            return self.stand_ins.same_spec(*old.args, *new.args)
        if self.same(old.args, new.args, is_input=True):
            if self.same(old.keywords, new.keywords, is_input=True):
                return True
            if callee_name(new) in MAKE_STAND_INS:
                return self.stand_ins.same_members(old.keywords, new.keywords)
        changes = self._change.signatures(new.function)
        return any(follow_signature(old, new, change, self._same_input, self.supplies) for change in changes)

    def _same_place(self, old: Patched | Stored, new: Patched | Stored) -> bool:
        """A name that the test already used may be the very code that it checks, so a mock can't move to it."""
        if self.same(old.target, new.target):
            return True
        if type(new) is Stored:
            old_owner, new_owner = root(old.target), root(new.target)
            if not self.same(old_owner, new_owner):
                return False
            if type(new_owner) is Patched and old_owner != new_owner:
                return True  # The patch moved, and its answer may be given in another way.
            if not is_stand_in(new.value):
                return False
        was, now = _dotted(old.target), _dotted(new.target)
        if now[-1] != was[-1] and now[-1] in self.supplies.known:
            return False
        return self._change.is_moved_call(was, now)

    def _same_answer(self, old: Patched | Stored, new: Patched | Stored) -> bool:
        """A stand-in for another function, or for one whose result has a new shape, may put its data in that shape."""
        if self._same_input(old.value, new.value):
            return True
        was, now = _stood_in_for(old), _stood_in_for(new)
        if was == now and self._change.reshaped.isdisjoint(now):
            return False
        if any(map(self._change.holds_old_code, now - was)) and not keeps_data(new.value, old.value):
            return False  # The rest of its answer is what old code used to work out.
        return keeps_data(old.value, new.value) and not self.supplies.gives_away_answer(new.value)

    def _is_needed(self, pair: PairTerm) -> bool:
        if type(pair.key) is not Str:
            return False
        return pair.key.value in self._change.required_keys or self.supplies.is_new_setting(pair.key.value, pair.value)


def _opened(part: object) -> object:
    return expand(part) if type(part) is Large else part


def _dotted(target: Term) -> list[str]:
    match expand(target):
        case AttributeTerm(value=owner, name=name):
            return [*_dotted(owner), name]
        case Ref(qualname=dotted) | External(name=dotted):
            return dotted.split(".")
    return [""]


def _inputs(call: CallTerm) -> list[Term]:
    function = expand(call.function)
    receiver = [function.value] if type(function) is AttributeTerm else []
    return [*receiver, *call.args, *(each.value for each in call.keywords)]


def _stood_in_for(step: Patched | Stored) -> set[str]:
    """The names of what a step replaces or gives an answer for: `load` for `patch("db.load").return_value`."""
    owner = root(step.target)
    if type(owner) is Patched:
        return members_in(step.target) | _stood_in_for(owner)
    return members_in(step.target) | {last_name(owner)}
