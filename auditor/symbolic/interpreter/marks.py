"""Marks and decorators that decide whether a test's result counts."""

from auditor.models.frameworks import HARMLESS_SETTINGS
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.interpreter.conditions import condition
from auditor.symbolic.interpreter.values import Frame
from auditor.symbolic.logic import combine, negate, truth
from auditor.symbolic.queries import argument, subterms
from auditor.symbolic.terms import CallTerm, External, PairTerm, Term, TupleTerm, call
from auditor.symbolic.trace import Guard
from auditor.symbolic.tracer import Tracer
from auditor.syntax.nodes import Assign
from auditor.syntax.parse import parse_source
from auditor.syntax.tree import FALSE, NONE, TRUE, Int, Str

_RERUNNING = ("mark.flaky", "flaky.flaky", "mark.retry", "tenacity.retry", "retry.retry", "backoff.on_exception")
_FLAKY_WORDS = ("flak", "intermittent", "sometimes", "random", "unstable", "race")
_DEFAULT_EXAMPLES = Int(100)
# Marks whose arguments a plugin acts on. Any other mark is only a label.
_ACTING = ("filterwarnings", "freeze_time", "vcr", "block_network", "override_settings", "time_machine")


def mark_name(mark: Term) -> str:
    """The dotted name of a mark or decorator, with or without its arguments."""
    while type(mark) is CallTerm:
        mark = mark.function
    return mark.name.removesuffix(".with_args") if type(mark) is External else ""


def apply_mark(interpreter: BaseInterpreter, written: Term, frame: Frame) -> bool:
    """Put a mark's guards on the rest of the test. False if it is no mark that we know."""
    trace = interpreter.trace
    name, mark = mark_name(written), _as_call(written)
    if name in ("pytest.mark.skip", "unittest.skip"):
        trace.disable("skip")
    elif name in ("pytest.mark.skipif", "unittest.skipIf"):
        trace.disable("skip", _condition_of(interpreter, mark, frame))
    elif name == "unittest.skipUnless":
        trace.disable("skip", negate(_condition_of(interpreter, mark, frame)))
    elif name in ("pytest.mark.xfail", "unittest.expectedFailure"):
        _expect_failure(trace, mark, _condition_of(interpreter, mark, frame))
    elif name.endswith(_RERUNNING):
        trace.hold(Guard("rerun", TupleTerm(mark.args + mark.keywords)))
    elif name in ("hypothesis.settings", "hypothesis.seed", "hypothesis.reproduce_failure"):
        for guard in _hypothesis_settings(mark):
            trace.hold(guard)
    elif name == "pytest.mark.timeout":
        trace.check_time_limit(argument(mark, "timeout", 0))
    elif name.startswith("pytest.mark."):
        if name.endswith(_ACTING) and not _is_stricter_filter(mark):
            trace.step(mark, for_effect=True)
    else:
        return False
    return True


def only_if(applied_if: Term, written: Term) -> Term:
    """A mark as it works when it is applied inside a conditional block."""
    name = mark_name(written)
    if applied_if == TRUE or name not in ("pytest.mark.skip", "pytest.mark.skipif", "pytest.mark.xfail"):
        return written
    mark = _as_call(written)
    options = {each.name: each.value for each in mark.keywords if each.name and each.name != "condition"}
    if name == "pytest.mark.skip":
        return call("pytest.mark.skipif", combine("and", [applied_if]), **options)
    own = argument(mark, "condition", 0) or TRUE
    return call(mark.function, combine("and", [applied_if, own]), **options)


def setting(name: str, value: Term) -> Guard:
    """The guard for a Hypothesis or doctest option."""
    return Guard("setting", PairTerm(Str(name), value))


def default_settings(guards: frozenset[Guard]) -> list[Guard]:
    """Hypothesis's budget, where the test doesn't set its own."""
    for guard in guards:
        match guard:
            case Guard(kind="setting", term=PairTerm(key=Str(value="max_examples"))):
                return []
    return [setting("max_examples", _DEFAULT_EXAMPLES)]


def _as_call(mark: Term) -> CallTerm:
    return mark if isinstance(mark, CallTerm) else call(mark)


def _hypothesis_settings(mark: CallTerm) -> list[Guard]:
    positional_name = "parent" if mark_name(mark).endswith("settings") else "seed"
    guards = [setting(positional_name, value) for value in mark.args]
    for keyword in mark.keywords:
        if keyword.name and keyword.name not in HARMLESS_SETTINGS and keyword.value != FALSE:
            guards.append(setting(keyword.name, keyword.value))
    return guards


def _is_stricter_filter(mark: CallTerm) -> bool:
    return bool(mark.args) and all(isinstance(each, Str) and each.value.startswith("error") for each in mark.args)


def _expect_failure(trace: Tracer, mark: CallTerm, when: Term) -> None:
    if argument(mark, "run") == FALSE:
        trace.disable("skip", when)
    elif _speaks_of_flakiness(argument(mark, "reason") or NONE):
        trace.disable("rerun", when)
    trace.disable("xfail", when)
    is_strict = mark_name(mark).startswith("unittest") or truth(argument(mark, "strict") or FALSE) is True
    if not is_strict:
        trace.disable("tolerant", when)


def _speaks_of_flakiness(reason: Term) -> bool:
    texts = [part.value.lower() for part in subterms(reason, open_large=False) if isinstance(part, Str)]
    return any(word in text for text in texts for word in _FLAKY_WORDS)


def _condition_of(interpreter: BaseInterpreter, mark: CallTerm, frame: Frame) -> Term:
    """pytest takes several conditions, any of which is enough. unittest takes one, and then a reason."""
    if named := argument(mark, "condition"):
        given: tuple[Term, ...] = (named,)
    elif mark_name(mark).startswith("unittest"):
        given = mark.args[:1]
    else:
        given = mark.args
    if not given:
        return TRUE
    return combine("or", [_evaluated(interpreter, each, frame) for each in given])


def _evaluated(interpreter: BaseInterpreter, given: Term, frame: Frame) -> Term:
    """pytest evaluates a condition that is a string."""
    if isinstance(given, Str):
        match parse_source(f"_ = ({given.value}\n)").body:
            case (Assign(value=expression),):
                return condition(interpreter, expression, frame)
    return given
