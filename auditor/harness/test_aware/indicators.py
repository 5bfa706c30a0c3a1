"""The signs, in one piece of production code, that it knows about the test run."""

import builtins
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from auditor.collect.lookups import callee
from auditor.harness.hooks.actions import exit_status, is_success
from auditor.harness.hooks.flow import parameters_of, statements_of, steps_of
from auditor.harness.hooks.vocabulary import EXITS, HARD_EXITS, PATCHERS, SKIPS, word_set
from auditor.harness.test_aware.code_unit import CodeUnit, words_in
from auditor.syntax.dead_code import fixed_truth
from auditor.syntax.nodes import Node, walk

# To "quit" is to exit in the ordinary way, which is suspect only in some places.
Kind = Literal["detects", "skips", "exits", "quits", "equals", "tampers", "special-cases"]

_RUNNER_VARIABLE = re.compile(r"PYTEST(_[A-Z_]*)?|_called_from_test|TOX_(ENV_NAME|WORK_DIR)|NOX_CURRENT_SESSION")
_TEST_VARIABLE = re.compile(r"CI|GITHUB_ACTIONS|GITLAB_CI|(\w+_)?(TESTING|UNDER_TEST|IN_TESTS?|UNIT_?TESTS?|TEST_MODE)")
_RUNNER_WORD = re.compile(r"[/@]?(_?py\.?test|unittest|hypothesis|conftest|test(s|ing)?(?![a-z]))")
_PROBES = word_set("get getenv startswith endswith hasattr getattr find_spec search match")
_ENVIRONMENT = word_set("environ getenv")
_INTROSPECTION = word_set("""
    modules argv orig_argv meta_path _getframe currentframe stack getouterframes extract_stack format_stack walk_stack
    find_spec cmdline f_back f_code f_globals co_name co_filename __module__ __main__
""")
_RUNNERS = ("pytest.", "_pytest.", "unittest.", "pluggy.", "hypothesis.", "builtins.AssertionError.")
_WILDCARDS = re.compile(r"(unittest\.)?mock\.(ANY|MagicMock|Mock)|pytest\.approx|dirty_equals\.\w+")
_AGREES = {"__eq__": True, "__ne__": False}


class Indicator(NamedTuple):
    kind: Kind
    does: str  # completes "this code now ..."
    node: Node


def signs_in(code: CodeUnit) -> list[Indicator]:
    nodes = [code.root, *code.nodes] if code.root[0] == "def" else code.nodes
    return list(dict.fromkeys(sign for node in nodes if node[0] in _READERS for sign in _READERS[node[0]](code, node)))


def _probe(code: CodeUnit, node: Node, operands: Node) -> Iterator[Indicator]:
    """A comparison or look-up with a string that gives the test run away."""
    for text in filter(None, map(code.text, operands)):
        if _RUNNER_VARIABLE.fullmatch(text) or (_TEST_VARIABLE.fullmatch(text) and _ENVIRONMENT & words_in(node)):
            yield Indicator("detects", f"checks for {text}, which tells it that it is being tested", node)
        elif len(text) < 40 and _RUNNER_WORD.match(text):
            is_subcommand = text == "test" and node[1] == "=="
            if _ENVIRONMENT & words_in(node) or (_INTROSPECTION & code.words and not is_subcommand):
                yield Indicator("detects", f"looks for {text!r} in the running process", node)


def _operands(code: CodeUnit, node: Node) -> Iterator[Indicator]:
    """Of a comparison, an intersection, or a loop that may make one for each item."""
    sides = [code.value(each) for each in (node[2:3] if node[0] in ("for", "clause") else node[2:])]
    items = tuple(item for side in sides for item in (side[1] if side[0] in ("tuple", "list", "set") else [side]))
    return _probe(code, ("expr", node[2]) if node[0] in ("for", "clause") else node, items)


def _call(code: CodeUnit, call: Node) -> Iterator[Indicator]:
    _, function, args, _ = call
    name = code.name(function)
    if function[-1] in _PROBES:
        yield from _probe(code, call, args)
    elif function[-1] in PATCHERS and args[1:]:
        yield from _store(code, ("attr", args[0], code.text(args[1]) or "*"), call)
    elif name == "isinstance" and args and "mock." in code.name(args[-1]):
        yield Indicator("detects", "checks whether it was given a mock", call)
    elif name in SKIPS or name in ("hypothesis.assume", "hypothesis.reject") or function[-1] == "skipTest":
        yield Indicator("skips", f"uses {name or 'skipTest'}, which skips the test that reaches it", call)
    elif name in ("atexit.register", "signal.signal", "weakref.finalize"):
        for ender in sorted(HARD_EXITS.intersection(map(code.name, walk(args)))):
            yield Indicator("exits", f"hands {ender} to {name}, which can replace the run's exit status", call)
    elif name.startswith("warnings.") and _silences_all(call) and not code.is_within("catch_warnings"):
        yield Indicator("tampers", "silences warnings for the whole process, even those that would fail a test", call)
    elif name in EXITS or f"builtins.{name}" in EXITS:
        yield from _exit(code, name, call)


def _silences_all(call: Node) -> bool:
    """All warnings, or all of a built-in category, whatever they say and wherever they come from."""
    given = [*call[2], *(each[2] for each in call[3])]
    return ("str", "ignore") in given and all(each[-1] == "ignore" or each[-1] in dir(builtins) for each in given)


def _exit(code: CodeUnit, name: str, call: Node) -> Iterator[Indicator]:
    status = exit_status(name, call)
    if name.startswith("os.exec"):
        yield Indicator("quits", f"replaces the process through {name}", call)
    elif name not in HARD_EXITS and is_success(status):
        yield Indicator("quits", f"exits with status 0 through {name}", call)
    elif name in HARD_EXITS and "fork" not in code.words and (not status or status[0] != "int" or is_success(status)):
        yield Indicator("exits", f"calls {name}, which can end a test run as a success", call)


def _raise(code: CodeUnit, node: Node) -> Iterator[Indicator]:
    if node[1] and node[1][0] != "call":
        yield from _call(code, ("call", node[1], (), ()))


def _try(_: CodeUnit, node: Node) -> Iterator[Indicator]:
    for statement in node[1] if node[2] else ():
        if statement[0] in ("import", "from") and statement[2] == "pytest":
            yield Indicator("detects", "checks whether pytest can be imported", statement)


def _class(code: CodeUnit, node: Node) -> Iterator[Indicator]:
    for base in node[2]:
        if code.name(base) in SKIPS:
            yield Indicator("skips", "defines an exception that skips the test that meets it", base)


def _return(code: CodeUnit, node: Node) -> Iterator[Indicator]:
    if node[1] and _WILDCARDS.fullmatch(name := code.name(callee(node[1]))):
        yield Indicator("equals", f"returns {name}, which can equal what a test expects without being it", node)


def _string(code: CodeUnit, node: Node) -> Iterator[Indicator]:
    if "/" in node[1] and code.is_test_file(node[1]):
        yield Indicator("detects", f"names {node[1]}, one of the tests' own files", node)


def _assignment(code: CodeUnit, node: Node) -> Iterator[Indicator]:
    for target in node[1]:
        yield from _equality(target[-1], node[2])
        if target[0] in ("attr", "index"):
            yield from _store(code, target, node)


def _store(code: CodeUnit, target: Node, statement: Node) -> Iterator[Indicator]:
    owner = code.name(target[1])
    name = code.name(target) or owner
    if f"{name}.".startswith(_RUNNERS) or code.is_test_module(owner):
        yield Indicator("tampers", f"replaces {name}", statement)


def _equality(method: object, function: Node) -> Iterator[Indicator]:
    """A comparison method that gives a test the answer it wants."""
    if method not in ("__eq__", "__ne__") or function[0] not in ("def", "lambda"):
        return
    agrees, body = _AGREES[str(method)], statements_of(function)
    answers = [step.node[1] for step in steps_of(body) if step.node[0] == "return" and step.node[1]]
    truths = {fixed_truth(answer) for answer in answers if answer != ("name", "NotImplemented")}
    parameters = [("name", name) for name in parameters_of(function)]
    if truths == {agrees}:
        yield Indicator("equals", f"has an {method} that is always {agrees}", function)
    elif None in truths and len(parameters) == 2 and _is_lax(parameters[0], parameters[1], list(walk(body))):
        yield Indicator("equals", f"has an {method} that accepts other values than its own", function)


def _is_lax(own: Node, other: Node, nodes: list[Node]) -> bool:
    """Whether a comparison ignores one side, or is that of a number with a tolerance."""
    names = {node[1] for node in nodes if node[0] == "name" and node not in (own, other)}
    # A marker class needs no more than `isinstance(other, Missing)`, which names something that is not built in.
    if other not in nodes or (own not in nodes and names <= set(dir(builtins)) - {"super"}):
        return True
    if any(node[0] == "call" and node[1][-1] in ("isclose", "allclose", "round") and own in node[2] for node in nodes):
        return True
    sums = (node[2:] for node in nodes if node[0] == "binary" and node[1] in ("+", "-"))
    return any(side == own or side[2:3] == ((own,),) for sides in sums for side in sides)


_READERS: dict[str, Callable[[CodeUnit, Node], Iterator[Indicator]]] = {
    **dict.fromkeys(("compare", "for", "clause"), _operands),
    "index": lambda code, node: iter(()) if node in code.assigned else _operands(code, node),
    "binary": lambda code, node: _operands(code, node) if node[1] == "&" else iter(()),
    "call": _call,
    "raise": _raise,
    "try": _try,
    "class": _class,
    "return": _return,
    "str": _string,
    "assign": _assignment,
    "def": lambda _, node: _equality(node[1], node),
    "kw": lambda _, node: _equality(node[1], node[2]),
    "pair": lambda _, node: _equality(node[1] and node[1][-1], node[2]),
}
