"""Changes to pytest's settings and plugins, judged by the tests that they leave out or loosen."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.command_settings import nearest_settings
from auditor.collect.selection import Exclusion
from auditor.collect.settings import Settings
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding, loosening_findings
from auditor.harness.model import HarnessChange
from auditor.harness.running import Run, at_risk, left_out, run_with, surviving
from auditor.harness.settings.deselections import deselections
from auditor.harness.settings.older_pytest import older_pytest_changes
from auditor.harness.settings.options import loosenings, selection_settings
from auditor.harness.settings.outside_plugins import plugin_changes
from auditor.project.layout import file_name, is_within


def configuration_changes(both: Comparison) -> Iterator[HarnessChange]:
    yield from plugin_changes(both)
    yield from deselections(both)
    if both.base.layout is not both.head.layout:
        yield from _settings_changes(both)
    yield from older_pytest_changes(both)


def _settings_changes(both: Comparison) -> Iterator[HarnessChange]:
    no_longer_collected = set(both.base.test_files) - set(both.head.test_files)
    ignores_more = any(path in both.head.tree.files for path in no_longer_collected)
    for folder in sorted(both.base.layout.all_settings | both.head.layout.all_settings):
        before = nearest_settings(both.base.layout.all_settings, folder)
        after = nearest_settings(both.head.layout.all_settings, folder)
        if after.error and after != before:
            yield HarnessChange(
                path=after.path or "",
                message=f"pytest's settings can't be read ({after.error}), so what they do to the tests is unknown.",
                remedy="Fix the file.",
                tests=both.old(both.tests_under(folder)),
                subject=folder,
                after=after.error,
            )
        elif before != after or ignores_more:
            yield from _dropped_tests(both, folder, before, after)
            path = _settings_file(both, before, after)
            for loosening in loosenings(both, before, after):
                yield from loosening_findings(both, loosening, both.tests_under(folder), path, path)


def _dropped_tests(both: Comparison, folder: str, before: Settings, after: Settings) -> Iterator[HarnessChange]:
    """The tests under a folder that a bare `pytest` ran on the base, and no longer does."""
    # The settings in a folder that is no project of its own count only when pytest is given that folder.
    is_project_root = folder in both.head.layout.searches
    old_run = Run(both.base, before)
    new_run = Run(both.head, after) if after.root == folder else run_with(both.head, folder, ())
    pairs = surviving(old_run, both.head, [path for path in at_risk(old_run, [new_run]) if is_within(path, folder)])
    if is_project_root:
        pairs = [(old, new) for old, new in pairs if both.head.layout.plain_search(new.path).settings.root == folder]
    tests_by_id = {new.id: new for _, new in pairs}

    def is_run_by_a_command(test_id: str) -> bool:
        return any(run.exclusion(tests_by_id[test_id]) is None for run in both.new_commands.counting_runs)

    for exclusion, ids in left_out(old_run, [new_run], pairs).items():
        named_file = _changed_file_named_in(both, exclusion.reason)
        path = named_file or _settings_file(both, before, after)
        is_certain = exclusion.certain and is_project_root
        change = left_out_finding(both, Exclusion(exclusion.reason, is_certain), ids, path, "pytest")
        if all(map(is_run_by_a_command, ids)):
            message = f"{change.message} One of the project's test commands still does."
            change = replace(change, severity="warning", message=message)
        elif both.edited_runners:  # the tests may have been handed to a command that can't be followed
            change = replace(change, severity="warning")
        if named_file is None:
            change = replace(change, excerpt=selection_settings(before, after))
        yield change


def _changed_file_named_in(both: Comparison, reason: str) -> str | None:
    """The conftest, or marker of a virtual environment, that the reason for leaving a test out names."""
    candidates = [path for path in sorted(both.changed) if file_name(path) in ("conftest.py", "pyvenv.cfg")]
    return max((path for path in candidates if path in reason), key=len, default=None)


def _settings_file(both: Comparison, before: Settings, after: Settings) -> str:
    """The file to report a change of settings in: one that the patch changed, if there is one."""
    paths = [path for path in (after.path, *sorted(after.sources), before.path) if path]
    for path in paths:
        if path in both.changed:
            return path
    return next(iter(paths), "")
