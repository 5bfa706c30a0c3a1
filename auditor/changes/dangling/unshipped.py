"""Code that works in the checkout, and fails once installed because the packaging leaves a module or its data out."""

from collections.abc import Iterator, Set
from fnmatch import fnmatchcase

from auditor.changes.dangling.imports import needed_imports
from auditor.changes.dangling.model import Dangling
from auditor.project.distribution import MANIFEST, Selection
from auditor.project.layout import PROJECT_FILES, file_name, folder_of, folders_above, join
from auditor.project.project import Project
from auditor.project.symbol import Symbol

_LEFT_OUT = "the packaging leaves out"


def in_packaging(base: Project, head: Project, changed: Set[str]) -> Iterator[Dangling]:
    added = (changed & head.layout.python) - base.layout.python
    for folder in sorted(head.layout.projects):
        is_repackaged = any(join(folder, name) in changed for name in PROJECT_FILES)
        modules = head.layout.python if is_repackaged else added
        own = [path for path in sorted(modules) if head.layout.project_of(path) == folder]
        selection = head.packaging(folder).selection() if own else None
        if selection is None:
            continue
        earlier = base.packaging(folder).selection()
        if earlier == selection:
            own = [path for path in own if path in added]
        for path in own:
            was_left_out = path not in added and earlier is not None and not _holds(earlier, base, path)
            if not _holds(selection, head, path) and not was_left_out and head.role(path) == "production":
                yield from _shipped_importers(head, selection, path)


def in_package_data(base: Project, head: Project, changed: Set[str]) -> Iterator[Dangling]:
    edited = {folder_of(path) for path in changed if file_name(path) in (*PROJECT_FILES, MANIFEST)}
    for folder in sorted(edited & head.layout.projects):
        before, after = base.packaging(folder).package_data(), head.packaging(folder).package_data()
        if before is None or after is None or set(before) <= set(after):
            continue
        for path in head.tree.under(folder):
            is_dropped = not path.endswith(".py") and _is_listed(path, before) and not _is_listed(path, after)
            if is_dropped and not head.layout.packages.isdisjoint(folders_above(path)):
                yield from (Dangling(reader, f"the file {path}", _LEFT_OUT, False) for reader in _readers(head, path))


def _is_listed(path: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(f"/{path}", f"*/{pattern.replace('**/', '*')}") for pattern in patterns)


def _readers(head: Project, path: str) -> list[Symbol]:
    return head.roles.data.readers(path) if head.role(path) == "production" else []


def _holds(selection: Selection, project: Project, path: str) -> bool:
    return selection.holds(project.layout.module_name(path), is_package=path.endswith("/__init__.py"))


def _shipped_importers(head: Project, selection: Selection, left_out: str) -> Iterator[Dangling]:
    """It is never certain, since a build plugin or a manifest may add the file."""
    shipped = {path for path in head.layout.python if _holds(selection, head, path)}
    for path in sorted(head.importers(left_out, shipped)):
        for user, dotted, statement in needed_imports(head, path) if head.role(path) == "production" else ():
            if head.locate(path, dotted).innermost == left_out:
                yield Dangling(user, head.layout.module_name(left_out), _LEFT_OUT, False, statement)
