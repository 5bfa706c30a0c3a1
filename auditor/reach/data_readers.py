"""The code through which a data file or an extension is reached."""

from fnmatch import fnmatchcase

from auditor.project.bindings import header
from auditor.project.layout import file_name, folders_above, is_within
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.use_finder import uses_in


class DataReaders:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._naming: dict[str, dict[str, list[Symbol]]] = {}  # by folder, then by file name

    def of(self, path: str) -> list[Symbol]:
        """The code in its top-level package that names the file, or else the modules beside it."""
        layout = self._project.layout
        home = next((folder for folder in folders_above(path) if folder in layout.modules_in), "")
        enclosing = [home, *(folder for folder in folders_above(home) if folder in layout.packages)]
        naming = self._naming_in(enclosing[-1])
        name = file_name(path)
        globs = [text for text in naming if "*" in text and "." in text[1:] and fnmatchcase(name, text)]
        readers = [symbol for text in (name, *globs) for symbol in naming.get(text, ())]
        if path in layout.extensions.values():
            return [Symbol(path, ""), *readers]
        return readers or [Symbol(file, "") for file in self._project.tree.under(home) if file in layout.python]

    def _naming_in(self, folder: str) -> dict[str, list[Symbol]]:
        """The production definitions in a folder, by each file name or glob that they spell."""
        if folder in self._naming:
            return self._naming[folder]
        naming = self._naming[folder] = {}
        paths = [path for path in self._project.modules("production") if is_within(path, folder)]
        for path in paths:
            for definition in self._project.module(path).definitions():
                for text in _strings_in(definition):
                    naming.setdefault(file_name(text), []).append(Symbol(path, definition.qualname))
        return naming


def _strings_in(definition: Definition) -> tuple[str, ...]:
    if definition.kind == "function":
        return definition.uses.strings
    return uses_in(header(definition.node)).strings
