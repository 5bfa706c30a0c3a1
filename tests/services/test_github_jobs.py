"""The workflows that `init` writes, run step by step against the stand-in for GitHub."""

import pytest
from stand_ins.actions import zipped
from stand_ins.github import BOT, COPILOT, FORK, READ_TOKEN, REVIEWER, STRANGER, WRITE_TOKEN, Event, account
from stand_ins.patches import BLOCKED, MORE, SOURCE, WARNED, adopt
from stand_ins.server import Reply

from auditor.engine.sample import REFACTOR, TEST_BOOK


@pytest.fixture
def gate(shop, github, actions):
    """Runs the jobs for all that has happened, and gives a commit's status."""

    def settle(commit):
        actions.settle()
        return github.status(commit)

    adopt(shop, "github", "--no-verify")
    return settle


def comment_on(pull):
    [comment] = pull.comments
    return comment["body"]


def test_opened_approved_pushed_again_and_dismissed(shop, github, actions, machine, gate):
    shop.patch(WARNED)
    pull = github.open()
    assert gate(pull.head) == "failure", actions.last("gate").log
    assert "unproven" in comment_on(pull)
    assert "Approves the pull request" in comment_on(pull)
    assert actions.last("gate").summary == comment_on(pull)
    assert machine.installs == [f"-I -m pip install --quiet {SOURCE}"]

    github.review(pull)
    assert gate(pull.head) == "success"
    assert "The review by `reviewer` approves the warnings." in comment_on(pull)

    shop.commit(MORE)
    github.push(pull)
    assert gate(pull.head) == "failure"
    assert "it is for an earlier commit" in comment_on(pull)

    github.review(pull)
    assert gate(pull.head) == "success"
    github.dismiss(pull)
    assert gate(pull.head) == "failure"
    assert "it was dismissed" in comment_on(pull)

    job = actions.last("gate")
    assert job.status == 0, "the status carries the answer"
    assert job.context["steps"]["gate"]["outputs"] == {
        "verdict": "unproven",
        "ref": "refs/pull/1/head",
        "sha": pull.head,
    }
    assert list(job.work.iterdir()) == [], "the patch must never be checked out"
    kept = [path for path in job.temp.rglob("*") if path.is_file()]
    assert any("auditor-cache" in str(path) for path in kept)
    assert not [path for path in kept if WRITE_TOKEN.encode() in path.read_bytes()]
    assert WRITE_TOKEN not in job.log


def test_force_pushed(shop, github, gate):
    shop.patch(WARNED)
    pull = github.open()
    github.review(pull, quietly=True)
    shop.git("commit", "--amend", "-m", "Reworded")
    github.push(pull, force=True)
    assert gate(pull.head) == "failure"
    assert "it came before the last force-push" in comment_on(pull)


def test_retargeted(shop, github, gate):
    shop.patch(WARNED)
    shop.git("branch", "scratch")
    shop.commit(MORE)
    pull = github.open(base="scratch")
    github.review(pull)
    assert gate(pull.head) is None, "a pull request into another branch must not earn the status"
    github.retarget(pull, "main")
    assert gate(pull.head) == "failure"
    assert "it came before the target branch was changed" in comment_on(pull)


def test_from_a_fork_an_error_takes_the_label(shop, github, gate):
    shop.patch(BLOCKED)
    shop.git("switch", "-q", "--detach")
    shop.git("branch", "-D", "patch")  # A fork's commits are only under refs/pull.
    pull = github.open(STRANGER, repository=FORK, branch="main")
    github.review(pull, quietly=True)
    assert gate(pull.head) == "failure"
    assert "An ordinary review does not approve an error." in comment_on(pull)
    assert "Adds the label `audit-approved`" in comment_on(pull)

    github.label(pull)
    assert gate(pull.head) == "success"

    shop.commit(MORE)
    github.push(pull)
    assert gate(pull.head) == "failure"
    assert "it was added before the last push" in comment_on(pull)
    assert pull.labels == []


def test_by_a_bot(shop, github, gate):
    trailer = "Co-authored-by: reviewer <2+reviewer@users.noreply.github.com>"
    shop.patch(WARNED, message=f"Add tax\n\n{trailer}", author="Copilot <198982749+Copilot@users.noreply.github.com>")
    pull = github.open(COPILOT)
    github.review(pull, REVIEWER, quietly=True)
    github.review(pull, BOT, quietly=True)
    assert gate(pull.head) == "failure"
    assert "asked the agent" in comment_on(pull)
    assert "is a bot" in comment_on(pull)

    github.roles["second"] = "admin"
    github.review(pull, account(20, "second"))
    assert gate(pull.head) == "success"


def test_over_100_reviews(shop, github, gate):
    shop.patch(WARNED)
    pull = github.open()
    for _ in range(120):
        github.review(pull, STRANGER, "COMMENTED", quietly=True)
    github.review(pull, quietly=True)
    assert gate(pull.head) == "success"
    for _ in range(120):
        github.review(pull, STRANGER, "COMMENTED", quietly=True)
    github.review(pull, state="CHANGES_REQUESTED")
    assert gate(pull.head) == "failure"


def test_in_a_queue_that_squashes_a_signed_approval_and_a_review_still_count(shop, github, signing_key, gate):
    shop.patch(BLOCKED)
    assert shop.run("approve", "--all", "--key", signing_key).status == 0
    signed = github.open()
    shop.git("switch", "-q", "-c", "second", "main")
    shop.commit({"src/shop/rate.py": "def rate():\n    return 5\n"})
    reviewed = github.open(branch="second")
    github.review(reviewed)
    github.events.clear()

    first = github.enqueue(signed)
    assert gate(first) == "success"
    second = github.enqueue(reviewed, after=first)
    assert gate(second) == "success", "the entry ahead of it answers for its own error"

    github.dismiss(reviewed)
    github.events.clear()
    assert gate(github.enqueue(reviewed)) == "failure"
    assert signed.comments == reviewed.comments == []


def test_a_second_pull_request_for_the_same_commit_cannot_approve_the_first(shop, github, gate):
    shop.patch(WARNED)
    first = github.open()
    github.events.clear()
    second = github.open(STRANGER, repository=FORK)
    github.review(second, first.user, quietly=True)
    assert gate(first.head) == "failure"


@pytest.mark.parametrize(
    ("broken", "state", "job_status"),
    [("/reviews", "failure", 0), ("/comments", "success", 0), (r"/pulls\?", "error", 2), ("", None, 2)],
)
def test_with_the_api_down(shop, github, actions, gate, broken, state, job_status):
    shop.patch(WARNED)
    pull = github.open()
    github.review(pull, quietly=True)
    github.faults[broken] = Reply(503)
    assert gate(pull.head) == state
    assert actions.last("gate").status == job_status
    assert "with status 503" in actions.last("gate").log


def test_a_patch_that_cannot_be_fetched_is_void(shop, github, gate):
    shop.patch(REFACTOR)
    pull = github.open()
    github.git_tokens = ()
    assert gate(pull.head) == "error"
    assert "could not be fetched" in comment_on(pull)


def test_only_a_push_to_the_branch_saves_the_cache(shop, github, actions, gate):
    head = shop.commit(REFACTOR)
    github.events.append(Event("push", {"ref": "refs/heads/main"}, "refs/heads/main", head, "main"))
    actions.settle()
    job = actions.last("cache")
    assert job.status == 0, job.log
    assert list((job.temp / "auditor-cache").iterdir())
    shop.patch(MORE)
    assert gate(github.open().head) == "success"
    assert [job.name for job in actions.jobs if "actions/cache/save" in job.used] == ["cache"]


def test_a_private_copy_is_the_protected_branchs_wheel_in_both_jobs(shop, github, actions):
    wheel = "tools/provenance_auditor-0.1.0-py3-none-any.whl"
    genuine = zipped("auditor/cli/gate.py", "")
    shop.write({wheel: genuine})
    adopt(shop, "github", source=wheel)
    test = "import os\n\n\ndef test_environment():\n    assert 'ghs_' not in str(os.environ)\n"
    shop.commit({"tests/test_environment.py": test})
    shop.patch({wheel: b"the patch's own", TEST_BOOK: (shop.path / TEST_BOOK).read_text() + "\n"} | REFACTOR)
    pull = github.open(STRANGER, repository=FORK)
    actions.settle()
    for job in (actions.last("gate"), actions.last("verify")):
        assert job.status == 0, job.log
        assert (job.temp / wheel.removeprefix("tools/")).read_bytes() == genuine
    verify = actions.last("verify")
    assert verify.context["github"]["token"] == READ_TOKEN
    assert "extraheader" not in (verify.work / ".git/config").read_text().lower()
    assert "2 passed" in verify.log, "the patch's code must see no token"
    assert github.status(pull.head) == "success"


def test_a_crash_is_an_error_and_not_a_status_that_stays_pending(shop, github, tmp_path, monkeypatch):
    shop.patch(MORE)
    pull = github.open()
    monkeypatch.setattr("auditor.services.gate.report_on", None)
    variables = github.variables(github.events[-1], tmp_path) | {"GITHUB_TOKEN": WRITE_TOKEN}
    with pytest.raises(TypeError):
        shop.run("gate", "--branch", "main", env=variables)
    assert [status["state"] for commit, status in github.statuses if commit == pull.head] == ["pending", "error"]
