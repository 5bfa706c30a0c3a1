"""Calls that leave the test code: into production code, a library, or an unknown object."""

from typing import TYPE_CHECKING

from auditor.project.symbol import Symbol
from auditor.symbolic.interpreter import capture, library, patching, storage
from auditor.symbolic.interpreter.values import Cell, Keywords, Pending, Value, makes_iterator
from auditor.symbolic.normalise import files, folding
from auditor.symbolic.terms import call, condense, expand, last_name, library_call, root
from auditor.symbolic.trace import DEFERRED
from auditor.syntax.nodes import FALSE, TRUE, Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

# These alter nothing that a check could see, and keep none of their arguments.
_PURE = frozenset(
    "abs all any bool bytes callable chr dict dir enumerate filter float format frozenset getattr hasattr hash id int "
    "isinstance issubclass len list map max min object ord print range repr reversed round set sorted str sum tuple "
    "type vars zip".split()
)
_PURE_LIBRARIES = (
    *("copy.", "dataclasses.", "decimal.", "functools.", "hypothesis.", "itertools.", "json.loads", "json.dumps"),
    *("logging.getLogger", "logging.debug", "logging.info", "math.", "operator.", "os.path.", "platform.", "pprint."),
    *("pytest.", "re.", "sys.stderr.", "sys.stdout.", "textwrap.", "time.", "typing.", "unittest.skip"),
    *("contextlib.closing", "contextlib.suppress", "anyio.fail_after", "asyncio.timeout"),
)
_SETTERS = ("getcontext", "setcontext", "localcontext", "tzset", "sleep")  # These change global state.
# By a function's name and how many positional arguments it was given.
_NEXT_PARAMETER = {("invoke", 1): "args", ("run", 0): "args", ("get", 0): "url", ("post", 0): "url"}
# Defaults that linters ask to have spelled out.
_DEFAULTS = (
    ("run", "check", FALSE),
    ("assert_has_calls", "any_order", FALSE),
    ("zip", "strict", FALSE),
    ("zip", "strict", TRUE),
    *((name, "encoding", ("str", "utf-8")) for name in ("open", "read_text", "write_text", "run")),
)


def call_out(interpreter: "Interpreter", function: Node, args: list[Value], keywords: Keywords) -> Value:
    if library_call(function) == "functools.partial" and function[2]:
        target, *given = map(interpreter.from_term, function[2])
        return interpreter.call(
            target, [*given, *args], {name: interpreter.from_term(value) for _, name, value in function[3]} | keywords
        )
    if (understood := library.interpret(interpreter, function, args, keywords)) is not None:
        return understood
    function, args, keywords = _respelled(interpreter, function, args, keywords)
    is_pure = _is_pure(function)
    for each in () if is_pure else (*args, *keywords.values()):
        if isinstance(each, Pending):  # other code decides how far it runs, and what becomes of its exceptions
            with interpreter.trace.under(DEFERRED):
                interpreter.to_term(each)
    terms = [interpreter.to_term(each) for each in args]
    named = {name: interpreter.to_term(value) for name, value in keywords.items()}
    named = {name: value for name, value in named.items() if (last_name(function), name, value) not in _DEFAULTS}
    given = [*args, *keywords.values()]
    if not any(map(storage.is_shared, given)) and (folded := folding.pure_call(function, terms, named)):
        interpreter.weigh(folded)
        if isinstance(value := interpreter.from_term(folded), Cell):
            value.is_iterator = makes_iterator(function)
        return value
    if spelled := (not named and files.path_term(function, terms)) or files.opened(
        interpreter.trace, function, terms, named
    ):
        return spelled
    function, named = files.as_method_of_path(interpreter.trace, function, named)
    if function[0] == "ext" and function[1].startswith("unittest.mock."):
        patching.set_spec_aside(interpreter, named)
    must_succeed = function == ("ext", "subprocess.run") and named.get("check") == TRUE and named.pop("check")
    if (terms or named) and not interpreter.shallow and (callee := _production_callee(interpreter, function)):
        interpreter.naming.arguments(callee, function[0] == "attr", terms, named)
    if is_pure:
        term = call(function, *terms, **named)
    else:
        term = call(condense(function), *map(condense, terms), **{k: condense(value) for k, value in named.items()})
    if function[0] == "ext":
        interpreter.trace.library_calls.append(term)
    if is_pure:
        capture.note_output(interpreter, function, terms)
        return term
    for each in given:
        if isinstance(each, Cell):
            each.shared = True
    interpreter.trace.step(term)
    if must_succeed:
        interpreter.trace.check(("compare", "==", ("attr", term, "returncode"), ("int", 0)))
    return term


def _respelled(
    interpreter: "Interpreter", function: Node, args: list[Value], keywords: Keywords
) -> tuple[Node, list[Value], Keywords]:
    """One spelling for the library calls that tests write in two."""
    if len(args) == 1 and function[0] == "ext" and function[1] in files.AS_METHODS:
        return ("attr", files.as_path(interpreter.to_term(args[0])), files.AS_METHODS[function[1]]), [], keywords
    name = _NEXT_PARAMETER.get((last_name(function), len(args))) if function[0] != "ref" else None
    if name and name in keywords and not _production_callee(interpreter, function):
        return function, [*args, keywords[name]], {key: value for key, value in keywords.items() if key != name}
    return function, args, keywords


def _production_callee(interpreter: "Interpreter", function: Node) -> Symbol | None:
    """The function or class that a term names, or the method of an object whose class is plain."""
    if function[0] == "ref":
        return Symbol(*function[1:])
    owner = expand(function[1]) if function[0] == "attr" else function
    if function[0] == "attr" and owner[0] == "call" and owner[1][0] == "ref":
        return interpreter.naming.method(Symbol(*owner[1][1:]), function[2])
    return None


def _is_pure(function: Node) -> bool:
    if library_call(function) == "collections.namedtuple" or function == ("ext", "collections.namedtuple"):
        return True
    start = root(function)
    while start[0] == "call" and start is not function:
        start = root(start[1])
    if start[0] != "ext":
        return start[0] in ("str", "fstring", "bytes")
    if function[0] == "ext":
        return start[1] in _PURE or (start[1].startswith(_PURE_LIBRARIES) and not start[1].endswith(_SETTERS))
    return function[-1] != "setLevel" and str(start[1]).startswith(("logging.getLogger", "hypothesis.", "re."))
