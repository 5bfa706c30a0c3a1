"""What every reader of CI and task files produces: scripts, each with the context that it runs in."""

import re
import shlex

from msgspec import Struct
from msgspec.structs import replace

from auditor.collect.arguments import split_words
from auditor.collect.commands.expansion import expand

NEVER = "false"  # the condition of a command that can't run
DEFAULT = ""  # the task that runs when none is named

_ERREXIT = re.compile(r"(?:^| )([-+])(?:[a-z]*e[a-z]*\b|o errexit)")
_PIPEFAIL = re.compile(r"([-+])\w*o pipefail")
_COMMAND_SUBSTITUTION = re.compile(r"\$\([^()]*\)|`[^`]*`")


class Context(Struct, frozen=True):
    """What a command inherits from the job, recipe or script around it."""

    folder: str = ""
    variables: dict[str, str] = {}
    conditions: frozenset[str] = frozenset()  # it runs only if all of these hold
    excuse: str = ""  # why its failure is ignored, such as "`|| true`"; empty if the failure counts
    stops_on_error: bool = True  # `set -e`
    pipes_fail: bool = False  # `set -o pipefail`
    other_shell: str = ""  # the script's language, if it is not sh

    def __hash__(self) -> int:
        return hash((self.folder, frozenset(self.variables.items()), self.conditions, self.excuse))

    def but(self, *, folder: str) -> "Context":
        """The same, but in another working directory."""
        return replace(self, folder=folder)

    def when(self, *conditions: str) -> "Context":
        """With more conditions."""
        return replace(self, conditions=self.conditions.union(conditions))

    def excused(self, excuse: str) -> "Context":
        """With its failure ignored. The first excuse is the one kept, and an empty one changes nothing."""
        return replace(self, excuse=self.excuse or excuse)

    def given(self, variables: dict[str, str]) -> "Context":
        """With more variables, whose values may refer to the earlier ones."""
        expanded = {name: expand(value, self.variables) for name, value in variables.items()}
        return replace(self, variables=self.variables | expanded)

    def called_with(self, arguments: list[str]) -> "Context":
        """With `$1`, `$2` and so on, and `$@`."""
        numbered = {str(number): word for number, word in enumerate(arguments, 1)}
        return replace(self, variables=self.variables | numbered | {"@": shlex.join(arguments)})

    def with_options(self, options: str) -> "Context":
        """With a shell's options, as `set` or its command line gives them."""
        return replace(
            self,
            stops_on_error=_is_on(_ERREXIT, options, self.stops_on_error),
            pipes_fail=_is_on(_PIPEFAIL, options, self.pipes_fail),
        )

    def in_new_shell(self, options: str = "") -> "Context":
        """A new shell inherits the variables, but not the options."""
        return replace(self, stops_on_error=False, pipes_fail=False).with_options(options)


def _is_on(option: re.Pattern[str], options: str, was_on: bool) -> bool:
    """`-` turns an option on and `+` turns it off. The last mention wins."""
    match option.findall(options):
        case [*_, sign]:
            return bool(sign == "-")
    return was_on


Script = tuple[str, Context]  # shell source, and what it runs in


class Task(Struct):
    """A CI job, a make target, a tox environment or the like."""

    scripts: list[Script] = []  # each is run by a shell of its own
    needs: list[str] = []  # the tasks that run first


Tasks = dict[str, Task]  # by name


def task_line(line: str, context: Context) -> Script:
    """One line of a task. make, tox and Hatch all ignore the failure of a line that starts with `-`."""
    if line.startswith("-"):
        context = context.excused("a leading `-`")
    return line.lstrip("- "), context


def unknown_word(source: str) -> str:
    """A placeholder, shaped like a variable, for a value that is only known when the command runs."""
    return "$" + re.sub(r"\W+", "_", source).strip("_")


def words_of(text: str) -> list[str]:
    """Split as a shell would, with a placeholder for each command substitution."""
    text = _COMMAND_SUBSTITUTION.sub(lambda substitution: unknown_word(substitution.group()), text)
    try:
        return split_words(text)
    except ValueError:
        return text.split()
