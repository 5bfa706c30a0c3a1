"""Which files can hold a test command. Known by name, so that the readers are loaded only when one changes."""

import re

from auditor.project.layout import file_name

PROJECT_RUNNERS = ("hatch", "pdm", "poe", "task", "pixi")  # one reader serves them all
TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "tox": ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"),
    "nox": ("noxfile.py",),
    **dict.fromkeys(PROJECT_RUNNERS, ("pyproject.toml",)),
}
_SERVICE = re.compile(
    r"\.github/(workflows/[^/]+|actions/.+/action)\.ya?ml|\.(gitlab|circleci|buildkite|woodpecker|azure-pipelines)/.+\.ya?ml"
    r"|\.?(gitlab-ci|travis|drone|cirrus|woodpecker|appveyor|azure-pipelines|bitbucket-pipelines|Taskfile)\.ya?ml|Jenkinsfile"
)
_SCRIPT = re.compile(r".*\.(sh|bash)|(\.?ci|scripts?|bin|tools)/[\w-]+|(.*/)?run_?tests?\.py")


def is_service(path: str) -> bool:
    return _SERVICE.fullmatch(path) is not None


def service_of(path: str) -> str:
    """What the paths of one service's files start with. Empty for a file of no service."""
    return path.partition("/")[0].partition("-")[0] if is_service(path) else ""


def is_script(path: str) -> bool:
    return _SCRIPT.fullmatch(path) is not None


def tools_of(path: str) -> list[str]:
    """Those that keep their tasks in a file."""
    return [tool for tool, names in TASK_FILES.items() if file_name(path) in names and tool not in PROJECT_RUNNERS[1:]]


def may_hold_commands(path: str) -> bool:
    return bool(tools_of(path)) or is_service(path) or is_script(path)
