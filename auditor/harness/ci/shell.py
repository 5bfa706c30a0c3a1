"""The commands in a shell script, with what decides whether each runs and whether its failure counts."""

import contextlib
import operator
import posixpath
import re
from collections.abc import Callable, Iterator

from auditor.harness.ci.context import NEVER, Context, expand, words_of
from auditor.harness.ci.grammar import parse_script
from auditor.syntax.nodes import Node

MAX_STEPS = 200_000

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_TESTS = ("[", "[[", "test")
_RELATIONS: dict[str, Callable[[str, str], bool]] = {
    **{f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}

Status = int | None  # None if unknown
Wanted = Callable[[list[str]], bool]


def simple_commands(script: str, context: Context, may_test: Wanted) -> Iterator[tuple[list[str], Context]]:
    """For each command that `may_test`, the script is played again with that one failing. Raises ValueError."""
    tree, steps = parse_script(script), iter(range(MAX_STEPS))
    survey = _Shell(context, may_test, steps)
    survey.play(tree)
    for index, (words, own) in enumerate(survey.commands):
        if may_test(words) and NEVER not in own.conditions:
            failing = _Shell(context, may_test, steps, culprit=index)
            if (status := failing.play(tree)) is None:
                own = own.when(f"its failure may not count after {failing.excuse or 'a later command'}")
            elif status == 0:
                own = own.excused(failing.excuse or "a later command without `set -e`")
        yield words, own


class _EndedError(Exception):
    """The shell has surely exited, after the culprit failed."""


class _Shell:
    """Goes once through every branch that may be taken. Commands succeed, but for the `culprit`."""

    def __init__(self, context: Context, may_test: Wanted, steps: Iterator[int], culprit: int | None = None) -> None:
        self._context, self._may_test, self._steps, self._culprit = context, may_test, steps, culprit
        self.commands: list[tuple[list[str], Context]] = []
        self.excuse = ""  # the first thing to come between the culprit and the script's status
        self._endings: set[Status] = set()  # what the shell may exit with, once the culprit has failed
        self._functions: dict[str, Node] = {}
        self._guards: list[str] = []
        self._status: Status = 0
        self._awaited: Status = 0  # of what runs in the background

    def play(self, script: Node, is_tested: bool = False) -> Status:
        """In a shell of its own, which keeps its variables and its `exit` to itself."""
        context, outer, endings = self._context, self._endings, set[Status]()
        self._endings = endings
        with contextlib.suppress(_EndedError):
            endings.add(self._run(script, is_tested))
        self._context, self._endings = context, outer
        return endings.pop() if len(endings) == 1 or all(endings) else None

    @property
    def _has_failed(self) -> bool:
        return self._culprit is not None and self._culprit < len(self.commands)

    def _blame(self, excuse: str) -> None:
        self.excuse = self.excuse or (excuse if self._has_failed else "")

    def _run(self, node: Node, is_tested: bool) -> Status:
        if next(self._steps, None) is None:
            raise ValueError(f"a script takes more than {MAX_STEPS:,} steps to follow")
        self._status = self._status_of(node, is_tested)
        if self._status and node[0] in ("run", "pipe", "subshell") and self._context.stops_on_error and not is_tested:
            self._exit(self._status)
        return self._status

    def _status_of(self, node: Node, is_tested: bool) -> Status:
        match node:
            case ("run", words, outputs):
                self.commands += [(["tee", *self._words(each)], self._context) for each in outputs]
                return self._command(list(words), is_tested)
            case ("block", commands):
                return [0, *(self._run(each, is_tested) for each in commands)][-1]
            case ("chain", first, links):
                return self._chain(first, links, is_tested)
            case ("pipe", stages):
                statuses = [self.play(each, is_tested) for each in stages]
                self._context = self._context.given({"PIPESTATUS[0]": str(statuses[0])})
                if self._context.pipes_fail:
                    return next(filter(None, statuses), statuses[-1])
                self._blame("a pipe without pipefail")
                return statuses[-1]
            case ("not", inner):
                return None if (status := self._test(inner)) is None else int(not status)
            case ("if", test, text, then, otherwise):
                return self._if(self._test(test), text, then, otherwise, is_tested)
            case ("loop", header, body):
                return None if self._run(header, is_tested=True) else self._run(body, is_tested)
            case ("background", inner):
                self._awaited = self.play(inner) or self._awaited
                self._blame("`&`")
            case ("subshell", inner):
                return self.play(inner, is_tested)
            case ("function", name, body):
                self._functions[name] = body
        return 0

    def _test(self, node: Node) -> Status:
        """A command that is asked how it went can't be taken to succeed."""
        status = self._run(node, is_tested=True)
        self._blame("an `if` or `!`")
        return status if status or self._has_failed else None

    def _chain(self, first: Node, links: Node, is_tested: bool) -> Status:
        status = self._run(first, is_tested=True)
        for link in links:
            sign, before, command, text = link
            had_failed, needs_failure = self._has_failed, sign == "||"
            runs = None if status is None else bool(status) == needs_failure
            if status:
                self._blame(f"`{text}`" if needs_failure else "`&&` before a later command")
            if runs is False and (had_failed or status):
                continue
            self._status = status if runs else int(needs_failure)
            with self._guarded("" if runs else before):
                outcome = self._run(command, is_tested or link is not links[-1])
            is_retry = had_failed and needs_failure and self._may_test(text.split()[1:])
            is_settled = runs or outcome == status or self._has_failed != had_failed
            status = outcome if is_settled and not is_retry else None
        return status

    def _if(self, status: Status, text: str, then: Node, otherwise: Node, is_tested: bool) -> Status:
        if status is not None:
            return self._run(otherwise if status else then, is_tested)
        had_failed, outcomes = self._has_failed, set()
        for guard, branch in ((text, then), (f"not ({text})", otherwise)):
            with self._guarded(guard):
                outcome = self._run(branch, is_tested)
            if self._has_failed != had_failed:
                return outcome
            outcomes.add(outcome)
        return None if len(outcomes) > 1 else outcomes.pop()

    @contextlib.contextmanager
    def _guarded(self, guard: str) -> Iterator[None]:
        outer, self._guards = self._guards, [*self._guards, guard] if guard else self._guards
        try:
            yield
        finally:
            self._guards = outer

    def _exit(self, status: Status) -> None:
        if self._has_failed and self._culprit is not None:
            self._endings.add(status)
            if self.commands[self._culprit][1].conditions.issuperset(self._guards):
                raise _EndedError
        elif not status:
            self._context = self._context.when(f"not ({' and '.join(self._guards)})" if self._guards else NEVER)

    def _words(self, token: str) -> list[str]:
        status = {} if self._status is None else {"?": str(self._status)}
        return words_of(expand(token, self._context.variables | status))

    def _command(self, tokens: list[str], is_tested: bool) -> Status:
        given: dict[str, str] = {}
        while tokens and (_ASSIGNMENT.match(tokens[0]) or tokens[0] in ("export", "env", "local")):
            name, equals, value = tokens.pop(0).partition("=")
            value = value[1:-1] if value.startswith("(") else " ".join(self._words(value))  # an array keeps its quotes
            name, value = (name[:-1], f"${{{name[:-1]}:-}} {value}") if name.endswith("+") else (name, value)
            given |= {name: value} if equals else {}
        words = [word for token in tokens for word in self._words(token)]
        if not words:
            self._context = self._context.given(given)
            return 0
        if body := self._functions.get(words[0]):
            self._context = self._context.called_with(words[1:])
            return self._run(body, is_tested)
        self.commands.append((words, self._context.given(given).when(*self._guards)))
        return 1 if len(self.commands) - 1 == self._culprit else self._builtin(words)

    def _builtin(self, words: list[str]) -> Status:
        match words:
            case ["cd", folder, *_]:
                self._context = self._context.but(folder=posixpath.join(self._context.folder, folder))
            case ["set", *options]:
                self._context = self._context.with_options(" ".join(options))
            case ["trap", handler, *_] if re.search(r"\bexit 0", handler):
                self._context = self._context.excused("`trap`")
            case ["exit" | "return" as verb, *given]:
                status = _number(given[0]) if given else self._status
                if verb == "exit" or status:
                    self._exit(status)
                return status
            case ["wait", _, *_]:
                return self._awaited
            case ["false", *_]:
                return 1
            case [name, *operands] if name in _TESTS:
                return _compared(operands[:3]) if self._has_failed and len(operands) == 3 + (name != "test") else None
            case ["grep" | "git" | "diff", *_]:
                return None
        return 0


def _number(word: str) -> Status:
    return int(word) if re.fullmatch("[0-9]{1,9}", word) else None


def _compared(operands: list[str]) -> Status:
    left, relation, right = operands
    if relation not in _RELATIONS or "$" in left + right:
        return None
    return int(not _RELATIONS[relation](left.zfill(9), right.zfill(9)))  # padded, so that numbers sort as text
