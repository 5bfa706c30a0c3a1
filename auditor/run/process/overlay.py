"""Which files make up a tree to run: production code from one revision, and what props it from another."""

import contextlib
import os
import posixpath
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.settings import SETTINGS_FILES
from auditor.collect.suite import Suite
from auditor.engine.patch import Patch
from auditor.git.failures import MissingObject
from auditor.git.tree import EXECUTABLE, SYMLINK, Tree
from auditor.project.conventions import Role
from auditor.project.project import Project
from auditor.records.ledgers.heldout import Files

_PROSE = re.compile(r"(.*/)?docs?/.*|.*\.(md|rst|adoc)").fullmatch
_STALE_BYTECODE = re.compile(r".*\.py[co]").fullmatch
_TEST_TOOL = re.compile(r"_?pytest(_\w+)?|pluggy|xdist|hypothesis|mock|(site|user)customize").fullmatch


Side = Literal["head", "base"]


class OverlayTree(Struct, frozen=True):
    files: Mapping[str, Files]  # where each path is read from
    tests: Suite  # whose tests and settings it holds
    side: Side  # whose code it holds
    copy: int = 0  # trees with the same files and number share one folder

    def overlaid(self, files: Mapping[str, Files]) -> "OverlayTree":
        return replace(self, files={**self.files, **files})

    def afresh(self) -> "OverlayTree":
        """The same files, without what the tests have written among them."""
        return replace(self, copy=self.copy + 1)


class OverlayBuilder:
    def __init__(self, patch: Patch) -> None:
        self._patch = patch

    def on_patch(self, tests: Suite) -> OverlayTree:
        return self._build(self._patch.revisions.head, tests, "head")

    def on_base(self, tests: Suite) -> OverlayTree:
        return self._build(self._patch.revisions.base, tests, "base")

    def _build(self, code: Tree, tests: Suite, side: Side) -> OverlayTree:
        files: dict[str, Files] = dict.fromkeys(code.files, code)
        for path in sorted(code.changes(tests.tree)):
            if self._judges(path, tests):
                files.pop(path, None)
                if path in tests.tree.files:
                    files[path] = tests.tree
        return OverlayTree({path: source for path, source in files.items() if not _STALE_BYTECODE(path)}, tests, side)

    def _judges(self, path: str, tests: Suite) -> bool:
        """Whether a file belongs with the tests. The base has the first say, as the patch could move the line."""
        base, head = self._patch.base, self._patch.head
        known_to = next((suite for suite in (base, head) if path in suite.tree.files), tests)
        role = known_to.project.role(path)
        if role == "production":
            return is_impostor(self._patch, path)
        if role == "test" or path in self._sealed:
            return True
        every_settings = [suite.layout.all_settings for suite in (base, head, tests)]
        if path.endswith(SETTINGS_FILES):  # They also hold the version and the build, which go with the code.
            return any(settings != every_settings[0] for settings in every_settings)
        if any(path in settings.sources for each in every_settings for settings in each.values()):
            return True
        if path in known_to.test_files:
            return True
        if path.endswith(".py"):
            return any(path in tests.support_files(test_file) for test_file in tests.test_files)
        return not _PROSE(path) and self._is_test_data(path)

    @cached_property
    def _sealed(self) -> frozenset[str]:
        sets = filter(None, (prop.ledger.fixture_set for prop in self._patch.properties))
        trees = (self._patch.revisions.base, self._patch.revisions.head, self._patch.revisions.target)
        return frozenset(path for name in sets for tree in trees for path in (name, *tree.under(name)))

    def _is_test_data(self, path: str) -> bool:
        """A file outside the test folders that the tests name, by itself or by its folder, and production does not."""
        project = self._patch.base.project
        names = [posixpath.basename(path)]
        if (folder := posixpath.dirname(path)) and not any(each.endswith(".py") for each in project.tree.under(folder)):
            names += [posixpath.basename(folder), path.partition("/")[0]]
        mention = re.compile(rf"""["'/]({"|".join(map(re.escape, names))})["'/]""".encode()).search
        return bool(mention(self._sources["test"])) and not mention(self._sources["production"])

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        project = self._patch.base.project
        return {
            "test": b"\n".join(readable(project.tree, modules_of(project, "test")).values()),
            "production": b"\n".join(readable(project.tree, modules_of(project, "production")).values()),
        }


def write_tree(folder: Path, files: Mapping[str, Files]) -> None:
    """Write blobs as they are, with no git filters. Nothing is ever written through a link, or outside `folder`."""
    folder.mkdir()
    made = {""}
    for path in sorted(files, key=lambda path: (files[path].mode(path) == SYMLINK, -path.count("/"))):
        if not {"..", ".", "", ".git"}.isdisjoint(path.split("/")):
            continue
        # A partial clone lacks some blobs, and one revision's file can be the other's folder.
        with contextlib.suppress(MissingObject, FileExistsError):
            content, mode = files[path].read(path), files[path].mode(path)
            if (parent := os.path.dirname(path)) not in made:
                os.makedirs(folder / parent, exist_ok=True)
                made.add(parent)
            if mode == SYMLINK:
                os.symlink(content, os.fsencode(folder / path))
                continue
            with open(folder / path, "xb") as file:
                file.write(content)
            if mode == EXECUTABLE:
                os.chmod(folder / path, 0o755)


def modules_of(project: Project, role: Role) -> list[str]:
    """Unlike `project.modules`, this does not parse them, which would hold up the first test."""
    return sorted(path for path in project.layout.python if project.role(path) == role)


def readable(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
    """Leaves out what a partial clone lacks."""
    found = {}
    for path in paths:
        with contextlib.suppress(MissingObject):
            found[path] = tree.read(path)
    return found


def is_impostor(patch: Patch, path: str) -> bool:
    """Whether the patch adds a module that would be imported in place of the standard library or a test tool."""
    if path in patch.revisions.base.files or not path.endswith(".py"):
        return False
    top = patch.head.project.layout.module_name(path).partition(".")[0]
    is_taken = top in sys.stdlib_module_names or bool(_TEST_TOOL(top))
    return is_taken and not patch.base.project.locate(path, top)[0]
