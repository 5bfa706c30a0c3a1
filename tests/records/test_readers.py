import json
import re
from datetime import date

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from auditor.git.repository import Repository
from auditor.records.freezes.freezes import FreezeEntry, read_freezes
from auditor.records.ledgers.ledger import Ledger, read_ledger
from auditor.records.paths import matches
from auditor.records.policy import PolicyKeys, load_policy, policy_from
from auditor.records.reading import MAX_BYTES
from auditor.records.schemas import SHAPES, schema_of

MINIMAL = {"property_id": "cap", "statement": "Holds.", "author_process": "desk", "source_sha_before_patch": "5d1e0c7a"}
FULL = MINIMAL | {
    "author_kind": "human",
    "fixture_set": "fixtures/draws",
    "fixture_sha256": "ab" * 32,
    "touches_production_paths": ["src/shop/cap.py"],
    "born_in_patch_pr": False,
    "flake_policy": {"first_seen_sha": None, "freeze_until": None, "allow_freeze": False},
    "status": "reviewed",
    "tests": ["tests/test_cap.py::test_cap"],
    "check": "tests/cap.py::check",
    "generate": "tests/cap.py::generate",
    "cases": [{"id": "masked", "expect": "reject", "payload": None, "origin": "5d1e0c7a"}],
    "campaign": {"seed": 7, "budget": 300, "power_floor": 0.05},
}
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["a/b.py::c", "abcd"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "expect", "seed", "freeze_until", "x]", "setup"]), inner, max_size=3)
    ),
    max_leaves=6,
)


def read(members):
    return read_ledger("ledgers/cap.json", json.dumps(members).encode())


def policy_in(repo, files):
    return load_policy(Repository.open(repo.path).tree(repo.commit(files)))


@pytest.mark.parametrize("members", [MINIMAL, FULL, FULL | {"ticket": "A-1", "$schema": "x", "notes": "n"}])
def test_a_sound_ledger_loads_and_fits_the_schema(members):
    assert read(members).problems == ()
    jsonschema.validate(members, schema_of("ledger"))


@pytest.mark.parametrize(
    "spelling",
    [
        {"fixture_sha256": "sha256:" + "AB" * 32},
        {"fixture_set": "./fixtures/draws/"},
        {"source_sha_before_patch": "5D1E0C7A"},
        {"tests": ["./tests/test_cap.py::test_cap[a::b]"]},
        {"reset": None},
    ],
)
def test_other_spellings_mean_the_same(spelling):
    assert read(FULL | spelling).content == read(FULL).content


def test_a_byte_order_mark_and_crlf_change_nothing():
    data = json.dumps(FULL, indent=4, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig")
    assert read_ledger("ledgers/cap.json", data).content == read(FULL).content


@pytest.mark.parametrize(
    ("change", "field", "says"),
    [
        ({"statement": None}, "statement", "missing"),
        ({"author_process": " "}, "author_process", "some text"),
        ({"source_sha_before_patch": "HEAD"}, "source_sha_before_patch", "commit id in hex"),
        ({"fixture_sha256": "abc"}, "fixture_sha256", "64 hex digits"),
        ({"born_in_patch_pr": "false"}, "born_in_patch_pr", "expected `bool`"),
        ({"status": "Unreviewed"}, "status", "one of: reviewed, unreviewed"),
        ({"tests": "tests/test_cap.py"}, "tests", "expected `array`"),
        ({"tests": ["tests\\test_cap.py"]}, "tests", "forward slashes"),
        ({"fixture_set": "../data"}, "fixture_set", "not a path inside"),
        ({"fixture_sha256": None}, "fixture_sha256", "auditor ledger seal cap"),
        ({"check": None}, "check", "need a check"),
        ({"no_witness": "statistical"}, "no_witness", "has a witness"),
        ({"cases": FULL["cases"] * 2}, "cases", "2 cases have the id"),
        ({"cases": [{"id": "a", "expect": "deny", "payload": 1}]}, "cases[0].expect", "admit, fixed, reject"),
        ({"campaign": {"budget": 0}}, "campaign.budget", ">= 1"),
        ({"campaign": {"buget": 5}}, "campaign.buget", "Did you mean budget?"),
        ({"flake_policy": {"freeze_until": "01/02/2030"}}, "flake_policy.freeze_until", "a UTC date"),
        ({"No_Witness": "x"}, "No_Witness", "Did you mean no_witness?"),
    ],
)
def test_a_bad_field_is_named(change, field, says):
    (problem,) = read(FULL | change).problems
    assert problem.field == field
    assert says in f"{problem.message} {problem.remedy}"


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"a": NaN}', "not valid JSON"),
        (b'{"a": "\\ud800"}', "not valid JSON"),
        (b'{"a": ' + b"9" * 5000 + b"}", "not valid JSON"),
        (json.dumps(FULL).encode("utf-16"), "not UTF-8"),
        (b'{"a": ' + b"[" * 100 + b"]" * 100 + b"}", "levels deep"),
        (b"[" * 100_000, "levels deep"),
        (b" " * (MAX_BYTES + 1), "larger than 4 MiB"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_has_one_problem(data, says):
    (problem,) = read_ledger("ledgers/cap.json", data).problems
    assert says in problem.message


def test_a_repeated_key_is_a_problem_at_any_depth():
    data = json.dumps(FULL).replace('"seed": 7', '"seed": 7, "seed": 8').encode()
    assert [problem.field for problem in read_ledger("ledgers/cap.json", data).problems] == ["seed"]


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(Ledger.__struct_fields__), JSON, max_size=3))
def test_a_ledger_that_the_schema_refuses_is_never_called_sound(change):
    members = FULL | {field: value for field, value in change.items() if value is not None}
    assert read(members).problems or jsonschema.Draft202012Validator(schema_of("ledger")).is_valid(members)


@settings(max_examples=150)
@given(st.integers(0, 700), st.integers(0, 9), st.binary(max_size=4))
def test_damaged_bytes_load_or_name_a_problem(start, length, noise):
    whole = json.dumps(FULL).encode()
    data = whole[:start] + noise + whole[start + length :]
    assert read_ledger("ledgers/cap.json", data).problems or isinstance(json.loads(data), dict)
    found = read_freezes(data)
    assert found.problems or any(freeze.problems for freeze in found.freezes)


@given(st.dictionaries(st.sampled_from(FreezeEntry.__struct_fields__), JSON, max_size=3))
def test_any_freeze_entry_loads_with_a_state(entry):
    found = read_freezes(json.dumps({"t.py::a": entry}).encode())
    assert found.problems or found.freezes[0].state(date(2030, 1, 1)) in ("incomplete", "released")


@given(st.dictionaries(st.sampled_from(PolicyKeys.__struct_fields__), JSON.filter(lambda v: v is not None), max_size=3))
def test_any_policy_table_loads_or_names_its_key(table):
    policy = policy_from(table, "auditor.toml")
    assert all(problem.field.startswith(tuple(table)) for problem in policy.problems)
    assert policy.require_for("a.py") == "guarded"


@pytest.mark.parametrize("name", SHAPES)
def test_the_published_schema_is_current(repo, name):
    published = (ROOT / f"docs/schemas/{name}.v1.json").read_text()
    assert repo.run("ledger", "schema", name).stdout == published, f"Run `auditor ledger schema {name}` into it."
    jsonschema.Draft202012Validator.check_schema(json.loads(published))


def test_the_docs_name_every_field():
    pages = (ROOT / "docs/records.md").read_text() + (ROOT / "docs/flakes.md").read_text()
    fields = {*Ledger.__struct_fields__, *PolicyKeys.__struct_fields__, *FreezeEntry.__struct_fields__}
    assert fields <= set(re.findall(r"`(\w+)", pages))


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *[
            (fits, True)
            for fits in ("src/shop/a.py", "src", "./src/shop/", "src/*", "src/**/shop/*.py", "**/shop", ".")
        ],
        *[(other, False) for other in ("src/sho", "shop", "*.txt", "src/shop/a.py/b")],
    ],
)
def test_patterns(pattern, expected):
    assert matches(pattern, "src/shop/a.py") is expected


def test_the_documented_policy_loads(repo):
    policy = policy_in(
        repo, {"auditor.toml": re.search(r"```toml\n(.*?)```", (ROOT / "docs/records.md").read_text(), re.DOTALL)[1]}
    )
    assert policy.problems == ()
    assert [policy.require_for(f"src/shop/{part}/a.py") for part in ("billing", "labs", "x")] == [
        "proven",
        "nothing",
        "guarded",
    ]
    assert policy.excludes("src/api_pb2.py")


def test_auditor_toml_wins_and_adds_to_the_scratch_roots(repo):
    files = {"auditor.toml": 'scratch_roots = ["tmp"]', "pyproject.toml": '[tool.auditor]\nrequire = "nothing"'}
    policy = policy_in(repo, files)
    assert (policy.require, policy.scratch_roots) == ("guarded", ("patch_scratch", "_agent_tmp", "tmp"))


def test_a_broken_pyproject_is_a_broken_policy_only_if_it_holds_one(repo):
    assert policy_in(repo, {"pyproject.toml": "[project\nname = 'auditor'"}).problems == ()
    assert "not valid TOML" in policy_in(repo, {"pyproject.toml": "[tool.auditor]\nrequire ="}).problems[0].message


def test_a_misspelt_policy_key_gets_a_suggestion(repo):
    (problem,) = policy_in(repo, {"auditor.toml": 'requier = "proven"'}).problems
    assert (problem.field, problem.remedy) == ("requier", "Did you mean require?")
