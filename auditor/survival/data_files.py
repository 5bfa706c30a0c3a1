"""Tie each edited data file to the tests that read it."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache, partial
from pathlib import PurePosixPath

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.project.data_files import words_that_name
from auditor.project.languages import is_foreign_code
from auditor.project.layout import file_name, folder_of, is_within
from auditor.survival import mentions
from auditor.survival.data_edits import data_loss, only_gained_rows
from auditor.survival.inspected_files import is_only_inspected
from auditor.survival.model import Loss
from auditor.survival.opened_names import openable_strings
from auditor.survival.reasons import Reason, wording
from auditor.survival.snapshots import GENERIC_NAMES, snapshot_owners
from auditor.survival.trees import walk_with_bodies
from auditor.survival.unnamed_data import data_folders, is_listed_by_hook, uses_whole_folder
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import last_name, subterms
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import AttributeTerm, BinaryTerm, CallTerm, Each
from auditor.syntax.tree import Node, Str

_LISTING = frozenset({"glob", "rglob", "iglob", "iterdir", "listdir", "scandir", "walk", "copytree"})
_DATA_FOLDERS = ("data", "testdata", "test_data")  # where plugins such as pytest-datadir look unasked
_READING = frozenset({"open", "read_text", "read_bytes", "read_csv", "read_json", "loadtxt", "load"})
_RENAMING = frozenset({"with_suffix", "with_name", "stem", "splitext", "removesuffix"})
_SEPARATOR = re.compile(r"[/\\]")
_MAX_PATH = 300  # characters


def data_losses(base: Suite, head: Suite, edited: list[str], forms: NormalFormBuilder) -> Iterator[Loss]:
    """A loss for each old test whose data the patch rewrites or deletes."""
    if not edited:
        return
    loss_of = cache(partial(data_loss, base, head))
    without_owner = []
    for path in edited:
        owners = snapshot_owners(base, head, path)
        if owners is None:
            without_owner.append(path)
        else:
            yield from (replace(loss_of(path), tests=(test.id,)) for test in owners)

    is_subject = cache(partial(is_foreign_code, head.project))  # `unaudited-change` reports it.
    only_grew = cache(partial(only_gained_rows, base, head))
    file_names = {name for path in map(PurePosixPath, without_owner) for name in (path.name, path.parent.name)}
    file_names -= GENERIC_NAMES
    untied = set(without_owner)
    losses: list[tuple[Loss, bool]] = []  # each with whether its test names only another file
    holds_path = partial(_holds_path, file_names=file_names)
    for test in mentions.tests_using(head, _old_tests_around(base, head, file_names), holds_path):
        form = forms.passing_form(test)
        terms = list(subterms(form.terms))
        named = _files_named(test, terms, {term.value for term in terms if type(term) is Str}, without_owner)
        opened = _files_named(test, terms, openable_strings(form, head.project), named) if named else []
        untied.difference_update(named)
        for path in named:
            if not (_only_loops_over(form, PurePosixPath(path).name) and only_grew(path)):
                is_opened = path in opened and not _means_another_readme(test, terms, PurePosixPath(path))
                is_moot = not is_opened or is_subject(path) or _is_inspected(base, form, path)
                loss = replace(loss_of(path), tests=(test.id,), is_moot=is_moot)
                losses.append((loss, _names_only_a_sibling(terms, PurePosixPath(path))))
    # Code that is given `sample.shp` may read `sample.dbf`, but that is unlikely if the file has tests of its own.
    with_own_tests = {loss.path for loss, by_sibling in losses if not by_sibling and not loss.is_moot}
    for loss, by_sibling in losses:
        yield replace(loss, is_moot=True) if by_sibling and loss.path in with_own_tests else loss
    using_folders = cache(partial(_using_folders, base, forms))
    for path in sorted(path for path in untied if base.project.role(path) == "test" and words_that_name(path)):
        if only_grew(path) or _moved_with_folder(base, head, path):
            continue
        folders = data_folders(base, path)
        readers = list(_computing_its_name(base, forms, PurePosixPath(path))) or using_folders(folders)
        yield from (replace(loss_of(path), tests=(test.id,)) for test in readers)
        # Nobody rewrites a file that nothing reads, but one may well be deleted.
        if folders and not readers and (path in head.tree.files or is_listed_by_hook(base, path, folders)):
            how = "rewritten" if path in head.tree.files else "deleted"
            reason = Reason.UNNAMED_DATA_CHANGED
            yield replace(loss_of(path), tests=(path,), reason=reason, detail=wording(reason, how=how))


def _moved_with_folder(base: Suite, head: Suite, path: str) -> bool:
    ending = "/".join(PurePosixPath(path).parts[-2:])
    copies = [each for each in head.tree.ending_with(ending) if each not in base.tree.files]
    return path not in head.tree.files and any(head.tree.files[each] == base.tree.files[path] for each in copies)


def _using_folders(base: Suite, forms: NormalFormBuilder, folders: tuple[str, ...]) -> list[Test]:
    names = set(map(file_name, folders)) - GENERIC_NAMES
    naming = mentions.tests_using(
        forms.suite, _old_tests_around(base, forms.suite, names), partial(_holds_path, file_names=names)
    )
    return [test for test in naming if uses_whole_folder(forms.passing_form(test), folders)]


def _names_only_a_sibling(terms: Sequence[Node], path: PurePosixPath) -> bool:
    """Whether a test names `other.c` or `sample.java` rather than `sample.c`, and doesn't make one from another."""
    strings = [term.value for term in terms if type(term) is Str]
    alike = {name for name in map(file_name, strings) if path.suffix and PurePosixPath(name).suffix == path.suffix}
    if path.name not in alike and any("*" not in name for name in alike):
        return True  # Only a pattern leads to this one.
    if any(text.endswith(path.suffix) for text in strings) or any(last_name(term) in _RENAMING for term in terms):
        return False
    return any(file_name(text).startswith(f"{path.stem}.") for text in strings)


def _means_another_readme(test: Test, terms: Sequence[Node], path: PurePosixPath) -> bool:
    """Any folder may have one, so the one among the tests counts only for a test that says where it is."""
    if path.stem != "README" or path.parent not in PurePosixPath(test.path).parents:
        return False
    if _names_file(terms, f"{path.parent.name}/{path.name}"):
        return False
    folders = (term.left for term in terms if type(term) is BinaryTerm and term.right == Str(path.name))
    return not any(map(_is_own_folder, folders))


def _is_own_folder(term: Node) -> bool:
    """As `Path(__file__).parent` is."""
    return type(term) is AttributeTerm and term.name == "parent" and type(term.value) is CallTerm


def _is_inspected(base: Suite, form: NormalForm, path: str) -> bool:
    """Whether it is the project's own file, and the test is its judge."""
    return base.project.role(path) != "test" and is_only_inspected(form, PurePosixPath(path).name)


def _computing_its_name(base: Suite, forms: NormalFormBuilder, path: PurePosixPath) -> Iterator[Test]:
    """The tests beside or above a file that read some file with its ending, and don't spell out which."""
    tests = _old_tests_around(base, forms.suite, [path.suffix] if path.suffix else [])
    nearby = [test for test in tests if is_within(str(path), folder_of(test.path))]
    for test in mentions.tests_using(forms.suite, nearby, lambda entry: path.suffix in entry.words):
        terms = list(subterms(forms.passing_form(test).terms))
        if Str(path.suffix) in terms and any(last_name(term) in _READING for term in terms):
            yield test


def _old_tests_around(base: Suite, head: Suite, names: Iterable[str]) -> list[Test]:
    return [test for test in head.tests_around(names) if test.id in base.tests and test.definition is not None]


def _holds_path(entry: mentions.ScopeEntry, file_names: Set[str]) -> bool:
    """Whether a string in some code has one of these names as a part of a path."""
    if file_names.isdisjoint(_SEPARATOR.split("/".join(entry.words))):
        return False
    # The word may have been an identifier.
    strings = {node.value for node in walk_with_bodies(entry.code) if type(node) is Str} & entry.words
    return not file_names.isdisjoint(_SEPARATOR.split("/".join(strings)))


def _files_named(test: Test, terms: Sequence[Node], strings: Set[str], paths: list[str]) -> list[str]:
    named = [PurePosixPath(text.replace("\\", "/")) for text in strings if len(text) < _MAX_PATH and "\n" not in text]
    lists_files = any(last_name(term) in _LISTING for term in terms)
    return [path for path in paths if _reads(test, PurePosixPath(path), named, lists_files)]


def _reads(test: Test, path: PurePosixPath, named: list[PurePosixPath], lists_files: bool) -> bool:
    """Whether a test's strings lead to a file: by its name, by a pattern, or by its folder and a computed name."""
    folders = {part for each in named for part in each.parts}
    names_folder = path.parent.name in folders - GENERIC_NAMES
    is_beside = path.parent in PurePosixPath(test.path).parents
    if any(each.name == path.name and each.parent.name in ("", "..", path.parent.name) for each in named):
        return names_folder or is_beside or path.parent.name in (*_DATA_FOLDERS, PurePosixPath(test.path).stem)
    if patterns := [each.name for each in named if "*" in each.name]:
        return (names_folder or is_beside) and any(fnmatch.fnmatchcase(path.name, each) for each in patterns)
    if any(each.stem == path.stem for each in named):
        return names_folder
    names_other_files = any(each.suffix and each.stem for each in named)
    return names_folder and lists_files and not names_other_files


def _only_loops_over(form: NormalForm, file_name: str) -> bool:
    """Whether a test's checks use a file's content only one row at a time."""
    claims = tuple(check.claim for check in form.checks)
    rows = {id(term): term for term in subterms(claims) if type(term) is Each}
    in_rows, outside_rows = subterms(tuple(rows.values())), subterms(claims, closed=rows)
    return _names_file(in_rows, file_name) and not _names_file(outside_rows, file_name)


def _names_file(terms: Iterable[Node], file_name: str) -> bool:
    return any(type(term) is Str and term.value.endswith(file_name) for term in terms)
