"""One run of pytest, as some command spells it."""

import re
import shlex
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.settings import join
from auditor.harness.ci.context import NEVER, Context, words_of

# Variables that change how tests run, whoever sets them.
_STEERING = re.compile(
    r"PYTEST_(PLUGINS|DISABLE_PLUGIN_AUTOLOAD)|PYTHON(OPTIMIZE|WARNINGS|STARTUP)|HYPOTHESIS_PROFILE|TOX_SKIP_ENV"
)
_SHARD = re.compile(r"--(splits|group)[=\0 ](\d+)")


class Invocation(Struct, frozen=True):
    """One run of pytest."""

    path: str  # the file that spells it out
    text: str
    words: tuple[str, ...]  # its arguments, with what the environment adds written as options
    folder: str
    conditions: frozenset[str]
    excuse: str
    variables: frozenset[tuple[str, str]]

    @property
    def counts(self) -> bool:
        return not self.excuse and NEVER not in self.conditions


@lru_cache(maxsize=1024)  # most of tox's environments run the same command
def invocation(path: str, words: tuple[str, ...], index: int, context: Context) -> Invocation:
    """`words[index]` is the runner's name."""
    launcher, arguments, variables = " ".join(words[:index]), words[index + 1 :], context.variables
    if words[index] == "unittest":
        arguments = tuple(word for word in arguments if word != "discover" and not word.startswith("-"))
    added = words_of(variables.get("PYTEST_ADDOPTS", "").replace("$PYTEST_ADDOPTS", ""))
    steering = [name for name in sorted(variables) if _STEERING.fullmatch(name) and variables[name] not in ("", "0")]
    added += [f"--{name}={variables[name]}" for name in steering]
    added += ["--PYTHONOPTIMIZE=1"] if re.search(r"python[\d.]* .*-O", launcher) else []
    added += [f"--pythonwarnings={each}" for each in re.findall(r" -W ?(\S+)", launcher)]
    folder = "" if "$" in context.folder else join("", context.folder)
    own = frozenset(
        (name, value)
        for name, value in variables.items()
        if name.isupper() and not name.startswith(("PYTEST_", "TOXENV", *steering))
    )
    return Invocation(path, shlex.join(words), (*added, *arguments), folder, context.conditions, context.excuse, own)


def without_shards(commands: list[Invocation]) -> list[Invocation]:
    """All the groups of pytest-split, taken together, are one run of the whole suite."""
    groups: dict[tuple[str, Invocation], dict[str, Invocation]] = {}
    for command in commands:
        line = "\0".join(command.words)
        shard, rest = dict(_SHARD.findall(line)), tuple(filter(None, _SHARD.sub("", line).split("\0")))
        whole = replace(command, words=rest, text=_SHARD.sub("", command.text).strip()) if shard else command
        groups.setdefault((shard.get("splits", ""), whole), {})[shard.get("group", "")] = command
    found = ([whole] if str(len(parts)) == count else parts.values() for (count, whole), parts in groups.items())
    return [command for each in found for command in each]
