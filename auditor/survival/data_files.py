"""Golden files, snapshots and cassettes, tied to the tests that read them."""

import fnmatch
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Set
from functools import cache, partial
from pathlib import PurePosixPath

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.collect.table_files import gained_entries, read_table
from auditor.errors import AuditError
from auditor.project.symbol import Symbol
from auditor.survival import mentions
from auditor.survival.model import Loss
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import last_name, subterms
from auditor.syntax.module import Scope
from auditor.syntax.nodes import Node, digest, pack

_MAX_BYTES = 4 << 20
_LISTING = frozenset({"glob", "rglob", "iglob", "iterdir", "listdir", "scandir", "walk", "copytree"})
_UNSPECIFIC = {"", "test", "tests", "testing"}
_DATA_FOLDERS = ("data", "testdata", "test_data")  # where plugins such as pytest-datadir look unasked
_PROSE = (".md", ".rst", ".lock", ".pyi", ".typed")
_SEPARATOR = re.compile(r"[/\\]")
_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")
_AMBER_ENTRY = re.compile(rb"^# name: (.*?)(?:\[.*\]|\.\d+)?\r?$", re.MULTILINE)


def data_losses(base: Suite, head: Suite, edited: list[str], forms: NormalFormBuilder) -> Iterator[Loss]:
    """A loss for each old test whose data the patch rewrites or deletes."""
    if not edited:
        return
    tests = [test for test in head.tests.values() if test.id in base.tests and test.definition is not None]
    unclaimed = []
    for path in edited:
        owners = _named_after(base, head, path, tests)
        yield from (data_loss(base, head, path, test.id) for test in owners or ())
        if owners is None:
            unclaimed.append(path)
    gained_rows = cache(partial(_gained_rows, base, head))
    for test in _mentioning(head, unclaimed, tests):
        form = forms.passing_form(test)
        terms = list(subterms(form.terms))
        texts = {term[1] for term in terms if term[0] == "str" and len(term[1]) < 300 and "\n" not in term[1]}
        named = [PurePosixPath(text.replace("\\", "/")) for text in texts]
        lists = any(last_name(term) in _LISTING for term in terms)
        read = (path for path in unclaimed if _reads(test, PurePosixPath(path), named, lists))
        for path in read:
            if not (_only_loops_over(form, PurePosixPath(path).name) and gained_rows(path)):
                yield data_loss(base, head, path, test.id)


def _only_loops_over(form: NormalForm, name: str) -> bool:
    """Whether a test's checks come by a file's content only one row at a time."""
    claims = tuple(check.claim for check in form.checks)
    rows = {id(term): term for term in subterms(claims) if term[0] == "each"}
    return _spell(subterms(tuple(rows.values())), name) and not _spell(subterms(claims, closed=rows), name)


def _spell(terms: Iterable[Node], name: str) -> bool:
    return any(term[0] == "str" and term[1].endswith(name) for term in terms)


def _gained_rows(base: Suite, head: Suite, path: str) -> bool:
    before, after = (read_table(side.tree, path) if path in side.tree.files else None for side in (base, head))
    is_wider = (
        isinstance(before, dict) and isinstance(after, dict) and before == {key: after.get(key) for key in before}
    )
    return is_wider or gained_entries(before, after)


def edited_data(base: Suite, head: Suite, changed: Set[str]) -> list[str]:
    return [path for path in sorted(changed) if _is_test_data(base, path) and not _is_equivalent(base, head, path)]


def _is_test_data(base: Suite, path: str) -> bool:
    if path not in base.tree.files or path.endswith(".py") or base.project.role(path) == "production":
        return False
    if base.project.role(path) == "test":
        return not base.tests_in(path)
    # Elsewhere, docs and project settings are what such tests check, and not what they expect.
    is_setting = path.endswith(_SETTINGS) or ("/" not in path and path.endswith((".toml", ".cfg", ".ini")))
    return not (is_setting or path.endswith(_PROSE) or path.startswith((".", "doc/", "docs/", "examples/")))


def _contents(base: Suite, head: Suite, path: str) -> tuple[bytes, bytes] | None:
    try:
        if all(
            path in suite.tree.files and suite.tree.repo.size(suite.tree.files[path]) <= _MAX_BYTES
            for suite in (base, head)
        ):
            return base.tree.read(path), head.tree.read(path)
    except AuditError:
        pass
    return None


def _is_equivalent(base: Suite, head: Suite, path: str) -> bool:
    if base.tree.files[path] == head.tree.files.get(path):
        return True
    contents = _contents(base, head, path) if path.endswith(".json") else None
    try:
        return contents is not None and len({json.dumps(json.loads(each), sort_keys=True) for each in contents}) == 1
    except (ValueError, RecursionError):
        return False


def _named_after(base: Suite, head: Suite, path: str, tests: list[Test]) -> list[Test] | None:
    """The tests that a plugin would find this file for, by its name. None if it isn't named after any."""
    parts = re.split(r"[/.]", re.sub(r"\[.*\]", "", path))
    stems = {each: PurePosixPath(each).stem for each in base.test_files}
    files = {each for each, stem in stems.items() if stem in parts}
    nearest = {each for each in files if path.startswith(each.rpartition("/")[0])} or files
    candidates = [test for test in tests if test.path in nearest]
    if path.endswith(".ambr"):
        old, new = map(_amber_entries, _contents(base, head, path) or (base.tree.read(path), b""))
        edited = {name for name, _ in old - new}
        return [test for test in candidates if test.id.partition("::")[2].replace("::", ".").encode() in edited]
    if nearest and any(
        part.startswith("test") and part not in ("test", "tests", "testing")
        for part in parts[-3:]
        if part not in stems.values()
    ):
        return [
            test
            for test in candidates
            if any(re.match(rf"{test.id.rpartition('::')[2]}(__?[\d_].*)?$", part) for part in parts)
        ] or None
    return None


def _amber_entries(content: bytes) -> set[tuple[bytes, bytes]]:
    pieces = _AMBER_ENTRY.split(content)[1:]
    return {(name, body.strip()) for name, body in zip(pieces[::2], pieces[1::2], strict=True)}


def _mentioning(suite: Suite, paths: list[str], tests: list[Test]) -> Iterator[Test]:
    """The tests that hold the name of one of these files or its folder in a string, or use something that does."""
    names = {name for path in map(PurePosixPath, paths) for name in (path.name, path.parent.name)} - _UNSPECIFIC
    texts = {name.encode(errors="replace") for name in names}

    @cache
    def naming_them(scope: Scope) -> list[str]:
        entries = (entry for entry in mentions.entries(scope) if any(each in entry.facts for each in texts))
        return [
            name
            for entry in entries
            if any(not names.isdisjoint(_SEPARATOR.split(text)) for text in mentions.strings_in(entry.facts))
            for name in entry.names
        ]

    reached: dict[tuple[str, tuple[Symbol, ...]], set[bytes]] = {}
    for test in tests if paths else ():
        key = test.path, test.classes
        if key not in reached:
            modules = map(suite.project.module, [test.path, *suite.support_files(test.path)])
            scopes = [*modules, *mentions.class_scopes(suite.project, test.classes)]
            reached[key] = mentions.spread(
                scopes, mentions.needles(name for each in scopes for name in naming_them(each))
            )
        if reached[key] and test.definition:
            facts = mentions.packed(test.definition) + pack(
                [test.definition.name, *(each.name for each in suite.automatic(test))]
            )
            if mentions.holds_any(facts, reached[key]):
                yield test


def _reads(test: Test, path: PurePosixPath, named: list[PurePosixPath], finds_files: bool) -> bool:
    """Whether a test's strings lead to a file: by its name, by a pattern, or by its folder and a computed name."""
    folders = {part for each in named for part in each.parts}
    names_folder = path.parent.name in folders - _UNSPECIFIC
    is_beside = path.parent in PurePosixPath(test.path).parents
    if any(each.name == path.name and each.parent.name in ("", "..", path.parent.name) for each in named):
        return names_folder or is_beside or path.parent.name in (*_DATA_FOLDERS, PurePosixPath(test.path).stem)
    if patterns := [each.name for each in named if "*" in each.name]:
        return (names_folder or is_beside) and any(fnmatch.fnmatchcase(path.name, each) for each in patterns)
    if any(each.stem == path.stem for each in named):
        return names_folder
    names_siblings = any(each.suffix and each.stem for each in named)
    return names_folder and finds_files and not names_siblings


def data_loss(base: Suite, head: Suite, path: str, test: str) -> Loss:
    contents = _contents(base, head, path)
    is_text = contents is not None and not any(b"\0" in each for each in contents)
    before, after = _first_difference(*contents) if contents and is_text else (None, None)
    return Loss(
        kind="rewritten",
        tests=(test,),
        path=path,
        qualname="",
        detail=f"reads {path}, which the patch {'rewrites' if path in head.tree.files else 'deletes'}",
        before=before,
        after=after,
        certain=False,
        content=digest((base.tree.files[path], head.tree.files.get(path))),
    )


def _first_difference(old: bytes, new: bytes) -> tuple[str | None, str | None]:
    sides = [each.decode(errors="replace").splitlines() for each in (old, new)]
    pair = next((pair for pair in itertools.zip_longest(*sides) if pair[0] != pair[1]), (None, None))
    return pair[0] and pair[0][:200], pair[1] and pair[1][:200]
