"""The tests that are skipped, rather than fail, when a distribution is missing."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.lookups import body_words
from auditor.collect.suite import Suite
from auditor.project.requirements import provides
from auditor.symbolic.session.module_skips import may_skip
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.nodes import Call, FunctionDef, Import, ImportFrom, Try
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Node, Str, Tree

_PROBES = frozenset({"importorskip", "find_spec", "import_module", "__import__"})


def tests_needing(suite: Suite, distribution: str, awaits: bool) -> list[Test]:
    """`awaits` says that it is a plugin which runs `async def` tests."""

    def is_probed_in(code: Tree) -> bool:
        return any(provides(distribution, module) for module in _probed_modules(code))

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


def _probed_modules(code: Tree) -> Iterator[str]:
    """The modules that some code imports in a way that tolerates their absence."""
    for node in _with_helpers(code):
        match node:
            case Call(args=(Str(value=name), *_)) if final_name(node.function) in _PROBES:
                yield name
            case Try() if node.handlers:
                yield from (import_loaded(each) for each in node.body if isinstance(each, (Import, ImportFrom)))


def _with_helpers(code: Tree) -> Iterator[Node]:
    """Its nodes, and those of the plain functions in it. Tests and fixtures are looked at one by one."""
    for node in walk(code):
        yield node
        if isinstance(node, FunctionDef) and not node.decorators and not node.name.startswith("test"):
            yield from walk(body_of(node))
