"""Changes that only pytest 7 and 8 see, because a file or table that they ignore hides the one that they read."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.collect.settings import SETTINGS_FILES, Settings, load_settings
from auditor.harness.comparison import Comparison
from auditor.harness.findings import left_out_finding, loosening_findings
from auditor.harness.model import HarnessChange
from auditor.harness.running import Run, at_risk, left_out, surviving
from auditor.harness.settings.options import loosenings

_RUNNER = "Before version 9, pytest"


def older_pytest_changes(both: Comparison) -> Iterator[HarnessChange]:
    """A project whose only settings are in a newer form is taken to use a pytest that reads them."""
    if not any(path.endswith((".py", *SETTINGS_FILES)) for path in both.changed):
        return
    for root, search in both.head.layout.searches.items():
        if not (search.settings.path or "").endswith((".toml", ".pytest.ini")):
            continue
        after = load_settings(both.head.tree, root, before_pytest_9=True)
        if after.path and after != search.settings:
            before = load_settings(both.base.tree, root, before_pytest_9=True)
            yield from _changes(both, before, after, after.path)


def _changes(both: Comparison, before: Settings, after: Settings, path: str) -> Iterator[HarnessChange]:
    old_run, new_run = Run(both.base, before), Run(both.head, after)
    pairs = [(old, new) for old, new in both.relabelled if old_run.may_run(old)]
    if before != after:
        pairs += surviving(old_run, both.head, at_risk(old_run, [new_run]))
        pairs = list({new.id: (old, new) for old, new in pairs}.values())
    for exclusion, ids in left_out(old_run, [new_run], pairs).items():
        yield replace(left_out_finding(both, exclusion, ids, path, _RUNNER), severity="warning")
    for loosening in loosenings(both, before, after):
        if loosening.after or before.path == after.path:  # What is gone from another file may have moved.
            place = f"{path}, which pytest reads before version 9"
            for change in loosening_findings(both, loosening, both.tests_under(after.root), path, place):
                yield replace(change, severity="warning")
