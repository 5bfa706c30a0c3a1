"""The modules that are shipped or tested although they lie among the scripts, examples or tests."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, cached_property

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
        self._shipped_with = cache(self._find_shipped_with)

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
        return _upstream(path, self._scripts.of)

    def _is_shipped(self, path: str) -> bool:
        """Whether a module aside is shipped, or loaded by shipped code."""
        if path not in self.aside or not self._may_be_loaded(path):
            return False
        chain = _upstream(path, self._shipped_with)
        return any(each in self.declared or self._production.exist_for(each) for each in chain)

    def _may_be_loaded(self, path: str) -> bool:
        is_test_file = self._conventions.is_test_named(path)
        return not is_test_file or bool(self._sources.spelling([module_stem(path)], self.may_be_shipped))

    def _find_shipped_with(self, path: str) -> list[str]:
        """The modules aside that would bring this one into the product."""
        packages = (join(folder, "__init__.py") for folder in folders_above(path) if path in self._listable)
        return [*filter(self._starts_a_shipped_package, packages), *filter(self._may_be_loaded, self._helpers.of(path))]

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
        """Most test files are named by no other code, so they can't be shipped and needn't be read."""
        naming = self._sources.matching(_NAMES_A_TEST, self.may_be_shipped)
        test_files = self.aside - self.may_be_shipped
        unnamed = {path for path in test_files if _NAMES_A_TEST.search(module_stem(path).encode())}
        unnamed = {path for path in unnamed if not self._sources.spelling([module_stem(path)], naming)}
        return Loaders(self._sources, self.aside - unnamed, self._by_product)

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


def _upstream(path: str, loaders_of: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """A module, then those that load it, and so on. Each is searched from only once it has been asked for."""
    chain, seen = [path], {path}
    for each in chain:
        yield each
        chain += (new := [loader for loader in loaders_of(each) if loader not in seen])
        seen.update(new)
