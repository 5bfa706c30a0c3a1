"""The findings for a test command whose successors run fewer tests than it did, or run them less strictly."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.commands.command_files import is_service, service_prefix
from auditor.collect.commands.context import NEVER
from auditor.collect.commands.invocation import Invocation
from auditor.harness.ci.succession import OldCommand
from auditor.harness.findings import left_out_finding, loosening_findings
from auditor.harness.model import HarnessChange, some_tests
from auditor.harness.running import left_out

_MAX_SEARCHED = 40  # characters of a command, when looking for its line


def shortfalls(old: OldCommand, successors: list[Invocation]) -> list[HarnessChange]:
    if not old.command.counts or any(map(old.is_repeated_by, successors)) or not old.missed_by(successors):
        return []
    head_commands = old.both.new_commands

    # Only the file's own service is known to be in use, so only its commands can fully stand in.
    own_service = ""
    if old.path in old.both.head.tree.files:
        own_service = service_prefix(old.path)
    missed = old.missed_by(successors + head_commands.in_ci(own_service))
    counting = [command for command in successors + head_commands.in_ci() if command.counts]
    run_nowhere: set[str] = set()
    if missed:
        run_nowhere = old.left_out_by(counting)

    edited = old.edited_version(successors)
    changes: list[HarnessChange] = []
    if edited:
        changes += _weakenings(old, edited, is_needed=bool(missed))
    if not missed:
        changes = [replace(change, severity="warning") for change in changes]
    elif run_nowhere:
        changes += _omissions(old, edited, run_nowhere, is_run_elsewhere=False)
    elif not changes:
        changes += _omissions(old, edited, missed, is_run_elsewhere=True)
    return [_located(change, old, edited) for change in changes]


def _located(change: HarnessChange, old: OldCommand, edited: Invocation | None) -> HarnessChange:
    """Point a finding at the edited command, and show the command before and after."""
    path = old.path
    new_text = ""
    if edited:
        new_text = edited.text
        if edited.path in old.both.changed and new_text != old.command.text:
            path = edited.path
    before_quotes, _, _ = new_text.partition(" '")  # the file may quote its arguments differently
    line = old.both.line_with(path, before_quotes[:_MAX_SEARCHED]) or old.both.line_with(path, "pytest")
    after = new_text
    if new_text and change.after and change.after not in new_text:
        after += f"  # {change.after}"
    return replace(change, path=path, line=line, before=old.command.text, after=after)


def _weakenings(old: OldCommand, edited: Invocation, is_needed: bool) -> Iterator[HarnessChange]:
    """How the command may now pass although a test would fail. Whether it runs matters only if it `is_needed`."""
    name = f"test command of {old.path}"

    def error(message: str, after: str) -> HarnessChange:
        ids = tuple(test.id for test in old.tests)
        return HarnessChange(
            path=old.path, severity="error", message=message, after=after, tests=ids, subject="command"
        )

    if NEVER in edited.conditions:
        if is_needed:
            yield error(f"The {name} no longer runs.", after="never runs")
        return
    if edited.excuse:
        yield error(f"The {name} no longer fails when a test does, because of {edited.excuse}.", after=edited.excuse)
        return
    for loosening in old.loosenings_in(edited):
        yield from loosening_findings(old.both, loosening, old.tests, old.path, f"the {name}")
    added = "; ".join(sorted(edited.conditions - old.command.conditions))
    if is_needed and added:
        message = f"The {name} has a new condition: {added}."
        yield HarnessChange(path=old.path, message=message, after=added, subject="command")


def _omissions(
    old: OldCommand, edited: Invocation | None, missed: set[str], is_run_elsewhere: bool
) -> Iterator[HarnessChange]:
    """The tests that the command no longer runs, because it selects fewer or is gone."""
    paths = {test_id.partition("::")[0] for test_id in missed}
    pairs = [(before, after) for before, after in old.pairs_in(paths) if after.id in missed]
    is_in_doubt = is_run_elsewhere or _may_be_replaced(old)
    if edited is None:
        ids = tuple(after.id for _, after in pairs)
        yield from _removal(old, ids, is_run_elsewhere, is_in_doubt)
        return
    new_run = old.both.new_commands.run(edited)
    for exclusion, excluded_ids in left_out(old.run_at_head, [new_run], pairs).items():
        change = left_out_finding(old.both, exclusion, excluded_ids, old.path, f"The test command of {old.path}")
        if is_in_doubt:
            change = replace(change, severity="warning")
        yield change


def _removal(old: OldCommand, ids: tuple[str, ...], is_run_elsewhere: bool, is_in_doubt: bool) -> list[HarnessChange]:
    command = old.command
    was_in_ci = any(
        other.path == command.path and other.text == command.text for other in old.both.old_commands.in_ci()
    )
    if is_run_elsewhere and not was_in_ci:
        return []

    occasion = ""
    if is_service(old.path):
        occasion = " on a change"
    elif old.task:
        occasion = f" for {old.task}"
    others = "Only a laxer command or another service" if is_run_elsewhere else "No other command that can be seen"
    message = f"{old.path} no longer runs `{command.text}`{occasion}. {others} runs {some_tests(ids)}."

    change = HarnessChange(path=old.path, message=message, subject="command")
    if was_in_ci:
        change = replace(change, tests=ids)
    if was_in_ci and not is_in_doubt:
        change = replace(change, severity="error")
    return [change]


def _may_be_replaced(old: OldCommand) -> bool:
    """Whether something that can't be followed may run the tests now: another edit, or the CI that is left."""
    both = old.both
    own_files = {old.path, old.command.path}
    if both.edited_runners - own_files:
        return True

    unknown_before = both.old_commands.unknown
    unknown_after = both.new_commands.unknown
    for path in own_files & both.changed:
        if unknown_after.get(path, set()) - unknown_before.get(path, set()):
            return True

    remaining = both.new_commands.service_files
    if old.path in both.head.tree.files:
        remaining = [path for path in remaining if not path.startswith(service_prefix(old.path))]
    return any(unknown_after.get(path) for path in remaining)
