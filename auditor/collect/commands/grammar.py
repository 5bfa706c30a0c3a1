"""A tolerant parser for shell scripts. Whatever doesn't fit the grammar is read as the words of a command."""

import re
from functools import lru_cache
from typing import Literal

from auditor.collect.commands.expansion import BALANCED
from auditor.collect.commands.shell_tree import (
    AndOrLink,
    AndOrList,
    BackgroundJob,
    CommandList,
    IfClause,
    LoopClause,
    NegatedPipeline,
    Pipeline,
    ShellFunction,
    ShellNode,
    SimpleCommand,
    Subshell,
)

_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-? *["']?(?P<end>[A-Za-z_]\w*+)["']?(?P<rest_of_line>.*)(?s:.*?)(?:^[ \t]*(?P=end)$|\Z)""",
    re.MULTILINE,
)
_TOKEN = re.compile(
    r"""\#.* | \d?(?:>>?|<+)&? | &> | && | \|[|&] | ;; | [;&|()\n]
    | (?: \\. | '[^']*' | "(?:\\.|[^"\\])*+" | `[^`]*`  # a word is made of quoted parts,
        | \$\{BALANCED\} | [$=]\((?:[^()]|\([^()]*\))*+\)  # expansions
        | [^\s;&|()<>] )++  # and plain characters
    """.replace("BALANCED", BALANCED),
    re.VERBOSE,
)
_REDIRECT = re.compile(r"\d?[<>&]*[<>]&?")
_END = ""  # the token after the last
_OPERATORS = frozenset({_END, "\n", ";", ";;", "&", "&&", "||", "|", "|&", "(", ")"})
_AND_OR: dict[str, Literal["&&", "||"]] = {"&&": "&&", "||": "||"}
_MAX_TOKENS_SHOWN = 60
_UNKNOWN_TEST = SimpleCommand(("test",))


@lru_cache(maxsize=256)
def parse_script(script: str) -> CommandList:
    """Comments and here-documents are dropped."""
    text = script.replace("\r\n", "\n").replace("\\\n", " ")
    text = _HERE_DOCUMENT.sub(r"\g<rest_of_line>", text)
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith("#")]
    return _ShellParser(tokens).command_list()


class _ShellParser:
    """Recursive descent, with a method for each production."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = [*tokens, _END]
        self._position = 0

    @property
    def _next(self) -> str:
        return self._tokens[self._position]

    def _advance(self) -> str:
        token = self._next
        if token != _END:
            self._position += 1
        return token

    def _accept(self, *wanted: str) -> str | None:
        """Consume the next token only if it is one of those wanted."""
        if self._next in wanted:
            return self._advance()
        return None

    def _text_since(self, start: int) -> str:
        """The last tokens consumed, on one line and without quotes, for a message."""
        start = max(start, self._position - _MAX_TOKENS_SHOWN)
        shown = [token for token in self._tokens[start : self._position] if token not in (";", "\n")]
        return re.sub("[\"']", "", " ".join(shown))

    def command_list(self, *ends: str) -> CommandList:
        """The commands up to one of `ends`, which is not consumed."""
        commands = []
        while self._next != _END and self._next not in ends:
            if self._next in _OPERATORS and self._next != "(":
                self._advance()
                continue
            command = self._and_or_list()
            if self._accept("&"):
                command = BackgroundJob(command)
            commands.append(command)
        return CommandList(tuple(commands))

    def _list_closed_by(self, end: str) -> CommandList:
        body = self.command_list(end)
        self._advance()
        return body

    def _and_or_list(self) -> ShellNode:
        start = self._position
        first = self._pipeline()
        links = []
        while operator := _AND_OR.get(self._next):
            text_before = self._text_since(start)
            link_start = self._position
            self._advance()
            command = self._pipeline()
            links.append(AndOrLink(operator, command, text=self._text_since(link_start), text_before=text_before))
        if not links:
            return first
        return AndOrList(first, tuple(links))

    def _pipeline(self) -> ShellNode:
        if self._accept("!"):
            return NegatedPipeline(self._pipeline())
        first = self._command()
        later = []
        while self._accept("|", "|&"):
            later.append(self._command())
        if not later:
            return first
        return Pipeline((first, *later))

    def _command(self) -> ShellNode:
        while self._accept("\n"):
            pass
        if opener := self._accept("if", "for", "while", "until", "case", "{", "("):
            compound = self._compound_command(opener)
            if _REDIRECT.fullmatch(self._next):
                redirections = self._simple_command()
                return CommandList((redirections, compound))
            return compound
        if self._accept("function"):
            return self._function(name=self._advance())
        command = self._simple_command()
        match command.words:
            case [name] if self._next == "(":
                return self._function(name)
        return command

    def _compound_command(self, opener: str) -> ShellNode:
        match opener:
            case "if":
                return self._if_clause()
            case "case":
                return self._case_clause()
            case "{":
                return self._list_closed_by("}")
            case "(":
                return Subshell(self._list_closed_by(")"))
        return LoopClause(header=self._list_closed_by("do"), body=self._list_closed_by("done"))

    def _simple_command(self) -> SimpleCommand:
        words = []
        outputs = []
        while self._next not in _OPERATORS:
            token = self._advance()
            if not _REDIRECT.fullmatch(token):
                words.append(token)
            elif self._next not in _OPERATORS:
                target = self._advance()
                if token.endswith(">"):
                    outputs.append(target)
        return SimpleCommand(tuple(words), tuple(outputs))

    def _function(self, name: str) -> ShellFunction:
        self._accept("(")
        self._accept(")")
        return ShellFunction(name, body=self._command())

    def _if_clause(self) -> IfClause:
        start = self._position
        test = self.command_list("then")
        test_text = self._text_since(start)
        self._advance()
        then = self.command_list("elif", "else", "fi")
        otherwise: ShellNode
        match self._advance():
            case "elif":
                otherwise = self._if_clause()
            case "else":
                otherwise = self._list_closed_by("fi")
            case _:
                otherwise = CommandList()
        return IfClause(test, test_text, then, otherwise)

    def _case_clause(self) -> CommandList:
        """Each pattern becomes an `if` whose test can't be evaluated."""
        subject = self._advance()
        previous = subject
        branches = []
        while self._next not in (_END, "esac"):
            token = self._advance()
            if token == ")":
                body = self.command_list(";;", "esac")
                branches.append(IfClause(_UNKNOWN_TEST, f"{subject} is {previous}", body, CommandList()))
            previous = token
        self._advance()
        return CommandList(tuple(branches))
