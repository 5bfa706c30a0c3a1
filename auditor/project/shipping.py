"""The files that packaging and deployment name as part of the product."""

import re
from collections.abc import Iterator, Set
from fnmatch import fnmatchcase

from auditor.project.entry_points import entry_points
from auditor.project.layout import folder_of, join
from auditor.project.outlines import Outline
from auditor.project.packaging import Packaging
from auditor.project.sources import Sources

START_FILES = ("Procfile", "Dockerfile", "Containerfile")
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
    return Outline.of(modules, {word for _, word in start_commands(sources, project)})


def start_commands(sources: Sources, project: str) -> Iterator[tuple[str, str]]:
    """Each word of the commands with which a deployed project is started, after the file that holds it."""
    for name in START_FILES:
        path = join(project, name)
        text = sources.text(path)
        commands = text if name == "Procfile" else " ".join(_DOCKER_START.findall(text))
        yield from ((path, word) for word in _COMMAND_WORD.findall(commands))
