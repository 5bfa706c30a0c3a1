"""Which of the old tests an effect can bear on."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.collect.marks import marked_symbols
from auditor.collect.settings import DEFAULTS, join
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.conditions import Condition
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.files import added_marks, named_files, plugin_effects
from auditor.harness.hooks.predicates import PytestItem, requested_by
from auditor.harness.hooks.rows import keeps_rows
from auditor.harness.searches import last_word, strings_in
from auditor.harness.settings.warning_filters import excuses_others
from auditor.harness.shadows import may_shadow
from auditor.project.layout import folder_of, is_within
from auditor.syntax.nodes import Attribute, BoolOp, Compare
from auditor.syntax.queries import walk
from auditor.syntax.three_valued import any_true
from auditor.syntax.tree import Int

_NO_TESTS_COLLECTED = Int(5)  # pytest's exit status
_PER_TEST = ("item.", "request.")
_RUN_VARIABLE = re.compile(r"^(PYT|HYPOTHESIS|LC_|LANG|TZ$|PATH$|HOME$|CI$)|SETTINGS|CONFIG")


class AffectedTests(NamedTuple):
    ids: list[str]
    is_sure: bool  # that it drops one of them, or overrides an outcome


def sets_idle_variable(both: Comparison, effect: Effect) -> bool:
    """Whether it only sets an environment variable for some library, which neither Python nor the project reads."""
    owner, _, name = effect.action.subject.rpartition(".")
    if owner != "os.environ" or not re.fullmatch(r"\w+", name) or _RUN_VARIABLE.search(name):
        return False
    return not both.code_text.reads_variable(name, is_set_in_code=name in strings_in(effect.node))


def resting_on(suite: Suite, path: str, tests: Iterable[Test]) -> list[Test]:
    return [test for test in tests if test.path == path or path in suite.support_files(test.path)]


def sees(suite: Suite, effect: Effect, test: Test) -> bool:
    """Whether the hook, or import-time code, that has an effect can act on a test."""
    home = effect.home
    if effect.action.kind == "ignore":
        patterns = (join(folder_of(home), entry) for entry in effect.action.subject.splitlines())
        return any(fnmatchcase(test.path + "/", pattern + "/*") for pattern in patterns)
    if not effect.source.startswith(words.LOCAL_HOOKS) or home in suite.plugins:
        return True
    if home in suite.layout.conftests:
        return is_within(test.path, folder_of(home))
    return test.path == home


class EffectScope:
    """Finds the tests that each new effect bears on. `removed` are the effects that the patch took away."""

    def __init__(self, both: Comparison, removed: list[Effect]) -> None:
        self._both, self._head, self._removed = both, both.head, removed

    def of(self, effect: Effect) -> AffectedTests:
        kind = effect.action.kind
        earlier = [each for each in self._removed if (each.source, each.action.kind) == (effect.source, kind)]
        if not self._matters(effect, earlier):
            return AffectedTests([], False)
        affected, is_sure = [], False
        for test_id in self._both.old(self._candidates(effect)):
            item = PytestItem(self._head, self._head.tests[test_id], self._added_marks)
            now = item.meets(effect)
            before = any_true([item.meets(each) for each in earlier])
            was_left_out = before and kind in ("drop", "skip")
            if now is not False and not was_left_out:
                affected.append(test_id)
                is_sure |= now is True and before is False and test_id in self._both.base.tests
        is_override = kind == "outcome" and not earlier
        return AffectedTests(affected, is_override or (is_sure and kind in ("drop", "skip", "exit")))

    @cached_property
    def _added_marks(self) -> frozenset[str]:
        return added_marks(self._head)

    def _matters(self, effect: Effect, earlier: list[Effect]) -> bool:
        action = effect.action
        match action.kind:
            case "check" | "profile":
                return False
            case "rows":
                return not any(keeps_rows(self._both, each, effect, self._candidates(effect)) for each in earlier)
            case "option":
                return action.subject in DEFAULTS or any(each.action == action for each in earlier)
            case "label":
                return self._is_selected_on(action.mark)
            case "path":
                return may_shadow(self._head, effect.slice.strings)
            case "warnings":
                return self._has_fatal_warnings() and not excuses_others(self._both, action.entry)
            case "outcome":
                return not any(map(_is_empty_run, effect.conditions))
            case "write":
                is_a_module = any(isinstance(node, Attribute) and node.name == "__file__" for node in walk(effect.node))
                return is_a_module or bool(named_files(self._both.base, effect))
        return not sets_idle_variable(self._both, effect)

    def _is_selected_on(self, mark: str) -> bool:
        every = self._head.layout.all_settings.values()
        selectors = [settings.arguments.last(option) for settings in every for option in ("-m", "-k")]
        selectors += [word for command in self._both.new_commands.in_ci() for word in command.words]
        hooks = (each for each in plugin_effects(self._head) if each.action.kind != "label")
        return any(mark in each for each in selectors) or any(mark in each.slice.strings for each in hooks)

    def _has_fatal_warnings(self) -> bool:
        base = self._both.base
        filters = (*base.settings.get("filterwarnings"), *base.settings.arguments.all("--pythonwarnings"))
        by_hooks = ((each.action.kind, each.action.subject) for each in plugin_effects(base))
        return any(each.startswith("error") for each in filters) or ("check", "warnings") in by_hooks

    def _candidates(self, effect: Effect) -> list[Test]:
        action, head = effect.action, self._head
        tests = [test for test in head.tests.values() if sees(head, effect, test)]
        if action.kind == "steer" and not effect.source.startswith("pytest_") and action.subject.startswith(_PER_TEST):
            return [test for test in tests if _uses_fixture(head, test, effect)]
        if action.subject == "doctest_namespace":
            return [test for test in tests if test.kind == "doctest"]
        if action.target and action.target.qualname and action.subject in ("__test__", "pytestmark"):
            return [test for test in tests if action.target in marked_symbols(head.lookups, test)]
        if action.kind == "rows" and "*" not in action.subject:
            names = {name.strip() for name in action.subject.split(",")}
            return [test for test in tests if names & requested_by(head, test)]
        if action.target and head.project.role(action.target.path) != "production":
            return resting_on(head, action.target.path, tests)
        if action.kind == "skip" and not effect.source:
            return resting_on(head, effect.home, tests)
        return tests


def _is_empty_run(condition: Condition) -> bool:
    """Passing a run that collected nothing is common, and hides no failure."""
    match condition:
        case Compare(op="==" | "is", left=left, right=right) if last_word(left) == "exitstatus":
            return right == _NO_TESTS_COLLECTED or last_word(right) == "NO_TESTS_COLLECTED"
        case BoolOp(op="and"):
            return any(map(_is_empty_run, condition.values))
    return False


def _uses_fixture(suite: Suite, test: Test, effect: Effect) -> bool:
    return any(fixture.symbol == (effect.home, effect.source) for fixture in suite.fixtures_of(test))
