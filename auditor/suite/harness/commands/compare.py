"""Whether the head's commands still run, and still heed, every test that the base's did."""

import contextlib
from collections.abc import Iterator

from auditor.graph.layout import file_name
from auditor.suite.harness.commands.invocations import (
    Commands,
    Invocation,
    is_service,
    may_hold_commands,
    service_commands,
)
from auditor.suite.harness.commands.runs import OldCommand, run_of
from auditor.suite.harness.configuration import dropping, loosened
from auditor.suite.harness.model import Comparison, HarnessChange
from auditor.suite.harness.options import loosenings
from auditor.suite.harness.running import left_out, surviving
from auditor.suite.settings import SETTINGS_FILES

_SETTINGS_SUFFIXES = (".ini", ".cfg", ".toml", ".txt", ".args")

Files = dict[str, dict[str, list[Invocation]]]  # by path, then by task


def command_changes(both: Comparison) -> Iterator[HarnessChange]:
    # One edit may show in a task, in the tasks that need it, and in the job that calls them.
    reported: set[object] = set()
    for change in _edited_commands(both):
        keys = {change.message, (change.subject, change.before, change.after)}
        if keys.isdisjoint(reported):
            reported |= keys
            yield change
    yield from _relabelled(both)
    yield from _named_settings(both)


def _edited_commands(both: Comparison) -> Iterator[HarnessChange]:
    before: Files = {}
    after: Files = {}
    old, new = Commands(both.base), Commands(both.head)
    for path in sorted(filter(may_hold_commands, both.changed)):
        with contextlib.suppress(ValueError):  # what could not be read before ran nothing that we know of
            before[path] = old.in_file(path)
        try:
            after[path] = new.in_file(path)
        except ValueError as error:
            if any(before.pop(path, {}).values()):
                message, blob = f"{path} ran the tests, and now can't be read: {error}.", both.head.tree.files[path]
                yield HarnessChange(path=path, message=message, remedy="Fix the file.", subject=path, content=blob)
    for path, tasks in before.items():
        for task, commands in tasks.items():
            for command in dict.fromkeys(commands):
                yield from OldCommand(both, path, command).shortfalls(_successors(after, path, task))


def _successors(after: Files, path: str, task: str) -> list[Invocation]:
    """A task that is still there must do its own job. Other work may have moved to another file of its kind."""
    own = after.get(path, {}).get(task)
    if own is not None and not is_service(path):
        return own
    files = (tasks for other, tasks in after.items() if is_service(other) or not is_service(path))
    return list(dict.fromkeys([*(own or []), *(each for tasks in files for group in tasks.values() for each in group)]))


def _named_settings(both: Comparison) -> Iterator[HarnessChange]:
    """Edits to a file that an unchanged CI command names with `-c` or `@`."""
    edited = {path for path in both.changed if path.endswith(_SETTINGS_SUFFIXES) and path in both.base.tree.files}
    edited = {path for path in edited if file_name(path) not in SETTINGS_FILES}
    for command in service_commands(both.head) if edited else ():
        before, after = run_of(both.base, command), run_of(both.head, command)
        for path in sorted(edited & before.settings.sources):
            pairs = surviving(before, both.head)
            for loosening in loosenings(before.settings, after.settings):
                yield from loosened(both, loosening, [new for _, new in pairs], path, path)
            for exclusion, ids in left_out(before, [after], pairs).items():
                yield dropping(both, exclusion, ids, path, "CI")


def _relabelled(both: Comparison) -> Iterator[HarnessChange]:
    """Old tests that an unchanged CI command no longer selects, through a new mark, name or place."""
    commands = [each for each in service_commands(both.head) if each.counts] if both.relabelled else []
    after = [run_of(both.head, each) for each in commands]
    for command in commands:
        before = run_of(both.base, command)
        pairs = [(old, new) for old, new in both.relabelled if before.may_run(old)]
        for exclusion, ids in left_out(before, after, pairs).items():
            yield dropping(both, exclusion, ids, both.head.tests[ids[0]].path, "CI")
