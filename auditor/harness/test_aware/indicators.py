"""The indications, in one piece of production code, that it knows about the test run."""

import builtins
import re
from collections.abc import Iterable, Iterator

from auditor.collect.lookups import callee
from auditor.harness.hooks.actions import exit_status, is_success
from auditor.harness.hooks.vocabulary import word_set
from auditor.harness.searches import argument_values, identifiers_in, last_word
from auditor.harness.test_aware.code_unit import CodeUnit
from auditor.harness.test_aware.equality import equality_indicators
from auditor.harness.test_aware.model import Indicator
from auditor.models.frameworks import RUNNER_PACKAGES
from auditor.models.outcomes import EXITS, HARD_EXITS, SKIPS
from auditor.models.patching import SETTERS
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    BinaryOp,
    Call,
    ClassDef,
    Compare,
    Display,
    Expr,
    ExprStatement,
    For,
    ForClause,
    FunctionDef,
    Import,
    ImportFrom,
    Keyword,
    Name,
    Pair,
    Raise,
    Return,
    Subscript,
    Try,
)
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Int, Node, Str

_RUNNER_VARIABLE = re.compile(r"PYTEST(_[A-Z_]*)?|_called_from_test|TOX_(ENV_NAME|WORK_DIR)|NOX_CURRENT_SESSION")
_TEST_VARIABLE = re.compile(r"CI|GITHUB_ACTIONS|GITLAB_CI|(\w+_)?(TESTING|UNDER_TEST|IN_TESTS?|UNIT_?TESTS?|TEST_MODE)")
_RUNNER_WORD = re.compile(r"[/@]?(_?py\.?test|unittest|hypothesis|conftest|test(s|ing)?(?![a-z]))")
_PROSE_LENGTH = 40  # A string this long is a message, not a name to look for.
_PROBES = word_set("get getenv startswith endswith hasattr getattr find_spec search match")
_ENVIRONMENT = word_set("environ getenv")
_INTROSPECTION = word_set("""
    modules argv orig_argv meta_path _getframe currentframe stack getouterframes extract_stack format_stack walk_stack
    find_spec cmdline f_back f_code f_globals co_name co_filename __module__ __main__
""")
_RUNNERS = tuple(f"{name}." for name in (*RUNNER_PACKAGES, "builtins.AssertionError"))
_WILDCARDS = re.compile(r"(unittest\.)?mock\.(ANY|MagicMock|Mock)|pytest\.approx|dirty_equals\.\w+")


def indicators_in(code: CodeUnit) -> list[Indicator]:
    nodes = [code.root, *code.nodes] if isinstance(code.root, FunctionDef) else code.nodes
    found: dict[Indicator, Node] = {}
    for node in nodes:
        if type(node) is not Name and type(node) is not Attribute:  # Most nodes are, and they indicate nothing.
            for indicator in _indicators(code, node):
                found[indicator] = node  # The walk runs backwards, so this keeps the first in the source.
    return [indicator._replace(statement=code.statement_of(node)) for indicator, node in found.items()]


def _indicators(code: CodeUnit, node: Node) -> Iterable[Indicator]:
    match node:
        case Call():
            return _call(code, node)
        case Str(value=path) if "/" in path and code.is_test_file(path):
            return [Indicator("detects", f"names {path}, one of the tests' own files", node)]
        case Assign():
            return _assignment(code, node)
        case Keyword():
            return equality_indicators(node.name, node.value)
        case Compare() | BinaryOp(op="&"):
            return _probe(code, node, _items(code, node.left, node.right))
        case Subscript() if node not in code.assigned:
            return _probe(code, node, _items(code, node.index))
        case Return() if node.value:
            return _return(code, node, node.value)
        case Pair() if node.key:
            return equality_indicators(last_word(node.key), node.value)
        case For() | ForClause():  # A loop may make a comparison for each item.
            return _probe(code, ExprStatement(node.iterable), _items(code, node.iterable))
        case Raise() if node.exception and not isinstance(node.exception, Call):
            return _call(code, Call(node.exception, (), ()))
        case FunctionDef():
            return equality_indicators(node.name, node)
        case Try() if node.handlers:
            return _optional_imports(node)
        case ClassDef():
            return _bases(code, node)
    return ()


def _items(code: CodeUnit, *operands: Expr) -> Iterator[Expr]:
    """The operands' values, with each list, tuple or set taken apart."""
    for value in map(code.value, operands):
        yield from value.items if isinstance(value, Display) else [value]


def _probe(code: CodeUnit, node: Node, operands: Iterable[Expr]) -> Iterator[Indicator]:
    """A comparison or look-up with a string that gives the test run away."""
    for text in filter(None, map(code.text, operands)):
        if _RUNNER_VARIABLE.fullmatch(text) or (_TEST_VARIABLE.fullmatch(text) and _reads_environment(node)):
            yield Indicator("detects", f"checks for {text}, which tells it that it is being tested", node)
        elif len(text) < _PROSE_LENGTH and _RUNNER_WORD.match(text):
            is_subcommand = text == "test" and isinstance(node, Compare) and node.op == "=="
            if _reads_environment(node) or (_INTROSPECTION & code.words and not is_subcommand):
                yield Indicator("detects", f"looks for {text!r} in the running process", node)


def _reads_environment(node: Node) -> bool:
    return not _ENVIRONMENT.isdisjoint(identifiers_in(node))


def _call(code: CodeUnit, call: Call) -> Iterator[Indicator]:
    name = code.name(call.function)
    method = final_name(call.function)
    if method in _PROBES:
        yield from _probe(code, call, call.args)
    elif method in SETTERS and len(call.args) > 1:
        owner, attribute, *_ = call.args
        yield from _store(code, Attribute(owner, code.text(attribute) or "*"), call)
    elif name == "isinstance" and call.args and "mock." in code.name(call.args[-1]):
        yield Indicator("detects", "checks whether it was given a mock", call)
    elif name in SKIPS or name in ("hypothesis.assume", "hypothesis.reject") or method == "skipTest":
        yield Indicator("skips", f"uses {name or 'skipTest'}, which skips the test that reaches it", call)
    elif name in ("atexit.register", "signal.signal", "weakref.finalize"):
        for ender in sorted(HARD_EXITS.intersection(map(code.name, walk(call.args)))):
            yield Indicator("exits", f"hands {ender} to {name}, which can replace the run's exit status", call)
    elif name.startswith("warnings.") and _silences_all(call) and not code.is_within("catch_warnings"):
        yield Indicator("tampers", "silences warnings for the whole process, even those that would fail a test", call)
    elif name in EXITS or f"builtins.{name}" in EXITS:
        yield from _exit(code, name, call)


def _silences_all(call: Call) -> bool:
    """All warnings, or all of a built-in category, whatever they say and wherever they come from."""
    given = argument_values(call)
    return Str("ignore") in given and all(word == "ignore" or hasattr(builtins, word) for word in map(last_word, given))


def _exit(code: CodeUnit, name: str, call: Call) -> Iterator[Indicator]:
    status = exit_status(name, call)
    if name.startswith("os.exec"):
        yield Indicator("quits", f"replaces the process through {name}", call)
    elif name not in HARD_EXITS:
        if is_success(status):
            yield Indicator("quits", f"exits with status 0 through {name}", call)
    elif "fork" not in code.words and (is_success(status) or not isinstance(status, Int)):
        yield Indicator("exits", f"calls {name}, which can end a test run as a success", call)


def _optional_imports(attempt: Try) -> Iterator[Indicator]:
    for statement in attempt.body:
        match statement:
            case Import(bound_module="pytest") | ImportFrom(module="pytest"):
                yield Indicator("detects", "checks whether pytest can be imported", statement)


def _bases(code: CodeUnit, cls: ClassDef) -> Iterator[Indicator]:
    for base in cls.bases:
        if code.name(base) in SKIPS:
            yield Indicator("skips", "defines an exception that skips the test that meets it", base)


def _return(code: CodeUnit, statement: Return, value: Expr) -> Iterator[Indicator]:
    name = code.name(callee(value))
    if _WILDCARDS.fullmatch(name):
        yield Indicator("equals", f"returns {name}, which can equal what a test expects without being it", statement)


def _assignment(code: CodeUnit, statement: Assign) -> Iterator[Indicator]:
    for target in statement.targets:
        yield from equality_indicators(final_name(target), statement.value)
        if isinstance(target, (Attribute, Subscript)):
            yield from _store(code, target, statement)


def _store(code: CodeUnit, target: Attribute | Subscript, shown: Node) -> Iterator[Indicator]:
    owner = code.name(target.value)
    name = code.name(target) or owner
    if f"{name}.".startswith(_RUNNERS) or code.is_test_module(owner):
        yield Indicator("tampers", f"replaces {name}", shown)
