"""Imports of libraries that the project no longer declares, or never did."""

import re
import sys
from collections.abc import Iterator, Set
from posixpath import normpath
from typing import NamedTuple

from auditor.changes.dangling.imports import NeededImport, needed_imports
from auditor.changes.dangling.model import REMOVED, Dangling
from auditor.project.documents import parse_toml, table
from auditor.project.layout import PROJECT_FILES, folder_of, join
from auditor.project.project import Project
from auditor.project.requirements import declared_in, is_requirements_file, normalise, parse_requirements, provides

_RUNTIME_REQUIREMENTS = (
    "requirements.txt",
    "requirements-prod.txt",
    *(f"requirements/{name}.txt" for name in ("base", "common", "main", "prod", "production")),
)
_PIPFILE = "Pipfile"
_CONDA_FILE = "environment.yml"
_CONDA_ITEM = re.compile(r"^ *- +(?:[\w-]+::)?([A-Za-z][\w.-]*)", re.MULTILINE).findall
_INCLUDED = re.compile(r"^(?:-r|--requirement)[ =]*(\S+)", re.MULTILINE).findall
_FOR_DEVELOPMENT = re.compile(r"dev.*|test(s|ing)?|docs?|lint.*|typing|ci|bench.*|cov.*").fullmatch


class Dependency(NamedTuple):
    name: str
    is_optional: bool = False  # it comes only with an extra


def in_dependencies(base: Project, head: Project, changed: Set[str]) -> Iterator[Dangling]:
    if not any(
        path.endswith((*PROJECT_FILES, _PIPFILE, _CONDA_FILE)) or is_requirements_file(path) for path in changed
    ):
        return
    for folder in sorted(head.layout.projects):
        now = dependencies_of(head, folder)
        dropped = _dropped(dependencies_of(base, folder), now)
        for path in head.modules("production") if dropped else ():
            if head.layout.project_of(path) == folder and not head.roles.is_only_tested(path):
                yield from _still_imported(head, path, dropped, now)


def dependencies_of(project: Project, folder: str) -> list[Dependency]:
    """What an installation brings with it. An application with no packaging has only requirements files."""
    declared = declared_in(project.tree, folder)
    required = [each.name for each in declared.required] or _in_requirements_files(project, folder)
    extras = [requirements for name, requirements in declared.extras.items() if not _FOR_DEVELOPMENT(name)]
    optional = [Dependency(each.name, is_optional=True) for requirements in extras for each in requirements]
    return [*map(Dependency, required), *optional]


def _in_requirements_files(project: Project, folder: str) -> list[str]:
    paths = [join(folder, name) for name in _RUNTIME_REQUIREMENTS]
    listed = [name for path in paths for name in _listed_in(project, path, ())]
    return listed or _in_pipfile(project, folder) or _in_conda_file(project, folder)


def _in_conda_file(project: Project, folder: str) -> list[str]:
    _, _, dependencies = project.text(join(folder, _CONDA_FILE)).partition("dependencies:")
    return list(map(normalise, _CONDA_ITEM(dependencies)))


def _in_pipfile(project: Project, folder: str) -> list[str]:
    try:
        return list(map(normalise, table(parse_toml(project.text(join(folder, _PIPFILE))), "packages")))
    except (ValueError, RecursionError):
        return []


def _listed_in(project: Project, path: str, including: tuple[str, ...]) -> list[str]:
    text = "" if path in including else project.text(path)
    names = [each.name for each in parse_requirements(text.splitlines())]
    for included in _INCLUDED(text):
        names += _listed_in(project, normpath(join(folder_of(path), included)), (*including, path))
    return names


def _comes_from(dotted: str, dependency: Dependency) -> bool:
    """Stricter than `provides`, for which flask-cors may be where `flask` comes from."""
    first, _, _ = dotted.partition(".")
    is_add_on = dependency.name.startswith(f"{normalise(first)}-") and not dependency.name.endswith(
        ("-binary", "-python")
    )
    return provides(dependency.name, dotted) and (not is_add_on or normalise(dotted).startswith(dependency.name))


def _dropped(before: list[Dependency], after: list[Dependency]) -> list[Dependency]:
    """Those that are gone, or that now come only with an extra."""
    listed = {each.name for each in after}
    required = {each.name for each in after if not each.is_optional}
    return [each for each in before if each.name not in (listed if each.is_optional else required)]


def _still_imported(head: Project, path: str, dropped: list[Dependency], now: list[Dependency]) -> Iterator[Dangling]:
    if not any(provides(each.name, dotted) for dotted in head.outlines([path])[path].imports for each in dropped):
        return
    for user, dotted, statement in _library_imports(head, path):
        lost = next((each for each in dropped if _comes_from(dotted, each)), None)
        suppliers = [each for each in now if provides(each.name, dotted)]
        if lost is None or any(not each.is_optional for each in suppliers):
            continue
        needs = f"the dependency {lost.name}"
        if not suppliers:
            yield Dangling(user, needs, REMOVED, not lost.is_optional, statement)
        elif not lost.is_optional and not user.qualname:
            yield Dangling(user, needs, "the patch makes optional", False, statement)


def _library_imports(project: Project, path: str) -> Iterator[NeededImport]:
    """Those from outside the repository and the standard library."""
    for found in needed_imports(project, path):
        first, _, _ = found.dotted.partition(".")
        if first and first not in sys.stdlib_module_names and not project.locate(path, found.dotted).files:
            yield found


def undeclared_imports(base: Project, head: Project, path: str) -> Iterator[Dangling]:
    """New imports of a library that the base never mentions, where the project lists its dependencies."""
    old_imports = base.outlines([path])[path].imports if path in base.tree.files else ()
    if set(head.outlines([path])[path].imports) <= set(old_imports) or head.roles.is_only_tested(path):
        return
    new = [found for found in _library_imports(head, path) if found.dotted not in old_imports]
    if not new:
        return
    folder = head.layout.project_of(path)
    now, before = dependencies_of(head, folder), dependencies_of(base, folder)
    # A new requirement may go by any name.
    if not now or {each.name for each in now} - {each.name for each in before}:
        return
    for user, dotted, statement in new:
        first, _, _ = dotted.partition(".")
        if not any(provides(each.name, dotted) for each in now) and not _is_known(base, head, first):
            yield Dangling(user, f"the library {first}", "the project does not declare", False, statement)


def _is_known(base: Project, head: Project, library: str) -> bool:
    """Whether the base imports it, or a lock file or the repository's own layout has it."""
    if library in head.layout.named:
        return True
    outlines = base.outlines(base.spelling([library], "production"))
    imports = (dotted for outline in outlines.values() for dotted in outline.imports)
    if any(f"{dotted}.".startswith(f"{library}.") for dotted in imports):
        return True
    locked = re.compile(rf"^name = \"{re.escape(library).replace('_', '[-_]')}\"", re.MULTILINE | re.IGNORECASE)
    return any(locked.search(head.text(name)) for name in ("uv.lock", "poetry.lock", "pdm.lock"))
