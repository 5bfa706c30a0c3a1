"""One run of the tests, as some command spells it."""

import re
import shlex
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.commands.context import NEVER, Context, words_of
from auditor.collect.commands.runners import runner_call
from auditor.collect.settings import Runner, join

# Variables that change how tests run, whoever sets them.
_RUNNER_VARIABLE = re.compile(
    r"PYTEST_(PLUGINS|DISABLE_PLUGIN_AUTOLOAD)|PYTHON(OPTIMIZE|WARNINGS|STARTUP)|HYPOTHESIS_PROFILE|TOX_SKIP_ENV"
)
_SHARD_OPTION = re.compile(r"--(splits|group)[=\0 ](\d+)")


class Invocation(Struct, frozen=True):
    path: str  # the file that spells it out
    text: str
    runner: Runner
    words: tuple[str, ...]  # its arguments, with what the environment adds written as options
    folder: str
    conditions: frozenset[str]
    excuse: str  # why its failure is ignored, if it is
    variables: frozenset[tuple[str, str]]  # the environment variables that only the project's code could read

    @property
    def counts(self) -> bool:
        """Whether it may run, and its failure would fail the job."""
        return not self.excuse and NEVER not in self.conditions


@lru_cache(maxsize=1024)  # most of tox's environments run the same command
def invocation(path: str, words: tuple[str, ...], runner_index: int, context: Context) -> Invocation | None:
    """The run that a command makes, if the word at `runner_index` is a runner. Those before it are its launcher."""
    call = runner_call(list(words), runner_index)
    if call is None:
        return None
    runner, arguments = call
    variables = context.variables
    addopts = variables.get("PYTEST_ADDOPTS", "").replace("$PYTEST_ADDOPTS", "")
    runner_variables = [
        name for name in sorted(variables) if _RUNNER_VARIABLE.fullmatch(name) and variables[name] not in ("", "0")
    ]
    implied_options = [
        *words_of(addopts if runner == "pytest" else ""),
        *(f"--{name}={variables[name]}" for name in runner_variables),
        *_interpreter_options(launcher=" ".join(words[:runner_index])),
    ]
    accounted_for = ("PYTEST_", "TOXENV", *runner_variables)
    other_variables = frozenset(
        (name, value) for name, value in variables.items() if name.isupper() and not name.startswith(accounted_for)
    )
    return Invocation(
        path=path,
        text=shlex.join(words),
        runner=runner,
        words=(*implied_options, *arguments),
        folder="" if "$" in context.folder else join("", context.folder),
        conditions=context.conditions,
        excuse=context.excuse,
        variables=other_variables,
    )


def _interpreter_options(launcher: str) -> list[str]:
    """Python's own `-O` and `-W`, written as options of pytest."""
    options = []
    if re.search(r"python[\d.]* .*-O", launcher):
        options.append("--PYTHONOPTIMIZE=1")
    for warning_filter in re.findall(r" -W ?(\S+)", launcher):
        options.append(f"--pythonwarnings={warning_filter}")
    return options


def merge_shards(commands: list[Invocation]) -> list[Invocation]:
    """All the groups of pytest-split, taken together, are one run of the whole suite."""
    shards_by_run: dict[tuple[Invocation, str], dict[str, Invocation]] = {}
    for command in commands:
        whole, options = _without_shard_options(command)
        shards = shards_by_run.setdefault((whole, options.get("splits", "")), {})
        shards[options.get("group", "")] = command

    merged = []
    for (whole, splits), shards in shards_by_run.items():
        if str(len(shards)) == splits:
            merged.append(whole)
        else:
            merged.extend(shards.values())
    return merged


def _without_shard_options(command: Invocation) -> tuple[Invocation, dict[str, str]]:
    """The command without `--splits` and `--group`, and the values that it gave them."""
    joined = "\0".join(command.words)  # a value may be in the option's word or in the next
    options = dict(_SHARD_OPTION.findall(joined))
    if not options:
        return command, options
    words = tuple(word for word in _SHARD_OPTION.sub("", joined).split("\0") if word)
    text = _SHARD_OPTION.sub("", command.text).strip()
    return replace(command, words=words, text=text), options
