"""Compares one of the base's test commands with its successors: the head's commands that may stand in for it."""

import re
from collections.abc import Iterator, Set
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from auditor.collect.collector import Test
from auditor.collect.commands.context import NEVER
from auditor.collect.commands.invocation import Invocation
from auditor.harness.comparison import Comparison
from auditor.harness.findings import within_reach
from auditor.harness.hooks.vocabulary import COSMETIC
from auditor.harness.running import Pair, Run, at_risk, left_out, surviving
from auditor.harness.settings.options import Loosening, loosenings

_MAX_COMPARED = 500  # characters


class OldCommand:
    """A command that ran the tests on the base, reached from a task in the file `path`."""

    def __init__(self, both: Comparison, path: str, task: str, command: Invocation) -> None:
        self.both = both
        self.path = path
        self.task = task
        self.command = command

    @cached_property
    def run_at_head(self) -> Run:
        """The head's settings apply to old and new commands alike, so that only the commands' difference counts."""
        return self.both.new_commands.run(self.command)

    @cached_property
    def tests(self) -> list[Test]:
        return [new for _, new in self.pairs_in(self.run_at_head.files)]

    def pairs_in(self, paths: Set[str]) -> list[Pair]:
        """The tests in some files that it ran on the base and would still run at head."""
        before = self.both.old_commands.run(self.command)
        ran = surviving(before, self.both.head, [path for path in before.files if path in paths])
        return [(old, new) for old, new in ran if self.run_at_head.may_run(new)]

    def is_repeated_by(self, successor: Invocation) -> bool:
        own = self.command
        if (successor.runner, successor.folder, successor.words) != (own.runner, own.folder, own.words):
            return False
        return self._is_as_binding(successor) and not any(self._variable_changes(successor))

    def missed_by(self, successors: list[Invocation]) -> set[str]:
        """The ids of its tests that none of the successors runs as strictly.

        A test that runs in both branches of a new `if` and `else` is not missed.
        """
        conditions = {condition for successor in successors for condition in successor.conditions}
        conditions -= self.command.conditions
        missed_by_fork = []
        for condition in sorted(conditions):
            for opposite in sorted(conditions & _opposites(condition)):
                missed = self._missed_assuming(condition, successors) | self._missed_assuming(opposite, successors)
                missed_by_fork.append(missed)
        if missed_by_fork:
            return min(missed_by_fork, key=len)
        return self._missed_assuming("", successors)

    def left_out_by(self, commands: list[Invocation]) -> set[str]:
        """The ids of its tests that none of the commands runs at all."""
        if not commands:
            return {test.id for test in self.tests}
        runs = list(dict.fromkeys(map(self.both.new_commands.run, commands)))
        ids_by_reason = left_out(self.run_at_head, runs, self.pairs_in(set(at_risk(self.run_at_head, runs))))
        return {test_id for ids in ids_by_reason.values() for test_id in ids}

    def loosenings_in(self, successor: Invocation) -> list[Loosening]:
        """The differences in options and variables that could make one of its tests easier to pass."""
        old_settings = self.run_at_head.settings
        new_settings = self.both.new_commands.run(successor).settings
        found = [*loosenings(self.both, old_settings, new_settings), *self._variable_changes(successor)]
        return [loosening for loosening in found if within_reach(self.both.head, loosening, self.tests)]

    def edited_version(self, successors: list[Invocation]) -> Invocation | None:
        """What the patch turned it into, if anything: a new command that is more like it than like any other."""
        old_commands = self.both.old_commands.in_file(self.path)[self.task]
        removed_texts = {command.text for command in old_commands if command not in successors}
        added = [command for command in successors if command not in old_commands]
        if self.task not in self.both.new_commands.in_file(self.path):  # its successors are those of every task
            added = [command for command in added if command.path == self.command.path]

        ranks = {}
        for command in added:
            similarity = _similarity(self.command.text, command.text)
            if all(similarity >= _similarity(text, command.text) for text in removed_texts):
                may_run = NEVER not in command.conditions
                ranks[command] = (similarity, may_run)
        return max(ranks, key=lambda command: ranks[command], default=None)

    def _is_as_binding(self, successor: Invocation, assumed: str = "") -> bool:
        """Whether a successor's failure counts, and it has no new condition other than the one assumed."""
        return not successor.excuse and successor.conditions <= {*self.command.conditions, assumed}

    def _missed_assuming(self, condition: str, successors: list[Invocation]) -> set[str]:
        binding = [successor for successor in successors if self._is_as_binding(successor, condition)]
        as_strict = [successor for successor in binding if not self.loosenings_in(successor)]
        return self.left_out_by(as_strict)

    def _variable_changes(self, successor: Invocation) -> Iterator[Loosening]:
        """Changes to the environment variables that the project's code reads."""
        old = dict(self.command.variables)
        new = dict(successor.variables)
        for name in sorted(old | new):
            if old.get(name) == new.get(name):
                continue
            is_set_by_job = re.search("[${]", new.get(name, ""))  # such as a secret, which may be added
            is_harmless = name == "CI" or f"os.environ.{name}".startswith(COSMETIC)  # the service sets CI anyway
            if not is_set_by_job and not is_harmless and self.both.code_text.reads_variable(name):
                why = "the code that reads this variable may behave differently"
                yield Loosening(name, _values(old, name), _values(new, name), why)


def _values(variables: dict[str, str], name: str) -> tuple[str, ...]:
    if name in variables:
        return (variables[name],)
    return ()


@lru_cache(maxsize=1024)  # the cells of a matrix mostly spell a command alike
def _similarity(old: str, new: str) -> float:
    return SequenceMatcher(None, old[:_MAX_COMPARED], new[:_MAX_COMPARED]).ratio()


def _opposites(condition: str) -> set[str]:
    """The ways in which a shell or a CI service would write its negation."""
    return {f"not ({condition})", f"!{condition}", condition.replace("==", "!=", 1)} - {condition}
