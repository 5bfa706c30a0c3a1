"""The modules that are shipped or tested although they lie among the scripts, examples or tests."""

from functools import cached_property

from auditor.project.conventions import Conventions, Role
from auditor.project.layout import file_name, folder_of, is_within, join
from auditor.project.loading import LoadedFiles
from auditor.project.shipping import packaged_modules, started_by
from auditor.project.sources import Sources


class Usage:
    def __init__(self, sources: Sources, conventions: Conventions) -> None:
        self._sources = sources
        self._layout = sources.layout
        self._conventions = conventions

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
    def shipped(self) -> set[str]:
        """The modules that are shipped, or loaded by shipped code, although their names suggest otherwise."""
        aside = self.named["test"] | self.named["other"]
        # `find_packages` sweeps up the tests and examples too, so a listing can't make a folder of tests production.
        listable = {path for path in aside if not self._lies_among_tests(path)}
        packaged = {path for folder in self.projects for path in packaged_modules(self._sources, folder, listable)}
        packaged.update(filter(self._holds_background_tasks, self.named["other"]))
        outlines = self._sources.outlines(self.named["production"] | packaged)
        outlines |= {join(folder, "<start>"): started_by(self._sources, folder) for folder in self.projects}
        files = LoadedFiles(self._sources, aside, under_test=False)
        found = packaged | files.from_outlines(outlines)
        whole = [folder_of(path) for path in found & listable if self._starts_a_shipped_package(path)]
        rest = {path for path in listable - found if any(is_within(path, folder) for folder in whole)}
        return found | rest | files.from_outlines(self._sources.outlines(rest))

    def _starts_a_shipped_package(self, path: str) -> bool:
        """A package is shipped whole, and a framework may load its modules by convention. A folder of tests is not."""
        if not path.endswith("/__init__.py"):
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

    @cached_property
    def tested(self) -> set[str]:
        """The scripts, examples and tools that tests load."""
        candidates = {path for path in self.named["other"] - self.shipped if not self._conventions.is_test_named(path)}
        if not candidates:
            return set()
        tests = self.named["test"] | set(filter(self._conventions.is_test_named, self.named["other"]))
        return LoadedFiles(self._sources, candidates, under_test=True).from_outlines(self._sources.outlines(tests))
