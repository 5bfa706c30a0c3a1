"""The jobs that `init` writes, run against the stand-in for GitLab."""

import json

import pytest
from stand_ins.gitlab import ACCESS_TOKEN, AUTHOR, BOT, FORK, JOB_TOKEN, REPORTER, REVIEWER, STRANGER
from stand_ins.patches import BLOCKED, MORE, WARNED, adopt
from stand_ins.server import Reply


@pytest.fixture
def gate(shop, gitlab):
    adopt(shop, "gitlab", "--no-verify")
    return lambda pipeline: gitlab.run(pipeline, "provenance")


def note_of(gitlab):
    [note] = [each for each in gitlab.notes if each["author"]["username"] == "auditor"]
    return note["body"]


def test_opened_approved_force_pushed_and_revoked(shop, gitlab, gate):
    shop.patch(WARNED)
    pipeline = gitlab.push()
    [job] = gitlab.run_pipeline(pipeline).values()
    assert job.status == 1, job.log
    again = f"Then opens [the job `provenance`]({job.variables['CI_JOB_URL']}) and selects **Run again**"
    assert f"Selects **Approve** on the merge request. {again}" in note_of(gitlab)
    assert job.artifacts["audit.md"].decode() == note_of(gitlab)
    assert [entry["check_name"] for entry in json.loads(job.artifacts["code-quality.json"])] == ["untested-change"]
    assert sorted(path.name for path in job.work.iterdir()) == sorted(job.artifacts), "nothing is checked out"
    assert not [token for token in (ACCESS_TOKEN, JOB_TOKEN) if token in job.log + str(job.artifacts)]

    gitlab.approve()
    assert gate(pipeline).status == 0

    shop.git("commit", "--amend", "-m", "Reworded")
    newer = gitlab.push()
    assert gate(newer).status == 1
    assert "it came before the last push" in note_of(gitlab)

    gitlab.approvals.clear()
    gitlab.approve()
    assert gate(pipeline).status == 1, "the approval is not for the older pipeline's commit"
    assert gate(newer).status == 0
    gitlab.approvals.clear()
    assert gate(newer).status == 1


def test_an_error_takes_the_manual_job_which_lasts_into_a_merge_train_but_not_past_a_push(shop, gitlab, gate):
    shop.patch(BLOCKED)
    pipeline = gitlab.push()
    gitlab.approve()
    assert gate(pipeline).status == 1
    assert f"/-/pipelines/{pipeline.id}), selects **Run** beside `provenance-approve`" in note_of(gitlab)
    gitlab.run(pipeline, "provenance-approve", REVIEWER)
    assert gate(pipeline).status == 0
    assert gate(gitlab.new_pipeline(is_merged=True)).status == 0
    shop.commit(MORE)
    assert gate(gitlab.push()).status == 1


def test_the_manual_job_and_an_approval_are_held_to_the_same_rules(shop, gitlab, gate):
    shop.patch(WARNED)
    gitlab.push()
    for user in (AUTHOR, REPORTER, STRANGER, BOT):
        gitlab.approve(user)
        gitlab.run(gitlab.new_pipeline(), "provenance-approve", user)
    job = gate(gitlab.new_pipeline())
    assert job.status == 1
    reasons = {"author": "opened the", "reporter": "has no write", "stranger": "has no write", "helper": "is a bot"}
    for way in ("review", "manual job"):
        for login, reason in reasons.items():
            assert f"The {way} by `{login}` does not count: that account {reason}" in job.log


def test_by_a_bot_whoever_asked_cannot_approve(shop, gitlab, gate):
    gitlab.author, gitlab.public_addresses[REVIEWER] = BOT, "Reviewer@example.com"
    shop.patch(WARNED, message="Add tax\n\nCo-authored-by: R <reviewer@example.com>")
    pipeline = gitlab.push()
    gitlab.approve(REVIEWER)
    assert gate(pipeline).status == 1
    assert "asked the agent" in note_of(gitlab)


def test_a_manual_job_in_a_forks_pipeline_approves_nothing(shop, gitlab, gate):
    shop.patch(WARNED)
    gitlab.run(gitlab.push(FORK), "provenance-approve", REVIEWER)
    in_parent = gitlab.new_pipeline()
    assert gate(in_parent).status == 1
    gitlab.approve()
    assert gate(in_parent).status == 0


def test_retargeted(shop, gitlab, gate):
    shop.patch(WARNED)
    shop.git("branch", "scratch")
    shop.commit(MORE)
    gitlab.target = "scratch"
    pipeline = gitlab.push()
    gitlab.approve()
    job = gate(pipeline)
    assert job.status == 1, "this pipeline would stay green after a change of target"
    assert "it was audited for `main`" in job.log
    gitlab.retarget("main")
    assert gate(gitlab.new_pipeline()).status == 1
    assert "change of target branch" in note_of(gitlab)


def test_over_100_notes_and_pushes(shop, gitlab, gate):
    shop.patch(WARNED)
    pipeline = gitlab.push()
    copied = {"author": {"id": STRANGER, "username": "stranger"}, "body": "<!-- provenance-auditor -->"}
    gitlab.notes += [copied | {"id": number} for number in range(150)]
    assert gate(pipeline).status == 1
    for _ in range(150):
        gitlab.retarget("main")
    gitlab.approve()
    assert gate(pipeline).status == 0
    assert "approved" in note_of(gitlab)


@pytest.mark.parametrize(("broken", "status"), [("", 1), ("/notes", 0)])
def test_with_the_api_down(shop, gitlab, gate, broken, status):
    shop.patch(WARNED)
    pipeline = gitlab.push()
    gitlab.approve()
    gitlab.faults[broken] = Reply(502)
    job = gate(pipeline)
    assert job.status == status
    assert "The comment was not posted" in job.log


def test_without_a_token_an_honest_patch_still_passes(shop, gitlab, gate):
    gitlab.access_token = None
    shop.patch(MORE)
    job = gate(gitlab.push())
    assert job.status == 0
    assert "AUDITOR_GITLAB_TOKEN is not set" in job.log


def test_a_void_audit_cannot_be_approved(shop, gitlab, gate):
    shop.patch({"tests/test_book.py": "def test_fee(:\n"})
    pipeline = gitlab.push()
    gitlab.run(pipeline, "provenance-approve", REVIEWER)
    assert gate(pipeline).status == 2


def test_the_target_branch_gets_a_report_to_compare_with(gitlab, gate):
    [job] = gitlab.run_pipeline(gitlab.branch_pipeline("main")).values()
    assert json.loads(job.artifacts["code-quality.json"]) == []
