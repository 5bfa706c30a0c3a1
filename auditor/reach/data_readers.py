"""The code through which a data file or an extension is reached."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from auditor.project.bindings import header, only_binds
from auditor.project.layout import file_name, folders_above, is_within
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition, Module
from auditor.syntax.use_finder import uses_in

_IN_GLOB = rb"[\w.*?\[\]!-]*"
# The end of a string, or of a part of a path, such as "*.json" or "rates.*".
_GLOB = re.compile(rb"""(?:\*[\w?\[\]!-]*\.|\.[\w?\[\]!-]*\*)%s["'/{]""" % _IN_GLOB)


class DataReaders:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._naming = cache(self._find_naming)

    def of(self, path: str) -> list[Symbol]:
        """The code in its top-level package that names the file, or else one of the data folders that hold it."""
        layout = self._project.layout
        home = next((folder for folder in folders_above(path) if folder in layout.modules_in), "")
        *_, top = home, *(folder for folder in folders_above(home) if folder in layout.packages)
        name = file_name(path)
        globbing = (symbol for symbol, glob in self._naming(top, "*") if "." in glob[1:] and fnmatchcase(name, glob))
        readers = [*self._spelling(top, [name]), *globbing]
        if path in layout.extensions.values():
            return [Symbol(path, ""), *readers]
        return readers or self._spelling(top, self._near_names(path, home))

    def _near_names(self, path: str, home: str) -> list[str]:
        """What code may spell of a path that it computes: a folder, or beside the code, the stem or the suffix."""
        *folders, name = path.removeprefix(home + "/").split("/")
        stem, dot, suffix = name.partition(".")
        if not folders and not self._holds_code(home):  # a package that is there for its data
            folders = [file_name(home), self._project.dotted_name(Symbol(home + "/__init__.py", ""))]
        return folders or [stem, dot + suffix]

    def _holds_code(self, folder: str) -> bool:
        return any(self._project.module(file).body for file in self._project.layout.modules_in.get(folder, ()))

    def _spelling(self, folder: str, texts: Iterable[str]) -> list[Symbol]:
        return [symbol for text in texts if text for symbol, part in self._naming(folder, text) if part == text]

    def _find_naming(self, folder: str, text: str) -> list[tuple[Symbol, str]]:
        """The production code in a folder that has some text in a part of a path or glob, with that part."""
        project = self._project
        pattern = _GLOB if text == "*" else re.compile(rb"""["'/}]%s["'/{]""" % re.escape(text.encode()))
        paths = project.files_matching(pattern, [path for path in project.layout.python if is_within(path, folder)])
        return [
            (Symbol(path, qualname), part)
            for path in sorted(paths)
            if project.role(path) == "production"
            for qualname, strings in _strings_by_definition(project.module(path), text)
            for part in sorted({part for string in strings for part in string.split("/") if text in part})
        ]


def _strings_by_definition(module: Module, text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The module's own come first. It may pass over definitions that lack the text."""
    effects = [part for each, _ in module.other_statements() if not only_binds(each) for part in header(each)]
    yield "", uses_in(effects).strings
    definitions = module.definitions() if text == "*" else module.definitions_spelling([text])
    yield from ((each.qualname, _strings_in(each)) for each in definitions)


def _strings_in(definition: Definition) -> tuple[str, ...]:
    if definition.kind == "function":
        return definition.uses.strings
    return uses_in(header(definition.heading)).strings
