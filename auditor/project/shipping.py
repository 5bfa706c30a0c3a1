"""The files that packaging and deployment name as part of the product."""

import re
from collections.abc import Iterator, Set
from fnmatch import fnmatchcase

from auditor.project.entry_points import entry_points
from auditor.project.layout import file_name, folder_of, join
from auditor.project.outlines import Outline
from auditor.project.packaging import Packaging
from auditor.project.sources import Sources

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_ACTION_FILES = ("action.yml", "action.yaml")
START_FILES = ("Procfile", "Dockerfile", "Containerfile", "serverless.yml", *_ACTION_FILES, *_COMPOSE_FILES)
_COMPOSE_START = re.compile(r"^( *)(?:command|entrypoint):.*(?:\n\1[ -].*)*", re.MULTILINE)
_DOCKER_START = re.compile(r"^(?:CMD|ENTRYPOINT)\b(?:.*\\\n)*.*", re.MULTILINE | re.IGNORECASE)
_VARIABLE = re.compile(r"\$\w+|\$\{[^{}]*\}")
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
    """What a project's entry points and deployment files start, as though a module in its folder named that."""
    scripts = [entry for entry in entry_points(sources.tree, project) if entry.group != "pytest11"]
    modules = {entry.target.partition(":")[0].strip() for entry in scripts}
    return Outline.of(modules, {word for _, word in start_commands(sources, project)})


def start_commands(sources: Sources, project: str) -> Iterator[tuple[str, str]]:
    """Each word of the commands with which a deployed project is started, after the file that holds it."""
    for name in START_FILES:
        path = join(project, name)
        for word in _words(_commands_in(name, sources.text(path))):
            yield path, word
            for script in _shell_scripts(sources, project, word):
                yield from ((script, each) for each in _words(_script_lines(sources.text(script))))


def _words(commands: list[str]) -> list[str]:
    """A variable is left out, since it often holds the folder before a script's path."""
    return [word for command in commands for word in _COMMAND_WORD.findall(_VARIABLE.sub(" ", command))]


def _shell_scripts(sources: Sources, project: str, word: str) -> list[str]:
    """Those that a word may name. An image often holds one at another path than the repository does."""
    namesakes = sources.tree.ending_with(file_name(word)) if word.endswith(".sh") else []
    return [path for path in namesakes if sources.layout.project_of(path) == project]


def _script_lines(text: str) -> list[str]:
    """Without the comments, or the lines that may run tests."""
    code = (line.partition("#")[0] for line in text.splitlines())
    return [line for line in code if "test" not in line]


def _commands_in(name: str, text: str) -> list[str]:
    if name in _COMPOSE_FILES:  # One of its services may be there to run the tests.
        commands = (match.group() for match in _COMPOSE_START.finditer(text))
        return [command for command in commands if "test" not in command]
    if name in _ACTION_FILES:
        _, _, steps = text.partition("\nruns:")
        return _script_lines(steps)
    if name == "serverless.yml":
        return [handler.replace("/", ".") for handler in re.findall(r"\bhandler: *(\S+)", text)]
    return [text] if name == "Procfile" else _DOCKER_START.findall(text)
