"""Whether the head's commands still run, and still heed, every test that the base's did."""

import contextlib
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec.structs import replace

from auditor.graph.layout import file_name
from auditor.suite.arguments import Arguments
from auditor.suite.collect import Test
from auditor.suite.harness.commands.invocations import (
    Commands,
    Invocation,
    is_service,
    may_hold_commands,
    service_commands,
)
from auditor.suite.harness.configuration import dropping, loosened, nearest_settings
from auditor.suite.harness.model import Comparison, HarnessChange, some_tests
from auditor.suite.harness.options import loosenings
from auditor.suite.harness.running import Run, left_out, surviving
from auditor.suite.selection import Exclusion
from auditor.suite.settings import SETTINGS_FILES, with_arguments
from auditor.suite.suite import Suite

_SETTINGS_SUFFIXES = (".ini", ".cfg", ".toml", ".txt", ".args")


def command_changes(both: Comparison) -> Iterator[HarnessChange]:
    paths = sorted(filter(may_hold_commands, both.changed))
    before: dict[str, dict[str, list[Invocation]]] = {}
    after: dict[str, dict[str, list[Invocation]]] = {}
    old, new = Commands(both.base), Commands(both.head)
    for path in paths:
        with contextlib.suppress(ValueError):  # what could not be read before ran nothing that we know of
            before[path] = old.in_file(path)
        try:
            after[path] = new.in_file(path)
        except ValueError as error:
            if any(before.pop(path, {}).values()):
                message = f"{path} ran the tests, and now can't be read: {error}."
                yield HarnessChange(
                    path=path, message=message, remedy="Fix the file.", subject=path, content=both.head.tree.files[path]
                )
    reported: set[object] = set()
    for path, tasks in before.items():
        for name, commands in tasks.items():
            # A task that is still there must do its own job. Other work may have moved to another file.
            own = after.get(path, {}).get(name)
            others = [
                each
                for at, found in after.items()
                for group in found.values()
                for each in group
                if is_service(at) or not is_service(path)
            ]
            pool = own if own is not None and not is_service(path) else [*(own or []), *others]
            for command in dict.fromkeys(commands):
                for change in _judge(both, path, command, list(dict.fromkeys(pool))):
                    keys = {change.message, (change.subject, change.before, change.after)}
                    if keys.isdisjoint(reported):
                        reported |= keys
                        yield change
    yield from _relabelled(both)
    yield from _named_settings(both)


def _run(suite: Suite, command: Invocation) -> Run:
    settings = nearest_settings(suite, command.folder)
    if settings.root != command.folder:
        settings = replace(settings, root=command.folder, values={**settings.values, "testpaths": ()})
    try:
        settings = with_arguments(suite.tree, settings, command.words)
    except ValueError as error:
        return Run(suite, replace(settings, arguments=Arguments({"its arguments": (str(error),)})))
    # Words that a shell will fill in could be anything, so they count as options that we don't know.
    unknown = {word: ("",) for word in settings.arguments.paths if "$" in word or "{" in word}
    paths = tuple(word for word in settings.arguments.paths if word not in unknown)
    return Run(suite, replace(settings, arguments=Arguments(settings.arguments.options | unknown, paths)))


def _heeds(before: Invocation, after: Invocation) -> bool:
    return not after.excuse and after.conditions <= before.conditions


def _is_same(before: Invocation, after: Invocation) -> bool:
    return (before.words, before.folder) == (after.words, after.folder) and _heeds(before, after)


def _judge(both: Comparison, path: str, command: Invocation, pool: list[Invocation]) -> Iterator[HarnessChange]:
    if command.excuse or "false" in command.conditions or any(_is_same(command, each) for each in pool):
        return
    before = _run(both.base, command)
    # Both commands are tried on the head's settings, so that only the difference between them counts here.
    control = _run(both.head, command)
    pairs = [(old, new) for old, new in surviving(before, both.head) if not _is_out(control.exclusion(new))]
    runs = {each: _run(both.head, each) for each in pool}
    strict = [
        run for each, run in runs.items() if _heeds(command, each) and not any(_looser(both, control, run, pairs, path))
    ]
    missed = left_out(control, strict, pairs) if strict else {Exclusion(""): [new.id for _, new in pairs]}
    ids = {test_id for group in missed.values() for test_id in group}
    if not ids:
        return
    elsewhere = (
        [each for each in service_commands(both.head) if each not in pool and _heeds(command, each)]
        if is_service(path)
        else []
    )
    if any(_is_same(command, each) for each in elsewhere) and path not in both.head.tree.files:
        return
    pairs = [pair for pair in pairs if pair[1].id in ids]
    # It is certain only if no other job still stands guard.
    guards = [_run(both.head, each) for each in elsewhere]
    is_last = not guards or any(each.certain for each in left_out(control, guards, pairs))
    nearest = max(pool, key=lambda each: SequenceMatcher(None, command.text, each.text).ratio(), default=None)
    for change in _explain(both, path, command, nearest, (control, runs[nearest] if nearest else None), pairs, missed):
        where = nearest.path if nearest and nearest.path in both.changed and nearest.text != command.text else path
        yield replace(
            change,
            path=where,
            line=both.line_with(where, (nearest.text if nearest else "").partition(" '")[0][:40] or "pytest")
            or both.line_with(where, "pytest"),
            severity=change.severity if is_last else "warning",
            before=command.text,
            after=nearest
            and " ".join(
                (nearest.text, *([f"# {change.after}"] if change.after and change.after not in nearest.text else []))
            ),
        )


def _is_out(exclusion: Exclusion | None) -> bool:
    return exclusion is not None and exclusion.certain


def _looser(
    both: Comparison, before: Run, after: Run, pairs: list[tuple[Test, Test]], path: str
) -> Iterator[HarnessChange]:
    for loosening in loosenings(before.settings, after.settings):
        yield from loosened(both, loosening, [new for _, new in pairs], path, f"the test command of {path}")


def _explain(
    both: Comparison,
    path: str,
    command: Invocation,
    nearest: Invocation | None,
    runs: tuple[Run, Run | None],
    pairs: list[tuple[Test, Test]],
    missed: dict[Exclusion, list[str]],
) -> Iterator[HarnessChange]:
    ids = tuple(new.id for _, new in pairs)
    before, after = runs
    if nearest is None or after is None or "false" in nearest.conditions:
        # A script that is gone, or a job that calls something we can't follow, may have been replaced.
        is_certain = nearest is not None or (is_service(path) and not _may_be_replaced(both, path))
        message = f"{path} no longer has a command that can be seen to run {some_tests(ids)}."
        yield HarnessChange(
            path=path,
            severity="error" if is_certain else "warning",
            message=message,
            after="never runs",
            tests=ids if is_service(path) else (),
            subject="command",
        )
    elif nearest.excuse:
        message = f"The test command of {path} no longer fails when a test does, because of {nearest.excuse}."
        yield HarnessChange(
            path=path, severity="error", message=message, after=nearest.excuse, tests=ids, subject="command"
        )
    elif changes := list(_looser(both, before, after, pairs, path)):
        yield from changes
    elif added := sorted(nearest.conditions - command.conditions):
        message = f"The test command of {path} has a new condition: {'; '.join(added)}."
        yield HarnessChange(path=path, message=message, after="; ".join(added), subject="command")
    else:
        for exclusion, group in left_out(before, [after], pairs).items():
            yield dropping(both, exclusion, group, path, f"The test command of {path}")


def _may_be_replaced(both: Comparison, path: str) -> bool:
    """Whether the file has gained a step that may run the tests in some way unknown to us."""
    before, after = Commands(both.base), Commands(both.head)
    before.in_file(path)
    after.in_file(path)
    return bool(after.unknown - before.unknown)


def _named_settings(both: Comparison) -> Iterator[HarnessChange]:
    """Edits to a file that an unchanged CI command names with `-c` or `@`."""
    edited = {path for path in both.changed & both.base.tree.files.keys() if path.endswith(_SETTINGS_SUFFIXES)}
    edited = {path for path in edited if file_name(path) not in SETTINGS_FILES}
    for command in service_commands(both.head) if edited else ():
        before, after = _run(both.base, command), _run(both.head, command)
        for path in sorted(edited & before.settings.sources):
            pairs = surviving(before, both.head)
            yield from _looser(both, before, after, pairs, path)
            for exclusion, ids in left_out(before, [after], pairs).items():
                yield dropping(both, exclusion, ids, path, "CI")


def _relabelled(both: Comparison) -> Iterator[HarnessChange]:
    """Old tests that an unchanged CI command no longer selects, through a new mark, name or place."""
    if not both.relabelled:
        return
    commands = [each for each in service_commands(both.head) if not each.excuse and "false" not in each.conditions]
    after = [_run(both.head, each) for each in commands]
    for command in commands:
        before = _run(both.base, command)
        pairs = [(old, new) for old, new in both.relabelled if not _is_out(before.exclusion(old))]
        for exclusion, ids in left_out(before, after, pairs).items():
            yield dropping(both, exclusion, ids, both.head.tests[ids[0]].path, "CI")
