"""The modules that load a given one. Their text rules out most, so that few need parsing."""

import re
from collections.abc import Iterator, Set
from functools import cache, cached_property

from auditor.models.imports import IMPORTERS
from auditor.project.layout import file_name, folder_of, folders_above, is_within, module_stem
from auditor.project.loading import LoadedFiles
from auditor.project.sources import Sources
from auditor.project.spelling import code_spells

_RELATIVE = re.compile(rb"""["']\.+(?:[{%]|["']\s*\+)|__name__|__package__""")
_PLAIN_NAME = rb"""\s*["'][\w.]+["']\s*[,)]"""


class Loaders:
    def __init__(self, sources: Sources, among: Set[str], loaded: LoadedFiles) -> None:
        """`suspects(path)` lists those of `among` whose text suggests that they load a module, the smallest first."""
        self._sources = sources
        self._among = among
        self._loaded = loaded
        self.suspects = cache(self._find_suspects)
        self.exist_for = cache(self._find_any)
        self._without_naming = cache(self._find_without_naming)
        self._is_named_by_conftest = cache(self._find_in_conftests)

    def of(self, path: str) -> Iterator[str]:
        return (suspect for suspect in self.suspects(path) if self.confirm(suspect, path))

    def confirm(self, suspect: str, path: str) -> bool:
        is_unnamed = suspect in self._without_naming(path)
        may_load = is_unnamed or code_spells(self._sources.skimmed(suspect), module_stem(path))
        return may_load and self._loaded.loads(suspect, path)

    def _find_any(self, path: str) -> bool:
        return any(self.of(path))

    def _find_suspects(self, path: str) -> list[str]:
        return sorted((self._naming(path) | self._without_naming(path)) - {path}, key=self._sources.size_of)

    def _naming(self, path: str) -> set[str]:
        """Code spells each name on the way down to a module, from one of its own folders or from an import root."""
        sources = self._sources
        found = sources.spelling([module_stem(path)], self._among)
        naming = sources.matching(_as_script(module_stem(path)), found)
        inner = path
        for folder in folders_above(path):
            name = module_stem(inner)
            # A conftest may put a folder on `sys.path` for other tests.
            is_prepared = inner != path and self._is_named_by_conftest(name)
            found = found if is_prepared else sources.spelling([name], found)
            beside = {each for each in found if is_within(each, folder)}
            naming |= beside if is_prepared else sources.matching(_outside_prose(name), beside)
            found -= beside
            if folder in sources.layout.roots:
                naming |= sources.matching(_at_start_of_name(name), found)
            inner = folder
        return naming

    def _find_in_conftests(self, name: str) -> bool:
        conftests = self._sources.outlines(self._sources.spelling([name], self._conftests))
        return any(name in outline.path_parts for outline in conftests.values())

    def _find_without_naming(self, path: str) -> set[str]:
        found = self._computing_names_in(folder_of(path.removesuffix("/__init__.py")))
        if path.endswith("/__init__.py"):  # A relative import runs it.
            found.update(self._among & set(self._sources.tree.under(folder_of(path))))
        return found

    def _computing_names_in(self, package: str) -> set[str]:
        """The modules that may import any member of a package."""
        if not package:
            return set()
        inside = self._computing.intersection(self._sources.tree.under(package))
        naming = self._sources.spelling([file_name(package)], self._computing)
        before_computed = re.compile(rb"""%s\.(?:[{%%]|["'])""" % re.escape(file_name(package)).encode())
        return self._sources.matching(_RELATIVE, inside) | self._sources.matching(before_computed, naming)

    @cached_property
    def _computing(self) -> set[str]:
        calls = re.compile(rb"(?:%s)\((?!%s)" % ("|".join(IMPORTERS).encode(), _PLAIN_NAME))
        return self._sources.matching(calls, self._sources.spelling(IMPORTERS, self._among))

    @cached_property
    def _conftests(self) -> set[str]:
        return {path for path in self._among if file_name(path) == "conftest.py"}


def _as_script(stem: str) -> re.Pattern[bytes]:
    name = re.escape(stem).encode()
    return re.compile(rb"%s(?:(?<=/%s)|/__init__)\.py" % (name, name))


def _outside_prose(word: str) -> re.Pattern[bytes]:
    """A name in an import or a path. In a sentence it would follow some other word, and lead to nothing."""
    name = re.escape(word).encode()
    return re.compile(rb"%s(?:(?<![a-z] %s)|(?<=from %s)|(?<=import %s)|[./:]\w)" % (name, name, name, name))


def _at_start_of_name(word: str) -> re.Pattern[bytes]:
    """The first part of a dotted name, in an import or in a string."""
    name = re.escape(word).encode()
    imported = rb"(?<=from %s)|(?<=import %s)|(?<=, %s)(?: as |,|\s*$)" % (name, name, name)
    quoted = rb"""(?<=["']%s)[.:]\w|(?<=\(["']%s)["']""" % (name, name)
    return re.compile(rb"(?m)%s(?:%s|%s)" % (name, imported, quoted))
