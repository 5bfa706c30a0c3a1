"""Which files can hold a test command. They are known by name, so that they are read only when one changes."""

import re
from functools import lru_cache

from auditor.project.layout import file_name

PROJECT_RUNNERS = ("hatch", "pdm", "poe", "task", "pixi")  # these keep their tasks in pyproject.toml
_FILES_BY_READER = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "tox": ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"),
    "nox": ("noxfile.py",),
    "hatch": ("pyproject.toml",),  # one reader serves all of PROJECT_RUNNERS
}
# By task runner, the files that it looks for, in order.
TASK_FILES = _FILES_BY_READER | dict.fromkeys(PROJECT_RUNNERS, _FILES_BY_READER["hatch"])

_SERVICE = re.compile(
    r"""  \.github/(workflows/[^/]+|actions/.+/action)\.ya?ml
    | \.(gitlab|circleci|buildkite|woodpecker|azure-pipelines)/.+\.ya?ml
    | \.?(gitlab-ci|travis|drone|cirrus|woodpecker|appveyor|azure-pipelines|bitbucket-pipelines|Taskfile)\.ya?ml
    | Jenkinsfile
    """,
    re.VERBOSE,
)
_SCRIPT = re.compile(r".*\.(sh|bash)|(\.?ci|scripts?|bin|tools)/[\w-]+|(.*/)?run_?tests?\.py")


def is_service(path: str) -> bool:
    """Whether a file configures a CI service."""
    return _SERVICE.fullmatch(path) is not None


def service_prefix(path: str) -> str:
    """What the paths of the same service's files start with, such as ".gitlab". Empty for a file of no service."""
    if not is_service(path):
        return ""
    top_level, _, _ = path.partition("/")
    prefix, _, _ = top_level.partition("-")
    return prefix


def is_script(path: str) -> bool:
    return _SCRIPT.fullmatch(path) is not None


def tools_of(path: str) -> list[str]:
    """The task runners that may keep their tasks in a file, with one name for those that share a reader."""
    name = file_name(path)
    return [tool for tool, names in _FILES_BY_READER.items() if name in names]


@lru_cache(maxsize=1 << 16)  # It is asked of every file in every tree.
def may_hold_commands(path: str) -> bool:
    return bool(tools_of(path)) or is_service(path) or is_script(path)
