"""Tests that CI stops running because it drops the only system, or the only Python, that doesn't skip them."""

import re
from collections.abc import Iterator, Set

from auditor.collect.commands.command_files import is_service
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, some_tests
from auditor.harness.texts import edited_lines, text_of
from auditor.symbolic.logic import combine, negate, truth
from auditor.symbolic.normalise import folding
from auditor.symbolic.session.builder import NormalFormBuilder
from auditor.symbolic.terms import (
    AttributeTerm,
    BoolTerm,
    CallTerm,
    CompareTerm,
    External,
    SubscriptTerm,
    Term,
    TupleTerm,
    UnaryTerm,
    call,
)
from auditor.syntax.tree import Int, Str

Facts = dict[Term, Term]  # what each way of asking about the platform gives there

_MINOR_VERSION = re.compile(r"(?:(?<![\w.@])3\.|\bpy3)(\d\d?)\b")
_ASKING_WORDS = frozenset({"skipif", "skipIf", "skipUnless", "skip", "skipTest"})


def _system(platform: str, family: str, name: str) -> Facts:
    return {
        External("sys.platform"): Str(platform),
        External("os.name"): Str(family),
        call("platform.system"): Str(name),
    }


_SYSTEMS = {
    "Linux": (re.compile("ubuntu|linux", re.IGNORECASE), _system("linux", "posix", "Linux")),
    "macOS": (re.compile("macos|osx", re.IGNORECASE), _system("darwin", "posix", "Darwin")),
    "Windows": (re.compile("windows", re.IGNORECASE), _system("win32", "nt", "Windows")),
}


def platform_changes(both: Comparison) -> Iterator[HarnessChange]:
    edited = sorted(filter(is_service, both.changed))
    if not edited:
        return
    before, after = (
        " ".join(re.sub("#.*", "", text_of(suite, path)) for path in commands.service_files if commands.read_in(path))
        for suite, commands in ((both.base, both.old_commands), (both.head, both.new_commands))
    )
    for dropped, kept in (_systems_dropped(before, after), _pythons_dropped(before, after)):
        for name, facts in dropped.items() if kept else ():
            if ids := _running_only_on(both, facts, kept):
                yield HarnessChange(
                    path=edited[0],
                    message=f"CI no longer tests on {name}, and skips {some_tests(ids)} everywhere else.",
                    excerpt=edited_lines(both.base, both.head, edited[0]),
                    tests=ids,
                    subject=f"platform::{name}",
                )


def _systems_dropped(before: str, after: str) -> tuple[dict[str, Facts], list[Facts]]:
    """Those that CI's files no longer name, and those that they do."""
    kept = {name: facts for name, (pattern, facts) in _SYSTEMS.items() if pattern.search(after)}
    named = {name: facts for name, (pattern, facts) in _SYSTEMS.items() if pattern.search(before)}
    return {name: facts for name, facts in named.items() if name not in kept}, list(kept.values())


def _pythons_dropped(before: str, after: str) -> tuple[dict[str, Facts], list[Facts]]:
    """The oldest may go, since every project ends its support for those."""
    old, new = (set(map(int, _MINOR_VERSION.findall(text))) for text in (before, after))
    dropped = sorted(minor for minor in old - new if minor > min(new, default=0))
    return {f"Python 3.{minor}": _python(minor) for minor in dropped}, list(map(_python, new))


def _python(minor: int) -> Facts:
    return {External("sys.version_info"): TupleTerm((Int(3), Int(minor), Int(99)))}


def _running_only_on(both: Comparison, dropped: Facts, kept: list[Facts]) -> tuple[str, ...]:
    head = both.head
    forms = NormalFormBuilder(head)
    found = []
    asking = head.project.files_spelling(_ASKING_WORDS, head.project.roles.named_aside)
    for path in head.files_resting_on(asking):
        for test in head.tests_in(path):
            conditions = forms.skip_conditions(test)
            if not _is_skipped(conditions, dropped) and all(_is_skipped(conditions, facts) for facts in kept):
                found.append(test)
    return both.old(found)


def _is_skipped(conditions: Set[Term], facts: Facts) -> bool:
    return any(truth(_given(condition, facts)) for condition in conditions)


def _given(term: Term, facts: Facts) -> Term:
    """A condition with the facts put in, and folded."""
    match term:
        case _ if term in facts:
            return facts[term]
        case CompareTerm():
            return folding.compare(term.op, _given(term.left, facts), _given(term.right, facts))
        case BoolTerm():
            return combine(term.op, (_given(each, facts) for each in term.values))
        case UnaryTerm(op="not"):
            return negate(_given(term.operand, facts))
        case SubscriptTerm():
            return folding.index(_given(term.value, facts), term.index)
        case CallTerm(function=External(name=name), keywords=()):  # as in `sys.platform.startswith("win")`
            owner, _, method = name.rpartition(".")
            if External(owner) in facts:
                return folding.pure_call(AttributeTerm(facts[External(owner)], method), list(term.args), {}) or term
    return term
