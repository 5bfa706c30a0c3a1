"""The code that reads a template, a settings file or other data that lies outside any package."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from weakref import WeakKeyDictionary

from auditor.project.bindings import header
from auditor.project.conventions import NOT_DATA, Conventions
from auditor.project.layout import file_name, folder_of, folders_above
from auditor.project.outlines import Outline, strings_in
from auditor.project.sources import Sources
from auditor.project.symbol import Symbol
from auditor.project.usage import Usage
from auditor.syntax.module import Module, names_bound_by
from auditor.syntax.nodes import Assign, BinaryOp, Call, Display, Expr, FString, Keyword, Pair, Parameter
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Node, Str, Tree
from auditor.syntax.use_finder import uses_in

# Code that works on other projects names these too, and means those projects' copies.
_FOR_TOOLS = re.compile(
    r"(.*/)?(.+\.lock|requirements.*\.(txt|in)|(tox|pytest|mypy)\.ini|pytest\.toml|mkdocs\.yml|MANIFEST\.in"
    r"|package(-lock)?\.json|VERSION(\.txt)?)|auditor\.toml|flake_ledger\.json|ledgers/[^/]+\.json|(.*/)?\..*"
).fullmatch
_NEVER_READ_WHOLE = re.compile(r"docs?|tests?|testing|build|dist|node_modules|venv").fullmatch
_ABOUT_FILES = re.compile(r"path|dir|folder|root|file|glob|loader|open|walk|template|static|^join$", re.I).search

# By module and by the part sought: the paths spelled, each with its definition. Revisions share most of their modules.
_PATHS: WeakKeyDictionary[Module, dict[str, list[tuple[str, str]]]] = WeakKeyDictionary()


def words_that_name(path: str) -> list[str]:
    """Code that reads a file spells one of these. There are none for a file that only tools read."""
    name, folders = file_name(path), path.split("/")[:-1]
    if name.startswith(".env"):
        return [name]
    if not name or NOT_DATA(name) or _FOR_TOOLS(path):
        return []
    return [name] if any(map(_NEVER_READ_WHOLE, folders)) else [name, *folders]


class DataFiles:
    def __init__(self, sources: Sources, conventions: Conventions, usage: Usage) -> None:
        self._sources = sources
        self._conventions = conventions
        self._usage = usage
        self._shipped_code_spelling = cache(self._find_shipped_code_spelling)

    def readers(self, path: str) -> list[Symbol]:
        """The shipped code that names the file, or else the code that names a folder above it."""
        return self.naming(path) or self._naming_folder(path)

    def naming(self, path: str) -> list[Symbol]:
        """The shipped code that names the file, which need not exist."""
        name = file_name(path)
        found = []
        for module in self._shipped_code_spelling(name):
            spelled = (*_strings(module, self._sources.module(module), name), *self._paths_in(module, name))
            naming = [symbol for symbol, text in spelled if _is_end_of(path, text)]
            if naming and self._may_mean(self._outline(module), path):
                found += naming
        return list(dict.fromkeys(found))

    def _find_shipped_code_spelling(self, part: str) -> list[str]:
        """The modules in which a file's or folder's name stands between quotes or slashes."""
        as_part = re.compile(rb"""["'/]%s["'/]""" % re.escape(part.encode()))
        paths = self._sources.matching(as_part, self._sources.spelling([part], self._usage.may_be_shipped))
        production = self._usage.named["production"]
        return sorted(path for path in paths if path in production or self._usage.is_shipped(path))

    def _outline(self, module: str) -> Outline:
        """It takes the whole file, so ask only about one that has a likely path."""
        return self._sources.outlines([module])[module]

    def _may_mean(self, outline: Outline, path: str) -> bool:
        """A bare name doesn't lead into the docs, examples or tests. Nor is a plain word the name of a file."""
        folder = folder_of(path)
        if file_name(path) not in outline.path_parts:
            return False
        if "." in file_name(path) and self._is_ordinary(folder):
            return True
        return bool(folder) and outline.path_parts.issuperset(folder.split("/"))

    def _naming_folder(self, path: str) -> list[Symbol]:
        words = words_that_name(path)
        holds_code = self._sources.layout.holds_code
        folders = [folder for folder in folders_above(path) if file_name(folder) in words and folder not in holds_code]
        return [
            symbol
            for folder in folders
            for module in self._shipped_code_spelling(file_name(folder))
            for symbol, text in self._paths_in(module, file_name(folder))
            if _covers(text, folder, path) and self._may_lead_to(self._outline(module), folder)
        ]

    def _may_lead_to(self, outline: Outline, folder: str) -> bool:
        spelled = [file_name(folder)] if self._is_ordinary(folder_of(folder)) else folder.split("/")
        return outline.path_parts.issuperset(spelled)

    def _is_ordinary(self, folder: str) -> bool:
        return self._conventions.of_folder(folder) == "production"

    def _paths_in(self, path: str, part: str) -> list[tuple[Symbol, str]]:
        """At least those that have some part."""
        module = self._sources.module(path)
        known = _PATHS.setdefault(module, {})
        if part not in known:
            known[part] = [
                (qualname, text) for qualname, code in _pieces(module, part) for text in _paths_spelled(code)
            ]
        return [(Symbol(path, qualname), text) for qualname, text in known[part]]


def _is_end_of(path: str, text: str) -> bool:
    ending = text.removeprefix("./").rpartition("../")[-1].removeprefix("*").strip("/")
    return bool(ending) and f"/{path}".endswith(f"/{ending}")


def _covers(text: str, folder: str, path: str) -> bool:
    """Whether a spelled path is the folder, or a pattern in it that the file fits."""
    start, _, pattern = text.rpartition("/")
    if "*" in pattern:
        return _is_end_of(folder, start.removesuffix("/**").removesuffix("/*")) and fnmatchcase(
            file_name(path), pattern
        )
    return _is_end_of(folder, text)


def _strings(path: str, module: Module, name: str) -> Iterator[tuple[Symbol, str]]:
    for definition in module.definitions_spelling([name]):
        yield from ((Symbol(path, definition.qualname), text) for text in strings_in(definition))
    effects = [part for each, _ in module.other_statements() if not names_bound_by(each) for part in header(each)]
    yield from ((Symbol(path, ""), text) for text in uses_in(effects).strings)


def _pieces(module: Module, name: str) -> Iterator[tuple[str, Tree]]:
    for definition in module.definitions_spelling([name]):
        function = definition.function
        code = (function.decorators, function.parameters, definition.body) if function else header(definition.heading)
        yield definition.qualname, code
    for statement, _ in module.other_statements():
        if not names_bound_by(statement):
            yield "", header(statement)


def _paths_spelled(code: Tree) -> Iterator[str]:
    """The strings that are used as paths, with their parts joined. "*" stands for what is computed."""
    joined: set[int] = set()  # the ids of the nodes that are part of a longer path
    for node in walk(code):
        if id(node) not in joined:
            for parts in _uses_as_path(node):
                joined.update(map(id, walk(parts) if len(parts) > 1 else ()))
                yield "/".join(map(_spelling, parts))


def _uses_as_path(node: Node) -> Iterator[tuple[Expr, ...]]:
    match node:
        case BinaryOp(op="/"):
            yield _operands(node)
        case Call(args=args) if final_name(node.function) in ("join", "joinpath", "Path") and args:
            yield args
        case Call(args=values) if _ABOUT_FILES(final_name(node.function)):
            yield from ((value,) for value in values)
        case Assign(targets=(target, *_)) if _ABOUT_FILES(final_name(target)):
            yield from _each(node.value)
        case Keyword(name=str(name)) | Pair(key=Str(value=name)) if _ABOUT_FILES(name):
            yield from _each(node.value)
        case Parameter(name=name, default=default) if default and _ABOUT_FILES(name):
            yield from _each(default)
        case Str() | FString() if "/" in _spelling(node):
            yield (node,)


def _each(value: Expr) -> Iterator[tuple[Expr, ...]]:
    return ((item,) for item in (value.items if isinstance(value, Display) else (value,)))


def _operands(node: Expr) -> tuple[Expr, ...]:
    if isinstance(node, BinaryOp) and node.op == "/":
        return (*_operands(node.left), node.right)
    if isinstance(node, Call) and final_name(node.function) == "Path":
        return node.args
    return (node,)


def _spelling(node: Node) -> str:
    if isinstance(node, FString):
        return "".join(map(_spelling, node.parts))
    return node.value if isinstance(node, Str) else "*"
