"""A shell script as nested tuples. Whatever doesn't fit the grammar is read as the words of a command.

("run", words, outputs)  ("pipe", stages)  ("not", inner)  ("background", inner)  ("subshell", inner)
("chain", first, links) of ("&&" | "||", the text before it, command, its own text)  ("block", commands)
("if", test, its text, then, otherwise)  ("loop", header, body)  ("function", name, body)
"""

import re
from functools import lru_cache

from auditor.harness.ci.context import BALANCED
from auditor.syntax.nodes import Node

_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *["']?([A-Za-z_]\w*+)["']?(.*)(?s:.*?)(?:^[ \t]*\1$|\Z)""", re.MULTILINE)
_TOKEN = re.compile(
    r"""\#.* | \d?(?:>>?|<+)&? | &> | && | \|[|&] | ;; | [;&|()\n]
    | (?: \\. | '[^']*' | "(?:\\.|[^"\\])*+" | `[^`]*`  # a word is made of quoted parts,
        | \$\{BALANCED\} | [$=]\((?:[^()]|\([^()]*\))*+\)  # expansions
        | [^\s;&|()<>] )++  # and plain characters
    """.replace("BALANCED", BALANCED),
    re.VERBOSE,
)
_REDIRECT = re.compile(r"\d?[<>&]*[<>]&?")
_OPERATORS = frozenset({"", "\n", ";", ";;", "&", "&&", "||", "|", "|&", "(", ")"})
_MAX_SHOWN = 60  # tokens
NOTHING: Node = ("block", ())


@lru_cache(maxsize=256)
def parse_script(script: str) -> Node:
    text = _HERE_DOCUMENT.sub(r"\2", re.sub(r"\\\n", " ", script.replace("\r\n", "\n")))
    return _Parser([token for token in _TOKEN.findall(text) if not token.startswith("#")]).block()


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens, self._at = tokens, 0

    @property
    def _next(self) -> str:
        return self._tokens[self._at] if self._at < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        """The next token, if it is one of those wanted, or none are named."""
        token = self._next if not wanted or self._next in wanted else ""
        self._at += bool(token)
        return token

    def _text_since(self, start: int) -> str:
        tokens = self._tokens[max(start, self._at - _MAX_SHOWN) : self._at]
        return re.sub("[\"']", "", " ".join(each for each in tokens if each not in (";", "\n")))

    def block(self, *ends: str) -> Node:
        commands = []
        while self._next and self._next not in ends:
            if self._next == "(" or self._next not in _OPERATORS:
                chain = self._chain()
                commands.append(("background", chain) if self._take("&") else chain)
            else:
                self._take()
        return ("block", tuple(commands))

    def _closed_by(self, end: str) -> Node:
        body = self.block(end)
        self._take()
        return body

    def _chain(self) -> Node:
        start, first, links = self._at, self._pipeline(), []
        while self._next in ("&&", "||"):
            before, middle = self._text_since(start), self._at
            links.append((self._take(), before, self._pipeline(), self._text_since(middle)))
        return ("chain", first, tuple(links)) if links else first

    def _pipeline(self) -> Node:
        if self._take("!"):
            return ("not", self._pipeline())
        stages = [self._command()]
        while self._take("|", "|&"):
            stages.append(self._command())
        return ("pipe", tuple(stages)) if stages[1:] else stages[0]

    def _command(self) -> Node:
        while self._take("\n"):
            pass
        if opener := self._take("if", "for", "while", "until", "case", "{", "("):
            compound = self._compound(opener)
            return ("block", (self._simple(), compound)) if _REDIRECT.fullmatch(self._next) else compound
        if self._take("function"):
            return self._function(self._take())
        command = self._simple()
        return self._function(command[1][0]) if len(command[1]) == 1 and self._next == "(" else command

    def _compound(self, opener: str) -> Node:
        match opener:
            case "if":
                return self._if()
            case "case":
                return self._case()
            case "{":
                return self._closed_by("}")
            case "(":
                return ("subshell", self._closed_by(")"))
        return ("loop", self._closed_by("do"), self._closed_by("done"))

    def _simple(self) -> Node:
        words, outputs = [], []
        while self._next not in _OPERATORS:
            if not _REDIRECT.fullmatch(word := self._take()):
                words.append(word)
            elif self._next not in _OPERATORS and (target := self._take()) and word.endswith(">"):
                outputs.append(target)
        return ("run", tuple(words), tuple(outputs))

    def _function(self, name: str) -> Node:
        self._take("(")
        self._take(")")
        return ("function", name, self._command())

    def _if(self) -> Node:
        start, test = self._at, self.block("then")
        text = self._text_since(start)
        self._take()
        then, ending = self.block("elif", "else", "fi"), self._take()
        otherwise = self._if() if ending == "elif" else self._closed_by("fi") if ending == "else" else NOTHING
        return ("if", test, text, then, otherwise)

    def _case(self) -> Node:
        """As an `if` for each pattern, with a test that can't be worked out."""
        subject, branches = self._take(), []
        while self._next not in ("", "esac"):
            if self._take() == ")":
                text = f"{subject} is {self._tokens[self._at - 2]}"
                branches.append(("if", ("run", ("test",), ()), text, self.block(";;", "esac"), NOTHING))
        self._take()
        return ("block", tuple(branches))
