"""The commands in a shell script, with what decides whether each runs and whether its failure counts.

The script is interpreted once to list its commands. It is then interpreted again for each command that may run
tests, with that one failing, to see whether the script fails too.
"""

from collections.abc import Iterator

from auditor.collect.commands.context import NEVER, Context
from auditor.collect.commands.grammar import parse_script
from auditor.collect.commands.shell_interpreter import MAX_STEPS, MayTest, ReachedCommand, ShellInterpreter


def simple_commands(script: str, context: Context, may_test: MayTest) -> Iterator[ReachedCommand]:
    """Raises ValueError if the script is too large to follow."""
    tree = parse_script(script)
    budget = iter(range(MAX_STEPS))  # shared by all the passes
    listing = ShellInterpreter(context, may_test, budget)
    listing.run_in_subshell(tree)
    for index, (words, own) in enumerate(listing.commands):
        if may_test(words) and NEVER not in own.conditions:
            trial = ShellInterpreter(context, may_test, budget, failing_index=index)
            status = trial.run_in_subshell(tree)
            if status is None:
                own = own.when(f"its failure may not count after {trial.excuse or 'a later command'}")
            elif status == 0:
                own = own.excused(trial.excuse or "a later command without `set -e`")
        yield ReachedCommand(words, own)
