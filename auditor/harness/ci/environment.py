"""Changes to what is installed for the tests: a skipped test, another plugin, or other code under test."""

import re
import sys
from collections.abc import Iterator
from functools import partial

from auditor.collect.commands.command_files import may_hold_commands
from auditor.collect.commands.installs import install_no_python
from auditor.collect.suite import Suite
from auditor.harness.ci.installed import Installed
from auditor.harness.ci.locks import is_lock_file, locked_names
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, may_change, some_tests
from auditor.harness.optional_imports import OptionalNeeds, Probe
from auditor.harness.texts import edited_lines, text_of
from auditor.models.plugins import AWAITING_PLUGINS, DEVELOPMENT_TOOLS, OPT_IN_PLUGINS
from auditor.project.layout import file_name
from auditor.project.requirements import is_requirements_file, normalise, provides

_WORD = re.compile(r"[A-Za-z.;][\w.-]*[A-Za-z]|[.;]")  # Version numbers are left out.


def may_list_requirements(path: str) -> bool:
    return may_hold_commands(path) or is_requirements_file(path) or file_name(path) == "setup.py"


def environment_changes(both: Comparison) -> Iterator[HarnessChange]:
    edited = [path for path in sorted(both.changed) if may_list_requirements(path) and _has_other_words(both, path)]
    locks = sorted(filter(is_lock_file, both.changed & both.base.tree.files.keys() & both.head.tree.files.keys()))
    was_locked, is_locked = locked_names(both.base, locks), locked_names(both.head, locks)
    if was_locked != is_locked:
        edited += locks
    if not edited:
        return
    old_jobs, new_jobs = both.old_commands.installs(), both.new_commands.installs()
    is_unknown = install_no_python(old_jobs)
    before = Installed(both.base, old_jobs, assume_everything=is_unknown)
    after = Installed(both.head, new_jobs, assume_everything=is_unknown)

    def change(name: str, message: str, ids: tuple[str, ...]) -> HarnessChange:
        path = likeliest_edit(both, edited, name)
        excerpt = edited_lines(both.base, both.head, path)
        return HarnessChange(path=path, message=message, excerpt=excerpt, tests=ids, subject=f"installs::{name}")

    lost, needs = _lost(before, after), OptionalNeeds(both.head)
    for name in sorted(lost | (was_locked - is_locked)):
        is_provided = partial(_is_named_after, name)
        if name in lost and not _is_used_directly(both.base, name):
            is_provided = partial(_may_provide, before, name)
        needing = needs.tests_needing(is_provided, awaits=name in AWAITING_PLUGINS)
        if ids := both.old(needing):
            yield change(name, f"{name} is no longer sure to be installed, which may skip {some_tests(ids)}.", ids)
    gained = (after.names - before.names) | (is_locked - was_locked - before.names)
    plugins = {name for name in gained if name.startswith("pytest-")}
    for name in sorted(plugins - OPT_IN_PLUGINS - AWAITING_PLUGINS):
        if ids := both.old(both.head.tests.values()):
            yield change(name, f"The plugin {name} is now installed, and can't be read. {may_change(ids)}", ids)
    for name in sorted(after.released_copies - before.released_copies):
        if ids := both.old(both.head.tests.values()):
            yield change(name, f"A released copy of {name} is now installed for the tests. {may_change(ids)}", ids)


def _is_named_after(distribution: str, probe: Probe) -> bool:
    return provides(distribution, probe.name)


def _is_used_directly(suite: Suite, distribution: str) -> bool:
    """Whether code spells its module's name, so that it was installed for its own sake."""
    module = distribution.removeprefix("python-").removesuffix("-py").replace("-", "_")
    paths = suite.project.spelling([module], "production", "test")
    return any(module in suite.project.module(path).words for path in paths)


def _may_provide(installed: Installed, distribution: str, probe: Probe) -> bool:
    """A module that no installed distribution is named after may have come with any of them."""
    if _is_named_after(distribution, probe):
        return True
    package, _, _ = probe.name.partition(".")
    if probe.is_program or package in sys.stdlib_module_names or distribution.startswith(DEVELOPMENT_TOOLS):
        return False
    return not any(provides(name, probe.name) for name in installed.names | installed.from_checkout)


def _has_other_words(both: Comparison, path: str) -> bool:
    return _WORD.findall(text_of(both.base, path)) != _WORD.findall(text_of(both.head, path))


def _lost(before: Installed, after: Installed) -> set[str]:
    """Those that are gone, and those that are now installed only under some condition."""
    return (before.names - after.names) | (before.unconditional_names - after.unconditional_names)


def likeliest_edit(both: Comparison, edited: list[str], name: str) -> str:
    """The edited file that names a distribution more or less often than it did, or else one that installs."""
    edits = {path: " ".join(filter(None, edited_lines(both.base, both.head, path))) for path in edited}
    for word in (name, "install", "sync", "extra"):
        for path, lines in edits.items():
            if word in normalise(lines):
                return path
    return edited[0]
