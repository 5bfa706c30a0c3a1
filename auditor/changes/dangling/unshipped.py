"""Imports that work in the checkout, and fail once installed because the packaging leaves a module out."""

from collections.abc import Iterator, Set

from auditor.changes.dangling.imports import needed_imports
from auditor.changes.dangling.model import Dangling
from auditor.project.distribution import Selection
from auditor.project.layout import PROJECT_FILES, join
from auditor.project.project import Project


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


def _holds(selection: Selection, project: Project, path: str) -> bool:
    return selection.holds(project.layout.module_name(path), is_package=path.endswith("/__init__.py"))


def _shipped_importers(head: Project, selection: Selection, left_out: str) -> Iterator[Dangling]:
    """It is never certain, since a build plugin or a manifest may add the file."""
    shipped = {path for path in head.layout.python if _holds(selection, head, path)}
    for path in sorted(head.importers(left_out, shipped)):
        for user, dotted, statement in needed_imports(head, path) if head.role(path) == "production" else ():
            if head.locate(path, dotted).innermost == left_out:
                yield Dangling(user, head.layout.module_name(left_out), "the packaging leaves out", False, statement)
