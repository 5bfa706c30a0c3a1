"""Runs workflows as GitHub Actions does: their triggers, conditions, permissions and steps."""

import base64
import io
import re
import subprocess
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from support import ROOT

from stand_ins.github import FORK, READ_TOKEN, WRITE_TOKEN, Event
from stand_ins.server import PROJECT

_TOKENS = re.compile(r"'[^']*'|\|\||&&|[=!]=|!|[\w.-]+")
_OPERATORS = {"||": " or ", "&&": " and ", "==": "==", "!=": "!=", "!": " not "}
_FUNCTIONS = {"format": str.format, "cancelled": lambda: False}


def evaluate(expression, context):
    def translate(token):
        text = token[0]
        if text in _OPERATORS or text in _FUNCTIONS or text.startswith("'"):
            return _OPERATORS.get(text, text)
        value = context
        for key in text.split("."):
            value = (value or {}).get(key)
        return repr(value)

    return eval(_TOKENS.sub(translate, expression).strip(), dict(_FUNCTIONS))


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)}}", lambda found: str(evaluate(found[1], context) or ""), str(text))


@dataclass
class Job:
    name: str
    work: Path
    temp: Path
    variables: dict
    context: dict
    run: dict | None = None
    log: str = ""
    status: int = 0
    used: list = field(default_factory=list)  # the actions that ran

    @property
    def summary(self):
        return (self.temp / "summary").read_text()


class Actions:
    def __init__(self, github, machine):
        self.github, self.machine = github, machine
        self.jobs = []

    def last(self, name):
        return [job for job in self.jobs if job.name == name][-1]

    def settle(self, holding=None):
        """Run whatever the events start, until nothing is left. The workflow `holding` starts but never ends."""
        while self.github.events:
            event = self.github.events.pop(0)
            # A pull request's own copy of the workflows is the one that runs.
            for path, workflow in self._workflows(event.run["head_sha"] if event.run else "main"):
                if _is_triggered(workflow[True].get(event.name, False), event):
                    run = self.github.start_run(event, path) if event.run else None
                    if workflow["name"] != holding:
                        self._run_workflow(workflow, event, run)

    def run_job(self, name, job, event, run=None):
        permissions = job["permissions"]
        is_fork = event.run and event.name != "pull_request_target" and event.run["head_repository"]["id"] == FORK
        token = WRITE_TOKEN if "write" in permissions.values() and not is_fork else READ_TOKEN
        work, temp, variables = self.machine.new_job()
        variables |= self.github.variables(event, temp)
        variables |= {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
        github = {"event": event.payload, "event_name": event.name, "sha": event.sha, "ref": event.ref, "token": token}
        github["ref_name"] = event.ref.removeprefix("refs/heads/")
        [matrix] = job.get("strategy", {}).get("matrix", {}).get("include", [{}])
        context = {"github": github, "runner": {"temp": str(temp)}, "matrix": matrix, "steps": {}}
        if not evaluate(job.get("if", "'yes'"), context):
            return None
        variables |= {key: expand(value, context) for key, value in job.get("env", {}).items()}
        self.jobs.append(Job(name, work, temp, variables, context, run))
        self.github.grants = permissions
        self._run_steps(self.jobs[-1], job["steps"], context)
        self.github.grants = None
        return self.jobs[-1]

    def _workflows(self, commit):
        for path in self.github.repo.git("ls-tree", "--name-only", commit, ".github/workflows/").split():
            if "provenance" in path:
                yield path, yaml.safe_load(self.github.repo.git("show", f"{commit}:{path}"))

    def _run_workflow(self, workflow, event, run):
        defaults = {"permissions": workflow["permissions"]}
        jobs = [self.run_job(name, defaults | job, event, run) for name, job in workflow["jobs"].items()]
        if run is None:
            return
        statuses = [job.status for job in jobs if job]
        run |= {
            "status": "completed",
            "conclusion": "failure" if any(statuses) else "success" if statuses else "skipped",
        }
        payload = self.github.payload("WebhookWorkflowRunCompleted", workflow_run=run | {"name": workflow["name"]})
        self.github.events.append(
            Event("workflow_run", payload, "refs/heads/main", self.github.repo.git("rev-parse", "main"))
        )

    def _run_steps(self, job, steps, context):
        for step in steps:
            condition = step.get("if", "'yes'").removeprefix("${{").removesuffix("}}")
            if (job.status and "cancelled" not in condition) or not evaluate(condition, context):
                continue
            if "run" in step:
                outputs = self._run_script(job, step, context)
            else:
                action = step["uses"].partition("@")[0]
                job.used.append(action)
                outputs = self._use(job, action, {key: expand(it, context) for key, it in step.get("with", {}).items()})
            context["steps"][step.get("id")] = {"outputs": outputs}

    def _run_script(self, job, step, context):
        output = job.temp / "output"
        output.write_text("")
        variables = {key: expand(value, context) for key, value in step.get("env", {}).items()}
        done = subprocess.run(
            ["bash", "-e", *(["-o", "pipefail"] if "shell" in step else []), "-c", expand(step["run"], context)],
            cwd=job.work / step.get("working-directory", "."),
            env=job.variables | variables | {"GITHUB_OUTPUT": str(output), "GITHUB_ACTION_PATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        job.log += done.stdout
        job.status = job.status or done.returncode
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    def _use(self, job, action, inputs):
        if action == "actions/setup-python":
            return {"python-path": str(self.machine.python)}
        if action == "./":
            return self._own_action(job, inputs)
        if action == "actions/checkout":
            self._check_out(job, inputs)
        elif action == "actions/upload-artifact":
            self._upload(job, inputs["name"], Path(inputs["path"]))
        else:
            assert action in ("actions/cache/restore", "actions/cache/save")
        return {}

    def _own_action(self, job, inputs):
        action = yaml.safe_load((ROOT / "action.yml").read_text())
        defaults = {name: expand(each["default"], job.context) for name, each in action["inputs"].items()}
        assert inputs.keys() <= defaults.keys()
        context = job.context | {"inputs": defaults | inputs, "steps": {}}
        self._run_steps(job, action["runs"]["steps"], context)
        return {name: expand(each["value"], context) for name, each in action["outputs"].items()}

    def _check_out(self, job, inputs):
        def git(*arguments):
            subprocess.run(["git", *arguments], cwd=job.work, env=job.variables, check=True, capture_output=True)

        secret = base64.b64encode(f"x-access-token:{job.context['github']['token']}".encode()).decode()
        key, ref = f"http.{self.github.url}/.extraheader", inputs.get("ref") or job.context["github"]["sha"]
        git("init", "-q")
        git("remote", "add", "origin", f"{self.github.url}/{PROJECT}")
        git("config", key, f"AUTHORIZATION: basic {secret}")
        if inputs.get("fetch-depth") == "0":
            git("fetch", "-q", "origin")
        git("fetch", "-q", *([] if inputs.get("fetch-depth") == "0" else ["--depth=1"]), "origin", ref)
        git("checkout", "-q", "FETCH_HEAD")
        if inputs.get("persist-credentials") == "False":
            git("config", "--unset", key)

    def _upload(self, job, name, path):
        if path.exists():
            self.github.artifacts[self.github.next_id()] = {
                "name": name,
                "run": job.run["id"],
                "zip": zipped(path.name, path.read_bytes()),
            }


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def _is_triggered(filters, event):
    if filters is False:
        return False
    facts = {
        "types": event.payload.get("action"),
        "branches": event.branch,
        "workflows": event.payload.get("workflow_run", {}).get("name"),
    }
    return all(facts[name] in allowed for name, allowed in (filters or {}).items())
