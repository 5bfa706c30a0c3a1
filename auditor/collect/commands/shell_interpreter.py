"""An abstract interpreter for shell scripts, which tracks exit statuses, variables and the working directory."""

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, assert_never

from auditor.collect.commands.context import NEVER, Context, words_of
from auditor.collect.commands.exit_status import ExitStatus, comparison_status, negated, parse_status
from auditor.collect.commands.expansion import expand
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

MAX_STEPS = 200_000
_MAX_TURNS = 50

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_IS_NAME = re.compile(r"(?!\d+$)[\w./-]+").fullmatch  # A loop over numbers counts attempts.
_BEFORE_ASSIGNMENTS = ("export", "env", "local")

MayTest = Callable[[list[str]], bool]  # whether a command with these words may run tests


class ReachedCommand(NamedTuple):
    words: list[str]  # expanded, and never empty
    context: Context


class _ShellExitError(Exception):
    """The shell has certainly exited, after the chosen command failed."""


class ShellInterpreter:
    """Goes once through every branch that may be taken. Commands succeed, except the one at `failing_index`.

    `is_tested` marks the places where `set -e` is suspended, such as the test of an `if` or the left of `||`.
    """

    def __init__(
        self, context: Context, may_test: MayTest, budget: Iterator[int], failing_index: int | None = None
    ) -> None:
        self.commands: list[ReachedCommand] = []
        self.excuse = ""  # the first construct to come between the failure and the script's status
        self._context = context
        self._may_test = may_test
        self._budget = budget
        self._failing_index = failing_index
        self._failed: ReachedCommand | None = None  # the command at `failing_index`, once it is reached
        self._exit_statuses: set[ExitStatus] = set()  # what the shell may exit with, after the failure
        self._functions: dict[str, ShellNode] = {}
        self._guards: list[str] = []  # the undecided conditions of the branches that it is in
        self._last_status: ExitStatus = 0  # `$?`
        self._background_status: ExitStatus = 0

    def run_in_subshell(self, script: ShellNode, is_tested: bool = False) -> ExitStatus:
        """A subshell keeps its variables and its `exit` to itself."""
        outer_context = self._context
        outer_statuses = self._exit_statuses
        statuses: set[ExitStatus] = set()
        self._exit_statuses = statuses
        with contextlib.suppress(_ShellExitError):
            statuses.add(self._run(script, is_tested))
        self._context = outer_context
        self._exit_statuses = outer_statuses
        always_fails = all(statuses)
        if len(statuses) == 1 or always_fails:
            return statuses.pop()
        return None

    @property
    def _has_failed(self) -> bool:
        return self._failed is not None

    def _note_excuse(self, excuse: str) -> None:
        if self._has_failed and not self.excuse:
            self.excuse = excuse

    def _run(self, node: ShellNode, is_tested: bool) -> ExitStatus:
        if next(self._budget, None) is None:
            raise ValueError(f"a script takes more than {MAX_STEPS:,} steps to follow")
        status = self._status_of(node, is_tested)
        self._last_status = status
        errexit_applies = self._context.stops_on_error and not is_tested
        if status and errexit_applies and isinstance(node, SimpleCommand | Pipeline | Subshell):
            self._exit(status)
        return status

    def _status_of(self, node: ShellNode, is_tested: bool) -> ExitStatus:
        match node:
            case SimpleCommand():
                return self._simple_command(node, is_tested)
            case CommandList(commands=commands):
                status: ExitStatus = 0
                for command in commands:
                    status = self._run(command, is_tested)
                return status
            case AndOrList(first=first, links=links):
                status = self._run(first, is_tested=True)
                for number, link in enumerate(links, 1):
                    status = self._and_or_link(link, status, is_tested or number < len(links))
                return status
            case Pipeline():
                return self._pipeline(node, is_tested)
            case NegatedPipeline(command=command):
                return negated(self._condition(command))
            case IfClause():
                return self._if_clause(node, is_tested)
            case LoopClause():
                return self._loop(node, is_tested)
            case BackgroundJob(command=command):
                self._background_status = self.run_in_subshell(command) or self._background_status
                self._note_excuse("`&`")
                return 0
            case Subshell(body=body):
                return self.run_in_subshell(body, is_tested)
            case ShellFunction(name=name, body=body):
                self._functions[name] = body
                return 0
        assert_never(node)

    def _loop(self, loop: LoopClause, is_tested: bool) -> ExitStatus:
        """A `for` over names that are spelled out is unrolled. Any other loop is gone through once."""
        match loop.header:
            case CommandList(commands=(SimpleCommand(words=(variable, "in", *tokens)),)):
                values = [word for token in tokens for word in self._expand(token)]
                if 0 < len(values) <= _MAX_TURNS and all(map(_IS_NAME, values)):
                    status: ExitStatus = 0
                    for value in values:
                        self._context = self._context.given({variable: value})
                        status = self._run(loop.body, is_tested)
                    return status
        if self._run(loop.header, is_tested=True):
            return None
        return self._run(loop.body, is_tested)

    def _pipeline(self, pipeline: Pipeline, is_tested: bool) -> ExitStatus:
        statuses = [self.run_in_subshell(stage, is_tested) for stage in pipeline.stages]
        first, *_, last = statuses
        self._context = self._context.given({"PIPESTATUS[0]": str(first)})
        if self._context.pipes_fail:
            return next(filter(None, statuses), last)
        self._note_excuse("a pipe without pipefail")
        return last

    def _condition(self, node: ShellNode) -> ExitStatus:
        """A command whose status the script asks for can't be assumed to succeed."""
        status = self._run(node, is_tested=True)
        self._note_excuse("an `if` or `!`")
        if status or self._has_failed:
            return status
        return None

    def _and_or_link(self, link: AndOrLink, status: ExitStatus, is_tested: bool) -> ExitStatus:
        """The status of a list after one more link, given its status before."""
        had_failed = self._has_failed
        runs_on_failure = link.operator == "||"
        if status and runs_on_failure:
            self._note_excuse(f"`{link.text}`")
        elif status:
            self._note_excuse("`&&` before a later command")

        surely_runs = status is not None and bool(status) == runs_on_failure
        # Until the chosen command fails, a success is only assumed, so the right of `||` may still run.
        is_skipped = status is not None and not surely_runs and (had_failed or status != 0)
        if is_skipped:
            return status
        if surely_runs:
            self._last_status = status
            outcome = self._run(link.command, is_tested)
        else:
            self._last_status = int(runs_on_failure)
            outcome = self._run_guarded(link.command, link.text_before, is_tested)

        _operator, *words = link.text.split()
        is_retry = had_failed and runs_on_failure and self._may_test(words)
        failed_here = self._has_failed != had_failed
        if not is_retry and (surely_runs or outcome == status or failed_here):
            return outcome
        return None

    def _if_clause(self, clause: IfClause, is_tested: bool) -> ExitStatus:
        status = self._condition(clause.test)
        if status == 0:
            return self._run(clause.then, is_tested)
        if status is not None:
            return self._run(clause.otherwise, is_tested)
        had_failed = self._has_failed
        outcomes = set()
        for guard, branch in ((clause.test_text, clause.then), (f"not ({clause.test_text})", clause.otherwise)):
            outcome = self._run_guarded(branch, guard, is_tested)
            if self._has_failed != had_failed:  # the chosen command is in this branch, so this is the one taken
                return outcome
            outcomes.add(outcome)
        if len(outcomes) > 1:
            return None
        return outcomes.pop()

    def _run_guarded(self, node: ShellNode, guard: str, is_tested: bool) -> ExitStatus:
        """Run a branch that is taken only if `guard` holds."""
        outer = self._guards
        if guard:
            self._guards = [*outer, guard]
        try:
            return self._run(node, is_tested)
        finally:
            self._guards = outer

    def _exit(self, status: ExitStatus) -> None:
        """After the failure, an exit decides the status. Before it, a clean exit puts a condition on what follows."""
        if self._failed is not None:
            self._exit_statuses.add(status)
            if self._failed.context.conditions.issuperset(self._guards):
                raise _ShellExitError
        elif not status and self._guards:
            self._context = self._context.when(f"not ({' and '.join(self._guards)})")
        elif not status:
            self._context = self._context.when(NEVER)

    def _record(self, words: list[str], context: Context) -> bool:
        """Add a command to the list, and say whether it is the one that fails."""
        command = ReachedCommand(words, context)
        fails = len(self.commands) == self._failing_index
        if fails:
            self._failed = command
        self.commands.append(command)
        return fails

    def _expand(self, token: str) -> list[str]:
        variables = self._context.variables
        if self._last_status is not None:
            variables = variables | {"?": str(self._last_status)}
        return words_of(expand(token, variables))

    def _simple_command(self, command: SimpleCommand, is_tested: bool) -> ExitStatus:
        for output in command.outputs:  # `> file` overwrites the file, as `tee file` does
            self._record(["tee", *self._expand(output)], self._context)
        assigned, tokens = self._leading_assignments(command.words)
        words = [word for token in tokens for word in self._expand(token)]
        if not words:
            self._context = self._context.given(assigned)
            return 0
        name, *arguments = words
        if name in self._functions:
            self._context = self._context.called_with(arguments)
            return self._run(self._functions[name], is_tested)
        fails = self._record(words, self._context.given(assigned).when(*self._guards))
        if fails:
            return 1
        return self._builtin(words)

    def _leading_assignments(self, tokens: tuple[str, ...]) -> tuple[dict[str, str], tuple[str, ...]]:
        """The variables that a command sets, and the tokens after them."""
        assigned: dict[str, str] = {}
        for index, token in enumerate(tokens):
            if token in _BEFORE_ASSIGNMENTS:
                continue
            if not _ASSIGNMENT.match(token):
                return assigned, tokens[index:]
            name, _, value = token.partition("=")
            is_array = value.startswith("(")  # its items keep their quotes
            value = value[1:-1] if is_array else " ".join(self._expand(value))
            if name.endswith("+"):
                name = name.removesuffix("+")
                value = f"${{{name}:-}} {value}"
            assigned[name] = value
        return assigned, ()

    def _builtin(self, words: list[str]) -> ExitStatus:
        """Apply a command whose effect or status is known. Any other succeeds."""
        match words:
            case ["cd", folder, *_]:
                self._context = self._context.but(folder=posixpath.join(self._context.folder, folder))
            case ["set", *options]:
                self._context = self._context.with_options(" ".join(options))
            case ["trap", handler, *_] if re.search(r"\bexit 0", handler):
                self._context = self._context.excused("`trap`")
            case ["exit" | "return" as verb, argument, *_]:
                return self._leave(verb, parse_status(argument))
            case ["exit" | "return" as verb]:
                return self._leave(verb, self._last_status)
            case ["wait", _, *_]:
                return self._background_status
            case ["false", *_]:
                return 1
            case ["[" | "[[" | "test", *_] if self._has_failed:
                return comparison_status(words)
            case ["[" | "[[" | "test" | "grep" | "git" | "diff", *_]:
                return None
        return 0

    def _leave(self, verb: str, status: ExitStatus) -> ExitStatus:
        """A `return` with a failing status is taken to end the script, as an `exit` does."""
        if verb == "exit" or status:
            self._exit(status)
        return status
