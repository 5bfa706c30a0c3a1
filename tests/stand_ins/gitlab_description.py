"""What GitLab's OpenAPI description says of the few endpoints and fields that the stand-in uses.

These are facts noted from doc/api/openapi/openapi_v2.yaml in GitLab's repository, whose docs are under CC BY-SA 4.0.
No package ships that file, so only a run with its path in GITLAB_OPENAPI compares these notes with it.

The file is generated, and calls a field a string when nobody has declared its type. It also leaves out that a reply or
a field is a list. `Untyped` and lists mark those places here, with the type that GitLab really sends.
"""

from dataclasses import dataclass


@dataclass
class Untyped:
    real: object


ACCOUNT = {"id": int, "username": str}
ENTITIES = {
    "UserBasic": ACCOUNT,
    "User": ACCOUNT | {"bot": Untyped(bool), "public_email": str},
    "Member": ACCOUNT | {"access_level": Untyped(int), "state": str},
    "MergeRequest": {
        "iid": int,
        "sha": Untyped(str),
        "target_branch": str,
        "author": "UserBasic",
        "assignees": ["UserBasic"],
    },
    "MergeRequestDiff": {"id": Untyped(int), "head_commit_sha": str, "created_at": str},
    "MergeRequestApprovals": {"approved_by": ["Approvals"]},
    "Approvals": {"user": "UserBasic", "approved_at": str},
    "Note": {"id": Untyped(int), "body": str, "author": "UserBasic"},
    "Ci_PipelineBasic": {"id": int, "project_id": int, "sha": str, "created_at": str},
    "Ci_Job": {"id": int, "name": str, "status": str, "user": "User"},
}

_REQUEST = "/projects/{id}/merge_requests/{merge_request_iid}"
REPLIES = {
    f"GET {_REQUEST}": "MergeRequest",
    f"GET {_REQUEST}/approvals": "MergeRequestApprovals",
    f"GET {_REQUEST}/versions": ["MergeRequestDiff"],
    f"GET {_REQUEST}/pipelines": ["Ci_PipelineBasic"],
    "GET /projects/{id}/members/all/{user_id}": "Member",
    "GET /projects/{id}/pipelines/{pipeline_id}/jobs": ["Ci_Job"],
    "GET /projects/{id}/jobs/{job_id}/artifacts/{artifact_path}": bytes,
}
# That file has these entities but not these paths, which are in doc/api/notes.md and doc/api/users.md.
DOCUMENTED_REPLIES = {
    f"GET {_REQUEST}/notes": ["Note"],
    f"POST {_REQUEST}/notes": "Note",
    f"PUT {_REQUEST}/notes/{{note_id}}": "Note",
    "GET /user": "User",
    "GET /users/{id}": "User",
}
PAGING = {"page", "per_page"}
# What a request may hold besides its path and a listing's paging, from doc/api/notes.md.
PARAMETERS = {
    f"GET {_REQUEST}/notes": {"sort"},
    f"POST {_REQUEST}/notes": {"body"},
    f"PUT {_REQUEST}/notes/{{note_id}}": {"body"},
}


def check_request(request, route, shape):
    allowed = PARAMETERS.get(route, set()) | (PAGING if isinstance(shape, list) else set())
    assert {*request.query, *(request.body or ())} <= allowed, f"{route} has no such parameter"


def check(value, shape):
    if isinstance(shape, Untyped):
        check(value, shape.real)
    elif isinstance(shape, list):
        assert isinstance(value, list)
        for item in value:
            check(item, *shape)
    elif isinstance(shape, str):
        for name, member in value.items():
            if member is not None:
                check(member, ENTITIES[shape][name])
    else:
        assert type(value) is shape, f"{value!r} is not {shape}"
