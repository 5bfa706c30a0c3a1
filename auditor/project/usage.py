"""The modules that are shipped or tested although they lie among the scripts, examples or tests."""

import re
from collections.abc import Iterator, Set
from functools import cache, cached_property

from auditor.closure import reachable
from auditor.project.conventions import Conventions, Role
from auditor.project.layout import file_name, folder_of, folders_above, join, module_stem
from auditor.project.loaders import Loaders
from auditor.project.loading import LoadedFiles
from auditor.project.shipping import packaged_modules, started_by
from auditor.project.sources import Sources

_NAMES_A_TEST = re.compile(rb"test(?:_|(?<=_test))")
_DOCTEST_PROMPT = re.compile(rb">>> ")


class Usage:
    def __init__(self, sources: Sources, conventions: Conventions, doctested: Set[str]) -> None:
        self.doctested = doctested
        self._sources = sources
        self._layout = sources.layout
        self._conventions = conventions
        self.is_shipped = cache(self._is_shipped)
        self.is_tested = cache(self._is_tested)
        self._suspected_with = cache(self._find_suspected_with)
        self._unshipped: set[str] = set()  # going by their text alone

    @cached_property
    def named(self) -> dict[Role, set[str]]:
        """The modules, by the role that their names suggest."""
        found: dict[Role, set[str]] = {"production": set(), "test": set(), "other": set()}
        for path in self._layout.python:
            found[self._conventions.of_file(path)].add(path)
        return found

    @cached_property
    def projects(self) -> list[str]:
        """Their folders, leaving out sample projects."""
        return [folder for folder in self._layout.projects if self._conventions.of_folder(folder) == "production"]

    @cached_property
    def aside(self) -> set[str]:
        """The modules whose names don't suggest production code."""
        return self.named["test"] | self.named["other"]

    @cached_property
    def may_be_shipped(self) -> set[str]:
        """Every module but the test files."""
        return self._layout.python - {path for path in self.named["test"] if self._conventions.is_test_named(path)}

    @cached_property
    def declared(self) -> set[str]:
        """The modules aside that packaging lists, or that an entry point or a deployment starts."""
        # `find_packages` sweeps up the tests and examples too, so a listing can't make a folder of tests production.
        found = {path for folder in self.projects for path in packaged_modules(self._sources, folder, self._listable)}
        found.update(filter(self._holds_background_tasks, self.named["other"]))
        for folder in self.projects:
            found.update(self._by_product.directly(join(folder, "<start>"), started_by(self._sources, folder)))
        return found

    def loaded_by(self, path: str) -> set[str]:
        """The modules aside whose role may rest on this one's."""
        if path not in self._layout.python:
            return set()
        found = set(self._by_tests.by(path)) if path in self.aside else set()
        if path not in self.aside or self.is_shipped(path):
            found |= self._by_product.by(path)
        if self._starts_a_shipped_package(path):
            found |= self._listable.intersection(self._sources.tree.under(folder_of(path)))
        return found

    def scripts_loading(self, path: str) -> Iterator[str]:
        """A script itself, and the others that load it, directly or through each other."""
        return reachable([path], self._scripts.of)

    def _is_shipped(self, path: str) -> bool:
        """Whether a module aside is shipped, or loaded by shipped code."""
        if path not in self.aside or not self._may_be_loaded(path, self.may_be_shipped):
            return False
        return self._is_suspected(path) and any(map(self._is_shipped_directly, reachable([path], self._shipped_with)))

    def _is_shipped_directly(self, path: str) -> bool:
        return path in self.declared or self._production.exist_for(path)

    def _is_suspected(self, path: str) -> bool:
        """Whether it is shipped if every module aside loads all that its text suggests. That spares parsing most."""
        passed = []
        for each in reachable([path], lambda each: () if each in self._unshipped else self._suspected_with(each)):
            if self._is_shipped_directly(each):
                return True
            passed.append(each)
        self._unshipped.update(passed)
        return False

    def _may_be_loaded(self, path: str, by: Set[str]) -> bool:
        """Most test files are named by no other code, so they can't be shipped and needn't be read."""
        is_test_file = self._conventions.is_test_named(path)
        return not is_test_file or bool(self._sources.spelling([module_stem(path)], by))

    def _find_suspected_with(self, path: str) -> list[str]:
        """The modules aside that may bring this one into the product."""
        return [*self._shipped_packages(path), *self._helpers.suspects(path)]

    def _shipped_with(self, path: str) -> Iterator[str]:
        """Those of them that do, if they are shipped themselves."""
        packages = self._shipped_packages(path)
        suspects = filter(self._is_suspected, self._suspected_with(path))
        return (each for each in suspects if each in packages or self._helpers.confirm(each, path))

    def _shipped_packages(self, path: str) -> list[str]:
        packages = (join(folder, "__init__.py") for folder in folders_above(path) if path in self._listable)
        return list(filter(self._starts_a_shipped_package, packages))

    def _may_name(self, path: str) -> Set[str]:
        """The modules to search for a file's name. One search narrows them down for every `test_*.py`."""
        if _NAMES_A_TEST.search(module_stem(path).encode()):
            return self._naming_tests
        return self.may_be_shipped

    @cached_property
    def _naming_tests(self) -> Set[str]:
        return self._sources.matching(_NAMES_A_TEST, self.may_be_shipped)

    def _is_tested(self, path: str) -> bool:
        """Whether tests load a script, an example or a tool that isn't shipped, or lie in its docstrings."""
        if path not in self._script_paths or self.is_shipped(path):
            return False
        return any(self._tests.exist_for(each) or self._runs_doctests(each) for each in self.scripts_loading(path))

    def _runs_doctests(self, path: str) -> bool:
        return path in self.doctested and bool(self._sources.matching(_DOCTEST_PROMPT, [path]))

    @cached_property
    def _listable(self) -> set[str]:
        return {path for path in self.aside if not self._lies_among_tests(path)}

    @cached_property
    def _script_paths(self) -> set[str]:
        return {path for path in self.named["other"] if not self._conventions.is_test_named(path)}

    @cached_property
    def _by_product(self) -> LoadedFiles:
        return LoadedFiles(self._sources, self.aside, under_test=False)

    @cached_property
    def _by_tests(self) -> LoadedFiles:
        return LoadedFiles(self._sources, self._script_paths, under_test=True)

    @cached_property
    def _production(self) -> Loaders:
        return Loaders(self._sources, self.named["production"], self._by_product)

    @cached_property
    def _helpers(self) -> Loaders:
        loadable = {path for path in self.aside if self._may_be_loaded(path, self._may_name(path))}
        return Loaders(self._sources, loadable, self._by_product)

    @cached_property
    def _scripts(self) -> Loaders:
        return Loaders(self._sources, self._script_paths, self._by_tests)

    @cached_property
    def _tests(self) -> Loaders:
        return Loaders(self._sources, self.aside - self._script_paths, self._by_tests)

    def _starts_a_shipped_package(self, path: str) -> bool:
        """A package is shipped whole, and a framework may load its modules by convention. A folder of tests is not."""
        if not path.endswith("/__init__.py") or path not in self._listable:
            return False
        return path in self.named["other"] or not self._conventions.holds_tests(folder_of(path))

    def _lies_among_tests(self, path: str) -> bool:
        return "tests" in path.split("/") or self._conventions.is_test_named(path) or file_name(path) == "conftest.py"

    def _holds_background_tasks(self, path: str) -> bool:
        """tasks.py is a build script for invoke, but a worker's code for Celery and the like."""
        if file_name(path) != "tasks.py" or self._conventions.of_folder(folder_of(path)) != "production":
            return False
        return not self.imports(path, "invoke")

    def imports(self, path: str, library: str) -> bool:
        imports = self._sources.outlines([path])[path].imports
        return any(f"{dotted}.".startswith(f"{library}.") for dotted in imports)
