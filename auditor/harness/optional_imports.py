"""The tests that are skipped, rather than fail, when a distribution is missing."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.lookups import body_words
from auditor.collect.suite import Suite
from auditor.models.frameworks import TEST_LIBRARIES
from auditor.symbolic.session.module_skips import may_skip
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Call, FunctionDef, Import, ImportFrom, Try
from auditor.syntax.queries import body_of, final_name, walk
from auditor.syntax.tree import Node, Str, Tree
from auditor.syntax.words import words_in

_PROBES = frozenset({"importorskip", "find_spec", "import_module", "__import__"})
_PROBING_WORDS = (*_PROBES, "which", "import")
_MAY_PROBE = re.compile("|".join([*_PROBES, r"which\(", "try:"]).encode())


class Probe(NamedTuple):
    """A module or program that some code looks for, and can do without."""

    name: str
    is_program: bool = False
    lowest_version: str = ""


class OptionalNeeds:
    """What each test can do without, worked out once however many distributions are asked about."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._of_file = cache(self._find_in_file)
        self._of_module = cache(self._find_in_module)
        self._of_definition = cache(self._find_in_definition)

    def tests_needing(self, is_provided: Callable[[Probe], bool], awaits: bool) -> list[Test]:
        """`is_provided` says what the distribution holds, and `awaits` that it runs `async def` tests."""
        provided = {probe for probe in self.probes if is_provided(probe)}
        if not provided and not awaits:
            return []
        project = self._suite.project
        packages = {probe.name.partition(".")[0] for probe in provided}
        probing = project.files_spelling(packages, self._test_code)
        is_narrowed = not awaits and probing <= project.roles.named_aside
        paths = self._suite.files_resting_on(probing) if is_narrowed else self._suite.test_files
        tests = (test for path in paths for test in self._suite.tests_in(path))
        return [test for test in tests if provided & self._of_test(test) or (awaits and test.needs_awaiting)]

    @cached_property
    def probes(self) -> set[Probe]:
        """All that any test code may probe for. Only the definitions that could do so are parsed."""
        project, found = self._suite.project, set[Probe]()
        for path in sorted(project.files_matching(_MAY_PROBE, self._test_code)):
            module = project.skimmed(path)
            found |= self._outside_repository(tuple(statement for statement, _ in module.other_statements()))
            for definition in module.definitions_spelling(_PROBING_WORDS):
                if definition.kind == "function" and not words_in(definition.heading).isdisjoint(_PROBING_WORDS):
                    found |= self._outside_repository((definition.heading, definition.body))
                elif definition.kind == "class" and definition.members:
                    own = (statement for statement, _ in definition.members.other_statements())
                    found |= self._outside_repository((*definition.decorators, *own))
        return found

    @cached_property
    def _test_code(self) -> set[str]:
        """Production code may hold fixtures and base classes too."""
        project = self._suite.project
        return project.roles.named_aside | project.files_spelling(TEST_LIBRARIES)

    def _of_test(self, test: Test) -> set[Probe]:
        shared = self._of_file(test.path) if test.path.endswith(".py") else set()
        code = (test.definition, *(fixture.definition for fixture in self._suite.fixtures_of(test)))
        return shared.union(*map(self._of_definition, filter(None, code)))

    def _find_in_file(self, path: str) -> set[Probe]:
        """What a file, or the code that it rests on, probes for outside a test, if it can skip at all."""
        paths = (path, *self._suite.support_files(path))
        modules = map(self._suite.project.module, paths)
        if not any(may_skip(frozenset(module.words)) or "collect_ignore" in module.words for module in modules):
            return set()
        return {probe for each in paths for probe in self._of_module(each)}

    def _find_in_module(self, path: str) -> set[Probe]:
        return self._outside_repository(self._suite.project.module(path).body)

    def _find_in_definition(self, definition: Definition) -> set[Probe]:
        return self._outside_repository(definition.body) if may_skip(body_words(definition)) else set()

    def _outside_repository(self, code: Tree) -> set[Probe]:
        return {each for each in _probes(code) if not self._suite.lookups.module_path("conftest.py", each.name)}


def _probes(code: Tree) -> Iterator[Probe]:
    for node in _with_helpers(code):
        match node:
            case Call(args=(Str(value=name), *_)) if final_name(node.function) in _PROBES:
                yield Probe(name, lowest_version=_lowest_version(node))
            case Call(args=(Str(value=name), *_)) if final_name(node.function) == "which":
                yield Probe(name, is_program=True)
            case Try() if node.handlers:
                names = [import_loaded(each) for each in node.body if isinstance(each, (Import, ImportFrom))]
                yield from (Probe(name) for name in names if not name.startswith("."))


def _lowest_version(call: Call) -> str:
    """The `minversion` of an `importorskip`."""
    given = [*call.args[1:2], *(each.value for each in call.keywords if each.name == "minversion")]
    is_its = final_name(call.function) == "importorskip"
    return next((each.value for each in given if is_its and isinstance(each, Str)), "")


def _with_helpers(code: Tree) -> Iterator[Node]:
    """Its nodes, and those of the plain functions in it. Tests and fixtures are looked at one by one."""
    for node in walk(code):
        yield node
        if isinstance(node, FunctionDef) and not node.decorators and not node.name.startswith("test"):
            yield from walk(body_of(node))
