"""The production files in which to look for a dangling reference. Their text rules out most."""

import re
from collections.abc import Iterator, Set
from functools import partial
from itertools import filterfalse

from auditor.changes.dangling.losses import Losses
from auditor.closure import reachable
from auditor.project.layout import folder_of, module_stem
from auditor.project.project import Project
from auditor.project.spelling import code_spells
from auditor.project.symbol import Symbol, is_dunder
from auditor.syntax.module import Module

_STAR_IMPORT = re.compile(rb"import[ \t]*\*")


def possible_users(head: Project, losses: Losses, called: Set[str]) -> Iterator[str]:
    """Of what was lost, and of the functions and classes that are `called` in another way now."""
    suspects = head.files_spelling({*losses.modules, *called})
    for name in filterfalse(is_dunder, losses.members):
        as_member = re.compile(rb"""(?:[.'"]|def)[\s\\]*%s\b""" % re.escape(name).encode())
        suspects |= head.files_matching(as_member, head.files_spelling([name]))
    for path, names in losses.by_module.items():
        for offering in reachable([path], partial(_passing_on, head, path, names)):
            suspects |= head.files_spelling(names, _naming(head, offering))
    names = losses.names | called
    for path in sorted(suspects):
        # A test file's role is quick to find, and a script's is not.
        if path in head.roles.usage.named["test"] and head.role(path) != "production":
            continue
        if _uses_or_overrides(head.skimmed(path), names) and head.role(path) == "production":
            yield path


def _naming(project: Project, path: str) -> set[str]:
    """The files that may get at a module's names directly. A relative import needn't name a package."""
    inside = project.tree.under(folder_of(path)) if path.endswith("__init__.py") else ()
    return project.files_spelling([module_stem(path)]) | project.layout.python.intersection(inside)


def _passing_on(project: Project, origin: str, lost: Set[str], path: str) -> Iterator[str]:
    """The files through which other code may get at what `origin` lost, without naming `path`."""
    naming = _naming(project, path) & project.roles.usage.may_be_shipped
    stem = re.escape(module_stem(path)).encode()
    yield from project.files_matching(re.compile(rb"%s\s+as\b" % stem), naming)
    for each in project.files_matching(_STAR_IMPORT, naming):
        if "*" in project.skimmed(each).bindings and path in project.imports(each):
            yield each
    for each in project.files_spelling(lost, naming):
        imported = (found.name for found in project.skimmed(each).ordered if found.kind == "import")
        if any(project.resolve(each, (name,)).symbol == Symbol(origin, "") for name in lost & set(imported)):
            yield each


def _uses_or_overrides(module: Module, names: Set[str]) -> bool:
    if any(code_spells(module, name) for name in names):
        return True
    classes = (each for each in module.ordered if each.kind == "class" and any(map(each.may_spell, names)))
    return any(cls.members and not names.isdisjoint(cls.members.bindings) for cls in classes)
