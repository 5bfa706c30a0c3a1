"""Which file an import finds, in flat, src, namespace and monorepo layouts. Only paths are read here."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from posixpath import normpath
from typing import NamedTuple

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_EXTENSIONS = (".pyx", ".c", ".cpp", ".cc", ".rs", ".so", ".pyd")
# Folders that hold packages without being namespace packages themselves.
_CONTAINERS = frozenset({"src", "lib", "libs", "python", "source", "packages", "backend", "services", "apps"})


class ImportedFiles(NamedTuple):
    """How far an import of a dotted name gets in the repository."""

    files: list[str]  # those that it runs, outermost first
    left: tuple[str, ...]  # the names left after the last file

    @property
    def innermost(self) -> str:
        """The last file, or "" if the import finds none."""
        return self.files[-1] if self.files else ""

    @property
    def module(self) -> str:
        """The file that the whole name stands for, or "" if there is none."""
        return "" if self.left else self.innermost


def folder_of(path: str) -> str:
    folder, _, _ = path.rpartition("/")
    return folder


def file_name(path: str) -> str:
    _, _, name = path.rpartition("/")
    return name


def module_stem(path: str) -> str:
    """The last part of a module's dotted name."""
    return file_name(path.removesuffix("/__init__.py").removesuffix(".py"))


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def folders_above(path: str) -> Iterator[str]:
    """Each folder that holds `path`, nearest first, ending with the root ("")."""
    while path:
        path = folder_of(path)
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def clean_folders(folders: Iterable[str]) -> tuple[str, ...]:
    return tuple("" if folder == "." else folder for folder in map(normpath, folders))


def shapes_layout(path: str) -> bool:
    """Whether adding or deleting this file can change what an import finds."""
    return path.endswith((".py", *PROJECT_FILES, *_EXTENSIONS))


class Layout:
    def __init__(self, files: Mapping[str, str], pythonpath: tuple[str, ...]) -> None:
        self.python = {path for path in files if path.endswith(".py")}
        self.modules_in: dict[str, list[str]] = {}  # by folder
        for path in self.python:
            self.modules_in.setdefault(folder_of(path), []).append(path)
        self.packages = {folder for folder in self.modules_in if folder and f"{folder}/__init__.py" in files}
        self.projects = {"", *(folder_of(path) for path in files if file_name(path) in PROJECT_FILES)} - self.packages
        extension_files = sorted(path for path in files if path.endswith(_EXTENSIONS))
        self.extensions = {_without_suffixes(path): path for path in extension_files}
        self.holds_code = _with_parents(self.modules_in)
        self._folders = _with_parents(set(map(folder_of, files)))
        self._pythonpath = pythonpath
        # Import roots: those that settings or project files imply, and those that merely hold a package.
        declared = [root for project in sorted(self.projects) for root in (project, join(project, "src"))]
        self._declared = [root for root in dict.fromkeys((*pythonpath, *declared)) if root in self.holds_code]
        self._guessed = sorted({self.base_folder(package + "/") for package in self.packages} - {*self._declared})
        self._search_paths: dict[tuple[str, bool], tuple[str, ...]] = {}
        self._located: dict[tuple[str, str, bool], ImportedFiles] = {}

    @cached_property
    def named(self) -> dict[str, list[str]]:
        """The modules by the last part of their name. A folder that holds code has an entry too."""
        found: dict[str, list[str]] = {file_name(folder): [] for folder in self.holds_code if folder}
        for path in self.python:
            found.setdefault(file_name(path).removesuffix(".py"), []).append(path)
        return found

    @cached_property
    def roots(self) -> set[str]:
        """The folders in which an import from anywhere may be looked for."""
        declared = (root for root in self._declared if not _is_aside(root) or "test" not in root)
        return {*self._pythonpath, *declared, *(root for root in self._guessed if not _is_aside(root))}

    def searches_like(self, other: "Layout") -> bool:
        """Whether both search the same roots. A file that only one has then affects only imports of its own name."""
        if self is other:
            return True
        shared = self._folders & other._folders
        return self._outline(shared) == other._outline(shared)

    def _outline(self, folders: set[str]) -> object:
        with_conftest = {folder for folder in folders if join(folder, "conftest.py") in self.python}
        return self.packages & folders, with_conftest, self._declared, self._guessed, self._pythonpath, self.extensions

    def project_of(self, path: str) -> str:
        """The folder of the innermost project that holds a file."""
        return next(folder for folder in folders_above(path) if folder in self.projects)

    def base_folder(self, path: str) -> str:
        """The first folder above `path` that is no package: what pytest, or running it, puts on `sys.path`."""
        return next((folder for folder in folders_above(path) if folder not in self.packages), "")

    def module_name(self, path: str) -> str:
        base = self.base_folder(path)
        root = max((root for root in self._declared if is_within(base, root)), key=len, default="")
        between = base[len(root) :].strip("/").split("/")
        while between and (between[0] in _CONTAINERS or not all(map(str.isidentifier, between))):
            del between[0]
        parts = [*between, *path[len(base) :].lstrip("/").removesuffix(".py").split("/")]
        return ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)

    def module_at(self, stem: str) -> str | None:
        """The file that is the module at a path without its suffix."""
        for path in (join(stem, "__init__.py"), stem + ".py"):
            if path in self.python:
                return path
        return self.extensions.get(stem)

    def locate(self, importer: str, dotted: str, is_test: bool) -> ImportedFiles:
        key = folder_of(importer), dotted, is_test
        if key not in self._located:
            self._located[key] = self._locate(importer, dotted, is_test)
        return self._located[key]

    def _locate(self, importer: str, dotted: str, is_test: bool) -> ImportedFiles:
        parts = tuple(filter(None, dotted.split(".")))
        if dots := len(dotted) - len(dotted.lstrip(".")):
            above = list(folders_above(importer))
            if dots > len(above):
                return ImportedFiles([], parts)
            return self._descend(above[dots - 1], parts, inside=True)
        if not parts:
            return ImportedFiles([], parts)
        is_stdlib = parts[0] in sys.stdlib_module_names
        return self._search(self._search_path(importer, is_test, is_stdlib), parts)

    def locate_beyond(self, package: str, parts: tuple[str, ...]) -> ImportedFiles:
        """In the folders that a package may add to its `__path__`: its namesakes, and those that hold packages."""
        roots = [*self._declared, *self._guessed]
        below_root = folder_of(package)[len(self.base_folder(package)) :].lstrip("/")
        namesakes = [join(root, below_root) for root in roots]
        return self._search(namesakes + roots, parts)

    def _search(self, folders: Iterable[str], parts: tuple[str, ...]) -> ImportedFiles:
        for folder in folders:
            found = self._descend(folder, parts)
            if found.files:
                return found
        return ImportedFiles([], parts)

    def _descend(self, folder: str, parts: tuple[str, ...], inside: bool = False) -> ImportedFiles:
        files = [f"{folder}/__init__.py"] if inside and folder in self.packages else []
        left = parts
        for index, part in enumerate(parts):
            folder = join(folder, part)
            if path := self.module_at(folder):
                files.append(path)
                left = parts[index + 1 :]
                if folder not in self.packages:
                    break
            elif folder not in self.holds_code:
                break
        return ImportedFiles(files, left)

    def _search_path(self, importer: str, is_test: bool, is_stdlib: bool) -> tuple[str, ...]:
        if is_stdlib:  # only what is put first on `sys.path` can hide the standard library
            return (self.base_folder(importer), *self._pythonpath) if is_test else self._pythonpath
        key = folder_of(importer), is_test
        if key not in self._search_paths:
            roots = dict.fromkeys(self._likely_roots(importer, is_test))
            self._search_paths[key] = tuple(root for root in roots if root in self.holds_code)
        return self._search_paths[key]

    def _likely_roots(self, importer: str, is_test: bool) -> Iterator[str]:
        """The folders that may be on `sys.path` when a file is imported, the likeliest first."""
        above = list(folders_above(importer))
        if is_test:  # pytest puts these first
            yield self.base_folder(importer)
            yield from (self.base_folder(at + "/") for at in above if join(at, "conftest.py") in self.python)
        yield from self._pythonpath
        for folder in above:
            if folder in self.projects:
                yield from (folder, join(folder, "src"))
        yield from (root for root in self._declared + self._guessed if not _is_aside(root))
        if is_test:
            yield from (folder for folder in above if folder not in self.packages)
        else:
            yield self.base_folder(importer)
        yield from (root for root in self._declared if _is_aside(root) and "test" not in root)


def _without_suffixes(path: str) -> str:
    stem, _, _ = file_name(path).partition(".")
    return join(folder_of(path), stem)


def _with_parents(folders: Iterable[str]) -> set[str]:
    return {above for folder in folders for above in folders_above(folder + "/")}


def _is_aside(root: str) -> bool:
    """Whether a folder holds sample projects, which must not answer for real packages of the same name."""
    return any(part.startswith(("test", "example", "doc", "fixture", "demo", ".")) for part in root.split("/"))
