"""A stand-in for GitHub: one private repository, its pull requests, and the events that they raise."""

import json
from dataclasses import dataclass, field

from stand_ins import github_description
from stand_ins.server import PROJECT, Reply, Service, match_path

WRITE_TOKEN, READ_TOKEN = "ghs_writes0123456789", "ghs_reads0123456789"
HOME, FORK = 1, 2  # ids of repositories


def account(number, login, kind="User"):
    return {"id": number, "login": login, "type": kind}


AUTHOR, REVIEWER, STRANGER, TRIAGER = (
    account(*each) for each in enumerate(["author", "reviewer", "stranger", "triager"], 1)
)
BOT, COPILOT = account(8, "helper[bot]", "Bot"), account(198982749, "Copilot", "Bot")
ACTIONS = account(41898282, "github-actions[bot]", "Bot")


@dataclass
class Pull:
    number: int
    user: dict
    head: str
    base: str = "main"
    branch: str = "patch"
    repository: int = HOME
    assignees: list = field(default_factory=list)
    reviews: list = field(default_factory=list)
    timeline: list = field(default_factory=list)
    comments: list = field(default_factory=list)

    @property
    def labels(self):
        last = {each["label"]["name"]: each["event"] for each in self.timeline if "label" in each}
        return [name for name, event in last.items() if event == "labeled"]

    def details(self):
        return {
            "number": self.number,
            "user": self.user,
            "assignees": self.assignees,
            "head": {"ref": self.branch, "sha": self.head, "repo": {"id": self.repository}},
            "base": {"ref": self.base, "sha": "0" * 40, "repo": {"id": HOME}},  # The real one can be stale.
        }


@dataclass
class Event:
    name: str
    payload: dict
    ref: str
    sha: str
    branch: str | None = None  # what a `branches:` filter is matched against
    run: dict | None = None  # what the workflow runs that it starts say of their head


ROUTES = []


def route(method, template, operation):
    def register(handler):
        ROUTES.append((method, template.replace("~", "/repos/{owner}/{repo}"), operation, handler))
        return handler

    return register


class GitHub(Service):
    api_root = "/api/v3"
    git_tokens = (WRITE_TOKEN, READ_TOKEN)

    def __init__(self, repo):
        super().__init__(repo)
        self.pulls, self.runs, self.statuses, self.artifacts = {}, [], [], {}
        self.roles = {"author": "write", "reviewer": "write", "triager": "read", "helper[bot]": "write"}
        self.addresses = {}  # the account behind a commit's address
        self.events = []  # raised, and not yet taken by a runner
        self.grants = None  # the running job's permissions; None allows everything

    # What people do.

    def open(self, user=AUTHOR, **details):
        pull = Pull(len(self.pulls) + 1, user, self.repo.git("rev-parse", "HEAD"), **details)
        self.pulls[pull.number] = pull
        self.repo.git("update-ref", f"refs/pull/{pull.number}/head", pull.head)
        self._raise(pull, "opened")
        return pull

    def push(self, pull, force=False):
        before, pull.head = pull.head, self.repo.git("rev-parse", "HEAD")
        self.repo.git("update-ref", f"refs/pull/{pull.number}/head", pull.head)
        if force:
            self._record(pull, "head_ref_force_pushed", pull.user)
            for review in pull.reviews:  # as GitHub has been seen to do
                review["commit_id"] = pull.head
        self._raise(pull, "synchronize", before=before, after=pull.head)

    def retarget(self, pull, base):
        changes = {"base": {"ref": {"from": pull.base}, "sha": {"from": "0" * 40}}}
        pull.base = base
        self._record(pull, "base_ref_changed", pull.user)
        self._raise(pull, "edited", changes=changes)

    def retitle(self, pull):
        self._raise(pull, "edited", changes={"title": {"from": "Old"}})

    def review(self, pull, user=REVIEWER, state="APPROVED", quietly=False):
        review = {"id": self.next_id(), "user": user, "state": state, "commit_id": pull.head}
        pull.reviews.append(review | ({} if state == "PENDING" else {"submitted_at": self.now()}))
        if not quietly:
            self._raise(pull, "submitted", user, review={"user": user, "state": state.lower()})

    def dismiss(self, pull):
        pull.reviews[-1]["state"] = "DISMISSED"
        self._raise(pull, "dismissed", review={"state": "dismissed"})

    def label(self, pull, user=REVIEWER, name="audit-approved", action="labeled"):
        self._record(pull, action, user, label={"name": name})
        self._raise(pull, action, user, label={"name": name})

    def enqueue(self, pull, after="main"):
        """Squash the pull request onto `after`, as a queue does. Gives the queue's commit."""
        git, base = self.repo.git, self.repo.git("rev-parse", after)
        commit = git("commit-tree", "-p", base, "-m", "Squashed", git("merge-tree", "--write-tree", base, pull.head))
        branch = f"gh-readonly-queue/{pull.base}/pr-{pull.number}-{base}"
        git("update-ref", f"refs/heads/{branch}", commit)
        group = {
            "head_sha": commit,
            "head_ref": f"refs/heads/{branch}",
            "base_sha": base,
            "base_ref": "refs/heads/main",
        }
        payload = self.payload("WebhookMergeGroupChecksRequested", merge_group=group)
        run = {"head_sha": commit, "head_branch": branch, "head_repository": {"id": HOME}}
        self.events.append(Event("merge_group", payload, f"refs/heads/{branch}", commit, pull.base, run))
        return commit

    def status(self, commit, context="provenance (main)"):
        states = [each["state"] for sha, each in self.statuses if (sha, each["context"]) == (commit, context)]
        return states[-1] if states else None

    def start_run(self, event, path):
        run = {"id": self.next_id(), "event": event.name, "path": path, "created_at": self.now(), **event.run}
        self.runs.append(run | {"status": "in_progress", "conclusion": None})
        return self.runs[-1]

    def payload(self, model, **given):
        return github_description.event(model, {"repository": {"id": HOME, "default_branch": "main"}, **given})

    def variables(self, event, folder):
        """What GitHub sets for every job."""
        (folder / "event.json").write_text(json.dumps(event.payload))
        return {
            "GITHUB_API_URL": self.url + self.api_root,
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_REPOSITORY": PROJECT,
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_BASE_REF": event.branch if event.name in ("pull_request", "pull_request_target") else "",
            "GITHUB_REF": event.ref,
            "GITHUB_SHA": event.sha,
            "GITHUB_RUN_ID": "7",
            "no_proxy": "127.0.0.1",
        }

    def _record(self, pull, event, actor, **more):
        pull.timeline.append({"event": event, "actor": actor, "created_at": self.now(), **more})

    def _raise(self, pull, action, sender=AUTHOR, **more):
        name = "pull_request_review" if "review" in more else "pull_request"
        model = "Webhook" + f"{name}_{action}".title().replace("_", "")
        payload = self.payload(model, action=action, sender=sender, pull_request=pull.details(), **more)
        run = {"head_sha": pull.head, "head_branch": pull.branch, "head_repository": {"id": pull.repository}}
        self.events.append(Event(name, payload, f"refs/pull/{pull.number}/merge", "f" * 40, pull.base, run))

    # The API.

    def answer(self, request):
        if request.path.startswith("/storage/"):
            return Reply(200, self.artifacts[int(request.path.removeprefix("/storage/"))]["zip"])
        if request.token not in (WRITE_TOKEN, READ_TOKEN):
            return Reply(401, {"message": "Bad credentials"})
        for method, template, operation, handler in ROUTES:
            values = match_path(template, request.path)
            if method != request.method or values is None:
                continue
            model = github_description.reply_model(operation, request, values)
            if not self._is_granted(request):
                return Reply(403, {"message": "Resource not accessible by integration"})
            reply = handler(
                self, request, **{key: value for key, value in values.items() if key not in ("owner", "repo")}
            )
            if reply.status < 300:
                reply.content = github_description.described(model, reply.content)
            return reply
        raise LookupError("The stand-in has no such route.")

    def _is_granted(self, request):
        if request.method != "GET" and request.token != WRITE_TOKEN:
            return False
        scopes = {"pulls": "pull-requests", "issues": "pull-requests", "actions": "actions", "statuses": "statuses"}
        scope = scopes.get(request.path.removeprefix(f"/repos/{PROJECT}/").partition("/")[0])
        enough = ("read", "write") if request.method == "GET" else ("write",)
        return self.grants is None or scope is None or self.grants.get(scope) in enough

    def _listing(self, request, items, key=None):
        page, headers = self.page(request, items)
        return Reply(200, {"total_count": len(items), key: page} if key else page, headers)

    @route("GET", "/user", "users.get_authenticated")
    def _user(self, request):
        return Reply(403, {"message": "Resource not accessible by integration"})

    @route("GET", "~/pulls", "pulls.list")
    def _pulls(self, request):
        return self._listing(request, [it.details() for it in self.pulls.values() if it.base == request.query["base"]])

    @route("GET", "~/pulls/{pull_number}", "pulls.get")
    def _pull(self, request, pull_number):
        return Reply(200, self.pulls[pull_number].details())

    @route("GET", "~/pulls/{pull_number}/reviews", "pulls.list_reviews")
    def _reviews(self, request, pull_number):
        return self._listing(request, self.pulls[pull_number].reviews)

    @route("GET", "~/pulls/{pull_number}/commits", "pulls.list_commits")
    def _commits(self, request, pull_number):
        addresses = self.repo.git("log", "--format=%ae", f"main..{self.pulls[pull_number].head}").split()
        commits = [{"commit": {"author": {"email": each}}, "author": self.addresses.get(each)} for each in addresses]
        return self._listing(request, commits)

    @route("GET", "~/collaborators/{username}/permission", "repos.get_collaborator_permission_level")
    def _permission(self, request, username):
        return Reply(200, {"permission": self.roles[username]}) if username in self.roles else Reply(404)

    @route("GET", "~/issues/{issue_number}/timeline", "issues.list_events_for_timeline")
    def _timeline(self, request, issue_number):
        pull = self.pulls[issue_number]
        commit = {"event": "committed", "sha": pull.head, "author": {"name": "Dev", "email": "dev@example.com"}}
        return self._listing(request, [commit, *pull.timeline])

    @route("DELETE", "~/issues/{issue_number}/labels/{name}", "issues.remove_label")
    def _remove_label(self, request, issue_number, name):
        self._record(self.pulls[issue_number], "unlabeled", ACTIONS, label={"name": name})
        return Reply(200, [])

    @route("GET", "~/issues/{issue_number}/comments", "issues.list_comments")
    def _comments(self, request, issue_number):
        return self._listing(request, self.pulls[issue_number].comments)

    @route("POST", "~/issues/{issue_number}/comments", "issues.create_comment")
    def _add_comment(self, request, issue_number):
        assert len(request.body["body"]) <= 65_536
        self.pulls[issue_number].comments.append({"id": self.next_id(), "user": ACTIONS, **request.body})
        return Reply(201, self.pulls[issue_number].comments[-1])

    @route("PATCH", "~/issues/comments/{comment_id}", "issues.update_comment")
    def _edit_comment(self, request, comment_id):
        [comment] = [each for pull in self.pulls.values() for each in pull.comments if each["id"] == comment_id]
        comment.update(request.body)
        return Reply(200, comment)

    @route("POST", "~/statuses/{sha}", "repos.create_commit_status")
    def _add_status(self, request, sha):
        assert len(request.body["description"]) <= 140
        self.statuses.append((sha, request.body))
        return Reply(201, request.body)

    @route("GET", "~/actions/runs", "actions.list_workflow_runs_for_repo")
    @route("GET", "~/actions/workflows/{workflow_id}/runs", "actions.list_workflow_runs")
    def _runs(self, request, workflow_id=""):
        runs = [run for run in self.runs if run["head_sha"] == request.query["head_sha"]]
        return self._listing(request, [run for run in runs[::-1] if run["path"].endswith(workflow_id)], "workflow_runs")

    @route("GET", "~/actions/runs/{run_id}/artifacts", "actions.list_workflow_run_artifacts")
    def _artifacts(self, request, run_id):
        kept = [
            {"id": key, "name": it["name"], "expired": False}
            for key, it in self.artifacts.items()
            if it["run"] == run_id
        ]
        return self._listing(request, kept, "artifacts")

    @route("GET", "~/actions/artifacts/{artifact_id}/{archive_format}", "actions.download_artifact")
    def _download(self, request, artifact_id, archive_format):
        return Reply(302, headers={"Location": f"{self.url}/storage/{artifact_id}"})
