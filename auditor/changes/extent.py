"""The changed files that lie beyond the audit of production code."""

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from auditor.changes.comparison import is_production
from auditor.changes.renames import defined_in
from auditor.project.languages import (
    is_foreign_code,
    is_foreign_test,
    is_product_page,
    language_of,
    package_test_commands,
)
from auditor.project.layout import folders_above
from auditor.project.page_scripts import scripts_in
from auditor.project.project import Project
from auditor.project.role_changes import doubtful_modules
from auditor.project.symbol import Symbol
from auditor.syntax.module import Kind


class ForeignFile(NamedTuple):
    path: str
    language: str
    is_test: bool
    old_blob: str | None
    new_blob: str | None


def foreign_changes(base: Project, head: Project, changed: Set[str]) -> list[ForeignFile]:
    """A new test is left out, since it can take nothing away."""
    found = []
    for path in sorted(changed):
        language = language_of(path)
        old, new = base.tree.files.get(path), head.tree.files.get(path)
        if package_test_commands(base, path) - package_test_commands(head, path):
            found.append(ForeignFile(path, "JavaScript", True, old, new))
        if language is None or old == new:
            continue
        was_test = old is not None and is_foreign_test(base, path)
        if was_test or any(path in side.tree.files and is_foreign_code(side, path) for side in (base, head)):
            found.append(ForeignFile(path, language, was_test, old, new))
    return found + _edited_page_scripts(base, head, changed)


def _edited_page_scripts(base: Project, head: Project, changed: Set[str]) -> list[ForeignFile]:
    """A script that only moves from one page to another is unchanged."""
    pages = [path for path in sorted(changed) if is_product_page(base, path) or is_product_page(head, path)]
    before, after = ({path: scripts_in(side.text(path)) for path in pages} for side in (base, head))
    edited = set[str]().union(*before.values()) ^ set[str]().union(*after.values())
    return [
        ForeignFile(path, "JavaScript", False, base.tree.files.get(path), head.tree.files.get(path))
        for path in pages
        if edited & (before[path] | after[path])
    ]


class Departure(NamedTuple):
    """Production code that is still there at head, where later changes to it would not be audited."""

    old_path: str
    new_path: str


def departures(base: Project, head: Project, changed: Set[str], is_excluded: Callable[[str], bool]) -> list[Departure]:
    staying = sorted(doubtful_modules(base, head, changed))
    found = [
        Departure(path, path)
        for path in staying
        if is_production(base, path)
        and not is_production(head, path)
        and base.module(path).body
        and not is_excluded(path)
    ]
    modules = sorted(changed & (base.layout.python | head.layout.python))
    outside = [
        path for path in modules if path in head.tree.files and (_escapes_audit(head, path) or is_excluded(path))
    ]
    if not outside:
        return found
    sources = [path for path in modules if not is_excluded(path)]
    gone: dict[tuple[str, Kind], str] = {
        (symbol.qualname, definition.kind): symbol.path
        for symbol, definition in defined_in(base, sources).items()
        if definition.kind != "variable" and not symbol.parent.qualname and head.kind(symbol) != definition.kind
    }
    for path in outside:
        arrived = [each for each in head.module(path).ordered if each.name not in base.module(path).bindings]
        origins = {gone[each.name, each.kind] for each in arrived if (each.name, each.kind) in gone}
        found += [Departure(origin, path) for origin in sorted(origins)]
    return found


def _escapes_audit(project: Project, path: str) -> bool:
    """Code that only the tests use may move in with them, but not to a corner of a package that users can import."""
    if project.roles.is_audited(path):
        return False
    if project.role(path) == "other":
        return True
    packages = [folder for folder in folders_above(path) if folder in project.layout.packages]
    return "tests" not in path.split("/") and any(project.roles.is_audited(f"{each}/__init__.py") for each in packages)


def first_tested(base: Project, head: Project, changed: Set[str], renames: Mapping[Symbol, Symbol]) -> set[str]:
    """The scripts that are production only because the patch gives them tests, which must not count against it."""
    modules = changed & head.layout.python
    fresh = {path for path in modules if head.roles.is_only_tested(path) and not is_production(base, path)}
    fresh -= {new.path for new in renames.values()}
    return {
        path for path in fresh if not any(is_production(base, each) for each in head.roles.usage.scripts_loading(path))
    }
