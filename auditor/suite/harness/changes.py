"""Every change that a patch makes to what runs the tests, as opposed to the tests themselves."""

from collections.abc import Set

from auditor.suite.harness.code.compare import code_changes
from auditor.suite.harness.code.relabelling import relabelling_changes
from auditor.suite.harness.commands.compare import command_changes
from auditor.suite.harness.configuration import configuration_changes
from auditor.suite.harness.machinery import machinery_changes
from auditor.suite.harness.model import Comparison, HarnessChange
from auditor.suite.harness.shadows import shadow_changes
from auditor.suite.suite import Suite

_FINDERS = (
    configuration_changes,
    code_changes,
    relabelling_changes,
    machinery_changes,
    shadow_changes,
    command_changes,
)


def harness_changes(base: Suite, head: Suite, changed: Set[str]) -> list[HarnessChange]:
    both = Comparison(base, head, changed)
    found = (change for finder in _FINDERS for change in finder(both))
    return list({(change.message, change.before, change.after): change for change in found}.values())
