"""Data files among the tests that no test names: something may still find them through their folder."""

from auditor.collect.suite import Suite
from auditor.project.data_files import words_that_name
from auditor.project.languages import is_foreign_test
from auditor.project.layout import file_name, folders_above
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import subterms
from auditor.symbolic.terms import BinaryTerm, PluginFixture
from auditor.syntax.tree import Node, Str


def data_folders(suite: Suite, path: str) -> tuple[str, ...]:
    """The folders above a file that are there to hold data. There are none for a file that is for people or tools."""
    if not words_that_name(path) or is_foreign_test(suite.project, path):
        return ()
    folders = [folder for folder in folders_above(path) if suite.project.roles.conventions.of_folder(folder) == "test"]
    with_tests = {folder for file in suite.test_files for folder in folders_above(file)}
    return tuple(folder for folder in folders if folder not in with_tests)


def uses_whole_folder(form: NormalForm, folders: tuple[str, ...]) -> bool:
    """Whether a test hands one of these folders to other code, or joins a computed name to it."""
    joined = {id(term): term for term in subterms(form.terms) if _joined_name(term) is not None}
    endings = filter(None, map(_path_ending, subterms(form.terms, closed=joined)))
    return any(f"/{folder}".endswith(f"/{ending}") for ending in endings for folder in folders)


def is_listed_by_hook(suite: Suite, path: str, folders: tuple[str, ...]) -> bool:
    """Whether a conftest above a file makes rows, and spells one of its folders."""
    names = set(map(file_name, folders))
    for module in map(suite.project.module, suite.conftests(path)):
        parts = (part for word in module.words for part in word.split("/"))
        if "pytest_generate_tests" in module.bindings and not names.isdisjoint(parts):
            return True
    return False


def _joined_name(term: Node) -> str | None:
    match term:
        case BinaryTerm(op="/", right=Str(value=name)):
            return name
    return None


def _path_ending(term: Node) -> str:
    """The last part that a path spells out. Empty for any other term, or a path in a temporary folder."""
    if isinstance(term, Str):
        return term.value.removeprefix("./").strip("/") if "/" in term.value else ""
    name = _joined_name(term)
    if name is None or any(type(part) is PluginFixture and "tmp" in part.name for part in subterms(term)):
        return ""
    _, _, ending = name.rpartition("../")
    return ending.strip("/")
