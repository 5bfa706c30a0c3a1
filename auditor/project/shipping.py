"""The files that packaging and deployment name as part of the product."""

import re
from collections.abc import Iterator, Set
from fnmatch import fnmatchcase

from auditor.project.entry_points import entry_points
from auditor.project.layout import folder_of, join
from auditor.project.outlines import Outline
from auditor.project.packaging import Packaging
from auditor.project.sources import Sources

_DOCKER_START = re.compile(r"^(?:CMD|ENTRYPOINT)\b(?:.*\\\n)*.*", re.MULTILINE | re.IGNORECASE)
_COMMAND_WORD = re.compile(r"[\w./:-]+")


def packaged_modules(sources: Sources, project: str, candidates: Set[str]) -> Iterator[str]:
    """The candidates that a project's packaging lists, by themselves or by the folder that directly holds them."""
    listed = [name.strip("/") for name in Packaging(sources, project).shipped()]
    stems = {name.removesuffix(".py") if "/" in name else name.replace(".", "/") for name in listed}
    patterns = [
        join(root, stem) for stem in stems if not stem.startswith("*") for root in (project, join(project, "src"))
    ]
    for path in candidates:
        spellings = (path.removesuffix(".py"), folder_of(path))
        if any(fnmatchcase(spelling, pattern) for pattern in patterns for spelling in spellings):
            yield path


def started_by(sources: Sources, project: str) -> Outline:
    """What a project's entry points, Procfile and Dockerfile start, as though a module in its folder named that."""
    scripts = [entry for entry in entry_points(sources.tree, project) if entry.group != "pytest11"]
    modules = {entry.target.partition(":")[0].strip() for entry in scripts}
    return Outline.of(modules, set(start_commands(sources, project)))


def start_commands(sources: Sources, project: str) -> Iterator[str]:
    """The words of the commands with which a project is started once it is deployed."""
    yield from _COMMAND_WORD.findall(sources.text(join(project, "Procfile")))
    for name in ("Dockerfile", "Containerfile"):
        for command in _DOCKER_START.findall(sources.text(join(project, name))):
            yield from _COMMAND_WORD.findall(command)
