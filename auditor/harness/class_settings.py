"""Attributes of a test class that no test reads, but from which Django sets each test up."""

import re
from collections.abc import Iterator

from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, may_change
from auditor.models.frameworks import CLASS_SETTINGS
from auditor.project.symbol import Symbol
from auditor.project.values import MAX_HOPS, ValueResolver
from auditor.syntax.nodes import BinaryOp, Display, Expr, Starred
from auditor.syntax.printing import show
from auditor.syntax.tree import Str

_FIXTURE_FORMATS = ("json", "jsonl", "yaml", "xml")
_FIXTURE_SUFFIX = re.compile(rf"\.({'|'.join(_FIXTURE_FORMATS)})$")
_ASSIGNS_ONE = re.compile(rb"\n[ \t]+(%s) *[:=]" % "|".join(CLASS_SETTINGS).encode())


def class_setting_changes(both: Comparison) -> Iterator[HarnessChange]:
    edited = set(both.test_code)
    paths = both.head.files_resting_on(edited) if edited and _may_have_settings(both) else []
    renamed = {new.id: old for old, new in both.relabelled} if paths else {}
    affected: dict[tuple[Symbol, Symbol], list[str]] = {}  # by their class on the base and at head
    for path in paths:
        earlier = {test.id: test for test in both.base.tests_in(path)} | renamed
        for test in both.head.tests_in(path):
            old = earlier.get(test.id)
            if old and old.kind == "unittest" and old.classes and test.classes:
                affected.setdefault((old.classes[-1], test.classes[-1]), []).append(test.id)
    for (old_class, new_class), ids in affected.items():
        bases = both.base.project.external_bases(old_class)
        if not all(name.startswith(("unittest.", "builtins.")) for name in bases):  # Those read no such attribute.
            yield from _changes_to(both, old_class, new_class, ids)


def _may_have_settings(both: Comparison) -> bool:
    """Most projects set none, and their text shows it."""
    for suite in (both.base, both.head):
        project = suite.project
        if project.files_matching(_ASSIGNS_ONE, project.files_spelling(CLASS_SETTINGS, project.roles.named_aside)):
            return True
    return False


def _changes_to(both: Comparison, old_class: Symbol, new_class: Symbol, ids: list[str]) -> Iterator[HarnessChange]:
    for name in CLASS_SETTINGS:
        before, after = _setting(both.base, old_class, name), _setting(both.head, new_class, name)
        if before == after or (name == "fixtures" and _keeps_fixtures(both, before, after)):
            continue
        yield HarnessChange(
            path=new_class.path,
            qualname=new_class.qualname,
            message=f"{new_class.name} no longer has the same `{name}`. {may_change(ids)}",
            before=f"{name} = {', '.join(before)}" if before else None,
            after=f"{name} = {', '.join(after)}" if after else None,
            tests=tuple(ids),
            subject=f"{new_class.path}::{new_class.qualname}.{name}",
        )


def _setting(suite: Suite, cls: Symbol, name: str) -> list[str]:
    member = suite.project.member(cls, name)
    values = ValueResolver(suite.project)
    value = values.assigned_to(member) if member else None
    return list(_entries(values, value.path, value.node, MAX_HOPS)) if value else []


def _entries(values: ValueResolver, path: str, written: Expr, depth: int) -> Iterator[str]:
    """The items of a list, through constants, `+` and `*`. Anything else is one item, as it is written."""
    path, node = values.value(path, written)
    match node:
        case Display(items=parts) if depth:
            pass
        case BinaryOp(op="+") if depth:
            parts = (node.left, node.right)
        case Starred() if depth:
            parts = (node.value,)
        case _:
            yield node.value if isinstance(node, Str) else show(node)
            return
    for part in parts:
        yield from _entries(values, path, part, depth - 1)


def _keeps_fixtures(both: Comparison, before: list[str], after: list[str]) -> bool:
    """Each may be spelled another way, or follow its file to a new name. An edit to the file is compared as data."""
    kept = {alias for entry in after for alias in _aliases(both.head, entry)}
    return all(kept & _aliases(both.base, entry) for entry in before)


def _aliases(suite: Suite, fixture: str) -> set[str]:
    """Its name without a suffix, and the blob of each file that it may stand for."""
    stem = _FIXTURE_SUFFIX.sub("", fixture)
    paths = (path for suffix in _FIXTURE_FORMATS for path in suite.tree.ending_with(f"{stem}.{suffix}"))
    return {stem, *map(suite.tree.files.__getitem__, paths)}
