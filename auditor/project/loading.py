"""Which files a module loads or runs: by import, by a dotted name in a string, or by a script's path."""

from collections.abc import Iterable, Iterator, Set

from auditor.project.bindings import is_dead
from auditor.project.layout import file_name, folder_of, folders_above, is_within, join, module_stem
from auditor.project.outlines import Outline
from auditor.project.sources import Sources
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Import, ImportFrom


class LoadedFiles:
    """Searches among some candidates only, so that most modules can be passed over by their words."""

    def __init__(self, sources: Sources, candidates: Set[str], *, under_test: bool) -> None:
        self._sources = sources
        self._layout = sources.layout
        self._candidates = candidates
        self._under_test = under_test
        self._found: dict[str, Set[str]] = {}
        self._by_stem: dict[str, list[str]] = {}
        for path in sorted(candidates):
            self._by_stem.setdefault(module_stem(path), []).append(path)
        self._names = {*self._by_stem, *(file_name(folder_of(path)) for path in candidates)}

    def by(self, path: str) -> Set[str]:
        """The candidates that a module loads directly."""
        if path not in self._found:
            self._found[path] = set(self.directly(path, self._sources.outlines([path])[path]))
        return self._found[path]

    def loads(self, path: str, module: str) -> bool:
        """Most code that loads a module does so in its own import statements, which cost little to parse."""
        if path not in self._found:
            statements = (each.node for each in self._sources.skimmed(path).ordered if _is_running_import(each))
            imports = {import_loaded(each) for each in statements if isinstance(each, (Import, ImportFrom))}
            if module in self.directly(path, Outline.of(imports, set())):
                return True
        return module in self.by(path)

    def directly(self, path: str, outline: Outline) -> Iterator[str]:
        return (file for file in self._loaded_by(path, outline) if file in self._candidates)

    def _loaded_by(self, path: str, outline: Outline) -> Iterator[str]:
        if self._under_test:
            yield from self._by_bare_name(path, outline)
        if self._names.isdisjoint(outline.names):
            return
        for dotted in outline.imports:
            if not self._names.isdisjoint(dotted.split(".")):
                yield from self._imported(path, outline, dotted)
        for text in outline.code_strings:
            if text.startswith(":"):
                yield from self._imported(path, outline, text.removeprefix(":"))
            elif text.endswith(".py"):
                yield from self._scripts(path, outline, text)
            else:
                yield from self._named(path, text.replace(":", "."))

    def _imported(self, path: str, outline: Outline, dotted: str) -> Iterable[str]:
        if dotted.endswith("*"):  # a computed name, or a star import
            package, _, _ = dotted.rpartition(".")
            if dotted in outline.imports:
                return self._imported(path, outline, package + "." if not package.strip(".") else package)
            return self._modules_of(path, package)
        if files := self._layout.locate(path, dotted, self._under_test).files:
            return files
        # The module may have put a folder on `sys.path`.
        first, _, _ = dotted.partition(".")
        namesakes = self._by_stem.get(first, [])
        if not namesakes or not any(each.loads_by_path for each in (outline, *self._conftests_above(path))):
            return ()
        return [file for file in namesakes if self._is_folder_named(path, outline, file)]

    def _modules_of(self, path: str, package: str) -> Iterator[str]:
        for stem in self._by_stem if package else ():
            if not stem.startswith("test_") and (
                module := self._layout.locate(path, f"{package}.{stem}", self._under_test).module
            ):
                yield module

    def _named(self, path: str, dotted: str) -> Iterable[str]:
        """For a string such as "tools.search.rank". One such as "setup.cfg" names nothing in its module."""
        if self._names.isdisjoint(dotted.split(".")):
            return ()
        found = self._layout.locate(path, dotted, self._under_test)
        if found.innermost not in self._candidates:
            return ()
        is_bound = not found.left or found.left[0] in self._sources.module(found.innermost).bindings
        return found.files if is_bound else ()

    def _scripts(self, path: str, outline: Outline, text: str) -> Iterator[str]:
        """A bare name such as "main.py" is as likely to be a file that the code writes, so its folder must be named."""
        ending = text.removeprefix("./").lstrip("/").rpartition("../")[-1]
        for file in self._by_stem.get(module_stem(ending), ()):
            is_match = f"/{file}".endswith(f"/{ending}")
            if is_match and ("/" in ending or self._is_folder_named(path, outline, file)):
                yield file

    def _by_bare_name(self, path: str, outline: Outline) -> Iterator[str]:
        """For `load("gate")`, where a helper adds the folder and the suffix."""
        if outline.loads_by_path:
            for stem in self._by_stem.keys() & outline.path_parts:
                yield from (file for file in self._by_stem[stem] if self._is_folder_named(path, outline, file))

    def _is_folder_named(self, path: str, outline: Outline, file: str) -> bool:
        """By the module at `path`, by a conftest above it, or by lying in it. So must the folders around it be."""
        folder = folder_of(file.removesuffix("/__init__.py"))
        if not folder:
            return False
        parts = outline.path_parts.union(*(each.path_parts for each in self._conftests_above(path)))
        return all(is_within(path, each) or file_name(each) in parts for each in folders_above(folder + "/"))

    def _conftests_above(self, path: str) -> Iterable[Outline]:
        if not self._under_test:
            return ()
        conftests = {join(folder, "conftest.py") for folder in folders_above(path)}
        return self._sources.outlines(conftests & self._layout.python).values()


def _is_running_import(definition: Definition) -> bool:
    return definition.kind == "import" and not is_dead(definition.conditions)
