"""Sets up the frame for a call of the test code, and runs a function's body in it."""

from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.conditions import first_of
from auditor.symbolic.interpreter.values import Closure, Frame, GuardedValue, Keywords, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.terms import PairTerm, StarredTerm, SubscriptTerm, Term, TupleTerm
from auditor.symbolic.trace import Site
from auditor.syntax.nodes import FunctionDef
from auditor.syntax.tree import NONE, TRUE, Str


def new_frame(interpreter: BaseInterpreter, closure: Closure, site: Site) -> Frame:
    return Frame(closure.frame.owner, closure.frame, len(interpreter.trace.stack.blocks), site)


def follow(interpreter: BaseInterpreter, function: FunctionDef, frame: Frame) -> Value:
    """Run a function's body, and give what it returns."""
    site = interpreter.trace.site
    with interpreter.following(function):
        flow = interpreter.run(interpreter.definitions.body(function), frame)
    if flow == "next":
        frame.returns.append(GuardedValue(TRUE, NONE))
    interpreter.trace.release(frame)
    interpreter.trace.move_to(site)
    return first_of(interpreter, frame.returns)


def bind_arguments(
    interpreter: BaseInterpreter,
    closure: Closure,
    function: FunctionDef,
    args: list[Value],
    keywords: Keywords,
    frame: Frame,
) -> None:
    positional = list(args) if closure.receiver is None else [closure.receiver, *args]
    named = dict(keywords)
    unknown: list[Term] = [each for each in positional if type(each) is StarredTerm]  # `*args` and `**keywords`
    unknown += [interpreter.to_term(value) for name, value in named.items() if name.startswith("*")]
    for parameter in function.parameters:
        if parameter.kind == "*":
            value: Value = TupleTerm(tuple(interpreter.to_terms(positional)))
            positional = []
        elif parameter.kind == "**":
            value = _as_dict(interpreter, named)
        elif parameter.name in named:
            value = named.pop(parameter.name)
        elif positional and parameter.kind != "keyword" and not any(positional[0] is each for each in unknown):
            value = positional.pop(0)
        elif unknown or parameter.default is None:
            value = SubscriptTerm(TupleTerm(tuple(unknown)), Str(parameter.name))
        else:
            value = interpreter.value(parameter.default, closure.frame)
        interpreter.budget.charge_for(value)
        frame.names[parameter.name] = value


def _as_dict(interpreter: BaseInterpreter, keywords: Keywords) -> Value:
    pairs = []
    for name, value in keywords.items():
        key = None if name.startswith("*") else Str(name)
        pairs.append(PairTerm(key, interpreter.to_term(value)))
    return interpreter.from_term(folding.container("dict", pairs))
