"""Entry points, dotted names in strings and file names that lead nowhere once the patch is in."""

import re
from collections.abc import Iterator, Set

from auditor.changes.dangling.model import REMOVED, UNDEFINED, Dangling
from auditor.changes.dangling.modules import missing_name
from auditor.changes.dangling.sites import pieces_spelling
from auditor.project.entry_points import entry_points
from auditor.project.layout import PROJECT_FILES, file_name, folder_of, join
from auditor.project.outlines import Outline
from auditor.project.page_scripts import is_page
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.syntax.nodes import Call, Pair, Statement
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Str
from auditor.syntax.words import words_in

_SETTINGS = (".yaml", ".yml", ".ini", ".conf")
_INCLUDED_TEMPLATE = re.compile(r"""\{%[-+]? *(?:extends|include|import|from) +["']([^"']+)["'](?! *ignore)""").findall
_DOTTED = re.compile(r"\b[A-Za-z_]\w*+(?:[.:][A-Za-z_]\w*+)+")


def in_entry_points(base: Project, head: Project) -> Iterator[Dangling]:
    for folder in sorted(head.layout.projects):
        if head.roles.conventions.of_folder(folder) != "production":
            continue
        files = [path for name in PROJECT_FILES if (path := join(folder, name)) in head.tree.files]
        for entry in entry_points(head.tree, folder):
            target, _, _ = entry.target.partition("[")
            dotted = target.replace(" ", "").replace(":", ".")
            path = next((each for each in files if entry.name in head.text(each)), files[0])
            user = Symbol(path, entry.name)
            if _is_lost(base, head, path, dotted):
                yield Dangling(user, dotted, REMOVED, True, name=dotted.rpartition(".")[-1])
            elif missing_name(head, path, dotted) and entry not in entry_points(base.tree, folder):
                yield Dangling(user, dotted, UNDEFINED, True)
        for path, word in head.roles.start_words(folder):
            dotted = word.replace(":", ".")
            if "." in dotted and all(map(str.isidentifier, dotted.split("."))) and _is_lost(base, head, path, dotted):
                yield Dangling(Symbol(path, ""), dotted, REMOVED, True, name=dotted.rpartition(".")[-1])


def in_strings(base: Project, head: Project, path: str, lost: Set[str]) -> Iterator[Dangling]:
    """Such as "shop.middleware.Auth" in a list of settings. It may be a mere label, so none is certain."""
    pieces = pieces_spelling(Symbol(path, ""), head.module(path), [*lost])
    strings = {text for piece in pieces for uses in (piece.uses, piece.outer_uses) for text in uses.strings}
    for text in Outline.of(set(), strings).code_strings:
        dotted = text.removeprefix(":").replace(":", ".")
        if lost.isdisjoint(dotted.split(".")) or text.endswith(".py") or not _is_lost(base, head, path, dotted):
            continue
        statements = (statement for statement, _ in head.module(path).statements())
        holder = next((each for each in statements if text.removeprefix(":") in words_in(each)), None)
        if holder is None or not _is_label(holder, text):
            yield Dangling(Symbol(path, ""), dotted, REMOVED, False, holder, dotted.rpartition(".")[-1])


def in_lazy_exports(base: Project, head: Project, path: str, lost: Set[str]) -> Iterator[Dangling]:
    """Such as `{"tax": "shop.book"}` in a module whose `__getattr__` imports names as they are asked for."""
    module = head.module(path)
    if "__getattr__" not in module.bindings:
        return
    for statement, _ in module.statements():
        for node in walk(statement):
            match node:
                case Pair(key=Str(value=name), value=Str(value=home)) if name in lost:
                    if _is_lost(base, head, path, f"{home}.{name}"):
                        yield Dangling(Symbol(path, ""), f"{home}.{name}", REMOVED, False, statement, name)


def in_settings(base: Project, head: Project, lost: Set[str]) -> Iterator[Dangling]:
    """Such as `class: shop.log.Json` in a file of settings that is shipped or read."""
    for path in sorted(path for path in head.tree.files if path.endswith(_SETTINGS)):
        if head.roles.conventions.of_folder(folder_of(path)) != "production":
            continue
        names = {text.replace(":", ".") for text in _DOTTED.findall(head.text(path))}
        for dotted in sorted(name for name in names if not lost.isdisjoint(name.split("."))):
            if _is_lost(base, head, path, dotted) and head.role(path) == "production":
                yield Dangling(Symbol(path, ""), dotted, REMOVED, False, name=dotted.rpartition(".")[-1])


def in_file_names(base: Project, head: Project, changed: Set[str]) -> Iterator[Dangling]:
    """Deleted data files that production code still names."""
    for path in sorted(changed - head.tree.files.keys()):
        if path.endswith(".py") or base.role(path) != "production":
            continue
        for reader in head.roles.data.naming(path):
            namesakes = head.tree.ending_with(file_name(path))
            if not any(reader in head.roles.data.naming(other) for other in namesakes):
                yield Dangling(reader, f"the file {path}", REMOVED, False)
        if is_page(path):
            yield from (
                Dangling(Symbol(page, ""), f"the file {path}", REMOVED, False) for page in _including(head, path)
            )


def _including(head: Project, deleted: str) -> Iterator[str]:
    """The templates that extend or include a deleted one, by a name that no other file answers to."""
    for page in sorted(filter(is_page, head.tree.files)):
        names = [name for name in _INCLUDED_TEMPLATE(head.text(page)) if f"/{deleted}".endswith(f"/{name}")]
        if not all(map(head.tree.ending_with, names)) and head.role(page) == "production":
            yield page


def _is_lost(base: Project, head: Project, path: str, dotted: str) -> bool:
    was = base.resolve_import(path, dotted)
    if was.symbol is None or was.rest:
        return False
    return missing_name(head, path, dotted) or not head.locate(path, dotted).files


def _is_label(statement: Statement, text: str) -> bool:
    """Whether the string only names a logger or a tracer."""
    calls = [node for node in walk(statement) if isinstance(node, Call) and Str(text) in node.args]
    return any(final_name(call.function).lower().endswith(("logger", "tracer", "meter")) for call in calls)
