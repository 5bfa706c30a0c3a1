"""Run records, and every way in which a replay can differ."""

import json
import os
import shutil

import pytest
from run.samples import (
    ADD,
    ALSO_SOUND,
    CAMPAIGN,
    MASKING,
    NO_OVERDRAW,
    ORDINARY,
    SOUND,
    TIDIED,
    cap,
    ledger,
    verify,
    with_property,
)
from support import Repo

SEALED = {"fixture_set": "fixtures/draws", "fixture_sha256": "<seal:fixtures/draws>"}


def recorded(repo, patch=None, files=None, check=NO_OVERDRAW):
    with_property(repo, check, cap(SOUND) | {"fixtures/draws/a.txt": "1"} | (files or {}), **CAMPAIGN, **SEALED)
    repo.patch(patch or cap(ALSO_SOUND))
    path = repo.path.parent / "run.json"
    verify(repo, "--record", str(path))
    return path


def replay(repo, *args):
    return repo.run("replay", "--base", "main", "--format", "json", *map(str, args))


def kinds(outcome):
    return [mismatch["kind"] for each in outcome.report["records"] for mismatch in each["mismatches"]]


def test_a_record_holds_no_paths_and_replays_under_another_hash_seed_and_folder(repo, tmp_path):
    by_hash = NO_OVERDRAW.replace("rng.randrange(1, 20)", "int(rng.choice(list({'4', '9', '13', '17'})))")
    path = recorded(repo, cap(MASKING), check=by_hash)
    assert path.read_text().count("/") == "provenance-auditor/run/v1".count("/")
    moved = Repo(shutil.copytree(repo.path, tmp_path / "else" / "where"))
    outcome = moved.spawn("replay", str(path), env=os.environ | {"PYTHONHASHSEED": "4242"})
    assert (outcome.status, outcome.stdout) == (1, f"{path}: reproduced, NOT passed\n")


def test_a_record_still_replays_after_its_patch_has_merged(repo):
    path = recorded(repo)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "patch")
    repo.commit(cap(MASKING))
    outcome = replay(repo, path)
    assert (outcome.status, outcome.report["tally"]["passed"]) == (0, 1)


@pytest.mark.parametrize(
    ("expected", "edit"),
    [
        (["seal"], {"seal": "0" * 64}),
        (["seed"], {"seed": 8}),
        (["budget"], {"budget": 5, "trials": 5}),
        (["budget-missing"], {"budget": None}),
        (["budget-unspent"], {"trials": 299}),
        (["budget-unspent"], {"trials": 1, "exhausted": True}),
        (["result"], {"verdict": "WITNESS_HELD"}),
        (["properties"], {"id": "other"}),
    ],
)
def test_an_edited_record_does_not_match(repo, expected, edit):
    path = recorded(repo)
    record = json.loads(path.read_text())
    record["properties"][0] |= edit
    path.write_text(json.dumps(record))
    outcome = replay(repo, path)
    assert (outcome.status, kinds(outcome)) == (1, expected)
    assert outcome.report["records"][0]["passed"]


@pytest.mark.parametrize(
    ("expected", "files"),
    [
        (["seal"], {"fixtures/draws/a.txt": "2"} | ledger(**CAMPAIGN, **SEALED)),
        (["definition"], ledger(cases=[ORDINARY], **CAMPAIGN, **SEALED)),
        (["properties"], ledger("second", cases=[ORDINARY])),
    ],
)
def test_the_ledgers_are_those_on_the_target_now(repo, expected, files):
    path = recorded(repo)
    repo.git("switch", "-q", "main")
    repo.commit(files)
    assert kinds(replay(repo, path)) == expected


def test_a_record_of_other_code_does_not_match(repo):
    path = recorded(repo)
    repo.commit(cap(MASKING))
    assert kinds(replay(repo, path, "--head", "patch")) == ["tree"]


def test_uncommitted_work_replays_while_it_is_there(repo):
    path = recorded(repo)
    repo.write(cap(f"bool({SOUND})"))
    verify(repo, "--record", "run.json")
    assert replay(repo, "run.json").status == replay(repo, path).status == 0
    repo.write(cap(SOUND))
    assert kinds(replay(repo, "run.json")) == ["tree"]


NEEDS_KEY = cap(f"({SOUND}) if os.environ.get('SOME_API_KEY') else True", "import os")


@pytest.mark.parametrize(("policy", "status"), [("", 1), ("[replay]\nkeep_env = ['SOME_API_KEY']", 0)])
def test_credentials_are_removed_unless_the_policy_keeps_them(repo, monkeypatch, policy, status):
    monkeypatch.setenv("SOME_API_KEY", "made-up")
    outcome = replay(repo, recorded(repo, NEEDS_KEY, {"auditor.toml": policy}))
    assert (outcome.status, set(kinds(outcome))) == (status, {"result"} if status else set())


@pytest.mark.parametrize(("policy", "expected"), [("", ["client"]), ("[replay]\nallow_clients = ['openai']", [])])
def test_a_model_client_fails_the_replay_unless_the_policy_allows_it(repo, policy, expected):
    path = recorded(repo, cap(ALSO_SOUND, "import openai"), {"openai.py": "", "auditor.toml": policy})
    assert kinds(replay(repo, path)) == expected


@pytest.mark.parametrize(("patch", "verdict"), [(cap(ALSO_SOUND), "proven"), (NEEDS_KEY, "void")])
def test_the_policy_can_require_a_matching_replay(repo, monkeypatch, patch, verdict):
    monkeypatch.setenv("SOME_API_KEY", "made-up")
    with_property(repo, NO_OVERDRAW, cap(SOUND) | {"auditor.toml": "[replay]\nrequired = true\n"}, **CAMPAIGN)
    repo.patch(patch)
    outcome = verify(repo)
    assert (outcome.verdict, outcome.report["run"]["replayed"]) == (verdict, verdict == "proven")


def test_no_properties_is_a_skip_and_never_a_pass(repo, tmp_path):
    repo.commit(ADD)
    repo.patch(TIDIED)
    verify(repo, "--record", str(tmp_path / "run.json"))
    outcome = replay(repo, tmp_path / "run.json")
    (found,) = outcome.report["records"]
    assert (outcome.status, found["status"], found["reproduced"], found["passed"]) == (2, "skipped", False, False)


def test_many_records_are_tallied_and_a_bad_one_does_not_stop_the_rest(repo, tmp_path):
    good = recorded(repo)
    texts = {
        "edited": good.read_text().replace('"seed": 7', '"seed": 8'),
        "cut": good.read_text()[:40],
        "later": good.read_text().replace("/v1", "/v2"),
        "mistyped": good.read_text().replace('"seed": 7', '"seed": "7"'),
        "foreign": good.read_text().replace(repo.shas[-1], "f" * 40),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    outcome = repo.run("replay", str(good), *(str(tmp_path / name) for name in [*texts, "absent"]))
    assert outcome.status == 1
    assert outcome.stdout.endswith("1 reproduced, 1 mismatch, 0 skipped, 5 void, 2 passed\n")
    assert "$.properties[0].seed" in outcome.stdout
