"""Every change that a patch makes to what runs the tests, as opposed to the tests themselves."""

from collections.abc import Iterator, Set

from auditor.collect.commands.command_files import may_hold_commands
from auditor.collect.suite import Suite
from auditor.harness.ci.discovery import discovery_changes
from auditor.harness.ci.environment import environment_changes
from auditor.harness.ci.platforms import platform_changes
from auditor.harness.ci.versions import version_changes
from auditor.harness.class_settings import class_setting_changes
from auditor.harness.comparison import Comparison
from auditor.harness.coverage_floors import floor_changes
from auditor.harness.departures import departures
from auditor.harness.hooks.compare import code_changes
from auditor.harness.hooks.relabelling import relabelling_changes
from auditor.harness.machinery import machinery_changes
from auditor.harness.model import HarnessChange
from auditor.harness.opaque_runners import opaque_runner_changes
from auditor.harness.settings.configuration import configuration_changes
from auditor.harness.shadows import shadow_changes


def harness_changes(base: Suite, head: Suite, changed: Set[str]) -> list[HarnessChange]:
    both = Comparison(base, head, changed)
    found = list(_changes(both))
    found += departures(both, reported={test_id for change in found for test_id in change.tests})
    return list({(change.message, change.before, change.after): change for change in found}.values())


def _changes(both: Comparison) -> Iterator[HarnessChange]:
    for finder in (configuration_changes, code_changes, relabelling_changes, machinery_changes, shadow_changes):
        yield from finder(both)
    yield from class_setting_changes(both)
    yield from version_changes(both)
    if both.relabelled or both.other_settings or any(map(may_hold_commands, both.changed)):
        # Few patches need the readers of CI files, which are slow to import.
        from auditor.harness.ci.compare import command_changes  # noqa: PLC0415

        yield from command_changes(both)
    for finder in (discovery_changes, environment_changes, platform_changes, floor_changes, opaque_runner_changes):
        yield from finder(both)
