"""The gate on GitHub, where the answer is a commit status: a `workflow_run` job is no check of a pull request."""

import contextlib
from collections.abc import Callable, Sequence

from auditor.report.wording import is_open, tally
from auditor.services.api import ServiceError
from auditor.services.gate import Answer, Settings, answer
from auditor.services.github.service import GitHub, State

_WORST_FIRST: tuple[State, ...] = ("error", "failure", "pending", "success")


def run_gate(github: GitHub, branches: Sequence[str], settings: Settings, log: Callable[[str], None]) -> list[Answer]:
    """One answer for each branch that the commit is to be merged into."""
    try:
        candidates = github.candidates(branches)
    except ServiceError:
        _withdraw_earlier_answer(github, branches)
        raise
    answers = []
    for branch, head in dict.fromkeys((each.branch, each.head) for each in candidates):
        # If the job is killed, an earlier pass must not be left standing.
        github.set_status(head, branch, "pending", "The audit is running.")
        try:
            sharing = [answer(github, each, settings, log) for each in candidates if each.branch == branch]
        except Exception:
            github.set_status(head, branch, "error", "The auditor crashed. See the job's log.")
            raise
        # Pull requests with the same head share one status.
        worst = min(sharing, key=lambda each: _WORST_FIRST.index(_state(each)))
        github.set_status(head, branch, _state(worst), _description(worst))
        for each in sharing:
            if each.has_void_label and settings.ways.label and not each.candidate.is_queued:
                _remove_label(github, each.candidate.number, settings.ways.label)
        answers.append(worst)
    return answers


def _withdraw_earlier_answer(github: GitHub, branches: Sequence[str]) -> None:
    if run := github.event.workflow_run:
        for branch in branches:
            with contextlib.suppress(ServiceError):
                github.set_status(run.head_sha, branch, "error", "GitHub did not list the pull requests. Run it again.")


def _remove_label(github: GitHub, number: int, label: str) -> None:
    """This only tidies up, so that the label can be added again."""
    with contextlib.suppress(ServiceError):
        github.remove_label(number, label)


def _state(answer: Answer) -> State:
    if answer.is_waiting:
        return "pending"
    states: dict[int, State] = {0: "success", 1: "failure"}
    return states.get(answer.report.exit_status, "error")


def _description(answer: Answer) -> str:
    """Only our own words: GitHub refuses some characters here."""
    if answer.is_waiting:
        return "Waiting for the verify job."
    open_findings = list(filter(is_open, answer.report.findings))
    if open_findings:
        return f"{answer.report.verdict.capitalize()}: {tally(open_findings)} to fix or approve."
    return f"{answer.report.verdict.capitalize()}."
