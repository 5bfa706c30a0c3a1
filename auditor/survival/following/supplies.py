"""Set-up that supplies what production code starts to ask for.

The base's code never looked at it, so it can't have made an old check easier on old behaviour.
"""

import re
from functools import cached_property

from auditor.survival.conditions import reads_variable
from auditor.survival.following.interface import InterfaceChange
from auditor.survival.following.values import expected_errors, expected_values, literals_in
from auditor.symbolic.condensing import expand
from auditor.symbolic.interpreter.values import DELETED
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import callee_name, last_name, root, subterms, words
from auditor.symbolic.terms import (
    CLASSES,
    FUNCTIONS,
    AttributeTerm,
    CallTerm,
    External,
    Patched,
    Ref,
    Stored,
    SubscriptTerm,
    Term,
)
from auditor.syntax.tree import Constant, Node, Str

MAKE_STAND_INS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "SimpleNamespace", "Namespace", "__new__")
_FLAG_OR_NUMBER = re.compile(r"true|false|yes|no|on|off|[-+\d._]+", re.IGNORECASE)


class Supplies:
    """For one old test."""

    def __init__(self, change: InterfaceChange, form: NormalForm) -> None:
        self._change, self._form = change, form

    @cached_property
    def known(self) -> set[str]:
        """The names and strings in it."""
        return words(self._form.terms)

    @cached_property
    def newly_used(self) -> set[str]:
        """The names that production code starts to use, itself or through code that this test didn't run before."""
        return self._change.taken_up | (self._change.members_taken_up - self.old_words)

    def is_supplied_by(self, step: Term) -> bool:
        """Whether a step stands in for a new collaborator, tells that stand-in what to answer, or gives a setting."""
        if not isinstance(step, (Patched, Stored)):
            return self._unsets_new_variable(step)
        if type(owner := root(step.target)) is Patched:
            return self.is_supplied_by(owner) and not self.gives_away_answer(step.value)
        name = _name_of(step.target)
        if not is_stand_in(step.value):
            return self.is_new_setting(name, step.value)
        if not self._is_new(name) or name in self._change.deciding:
            return False
        return not self._change.holds_old_code(name) and not self.gives_away_answer(step.value)

    def is_new_setting(self, name: str, value: Term) -> bool:
        """Of a variable, key or parameter. An optional one is none if it may steer the test round the change."""
        if not self._is_new(name) or self.gives_away_answer(value):
            return False
        if name in self._change.required_keys or value == DELETED:
            return True
        return not self.is_switch(expand(value)) and name not in self._change.deciding

    def gives_away_answer(self, value: Term) -> bool:
        """Whether it hands production code a value or an exception that the test expects, as the old test didn't."""
        return not self._answers.isdisjoint(literals_in(value)) or not self._errors.isdisjoint(subterms(value))

    def _unsets_new_variable(self, step: Term) -> bool:
        match step:
            case CallTerm(function=method, args=(Str(value=name), *_)) if last_name(method) == "pop":
                return any(map(reads_variable, subterms(method))) and self._is_new(name)
        return False

    def _is_new(self, name: str) -> bool:
        return name in self._change.members_taken_up and name not in self.known and name not in self.old_words

    def is_switch(self, value: Term) -> bool:
        """A flag, a number, a named constant, or a string that production code spells out too."""
        if type(value) is Str:
            return bool(_FLAG_OR_NUMBER.fullmatch(value.value)) or value.value in self._change.edited_words
        if type(value) is CallTerm and type(value.function) is External:  # as in `Decimal("0.2")`
            return any(self.is_switch(each) for each in value.args if isinstance(each, Constant))
        return isinstance(value, (Constant, Ref, External))

    @cached_property
    def old_words(self) -> set[str]:
        """Those of the production code that it may have run."""
        return self._change.words_used_before(self.known)

    @cached_property
    def _answers(self) -> set[Constant]:
        return expected_values(self._form) - self._given

    @cached_property
    def _errors(self) -> set[Node]:
        return expected_errors(self._form) - self._given

    @cached_property
    def _given(self) -> set[Node]:
        """All that the old test put in its stand-ins."""
        steps = (step for run in self._form.runs for step in run.step_keys)
        return set(subterms(tuple(step.value for step in steps if isinstance(step, (Patched, Stored)))))


def is_stand_in(value: Term) -> bool:
    """A mock, a function or class of the test code's own, or an object of such a class."""
    value = expand(value)
    if type(value) is CallTerm:
        return callee_name(value) in MAKE_STAND_INS or is_fake(value)
    return isinstance(value, (*FUNCTIONS, *CLASSES))


def is_fake(value: Term) -> bool:
    """An object of a class of the test code's own."""
    value = expand(value)
    return type(value) is CallTerm and isinstance(expand(value.function), CLASSES)


def _name_of(target: Term) -> str:
    match expand(target):
        case SubscriptTerm(index=Str(value=key)):
            return key
        case Ref() | External() | AttributeTerm() as named:
            return last_name(named)
    return ""
