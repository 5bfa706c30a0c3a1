"""Which of the old tests an effect can bear on."""

from fnmatch import fnmatchcase
from functools import cached_property

from auditor.graph.layout import folder_of, is_within
from auditor.source.nodes import walk
from auditor.suite.collect import Test
from auditor.suite.fixtures import requested_names
from auditor.suite.harness.code import vocabulary as words
from auditor.suite.harness.code.effects import Effect
from auditor.suite.harness.code.essence import only_grew
from auditor.suite.harness.code.files import effects_in
from auditor.suite.harness.code.predicates import Item
from auditor.suite.harness.commands.invocations import service_commands
from auditor.suite.harness.model import Comparison
from auditor.suite.harness.shadows import may_shadow
from auditor.suite.layout import IGNORE_LISTS
from auditor.suite.selection import combine
from auditor.suite.settings import DEFAULTS, join
from auditor.suite.suite import Suite


def plugin_effects(suite: Suite) -> list[tuple[str, Effect]]:
    paths = dict.fromkeys((*suite.layout.conftests, *suite.plugins))
    return [(path, effect) for path in paths for effect in effects_in(suite, path)]


def added_marks(suite: Suite) -> frozenset[str]:
    """The marks that hooks put on tests."""
    return frozenset(each.action.subject for _, each in plugin_effects(suite) if each.action.does.startswith("marks"))


def named_files(suite: Suite, effect: Effect) -> list[str]:
    """The tracked files that an effect's strings may name."""
    names = tuple("/" + text.lstrip("./") for text in effect.essence.strings if "." in text[1:] and " " not in text)
    return [path for path in suite.tree.files if f"/{path}".endswith(names)] if names else []


def requested_by(suite: Suite, test: Test) -> set[str]:
    """The argument names of a test and of its fixtures."""
    definitions = [test.definition, *(each.definition for each in suite.fixtures_of(test))]
    return {name for each in definitions if each for name in requested_names(each)}


def sees(suite: Suite, path: str, source: str, test: Test) -> bool:
    """Whether a hook in `path`, or its import-time code, can act on a test."""
    if not source.startswith(words.LOCAL_HOOKS) or path in suite.plugins:
        return True
    return is_within(test.path, folder_of(path)) if path in suite.layout.conftests else test.path == path


class Scope:
    def __init__(self, both: Comparison, removed: list[tuple[str, Effect]]) -> None:
        self._both, self._head = both, both.head
        self._removed = [effect for _, effect in removed]

    def of(self, path: str, effect: Effect) -> tuple[list[Test], bool]:
        """The tests, and whether it surely drops one or overrides an outcome."""
        if not self._matters(effect):
            return [], False
        action = effect.action
        earlier = [each for each in self._removed if (each.source, each.action.does) == (effect.source, action.does)]
        if action.does == "parametrizes tests" and any(_gained_rows(each, effect) for each in earlier):
            return [], False
        candidates = self._candidates(path, effect)
        old = set(self._both.old(candidates))
        affected, surely = [], False
        for test in (test for test in candidates if test.id in old):
            item = Item(self._head, test, self._added_marks)
            now, before = item.meets(effect), combine("or", [item.meets(each) for each in earlier])
            if now is not False and not (before and action.kind == "drop"):
                affected.append(test)
                surely |= now is True and before is False and test.id in self._both.base.tests
        if action.kind == "outcome":
            # Passing a run that collected nothing is common, and hides no failure.
            for_empty_runs = any(node[-1] in (5, "NO_TESTS_COLLECTED") for node in walk(effect.conditions))
            return affected, not for_empty_runs and not earlier
        return affected, surely and action.kind in ("drop", "exit")

    @cached_property
    def _added_marks(self) -> frozenset[str]:
        return added_marks(self._head)

    def _matters(self, effect: Effect) -> bool:
        action = effect.action
        match action.kind:
            case "check" | "profile":
                return False
            case "option":
                redeclared = any(each.action == action for each in self._removed)
                return redeclared or action.subject in DEFAULTS
            case "mark":
                return self._is_selected_on(action.subject)
            case "path":
                return may_shadow(self._head, effect.essence.strings)
            case "warnings":
                return self._has_fatal_warnings()
            case "write":
                return bool(named_files(self._both.base, effect)) or "__file__" in {
                    node[-1] for node in walk(effect.node) if node[0] == "attr"
                }
        return True

    def _is_selected_on(self, mark: str) -> bool:
        given = [word for each in service_commands(self._head) for word in each.words]
        given += [
            each.arguments.last(option) for each in self._head.layout.all_settings.values() for option in ("-m", "-k")
        ]
        hooks = (each for _, each in plugin_effects(self._head) if each.action.kind in ("drop", "outcome", "steer"))
        return any(mark in each for each in given) or any(mark in each.essence.strings for each in hooks)

    def _has_fatal_warnings(self) -> bool:
        settings = self._both.base.settings
        filters = (*settings.get("filterwarnings"), *settings.arguments.all("--pythonwarnings"))
        hooks = (each.action.does for _, each in plugin_effects(self._both.base))
        return any(each.startswith("error") for each in filters) or "turns warnings into errors" in hooks

    def _candidates(self, path: str, effect: Effect) -> list[Test]:
        action, head = effect.action, self._head
        if action.subject in IGNORE_LISTS:
            return self._ignored(path, effect)
        tests = [test for test in head.tests.values() if sees(head, path, effect.source, test)]
        if action.does == "parametrizes tests" and "*" not in action.subject:
            names = {name.strip() for name in action.subject.split(",")}
            return [test for test in tests if names & requested_by(head, test)]
        is_skip = action.kind == "drop" and not effect.source
        if is_skip or (action.target and head.project.role(action.target.path) != "production"):
            home = action.target.path if action.target else path
            return [test for test in tests if test.path == home or home in head.support_files(test.path)]
        return tests

    def _ignored(self, path: str, effect: Effect) -> list[Test]:
        tests = self._both.tests_under(folder_of(path))
        value = effect.node[1][2] if effect.node[0] == "expr" else effect.node[-1:]
        if effect.node[0] == "from" or any(node[0] not in ("str", "list", "tuple") for node in walk(value)):
            return tests
        entries = [join(folder_of(path), node[1]) for node in walk(value) if node[0] == "str"]
        return [
            test
            for test in tests
            if any(fnmatchcase(test.path, each) or fnmatchcase(test.path, each + "/*") for each in entries)
        ]


def _gained_rows(before: Effect, after: Effect) -> bool:
    """Whether a call of `parametrize` differs only by longer tables."""
    old, new = before.essence.sources, after.essence.sources
    is_same_call = before.conditions == after.conditions and only_grew(before.node, after.node)
    grown = [only_grew(source, new.get(symbol)) for symbol, source in old.items() if source != new.get(symbol)]
    return is_same_call and all(grown) and (bool(grown) or before.node != after.node)
