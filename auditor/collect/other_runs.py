"""The runs of a project's test commands, as far as they reach tests that a plain `pytest` doesn't."""

from collections.abc import Callable, Iterator, Mapping

from auditor.collect.command_settings import command_settings
from auditor.collect.commands.known import KnownCommand
from auditor.collect.discovery import search_of
from auditor.collect.search import SELECTING_TESTS, Search
from auditor.collect.selection import selects_all
from auditor.collect.settings import NAMING, Settings
from auditor.git.tree import Tree
from auditor.project.layout import folder_of
from auditor.syntax.store import SyntaxStore


def implied_commands(tree: Tree, top: Search) -> list[KnownCommand]:
    """What a project that spells out no test command is taken to use, besides pytest."""
    folders = [folder_of(path) for path in tree.ending_with("manage.py")]
    if django := [KnownCommand("django", each, (), True) for each in folders if not each or not top.why_pruned(each)]:
        return django
    if top.settings.path or tree.ending_with("conftest.py"):
        return []
    return [KnownCommand("unittest", "", (), True)]


def distinct_searches(
    tree: Tree, store: SyntaxStore, known: Mapping[str, Settings], commands: list[KnownCommand]
) -> list[Search]:
    """Commands that differ only in how they report are one search."""
    searches = {}
    for command in commands:
        if command.counts:
            settings = command_settings(tree, known, command.runner, command.folder, command.words)
            search = search_of(tree, store, settings)
            searches[search.key] = search
    return [search for search in searches.values() if not search.finds_no_start]


def added_files(search: Search, plain_search: Callable[[str], Search]) -> Iterator[str]:
    """The files in which a run may find a test that the plain `pytest` of their project doesn't."""
    for path in search.files():
        plain = plain_search(path)
        adds_doctests = search.holds_doctests(path) and not plain.holds_doctests(path)
        adds_tests = search.holds_tests(path) and not plain.holds_tests(path)
        if (
            adds_doctests
            or adds_tests
            or plain.why_passed_over(path)
            or _may_select_more(search.settings, plain.settings)
        ):
            yield path


def _may_select_more(other: Settings, plain: Settings) -> bool:
    if other.runner == "pytest" and any(other.get(key) != plain.get(key) for key in NAMING):
        return True
    is_alike = all(other.arguments.all(option) == plain.arguments.all(option) for option in SELECTING_TESTS)
    return not selects_all(plain) and not is_alike
