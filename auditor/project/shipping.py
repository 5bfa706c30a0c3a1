"""The files that packaging and deployment name as part of the product."""

import re
from collections.abc import Iterator, Set
from fnmatch import fnmatchcase

from auditor.project.entry_points import entry_points
from auditor.project.layout import folder_of, join
from auditor.project.outlines import Outline
from auditor.project.packaging import Packaging
from auditor.project.sources import Sources

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
START_FILES = ("Procfile", "Dockerfile", "Containerfile", "serverless.yml", *_COMPOSE_FILES)
_COMPOSE_START = re.compile(r"^( *)(?:command|entrypoint):.*(?:\n\1[ -].*)*", re.MULTILINE)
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
    """What a project's entry points, Procfile and containers start, as though a module in its folder named that."""
    scripts = [entry for entry in entry_points(sources.tree, project) if entry.group != "pytest11"]
    modules = {entry.target.partition(":")[0].strip() for entry in scripts}
    return Outline.of(modules, {word for _, word in start_commands(sources, project)})


def start_commands(sources: Sources, project: str) -> Iterator[tuple[str, str]]:
    """Each word of the commands with which a deployed project is started, after the file that holds it."""
    for name in START_FILES:
        path = join(project, name)
        for command in _commands_in(name, sources.text(path)):
            yield from ((path, word) for word in _COMMAND_WORD.findall(command))


def _commands_in(name: str, text: str) -> list[str]:
    if name in _COMPOSE_FILES:  # One of its services may be there to run the tests.
        commands = (match.group() for match in _COMPOSE_START.finditer(text))
        return [command for command in commands if "test" not in command]
    if name == "serverless.yml":
        return [handler.replace("/", ".") for handler in re.findall(r"\bhandler: *(\S+)", text)]
    return [text] if name == "Procfile" else _DOCKER_START.findall(text)
