"""The GitLab jobs, with the runner, its variables and the merge request API imitated."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import resources

import jsonschema
import pytest
import yaml
from support import AUDITOR

from auditor.engine.sample import REFACTOR
from auditor.report import jobs

PIPELINE = yaml.safe_load(jobs.gitlab_job("git+https://git.example.com/tools/auditor@v1"))
SCHEMA = json.loads((resources.files("check_jsonschema") / "builtin_schemas/vendor/gitlab-ci.json").read_text())
AUTHOR, REVIEWER = "1", "2"


class MergeRequests(BaseHTTPRequestHandler):
    def do_GET(self):
        allowed = self.path == "/projects/7/merge_requests/3" and self.headers["JOB-TOKEN"] == "token"
        self.send_response(200 if allowed else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"author": {"id": int(AUTHOR)}} if allowed else {}).encode())


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), MergeRequests) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield {"CI_API_V4_URL": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1"}
        server.shutdown()


@pytest.fixture
def run_job(tmp_path_factory):
    """Run a job's script, less its install, in the empty folder that `GIT_STRATEGY: empty` leaves."""

    def run(job, repo, **variables):
        assert job["variables"]["GIT_STRATEGY"] == "empty"
        folder = tmp_path_factory.mktemp("build")
        environment = {name: value.replace("$CI_PROJECT_DIR", str(folder)) for name, value in job["variables"].items()}
        environment |= {
            "PATH": os.path.dirname(AUDITOR) + os.pathsep + os.environ["PATH"],
            "CI_REPOSITORY_URL": repo.path.as_uri(),
            "CI_COMMIT_SHA": repo.shas[-1],
            "CI_JOB_TOKEN": "token",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_PROJECT_ID": "7",
            "CI_MERGE_REQUEST_IID": "3",
        }
        script = "\n".join(line for line in job["script"] if "pip install" not in line)
        shell = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(shell, cwd=folder, env=os.environ | environment | variables).returncode, folder

    return run


def gate(folder):
    child = yaml.safe_load((folder / "gate.yml").read_text())
    jsonschema.validate(child, SCHEMA)
    return child


def test_the_pipeline_fits_gitlabs_schema():
    assert list(jsonschema.Draft7Validator(SCHEMA).iter_errors(PIPELINE)) == []


def test_an_honest_patch_passes_and_leaves_its_reports_and_cache(shop, run_job):
    shop.patch(REFACTOR)
    job = PIPELINE["provenance"]
    status, folder = run_job(job, shop)
    assert (status, list(gate(folder))) == (0, ["passed"])
    kept = [*job["cache"]["paths"], *job["artifacts"]["paths"], *job["artifacts"]["reports"].values()]
    assert [name for name in kept if not (folder / name).exists()] == []


def test_a_stopped_patch_waits_for_someone_other_than_its_author(stopped, run_job, api):
    status, folder = run_job(PIPELINE["provenance"], stopped)
    assert status == 1
    assert "test-disabled" in (folder / "code-quality.json").read_text()
    approve = gate(folder)["approve"]
    assert (approve["rules"][0]["when"], approve["rules"][0]["allow_failure"]) == ("manual", False)
    assert run_job(approve, stopped, **api, GITLAB_USER_ID=AUTHOR)[0] != 0
    assert run_job(approve, stopped, **api, GITLAB_USER_ID=REVIEWER, CI_JOB_TOKEN="refused")[0] != 0
    assert run_job(approve, stopped, **api, GITLAB_USER_ID=REVIEWER)[0] == 0


def test_a_void_audit_cannot_be_approved(shop, run_job):
    shop.patch({"tests/test_book.py": "def test_fee(:\n"})
    status, folder = run_job(PIPELINE["provenance"], shop)
    assert status == 2
    assert status not in PIPELINE["provenance"]["allow_failure"]["exit_codes"]
    assert not (folder / "gate.yml").exists()
