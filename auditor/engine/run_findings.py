"""What the rules that report on a run have in common."""

import re
from itertools import takewhile

from auditor.engine.gaps import code_fingerprint
from auditor.engine.patch import Patch
from auditor.engine.run_results import OwnFailure, VoterFailure

OUTCOME_PHRASES = {
    "failed": "fails",
    "errored": "errors",
    "crashed": "ends the process",
    "timed out": "runs out of time",
    "skipped": "is skipped",
    "xfailed": "becomes an expected failure",
    "not run": "does not run",
}
_MAX_STATEMENT_LINES = 3
_MAX_ERROR_LINES = 12
_MAX_CASES = 3
_RAISED_AT = re.compile(r"\S+:\d+: \w+")


def production_change(patch: Patch) -> object:
    """For a fingerprint. Any of the changed code may have caused a failure, so its approval lapses with any of it."""
    present = [each for each in patch.symbols if each.change != "deleted"]
    deleted = [each.id for each in patch.symbols if each.change == "deleted"]
    return deleted, present and code_fingerprint(patch, "", present)


def failure_excerpt(failure: VoterFailure | OwnFailure) -> tuple[str, ...]:
    """The failing statement and its error come first, so that a report can cut the excerpt anywhere."""
    lines = [line for line in failure.output.splitlines() if line.strip()]
    errors = [line for line in lines if _is_error(line)]
    if errors:
        places = [line for line in lines[-1:] if _RAISED_AT.fullmatch(line)]
        excerpt = [*_failing_statement(lines), *errors[:_MAX_ERROR_LINES], *places]
    else:  # Not pytest's usual traceback. Python's own ends with the error.
        excerpt = lines[-_MAX_ERROR_LINES:]
    if not any(failure.cause in line for line in excerpt):  # A long output has lost its start.
        excerpt = [*filter(None, [failure.cause]), *excerpt]
    cases = [case for case in failure.cases if case != failure.test]
    return (*excerpt, *cases[:_MAX_CASES])


def _is_error(line: str) -> bool:
    return line == "E" or line.startswith("E  ")


def _failing_statement(lines: list[str]) -> list[str]:
    """pytest marks it with ">" in the test's own frame. In its short style it is the line above the error."""
    above_error = list(takewhile(lambda line: not _is_error(line), lines))
    for index, line in enumerate(above_error):
        if line.startswith(">  "):
            continued = takewhile(lambda later: later.startswith(" "), above_error[index + 1 :])
            return [line, *continued][:_MAX_STATEMENT_LINES]
    return above_error[-1:]
