"""The syntax tree of a shell script. Its names are those of the POSIX shell grammar."""

from typing import Literal, TypeAlias

from msgspec import Struct


class SimpleCommand(Struct, frozen=True):
    """A program and its arguments, after any assignments. Words keep their quotes and are not yet expanded."""

    words: tuple[str, ...]
    outputs: tuple[str, ...] = ()  # the files that it redirects to


class Pipeline(Struct, frozen=True):
    """`a | b`, with at least two stages."""

    stages: "tuple[ShellNode, ...]"


class NegatedPipeline(Struct, frozen=True):
    """`! command`"""

    command: "ShellNode"


class BackgroundJob(Struct, frozen=True):
    """`command &`"""

    command: "ShellNode"


class Subshell(Struct, frozen=True):
    """`( body )`"""

    body: "ShellNode"


class AndOrLink(Struct, frozen=True):
    """One `&& command` or `|| command`."""

    operator: Literal["&&", "||"]
    command: "ShellNode"
    text: str  # the operator and the command, for messages
    text_before: str  # the part of the list that decides whether the command runs


class AndOrList(Struct, frozen=True):
    """`a && b || c`"""

    first: "ShellNode"
    links: tuple[AndOrLink, ...]


class CommandList(Struct, frozen=True):
    """Commands that run one after another."""

    commands: "tuple[ShellNode, ...]" = ()


class IfClause(Struct, frozen=True):
    """An `if`, an `elif`, or one branch of a `case`."""

    test: "ShellNode"
    test_text: str
    then: "ShellNode"
    otherwise: "ShellNode"


class LoopClause(Struct, frozen=True):
    """A `for`, `while` or `until`."""

    header: "ShellNode"
    body: "ShellNode"


class ShellFunction(Struct, frozen=True):
    """`name() body`"""

    name: str
    body: "ShellNode"


ShellNode: TypeAlias = (
    SimpleCommand
    | Pipeline
    | NegatedPipeline
    | BackgroundJob
    | Subshell
    | AndOrList
    | CommandList
    | IfClause
    | LoopClause
    | ShellFunction
)
