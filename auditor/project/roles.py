"""Whether a file is production code, part of the tests, or neither.

Production is what the project ships, whatever that code loads or reads, and any other code that has tests. A file's
name and folder decide only when none of those does.
"""

from collections.abc import Iterator, Set
from fnmatch import fnmatchcase
from functools import cached_property

from auditor.project.conventions import NOT_DATA, Conventions, Role, is_test_like
from auditor.project.data_files import DataFiles
from auditor.project.layout import file_name, folder_of, is_within, join
from auditor.project.loading import LoadedFiles
from auditor.project.packaging import Packaging
from auditor.project.shipping import packaged_modules, start_commands, started_by
from auditor.project.sources import Sources


class Roles:
    def __init__(self, sources: Sources, test_files: tuple[str, ...], testpaths: tuple[str, ...]) -> None:
        """`test_files` and `testpaths` are pytest's `python_files` and `testpaths`."""
        self._sources = sources
        self._layout = sources.layout
        self._roles: dict[str, Role] = {}
        self.conventions = Conventions(sources, test_files, testpaths)
        self.is_test_named = self.conventions.is_test_named

    def of_file(self, path: str) -> Role:
        role = self._roles.get(path)
        if role is None:
            role = self._roles[path] = self._find_role(path)
        return role

    def is_audited(self, path: str) -> bool:
        """Whether changes to it need evidence. Test code that the product imports does, and is test code still."""
        return self.of_file(path) == "production" or path in self._shipped_aside

    def is_only_tested(self, path: str) -> bool:
        """Whether a module is production for no other reason than that it has tests."""
        return path in self._tested and self.of_file(path) == "production"

    def start_words(self, project: str) -> Iterator[tuple[str, str]]:
        return start_commands(self._sources, project)

    def is_started(self, path: str) -> bool:
        """Whether a Procfile or Dockerfile starts the product with this script."""
        words = (word for project in self._projects for _, word in self.start_words(project))
        return file_name(path) in map(file_name, words)

    @property
    def overruled(self) -> Set[str]:
        """The modules whose role may differ from what their names suggest."""
        return self._shipped_aside | self._tested

    @cached_property
    def data(self) -> DataFiles:
        return DataFiles(self._sources, self.conventions, self._named["production"] | self._shipped_aside)

    def loaded_aside(self, paths: Set[str]) -> set[str]:
        """The tested scripts and examples that some modules load, directly or through each other."""
        return LoadedFiles(self._sources, self._tested, under_test=True).from_outlines(self._sources.outlines(paths))

    def _find_role(self, path: str) -> Role:
        role = self.conventions.of_file(path)
        if role == "production":
            return role
        if not path.endswith(".py"):
            return "production" if self.data.is_read(path) or self._is_installed(path) else role
        if path in self._shipped_aside:
            return "test" if role == "test" and self._judges(path) else "production"
        if role == "other" and path in self._tested:
            return "test" if self._imports(path, "pytest") else "production"
        return role

    def _is_installed(self, path: str) -> bool:
        is_listed = any(is_within(path, listed) or fnmatchcase(path, listed) for listed in self._listed_data)
        return is_listed and not NOT_DATA(file_name(path))

    @cached_property
    def _listed_data(self) -> list[str]:
        return [path for folder in self._projects for path in Packaging(self._sources, folder).shipped_data() if path]

    def _judges(self, path: str) -> bool:
        """Whether a file among the tests takes part in them, so that it must go on being compared as test code."""
        module = self._sources.module(path)
        if file_name(path) == "conftest.py" or is_test_like(module):
            return True
        checks_or_prepares = path.endswith("/__init__.py") or not module.words.isdisjoint(("assert", "AssertionError"))
        return checks_or_prepares and self.conventions.holds_tests(folder_of(path))

    @cached_property
    def _named(self) -> dict[Role, set[str]]:
        """The modules, by the role that their names suggest."""
        found: dict[Role, set[str]] = {"production": set(), "test": set(), "other": set()}
        for path in self._layout.python:
            found[self.conventions.of_file(path)].add(path)
        return found

    @cached_property
    def _projects(self) -> list[str]:
        """Their folders, leaving out sample projects."""
        return [folder for folder in self._layout.projects if self.conventions.of_folder(folder) == "production"]

    @cached_property
    def _shipped_aside(self) -> set[str]:
        """The modules that are shipped, or loaded by shipped code, although their names suggest otherwise."""
        aside = self._named["test"] | self._named["other"]
        # `find_packages` sweeps up the tests and examples too, so a listing can't make a folder of tests production.
        listable = {path for path in aside if not self._lies_among_tests(path)}
        packaged = {path for folder in self._projects for path in packaged_modules(self._sources, folder, listable)}
        packaged.update(filter(self._holds_background_tasks, self._named["other"]))
        outlines = self._sources.outlines(self._named["production"] | packaged)
        outlines |= {join(folder, "<start>"): started_by(self._sources, folder) for folder in self._projects}
        files = LoadedFiles(self._sources, aside, under_test=False)
        found = packaged | files.from_outlines(outlines)
        # A package is shipped whole, and a framework may load its modules by convention.
        packages = [folder_of(path) for path in found & listable if path.endswith("/__init__.py")]
        whole = [
            folder
            for folder in packages
            if self.conventions.of_folder(folder) == "other" or not self.conventions.holds_tests(folder)
        ]
        rest = {path for path in listable - found if any(is_within(path, folder) for folder in whole)}
        return found | rest | files.from_outlines(self._sources.outlines(rest))

    def _lies_among_tests(self, path: str) -> bool:
        return "tests" in path.split("/") or self.is_test_named(path) or file_name(path) == "conftest.py"

    def _holds_background_tasks(self, path: str) -> bool:
        """tasks.py is a build script for invoke, but a worker's code for Celery and the like."""
        if file_name(path) != "tasks.py" or self.conventions.of_folder(folder_of(path)) != "production":
            return False
        return not self._imports(path, "invoke")

    def _imports(self, path: str, library: str) -> bool:
        imports = self._sources.outlines([path])[path].imports
        return any(f"{dotted}.".startswith(f"{library}.") for dotted in imports)

    @cached_property
    def _tested(self) -> set[str]:
        """The scripts, examples and tools that tests load."""
        candidates = {path for path in self._named["other"] - self._shipped_aside if not self.is_test_named(path)}
        if not candidates:
            return set()
        tests = self._named["test"] | set(filter(self.is_test_named, self._named["other"]))
        return LoadedFiles(self._sources, candidates, under_test=True).from_outlines(self._sources.outlines(tests))
