"""Parts for building the model of a test library: failing, skipping, expecting, and kinds of assertion."""

from collections.abc import Callable

from auditor.symbolic.interpreter import checking
from auditor.symbolic.interpreter.conditions import as_condition, compare
from auditor.symbolic.interpreter.discarding import FAILED
from auditor.symbolic.interpreter.expectations import expect
from auditor.symbolic.interpreter.model import Assertion, LibraryCall
from auditor.symbolic.interpreter.values import Flow, Value
from auditor.symbolic.normalise import folding
from auditor.symbolic.normalise.claims import ZERO, approx
from auditor.symbolic.terms import External, Raises, Term, TupleTerm, Warns
from auditor.symbolic.terms import call as call_term
from auditor.syntax.tree import NONE, Float, Int

_OPERAND_NAMES = ("first", "second", "actual", "desired", "member", "container", "expr", "obj", "cls", "a", "b")
_ANY_WARNING = External("Warning")


def fail(call: LibraryCall) -> Value:
    checking.fail(call.trace)
    return FAILED


def skip(call: LibraryCall) -> Value:
    trace = call.trace
    if trace.stack.is_deferred:  # The code under test may be meant to catch it.
        return trace.step(call_term(call.name, *call.arg_terms()))
    if call.name == "xfail":
        trace.disable("xfail")
        trace.disable("tolerant")  # Nothing after it runs, so nothing can pass either.
    else:
        trace.disable("skip")
    return NONE


def expect_call(call: LibraryCall) -> Value:
    """For `raises(E)` as a context manager, and for `raises(E, function, *args)`. Likewise for warnings."""
    interpreter = call.interpreter
    args, keywords = list(call.args), dict(call.keywords)
    if args:
        expected = args.pop(0)
    else:
        expected = keywords.pop("expected_exception", keywords.pop("expected_warning", _ANY_WARNING))
    takes_pattern = call.name.endswith(("Regex", "Regexp"))
    pattern = args.pop(0) if takes_pattern and args else keywords.pop("match", NONE)
    if "check" in keywords:
        pattern = TupleTerm((interpreter.to_term(pattern), interpreter.to_term(keywords.pop("check"))))
    kind = Raises if "raises" in call.name.lower() else Warns
    expectation = kind(interpreter.to_term(expected), interpreter.to_term(pattern), ())
    if not args:
        return expectation
    function, *its_args = args

    def body() -> Flow:
        interpreter.call(function, its_args, keywords)
        return "next"

    return expect(call.trace, expectation, body).caught


def operands(call: LibraryCall) -> list[Value]:
    """An assertion's arguments, with those that were given by their usual names."""
    return [*call.args, *[call.keywords[name] for name in _OPERAND_NAMES if name in call.keywords]]


def comparing(op: str) -> Assertion:
    """An assertion that compares its first operand with its second."""

    def assertion(call: LibraryCall) -> Term | None:
        match operands(call):
            case [left, right, *_]:
                return compare(call.interpreter, op, left, right)
        return None

    return assertion


def of_one(claim: Callable[[Term], Term]) -> Assertion:
    """An assertion about its first operand."""

    def assertion(call: LibraryCall) -> Term | None:
        match operands(call):
            case [subject, *_]:
                return claim(as_condition(call.interpreter, subject))
        return None

    return assertion


def of_two(claim: Callable[[Term, Term], Term]) -> Assertion:
    """An assertion about its first two operands."""

    def assertion(call: LibraryCall) -> Term | None:
        match operands(call):
            case [first, second, *_]:
                return claim(call.interpreter.to_term(first), call.interpreter.to_term(second))
        return None

    return assertion


def close_to_places(default_places: int, units: float) -> Assertion:
    """An assertion that two numbers differ by at most `units` in some decimal place, or by at most `delta`."""

    def assertion(call: LibraryCall) -> Term | None:
        if len(operands(call)) < 2:
            return None
        named = call.keyword_terms()
        subject, expected, *options = call.interpreter.to_terms(operands(call))
        if "delta" in named:
            return approx(subject, expected, ZERO, named["delta"])
        places = next(iter(options), named.get("places") or named.get("decimal"))
        unit = folding.binary("**", Float(10.0), folding.unary("-", places or Int(default_places)))
        return approx(subject, expected, ZERO, folding.binary("*", Float(units), unit), is_default=places is None)

    return assertion
