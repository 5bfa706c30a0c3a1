"""Marks and decorators that decide whether a test's result counts."""

from typing import TYPE_CHECKING

from auditor.symbolic.interpreter import storage
from auditor.symbolic.interpreter.values import Frame
from auditor.symbolic.terms import call, combine, negate, truth
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import FALSE, NONE, TRUE, Node, keyword, walk
from auditor.syntax.parse import parse_source

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

_RERUNNING = ("mark.flaky", "flaky.flaky", "mark.retry", "tenacity.retry", "retry.retry", "backoff.on_exception")
_FLAKY_WORDS = ("flak", "intermittent", "sometimes", "random", "unstable", "race")
_DEFAULT_EXAMPLES: Node = ("int", 100)
_LENIENT_SETTINGS = ("deadline", "suppress_health_check", "verbosity", "print_blob", "database", "report_multiple_bugs")
# Marks whose arguments a plugin acts on. Any other mark is only a label.
_ACTING = ("filterwarnings", "freeze_time", "vcr", "block_network", "override_settings", "time_machine")


def mark_name(mark: Node) -> str:
    """The dotted name of a mark or decorator, with or without its arguments."""
    while mark[0] == "call":
        mark = mark[1]
    name: str = mark[1] if mark[0] == "ext" else ""
    return name.removesuffix(".with_args")


def apply_mark(interpreter: "Interpreter", mark: Node, frame: Frame) -> bool:
    """Put a mark's guards on the rest of the test. False if it is no mark that we know."""
    name, trace = mark_name(mark), interpreter.trace
    given = mark if mark[0] == "call" else call(mark)
    if name in ("pytest.mark.skip", "unittest.skip"):
        trace.disable("skip")
    elif name in ("pytest.mark.skipif", "unittest.skipIf"):
        trace.disable("skip", _condition(interpreter, given, frame))
    elif name == "unittest.skipUnless":
        trace.disable("skip", negate(_condition(interpreter, given, frame)))
    elif name in ("pytest.mark.xfail", "unittest.expectedFailure"):
        _expect_failure(interpreter, given, _condition(interpreter, given, frame), name.startswith("unittest"))
    elif name.endswith(_RERUNNING):
        trace.hold(Guard("rerun", ("tuple", given[2] + given[3])))
    elif name in ("hypothesis.settings", "hypothesis.seed", "hypothesis.reproduce_failure"):
        for guard in _settings(name, given):
            trace.hold(guard)
    elif name == "pytest.mark.timeout":
        trace.limit_time(keyword(given, "timeout", 0))
    elif name.startswith("pytest.mark."):
        if name.endswith(_ACTING) and not _is_stricter_filter(given):
            trace.step(given, for_effect=True)
    else:
        return False
    return True


def only_if(condition: Node, mark: Node) -> Node:
    """A mark as it works when a block applies it."""
    if condition == TRUE or mark_name(mark) not in ("pytest.mark.skip", "pytest.mark.skipif", "pytest.mark.xfail"):
        return mark
    given = mark if mark[0] == "call" else call(mark)
    is_skip = mark_name(mark) == "pytest.mark.skip"
    own = TRUE if is_skip else keyword(given, "condition", 0) or TRUE
    options = {name: value for _, name, value in given[3] if name != "condition"}
    return call("pytest.mark.skipif" if is_skip else given[1], combine("and", (condition, own)), **options)


def default_settings(guards: frozenset[Guard]) -> list[Guard]:
    """Hypothesis's budget, where the test doesn't set its own."""
    named = {guard.term[1][1] for guard in guards if guard.kind == "setting"}
    return [] if "max_examples" in named else [_setting("max_examples", _DEFAULT_EXAMPLES)]


def _setting(name: str, value: Node) -> Guard:
    return Guard("setting", ("pair", ("str", name), value))


def _settings(name: str, given: Node) -> list[Guard]:
    found = [_setting("parent" if name.endswith("settings") else "seed", each) for each in given[2]]
    return found + [
        _setting(key, value) for _, key, value in given[3] if key not in _LENIENT_SETTINGS and value != FALSE
    ]


def _is_stricter_filter(mark: Node) -> bool:
    return bool(mark[2]) and all(each[0] == "str" and each[1].startswith("error") for each in mark[2])


def _expect_failure(interpreter: "Interpreter", mark: Node, condition: Node, is_strict: bool) -> None:
    reason = keyword(mark, "reason") or NONE
    if keyword(mark, "run") == FALSE:
        interpreter.trace.disable("skip", condition)
    elif any(word in each[1].lower() for each in walk(reason) if each[0] == "str" for word in _FLAKY_WORDS):
        interpreter.trace.disable("rerun", condition)
    interpreter.trace.disable("xfail", condition)
    if not is_strict and truth(keyword(mark, "strict") or FALSE) is not True:
        interpreter.trace.disable("tolerant", condition)


def _condition(interpreter: "Interpreter", mark: Node, frame: Frame) -> Node:
    """pytest takes several conditions, any of which is enough, and evaluates those that are strings."""
    named = keyword(mark, "condition")
    given = [named] if named else mark[2][:1] if mark_name(mark).startswith("unittest") else mark[2]
    conditions = []
    for each in given:
        body = parse_source(f"_ = ({each[1]}\n)").body if each[0] == "str" else ()
        conditions.append(
            storage.as_condition(interpreter, interpreter.value(body[0][2], frame)) if len(body) == 1 else each
        )
    return combine("or", conditions) if conditions else TRUE
