"""The pytest commands of one tree, and what each would do there."""

from functools import cached_property, lru_cache

from auditor.collect.suite import Suite
from auditor.git.tree import Entry, Tree
from auditor.harness.ci.command_files import is_service, may_hold_commands
from auditor.harness.ci.follow import Follower
from auditor.harness.ci.github import IF_CALLED
from auditor.harness.ci.invocation import Invocation
from auditor.harness.running import Run, run_with
from auditor.syntax.store import SyntaxStore


class Commands:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._runs: dict[object, Run] = {}
        tree, project = suite.tree, suite.project
        self._files = list(filter(may_hold_commands, tree.files))
        self.service_files = [path for path in self._files if is_service(path) and "Taskfile" not in path]
        linked = [to for path, to in tree.links().items() if may_hold_commands(path) and to in tree.files]
        entries = frozenset(Entry(path, tree.mode(path), tree.files[path]) for path in (*self._files, *linked))
        code = tuple(sorted(path for path in project.layout.python if project.role(path) != "other"))
        follower = _follower(suite.store, entries, code)
        self.in_file, self.read_in, self.unknown = follower.in_file, follower.read_in, follower.unknown

    def run(self, command: Invocation) -> Run:
        """What a command, of this tree or another, would do here."""
        if (key := (command.folder, command.words)) not in self._runs:
            self._runs[key] = run_with(self._suite, *key)
        return self._runs[key]

    @cached_property
    def counting_runs(self) -> list[Run]:
        """Those of every command whose failure counts, in CI or not."""
        return list({self.run(each) for path in self._files for each in self.read_in(path) if each.counts})

    def in_ci(self, service: str = "") -> list[Invocation]:
        """Every command that CI runs, or one service does, in the files that can be read."""
        found = (each for path in self.service_files if path.startswith(service) for each in self.read_in(path))
        return [each for each in dict.fromkeys(found) if IF_CALLED not in each.conditions]


@lru_cache(maxsize=4)
def _follower(store: SyntaxStore, entries: frozenset[Entry], code: tuple[str, ...]) -> Follower:
    """It can see no other file, so every revision that agrees on these may share it."""
    return Follower(Tree(store.repo, entries=entries), store, code)
