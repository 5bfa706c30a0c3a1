"""The packages, modules, scripts and data that a project's packaging files list."""

import configparser
import re

from auditor.project.distribution import MANIFEST, Selection, manifest_patterns
from auditor.project.documents import parse_toml, table
from auditor.project.layout import PROJECT_FILES, join
from auditor.project.sources import Sources
from auditor.syntax.nodes import Assign, Call, Expr, Keyword, Name
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str

_CFG_DATA = "options.package_data"
_LISTS_FROM_GIT = re.compile(r"setuptools[-_](scm|git)|\bpbr\b").search
_DOCS_OR_TESTS = re.compile(r"(docs?|tests?|examples?)/").match
_SHIPPING_KEYS = ("packages", "py_modules", "scripts")  # of `setup()` and of setup.cfg


class Packaging:
    """That of the project in one folder. A file that can't be read declares nothing."""

    def __init__(self, sources: Sources, folder: str) -> None:
        self._sources = sources
        self._folder = folder
        self._pyproject = self._read_toml()
        self._setup_cfg = self._read_cfg()

    def shipped(self) -> list[str]:
        """Packages, modules and scripts, each as a dotted name or a path. Patterns are left as they are."""
        tools = table(self._pyproject, "tool")
        setuptools, hatch = table(tools, "setuptools"), table(tools, "hatch", "build")
        wheel = table(hatch, "targets", "wheel")
        name = table(self._pyproject, "project").get("name") or table(tools, "poetry").get("name")
        declared = [
            *(setuptools.get(key) for key in ("packages", "py-modules", "script-files")),
            table(setuptools, "packages", "find").get("include"),
            *(wheel.get(key) for key in ("packages", "include", "only-include")),
            hatch.get("packages"),
            [table(each).get("include") for each in _items(table(tools, "poetry").get("packages"))],
            [table(tools, "flit", "module").get("name"), table(tools, "uv", "build-backend").get("module-name")],
            [name.replace("-", "_").lower()] if isinstance(name, str) else [],
            *(self._cfg_words("options", key) for key in _SHIPPING_KEYS),
            *(self.setup_argument(key) for key in _SHIPPING_KEYS),
        ]
        return [text for listed in declared for text in _strings(listed) if text]

    def shipped_data(self) -> list[str]:
        """The files and folders outside any package that are installed with it, as paths or patterns."""
        tools = table(self._pyproject, "tool")
        hatch = table(tools, "hatch", "build")
        wheel = table(hatch, "targets", "wheel")
        sources = [*table(hatch, "force-include"), *table(wheel, "force-include"), *table(wheel, "shared-data")]
        listed = [path for paths in table(tools, "setuptools", "data-files").values() for path in _strings(paths)]
        return [join(self._folder, path.strip("/")) for path in (*sources, *listed, *self.setup_argument("data_files"))]

    def selection(self) -> Selection | None:
        """None if the build works out for itself what to ship, or is told in a way that can't be read."""
        tools = table(self._pyproject, "tool")
        hatch = table(tools, "hatch", "build")
        hatch = hatch | table(hatch, "targets", "wheel")
        if hatch.get("packages"):
            adds_more = not hatch.keys().isdisjoint(("force-include", "only-include", "include", "artifacts"))
            return None if adds_more else Selection.of_trees(_strings(hatch["packages"]))
        poetry = table(tools, "poetry")
        if included := [table(each).get("include") for each in _items(poetry.get("packages"))]:
            paths = _strings(included)
            is_plain = "include" not in poetry and all(path.removesuffix(".py").isidentifier() for path in paths)
            return Selection.of_trees(paths) if is_plain else None
        settings = table(tools, "setuptools")
        return None if self._ships_code_as_data(settings) else self._setuptools_selection(settings)

    def _ships_code_as_data(self, settings: dict[str, object]) -> bool:
        """setuptools takes an unlisted subpackage for its parent's data, if git or the manifest lists its files."""
        is_asked = any("include_package_data" in self._text(name) for name in PROJECT_FILES)
        if not is_asked and not (settings and settings.get("include-package-data", True)):
            return False
        return self._lists_from_git or any(each.endswith(("*", "*.py")) for each in self._manifest)

    @property
    def _lists_from_git(self) -> bool:
        return any(_LISTS_FROM_GIT(self._text(name)) for name in PROJECT_FILES)

    @property
    def _manifest(self) -> list[str]:
        """Its patterns, without those for the docs and the tests."""
        return [each for each in manifest_patterns(self._text(MANIFEST)) if not _DOCS_OR_TESTS(each)]

    def _setuptools_selection(self, settings: dict[str, object]) -> Selection | None:
        modules = [*_strings(settings.get("py-modules")), *self._cfg_words("options", "py_modules")]
        modules += self.setup_argument("py_modules")
        if isinstance(packages := settings.get("packages"), list):
            return Selection(_strings(packages), [], modules)
        if find := table(settings, "packages", "find"):
            return Selection(_strings(find.get("include")) or ["*"], _strings(find.get("exclude")), modules)
        if listed := self._cfg_words("options", "packages"):
            if listed[0].endswith(":"):  # `find:` or `find_namespace:`
                included, excluded = (self._cfg_words("options.packages.find", key) for key in ("include", "exclude"))
                return Selection(included or ["*"], excluded, modules)
            return Selection(listed, [], modules)
        nodes = walk(self._sources.module(join(self._folder, "setup.py")).body)
        given = [node.value for node in nodes if isinstance(node, Keyword) and node.name == "packages"]
        return Selection.of_setup_argument(given[0], modules) if len(given) == 1 else None

    def package_data(self) -> list[str] | None:
        """Patterns for the ends of the paths that setuptools ships as data. None if something else chooses them."""
        backend = str(table(self._pyproject, "build-system").get("build-backend", "setuptools"))
        if not backend.startswith("setuptools") or self._lists_from_git:
            return None
        listed = table(self._pyproject, "tool", "setuptools", "package-data").values()
        patterns = [pattern for each in listed for pattern in _strings(each)] + self.setup_argument("package_data")
        if self._setup_cfg.has_section(_CFG_DATA):
            patterns += (word for key in self._setup_cfg.options(_CFG_DATA) for word in self._cfg_words(_CFG_DATA, key))
        return patterns + self._manifest

    def _cfg_words(self, section: str, key: str) -> list[str]:
        return self._setup_cfg.get(section, key, fallback="").replace(",", " ").split()

    def setup_argument(self, name: str) -> list[str]:
        """The strings in a keyword argument in setup.py, if it is written out there or in a variable."""
        nodes = list(walk(self._sources.module(join(self._folder, "setup.py")).body))
        variables: dict[Expr, Expr] = {node.targets[0]: node.value for node in nodes if isinstance(node, Assign)}
        values = [node.value for node in nodes if isinstance(node, Keyword) and node.name == name]
        values += [variables[node] for node in walk(tuple(values)) if isinstance(node, Name) and node in variables]
        written = tuple(value for value in values if not isinstance(value, Call))  # such as `find_packages(exclude=…)`
        return [node.value for node in walk(written) if isinstance(node, Str)]

    def _read_toml(self) -> dict[str, object]:
        try:
            return parse_toml(self._text("pyproject.toml"))
        except (ValueError, RecursionError):
            return {}

    def _read_cfg(self) -> configparser.RawConfigParser:
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(self._text("setup.cfg"))
        except configparser.Error:
            parser.clear()
        return parser

    def _text(self, file: str) -> str:
        return self._sources.text(join(self._folder, file))


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _strings(value: object) -> list[str]:
    return [item for item in _items(value) if isinstance(item, str)]
