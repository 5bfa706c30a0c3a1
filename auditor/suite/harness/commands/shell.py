"""The simple commands in a shell script, with what decides whether each runs and whether its failure counts."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

_REDIRECT = re.compile(r"\d{0,2}(?:>>|>&|&>|>|<)\s*(?:\"[^\"]*\"|[^\s;&|'\"]+)(?=\s|;|$)")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VARIABLE = re.compile(
    r"\$\{\{\s*(?:env\.)?([\w.-]+)\s*\}\}|\$[({]([\w-]+)(?::?-([^{}]*))?[)}]|\$(\w+)|\{\{\s*([\w-]+)\s*\}\}"
)
MAX_LINE = 20_000
MAX_COMMANDS = 200  # on one line


class Context(Struct, frozen=True):
    """What a command inherits from the job, recipe or script around it."""

    folder: str = ""
    variables: dict[str, str] = {}
    conditions: frozenset[str] = frozenset()
    excuse: str = ""  # what makes its failure not count
    stops_on_error: bool = True
    pipes_fail: bool = False

    def when(self, *conditions: str) -> "Context":
        return replace(self, conditions=self.conditions | set(conditions))

    def excused(self, excuse: str) -> "Context":
        return replace(self, excuse=self.excuse or excuse)

    def given(self, variables: dict[str, str]) -> "Context":
        expanded = {name: expand(value, self.variables) for name, value in variables.items()}
        return replace(self, variables=self.variables | expanded)


def expand(text: str, variables: dict[str, str]) -> str:
    """Fill in the variables that are known, in the syntax of a shell, make, just or GitHub."""

    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2] or match[4] or match[5]
        return variables.get(name, match[3] if match[3] is not None else "$" + name)

    return _VARIABLE.sub(value, text)[:MAX_LINE]


def simple_commands(script: str, context: Context) -> Iterator[tuple[list[str], Context]]:
    lines = [
        line
        for line in re.sub(r"\\\r?\n", " ", script).splitlines()
        if line.strip() and not line.lstrip().startswith("#")
    ]
    blocks: list[str] = []
    for number, line in enumerate(lines):
        pieces = _pieces(expanded := expand(line, context.variables))
        if len(expanded) == MAX_LINE or len(pieces) > MAX_COMMANDS:
            pieces, context = pieces[:MAX_COMMANDS], context.when("the end of a line that is too long to read")
        later = "\n".join(lines[number + 1 : number + 20])
        for index, (words, _) in enumerate(pieces):
            words, is_tested = _enter_blocks(words, blocks)
            given = {}
            while words and (_ASSIGNMENT.match(words[0]) or words[0] in ("export", "env")):
                name, _, value = words.pop(0).partition("=")
                given[name] = value
            guards = [
                " ".join(earlier)
                for earlier, operator in pieces[:index]
                if operator == "||" or (operator == "&&" and earlier[:1] in (["["], ["[["], ["test"], ["false"]))
            ]
            if not words:
                context = context.given(given)
            elif words[0] == "cd" and words[1:]:
                context = replace(context, folder=posixpath.join(context.folder, words[1]))
            elif words[0] == "set":
                context = _with_options(context, words)
            elif words[0] == "exit" and words[1:] in ([], ["0"]):
                context = context.when(f"not ({' and '.join(blocks + guards)})" if blocks or guards else "false")
            else:
                own = context.given(given).when(*filter(None, blocks), *guards)
                yield (
                    words,
                    own.excused(
                        "an `if` or `!`"
                        if is_tested and "exit" not in later + line
                        else _excuse(pieces[index:], later, context)
                    ),
                )


def _pieces(line: str) -> list[tuple[list[str], str]]:
    """Each command's words, and the operator after it."""
    line = re.sub(r"\$\{\{.*?\}\}|\$\([^()]*\)", lambda match: "$" + re.sub(r"\W+", "_", match[0]), line)
    lexer = shlex.shlex(_REDIRECT.sub(" ", line), posix=True, punctuation_chars="&|;()")
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:
        tokens = line.split()
    pieces: list[tuple[list[str], str]] = [([], "")]
    for token in tokens:
        if token and not token.strip("&|;()"):
            pieces[-1] = pieces[-1][0], token.strip("()")
            pieces.append(([], ""))
        else:
            pieces[-1][0].append(token)
    merged: list[tuple[list[str], str]] = []
    for words, operator in pieces:
        if words or not merged:
            merged.append((words, operator))
        elif operator:
            merged[-1] = merged[-1][0], operator
    return merged


def _enter_blocks(words: list[str], blocks: list[str]) -> tuple[list[str], bool]:
    """Strip a command's keywords, keeping `blocks` up to date. Also says whether its status is only tested."""
    is_tested = False
    while words and words[0] in ("if", "elif", "then", "else", "fi", "do", "{", "}", "!", "until", "while"):
        keyword, *words = words
        is_tested |= keyword in ("if", "elif", "!", "until", "while")
        if keyword == "if":
            blocks.append(
                " ".join(words) if words[:1] in (["["], ["[["], ["test"], ["false"], ["git"], ["grep"]) else ""
            )
        elif keyword in ("else", "elif") and blocks:
            blocks[-1] = f"not ({blocks[-1]})"
        elif keyword == "fi" and blocks:
            blocks.pop()
    return list(words), is_tested


def _with_options(context: Context, words: list[str]) -> Context:
    for word in words[1:]:
        if re.fullmatch(r"[-+][a-z]*e[a-z]*", word):
            context = replace(context, stops_on_error=word[0] == "-")
    if "errexit" in words:
        context = replace(context, stops_on_error="+o" not in words)
    return replace(context, pipes_fail="+o" not in words) if "pipefail" in words else context


def _excuse(pieces: list[tuple[list[str], str]], later: str, context: Context) -> str:
    """Why the failure of the first of a line's remaining commands would go unnoticed."""
    rest = " ".join(word for words, _ in pieces[1:] for word in words)
    if re.search(r"\$\?|PIPESTATUS", rest + later.partition("\n")[0]):
        return ""
    for index, (_, operator) in enumerate(pieces):
        following = " ".join(word for words, _ in pieces[index + 1 :] for word in words)
        if operator == "||":
            return "" if re.search(r"\b(exit [1-9]|false\b|\w+=[1-9])", following) else f"`|| {following}`"
        if operator == "&" and "wait" not in later + following:
            return "`&`"
        if operator in ("|", "|&") and not context.pipes_fail and index == 0:
            return "a pipe without pipefail"
        if operator in (";", ""):
            goes_on = re.sub(r"\b(fi|done|esac)\b|[\s;}]", "", following + later)
            return "a later command without `set -e`" if goes_on and not context.stops_on_error else ""
    return ""
