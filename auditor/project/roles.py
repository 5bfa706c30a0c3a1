"""Whether a file is shipped code, part of the tests, or neither."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal

from auditor.project.layout import file_name, folder_of, folders_above, is_within
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.nodes import Node, dotted

if TYPE_CHECKING:
    from auditor.project.project import Project

Role = Literal["production", "test", "other"]

_ALWAYS_TESTS = frozenset({"tests", "__snapshots__", "cassettes", "testdata", "test_data"})
_TEST_FOLDER = re.compile(r"(.+[-_])?(tests?|testing|testsuite|unittests?|fixtures|e2e)|tests?[-_].+").fullmatch
_MAYBE_TESTS = re.compile(r"test|spec|check|integration|functional|acceptance|unit|qa|propert|^t$").search
_OTHER_FOLDER = re.compile(
    r"\..+|docs?([-_].+)?|documentation|examples?([-_].+)?|samples?|demos?|tutorials?|notebooks?|bench(marks?)?"
    r"|build|dist|venv|node_modules|site-packages|changelog(\.d)?"
).fullmatch
_TOOL_FOLDERS = frozenset({"scripts", "script", "tools", "ci", "bin", "extra", "misc", "packaging", "release"})
_BUILD_SCRIPTS = frozenset(
    {"setup.py", "noxfile.py", "toxfile.py", "tasks.py", "fabfile.py", "dodo.py", "build.py", "hatch_build.py"}
    | {"pdm_build.py", "versioneer.py", "conanfile.py", "runtests.py", "run_tests.py"}
)
_NOT_DATA = re.compile(
    r"\..+|py\.typed|.+\.(pyi|pyc|rst)|pyproject\.toml|setup\.cfg|Makefile|Dockerfile"
    r"|(README|LICEN[CS]E|NOTICE|CHANGE|CONTRIBUTING|AGENTS|CLAUDE|AUTHORS|COPYING|TODO)[\w-]*(\.md|\.txt)?"
).fullmatch


def role_of(project: "Project", path: str) -> Role:
    name = file_name(path)
    if name == "conftest.py":
        return "test"
    by_folder = project.folder_role(folder_of(path))
    if by_folder == "test":
        return "test"
    if not name.endswith(".py"):
        return "production" if by_folder == "production" and _is_package_data(project, path) else "other"
    if is_test_named(project, path) and not _is_shipped(project, path, by_folder):
        return "test"
    return "other" if name in _BUILD_SCRIPTS and folder_of(path) in project.layout.projects else by_folder


def unsettled_by(project: "Project", changed: Iterable[str]) -> list[str]:
    """The files whose role an edit may turn: those named like tests, beside it, outside any test folder."""
    folders = {folder_of(path) for path in changed if path.endswith(".py")}
    return [
        path
        for folder in folders
        if project.folder_role(folder) != "test"
        for path in project.layout.modules_in.get(folder, ())
        if is_test_named(project, path)
    ]


def is_test_named(project: "Project", path: str) -> bool:
    name = file_name(path)
    return any(
        fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern)
        for pattern in project.test_files
    )


def folder_role(project: "Project", folder: str) -> Role:
    """The role that a folder gives to the files in it, which the outermost telling name decides."""
    if not folder:
        return "production"
    parent, name = folder_of(folder), file_name(folder)
    inherited = project.folder_role(parent)
    layout = project.layout
    if inherited == "test" or name in _ALWAYS_TESTS:
        return "test"
    if inherited == "other":
        return "other"
    if _is_in_package(project, parent) or (file_name(parent) == "src" and folder in layout.packages):
        # `numpy.testing` and `django.test` are shipped; a folder of that name full of tests is not.
        is_tests = _TEST_FOLDER(name) and _holds_tests(project, folder)
        return "test" if is_tests else "other" if name.startswith(".") else "production"
    if _TEST_FOLDER(name) or (_MAYBE_TESTS(name) and _is_mostly_tests(project, folder)):
        return "test"
    is_tooling = name in _TOOL_FOLDERS and folder not in layout.packages
    return "other" if is_tooling or _OTHER_FOLDER(name) else "production"


def _is_in_package(project: "Project", folder: str) -> bool:
    return any(at in project.layout.packages or file_name(folder_of(at)) == "src" for at in folders_above(folder + "/"))


def _holds_tests(project: "Project", folder: str) -> bool:
    return any(path.endswith(".py") and is_test_named(project, path) for path in project.tree.under(folder))


def _is_mostly_tests(project: "Project", folder: str) -> bool:
    modules = [path for path in project.tree.under(folder) if path.endswith(".py") and "__init__" not in path]
    tests = sum(is_test_named(project, path) or path.endswith("/conftest.py") for path in modules)
    if folder in project.layout.packages:
        return 2 * tests > len(modules)
    return tests > 0 and (folder in project.testpaths or 2 * tests >= len(modules))


def _is_package_data(project: "Project", path: str) -> bool:
    if _NOT_DATA(file_name(path)):
        return False
    layout = project.layout
    for folder in folders_above(path):
        if folder in layout.projects:
            return False
        if folder in layout.modules_in:
            return True
    return False


def _is_shipped(project: "Project", path: str, by_folder: Role) -> bool:
    """Whether a file that is named like a test, outside any test folder, is something else."""
    if project.testpaths and not any(is_within(path, at) or fnmatchcase(path, f"{at}*") for at in project.testpaths):
        return by_folder == "other" or _is_in_package(project, folder_of(path))
    if path not in project.tree.files:
        return False
    module = project.module(path)
    if module.error:
        return False
    if not any(_is_test_like(definition.name, definition.node) for definition in module.ordered):
        return True
    return by_folder == "production" and file_name(path).removesuffix(".py") in project.imported_in(folder_of(path))


def _is_test_like(name: str, node: Node) -> bool:
    if node[0] == "class":
        names = [name, *(parts[-1] for base in node[2] if (parts := dotted(base)))]
        return any("Test" in name for name in names)
    if node[0] in ("import", "from"):
        return node[2].partition(".")[0] in ("pytest", "unittest", "hypothesis") or name.lower().startswith("test")
    return name.startswith("test")


def imported_in(project: "Project", folder: str) -> set[str]:
    """Each part of each name that a folder's modules import, leaving out those named like tests."""
    shipped = (path for path in project.layout.modules_in[folder] if not is_test_named(project, path))
    modules = (project.module(path) for path in shipped if file_name(path) != "conftest.py")
    imports = (found.node for module in modules for found in module.ordered if found.kind == "import")
    return {part for node in imports for part in import_loaded(node).split(".")}
