"""Whether the head's commands still run every test that the base's did, and still fail when one does."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.commands.command_files import is_service, may_hold_commands
from auditor.collect.commands.invocation import Invocation
from auditor.harness.ci.inventory import Commands
from auditor.harness.ci.shortfalls import shortfalls
from auditor.harness.ci.succession import OldCommand
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding, loosening_findings
from auditor.harness.model import HarnessChange
from auditor.harness.running import Run, at_risk, left_out, surviving
from auditor.harness.settings.options import loosenings

CommandsByFile = dict[str, dict[str, list[Invocation]]]  # by path, then by task


def command_changes(both: Comparison) -> Iterator[HarnessChange]:
    # One edit may show in a task, in the tasks that need it, and in the job that calls them.
    seen_messages = set()
    seen_edits = set()
    for change in _edited_commands(both):
        edit = (change.before or change.subject, change.after)
        if change.message not in seen_messages and edit not in seen_edits:
            seen_messages.add(change.message)
            seen_edits.add(edit)
            yield change
    yield from _relabelled_tests(both)
    yield from _named_settings_files(both)
    yield from _unfollowed_steps(both)
    yield from _other_runners(both)


def _unfollowed_steps(both: Comparison) -> Iterator[HarnessChange]:
    """Where CI has no command that can be followed, the steps that are named like one must stay as they are."""
    old, new = both.old_commands, both.new_commands
    edited = sorted(filter(is_service, both.changed))
    if not edited or old.in_ci() or any(command.counts for command in new.in_ci()) or not both.base.tests:
        return
    kept = {step for path in new.service_files for step in new.unfollowed_test_steps(path)}
    for path in edited:
        if lost := sorted(old.unfollowed_test_steps(path) - kept):
            message = f"{path} may have run the tests with `{lost[0]}`, which is now changed, ignored or gone."
            yield HarnessChange(path=path, message=message, before="\n".join(lost), subject="command")


def _other_runners(both: Comparison) -> Iterator[HarnessChange]:
    """Tests that the auditor can't read are left to CI, which must go on running them."""
    edited = sorted(filter(may_hold_commands, both.changed))
    before = both.old_commands.other_runs() if edited else {}
    after = both.new_commands.other_runs() if before else {}
    for kind in sorted(before.keys() - after.keys()):
        path, step = before[kind]
        message = f"CI ran the {kind} tests with `{step}`, and is no longer shown to run and heed them."
        yield HarnessChange(path=path if path in edited else edited[0], message=message, before=step, subject=kind)


def _edited_commands(both: Comparison) -> Iterator[HarnessChange]:
    before: CommandsByFile = {}
    after: CommandsByFile = {}
    for path in _files_to_compare(both):
        with contextlib.suppress(ValueError):  # what could not be read before ran nothing that we know of
            before[path] = both.old_commands.in_file(path)
        try:
            after[path] = both.new_commands.in_file(path)
        except ValueError as error:
            old_tasks = before.pop(path, {})
            if any(old_tasks.values()):
                yield HarnessChange(
                    path=path,
                    message=f"{path} ran the tests, and now can't be read: {error}.",
                    remedy="Fix the file.",
                    subject=path,
                    content=both.head.tree.files[path],
                )
    for path, tasks in before.items():
        for task, commands in tasks.items():
            successors = _successors(after, path, task)
            for command in commands:
                yield from shortfalls(OldCommand(both, path, task, command), successors)


def _files_to_compare(both: Comparison) -> Iterator[str]:
    """Those that changed, then any CI file that calls one of them, perhaps with arguments of its own."""
    changed = sorted(filter(may_hold_commands, both.changed))
    yield from changed

    def files_reached_from(path: str) -> set[str]:
        return {command.path for command in both.old_commands.read_in(path)}

    with_own_commands = {path for path in changed if path in files_reached_from(path)}
    if not with_own_commands:
        return
    for path in both.old_commands.service_files:
        if path not in changed and files_reached_from(path) & with_own_commands:
            yield path


def _successors(after: CommandsByFile, path: str, task: str) -> list[Invocation]:
    """A task that is still there must do its own job. One that is gone may have moved to another file."""
    own = after.get(path, {}).get(task)
    if own is not None:
        return own
    if is_service(path):
        return []
    anywhere = []
    for tasks in after.values():
        for commands in tasks.values():
            anywhere += commands
    return list(dict.fromkeys(anywhere))


def _named_settings_files(both: Comparison) -> Iterator[HarnessChange]:
    """Edits to a file that an unchanged CI command names with `-c` or `@`."""
    if not both.other_settings:
        return
    for command in both.new_commands.in_ci():
        before = both.old_commands.run(command)
        after = both.new_commands.run(command)
        for path in sorted(both.other_settings & before.settings.sources):
            for loosening in loosenings(both, before.settings, after.settings):
                tests = [new for _, new in surviving(before, both.head, list(before.files))]
                yield from loosening_findings(both, loosening, tests, path, path)
            pairs = surviving(before, both.head, at_risk(before, [after]))
            for exclusion, ids in left_out(before, [after], pairs).items():
                yield left_out_finding(both, exclusion, ids, path, "CI")


def _relabelled_tests(both: Comparison) -> Iterator[HarnessChange]:
    """Old tests that CI no longer selects, because they have a new mark, name or place."""
    if not both.relabelled:
        return
    new_runs = _ci_runs(both.new_commands)
    if not new_runs:
        return
    excluded = [(old, new) for old, new in both.relabelled if all(run.exclusion(new) for run in new_runs)]
    if not excluded:
        return
    for old_run in _ci_runs(both.old_commands):
        pairs = [(old, new) for old, new in excluded if old_run.may_run(old)]
        for exclusion, ids in left_out(old_run, new_runs, pairs).items():
            first_test = both.head.tests[ids[0]]
            change = left_out_finding(both, exclusion, ids, first_test.path, "CI")
            if both.edited_runners:  # the tests may have been handed to a command that can't be followed
                change = replace(change, severity="warning")
            yield change


def _ci_runs(commands: Commands) -> list[Run]:
    """The distinct runs of pytest whose failure would fail CI."""
    runs = [commands.run(command) for command in commands.in_ci() if command.counts]
    return list(dict.fromkeys(runs))
