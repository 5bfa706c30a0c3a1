"""action.yml, run step by step against the stand-in for GitHub."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from stand_ins.github import Event
from stand_ins.patches import BLOCKED, MORE, WARNED

from auditor.engine.sample import REFACTOR

PERMISSIONS = {"actions": "read", "contents": "read", "pull-requests": "write", "statuses": "write"}


@pytest.fixture
def run(shop, github, actions):
    """Gives the job and the Action's outputs. The checkout is of the default branch."""

    def run(event, checkout=None, **inputs):
        steps = [
            {"uses": "actions/checkout", "with": {"ref": "main", "fetch-depth": 0} | (checkout or {})},
            {"id": "audit", "uses": "./", "with": inputs},
        ]
        job = actions.run_job("audit", {"permissions": PERMISSIONS, "steps": steps}, event)
        return job, job.context["steps"]["audit"]["outputs"]

    return run


def as_target(event):
    return replace(event, name="pull_request_target", ref="refs/heads/main")


def test_a_label_approves_one_head_and_a_push_withdraws_it(shop, github, run):
    shop.patch(BLOCKED)
    pull = github.open()
    github.label(pull)
    job, outputs = run(as_target(github.events[-1]))
    assert (job.status, outputs["verdict"]) == (0, "approved"), job.log
    assert "actions/cache/restore" in job.used

    shop.commit(MORE)
    github.push(pull)
    job, outputs = run(as_target(github.events[-1]), {"persist-credentials": False}, comment="true")
    assert job.status == 1
    assert (outputs["ref"], outputs["sha"]) == ("refs/pull/1/head", pull.head)
    assert "::error title=test-disabled,file=tests/test_book.py" in job.log
    assert "How to approve" in job.summary
    assert [comment["body"] for comment in pull.comments] == [job.summary]
    assert not (job.work / "README.md").exists(), "the patch must never be checked out"


def test_a_review_and_a_queue_approve_and_trust_no_cache(shop, github, run):
    shop.patch(WARNED)
    pull = github.open()
    github.review(pull)
    reviewed = github.events[-1]
    shop.git("switch", "-q", "--detach")
    shop.git("branch", "-D", "patch")
    queued = github.enqueue(pull)
    for event, sha in ((reviewed, pull.head), (github.events[-1], queued)):
        job, outputs = run(event)
        assert (job.status, outputs["verdict"], outputs["sha"]) == (0, "approved", sha), job.log
        assert "actions/cache/restore" not in job.used


def test_it_passes_arguments(shop, github, run):
    shop.patch(REFACTOR)
    github.open()
    job, outputs = run(github.events[-1], arguments="--require=proven\n--patch-process=an agent\n")
    assert (job.status, outputs["verdict"]) == (1, "guarded"), job.log
    report = json.loads(Path(outputs["reports"], "audit.json").read_text())
    assert (report["require"], report["tests"]) == ("proven", [])


def test_a_shallow_checkout_names_its_remedy(shop, github, run):
    shop.commit(MORE)
    shop.git("switch", "-q", "--orphan", "elsewhere")
    shop.commit(REFACTOR)
    github.open()
    job, _ = run(github.events[-1], {"fetch-depth": 1})
    assert job.status == 2
    assert "fetch-depth: 0" in job.log


def test_after_another_workflow_it_is_the_gate(shop, github, run):
    shop.patch(WARNED)
    pull = github.open()
    payload = github.payload(
        "WebhookWorkflowRunCompleted", workflow_run=github.start_run(github.events[-1], "events.yml")
    )
    job, outputs = run(Event("workflow_run", payload, "refs/heads/main", shop.shas[0]))
    assert (job.status, github.status(pull.head)) == (0, "failure"), job.log
    assert (outputs["verdict"], outputs["sha"]) == ("unproven", pull.head)
    assert Path(outputs["reports"], "audit.sarif").exists()
    assert json.loads(Path(outputs["reports"], "audit.json").read_text())["tests"] == []


@pytest.mark.parametrize(("branch", "saves"), [("main", True), ("patch", False)])
def test_only_a_push_to_the_default_branch_uses_the_cache(shop, github, run, branch, saves):
    job, _ = run(
        Event("push", {"repository": {"default_branch": "main"}}, f"refs/heads/{branch}", shop.commit(REFACTOR))
    )
    assert job.status == 0, job.log
    assert ("actions/cache/restore" in job.used, "actions/cache/save" in job.used) == (saves, saves)
