"""The few assertions that a person should read beside self-graded code."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import zip_longest

from auditor.collect.lookups import body_words
from auditor.engine.audit import Audit
from auditor.engine.finding import Assertion
from auditor.engine.gaps import Gap
from auditor.engine.lineage import is_patchs_own
from auditor.engine.patch import Patch
from auditor.engine.quotes import Quoter
from auditor.syntax.words import words_in

_MAX_TESTS = 3
_MAX_ASSERTIONS = 6


def vouching_assertions(audit: Audit, gap: Gap, non_voters: Sequence[str]) -> tuple[Assertion, ...]:
    """The likeliest first. Each test's best assertion comes before any test's second."""
    patch = audit.patch
    names = {each.symbol.name for each in gap.symbols}
    words = names | words_in(tuple(statement.node for statement in gap.statements))
    supports = [audit.evidence.by_statement[statement] for statement in gap.statements]
    tests = [support.test for support in supports if support.measured and support.test]
    if not tests:
        candidates = [test for test in non_voters if _is_written(patch, test)] or non_voters
        tests = sorted(candidates, key=lambda test: _likelihood(patch, test, names, words), reverse=True)
    quoter = Quoter(patch)
    by_test = [_best_first(patch, quoter, test, names) for test in list(dict.fromkeys(tests))[:_MAX_TESTS]]
    in_turn = [assertion for turn in zip_longest(*by_test) for assertion in turn if assertion]
    return tuple(in_turn[:_MAX_ASSERTIONS])


def _is_written(patch: Patch, test_id: str) -> bool:
    change = patch.test_changes.get(test_id)
    return change is not None and (change.gained_checks or is_patchs_own(patch, test_id))


def _likelihood(patch: Patch, test_id: str, names: Set[str], words: Set[str]) -> tuple[bool, int]:
    """A test is likelier to be about the code if it names it, and the more of the code's words it has."""
    definition = patch.head.tests[test_id].definition
    used = body_words(definition) if definition else frozenset()
    return not used.isdisjoint(names), len(used & words)


def _best_first(patch: Patch, quoter: Quoter, test_id: str, names: Set[str]) -> list[Assertion]:
    """An old test's new assertions, if it has any."""
    assertions = list(_assertions_in(patch, quoter, test_id))
    new = [each for each in assertions if any(quoter.is_new(each.path, line) for line in each.lines)]
    change = patch.test_changes.get(test_id)
    if new and change and change.kind != "new":
        assertions = new
    return sorted(assertions, key=lambda each: _interest(each, names), reverse=True)


def _interest(assertion: Assertion, names: Set[str]) -> tuple[bool, int]:
    """One that names the changed code leads. Next, a long one tends to say more than `assert result.ok`."""
    text = " ".join(line.text.strip() for line in assertion.lines)
    return not names.isdisjoint(re.findall(r"\w+", text)), len(text)


def _assertions_in(patch: Patch, quoter: Quoter, test_id: str) -> Iterator[Assertion]:
    """The statements of a test that make a check, themselves or through a helper."""
    test = patch.head.tests.get(test_id)
    if test is None or test.function is None:
        return
    path, qualname = test.function
    definition = patch.workspace.store.source_map(patch.head.tree.files[path]).definition(qualname)
    form = patch.head.forms.form(test)
    checks = form.checks or [check for run in form.runs for check in run.implicit_checks]
    checking = {check.site.origin for check in checks}
    for located in definition.walk() if definition else ():
        if located.node in checking:
            yield Assertion(test=test_id, path=path, lines=quoter.at_head(path, *located.lines))
