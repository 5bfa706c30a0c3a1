"""The test commands of one tree, and what each would do there."""

import re
from functools import cached_property, lru_cache

from auditor.collect.commands.command_files import is_service, may_hold_commands
from auditor.collect.commands.follow import Follower
from auditor.collect.commands.github import IF_CALLED
from auditor.collect.commands.installs import JobInstalls
from auditor.collect.commands.invocation import Invocation
from auditor.collect.commands.known import command_entries
from auditor.collect.settings import Runner
from auditor.collect.suite import Suite
from auditor.git.tree import Entry, Tree
from auditor.harness.running import Run, run_with
from auditor.models.frameworks import OTHER_RUNNERS
from auditor.syntax.store import SyntaxStore

_NAMED_LIKE_TESTS = re.compile(r"^(?!(test|\[+|cd|mkdir|cp|mv|rm|ls|cat|export) ).*(\b|_|py)(tests?|tox|nox)(\b|_)")


class Commands:
    """The test commands in one revision's CI files, task files and scripts."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._runs: dict[tuple[Runner, str, tuple[str, ...]], Run] = {}
        self._files = [path for path in suite.tree.files if may_hold_commands(path)]
        self._follower = _follower_for(suite)
        self.service_files = [path for path in self._files if is_service(path) and "Taskfile" not in path]

    @property
    def unknown(self) -> dict[str, set[str]]:
        """For each file read so far, the steps that may run tests but can't be followed."""
        return self._follower.unknown

    def in_file(self, path: str) -> dict[str, list[Invocation]]:
        """A file's commands, by task. Raises ValueError if it can't be read."""
        return self._follower.in_file(path)

    def read_in(self, path: str) -> list[Invocation]:
        return self._follower.readable_in(path)

    def run(self, command: Invocation) -> Run:
        """What a command, of this tree or another, would do here."""
        key = (command.runner, command.folder, command.words)
        if key not in self._runs:
            self._runs[key] = run_with(self._suite, command.folder, command.words, command.runner)
        return self._runs[key]

    @cached_property
    def everywhere(self) -> list[Invocation]:
        """Every command, in CI or not."""
        return [command for path in self._files for command in self.read_in(path)]

    @cached_property
    def counting_runs(self) -> list[Run]:
        """The runs of every command whose failure counts, in CI or not."""
        return list({self.run(command) for command in self.everywhere if command.counts})

    def in_ci(self, prefix: str = "") -> list[Invocation]:
        """Every command that CI runs, from the readable files whose paths start with `prefix`."""
        paths = [path for path in self.service_files if path.startswith(prefix)]
        commands = dict.fromkeys(command for path in paths for command in self.read_in(path))
        return [command for command in commands if IF_CALLED not in command.conditions]

    def unfollowed_test_steps(self, path: str) -> set[str]:
        """A file's steps that can't be followed, but are named like a run of the tests and would fail the job."""
        self.read_in(path)
        return set(filter(_NAMED_LIKE_TESTS.search, self._follower.heeded[path]))

    def unfollowed_steps(self) -> set[str]:
        """The same for every file, in CI or not."""
        return {step for path in self._files for step in self.unfollowed_test_steps(path)}

    def other_runs(self) -> dict[str, tuple[str, str]]:
        """For each kind of test that can't be read, a file of CI and its step that runs them and would fail the job."""
        found: dict[str, tuple[str, str]] = {}
        for path in self.service_files:
            self.read_in(path)
            for step in sorted(self._follower.heeded[path]):
                found |= {kind: (path, step) for kind, pattern in OTHER_RUNNERS.items() if re.search(pattern, step)}
        return found

    def installs(self) -> set[JobInstalls]:
        """What the jobs that run tests install: those of CI or, if it runs none, those of the task files."""
        paths = self.service_files if self.in_ci() else self._files
        return {job for path in paths if self.read_in(path) for job in self._follower.installs[path]}


def _follower_for(suite: Suite) -> Follower:
    project = suite.project
    code = sorted(path for path in project.layout.python if project.roles.conventions.of_file(path) != "other")
    return _shared_follower(suite.store, command_entries(suite.tree), tuple(code))


@lru_cache(maxsize=4)
def _shared_follower(store: SyntaxStore, entries: frozenset[Entry], code: tuple[str, ...]) -> Follower:
    """It can see no other file, so every revision that agrees on these may share it."""
    return Follower(Tree(store.repo, entries=entries), store, code)
