"""The modules whose role may differ between two revisions. Finding every module's role would read the whole project."""

from collections.abc import Set

from auditor.closure import reachable
from auditor.project.layout import PROJECT_FILES, file_name, folder_of, module_stem
from auditor.project.revision import Revision
from auditor.project.shipping import START_FILES

_DECLARING = (*PROJECT_FILES, *START_FILES, ".sh")


def doubtful_modules(old: Revision, new: Revision, changed: Set[str]) -> set[str]:
    """Of those that both have. The changed ones are among them."""
    shared = old.layout.python & new.layout.python
    if not old.layout.searches_like(new.layout) or _names_suggest_other_roles(old, new, changed):
        return (old.roles.named_aside | new.roles.named_aside | changed) & shared
    found = {module for path in changed if path.endswith(".py") for module in _resting_on_edit(old, new, path)}
    if old.layout is not new.layout or any(path.endswith(_DECLARING) for path in changed):
        found |= old.roles.usage.declared ^ new.roles.usage.declared
    found |= (old.roles.usage.doctested ^ new.roles.usage.doctested) & new.roles.usage.named["other"]
    resting = reachable(found, lambda path: old.roles.usage.loaded_by(path) | new.roles.usage.loaded_by(path))
    return {*resting, *changed} & shared


def _names_suggest_other_roles(old: Revision, new: Revision, changed: Set[str]) -> bool:
    before, after = old.roles.conventions, new.roles.conventions
    suspects = old.layout.python & new.layout.python
    if old.layout is new.layout:
        suspects &= {*changed, *after.unsettled_by(changed)}
    return any(before.of_file(path) != after.of_file(path) for path in suspects)


def _resting_on_edit(old: Revision, new: Revision, path: str) -> set[str]:
    """The modules whose role an edit to this one may alter directly."""
    found = old.roles.usage.loaded_by(path) ^ new.roles.usage.loaded_by(path)
    if path not in old.layout.python or path not in new.layout.python:  # It may hide a namesake from imports.
        found.update(each for each in new.layout.named.get(module_stem(path), ()) if _is_helper(new, each))
    if _is_helper(old, path) or _is_helper(new, path):  # A dotted string leads to it only if it binds the rest.
        found.add(path)
    if file_name(path) == "conftest.py" and _search_path(old, path) != _search_path(new, path):
        found |= new.roles.usage.named["other"]
    return found


def _is_helper(revision: Revision, path: str) -> bool:
    return path in revision.roles.named_aside and not revision.roles.is_test_named(path)


def _search_path(revision: Revision, conftest: str) -> tuple[bool, set[str]]:
    """Whether a conftest adds to `sys.path`, and the folders of scripts that it names."""
    if conftest not in revision.layout.python:
        return False, set()
    outline = revision.outlines([conftest])[conftest]
    folders = {name for path in revision.roles.usage.named["other"] for name in folder_of(path).split("/") if name}
    return outline.loads_by_path, folders & outline.path_parts
