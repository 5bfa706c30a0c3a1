"""Which files unittest, Django's runner and doctest would look in."""

from collections.abc import Iterator
from functools import cached_property

from auditor.collect.search import Search, matches
from auditor.collect.settings import DEFAULTS, Settings, join
from auditor.git.tree import Tree
from auditor.project.layout import file_name, folder_of
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import Call, ClassDef, Import, ImportFrom
from auditor.syntax.queries import dotted, final_name, walk
from auditor.syntax.store import SyntaxStore
from auditor.syntax.tree import Str

LOAD_TESTS = "load_tests"


def search_of(tree: Tree, store: SyntaxStore, settings: Settings) -> Search:
    kind = Search if settings.runner == "pytest" else Discovery
    return kind(tree, store, settings)


class Discovery(Search):
    """Unlike pytest's walk, it depends on what some modules hold. `still_applies` tells when an edit matters."""

    def holds_tests(self, path: str) -> bool:
        if self.settings.runner == "doctest" or not self._is_loaded(path):
            return False
        if self.settings.runner == "script":
            return "main" in self._module(path).words
        # `test*.py` also matches shipped modules, such as `testing.py`.
        return matches(path, DEFAULTS["python_files"]) or has_test_cases(path, self._module(path))

    def holds_doctests(self, path: str) -> bool:
        if self.settings.runner == "doctest":
            return path in self.starts
        return path in self._loaded_doctests

    def files(self) -> list[str]:
        return sorted({*super().files(), *self._loaded_doctests})

    def why_passed_over(self, path: str) -> str | None:
        if self.holds_doctests(path):
            return None
        if self.holds_tests(path):
            return None if path in self.starts else self.why_not_entered(folder_of(path))
        if self.settings.runner == "script":
            return "nothing calls unittest.main() for its file"
        return f"its file's name does not match {' '.join(self.settings.get('python_files'))}"

    def why_pruned(self, folder: str) -> str | None:
        if f"{folder}/__init__.py" in self._tree.files:
            return None
        return f"{folder}/ has no __init__.py, so unittest doesn't search it"

    def conftests(self, path: str) -> list[str]:
        return []

    def still_applies(self, after: Tree, path: str) -> bool:
        if path not in self._tree.files or not self._is_loaded(path):
            return True
        edited = Discovery(after, self._store, self.settings)
        loads_more = LOAD_TESTS in self._module(path).bindings or LOAD_TESTS in edited._module(path).bindings
        if loads_more and set(self._doctests_loaded_by(path)) != set(edited._doctests_loaded_by(path)):
            return False
        return self.holds_tests(path) == edited.holds_tests(path)

    def _is_loaded(self, path: str) -> bool:
        if not path.endswith(".py") or path not in self._tree.files:
            return False
        is_test_package = path.endswith("/__init__.py") and file_name(folder_of(path)).startswith("test")
        return path in self.starts or is_test_package or matches(path, self.settings.get("python_files"))

    def _module(self, path: str) -> Module:
        return self._store.module(self._tree.files[path])

    @cached_property
    def _loaded_doctests(self) -> frozenset[str]:
        """The files that `load_tests` functions hand to doctest."""
        loaded = [path for path in self.candidates() if self._is_loaded(path)]
        reached = [path for path in loaded if path in self.starts or not self.why_not_entered(folder_of(path))]
        self._store.load(self._tree.files[path] for path in reached)
        return frozenset(file for path in reached for file in self._doctests_loaded_by(path))

    def _doctests_loaded_by(self, path: str) -> Iterator[str]:
        module = self._module(path)
        for node in walk(tuple(each.body for each in module.live(LOAD_TESTS))):
            if isinstance(node, Call) and final_name(node.function) == "DocFileSuite":
                named = [join(folder_of(path), each.value) for each in node.args if isinstance(each, Str)]
                yield from filter(self._tree.files.__contains__, named)
            elif isinstance(node, Call) and final_name(node.function) == "DocTestSuite":
                stem = _module_named_by(node, module).strip(".").replace(".", "/")
                found = self._tree.ending_with(f"{stem}.py") + self._tree.ending_with(f"{stem}/__init__.py")
                yield from sorted(found, key=len)[:1]


def _module_named_by(suite_call: Call, module: Module) -> str:
    """The dotted name of the first argument, which is a string or an imported module. Empty if it is neither."""
    for argument in suite_call.args[:1]:
        if isinstance(argument, Str):
            return argument.value
        first, *rest = dotted(argument) or ("",)
        for definition in module.live(first):
            match definition.node:
                case Import(bound_module=name):
                    return ".".join((name, *rest))
                case ImportFrom(module=package, name=name):
                    return ".".join((package, name, *rest))
    return ""


def has_test_cases(path: str, module: Module) -> bool:
    if file_name(path) == "tests.py" and any(word.endswith("TestCase") for word in module.words):
        return True
    return any(map(_is_test_class, module.ordered))


def _is_test_class(definition: Definition) -> bool:
    if not isinstance(definition.node, ClassDef) or not definition.node.bases or definition.members is None:
        return False
    is_named_so = any("Test" in final_name(base) for base in definition.node.bases) or "Test" in definition.name
    return is_named_so and any(name.startswith("test") for name in definition.members.bindings)
