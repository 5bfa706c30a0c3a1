"""The options for a job on GitHub or GitLab. They need a token, so no command that runs the patch takes them."""

from pathlib import Path

import click
from msgspec import Struct

from auditor.cli.options import bundle
from auditor.cli.printing import remark


class ServiceRequest(Struct, frozen=True):
    approval_review: bool = False
    approval_label: str | None = None
    approval_job: str | None = None
    comment: bool = False
    summary: Path | None = None

    def write_summary(self, text: str) -> None:
        if self.summary is None:
            return
        try:
            with self.summary.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            remark(f"The summary was not written to {self.summary}: {error.strerror}.")


service_options = bundle(
    "service_request",
    ServiceRequest,
    click.option("--approval-review", is_flag=True, help="Let a current approving review accept the warnings."),
    click.option("--approval-label", metavar="NAME", help="On GitHub: let this label accept errors and warnings."),
    click.option("--approval-job", metavar="NAME", help="On GitLab: let this manual job accept errors and warnings."),
    click.option("--comment", is_flag=True, help="Keep one comment on the pull request up to date."),
    click.option(
        "--summary",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Add the comment's text to this file: the Markdown report, and how to approve.",
    ),
)
