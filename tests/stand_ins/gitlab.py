"""A stand-in for GitLab: one private project with one merge request, and a runner for its pipelines."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from stand_ins import gitlab_description
from stand_ins.server import PROJECT, Reply, Service, match_path

JOB_TOKEN, ACCESS_TOKEN = "glcbt-job0123456789", "glpat-access0123456789"
HOME, FORK = 7, 8  # ids of projects
AUTHOR, REVIEWER, REPORTER, STRANGER, BOT, AUDITOR = range(1, 7)
_NAMES = dict(enumerate(["author", "reviewer", "reporter", "stranger", "helper", "auditor"], 1))
_ROLES = {AUTHOR: 30, REVIEWER: 30, REPORTER: 20, BOT: 40, AUDITOR: 20}


def _account(number):
    return {"id": number, "username": _NAMES[number]}


@dataclass
class Job:
    id: int
    name: str
    user: int
    status: int = 0
    log: str = ""
    work: Path | None = None
    variables: dict = field(default_factory=dict)
    artifacts: dict = field(default_factory=dict)


@dataclass
class Pipeline:
    id: int
    created_at: str
    project: int
    variables: dict
    jobs: list = field(default_factory=list)


class GitLab(Service):
    api_root = "/api/v4"
    git_tokens = (JOB_TOKEN,)

    def __init__(self, repo, machine):
        super().__init__(repo)
        self.machine = machine
        self.author, self.target, self.head = AUTHOR, "main", None
        self.assignees, self.versions, self.approvals, self.notes, self.pipelines = [], [], [], [], []
        self.public_addresses = {}
        self.access_token = ACCESS_TOKEN

    # What people do.

    def push(self, project=HOME):
        """Open the merge request, or move it to the current commit. Gives the pipeline that this starts."""
        self.head = self.repo.git("rev-parse", "HEAD")
        self.repo.git("update-ref", "refs/merge-requests/3/head", self.head)
        self.retarget(self.target)
        return self.new_pipeline(project)

    def retarget(self, branch):
        self.target = branch
        self.versions.insert(0, {"id": self.next_id(), "head_commit_sha": self.head, "created_at": self.now()})

    def approve(self, user=REVIEWER):
        self.approvals.append({"user": _account(user), "approved_at": self.now()})

    def new_pipeline(self, project=HOME, is_merged=False):
        number = self.next_id()
        variables = self._variables(number, self.head) | {
            "CI_PIPELINE_SOURCE": "merge_request_event",
            "CI_PROJECT_ID": str(project),
            "CI_MERGE_REQUEST_IID": "3",
            "CI_MERGE_REQUEST_PROJECT_ID": str(HOME),
            "CI_MERGE_REQUEST_PROJECT_URL": f"{self.url}/{PROJECT}",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": self.target,
            "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": self.head if is_merged else "",
        }
        if is_merged:
            tree = self.repo.git("merge-tree", "--write-tree", self.target, self.head)
            merge = self.repo.git("commit-tree", "-p", self.target, "-p", self.head, "-m", "Merge", tree)
            variables |= {"CI_COMMIT_SHA": merge, "CI_MERGE_REQUEST_EVENT_TYPE": "merge_train"}
        self.pipelines.insert(0, Pipeline(number, self.now(), project, variables))
        return self.pipelines[0]

    def branch_pipeline(self, branch):
        number = self.next_id()
        variables = self._variables(number, self.repo.git("rev-parse", branch))
        return Pipeline(
            number, self.now(), HOME, variables | {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": branch}
        )

    # The runner.

    def run_pipeline(self, pipeline):
        """Run each job that starts by itself, those that are needed first."""
        starting = {name: job for name, job in self._jobs(pipeline).items() if job["rules"][0].get("when") != "manual"}
        in_order = sorted(starting, key=lambda name: len(starting[name]["needs"]))
        return {name: self.run(pipeline, name) for name in in_order}

    def run(self, pipeline, name, user=AUTHOR):
        definition = self._jobs(pipeline)[name]
        work, _, variables = self.machine.new_job()
        variables |= pipeline.variables | definition["variables"] | {"CI_PROJECT_DIR": str(work)}
        number = self.next_id()
        variables |= {"CI_JOB_NAME": name, "CI_JOB_URL": f"{self.url}/{PROJECT}/-/jobs/{number}"}
        if definition.get("environment", {}).get("name") == "provenance" and self.access_token:
            variables["AUDITOR_GITLAB_TOKEN"] = self.access_token
        if variables["GIT_STRATEGY"] != "empty":
            for command in (
                ["init"],
                ["fetch", self.repo.path, variables["CI_COMMIT_SHA"]],
                ["checkout", "FETCH_HEAD"],
            ):
                subprocess.run(["git", *command], cwd=work, check=True, capture_output=True)
        shell = ["bash", "-eo", "pipefail", "-c", "\n".join(definition["script"])]
        done = subprocess.run(
            shell, cwd=work, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        kept = definition.get("artifacts", {})
        paths = [*kept.get("paths", ()), *kept.get("reports", {}).values()]
        artifacts = {path: (work / path).read_bytes() for path in paths if (work / path).exists()}
        job = Job(number, name, user, done.returncode, done.stdout, work, variables, artifacts)
        pipeline.jobs = [each for each in pipeline.jobs if each.name != name] + [job]
        return job

    def _jobs(self, pipeline):
        def holds(condition):
            comparisons = (each.split(" == ") for each in condition.split(" || "))
            return any(pipeline.variables.get(name[1:]) == value.strip('"') for name, value in comparisons)

        defined = yaml.safe_load(self.repo.git("show", "main:.gitlab/provenance.yml"))
        jobs = {name: defined[job["extends"]] | job for name, job in defined.items() if not name.startswith(".")}
        return {name: job for name, job in jobs.items() if holds(job["rules"][0]["if"])}

    def _variables(self, pipeline, commit):
        return {
            "CI_API_V4_URL": self.url + self.api_root,
            "CI_SERVER_URL": self.url,
            "CI_JOB_TOKEN": JOB_TOKEN,
            "CI_PIPELINE_ID": str(pipeline),
            "CI_PIPELINE_URL": f"{self.url}/{PROJECT}/-/pipelines/{pipeline}",
            "CI_COMMIT_SHA": commit,
            "no_proxy": "127.0.0.1",
        }

    # The API.

    def answer(self, request):
        if request.token != ACCESS_TOKEN:
            return Reply(401, {"message": "401 Unauthorized"})
        for route, shape in (gitlab_description.REPLIES | gitlab_description.DOCUMENTED_REPLIES).items():
            values = match_path(route, f"{request.method} {request.path}")
            if values is None:
                continue
            gitlab_description.check_request(request, route, shape)
            content, headers = self._content(request, route, values), {}
            if content is None:
                return Reply(404, {"message": "404 Not found"})
            if isinstance(content, list):
                content, headers = self.page(request, content)
            gitlab_description.check(content, shape)
            return Reply(200, content, headers)
        raise LookupError("GitLab has no such route.")

    def _content(self, request, route, values):
        match request.method, route.rpartition("/")[2]:
            case "GET", "{merge_request_iid}":
                people = {"author": _account(self.author), "assignees": list(map(_account, self.assignees))}
                return {"iid": 3, "sha": self.head, "target_branch": self.target} | people
            case "GET", "approvals":
                return {"approved_by": self.approvals}
            case "GET", "versions":
                return self.versions
            case "GET", "pipelines":
                return [{"id": it.id, "project_id": it.project, "created_at": it.created_at} for it in self.pipelines]
            case "GET", "{user_id}" if values["user_id"] in _ROLES:
                return _account(values["user_id"]) | {"access_level": _ROLES[values["user_id"]], "state": "active"}
            case "GET", "jobs":
                [pipeline] = [each for each in self.pipelines if each.id == values["pipeline_id"]]
                return list(map(self._job, pipeline.jobs))
            case "GET", "{artifact_path}":
                [job] = [job for each in self.pipelines for job in each.jobs if job.id == values["job_id"]]
                return job.artifacts.get(values["artifact_path"])
            case "GET", "notes":
                return self.notes
            case "POST", "notes":
                self.notes.append({"id": self.next_id(), "author": _account(AUDITOR), **request.body})
                return self.notes[-1]
            case "PUT", "{note_id}":
                [note] = [each for each in self.notes if each["id"] == values["note_id"]]
                note.update(request.body)
                return note
            case "GET", "user":
                return self._user(AUDITOR)
            case "GET", "{id}":
                return self._user(values["id"])
        return None

    def _user(self, number):
        return _account(number) | {"bot": number in (BOT, AUDITOR), "public_email": self.public_addresses.get(number)}

    def _job(self, job):
        return {
            "id": job.id,
            "name": job.name,
            "status": "failed" if job.status else "success",
            "user": self._user(job.user),
        }
