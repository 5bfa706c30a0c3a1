"""The commands with which a job installs Python packages."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from auditor.project.layout import file_name

MAY_INSTALL = re.compile(r"\b(install|sync|run)\b")

Installer = Literal["pip", "uv", "lock"]  # "lock" installs a project with all its groups, as Poetry and PDM do


class Install(NamedTuple):
    installer: Installer
    arguments: tuple[str, ...]
    folder: str


def install_in(words: list[str], folder: str) -> Install | None:
    """`uv run` is one too, since it first brings the project's environment up to date."""
    for index, (word, action) in enumerate(pairwise(words)):
        program = file_name(word).rstrip("0123456789.")
        arguments = tuple(words[index + 2 :])
        if program in ("pip", "conda", "mamba", "micromamba") and action in ("install", "sync"):
            return Install("pip", arguments, folder)
        if program == "uv" and action in ("sync", "run") and "--no-sync" not in arguments:
            return Install("uv", arguments, folder)
        if program in ("poetry", "pdm") and action in ("install", "sync"):
            return Install("lock", arguments, folder)
    return None
