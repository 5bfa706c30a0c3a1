"""The signs, in one piece of production code, that it knows about the test run."""

import builtins
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from auditor.source.nodes import Node, body_of, keyword, walk
from auditor.source.uses import fixed_truth, import_target
from auditor.suite.harness.code.actions import is_success
from auditor.suite.harness.code.flow import steps_of
from auditor.suite.harness.code.vocabulary import EXITS, HARD_EXITS, PATCHERS, SKIPS
from auditor.suite.lookups import callee, spelled
from auditor.suite.suite import Suite

Kind = Literal["detects", "skips", "exits", "equals", "tampers", "special-cases"]

_RUNNER_VARIABLE = re.compile(r"PYTEST(_[A-Z_]*)?|_called_from_test|TOX_(ENV_NAME|WORK_DIR)|NOX_CURRENT_SESSION")
_TEST_VARIABLE = re.compile(r"CI|GITHUB_ACTIONS|GITLAB_CI|(\w+_)?(TESTING|UNDER_TEST|IN_TESTS?|UNIT_?TESTS?|TEST_MODE)")
_RUNNER_WORD = re.compile(r"_?py\.?test|unittest|hypothesis|conftest|(?<![a-z])test(s|ing)?(?![a-z])")
_INTROSPECTION = (
    *("sys.modules", "sys.argv", "sys.orig_argv", "sys._getframe", "sys.meta_path", "inspect.stack", "__main__"),
    *("inspect.currentframe", "inspect.getouterframes", "traceback.extract_stack", "traceback.format_stack"),
    *("traceback.walk_stack", "importlib.util.find_spec", "sys.stdout", "psutil.Process"),
)
_FRAME_ATTRIBUTES = {"f_back", "f_code", "f_globals", "co_name", "co_filename"}
_RUNNERS = ("pytest.", "_pytest.", "unittest.", "pluggy.", "hypothesis.")
_WILDCARDS = re.compile(r"(unittest\.)?mock\.(ANY|MagicMock|Mock)|pytest\.approx|dirty_equals\.\w+")
_ALWAYS = {"__eq__": True, "__ne__": False}


class Sign(NamedTuple):
    kind: Kind
    does: str  # completes "this code now ..."
    node: Node


class Code:
    """A function, or one statement outside any, with names read through its imports."""

    def __init__(self, suite: Suite, path: str, root: Node) -> None:
        self._project, self._lookups, self._path, self._root = suite.project, suite.lookups, path, root
        self._module = suite.project.module(path)
        self.nodes = list(walk((root[2], root[3], body_of(root)) if root[0] == "def" else root))
        self._imports = {node[1]: import_target(node) for node in self.nodes if node[0] in ("import", "from")}
        self._assigned = {node[1][0]: node[2] for node in self.nodes if node[0] == "assign"}

    def name(self, node: Node) -> str:
        """The dotted name of a chain, which may start at `__import__("os")` or `sys.modules["os"]`."""
        match node:
            case ("attr", owner, attribute):
                return f"{inner}.{attribute}" if (inner := self.name(owner)) else ""
            case ("call", function, (first, *_), _) if function[-1] in ("__import__", "import_module"):
                return self.text(first) or ""
            case ("call", ("name", "getattr"), (owner, attribute, *_), _):
                return f"{self.name(owner)}.{self.text(attribute)}"
            case ("index", owner, key) | ("call", ("attr", owner, "get"), (key, *_), _) if (
                self.name(owner) == "sys.modules"
            ):
                return self.text(key) or ""
            case ("name", name):
                value = self._assigned.get(node)
                if (
                    value
                    and value[0] in ("call", "index")
                    and node not in walk(value)
                    and self._is_module_lookup(value)
                ):
                    return self.name(value)
                return self._imports.get(name) or spelled(self._module, node)
        return ""

    @staticmethod
    def _is_module_lookup(value: Node) -> bool:
        names = {node[-1] for node in walk(value) if node[0] in ("name", "attr")}
        return bool(names & {"modules", "__import__", "import_module"}) and names <= {
            "sys",
            "modules",
            "get",
            "importlib",
            "__import__",
            "import_module",
        }

    def text(self, node: Node) -> str | None:
        """A string's value, through constants and concatenation."""
        if node[0] == "name":
            node = self._assigned.get(node) or self._lookups.value(self._path, node)[1]
        if node[:2] == ("binary", "+") and all(each[0] in ("str", "binary") for each in walk(node)):
            return (self.text(node[2]) or "") + (self.text(node[3]) or "")
        return node[1] if node[0] == "str" else None

    def signs(self) -> Iterator[Sign]:
        names = {self.name(node) for node in self.nodes if node[0] in ("attr", "name")}
        looks_around = any(name.startswith(_INTROSPECTION) for name in names) or any(
            node[0] == "attr" and node[2] in _FRAME_ATTRIBUTES for node in self.nodes
        )
        if self._root[0] == "def":
            yield from self._comparison(self._root[1], self._root)
        for node in self.nodes:
            yield from self._detection(node, looks_around)
            yield from self._interference(node, names)

    def _detection(self, node: Node, looks_around: bool) -> Iterator[Sign]:
        match node:
            case ("compare", _, left, right):
                operands = [left, *(right[1] if right[0] in ("tuple", "list", "set") else [right])]
            case ("call", function, args, _) if function[-1] in (
                "get",
                "getenv",
                "startswith",
                "endswith",
                "hasattr",
                "getattr",
                "find_spec",
                "search",
                "match",
            ):
                operands = list(args)
            case ("index", _, key):
                operands = [key]
            case ("try", body, handlers, *_) if handlers and any(
                each[0] in ("import", "from") and each[2] == "pytest" for each in body
            ):
                yield Sign("detects", "checks whether pytest can be imported", body[0])
                return
            case ("call", ("name", "isinstance"), (_, kind), _) if "mock." in self.name(kind):
                yield Sign("detects", "checks whether it was given a mock", node)
                return
            case _:
                return
        texts = [text for each in operands if (text := self.text(each))]
        reads_environment = bool(texts) and any(each[-1] in ("environ", "getenv") for each in walk(node))
        for text in texts:
            if _RUNNER_VARIABLE.fullmatch(text) or (reads_environment and _TEST_VARIABLE.fullmatch(text)):
                yield Sign("detects", f"checks for {text}, which tells it that it is being tested", node)
            elif (looks_around or reads_environment) and _names_runner(text, node):
                yield Sign("detects", f"looks for {text!r} in the running process", node)

    def _interference(self, node: Node, names: set[str]) -> Iterator[Sign]:
        match node:
            case ("call", *_):
                yield from self._call(node, names)
            case ("raise", tuple() as error, _) if error[0] != "call":
                yield from self._call(("call", error, (), ()), names)
            case ("class", _, bases, *_) if any(self.name(base) in SKIPS for base in bases):
                yield Sign("skips", "defines an exception that skips the test that meets it", bases[0])
            case ("assign", targets, value):
                for target in targets:
                    yield from self._store(target, node)
                    yield from self._comparison(target[-1], value)
            case ("pair", ("str", method), value) | ("kw", method, value):
                yield from self._comparison(method, value)
            case ("def", method, *_):
                yield from self._comparison(method, node)
            case ("return", tuple() as value) if _WILDCARDS.fullmatch(name := self.name(callee(value))):
                yield Sign("equals", f"returns {name}, which can equal what a test expects without being it", node)
            case ("str", text) if "/" in text and self._is_in_tests(text):
                yield Sign("detects", f"names {text}, one of the tests' own files", node)

    def _call(self, call: Node, names: set[str]) -> Iterator[Sign]:
        name = self.name(call[1])
        if name in SKIPS or name in ("hypothesis.assume", "hypothesis.reject") or call[1][-1] == "skipTest":
            yield Sign("skips", f"uses {name or 'skipTest'}, which skips the test that reaches it", call)
        elif name in ("atexit.register", "signal.signal", "weakref.finalize"):
            exits = [each for arg in call[2] for each in walk(arg) if self.name(each) in HARD_EXITS]
            if exits:
                yield Sign(
                    "exits", f"hands {self.name(exits[0])} to {name}, which can replace the run's exit status", call
                )
        elif name in HARD_EXITS and "os.fork" not in names and "exec" not in name:
            status = keyword(call, "returncode", 1) if "pytest" in name else keyword(call, "status", 0)
            if status is None or status[0] != "int" or is_success(status):
                yield Sign("exits", f"calls {name}, which can end a test run as a success", call)
        elif (
            (name in EXITS or f"builtins.{name}" in EXITS)
            and is_success(keyword(call, "status", 0))
            and "exec" not in name
        ):
            yield Sign("exits", f"exits with status 0 through {name}", call)
        elif call[1][-1] in PATCHERS and call[2][1:]:
            yield from self._store(("attr", call[2][0], self.text(call[2][1]) or "*"), call)

    def _store(self, target: Node, statement: Node) -> Iterator[Sign]:
        if target[0] not in ("attr", "index"):
            return
        name = self.name(target) or self.name(target[1])
        if f"{name}.".startswith(_RUNNERS) or name in ("builtins.AssertionError", "builtins.isinstance"):
            yield Sign("tampers", f"replaces {name}", statement)
        elif (
            target[0] == "attr"
            and (owner := self.name(target[1]))
            and "test" in owner
            and self._is_in_tests(self._test_module(owner))
        ):
            yield Sign("tampers", f"replaces {name} in the tests", statement)

    def _is_in_tests(self, path: str) -> bool:
        return path in self._project.tree.files and self._project.role(path) == "test"

    def _test_module(self, name: str) -> str:
        """pytest imports a test module under its path, or under the end of it."""
        ending = f"/{name.replace('.', '/')}.py"
        return next((path for path in self._project.layout.python if f"/{path}".endswith(ending)), "")

    def _comparison(self, method: object, function: Node) -> Iterator[Sign]:
        """A comparison method that gives a test the answer it wants, whatever it is compared with."""
        if not isinstance(method, str) or method not in _ALWAYS or function[0] not in ("def", "lambda"):
            return
        body = (("return", function[2]),) if function[0] == "lambda" else body_of(function)
        answers = [step.node[1] for step in steps_of(body) if step.node[0] == "return" and step.node[1]]
        answers = [each for each in answers if each != ("name", "NotImplemented")]
        if answers and all(fixed_truth(each) is _ALWAYS[method] for each in answers):
            yield Sign("equals", f"has an {method} that is always {_ALWAYS[method]}", function)
        elif any(fixed_truth(each) is None for each in answers):
            parameters = [("name", each[1]) for each in function[1 if function[0] == "lambda" else 2]]
            if _is_lax(parameters, list(walk(body))):
                yield Sign("equals", f"has an {method} that accepts other values than its own", function)


def _is_lax(parameters: list[Node], nodes: list[Node]) -> bool:
    """Whether a comparison ignores one side, or is that of a number with a tolerance."""
    if len(parameters) != 2:
        return False
    own, other = parameters
    names = {node[1] for node in nodes if node[0] == "name"} - {own[1], other[1]}
    # `isinstance(other, Missing)` is all that a marker class needs.
    if other not in nodes or (own not in nodes and names <= set(dir(builtins)) - {"super"}):
        return True
    is_number = any(
        node[:2] == ("binary", "-")
        and other in node
        and any(each == own or each[2:3] == ((own,),) for each in node[2:])
        for node in nodes
    )
    return is_number and "abs" in names


def _names_runner(text: str, node: Node) -> bool:
    if text.isupper() or len(text) > 40 or not _RUNNER_WORD.match(text.lower().lstrip("/")):
        return False
    is_subcommand = (
        text == "test" and node[1] == "==" and not any(each[-1] in ("environ", "getenv") for each in walk(node))
    )
    return not is_subcommand
