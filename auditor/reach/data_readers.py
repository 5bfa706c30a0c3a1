"""The code through which a data file or an extension is reached."""

from fnmatch import fnmatchcase

from auditor.project.bindings import header, only_binds
from auditor.project.layout import file_name, folders_above, is_within
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.use_finder import uses_in


class DataReaders:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._naming: dict[str, dict[str, list[Symbol]]] = {}  # by folder, then by a part of a path

    def of(self, path: str) -> list[Symbol]:
        """The code in its top-level package that names the file, or else one of the data folders that hold it."""
        layout = self._project.layout
        home = next((folder for folder in folders_above(path) if folder in layout.modules_in), "")
        enclosing = [home, *(folder for folder in folders_above(home) if folder in layout.packages)]
        naming = self._naming_in(enclosing[-1])
        name = file_name(path)
        globs = [text for text in naming if "*" in text and "." in text[1:] and fnmatchcase(name, text)]
        readers = [symbol for text in (name, *globs) for symbol in naming.get(text, ())]
        if path in layout.extensions.values():
            return [Symbol(path, ""), *readers]
        return readers or [symbol for text in self._near_names(path, home) for symbol in naming.get(text, ())]

    def _near_names(self, path: str, home: str) -> list[str]:
        """What code may spell of a path that it computes: a folder, or beside the code, the stem or the suffix."""
        *folders, name = path.removeprefix(home + "/").split("/")
        stem, dot, suffix = name.partition(".")
        if not folders and not self._holds_code(home):  # a package that is there for its data
            folders = [file_name(home), self._project.dotted_name(Symbol(home + "/__init__.py", ""))]
        return folders or [stem, dot + suffix]

    def _holds_code(self, folder: str) -> bool:
        return any(self._project.module(file).body for file in self._project.layout.modules_in.get(folder, ()))

    def _naming_in(self, folder: str) -> dict[str, list[Symbol]]:
        """The production code in a folder, by each part of a path or glob that it spells."""
        if folder in self._naming:
            return self._naming[folder]
        naming = self._naming[folder] = {}
        for path in [path for path in self._project.modules("production") if is_within(path, folder)]:
            module = self._project.module(path)
            effects = [part for each, _ in module.statements() if not only_binds(each) for part in header(each)]
            spelled = [(each.qualname, _strings_in(each)) for each in module.definitions()]
            for qualname, strings in (("", uses_in(effects).strings), *spelled):
                for part in {part for text in strings for part in text.split("/") if part}:
                    naming.setdefault(part, []).append(Symbol(path, qualname))
        return naming


def _strings_in(definition: Definition) -> tuple[str, ...]:
    if definition.kind == "function":
        return definition.uses.strings
    return uses_in(header(definition.node)).strings
