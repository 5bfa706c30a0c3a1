"""Approval by a label on a GitHub pull request."""

from msgspec import Struct

from auditor.cli.printing import remark
from auditor.errors import AuditError
from auditor.git.revisions import Revisions
from auditor.git.target import github_event


class _Account(Struct):
    id: int
    login: str
    type: str


class _Head(Struct):
    sha: str


class _PullRequest(Struct):
    user: _Account
    head: _Head


class _Label(Struct):
    name: str


class _Event(Struct):
    action: str = ""
    label: _Label | None = None
    sender: _Account | None = None
    pull_request: _PullRequest | None = None


def approved_by_label(label: str, revisions: Revisions) -> bool:
    """Was this run started by a valid approval? Any attempt at one is logged.

    The act of labelling approves, not the label's presence, so a later push is unapproved with no state to clear.
    """
    event = github_event(_Event)
    if event is None:
        raise AuditError("`--approval-label` works only in GitHub Actions.", "Elsewhere, use `--approve`.")
    added = event.action == "labeled" and event.label and event.label.name.casefold() == label.casefold()
    if not (added and event.sender and event.pull_request):
        return False
    if event.sender.id == event.pull_request.user.id:
        objection = "wrote the pull request"
    elif event.sender.type != "User":
        objection = "is not a person"
    elif revisions.uncommitted or revisions.head_commit != event.pull_request.head.sha:
        objection = f"approved {event.pull_request.head.sha}, which is not the audited head"
    else:
        remark(f"{event.sender.login} approved {revisions.head_commit} with {label}.")
        return True
    remark(f"The label {label} does not count: {event.sender.login} {objection}.")
    return False
