"""tox's environments, from tox.ini or setup.cfg, or from the same settings in TOML."""

import re
import shlex
from collections.abc import Iterator

from auditor.collect.commands.context import DEFAULT, Context, Task, Tasks, task_line
from auditor.collect.commands.expansion import expand
from auditor.collect.commands.tox_names import listed_names, names_in
from auditor.project.documents import table

_SUBSTITUTIONS = {"toxinidir": ".", "tox_root": ".", "envpython": "python", "env_python": "python"}
_CONDITIONAL_LINE = re.compile(r"(?P<condition>[\w!,{}.-]+): +(?P<text>.*)")


class ToxFile:
    """tox's own settings, those that all environments share, and those of each named environment."""

    def __init__(self, document: dict[str, object]) -> None:
        document = table(document, "tool", "tox") or document
        is_toml = not document.keys().isdisjoint(("env_run_base", "env", "env_base"))
        if is_toml:
            self._core = document
            self._shared = table(document, "env_run_base")
            self._named = table(document, "env")
        else:
            self._core = table(document, "tox") or table(document, "tox:tox")
            self._shared = table(document, "testenv")
            self._named = _named_sections(document)
        self._bases = table(document, "env_base")
        self._environments: Tasks = {}

    def tasks(self) -> Tasks:
        """The environments that the file names."""
        if not self._shared and not self._named and not self._bases:
            return {}
        listed = listed_names(self._core.get("env_list") or self._core.get("envlist") or "py")
        tasks = {name: self.environment(name) for name in (*self._named, *self._bases, *listed)}
        tasks[DEFAULT] = Task(needs=listed)
        return tasks

    def environment(self, name: str) -> Task:
        """tox runs an environment of any name, even one that has only the shared settings."""
        if name not in self._environments:
            self._environments[name] = _task(name, self._shared | self._base_of(name) | table(self._named, name))
        return self._environments[name]

    def _base_of(self, name: str) -> dict[str, object]:
        """The `env_base` table that an environment such as `test-3.13` is made from."""
        bases = [base for base in self._bases if f"{name}-".startswith(f"{base}-")]
        return table(self._bases, max(bases, key=len, default=""))


def _named_sections(document: dict[str, object]) -> dict[str, object]:
    """One `[testenv:...]` heading may name several environments."""
    sections = {}
    for heading, section in document.items():
        if heading.startswith("testenv:"):
            for name in names_in(heading.removeprefix("testenv:")):
                sections[name] = section
    return sections


def _task(environment: str, written: dict[str, object]) -> Task:
    settings = {key.replace("_", ""): value for key, value in written.items()}  # `set_env` is also `setenv`
    context = Context(variables=_variables(settings.get("setenv", ""), environment))
    folder = str(settings.get("changedir", ""))
    if "{" not in folder:
        context = context.but(folder=folder)
    if "platform" in settings:
        context = context.when(f"platform {settings['platform']}")
    if str(settings.get("ignoreoutcome")).lower() == "true":
        context = context.excused("`ignore_outcome`")

    commands = settings.get("commands", "")
    if isinstance(commands, list):
        lines = [shlex.join(_toml_words(command)) for command in commands]
    else:
        lines = list(_lines_for(environment, str(commands)))
    scripts = [task_line(_as_shell(line), context) for line in lines]
    return Task([(_install_command(environment, settings), Context()), *scripts])


def _install_command(environment: str, settings: dict[str, object]) -> str:
    """What tox installs in an environment, as pip would be told."""

    def listed(key: str) -> list[str]:
        value = settings.get(key, "")
        lines = _toml_words(value) if isinstance(value, list) else _lines_for(environment, str(value))
        return [_as_shell(line).strip() for line in lines if line.strip()]

    words = [word for line in listed("deps") for word in (line.split() if line.startswith("-") else [line])]
    words += [f"--group={name}" for name in listed("dependencygroups")]
    return shlex.join(["pip", "install", f".[{','.join(listed('extras'))}]", *words])


def _variables(setenv: object, environment: str) -> dict[str, str]:
    """A value may refer to another variable, or to itself."""
    assignments = list(table(setenv).items())
    if not assignments:
        for line in _lines_for(environment, str(setenv)):
            name, _, value = line.partition("=")
            assignments.append((name, value))
    written = {name.strip(): _as_shell(str(value).strip()) for name, value in assignments}
    defaults = {name: expand(value, {}) for name, value in written.items()}
    return {name: expand(value, defaults) for name, value in written.items()}


def _lines_for(environment: str, text: str) -> Iterator[str]:
    """The lines of a setting that apply to an environment."""
    factors = environment.split("-")
    for line in text.replace("\\\n", " ").splitlines():
        conditional = _CONDITIONAL_LINE.match(line)
        if conditional is None:
            yield line
        elif any(_has_factors(factors, alternative) for alternative in names_in(conditional["condition"])):
            yield conditional["text"]


def _has_factors(factors: list[str], required: str) -> bool:
    """`a-!b` requires the factor a, and the absence of b."""
    for factor in required.split("-"):
        is_present = factor.lstrip("!") in factors
        if is_present == factor.startswith("!"):
            return False
    return True


def _as_shell(line: str) -> str:
    """With tox's `{...}` as a shell would write them. Defaults stand in for the arguments."""
    line = re.sub(r"\{(?P<name>\w+)\}", lambda found: _SUBSTITUTIONS.get(found["name"], found.group()), line)
    line = re.sub(r"\{env:(?P<name>\w+):?", r"${\g<name>:-", line)
    line = line.replace("[]", "")  # the old spelling of `{posargs}`
    return re.sub(r"\{(?:posargs|tty):?", "${posargs:-", line)


def _toml_words(part: object) -> list[str]:
    """In TOML a command is a list, in which a table stands for its default."""
    if isinstance(part, list):
        return [word for item in part for word in _toml_words(item)]
    if isinstance(part, dict):
        return _toml_words(part.get("default", []))
    return [str(part)]
