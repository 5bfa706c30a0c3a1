"""The Action and the workflow, with GitHub's checkout, variables and events imitated."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import reduce

import pytest
import yaml
from support import AUDITOR, ROOT

from auditor.engine.sample import REFACTOR
from auditor.errors import AuditError
from auditor.report import jobs

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = jobs.github_workflow("git+https://git.example.com/tools/auditor@v1")
STEPS = {"action": ACTION["runs"]["steps"], "workflow": yaml.safe_load(WORKFLOW)["jobs"]["provenance"]["steps"]}
AUTHOR = {"id": 1, "login": "author", "type": "User"}
REVIEWER = {"id": 2, "login": "reviewer", "type": "User"}
both = pytest.mark.parametrize("kind", STEPS)


def pull_request(repo, action="synchronize", sender=AUTHOR, label=None):
    """An event's payload. Once added, the label stays on the pull request."""
    details = {"user": AUTHOR, "head": {"sha": repo.shas[-1]}, "labels": [{"name": "audit-approved"}]}
    return {"action": action, "sender": sender, "pull_request": details} | ({"label": {"name": label}} if label else {})


def evaluate(expression, context):
    if comparison := re.fullmatch(r"(\S+) ([=!])= '(.*)'", expression):
        return (evaluate(comparison[1], context) == comparison[3]) == (comparison[2] == "=")
    paths = (path.strip().split(".") for path in expression.split("||"))
    return next(filter(None, (reduce(lambda value, key: value.get(key, {}), path, context) for path in paths)), "")


def applicable(kind, event_name):
    context = {"github": {"event_name": event_name}}
    return [step for step in STEPS[kind] if "if" not in step or evaluate(step["if"], context)]


@pytest.fixture
def run_job(tmp_path_factory):
    """Run the step that follows the install, in a clone of the default branch that lacks the patch."""

    def run(kind, repo, event, event_name="pull_request_target", depth=(), **inputs):
        temp = tmp_path_factory.mktemp("runner")
        repo.git("update-ref", "refs/pull/1/head", "HEAD")
        repo.git("clone", "-q", "--single-branch", "--branch=main", *depth, repo.path.as_uri(), str(temp / "work"))
        (temp / "auditor").symlink_to(sys.prefix)
        (temp / "event").write_text(json.dumps(event))
        context = {
            "github": {"event": event, "sha": repo.git("rev-parse", "main")},
            "runner": {"temp": str(temp)},
            "inputs": {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs,
        }
        [step] = [step for step in applicable(kind, event_name) if "run" in step and "pip" not in step["run"]]
        variables = {
            name: re.sub(r"\$\{\{ (.*?) }}", lambda found: evaluate(found[1], context), value)
            for name, value in step["env"].items()
        }
        variables |= {
            "PATH": os.path.dirname(AUDITOR) + os.pathsep + os.environ["PATH"],
            "RUNNER_TEMP": str(temp),
            "GITHUB_BASE_REF": "main" if "pull_request" in event else "",
            "GITHUB_SERVER_URL": "https://git.example.com",
            "GITHUB_REPOSITORY": "team/shop",
            "GITHUB_EVENT_PATH": str(temp / "event"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        }
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(shell, cwd=temp / "work", env=os.environ | variables, capture_output=True, text=True)
        return done, temp

    return run


@both
def test_a_reviewer_approves_one_head_and_a_push_withdraws_it(kind, stopped, run_job):
    done, temp = run_job(kind, stopped, pull_request(stopped, "labeled", REVIEWER, "audit-approved"))
    assert done.returncode == 0, done.stderr
    assert "Provenance audit: approved" in (temp / "summary").read_text()

    head = stopped.commit({"README.md": "More.\n"})
    done, temp = run_job(kind, stopped, pull_request(stopped))
    assert done.returncode == 1, done.stderr
    assert "::error title=test-disabled,file=tests/test_book.py" in done.stdout
    assert f"https://git.example.com/team/shop/blob/{head}/tests/test_book.py" in (temp / "summary").read_text()
    assert not (temp / "work/README.md").exists(), "the patch must never be checked out"
    assert list((temp / "auditor-cache").iterdir())


@pytest.mark.parametrize(
    ("action", "sender", "label", "head", "complaint"),
    [
        ("labeled", AUTHOR, "audit-approved", None, "author wrote the pull request"),
        ("labeled", REVIEWER | {"type": "Bot"}, "audit-approved", None, "is not a person"),
        ("labeled", REVIEWER, "audit-approved", "0" * 40, "is not the audited head"),
        ("labeled", REVIEWER, "bug", None, ""),
        ("unlabeled", REVIEWER, "audit-approved", None, ""),
    ],
)
def test_other_labellings_approve_nothing(stopped, tmp_path, action, sender, label, head, complaint):
    event = pull_request(stopped, action, sender, label)
    event["pull_request"]["head"]["sha"] = head or stopped.shas[-1]
    (tmp_path / "event").write_text(json.dumps(event))
    environment = {"GITHUB_EVENT_PATH": str(tmp_path / "event")}
    outcome = stopped.run("check", "--base", "main", "--approval-label", "audit-approved", env=environment)
    assert outcome.status == 1
    assert complaint in outcome.stderr


def test_the_action_passes_arguments_and_sets_its_outputs(shop, run_job):
    shop.patch(REFACTOR)
    done, temp = run_job("action", shop, pull_request(shop), arguments="--require=proven\n--patch-process=an agent\n")
    assert done.returncode == 1, done.stderr
    assert (temp / "output").read_text() == f"verdict=guarded\nreports={temp}/auditor-reports\n"
    assert json.loads((temp / "auditor-reports/audit.json").read_text())["require"] == "proven"


def test_a_shallow_checkout_names_its_remedy(shop, run_job):
    shop.git("branch", "patch")
    shop.commit({"README.md": "The target has moved.\n"})
    shop.git("switch", "-q", "--orphan", "elsewhere")
    shop.commit(REFACTOR)
    done, _ = run_job("action", shop, pull_request(shop), depth=["--depth=1"])
    assert done.returncode == 2
    assert "fetch-depth: 0" in done.stdout


@both
def test_only_a_push_saves_the_cache(kind, shop, run_job):
    shop.commit(REFACTOR)
    done, temp = run_job(kind, shop, {"ref": "refs/heads/main"}, "push")
    assert done.returncode == 0, done.stderr
    assert list((temp / "auditor-cache").iterdir())
    saves = [name for name in ("push", "pull_request_target") if "cache/save" in str(applicable(kind, name))]
    assert saves == ["push"]


def test_the_action_ignores_a_cache_that_the_patch_could_have_written():
    assert "actions/cache" not in str(applicable("action", "pull_request"))
    assert "actions/cache/restore" in str(applicable("action", "pull_request_target"))


def test_a_source_cannot_smuggle_an_expression():
    with pytest.raises(AuditError, match="would evaluate"):
        jobs.github_workflow("${{ secrets.KEY }}")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_actionlint_accepts_the_workflow_and_the_action(repo):
    def workflow(steps):
        return yaml.safe_dump({"on": "push", "jobs": {"audit": {"runs-on": "ubuntu-latest", "steps": steps}}})

    # actionlint reads an action's metadata but not its steps, so they are checked as a job's too.
    steps = yaml.safe_load(re.sub(r"inputs\.[\w-]+", "vars.INPUT", yaml.safe_dump(STEPS["action"])))
    repo.write(
        {
            "action.yml": (ROOT / "action.yml").read_bytes(),
            jobs.GITHUB_PATH: WORKFLOW,
            ".github/workflows/uses.yml": workflow([{"uses": "./", "with": {"arguments": "--require=proven"}}]),
            ".github/workflows/steps.yml": workflow(steps),
        }
    )
    done = subprocess.run(["actionlint"], cwd=repo.path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
