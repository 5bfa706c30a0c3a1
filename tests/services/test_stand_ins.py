"""The stand-ins are only evidence while something holds them to the services' descriptions."""

import os
from pathlib import Path

import pytest
import yaml
from stand_ins import github_description, gitlab_description
from stand_ins.github import REVIEWER
from stand_ins.server import Request

GITLAB_OPENAPI = os.environ.get("GITLAB_OPENAPI")
REVIEWS = "/repos/team/shop/pulls/1/reviews"
PULL = {"owner": "team", "repo": "shop", "pull_number": 1}


@pytest.mark.parametrize(
    "review", [{"sha": "a"}, {"id": "1"}, {"submitted_at": "today"}, {"user": REVIEWER | {"bot": True}}]
)
def test_a_reply_that_github_does_not_describe_is_refused(review):
    model = github_description.reply_model("pulls.list_reviews", Request("GET", REVIEWS, {}, None, None), PULL)
    assert github_description.described(model, [{"user": REVIEWER}])
    with pytest.raises(ValueError):
        github_description.described(model, [review])


@pytest.mark.parametrize(("path", "query"), [(f"{REVIEWS}s", {}), (REVIEWS, {"sort": "asc"})])
def test_a_request_that_github_does_not_describe_is_refused(path, query):
    with pytest.raises(AssertionError):
        github_description.reply_model("pulls.list_reviews", Request("GET", path, query, None, None), PULL)


@pytest.mark.parametrize("approval", [{"sha": "a"}, {"approved_at": 1}, {"user": {"bot": True}}])
def test_a_reply_that_gitlab_does_not_describe_is_refused(approval):
    with pytest.raises((AssertionError, KeyError)):
        gitlab_description.check({"approved_by": [approval]}, "MergeRequestApprovals")


def test_a_request_that_gitlab_does_not_describe_is_refused():
    with pytest.raises(AssertionError):
        gitlab_description.check_request(Request("GET", "/user", {"page": "2"}, None, None), "GET /user", "User")


@pytest.mark.skipif(not GITLAB_OPENAPI, reason="needs GitLab's openapi_v2.yaml in GITLAB_OPENAPI")
def test_the_notes_on_gitlabs_description_are_true():
    def described_as(shape):
        if isinstance(shape, list):
            return described_as(*shape)
        if isinstance(shape, str):
            return f"#/definitions/API_Entities_{shape}"
        return "integer" if shape is int else "string"

    def kind(schema):
        schema = schema.get("items", schema)
        return schema.get("$ref") or schema["type"]

    published = yaml.load(Path(GITLAB_OPENAPI).read_bytes(), yaml.CSafeLoader)
    for entity, fields in gitlab_description.ENTITIES.items():
        properties = published["definitions"][f"API_Entities_{entity}"]["properties"]
        assert {name: kind(properties[name]) for name in fields} == {
            name: described_as(it) for name, it in fields.items()
        }
    unpaged = []
    for route, shape in gitlab_description.REPLIES.items():
        method, path = route.replace("{artifact_path}", "*artifact_path").split()
        operation = published["paths"][f"/api/v4{path}"][method.lower()]
        assert shape is bytes or kind(operation["responses"]["200"]["schema"]) == described_as(shape)
        parameters = {each["name"] for each in operation["parameters"]}
        if isinstance(shape, list) and not parameters >= gitlab_description.PAGING:
            unpaged.append(path.rpartition("/")[2])
    assert unpaged == ["pipelines"], "the description leaves out that this listing has pages"
