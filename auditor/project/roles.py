"""Whether a file is production code, part of the tests, or neither.

Production is what the project ships, whatever that code loads or reads, and any other code that has tests. A file's
name and folder decide only when none of those does.
"""

from collections.abc import Iterator, Set
from fnmatch import fnmatchcase
from functools import cached_property

from auditor.project.conventions import NOT_DATA, Conventions, Role, is_test_like
from auditor.project.data_files import DataFiles, words_that_name
from auditor.project.layout import PROJECT_FILES, file_name, folder_of, is_within, module_stem
from auditor.project.loading import LoadedFiles
from auditor.project.packaging import Packaging
from auditor.project.shipping import START_FILES, start_commands
from auditor.project.sources import Sources
from auditor.project.usage import Usage

_DECLARING = (*PROJECT_FILES, *START_FILES)


class Roles:
    def __init__(self, sources: Sources, test_files: tuple[str, ...], testpaths: tuple[str, ...]) -> None:
        """`test_files` and `testpaths` are pytest's `python_files` and `testpaths`."""
        self._sources = sources
        self._layout = sources.layout
        self._roles: dict[str, Role] = {}
        self.conventions = Conventions(sources, test_files, testpaths)
        self._usage = Usage(sources, self.conventions)
        self.is_test_named = self.conventions.is_test_named

    def of_file(self, path: str) -> Role:
        role = self._roles.get(path)
        if role is None:
            role = self._roles[path] = self._find_role(path)
        return role

    def is_audited(self, path: str) -> bool:
        """Whether changes to it need evidence. Test code that the product imports does, and is test code still."""
        return self.of_file(path) == "production" or self._is_shipped_aside(path)

    def is_only_tested(self, path: str) -> bool:
        """Whether a module is production for no other reason than that it has tests."""
        return (
            self.conventions.of_file(path) == "other"
            and path in self._usage.tested
            and self.of_file(path) == "production"
        )

    def start_words(self, project: str) -> Iterator[tuple[str, str]]:
        return start_commands(self._sources, project)

    def is_started(self, path: str) -> bool:
        """Whether a Procfile or Dockerfile starts the product with this script."""
        words = (word for project in self._usage.projects for _, word in self.start_words(project))
        return file_name(path) in map(file_name, words)

    def may_differ_from(self, other: "Roles", changed: Set[str]) -> bool:
        """False if these edits plainly leave `overruled` as it is, and the role of each module in it."""
        if self._layout is not other._layout or any(file_name(path) in _DECLARING for path in changed):
            return True
        return any(
            self._bearing_on_roles(path) != other._bearing_on_roles(path) for path in changed & self._layout.python
        )

    def _bearing_on_roles(self, path: str) -> object:
        """All that a module's text has to do with any module's role."""
        outline, module = self._sources.outlines([path])[path], self._sources.module(path)
        role = self.conventions.of_file(path)
        folders = outline.path_parts & self._layout.named.keys()
        references = outline.imports, outline.code_strings, outline.loads_by_path, folders
        # A dotted string leads to a script only if the script binds the rest of it.
        names = () if role == "production" or self.is_test_named(path) else module.bindings.keys()
        return role, references, names, role == "test" and self._judges(path)

    @property
    def overruled(self) -> Set[str]:
        """The modules whose role may differ from what their names suggest."""
        return self._usage.shipped | self._usage.tested

    @cached_property
    def data(self) -> DataFiles:
        return DataFiles(self._sources, self.conventions, self._usage.named["production"] | self._usage.shipped)

    def loaded_aside(self, paths: Set[str]) -> set[str]:
        """The tested scripts and examples that some modules load, directly or through each other."""
        return LoadedFiles(self._sources, self._usage.tested, under_test=True).from_outlines(
            self._sources.outlines(paths)
        )

    def _find_role(self, path: str) -> Role:
        role = self.conventions.of_file(path)
        if role == "production":
            return role
        if not path.endswith(".py"):
            return "production" if self._is_read(path) or self._is_installed(path) else role
        if role == "test" and self._judges(path):
            return role
        if self._is_shipped_aside(path):
            return "production"
        if role == "other" and path in self._usage.tested:
            return "test" if self._usage.imports(path, "pytest") else "production"
        return role

    def _is_shipped_aside(self, path: str) -> bool:
        if path not in self._layout.python:
            return False
        if self.is_test_named(path) and not self._may_be_spelled([module_stem(path)]):
            return False
        return path in self._usage.shipped

    def _is_read(self, path: str) -> bool:
        words = words_that_name(path)
        if not words:
            return False
        # Web frameworks look in this folder without being told to, and one template includes another.
        if "templates" in words and self.conventions.of_folder(folder_of(path)) == "production":
            return True
        return self._may_be_spelled(words) and bool(self.data.readers(path))

    def _may_be_spelled(self, words: list[str]) -> bool:
        """A short cut that parses nothing. Any module but a test file may turn out to be shipped."""
        return self._sources.has_outlines(self._usage.named["production"]) or self._sources.spells(
            words, self._not_tests
        )

    @cached_property
    def _not_tests(self) -> set[str]:
        return self._layout.python - {path for path in self._usage.named["test"] if self.is_test_named(path)}

    def _is_installed(self, path: str) -> bool:
        is_listed = any(is_within(path, listed) or fnmatchcase(path, listed) for listed in self._listed_data)
        return is_listed and not NOT_DATA(file_name(path))

    @cached_property
    def _listed_data(self) -> list[str]:
        return [
            path for folder in self._usage.projects for path in Packaging(self._sources, folder).shipped_data() if path
        ]

    def _judges(self, path: str) -> bool:
        """Whether a file among the tests takes part in them, so that it must go on being compared as test code."""
        if file_name(path) == "conftest.py" or (self.is_test_named(path) and "tests" in path.split("/")):
            return True
        module = self._sources.module(path)
        if is_test_like(module):
            return True
        checks_or_prepares = path.endswith("/__init__.py") or not module.words.isdisjoint(("assert", "AssertionError"))
        return checks_or_prepares and self.conventions.holds_tests(folder_of(path))
