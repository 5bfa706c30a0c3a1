"""Whether one of the base's commands is matched by some of the head's, and if not, how they fall short."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from msgspec.structs import replace

from auditor.collect.collector import Test
from auditor.harness.ci.command_files import is_service, service_of
from auditor.harness.ci.context import NEVER
from auditor.harness.ci.invocation import Invocation
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding, loosening_findings, within_reach
from auditor.harness.hooks.vocabulary import COSMETIC
from auditor.harness.model import HarnessChange, some_tests
from auditor.harness.running import Pair, left_out, surviving
from auditor.harness.settings.options import Loosening, loosenings


class OldCommand:
    """A command that ran the tests on the base, from a task in the file `path`."""

    def __init__(self, both: Comparison, path: str, task: str, command: Invocation) -> None:
        self._both, self._path, self._task, self._command = both, path, task, command
        self._run = both.new_commands.run

    def shortfalls(self, successors: list[Invocation]) -> Iterator[HarnessChange]:
        both, command = self._both, self._command
        if not command.counts or any(map(self._is_repeated_by, successors)) or not self._missed_by(successors):
            return
        # The file's own service is the one that is known to be in use.
        kin = service_of(self._path) if self._path in both.head.tree.files else ""
        missed = self._missed_by([*successors, *both.new_commands.in_ci(kin)])
        counting = [each for each in (*successors, *both.new_commands.in_ci()) if each.counts]
        unrun = missed and self._left_out_by(counting)
        heir = self._heir_among(successors)
        changes = list(self._laxness(heir, is_needed=bool(missed))) if heir else []
        if not missed:
            changes = [replace(each, severity="warning") for each in changes]
        if unrun or (missed and not changes):
            changes += self._omissions(heir, unrun or missed, is_run_elsewhere=not unrun)
        text = heir.text if heir else ""
        path = heir.path if heir and heir.path in both.changed and text != command.text else self._path
        for change in changes:
            yield replace(
                change,
                path=path,
                line=both.line_with(path, text.partition(" '")[0][:40]) or both.line_with(path, "pytest"),
                before=command.text,
                after=f"{text}  # {change.after}" if text and change.after and change.after not in text else text,
            )

    @cached_property
    def _pairs(self) -> list[Pair]:
        """Its tests. The head's settings apply to both commands, so that only the difference between them counts."""
        ran = surviving(self._both.old_commands.run(self._command), self._both.head)
        return [(old, new) for old, new in ran if self._run(self._command).may_run(new)]

    @cached_property
    def _tests(self) -> list[Test]:
        return [new for _, new in self._pairs]

    def _is_heeded_in(self, successor: Invocation, assumed: str = "") -> bool:
        return not successor.excuse and successor.conditions <= {*self._command.conditions, assumed}

    def _is_repeated_by(self, successor: Invocation) -> bool:
        is_same = (successor.words, successor.folder) == (self._command.words, self._command.folder)
        return is_same and self._is_heeded_in(successor) and not any(self._variable_changes(successor))

    def _missed_by(self, successors: list[Invocation]) -> set[str]:
        """Its tests that none of these runs as strictly, in one branch or the other of a new `if` and `else`."""
        conditions = {each for successor in successors for each in successor.conditions} - self._command.conditions
        forks = sorted((each, other) for each in conditions for other in conditions & _opposites(each))
        if not forks:
            return self._missed_if("", successors)
        return min((self._missed_if(a, successors) | self._missed_if(b, successors) for a, b in forks), key=len)

    def _missed_if(self, assumed: str, successors: list[Invocation]) -> set[str]:
        heeded = (each for each in successors if self._is_heeded_in(each, assumed))
        return self._left_out_by([each for each in heeded if not self._loosenings(each)])

    def _left_out_by(self, commands: list[Invocation]) -> set[str]:
        if not (runs := list(dict.fromkeys(map(self._run, commands)))):
            return {test.id for test in self._tests}
        return {each for ids in left_out(self._run(self._command), runs, self._pairs).values() for each in ids}

    def _heir_among(self, successors: list[Invocation]) -> Invocation | None:
        """What the patch turned it into, if anything: a new command that is more like it than like any other."""
        earlier = self._both.old_commands.in_file(self._path)[self._task]
        rivals = {each.text for each in earlier if each not in successors}

        edited = (each for each in successors if each not in earlier)
        if self._task not in self._both.new_commands.in_file(self._path):  # its successors are those of every task
            edited = (each for each in edited if each.path == self._command.path)
        similarity = {each: _likeness(self._command.text, each.text) for each in edited}
        heirs = [
            each for each in similarity if all(similarity[each] >= _likeness(rival, each.text) for rival in rivals)
        ]
        return max(heirs, key=lambda each: (similarity[each], NEVER not in each.conditions), default=None)

    def _variable_changes(self, successor: Invocation) -> Iterator[Loosening]:
        """A value that is only known in the job, such as a secret, may be added."""
        old, new = dict(self._command.variables), dict(successor.variables)
        edited = (name for name in sorted(old | new) if old.get(name) != new.get(name))
        for name in (each for each in edited if not re.search("[${]", new.get(each, ""))):
            is_idle = name == "CI" or f"os.environ.{name}".startswith(COSMETIC)  # the service sets CI anyway
            if not is_idle and self._both.code_text.reads_variable(name):
                before, after = ((each[name],) if name in each else () for each in (old, new))
                yield Loosening(name, before, after, "the code that reads this variable may behave differently")

    def _loosenings(self, successor: Invocation) -> list[Loosening]:
        both, old, new = self._both, self._run(self._command).settings, self._run(successor).settings
        found = (*loosenings(both, old, new), *self._variable_changes(successor))
        return [each for each in found if within_reach(both.head, each, self._tests)]

    def _laxness(self, heir: Invocation, is_needed: bool) -> Iterator[HarnessChange]:
        """How it may now pass although a test would fail. Whether it runs matters only if no other stands in."""
        name, ids = f"test command of {self._path}", tuple(test.id for test in self._tests)
        warning = HarnessChange(path=self._path, message="", subject="command")
        error = replace(warning, severity="error", tests=ids)
        if NEVER in heir.conditions:
            if is_needed:
                yield replace(error, message=f"The {name} no longer runs.", after="never runs")
        elif heir.excuse:
            message = f"The {name} no longer fails when a test does, because of {heir.excuse}."
            yield replace(error, message=message, after=heir.excuse)
        else:
            for loosening in self._loosenings(heir):
                yield from loosening_findings(self._both, loosening, self._tests, self._path, f"the {name}")
            if is_needed and (added := "; ".join(sorted(heir.conditions - self._command.conditions))):
                yield replace(warning, message=f"The {name} has a new condition: {added}.", after=added)

    def _omissions(self, heir: Invocation | None, missed: set[str], is_run_elsewhere: bool) -> Iterator[HarnessChange]:
        both, path, command = self._both, self._path, self._command
        pairs = [(old, new) for old, new in self._pairs if new.id in missed]
        is_in_doubt = is_run_elsewhere or self._may_be_replaced()
        if heir:
            for exclusion, group in left_out(self._run(command), [self._run(heir)], pairs).items():
                change = left_out_finding(both, exclusion, group, path, f"The test command of {path}")
                yield replace(change, severity="warning") if is_in_doubt else change
            return
        ids = tuple(new.id for _, new in pairs)
        was_in_ci = any((each.path, each.text) == (command.path, command.text) for each in both.old_commands.in_ci())
        if is_run_elsewhere and not was_in_ci:
            return
        occasion = " on a change" if is_service(path) else f" for {self._task}" if self._task else ""
        others = "Only a laxer command or another service" if is_run_elsewhere else "No other command that can be seen"
        yield HarnessChange(
            path=path,
            severity="error" if was_in_ci and not is_in_doubt else "warning",
            message=f"{path} no longer runs `{command.text}`{occasion}. {others} runs {some_tests(ids)}.",
            tests=ids if was_in_ci else (),
            subject="command",
        )

    def _may_be_replaced(self) -> bool:
        """Whether something that can't be followed may run the tests now: another edit, or the CI that is left."""
        old, new, own = self._both.old_commands, self._both.new_commands, service_of(self._path)
        is_deleted = self._path not in self._both.head.tree.files
        left = (path for path in new.service_files if is_deleted or (own and not path.startswith(own)))
        own_files = {self._path, self._command.path}
        gained = (
            new.unknown.get(path, set()) - old.unknown.get(path, set()) for path in own_files & self._both.changed
        )
        return bool(self._both.edited_runners - own_files) or any(gained) or any(map(new.unknown.get, left))


@lru_cache(maxsize=1024)  # the cells of a matrix mostly spell a command alike
def _likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, old[:500], new[:500]).ratio()


def _opposites(condition: str) -> set[str]:
    return {f"not ({condition})", f"!{condition}", condition.replace("==", "!=", 1)} - {condition}
