"""Whether the head's commands still run, and still heed, every test that the base's did."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.harness.ci.command_files import is_service, may_hold_commands
from auditor.harness.ci.invocation import Invocation
from auditor.harness.ci.succession import OldCommand
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding, loosening_findings
from auditor.harness.model import HarnessChange
from auditor.harness.running import left_out, surviving
from auditor.harness.settings.options import loosenings

Files = dict[str, dict[str, list[Invocation]]]  # by path, then by task


def command_changes(both: Comparison) -> Iterator[HarnessChange]:
    # One edit may show in a task, in the tasks that need it, and in the job that calls them.
    reported: set[object] = set()
    for change in _edited_commands(both):
        keys = {change.message, (change.before or change.subject, change.after)}
        if keys.isdisjoint(reported):
            reported |= keys
            yield change
    yield from _relabelled(both)
    yield from _named_settings(both)


def _edited_commands(both: Comparison) -> Iterator[HarnessChange]:
    before: Files = {}
    after: Files = {}
    for path in _files_to_compare(both):
        with contextlib.suppress(ValueError):  # what could not be read before ran nothing that we know of
            before[path] = both.old_commands.in_file(path)
        try:
            after[path] = both.new_commands.in_file(path)
        except ValueError as error:
            if any(before.pop(path, {}).values()):
                message, blob = f"{path} ran the tests, and now can't be read: {error}.", both.head.tree.files[path]
                yield HarnessChange(path=path, message=message, remedy="Fix the file.", subject=path, content=blob)
    for path, tasks in before.items():
        for task, commands in tasks.items():
            successors = _successors(after, path, task)
            for command in commands:
                yield from OldCommand(both, path, task, command).shortfalls(successors)


def _files_to_compare(both: Comparison) -> Iterator[str]:
    """Those that changed, then any CI file that calls one of them, perhaps with arguments of its own."""
    changed, old = sorted(filter(may_hold_commands, both.changed)), both.old_commands
    yield from changed
    if edited := {path for path in changed if any(each.path == path for each in old.read_in(path))}:
        callers = (path for path in old.service_files if path not in changed)
        yield from (path for path in callers if any(each.path in edited for each in old.read_in(path)))


def _successors(after: Files, path: str, task: str) -> list[Invocation]:
    """A task that is still there must do its own job. One that is gone may have moved to another file."""
    own = after.get(path, {}).get(task)
    if is_service(path) or own is not None:
        return own or []
    return list(dict.fromkeys(each for tasks in after.values() for group in tasks.values() for each in group))


def _named_settings(both: Comparison) -> Iterator[HarnessChange]:
    """Edits to a file that an unchanged CI command names with `-c` or `@`."""
    for command in both.new_commands.in_ci() if both.other_settings else ():
        before, after = both.old_commands.run(command), both.new_commands.run(command)
        for path in sorted(both.other_settings & before.settings.sources):
            pairs = surviving(before, both.head)
            for loosening in loosenings(both, before.settings, after.settings):
                yield from loosening_findings(both, loosening, [new for _, new in pairs], path, path)
            for exclusion, ids in left_out(before, [after], pairs).items():
                yield left_out_finding(both, exclusion, ids, path, "CI")


def _relabelled(both: Comparison) -> Iterator[HarnessChange]:
    """Old tests that CI no longer selects, through a new mark, name or place."""
    old, new = both.old_commands, both.new_commands
    after = list(dict.fromkeys(new.run(each) for each in new.in_ci() if each.counts)) if both.relabelled else []
    doubtful = [pair for pair in both.relabelled if after and all(run.exclusion(pair[1]) for run in after)]
    for before in dict.fromkeys(old.run(each) for each in old.in_ci() if each.counts) if doubtful else ():
        pairs = [pair for pair in doubtful if before.may_run(pair[0])]
        for exclusion, ids in left_out(before, after, pairs).items():
            change = left_out_finding(both, exclusion, ids, both.head.tests[ids[0]].path, "CI")
            yield replace(change, severity="warning") if both.edited_runners else change
