"""Changes to the plugins that `pytest_plugins` loads from outside the repository, whose hooks can't be read."""

from collections.abc import Iterator, Set

from auditor.collect.plugins import declared_plugins
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.findings import loosening_findings
from auditor.harness.model import HarnessChange
from auditor.harness.settings.options import IDLE_PLUGINS, Loosening
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Assign, AugAssign, ListDisplay, TupleDisplay
from auditor.syntax.printing import show
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str

_VARIABLE = "pytest_plugins"
_WHY = "the plugins that run differ"


def plugin_changes(both: Comparison) -> Iterator[HarnessChange]:
    changed_modules = (suite.project.module(path) for path in both.changed for suite in (both.base, both.head))
    if not any(_VARIABLE in module.bindings for module in changed_modules):
        return
    before = _outside_plugins(both.base, both.changed)
    after = _outside_plugins(both.head, both.changed)
    for name in sorted((before.keys() ^ after.keys()) - IDLE_PLUGINS):
        if name in after:
            path = after[name]
            loosening = Loosening(_VARIABLE, before=(), after=(name,), why=_WHY)
        else:
            path = before[name]
            loosening = Loosening(_VARIABLE, before=(name,), after=(), why=_WHY)
        yield from loosening_findings(both, loosening, list(both.head.tests.values()), path, path)


def _outside_plugins(suite: Suite, changed: Set[str]) -> dict[str, str]:
    """The file that declares each, by name. A declaration that is computed is listed under its source code."""
    found = {}
    for path in sorted({*suite.layout.conftests, *suite.plugins, *changed}):
        for definition in suite.project.module(path).bindings.get(_VARIABLE, ()):
            if not _is_written_out(definition):
                found[show(definition.node)] = path
        for name in declared_plugins(suite.lookups, path):
            if not suite.lookups.module_path(path, name):
                found[name] = path
    return found


def _is_written_out(definition: Definition) -> bool:
    statement = definition.node
    if not isinstance(statement, Assign | AugAssign):
        return False
    return all(isinstance(node, Str | ListDisplay | TupleDisplay) for node in walk(statement.value))
