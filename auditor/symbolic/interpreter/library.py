"""What the functions of pytest, unittest, mock and Hypothesis do to a test."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from auditor.symbolic.interpreter import blocks, functions, names, patching, storage
from auditor.symbolic.interpreter.assertions import claim_of
from auditor.symbolic.interpreter.marks import apply_mark, mark_name
from auditor.symbolic.interpreter.values import Closure, Flow, Keywords, Pending, Value
from auditor.symbolic.terms import (
    ANY,
    CONTAINERS,
    call,
    callee_name,
    combine,
    items,
    last_name,
    library_call,
    negate,
    root,
    truth,
)
from auditor.symbolic.trace import DEFERRED, Guard
from auditor.syntax.nodes import FALSE, LITERALS, NONE, TRUE, Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

Handler = Callable[["Interpreter", str, list[Value], Keywords], Value | None]

FAILED: Node = ("ext", "<failed>")
# A statement that calls one of these is there to fail the test, whoever wrote the function.
_ASSERTING = re.compile(
    r"_*(assert(?!_never$|_type$)|check|verify|expect|ensure|validate|should|must|compare)\w*|\w*(match_line|match_lines|lines_random)"
    r"|raise_for_status|\w+_(equal|equals|matches)|is_\w+_to|(fn)?match|contains\w*|(eq|ne|ok|is|in|not_in)_|raises",
    re.IGNORECASE,
)
_IDENTITIES = ("staticmethod", "classmethod", "property", "functools.cached_property", "abc.abstractmethod")
_CONCRETE = frozenset("str bytes int float bool list tuple set dict type re.Pattern Exception".split())


def interpret(interpreter: "Interpreter", function: Node, args: list[Value], keywords: Keywords) -> Value | None:
    """The result of a call whose meaning is known, or None."""
    name = last_name(function)
    if function[0] == "ref":
        return None
    if function == ("attr", ("fixture", "subtests"), "test"):
        return NONE
    if name.startswith("assert") and (claim := claim_of(interpreter, function, name, args, keywords)):
        interpreter.trace.check(claim)
        return NONE
    if name == "match" and function[0] == "attr" and function[1][0] == "caught" and args:
        interpreter.trace.check(blocks.message_claim(function[1], interpreter.to_term(args[0])))
        return TRUE
    if name in patching.PATCHERS and patching.is_patcher(function):
        return patching.patch(interpreter, name, args, keywords)
    if (
        interpreter.trace.decorating
        and len(args) == 1
        and isinstance(args[0], Closure)
        and _marks(interpreter, function)
    ):
        return args[0]
    if function[0] == "call":  # a decorator that was given its arguments
        if library_call(function) == "functools.lru_cache":
            return _wrap(interpreter, "lru_cache", args, keywords)
        return args[0] if library_call(function) == "functools.wraps" and args else None
    handler = _BY_FUNCTION.get(function[1]) if function[0] == "ext" else _BY_METHOD.get(name)
    if handler is None or (name == "fail" and function[0] == "attr" and function[1] != ("var", "self")):
        return None
    return handler(interpreter, name, args, keywords)


def may_skip(packed: bytes) -> bool:
    """Whether some code so much as names a way to skip."""
    return any(map(packed.__contains__, (b"skip", b"Skip", b"xfail", b"exit", b"marker")))


def is_unknown(function: Node) -> bool:
    """Whether it is production code, or an ordinary method of something that a call or a fixture gave."""
    if function[0] != "attr":
        return bool(function[0] == "ref")
    is_known = function[2].startswith("assert") or function[2] in _BY_METHOD or function[2] in patching.PATCHERS
    return not is_known and function[2] != "test" and root(function)[0] in ("ref", "call", "fixture")


def as_statement(interpreter: "Interpreter", result: Node) -> Flow:
    """Account for a call whose result is thrown away."""
    if result is FAILED:
        return "raise" if interpreter.trace.blocks else "next"
    if id(result) in interpreter.trace.step_ids:
        interpreter.trace.for_effect.add(id(result))
    if _ASSERTING.fullmatch(callee_name(result)):
        interpreter.trace.check(result)
    elif library_call(result) in ("list", "tuple", "set", "sorted", "sum", "max", "min") and interpreter.trace.steps_in(
        result
    ):
        interpreter.trace.step(result, for_effect=True)  # there to use up an iterator
    elif result[0] in ("index", "attr", "binary") and (
        interpreter.trace.expecting or DEFERRED in interpreter.trace.blocks
    ):
        interpreter.trace.step(result)  # there to raise or warn
    return "next"


def _marks(interpreter: "Interpreter", mark: Node) -> bool:
    """A decorator of the test code puts a mark on the test. It is too late to run rows, so they stay a step."""
    if mark_name(mark) in ("pytest.mark.parametrize", "pytest.mark.usefixtures"):
        interpreter.trace.step(mark, for_effect=True)
    return apply_mark(interpreter, mark, interpreter.caller)


def _expect(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value:
    kind = "raises" if "raises" in name.lower() else "warns"
    given = [("ext", "DeprecationWarning"), *args] if name == "deprecated_call" else list(args)
    named = dict(keywords)
    expected = (
        given.pop(0) if given else named.pop("expected_exception", named.pop("expected_warning", ("ext", "Warning")))
    )
    pattern = given.pop(0) if name.endswith(("Regex", "Regexp")) and given else named.pop("match", NONE)
    if "check" in named:
        pattern = ("tuple", (interpreter.to_term(pattern), interpreter.to_term(named.pop("check"))))
    expectation = (kind, interpreter.to_term(expected), interpreter.to_term(pattern), ())
    if not given:
        return expectation

    def body() -> Flow:
        interpreter.call(given[0], given[1:], named)
        return "next"

    return blocks.expect(interpreter, expectation, body)[1]


def _fail(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value:
    interpreter.trace.fail()
    return FAILED


def _skip(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    if DEFERRED in interpreter.trace.blocks:  # code under test may be meant to catch it
        return interpreter.trace.step(call(name, *map(interpreter.to_term, args)))
    interpreter.trace.disable("xfail" if name == "xfail" else "skip")
    if name == "xfail":  # Nothing after it runs, so nothing can pass either.
        interpreter.trace.disable("tolerant")
    return NONE


def _import_or_skip(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    module = interpreter.to_term(next(iter(args), keywords.get("modname", NONE)))
    value = (
        names.imported(interpreter, interpreter.caller.owner.path, module[1])
        if module[0] == "str"
        else ("ext", "module")
    )
    is_ours = isinstance(value, tuple) and value[0] == "ref" and not value[2]
    version = [interpreter.to_term(each) for each in (*args[1:2], keywords.get("minversion")) if each]
    if version or not is_ours:
        interpreter.trace.disable("skip", ("missing", module, *version))
    return value


def _assume(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value:
    holds = storage.as_condition(interpreter, args[0]) if args else FALSE
    excluded = combine("and", (interpreter.trace.condition(), negate(holds)))
    if interpreter.summary_depth:
        interpreter.trace.step(call("assume", holds))
    elif truth(excluded) is not False:
        interpreter.trace.hold(Guard("if", call("assume", negate(excluded))))
    return NONE


def _add_marker(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value:
    for mark in map(interpreter.to_term, args[:1]):
        apply_mark(interpreter, ("ext", f"pytest.mark.{mark[1]}") if mark[0] == "str" else mark, interpreter.caller)
    return NONE


def _run(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    if not args:
        return None
    started = interpreter.call(args[0], args[1:], {}) if isinstance(args[0], Closure) else args[0]
    if isinstance(started, Pending):
        return functions.finish(interpreter, started)
    return interpreter.trace.step(("await", interpreter.to_term(started)))


def _wait(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    """These pass on the failure of a coroutine that they are given."""
    for each in args if keywords.get("return_exceptions", FALSE) == FALSE else ():
        if isinstance(each, Pending):
            functions.finish(interpreter, each)
    if name == "wait_for":
        _time_limit(interpreter, name, args[1:], keywords)
    return args[0] if name == "wait_for" and args else None


def _time_limit(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> None:
    given = next(iter((*args, *keywords.values())), NONE)
    interpreter.trace.limit_time(interpreter.to_term(given))


def _enter(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    """A manager on an `ExitStack` surrounds all that follows."""
    if not args or not isinstance(args[0], tuple):
        return None
    for guard in blocks.swallowed_by(args[0]):
        interpreter.trace.hold(guard)
    as_statement(interpreter, args[0])
    return blocks.closed_by(args[0]) or args[0]


def _zip(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> None:
    """A strict `zip` checks that its arguments are equally long."""
    if keywords.get("strict") == TRUE:
        lengths = [interpreter.call(("ext", "len"), [each], {}) for each in args if not isinstance(each, Pending)]
        for other in lengths[1:]:
            interpreter.trace.check(storage.compare(interpreter, "==", lengths[0], other))


def _wrap(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    """A function of the test code, as one of contextlib's decorators or functools' caches leaves it."""
    if not args or not isinstance(args[0], Closure):
        return None
    wrapped = Closure(args[0].node, args[0].frame, args[0].receiver)
    wrapped.is_context_manager = name.endswith("contextmanager")
    wrapped.is_memoised = not wrapped.is_context_manager
    return wrapped


def _get_attribute(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    attribute = interpreter.to_term(args[1]) if len(args) == 2 else NONE
    return names.attributes(interpreter, args[0], (attribute[1],)) if attribute[0] == "str" else None


def _get_fixture(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    wanted = interpreter.to_term(args[0]) if args else NONE
    return interpreter.fixture_value(wanted[1]) if wanted[0] == "str" else None


def _is_instance(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value | None:
    """A row that is plainly a literal or a class decides a branch on its type."""
    if not interpreter.choosing or len(args) != 2:
        return None
    value, kinds = interpreter.to_term(args[0]), interpreter.to_term(args[1])
    own = type(value[1]).__name__ if value[0] in LITERALS else value[0] if value[0] in CONTAINERS else None
    if value[0] == "type" or (storage.is_named_object(interpreter, value) and last_name(value)[:1].isupper()):
        own = "type"
    options = items(kinds) or (kinds,)
    if own in (None, "bool") or not all(
        each[0] == "ref" or (each[0] == "ext" and each[1] in _CONCRETE) for each in options
    ):
        return None
    return ("const", ("ext", own) in options)


def _argument(position: int, default: Node | None = None) -> Handler:
    return lambda interpreter, name, args, keywords: args[position] if len(args) > position else default


def _nothing(interpreter: "Interpreter", name: str, args: list[Value], keywords: Keywords) -> Value:
    return NONE


_BY_FUNCTION: dict[str, Handler] = {
    **dict.fromkeys(("pytest.raises", "pytest.warns", "pytest.deprecated_call"), _expect),
    **dict.fromkeys(("numpy.testing.assert_raises", "numpy.testing.assert_warns"), _expect),
    **dict.fromkeys(("pytest.skip", "pytest.xfail", "pytest.exit", "sys.exit", "os._exit", "exit", "quit"), _skip),
    **dict.fromkeys(("hypothesis.assume", "hypothesis.reject"), _assume),
    **dict.fromkeys(("hypothesis.note", "hypothesis.event", "hypothesis.target"), _nothing),
    **dict.fromkeys(("asyncio.run", "anyio.run", "trio.run"), _run),
    **dict.fromkeys(("contextlib.contextmanager", "contextlib.asynccontextmanager"), _wrap),
    **dict.fromkeys(_IDENTITIES, _argument(0)),
    **dict.fromkeys(("functools.cache", "functools.lru_cache"), _wrap),
    **dict.fromkeys(("asyncio.gather", "asyncio.wait_for"), _wait),
    **dict.fromkeys(("asyncio.timeout", "anyio.fail_after", "trio.fail_after"), _time_limit),
    "zip": _zip,
    "unittest.mock.patch.dict": patching.patch_dict,
    "pytest.fail": _fail,
    "pytest.importorskip": _import_or_skip,
    "inline_snapshot.snapshot": _argument(0, ANY),
    "contextlib.nullcontext": _argument(0, NONE),
    "typing.cast": _argument(1),
    "getattr": _get_attribute,
    "isinstance": _is_instance,
}
_BY_METHOD: dict[str, Handler] = {
    **dict.fromkeys(
        ("assertRaises", "assertRaisesRegex", "assertRaisesRegexp", "assertWarns", "assertWarnsRegex"), _expect
    ),
    **dict.fromkeys(("add_marker", "applymarker"), _add_marker),
    **dict.fromkeys(("subTest", "addCleanup", "addfinalizer"), _nothing),
    "fail": _fail,
    **dict.fromkeys(("enter_context", "enterContext", "enter_async_context"), _enter),
    **dict.fromkeys(("setenv", "setitem", "delenv", "delitem"), patching.set_item),
    "skipTest": _skip,
    "getfixturevalue": _get_fixture,
    "run_until_complete": _run,
}
