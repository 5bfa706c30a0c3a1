"""A project on GitLab, as a job in a merge request's pipeline sees it."""

import os
from http import HTTPStatus

from auditor.services.api import Api, ServiceError, variable
from auditor.services.gitlab import replies
from auditor.services.gitlab.merge_request import MergeRequest
from auditor.services.model import VERIFY_REPORT, Candidate, Remote, Rerun, VerifyJob

TOKEN_VARIABLE = "AUDITOR_GITLAB_TOKEN"


class GitLab:
    def __init__(self) -> None:
        self._api = Api("GitLab", variable("CI_API_V4_URL"), TOKEN_VARIABLE)

    def rerun(self) -> Rerun:
        """No event starts a job when an approval is given. Retrying one through the API takes a token that may push."""
        job = variable("CI_JOB_NAME")
        return Rerun(job=job, job_url=variable("CI_JOB_URL"), pipeline_url=variable("CI_PIPELINE_URL"))

    def candidate(self) -> Candidate | None:
        if not (number := os.environ.get("CI_MERGE_REQUEST_IID")):
            return None
        # Only a pipeline for merged results sets the first. Its own commit is the merge.
        head = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA")
        return Candidate(number=int(number), head=head, branch=variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))

    def pull_request(self, number: int) -> MergeRequest:
        return MergeRequest(self._api, int(variable("CI_MERGE_REQUEST_PROJECT_ID")), number)

    def remote(self) -> Remote:
        """A fork's own copy of the target branch is not the one whose rules count."""
        return Remote(f"{variable('CI_MERGE_REQUEST_PROJECT_URL')}.git", "gitlab-ci-token", variable("CI_JOB_TOKEN"))

    def verify_job(self, name: str, candidate: Candidate) -> VerifyJob:
        """The report comes through the API. As a job's own artifacts, it could bring files and variables along."""
        project = f"/projects/{variable('CI_PROJECT_ID')}"
        jobs = self._api.items(f"{project}/pipelines/{variable('CI_PIPELINE_ID')}/jobs", list[replies.Job])
        latest = max((job.id for job in jobs if job.name == name), default=None)
        if latest is None:
            return VerifyJob(is_finished=True)
        try:
            report = self._api.download(f"{project}/jobs/{latest}/artifacts/{VERIFY_REPORT}")
        except ServiceError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return VerifyJob(is_finished=True)
            raise
        return VerifyJob(is_finished=True, report=report)
