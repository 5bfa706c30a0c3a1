"""`auditor check` with a pull request's approvals and comment, against the stand-in for GitHub."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_ins.github import ACTIONS, AUTHOR, BOT, COPILOT, FORK, REVIEWER, STRANGER, TRIAGER, WRITE_TOKEN, Event
from stand_ins.patches import BLOCKED, MORE, WARNED
from stand_ins.server import HANG, HANG_UP, Reply

from auditor.engine.finding import Finding
from auditor.engine.result import Report
from auditor.records.policy import Policy
from auditor.services.comment import MARKER, Instructions, comment_text
from auditor.services.model import Ways

WAYS = ("--approval-review", "--approval-label", "audit-approved")
PRIVATE_ADDRESS = "2+reviewer@users.noreply.github.com"
BY_AN_AGENT = "Co-Authored-By: Claude <noreply@anthropic.com>"


@pytest.fixture
def check(shop, github, tmp_path):
    """Run as a job does for the latest event, which also tells it the target."""

    def run(*options, event=None, **variables):
        variables = github.variables(event or github.events[-1], tmp_path) | {"GITHUB_TOKEN": WRITE_TOKEN} | variables
        return shop.run("check", "--format", "json", *(options or WAYS), env=variables)

    return run


@pytest.fixture
def pull(shop, github):
    shop.patch(WARNED)
    return github.open()


@pytest.mark.parametrize("way", ["review", "label"])
@pytest.mark.parametrize(
    ("user", "objection"),
    [
        (AUTHOR, "opened the pull request"),
        (BOT, "is a bot"),
        (TRIAGER, "no write access"),
        (STRANGER, "no write access"),
    ],
)
def test_who_cannot_approve(github, pull, check, way, user, objection):
    getattr(github, way)(pull, user)
    outcome = check()
    assert outcome.verdict == "unproven"
    assert objection in outcome.stderr


def test_a_review_clears_warnings_and_the_label_errors_too(shop, github, check):
    shop.patch(BLOCKED)
    pull = github.open()
    github.review(pull)
    outcome = check()
    judged = {(each["severity"], each["approved"]) for each in outcome.findings() if each["severity"] != "note"}
    assert (outcome.verdict, judged) == ("blocked", {("error", False), ("warning", True)})
    github.label(pull, name="Audit-Approved")
    assert check().verdict == "approved"
    assert check("--approval-review").verdict == "blocked"


@pytest.mark.parametrize(
    ("states", "verdict"),
    [
        (["APPROVED", "COMMENTED", "PENDING"], "approved"),
        (["CHANGES_REQUESTED", "APPROVED"], "approved"),
        (["APPROVED", "CHANGES_REQUESTED"], "unproven"),
        (["APPROVED", "DISMISSED"], "unproven"),
        (["COMMENTED"], "unproven"),
    ],
)
def test_a_persons_last_decision_counts(github, pull, check, states, verdict):
    github.review(pull, None, quietly=True)  # by a deleted account
    for state in states:
        github.review(pull, REVIEWER, state, quietly=True)
    assert check().verdict == verdict


@pytest.mark.parametrize(
    ("opener", "commit", "verdict"),
    [
        (AUTHOR, {"author": f"R <{PRIVATE_ADDRESS}>"}, "unproven"),
        (AUTHOR, {"author": "R <Reviewer@users.noreply.github.com>"}, "unproven"),
        (AUTHOR, {"author": "R <known@example.com>"}, "unproven"),
        (AUTHOR, {"message": f"Add\n\n{BY_AN_AGENT}\nCo-authored-by: R <{PRIVATE_ADDRESS}>"}, "unproven"),
        (COPILOT, {"message": f"Add\n\nCo-authored-by: R <{PRIVATE_ADDRESS}>"}, "unproven"),
        (AUTHOR, {"message": f"Apply a suggestion\n\nCo-authored-by: R <{PRIVATE_ADDRESS}>"}, "approved"),
        (AUTHOR, {"message": f"Add\n\n{BY_AN_AGENT}"}, "approved"),
        (AUTHOR, {"author": "R <22+reviewer2@users.noreply.github.com>"}, "approved"),
    ],
)
def test_whoever_wrote_it_or_asked_for_it_cannot_approve(shop, github, check, opener, commit, verdict):
    github.addresses["known@example.com"] = REVIEWER
    shop.patch(WARNED, **commit)
    github.review(github.open(opener))
    assert check().verdict == verdict


@pytest.mark.parametrize(("message", "verdict"), [(f"Add\n\n{BY_AN_AGENT}", "unproven"), ("Bump", "approved")])
def test_the_assignee_of_a_bots_pull_request_asked_for_it_only_if_the_bot_is_an_agent(
    shop, github, check, message, verdict
):
    shop.patch(WARNED, message=message)
    github.review(github.open(BOT, assignees=[REVIEWER]))
    assert check().verdict == verdict


def test_merging_the_target_in_does_not_make_a_reviewer_an_author(shop, github, check):
    shop.git("branch", "patch")
    shop.commit(MORE)
    shop.git("switch", "-q", "patch")
    shop.commit(WARNED)
    shop.git("merge", "--no-commit", "main")
    shop.commit(author=f"R <{PRIVATE_ADDRESS}>")
    github.review(github.open())
    assert check().verdict == "approved"


@pytest.mark.parametrize(
    ("on_target", "user", "verdict"), [(True, AUTHOR, "approved"), (True, BOT, "unproven"), (False, AUTHOR, "unproven")]
)
def test_only_the_targets_policy_lets_a_maintainer_approve_their_own(shop, github, check, on_target, user, verdict):
    policy = {"auditor.toml": "self_approval = true\n"}
    shop.commit(policy if on_target else {})
    shop.patch(WARNED | policy)
    github.label(github.open(user), user)
    assert check().verdict == verdict


def test_a_label_needs_proof_that_the_head_was_there_first(shop, github, pull, check):
    def label_then_another_event():
        github.label(pull)
        github.retitle(pull)
        return check().verdict

    elsewhere = github.open(STRANGER, repository=FORK)
    github.start_run(github.events[-1], "elsewhere.yml")
    del github.pulls[elsewhere.number]
    assert label_then_another_event() == "unproven"
    github.start_run(github.events[-1], "any.yml")
    assert label_then_another_event() == "approved"

    # The branch is wound back, labelled there, and then moved forward again with an ordinary push.
    shop.git("switch", "-q", "--detach", "main")
    github.push(pull, force=True)
    github.label(pull)
    shop.git("switch", "-q", "patch")
    github.push(pull)
    assert check().verdict == "unproven"


def test_taking_the_label_off_withdraws_it_even_from_a_rerun(github, pull, check):
    github.label(pull)
    labelled = github.events[-1]
    github.label(pull, action="unlabeled")
    assert check(event=labelled).verdict == "unproven"


def test_an_approval_is_for_the_pull_requests_head_and_target_alone(shop, github, pull, check):
    github.review(pull)
    reviewed = github.events[-1]
    shop.write(MORE)
    assert "not the pull request's head" in check().stderr
    shop.commit()
    assert check().verdict == "unproven"
    github.push(pull)
    github.review(pull)
    assert "has a newer commit" in check(*WAYS, "--head", "HEAD~", event=reviewed).stderr
    for_main = github.events[-1]
    github.retarget(pull, "release")
    github.review(pull)
    assert check(event=for_main).verdict == "unproven"


def test_githubs_own_merge_commit_stands_for_the_head(shop, github, pull, check):
    github.review(pull)
    shop.git("switch", "-q", "--detach", "main")
    shop.git("merge", "--no-ff", "patch")
    assert check(GITHUB_SHA=shop.git("rev-parse", "HEAD")).verdict == "approved"


def test_a_review_event_names_its_own_target(shop, github, check):
    shop.git("switch", "-q", "-c", "release")
    shop.commit(BLOCKED)
    shop.patch(MORE)
    github.review(github.open(base="release"))
    assert check().report["target"] == "release"


@pytest.mark.parametrize("endpoint", ["/pulls/1\\?", "/reviews.*page=2", "/timeline", "/commits", "/permission"])
def test_any_failed_request_means_no_approval(github, pull, check, endpoint):
    github.review(pull)
    for _ in range(100):
        github.review(pull, STRANGER, "COMMENTED", quietly=True)
    github.faults[endpoint] = Reply(403)
    outcome = check()
    assert (outcome.status, outcome.verdict) == (1, "unproven")
    assert "Approvals could not be read" in outcome.stderr


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (HANG, "did not answer"),
        (HANG_UP, "could not be reached"),
        (Reply(403, headers={"x-ratelimit-remaining": "0"}), "rate limit"),
        (Reply(429, headers={"Retry-After": "3600"}), "rate limit"),
        (Reply(401, {"message": f"Bad credentials: {WRITE_TOKEN}"}), "status 401"),
        (Reply(200, b"<html>"), "not what its API describes"),
        (Reply(200, [{"state": WRITE_TOKEN, "user": 1}]), "not what its API describes"),
        (Reply(200, [], {"Link": '</elsewhere>; rel="next"'}), "outside its API"),
    ],
)
def test_it_says_why_and_never_shows_the_token(github, pull, check, reply, reason):
    github.review(pull)
    github.faults["/reviews"] = reply
    outcome = check("--approval-review", "--comment", AUDITOR_API_TIMEOUT="1" if reply is HANG else "")
    assert outcome.verdict == "unproven"
    assert reason in outcome.stderr
    assert reason in pull.comments[0]["body"]
    assert WRITE_TOKEN not in outcome.stdout + outcome.stderr + str(pull.comments)


@pytest.mark.parametrize("token", ["", "two\nlines"])
def test_a_missing_token_is_no_approval(github, pull, check, token):
    github.review(pull)
    outcome = check(GITHUB_TOKEN=token)
    assert (outcome.verdict, github.requests) == ("unproven", [])
    assert "GITHUB_TOKEN" in outcome.stderr


def test_the_comment_is_its_own_and_is_written_only_when_it_changes(github, pull, check):
    others = [{"id": number, "user": STRANGER, "body": MARKER} for number in range(120)]
    others.append({"id": 120, "user": ACTIONS, "body": f"Another workflow quotes {MARKER}"})
    pull.comments += map(dict, others)
    check(*WAYS, "--comment")
    check(*WAYS, "--comment")
    github.review(pull)
    check(*WAYS, "--comment")
    assert [request.method for request in github.requests if request.method != "GET"] == ["POST", "PATCH"]
    assert pull.comments[:-1] == others
    assert "approved" in pull.comments[-1]["body"]


def test_a_run_that_was_overtaken_leaves_the_comment_alone(shop, github, pull, check):
    opened = github.events[-1]
    shop.commit(MORE)
    github.push(pull)
    check("--comment", "--head", "HEAD~", event=opened)
    assert pull.comments == []


def test_outside_a_pull_request(shop, github, pull, check):
    outcome = shop.check("--approval-review")
    assert (outcome.status, "need a job in GitHub Actions or GitLab CI" in outcome.stderr) == (2, True)
    outcome = check(*WAYS, "--base", "main", event=Event("push", {}, "refs/heads/patch", pull.head))
    assert (outcome.verdict, github.requests) == ("unproven", [])
    assert check("--approval-job", "approve").status == 2


def test_no_command_that_runs_the_patch_takes_a_token(shop):
    assert "No such option" in shop.run("verify", "--approval-review").stderr


@given(st.text("/merge`\n\r <!->", max_size=30), st.sampled_from([1, 3000]))
def test_the_comment_fits_and_holds_no_quick_action(text, repeats):
    text *= repeats
    finding = Finding(
        rule="self-graded", severity="warning", message=text, remedy=text, evidence=(text,), fingerprint="f"
    )
    report = Report(verdict="unproven", exit_status=1, head="a" * 40, findings=(finding,) * 20)
    body = comment_text(report, Instructions(rerun=None, ways=Ways(review=True), policy=Policy()), [text] * 20, "")
    assert body.startswith(MARKER)
    assert len(body) <= 65_536
    assert not [line for line in body.splitlines() if line.startswith("/")]
    assert "How to approve" in body
