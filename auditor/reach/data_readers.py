"""The code through which a data file or an extension is reached."""

from fnmatch import fnmatchcase

from auditor.project.bindings import header
from auditor.project.layout import file_name, folders_above, is_within
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.uses import Uses, uses_in


class DataReaders:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._naming: dict[str, dict[str, list[Symbol]]] = {}

    def of(self, path: str) -> list[Symbol]:
        """The code in its package that names the file, or else the package's modules."""
        layout = self._project.layout
        package = next((folder for folder in folders_above(path) if folder in layout.modules_in), "")
        top = next(at for at in reversed([package, *folders_above(package)]) if at in layout.packages or at == package)
        named = self._named_in(top)
        patterns = [text for text in named if "*" in text and "." in text[1:] and fnmatchcase(file_name(path), text)]
        readers = [symbol for text in (file_name(path), *patterns) for symbol in named.get(text, ())]
        if path in layout.extensions.values():
            return [Symbol(path, ""), *readers]
        return readers or [Symbol(file, "") for file in self._project.tree.under(package) if file in layout.python]

    def _named_in(self, folder: str) -> dict[str, list[Symbol]]:
        if folder not in self._naming:
            named = self._naming[folder] = {}
            for path in self._project.modules("production"):
                for definition in self._project.module(path).definitions() if is_within(path, folder) else ():
                    is_function = definition.kind == "function"
                    uses = Uses(*definition.uses) if is_function else uses_in(header(definition.node))
                    for text in uses.strings:
                        named.setdefault(file_name(text), []).append(Symbol(path, definition.qualname))
        return self._naming[folder]
