"""pytest's settings: which file holds them, and what they come to once `addopts` is applied."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

import iniconfig
from msgspec import Struct

from auditor.collect.arguments import Arguments, parse_arguments, split_words, without_test_name
from auditor.errors import AuditError
from auditor.git.tree import SYMLINK, Tree
from auditor.project.documents import parse_toml, table

_OWN_TOML_FILES = ("pytest.toml", ".pytest.toml")
_OWN_FILES = (*_OWN_TOML_FILES, "pytest.ini", ".pytest.ini")  # These win even when empty.
SETTINGS_FILES = (*_OWN_FILES, "pyproject.toml", "tox.ini", "setup.cfg")  # in order of precedence
MAX_TEXT_BYTES = 2 << 20
MAX_ARGUMENT_FILES = 20

DEFAULTS: dict[str, tuple[str, ...]] = {
    "python_files": ("test_*.py", "*_test.py"),
    "python_classes": ("Test",),
    "python_functions": ("test",),
    "norecursedirs": ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"),
    "doctest_optionflags": ("ELLIPSIS",),
    "collect_imported_tests": ("true",),
}
_WORD_LISTS = {*DEFAULTS, "addopts", "testpaths", "pythonpath", "usefixtures", "required_plugins"}
_RENAMED = {"xfail_strict": "strict_xfail"}

NAMING = ("python_classes", "python_functions", "collect_imported_tests")  # which names in a module are tests

Values = dict[str, tuple[str, ...]]
Runner = Literal["pytest", "unittest", "django", "doctest", "script"]  # the last is a test module run by itself


class Settings(Struct, frozen=True):
    """What `pytest` would use when run in `root`, or what another runner's command comes to in the same terms."""

    root: str = ""  # a folder, from the top of the repository
    path: str | None = None  # the file that won
    values: Values = {}  # by key, as words or lines, with `-o` applied and without `addopts`
    arguments: Arguments = Arguments()
    sources: frozenset[str] = frozenset()  # the files named by `@` and `-c`
    error: str | None = None
    runner: Runner = "pytest"

    def get(self, key: str) -> tuple[str, ...]:
        return self.values.get(key, DEFAULTS.get(key, ()))

    def flag(self, key: str) -> bool:
        return "".join(self.get(key)).lower() in ("true", "1", "yes", "y", "on", "t")

    def locate(self, relative: str) -> str:
        return join(self.root, relative)

    @property
    def pythonpath(self) -> tuple[str, ...]:
        return tuple(map(self.locate, self.get("pythonpath")))

    @property
    def testpaths(self) -> tuple[str, ...]:
        """Where collection starts: files, folders or globs. Empty means `root`."""
        named = self.arguments.paths or self.get("testpaths")
        return tuple(self.locate(without_test_name(path)) for path in named)


def join(folder: str, relative: str) -> str:
    """A path from the top of the repository, which is itself ""."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def read_text(tree: Tree, path: str) -> str:
    """Raises ValueError if the file is missing, too big or not UTF-8."""
    if path in tree.files and tree.mode(path) == SYMLINK:
        path = join(posixpath.dirname(path), tree.read(path).decode())
    if path not in tree.files:
        raise ValueError(f"{path} is not in the repository")
    try:
        if tree.repo.size(tree.files[path]) > MAX_TEXT_BYTES:
            raise ValueError(f"{path} is over {MAX_TEXT_BYTES >> 20} MiB")
        return tree.read(path).decode("utf-8-sig")
    except AuditError as error:
        raise ValueError(error.problem) from error


def read_document(tree: Tree, path: str) -> dict[str, object]:
    """A TOML or INI file as nested tables. Raises ValueError if it can't be read."""
    return _parse_document(path, read_text(tree, path))


@lru_cache(maxsize=32)
def _parse_document(path: str, text: str) -> dict[str, object]:
    try:
        if path.endswith(".toml"):
            return parse_toml(text)
        return {name: dict(keys) for name, keys in iniconfig.IniConfig(path, text).sections.items()}
    except (iniconfig.ParseError, RecursionError) as error:
        raise ValueError(str(error)) from error


def load_settings(tree: Tree, root: str = "", *, before_pytest_9: bool = False) -> Settings:
    for name in SETTINGS_FILES:
        path = join(root, name)
        if path not in tree.files:
            continue
        try:
            values = _pytest_values(tree, path, before_pytest_9)
            if values is not None:
                words = values.pop("addopts", ())
                return with_arguments(tree, Settings(root, path, values), words)
        except ValueError as error:
            return Settings(root, path, error=str(error))
    return Settings(root)


def with_arguments(tree: Tree, settings: Settings, words: Iterable[str]) -> Settings:
    """The settings under more command-line words. Raises ValueError if they name a file that can't be read."""

    def is_path(word: str) -> bool:
        return settings.locate(word) in tree.files or word == "." or bool(tree.under(settings.locate(word)))

    sources = set(settings.sources)
    words = list(_expand_files(tree, settings.root, words, sources))
    added = parse_arguments(words, is_path)
    values = dict(settings.values)
    earlier = settings.arguments
    if named := added.last("--config-file"):
        sources.add(settings.locate(named))
        values = _pytest_values(tree, settings.locate(named)) or {}
        earlier = parse_arguments(values.pop("addopts", ()), is_path)
    for override in added.all("--override-ini"):
        key, _, value = override.partition("=")
        values[_RENAMED.get(key, key)] = _split(key, value)
    if "addopts" in values:
        earlier = parse_arguments(values.pop("addopts"), is_path)
    options = {name: earlier.all(name) + added.all(name) for name in earlier.options | added.options}
    options.pop("--override-ini", None)
    arguments = Arguments(options, earlier.paths + added.paths)
    return Settings(settings.root, settings.path, values, arguments, frozenset(sources))


def _expand_files(tree: Tree, root: str, words: Iterable[str], sources: set[str]) -> Iterator[str]:
    """Replace each `@file` with its lines."""
    pending = list(words)[::-1]
    opened = 0
    while pending:
        word = pending.pop()
        if not word.startswith("@"):
            yield word
            continue
        opened += 1
        if opened > MAX_ARGUMENT_FILES:
            raise ValueError(f"more than {MAX_ARGUMENT_FILES} argument files are included")
        path = join(root, word.removeprefix("@"))
        sources.add(path)
        pending += filter(None, reversed(read_text(tree, path).splitlines()))


def _pytest_values(tree: Tree, path: str, before_pytest_9: bool = False) -> Values | None:
    """None when the file has nothing for pytest, which then tries the next."""
    name = posixpath.basename(path)
    if name not in _OWN_FILES and "pytest" not in read_text(tree, path):
        return None
    read_section = _section_before_pytest_9 if before_pytest_9 else _pytest_section
    section = read_section(name, read_document(tree, path))
    if section is None:
        return None
    return {_RENAMED.get(key, key): _split(key, value) for key, value in section.items()}


def _pytest_section(file_name: str, document: dict[str, object]) -> dict[str, object] | None:
    if file_name.endswith(".toml") and file_name not in _OWN_TOML_FILES:
        native = table(document, "tool", "pytest")
        if not native:
            return None
        merged = native | table(native, "ini_options")
        return {key: value for key, value in merged.items() if key != "ini_options"}
    heading = "tool:pytest" if file_name.endswith(".cfg") else "pytest"
    if heading not in document and file_name not in _OWN_FILES:
        return None
    return table(document, heading)


def _section_before_pytest_9(file_name: str, document: dict[str, object]) -> dict[str, object] | None:
    """pytest 7 and 8 know neither `pytest.toml` nor `[tool.pytest]`, and pass over an empty `.pytest.ini`."""
    if file_name in _OWN_TOML_FILES or (file_name == ".pytest.ini" and "pytest" not in document):
        return None
    if file_name.endswith(".toml"):
        tool = table(document, "tool", "pytest")
        return table(tool, "ini_options") if "ini_options" in tool else None
    return _pytest_section(file_name, document)


def _split(key: str, value: object) -> tuple[str, ...]:
    """A setting's value as words or as lines, whichever pytest takes for that key."""
    if isinstance(value, list):
        return tuple(map(str, value))
    text = str(value)
    if text.lower() in ("true", "false"):
        return (text.lower(),)
    if key in _WORD_LISTS:
        return tuple(split_words(text))
    return tuple(line.strip() for line in text.splitlines() if line.strip())
