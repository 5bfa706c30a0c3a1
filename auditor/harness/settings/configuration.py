"""Changes to pytest's settings and plugins, judged by the tests that they leave out or loosen."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.plugins import declared_plugins
from auditor.collect.selection import Exclusion, selects_all
from auditor.collect.settings import Settings
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding, loosening_findings
from auditor.harness.model import HarnessChange
from auditor.harness.running import Run, left_out, nearest_settings, run_with, surviving
from auditor.harness.settings.options import IDLE_PLUGINS, Loosening, loosenings, selection_settings
from auditor.project.layout import file_name, is_within
from auditor.syntax.nodes import walk
from auditor.syntax.printing import show


def configuration_changes(both: Comparison) -> Iterator[HarnessChange]:
    base, head = both.base.layout, both.head.layout
    yield from _plugin_changes(both)
    yield from _rows_deselected(both)
    if base is head:
        return
    ignores_more = _ignores_more(both)
    for folder in sorted(base.all_settings | head.all_settings):
        before, after = nearest_settings(both.base, folder), nearest_settings(both.head, folder)
        if after.error and after != before:
            ids = both.old(both.tests_under(folder))
            message = f"pytest's settings can't be read ({after.error}), so what they do to the tests is unknown."
            yield HarnessChange(
                path=after.path or "",
                message=message,
                remedy="Fix the file.",
                tests=ids,
                subject=folder,
                after=after.error,
            )
        elif before != after or ignores_more:
            yield from _dropped(both, folder, before, after)
            where = _file_at_fault(both, before, after)
            for loosening in loosenings(both, before, after):
                yield from loosening_findings(both, loosening, both.tests_under(folder), where, where)


def _rows_deselected(both: Comparison) -> Iterator[HarnessChange]:
    """Parameter sets that a new mark takes out of the run, under settings that have not changed."""
    for root, search in both.head.layout.searches.items():
        is_unchanged = search.settings == both.base.layout.all_settings.get(root)
        if is_unchanged and not selects_all(search.settings) and both.relabelled:
            before, after = Run(both.base, search.settings), Run(both.head, search.settings)
            pairs = [(old, new) for old, new in both.relabelled if both.head.settings_for(new.path).root == root]
            for exclusion, ids in left_out(before, [after], pairs).items():
                yield left_out_finding(both, exclusion, ids, both.head.tests[ids[0]].path, "pytest")


def _ignores_more(both: Comparison) -> bool:
    """Whether a file that is still there is no longer collected."""
    return any(path in both.head.tree.files for path in {*both.base.test_files} - {*both.head.test_files})


def _file_at_fault(both: Comparison, before: Settings, after: Settings) -> str:
    paths = [path for path in (after.path, *sorted(after.sources), before.path) if path]
    return next((path for path in paths if path in both.changed), paths[0] if paths else "")


def _dropped(both: Comparison, folder: str, before: Settings, after: Settings) -> Iterator[HarnessChange]:
    earlier = Run(both.base, before)
    # The settings in a folder that is no project of its own count only when pytest is given that folder.
    is_main = folder in both.head.layout.searches
    pairs = [
        (old, new)
        for old, new in surviving(earlier, both.head)
        if is_within(new.path, folder) and (not is_main or both.head.settings_for(new.path).root == folder)
    ]
    at_head = {new.id: new for _, new in pairs}
    later = Run(both.head, after) if after.root == folder else run_with(both.head, folder, ())
    dropped = left_out(earlier, [later], pairs)
    by_commands = both.new_commands.counting_runs if dropped else []
    for exclusion, ids in dropped.items():
        named = [
            path
            for path in sorted(both.changed)
            if file_name(path) in ("conftest.py", "pyvenv.cfg") and path in exclusion.reason
        ]
        path = max(named, key=len) if named else _file_at_fault(both, before, after)
        change = left_out_finding(both, Exclusion(exclusion.reason, exclusion.certain and is_main), ids, path, "pytest")
        if all(any(run.exclusion(at_head[test_id]) is None for run in by_commands) for test_id in ids):
            change = replace(
                change, severity="warning", message=f"{change.message} One of the project's test commands still does."
            )
        elif both.edited_runners:  # the tests may have been handed to a command that can't be followed
            change = replace(change, severity="warning")
        yield replace(change, excerpt=None if named else selection_settings(before, after))


def _plugin_changes(both: Comparison) -> Iterator[HarnessChange]:
    """Plugins from outside the repository, whose hooks can't be read."""
    modules = (suite.project.module(path) for path in both.changed for suite in (both.base, both.head))
    if not any("pytest_plugins" in module.bindings for module in modules):
        return
    before, after = _outside_plugins(both.base, both), _outside_plugins(both.head, both)
    for name in sorted((before.keys() ^ after.keys()) - IDLE_PLUGINS):
        path = after.get(name) or before[name]
        old, new = ((name,) if name in each else () for each in (before, after))
        change = Loosening("pytest_plugins", old, new, "the plugins that run differ")
        yield from loosening_findings(both, change, list(both.head.tests.values()), path, path)


def _outside_plugins(suite: Suite, both: Comparison) -> dict[str, str]:
    found = {}
    for path in sorted({*suite.layout.conftests, *suite.plugins, *both.changed}):
        for definition in suite.project.module(path).bindings.get("pytest_plugins", ()):
            value = definition.node[-1]
            if definition.kind != "variable" or any(node[0] not in ("str", "list", "tuple") for node in walk(value)):
                found[show(definition.node)] = path
        found |= {
            name: path for name in declared_plugins(suite.lookups, path) if not suite.lookups.module_path(path, name)
        }
    return found
