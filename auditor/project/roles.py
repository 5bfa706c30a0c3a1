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
from auditor.project.packaging import Packaging
from auditor.project.shipping import START_FILES, start_commands
from auditor.project.sources import Sources
from auditor.project.usage import Usage

_DECLARING = (*PROJECT_FILES, *START_FILES, ".sh")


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
        self._usage = Usage(sources, self.conventions, doctested)
        self.is_test_named = self.conventions.is_test_named
        self.scripts_loading = self._usage.scripts_loading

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
        return self.of_file(path) == "production" or self._usage.is_shipped(path)

    def is_only_tested(self, path: str) -> bool:
        """Whether a module is production for no other reason than that it has tests."""
        return (
            self.conventions.of_file(path) == "other"
            and self._usage.is_tested(path)
            and self.of_file(path) == "production"
        )

    def start_words(self, project: str) -> Iterator[tuple[str, str]]:
        return start_commands(self._sources, project)

    def is_started(self, path: str) -> bool:
        """Whether a Procfile or Dockerfile starts the product with this script."""
        words = (word for project in self._usage.projects for _, word in self.start_words(project))
        return file_name(path) in map(file_name, words)

    def doubtful(self, other: "Roles", changed: Set[str]) -> set[str]:
        """The modules that both revisions have, and whose role these edits may have altered."""
        shared = self._layout.python & other._layout.python
        suspects = {*changed, *self.conventions.unsettled_by(changed)} if self._layout is other._layout else shared
        is_renamed = any(
            self.conventions.of_file(path) != other.conventions.of_file(path) for path in suspects & shared
        )
        if is_renamed or not self._layout.searches_like(other._layout):
            return (self.named_aside | other.named_aside) & shared
        found = {path for each in changed for path in self._borne_on(each, other)}
        if self._layout is not other._layout or any(path.endswith(_DECLARING) for path in changed):
            found |= self._usage.declared ^ other._usage.declared
        found |= (self._usage.doctested ^ other._usage.doctested) & self._usage.named["other"]
        pending = list(found)
        while pending:
            path = pending.pop()
            pending += (loaded := (self._usage.loaded_by(path) | other._usage.loaded_by(path)) - found)
            found |= loaded
        return found.union(changed) & shared

    def _borne_on(self, path: str, other: "Roles") -> set[str]:
        """The modules whose role an edit to a file may alter directly."""
        if not path.endswith(".py"):
            return set()
        found = self._usage.loaded_by(path) ^ other._usage.loaded_by(path)
        if path not in self._layout.python or path not in other._layout.python:  # It may hide a namesake from imports.
            found.update(each for each in self._layout.named.get(module_stem(path), ()) if self._is_helper(each))
        if self._is_helper(path):  # A dotted string leads to it only if it binds the rest.
            found.add(path)
        if file_name(path) == "conftest.py" and self._search_path(path) != other._search_path(path):
            found |= self._usage.named["other"]
        return found

    def _is_helper(self, path: str) -> bool:
        return path in self.named_aside and not self.is_test_named(path)

    def _search_path(self, conftest: str) -> set[str]:
        """What may tell which folders of scripts a conftest puts on `sys.path`."""
        if conftest not in self._layout.python:
            return set()
        outline = self._sources.outlines([conftest])[conftest]
        folders = {name for path in self._usage.named["other"] for name in folder_of(path).split("/") if name}
        return folders.intersection(outline.path_parts) | ({"sys.path"} if outline.loads_by_path else set())

    @property
    def named_aside(self) -> set[str]:
        """The modules whose names don't suggest production code."""
        return self._usage.aside

    @cached_property
    def data(self) -> DataFiles:
        return DataFiles(self._sources, self.conventions, self._usage)

    def _find_role(self, path: str) -> Role:
        role = self.conventions.of_file(path)
        if role == "production":
            return role
        if not path.endswith(".py"):
            return "production" if self._is_read(path) or self._is_installed(path) else role
        if role == "test" and self._judges(path):
            return role
        if self._usage.is_shipped(path):
            return "production"
        if role == "other" and self._usage.is_tested(path):
            return "test" if self._usage.imports(path, "pytest") else "production"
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
