"""What a command inherits from the job, recipe or script around it."""

import re
import shlex
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.arguments import split_words

NEVER = "false"  # the condition of a command that can't run
DEFAULT = ""  # the task that runs when none is named
MAX_EXPANSION = 100_000
MAX_VARIABLES = 200  # in one word

BALANCED = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+"  # text whose braces pair up
_VARIABLE = re.compile(
    r"""  "?\$\{?(?P<all>[@*]|\w+(?=\[[@*]\]))(?:\[.\])?\}?"?  # the arguments, or an array
    | \$(?P<bare>\w+|\?)
    | \$[({](?P<name>[\w-]+(?:\[0\])?)(?::?-(?P<default>BALANCED))?[)}]
    """.replace("BALANCED", BALANCED),
    re.VERBOSE,
)


class Context(Struct, frozen=True):
    folder: str = ""
    variables: dict[str, str] = {}
    conditions: frozenset[str] = frozenset()
    excuse: str = ""  # what makes its failure not count
    stops_on_error: bool = True
    pipes_fail: bool = False

    def __hash__(self) -> int:
        return hash((self.folder, frozenset(self.variables.items()), self.conditions, self.excuse))

    def but(self, **changes: Any) -> "Context":
        return replace(self, **changes)

    def when(self, *conditions: str) -> "Context":
        return self.but(conditions=self.conditions.union(conditions))

    def excused(self, excuse: str) -> "Context":
        return self.but(excuse=self.excuse or excuse)

    def given(self, variables: dict[str, str]) -> "Context":
        expanded = {name: expand(value, self.variables) for name, value in variables.items()}
        return self.but(variables=self.variables | expanded)

    def called_with(self, arguments: list[str]) -> "Context":
        numbered = {str(number): word for number, word in enumerate(arguments, 1)}
        return self.but(variables=self.variables | numbered | {"@": shlex.join(arguments)})

    def with_options(self, options: str) -> "Context":
        """A shell's options, as `set` or its command line gives them."""
        stops = re.findall(r"(?:^| )([-+])(?:[a-z]*e[a-z]*\b|o errexit)", options)
        pipes = re.findall(r"([-+])\w*o pipefail", options)
        return self.but(
            stops_on_error=stops[-1] == "-" if stops else self.stops_on_error,
            pipes_fail=pipes[-1] == "-" if pipes else self.pipes_fail,
        )

    def in_new_shell(self, options: str = "") -> "Context":
        return self.but(stops_on_error=False, pipes_fail=False).with_options(options)


class Task(Struct):
    """A CI job, a make target, a tox environment or the like."""

    scripts: list[tuple[str, Context]] = []  # each is run by a shell of its own
    needs: list[str] = []


Tasks = dict[str, Task]


def ignorable(line: str, context: Context) -> tuple[str, Context]:
    """A command whose failure a leading `-` excuses."""
    return line.lstrip("- "), context.excused("a leading `-`" if line.startswith("-") else "")


def expand(text: str, variables: dict[str, str]) -> str:
    """Fill in the variables that are known, in the syntax of a shell or make. Raises ValueError."""

    def value(match: re.Match[str]) -> str:
        if match["all"]:
            return variables.get(match["all"].replace("*", "@"), "")
        name = match["name"] or match["bare"]
        return variables.get(name, "$" + name if match["default"] is None else expand(match["default"], variables))

    if text.count("$") > MAX_VARIABLES or len(expanded := _VARIABLE.sub(value, text)) > MAX_EXPANSION:
        raise ValueError("its variables expand to too much text")
    return expanded


def unknown_word(source: str) -> str:
    """One word that stands for a value that is only worked out when the command runs."""
    return "$" + re.sub(r"\W+", "_", source).strip("_")


def words_of(text: str) -> list[str]:
    text = re.sub(r"\$\([^()]*\)|`[^`]*`", lambda match: unknown_word(match[0]), text)
    try:
        return split_words(text)
    except ValueError:
        return text.split()
