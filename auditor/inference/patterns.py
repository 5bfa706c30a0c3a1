"""`match` statements."""

from functools import partial

from auditor.changes.model import Condition
from auditor.inference import names, operators
from auditor.inference.branches import fork
from auditor.inference.classes import is_instance
from auditor.inference.expressions import decide, look_at
from auditor.inference.machine import Machine
from auditor.inference.values import UNKNOWN, Frame, Items, Value
from auditor.syntax.nodes import AttributePattern, Capture, Expr, MatchCase, Pattern
from auditor.syntax.queries import walk
from auditor.syntax.three_valued import all_true, any_true
from auditor.syntax.tree import Constant


def run_cases(machine: Machine, subject: Value, cases: tuple[MatchCase, ...], frame: Frame) -> None:
    if not cases:
        return
    case = cases[0]
    frame.names |= {each.name: UNKNOWN for each in walk(case.pattern) if isinstance(each, Capture)}
    answer = _matches(machine, case.pattern, subject, frame)
    if answer is not False and case.guard:
        answer = all_true([answer, decide(machine, case.guard, frame)])
    header = MatchCase(case.pattern, case.guard, ())
    arms = {True: partial(machine.run, case.body, frame), False: partial(run_cases, machine, subject, cases[1:], frame)}
    if answer is None:
        fork(machine, frame, [(Condition(header, holds), follow) for holds, follow in arms.items()])
    else:
        machine.take(frame, Condition(header, answer))
        arms[answer]()


def _matches(machine: Machine, pattern: Pattern, subject: Value, frame: Frame) -> bool | None:
    inner = [part for part in pattern.parts if isinstance(part, Pattern)]
    named = [look_at(machine, part, frame) for part in pattern.parts if isinstance(part, Expr)]
    match pattern.kind:
        case "value":
            return operators.are_equal(machine, subject, *named)
        case "as":
            frame.names |= {part.name: subject for part in pattern.parts if isinstance(part, Capture)}
            return all_true([_matches(machine, part, subject, frame) for part in inner])
        case "or":
            answers = [_matches(machine, part, subject, frame) for part in inner]
            return any_true(answers)
        case "class":
            answers = [is_instance(machine, subject, *named), *(None for _ in inner)]
            for part in pattern.parts if answers[0] is not False else ():
                if isinstance(part, AttributePattern):
                    answers.append(_matches(machine, part.pattern, names.attribute(machine, subject, part.name), frame))
            return all_true(answers)
        case "sequence" if isinstance(subject, Items) and subject.members is not None:
            if all(part.kind != "star" for part in inner):
                pairs = zip(inner, subject.members, strict=False)
                answers = [_matches(machine, part, member, frame) for part, member in pairs]
                return all_true([len(inner) == len(subject.members), *answers])
    for part in inner:
        _matches(machine, part, UNKNOWN, frame)
    return False if isinstance(subject, Constant) else None
