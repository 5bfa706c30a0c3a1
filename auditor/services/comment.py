"""The one comment on a pull request: the Markdown report, who has approved, and how to."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from msgspec import Struct

from auditor.engine.result import Report
from auditor.records.policy import Policy
from auditor.report import markdown
from auditor.report.markup import code, document, prose
from auditor.report.wording import LONGEST_PARAGRAPH, is_open, short
from auditor.services.model import PullRequest, Rerun, Ways

MARKER = "<!-- provenance-auditor -->"
LONGEST_COMMENT = 65_000  # GitHub refuses more than 65,536 characters
MOST_REMARKS = 10


class Instructions(Struct, frozen=True, kw_only=True):
    """What decides how this repository's patches are approved."""

    rerun: Rerun | None  # set where an approval does not start the audit again
    ways: Ways
    policy: Policy


def comment_text(report: Report, instructions: Instructions, remarks: Sequence[str], notice: str) -> str:
    listed = "\n".join(f"- {prose(remark, LONGEST_PARAGRAPH)}" for remark in remarks[:MOST_REMARKS])
    steps = list(_how_to_approve(report, instructions))
    title = "### How to approve" if steps else "### Approval"
    ending = document([title, *steps, listed]) if steps or listed else ""
    body = markdown.render(report)
    if len(body) + len(ending) > LONGEST_COMMENT:
        body = f"## Provenance audit: {report.verdict}\n\nThe report is too long for a comment. See the job's log.\n"
    # GitLab obeys a line that starts with a slash, such as /merge.
    return re.sub(r"(?m)^/", " /", document([MARKER, notice, body.rstrip(), ending.rstrip()]))


def post(request: PullRequest, text: str) -> None:
    """Anyone can copy the marker, so the comment must also be by the token's own account."""
    marked = [comment for comment in request.comments() if comment.body.startswith(MARKER)]
    login = request.own_login() if marked else None
    ours = next((comment for comment in marked if comment.author == login), None)
    if ours is None or ours.body.strip() != text.strip():
        request.write_comment(text, ours)


def _how_to_approve(report: Report, instructions: Instructions) -> Iterator[str]:
    pending = {finding.severity for finding in report.findings if is_open(finding)}
    if not pending or report.exit_status != 1:
        return
    has_errors = "error" in pending
    choices = list(_choices(instructions, has_errors))
    if has_errors and instructions.ways.review:
        yield "An ordinary review does not approve an error."
    if not choices:
        yield "This job accepts no way of approving these findings. Fix them, or ask whoever maintains the job."
        return
    who = "A person with write access"
    if not instructions.policy.self_approval:
        who += ", who neither wrote this patch nor asked an agent for it,"
    then = "then does one of these" if len(choices) > 1 else "then"
    yield f"{who} reads the findings for {code(short(report.head))}, and {then}:"
    yield "\n".join(f"- {choice}" for choice in choices)
    yield "Another push, or a change of target branch, withdraws any approval but a signature."


def _choices(instructions: Instructions, has_errors: bool) -> Iterator[str]:
    ways, rerun = instructions.ways, instructions.rerun
    if ways.review and not has_errors:
        if rerun:
            yield f"Selects **Approve** on the merge request. {_run_again(rerun)}"
        else:
            yield "Approves the pull request: under **Files changed**, submits a review with **Approve** selected."
    if ways.label:
        yield f"Adds the label {code(ways.label)}. If it is already there, takes it off first."
    if ways.job and rerun:
        pipeline = _link("the pipeline", rerun.pipeline_url)
        yield f"Opens {pipeline}, selects **Run** beside {code(ways.job)}, and lets it pass. {_run_again(rerun)}"
    if instructions.policy.approvers:
        yield "Checks out the branch, runs `auditor approve --all` with a key that the policy lists, and pushes."


def _run_again(rerun: Rerun) -> str:
    job = _link(f"the job {code(rerun.job)}", rerun.job_url)
    return f"Then opens {job} and selects **Run again**, as GitLab will not start it by itself."


def _link(label: str, url: str) -> str:
    return f"[{label}]({quote(url, safe=':/%')})"
