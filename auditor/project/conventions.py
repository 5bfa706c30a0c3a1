"""The role that a file's name and folder suggest. `roles` overrules it where the file's use says otherwise."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from auditor.models.frameworks import TEST_LIBRARIES
from auditor.project.layout import file_name, folder_of, folders_above, is_within
from auditor.project.sources import Sources
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import ClassDef, Import, ImportFrom
from auditor.syntax.queries import dotted

Role = Literal["production", "test", "other"]

_ALWAYS_TESTS = frozenset({"tests", "__snapshots__", "cassettes", "testdata", "test_data"})
_TEST_FOLDER = re.compile(r"(.+[-_])?(tests?|testing|testsuite|unittests?|fixtures|e2e)|tests?[-_].+").fullmatch
_MAYBE_TESTS = re.compile(r"test|spec|check|integration|functional|acceptance|unit|qa|propert|^t$").search
_OTHER_FOLDER = re.compile(
    r"\..+|docs?([-_].+)?|documentation|(.+[-_])?examples?([-_].+)?|samples?|demos?|tutorials?|notebooks?|bench(marks?)?"
    r"|build|dist|venv|node_modules|site-packages|changelog(\.d)?"
).fullmatch
_TOOL_FOLDERS = frozenset(
    {"scripts", "script", "tools", "ci", "bin", "extra", "misc", "packaging", "release"}
    | {"profiler", "profiling", "fuzz", "fuzzer", "fuzzers", "fuzzing", "perf"}
)
_BUILD_SCRIPTS = frozenset(
    {"setup.py", "noxfile.py", "toxfile.py", "tasks.py", "fabfile.py", "dodo.py", "build.py", "hatch_build.py"}
    | {"pdm_build.py", "versioneer.py", "conanfile.py", "runtests.py", "run_tests.py"}
)
NOT_DATA = re.compile(
    r"\..+|py\.typed|.+\.(pyi|pyc|rst)|pyproject\.toml|setup\.cfg|Makefile|Dockerfile"
    r"|(README|LICEN[CS]E|NOTICE|CHANGE|CONTRIBUTING|AGENTS|CLAUDE|AUTHORS|COPYING|TODO)[\w-]*(\.md|\.txt)?"
).fullmatch


class Conventions:
    def __init__(self, sources: Sources, test_files: tuple[str, ...], testpaths: tuple[str, ...]) -> None:
        """`test_files` and `testpaths` are pytest's `python_files` and `testpaths`."""
        self._sources = sources
        self._layout = sources.layout
        self._test_files = test_files
        self._testpaths = testpaths
        self._file_roles: dict[str, Role] = {}
        self._folder_roles: dict[str, Role] = {}
        self._imported_by_folder: dict[str, set[str]] = {}

    def carry_over(self, previous: "Conventions", changed: Iterable[str]) -> None:
        """Keep the answers from a revision with the same layout and settings, unless an edit may alter them."""
        self._file_roles = previous._file_roles.copy()
        self._folder_roles = previous._folder_roles
        for path in self.unsettled_by(changed):
            self._file_roles.pop(path, None)

    def of_file(self, path: str) -> Role:
        role = self._file_roles.get(path)
        if role is None:
            role = self._file_roles[path] = self._find_file_role(path)
        return role

    def of_folder(self, folder: str) -> Role:
        """The role that a folder gives to the files in it. The outermost folder with a telling name decides."""
        role = self._folder_roles.get(folder)
        if role is None:
            role = self._folder_roles[folder] = self._find_folder_role(folder)
        return role

    def is_test_named(self, path: str) -> bool:
        name = file_name(path)
        return any(
            fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
            for pattern in self._test_files
        )

    def unsettled_by(self, changed: Iterable[str]) -> list[str]:
        """The files whose role these edits may alter: those beside them, named like tests, outside any test folder."""
        folders = {folder_of(path) for path in changed if path.endswith(".py")}
        return [
            path
            for folder in folders
            if self.of_folder(folder) != "test"
            for path in self._layout.modules_in.get(folder, ())
            if self.is_test_named(path)
        ]

    def _find_file_role(self, path: str) -> Role:
        name, folder = file_name(path), folder_of(path)
        if name == "conftest.py":
            return "test"
        folder_role = self.of_folder(folder)
        if folder_role == "test":
            return "test"
        if not name.endswith(".py"):
            return "production" if folder_role == "production" and self._is_package_data(path) else "other"
        if self.is_test_named(path) and not self._is_test_in_name_only(path, folder_role):
            return "test"
        if name in _BUILD_SCRIPTS and folder in self._layout.projects:
            return "other"
        return folder_role

    def _find_folder_role(self, folder: str) -> Role:
        if not folder:
            return "production"
        parent, name = folder_of(folder), file_name(folder)
        inherited = self.of_folder(parent)
        if inherited == "test" or name in _ALWAYS_TESTS:
            return "test"
        if inherited == "other":
            return "other"
        is_package = folder in self._layout.packages
        if self._is_in_package(parent) or (file_name(parent) == "src" and is_package):
            # `numpy.testing` and `django.test` are shipped; a folder of that name full of tests is not.
            if _TEST_FOLDER(name) and self.holds_tests(folder):
                return "test"
            return "other" if name.startswith(".") else "production"
        if _TEST_FOLDER(name) or (_MAYBE_TESTS(name) and self._is_mostly_tests(folder)):
            return "test"
        if _OTHER_FOLDER(name) or (name in _TOOL_FOLDERS and not is_package):
            return "other"
        return "production"

    def _is_in_package(self, folder: str) -> bool:
        enclosing = folders_above(folder + "/")
        return any(each in self._layout.packages or file_name(folder_of(each)) == "src" for each in enclosing)

    def holds_tests(self, folder: str) -> bool:
        return any(path.endswith(".py") and self.is_test_named(path) for path in self._sources.tree.under(folder))

    def _is_mostly_tests(self, folder: str) -> bool:
        modules = [path for path in self._sources.tree.under(folder) if path.endswith(".py") and "__init__" not in path]
        tests = sum(self.is_test_named(path) or path.endswith("/conftest.py") for path in modules)
        if folder in self._layout.packages:
            return 2 * tests > len(modules)
        return tests > 0 and (folder in self._testpaths or 2 * tests >= len(modules))

    def _is_package_data(self, path: str) -> bool:
        if NOT_DATA(file_name(path)):
            return False
        for folder in folders_above(path):
            if folder in self._layout.projects:
                return False
            if folder in self._layout.modules_in:
                return True
        return False

    def _is_test_in_name_only(self, path: str, folder_role: Role) -> bool:
        """Whether a file that is named like a test, outside any test folder, is something else."""
        folder = folder_of(path)
        is_searched = any(is_within(path, start) or fnmatchcase(path, f"{start}*") for start in self._testpaths)
        if self._testpaths and not is_searched:
            return folder_role == "other" or self._is_in_package(folder)
        if path not in self._sources.tree.files:
            return False
        module = self._sources.skimmed(path)
        stem = file_name(path).removesuffix(".py")
        is_other = not is_test_like(module) or (folder_role == "production" and stem in self._imported_in(folder))
        return is_other and not module.error

    def _imported_in(self, folder: str) -> set[str]:
        """Each part of each dotted name that a folder's modules import, leaving out the modules named like tests."""
        if folder not in self._imported_by_folder:
            self._imported_by_folder[folder] = {
                part
                for path in self._layout.modules_in[folder]
                if not self.is_test_named(path) and file_name(path) != "conftest.py"
                for definition in self._sources.skimmed(path).ordered
                if definition.kind == "import" and isinstance(definition.node, (Import, ImportFrom))
                for part in import_loaded(definition.node).split(".")
            }
        return self._imported_by_folder[folder]


def is_test_like(module: Module) -> bool:
    """Whether it defines tests, or imports a test library."""
    return any(map(_is_for_tests, module.ordered))


def _is_for_tests(definition: Definition) -> bool:
    name = definition.name
    if definition.kind == "function":
        return name.startswith("test")
    match definition.heading:
        case ClassDef(bases=bases):
            base_names = [chain[-1] for chain in map(dotted, bases) if chain]
            return any("Test" in each for each in (name, *base_names))
        case Import(bound_module=module) | ImportFrom(module=module):
            package, _, _ = module.partition(".")
            return package in TEST_LIBRARIES or name.lower().startswith("test")
    return name.startswith("test")
