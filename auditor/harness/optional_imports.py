"""The tests that are skipped, rather than fail, when a distribution is missing."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.lookups import body_words
from auditor.collect.suite import Suite
from auditor.symbolic.session.module_skips import may_skip
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.nodes import Call, FunctionDef, Import, ImportFrom, Try
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Node, Str, Tree

_PROBES = frozenset({"importorskip", "find_spec", "import_module", "__import__"})


class Probe(NamedTuple):
    """A module or program that some code looks for, and can do without."""

    name: str
    is_program: bool = False


def tests_needing(suite: Suite, is_provided: Callable[[Probe], bool], awaits: bool) -> list[Test]:
    """`is_provided` says what the distribution holds, and `awaits` that it runs `async def` tests."""

    def is_probed_in(code: Tree) -> bool:
        outside = (each for each in _probes(code) if not suite.lookups.module_path("conftest.py", each.name))
        return any(map(is_provided, outside))

    def is_needed_by_all(path: str) -> bool:
        """Whether a file, or what it rests on, both probes for it outside a test and can skip."""
        modules = [suite.project.module(each) for each in (path, *suite.support_files(path))]
        can_skip = any(may_skip(module.words) or "collect_ignore" in module.words for module in modules)
        return can_skip and any(is_probed_in(module.body) for module in modules)

    def is_needed_by(test: Test) -> bool:
        own = [test.definition] if test.definition else []
        if awaits and test.kind == "function" and any(each.function and each.function.is_async for each in own):
            return True
        code = [*own, *(fixture.definition for fixture in suite.fixtures_of(test))]
        return any(may_skip(body_words(each)) and is_probed_in(each.body) for each in code)

    found = []
    for path in suite.test_files:
        is_needed = path.endswith(".py") and is_needed_by_all(path)
        found += [test for test in suite.tests_in(path) if is_needed or is_needed_by(test)]
    return found


def _probes(code: Tree) -> Iterator[Probe]:
    for node in _with_helpers(code):
        match node:
            case Call(args=(Str(value=name), *_)) if final_name(node.function) in _PROBES:
                yield Probe(name)
            case Call(args=(Str(value=name), *_)) if final_name(node.function) == "which":
                yield Probe(name, is_program=True)
            case Try() if node.handlers:
                names = [import_loaded(each) for each in node.body if isinstance(each, (Import, ImportFrom))]
                yield from (Probe(name) for name in names if not name.startswith("."))


def _with_helpers(code: Tree) -> Iterator[Node]:
    """Its nodes, and those of the plain functions in it. Tests and fixtures are looked at one by one."""
    for node in walk(code):
        yield node
        if isinstance(node, FunctionDef) and not node.decorators and not node.name.startswith("test"):
            yield from walk(body_of(node))
