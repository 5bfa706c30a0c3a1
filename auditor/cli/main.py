"""The `auditor` command: finds a subcommand, and turns every way of failing into a message and an exit status."""

import gc
import importlib
import io
import os
import sys
from typing import TextIO

import click

from auditor import __version__
from auditor.errors import AuditError
from auditor.report.safe import terminal_block

# Each is `command` in auditor/cli/NAME.py, imported only when it is run. Listing them imports none.
COMMANDS = {
    "check": "Say which tests may vote on a patch, and give a verdict.",
    "verify": "Run the tests that may vote on the patch's code.",
    "gate": "In CI: audit a pull request, read its approvals and post the answer.",
    "history": "Replay the audit over past changes.",
    "why": "Explain a test's bucket and history, or a symbol's voters.",
    "explain": "Say what a rule finds, why it matters and what to do.",
    "init": "Adopt the auditor in a repository.",
    "ledger": "Create, seal, promote and validate ledgers.",
    "flake": "Record test runs; freeze and release flaky tests.",
    "approve": "Approve findings with a signed commit.",
    "agent-hook": "Send a coding agent back with what it can fix.",
    "brief": "Describe a patch's public code for an independent author.",
    "replay": "Repeat a recorded run, and compare the two exactly.",
    "demo": "Watch a self-graded patch being caught.",
}

NO_ANSWER = 2
INTERRUPTED = 130  # what a shell reports for SIGINT
PIPE_CLOSED = 141  # and for SIGPIPE


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Swap the entry in the list of commands for the real one."""
        name, listed, rest = super().resolve_command(ctx, args)
        if listed is None:
            return name, None, rest
        command: click.Command = importlib.import_module(f"auditor.cli.{name}".replace("-", "_")).command
        command.name = name
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        # Left to click, the last two would exit 1, which means that a patch was stopped.
        try:
            return super().invoke(ctx)
        except AuditError as error:
            show_problem(error.problem, error.remedy)
            ctx.exit(NO_ANSWER)
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(PIPE_CLOSED)


def show_problem(problem: str, remedy: str) -> None:
    click.echo(terminal_block(f"error: {problem}\n help: {remedy}"), err=True)


@click.group(
    "auditor",
    cls=LazyGroup,
    commands=[click.Command(name, short_help=summary) for name, summary in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="auditor", message="%(prog)s %(version)s")
def cli() -> None:
    """Says whether anything independent of a patch could have rejected it.

    \b
    Examples:
      auditor demo             watch a self-graded patch being caught
      auditor check            audit this branch against the default branch
      auditor history          audit the changes that have already merged

    \b
    Shell completion:
      eval "$(_AUDITOR_COMPLETE=bash_source auditor)"    in ~/.bashrc
      eval "$(_AUDITOR_COMPLETE=zsh_source auditor)"     in ~/.zshrc
      _AUDITOR_COMPLETE=fish_source auditor | source     in config.fish
    """


def main() -> None:
    gc.disable()  # An audit builds millions of long-lived objects and few cycles. A `Workspace` collects when it must.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell closed it.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="auditor")
    except Exception:
        import traceback

        click.echo(terminal_block(traceback.format_exc()), err=True)
        show_problem("The auditor crashed, so there is no verdict.", "This is a bug: please report the text above.")
        sys.exit(NO_ANSWER)
    finally:
        _settle(sys.stdout)
        _settle(sys.stderr)
        gc.freeze()  # spares the interpreter a last collection on its way out


def _settle(stream: TextIO) -> None:
    """Python flushes once more at exit, and a closed pipe would then replace our exit status with its own."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
