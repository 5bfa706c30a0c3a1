"""Whether a file is production code, part of the tests, or neither.

Production is what the project ships, whatever that code loads or reads, and any other code that has tests. A file's
name and folder decide only when none of those does.
"""

from collections.abc import Iterator, Set
from fnmatch import fnmatchcase
from functools import cached_property

from auditor.project.conventions import NOT_DATA, Conventions, Role, is_test_like
from auditor.project.data_files import DataFiles, words_that_name
from auditor.project.layout import file_name, folder_of, is_within
from auditor.project.packaging import Packaging
from auditor.project.shipping import start_commands
from auditor.project.sources import Sources
from auditor.project.usage import Usage


class Roles:
    def __init__(
        self, sources: Sources, test_files: tuple[str, ...], testpaths: tuple[str, ...], doctested: Set[str]
    ) -> None:
        """`test_files` and `testpaths` are pytest's `python_files` and `testpaths`.

        `doctested` are the files in which a test command looks for doctests.
        """
        self._sources = sources
        self._layout = sources.layout
        self._roles: dict[str, Role] = {}
        self.conventions = Conventions(sources, test_files, testpaths)
        self.usage = Usage(sources, self.conventions, doctested)
        self.is_test_named = self.conventions.is_test_named

    def of_file(self, path: str) -> Role:
        role = self._roles.get(path)
        if role is None:
            role = self._roles[path] = self._find_role(path)
        return role

    def carry_over(self, previous: "Roles") -> None:
        """For a revision in which every module that both have is known to have the same role."""
        shared = self._layout.python & previous._layout.python
        self._roles |= {path: role for path, role in previous._roles.items() if path in shared}

    def is_audited(self, path: str) -> bool:
        """Whether changes to it need evidence. Test code that the product imports does, and is test code still."""
        return self.of_file(path) == "production" or self.usage.is_shipped(path)

    def is_only_tested(self, path: str) -> bool:
        """Whether a module is production for no other reason than that it has tests."""
        return (
            self.conventions.of_file(path) == "other"
            and self.usage.is_tested(path)
            and self.of_file(path) == "production"
        )

    def start_words(self, project: str) -> Iterator[tuple[str, str]]:
        return start_commands(self._sources, project)

    def is_started(self, path: str) -> bool:
        """Whether a Procfile or Dockerfile starts the product with this script."""
        words = (word for project in self.usage.projects for _, word in self.start_words(project))
        return file_name(path) in map(file_name, words)

    @property
    def named_aside(self) -> set[str]:
        """The modules whose names don't suggest production code."""
        return self.usage.aside

    @cached_property
    def data(self) -> DataFiles:
        return DataFiles(self._sources, self.conventions, self.usage)

    def _find_role(self, path: str) -> Role:
        role = self.conventions.of_file(path)
        if role == "production":
            return role
        if not path.endswith(".py"):
            return "production" if self._is_read(path) or self._is_installed(path) else role
        if role == "test" and self._judges(path):
            return role
        if self.usage.is_shipped(path):
            return "production"
        if role == "other" and self.usage.is_tested(path):
            return "test" if self.usage.imports(path, "pytest") else "production"
        return role

    def _is_read(self, path: str) -> bool:
        words = words_that_name(path)
        if not words:
            return False
        # Web frameworks look in this folder without being told to, and one template includes another.
        if "templates" in words and self.conventions.of_folder(folder_of(path)) == "production":
            return True
        return bool(self.data.readers(path))

    def _is_installed(self, path: str) -> bool:
        is_listed = any(is_within(path, listed) or fnmatchcase(path, listed) for listed in self._listed_data)
        return is_listed and not NOT_DATA(file_name(path))

    @cached_property
    def _listed_data(self) -> list[str]:
        return [
            path for folder in self.usage.projects for path in Packaging(self._sources, folder).shipped_data() if path
        ]

    def _judges(self, path: str) -> bool:
        """Whether a file among the tests takes part in them, so that it must go on being compared as test code."""
        if file_name(path) == "conftest.py" or (self.is_test_named(path) and "tests" in path.split("/")):
            return True
        module = self._sources.skimmed(path)
        if is_test_like(module):
            return True
        checks_or_prepares = path.endswith("/__init__.py") or not module.words.isdisjoint(("assert", "AssertionError"))
        return checks_or_prepares and self.conventions.holds_tests(folder_of(path))
