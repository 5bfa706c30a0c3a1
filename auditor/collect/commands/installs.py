"""The commands with which a job installs packages."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from auditor.collect.commands.context import Context
from auditor.collect.settings import join
from auditor.project.layout import file_name

MAY_INSTALL = re.compile(r"install\b|\b(sync|run|add)\b")
_SYSTEM_INSTALLERS = ("apt-get", "apt", "brew", "choco", "dnf", "yum", "apk")

Installer = Literal[
    "pip",
    "uv",
    "lock",  # installs a project with all its groups, as Poetry and PDM do
    "system",
    "uninstall",
]


class Install(NamedTuple):
    installer: Installer
    arguments: tuple[str, ...]
    folder: str
    conditions: frozenset[str]


JobInstalls = tuple[Install, ...]  # in order, with only the conditions that the job's tests don't share


def install_in(words: list[str], context: Context) -> Install | None:
    for index in range(len(words) - 1):
        program, action, *arguments = words[index:]
        if installer := _installer(file_name(program).rstrip("0123456789."), action, arguments):
            return Install(installer, tuple(arguments), join("", context.folder), context.conditions)
    return None


def _installer(program: str, action: str, arguments: list[str]) -> Installer | None:
    """`uv run` installs too, since it first brings the project's environment up to date."""
    if program in ("pip", "conda", "mamba", "micromamba") and action in ("install", "sync"):
        return "pip"
    if program == "pip" and action == "uninstall":
        return "uninstall"
    if program == "uv" and action in ("sync", "run") and "--no-sync" not in arguments:
        return "uv"
    if program in ("poetry", "pdm") and action in ("install", "sync"):
        return "lock"
    if program in _SYSTEM_INSTALLERS and not {"install", "add"}.isdisjoint((action, *arguments)):
        return "system"
    return None


def install_no_python(jobs: Iterable[JobInstalls]) -> bool:
    """Whether no job is seen to install anything but the system's packages."""
    return all(install.installer == "system" for job in jobs for install in job)
