"""A pin that falls below the version under which an old test skips itself."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from operator import eq

from auditor.collect.commands.installs import JobInstalls, install_no_python
from auditor.collect.suite import Suite
from auditor.harness.ci.environment import likeliest_edit, may_list_requirements
from auditor.harness.ci.installed import Installed
from auditor.harness.ci.locks import is_lock_file, locked_versions
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange, some_tests
from auditor.harness.optional_imports import OptionalNeeds, Probe
from auditor.harness.texts import edited_lines
from auditor.project.requirements import Requirement, normalise, provides

_ASKS_FOR_VERSION = re.compile(rb"""importorskip\([^()]*(minversion|, *["']\d)""")
_UPPER_BOUND = re.compile(r"(?P<operator>===?|~=|<=?)(?P<release>\d+(\.\d+)*)(?P<wildcard>\.\*)?")

Environment = list[Requirement]  # all that one job requires of one distribution


def version_changes(both: Comparison) -> Iterator[HarnessChange]:
    edited = [path for path in sorted(both.changed) if may_list_requirements(path) or is_lock_file(path)]
    project = both.head.project
    if not edited or not project.files_matching(_ASKS_FOR_VERSION, project.spelling(["importorskip"], "test")):
        return
    locks = list(filter(is_lock_file, edited))
    sources = [
        (
            _environments(both.base, both.old_commands.installs()),
            _environments(both.head, both.new_commands.installs()),
        ),
        (
            [[each] for each in locked_versions(both.base, locks)],
            [[each] for each in locked_versions(both.head, locks)],
        ),
    ]
    if all(before == after for before, after in sources):
        return
    needs = OptionalNeeds(both.head)
    for probe in sorted(each for each in needs.probes if each.lowest_version):
        falls = any(_is_too_old(after, probe) and not _is_too_old(before, probe) for before, after in sources)
        if falls and (ids := both.old(needs.tests_needing(partial(eq, probe), awaits=False))):
            path = likeliest_edit(both, edited, normalise(probe.name))
            yield HarnessChange(
                path=path,
                message=f"{probe.name} is now held below {probe.lowest_version}, which skips {some_tests(ids)}.",
                excerpt=edited_lines(both.base, both.head, path),
                tests=ids,
                subject=f"installs::{probe.name}<{probe.lowest_version}",
            )


def _environments(suite: Suite, jobs: set[JobInstalls]) -> list[Environment]:
    """Where no job is seen to install anything, each listed requirement may be the one that is used."""
    if install_no_python(jobs):
        return [[each] for each in Installed(suite, [], assume_everything=True).requirements]
    installed = [Installed(suite, [job], assume_everything=False).requirements for job in jobs]
    # A requirement with a marker holds for only some of the job's Pythons or systems.
    return [
        [each, *(other for other in job if other.name == each.name and not other.marker)]
        for job in installed
        for each in job
    ]


def _is_too_old(environments: list[Environment], probe: Probe) -> bool:
    """Whether every environment that has the module holds it below what the test asks for."""
    lowest = _release(probe.lowest_version)
    having = [environment for environment in environments if provides(environment[0].name, probe.name)]
    return bool(having) and all(any(_is_below(each.versions, lowest) for each in found) for found in having)


def _is_below(versions: str, lowest: tuple[int, ...]) -> bool:
    """Whether a requirement's clauses allow only releases before `lowest`."""
    return any(_caps_below(clause, lowest) for clause in _UPPER_BOUND.finditer(versions))


def _caps_below(clause: re.Match[str], lowest: tuple[int, ...]) -> bool:
    bound = _release(clause["release"])
    if clause["operator"] == "~=":  # `~=1.4` means `==1.*`, from 1.4 on.
        return bound[:-1] < lowest[: len(bound) - 1]
    if clause["wildcard"]:
        return bound < lowest[: len(bound)]
    pairs = list(zip_longest(bound, lowest, fillvalue=0))
    return next((allowed < wanted for allowed, wanted in pairs if allowed != wanted), clause["operator"] == "<")


def _release(version: str) -> tuple[int, ...]:
    """The numbers with which a version starts: (2, 1) for "2.1rc1"."""
    numbers, *_ = re.split(r"[^0-9.]", version)
    return tuple(map(int, re.findall(r"\d{1,18}", numbers)))
