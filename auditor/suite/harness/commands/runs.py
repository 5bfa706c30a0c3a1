"""Whether one of the base's commands is matched by some of the head's, and if not, how they fall short."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property

from msgspec.structs import replace

from auditor.suite.arguments import Arguments
from auditor.suite.harness.commands.invocations import Commands, Invocation, is_service, service_commands
from auditor.suite.harness.configuration import dropping, loosened, nearest_settings
from auditor.suite.harness.model import Comparison, HarnessChange, some_tests
from auditor.suite.harness.options import loosenings
from auditor.suite.harness.running import Pair, Run, left_out, surviving
from auditor.suite.settings import with_arguments
from auditor.suite.suite import Suite


def run_of(suite: Suite, command: Invocation) -> Run:
    settings = nearest_settings(suite, command.folder)
    if settings.root != command.folder:
        settings = replace(settings, root=command.folder, values={**settings.values, "testpaths": ()})
    try:
        settings = with_arguments(suite.tree, settings, command.words)
    except ValueError as error:
        return Run(suite, replace(settings, arguments=Arguments({"a file that can't be read": (str(error),)})))
    # Words that a shell will fill in could be anything, so they count as options that we don't know.
    unknown = {word: ("",) for word in settings.arguments.paths if "$" in word or "{" in word}
    paths = tuple(word for word in settings.arguments.paths if word not in unknown)
    return Run(suite, replace(settings, arguments=Arguments(settings.arguments.options | unknown, paths)))


class OldCommand:
    """A command that ran the tests on the base, from the file `path`."""

    def __init__(self, both: Comparison, path: str, command: Invocation) -> None:
        self._both, self._path, self._command = both, path, command

    def shortfalls(self, successors: list[Invocation]) -> Iterator[HarnessChange]:
        both, command = self._both, self._command
        if not command.counts or any(map(self._is_repeated_by, successors)):
            return
        missed = self._missed_by(successors)
        if not missed:
            return
        others = [each for each in service_commands(both.head) if each not in successors and is_service(self._path)]
        if self._path not in both.head.tree.files and any(map(self._is_repeated_by, others)):
            return
        is_guarded_elsewhere = bool(others) and missed.isdisjoint(self._missed_by(others))
        nearest = max(successors, key=lambda each: SequenceMatcher(None, command.text, each.text).ratio(), default=None)
        path = nearest.path if nearest and nearest.path in both.changed and nearest.text != command.text else self._path
        text = nearest.text if nearest else ""
        for change in self._explain(nearest, missed):
            yield replace(
                change,
                path=path,
                line=both.line_with(path, text.partition(" '")[0][:40]) or both.line_with(path, "pytest"),
                severity="warning" if is_guarded_elsewhere else change.severity,
                before=command.text,
                after=f"{text}  # {change.after}" if text and change.after and change.after not in text else text,
            )

    @cached_property
    def _control(self) -> Run:
        """The old command on the head's settings, so that only the difference between commands counts."""
        return run_of(self._both.head, self._command)

    @cached_property
    def _pairs(self) -> list[Pair]:
        ran = surviving(run_of(self._both.base, self._command), self._both.head)
        return [(old, new) for old, new in ran if self._control.may_run(new)]

    def _is_heeded_in(self, successor: Invocation) -> bool:
        return not successor.excuse and successor.conditions <= self._command.conditions

    def _is_repeated_by(self, successor: Invocation) -> bool:
        is_same = (successor.words, successor.folder) == (self._command.words, self._command.folder)
        return is_same and self._is_heeded_in(successor)

    def _missed_by(self, successors: list[Invocation]) -> set[str]:
        """The old command's tests that none of these runs as strictly."""
        runs = [run_of(self._both.head, each) for each in successors if self._is_heeded_in(each)]
        if strict := [run for run in runs if not self._loosenings(run)]:
            return {test_id for ids in left_out(self._control, strict, self._pairs).values() for test_id in ids}
        return {new.id for _, new in self._pairs}

    def _loosenings(self, run: Run) -> list[HarnessChange]:
        tests, place = [new for _, new in self._pairs], f"the test command of {self._path}"
        found = loosenings(self._control.settings, run.settings)
        return [change for each in found for change in loosened(self._both, each, tests, self._path, place)]

    def _explain(self, nearest: Invocation | None, missed: set[str]) -> Iterator[HarnessChange]:
        path, name = self._path, f"The test command of {self._path}"
        pairs = [(old, new) for old, new in self._pairs if new.id in missed]
        ids = tuple(new.id for _, new in pairs)
        change = HarnessChange(path=path, message="", subject="command")
        if nearest is None:
            message = f"As far as can be seen, {path} no longer runs {some_tests(ids)} on a change."
            is_sure = is_service(path) and not self._may_be_replaced()
            yield replace(
                change,
                severity="error" if is_sure else "warning",
                message=message,
                tests=ids if is_service(path) else (),
            )
        elif nearest.excuse:
            message = f"{name} no longer fails when a test does, because of {nearest.excuse}."
            yield replace(change, severity="error", message=message, after=nearest.excuse, tests=ids)
        elif not nearest.counts:
            yield replace(change, severity="error", message=f"{name} no longer runs.", after="never runs", tests=ids)
        elif changes := self._loosenings(run := run_of(self._both.head, nearest)):
            yield from changes
        elif added := "; ".join(sorted(nearest.conditions - self._command.conditions)):
            yield replace(change, message=f"{name} has a new condition: {added}.", after=added)
        else:
            for exclusion, group in left_out(self._control, [run], pairs).items():
                yield dropping(self._both, exclusion, group, path, name)

    def _may_be_replaced(self) -> bool:
        """Whether the file has gained a step that may run the tests in some way unknown to us."""
        before, after = Commands(self._both.base), Commands(self._both.head)
        before.in_file(self._path)
        after.in_file(self._path)
        return bool(after.unknown - before.unknown)
