"""Summarises a function or class of the test code as a term, when it is handed to other code."""

from msgspec.structs import replace

from auditor.symbolic.condensing import condense
from auditor.symbolic.effects import effect_steps
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.frames import follow, new_frame
from auditor.symbolic.interpreter.values import Closure
from auditor.symbolic.terms import (
    FUNCTIONS,
    ClassSummary,
    FunctionSummary,
    KeywordTerm,
    OpaqueClass,
    OpaqueFunction,
    Patched,
    Term,
    TupleTerm,
    Variable,
)
from auditor.symbolic.trace import DEFERRED, Guard, Step
from auditor.syntax.nodes import ClassDef, FunctionDef, Name
from auditor.syntax.tree import NONE, sort_key

_MAX_SELF_REFERENCES = 2
_OBJECT = Name("object")


def summarise(interpreter: BaseInterpreter, closure: Closure) -> Term:
    """A term for what a function or class does, without its names. Its checks count apart, as deferred ones."""
    opaque = OpaqueFunction() if isinstance(closure.node, FunctionDef) else OpaqueClass()
    if interpreter.shallow or sum(closure.node is each for each in interpreter.mode.active) >= _MAX_SELF_REFERENCES:
        return opaque
    if closure.frame.parent is None and closure.receiver is None:  # It captures nothing from any test.
        summary, trace = interpreter.settle(closure, lambda: _summary(interpreter, closure), stand_in=opaque)
        interpreter.trace.adopt(trace)
        return interpreter.to_term(summary)
    if closure.summary is None:
        closure.summary = opaque  # in case it refers to itself
        closure.summary = _summary(interpreter, closure)
    return closure.summary


def _summary(interpreter: BaseInterpreter, closure: Closure) -> Term:
    trace = interpreter.trace
    first_check = len(trace.checks)
    with interpreter.summarising(), trace.separate_steps() as steps, trace.under(DEFERRED):
        if isinstance(closure.node, FunctionDef):
            outline: FunctionSummary | ClassSummary = _function_outline(interpreter, closure, closure.node)
        else:
            outline = _class_outline(interpreter, closure, closure.node)
    outer_guards = trace.guards | {DEFERRED}
    for_effect = effect_steps(steps, trace, first_check, results=(outline,), with_cleanup=True)
    effects = tuple([_effect(step, outer_guards) for step in for_effect])
    for step in steps:
        if isinstance(step.term, Patched):  # However harmless the code that takes it looks, it may be called.
            trace.step(Patched(step.term.target, step.term.value), for_effect=True)
    return replace(outline, effects=effects)


def _effect(step: Step, outer_guards: frozenset[Guard]) -> TupleTerm:
    conditions = [condense(guard.term) for guard in step.guards - outer_guards]
    return TupleTerm((condense(step.term), *sorted(conditions, key=sort_key)))


def _function_outline(interpreter: BaseInterpreter, closure: Closure, function: FunctionDef) -> FunctionSummary:
    """Its summary without effects, from a call on variables that are named by position."""
    frame = new_frame(interpreter, closure, interpreter.trace.site)
    prefix = "_" * (interpreter.mode.summary_depth - 1)
    for position, parameter in enumerate(function.parameters):
        if position == 0 and closure.receiver is not None:
            frame.names[parameter.name] = closure.receiver
        else:
            frame.names[parameter.name] = Variable(f"{prefix}arg{position}")
    signature = [
        KeywordTerm(parameter.kind, interpreter.term(parameter.default, closure.frame) if parameter.default else NONE)
        for parameter in function.parameters
    ]
    result = interpreter.to_term(follow(interpreter, function, frame))
    return FunctionSummary(tuple(signature), condense(result), effects=())


def _class_outline(interpreter: BaseInterpreter, closure: Closure, cls: ClassDef) -> ClassSummary:
    """Its summary without effects, from running its body."""
    comparable = interpreter.definitions.versions(cls, closure.frame).to_sum_up
    frame = new_frame(interpreter, closure, interpreter.trace.site)
    header = [interpreter.term(base, closure.frame) for base in comparable.bases if base != _OBJECT]
    header += [KeywordTerm(each.name, interpreter.term(each.value, closure.frame)) for each in comparable.keywords]
    with interpreter.following(cls):
        interpreter.run(comparable.body, frame)
        values, frame.names = frame.names, {}  # Methods can't see the class body's names.
        members = [
            KeywordTerm(interpreter.naming.member(name), interpreter.to_term(value)) for name, value in values.items()
        ]
    return ClassSummary(tuple(header), tuple(sorted(members, key=_member_order)), effects=())


def _member_order(member: KeywordTerm) -> str:
    """Fields keep their order, which can matter. Methods follow, by name."""
    return (member.name or "") if isinstance(member.value, FUNCTIONS) else ""
