"""Ledgers and seals under `auditor check`. Each rule's own examples cover its plainest forms."""

import json

import pytest

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import AMOUNTS, LEDGER, PROPERTY, TEST_PROPERTY, ledger, sealed_ledger

SMALL = f"{TEST_PROPERTY}::test_fee_is_small"
FEE = f"{TEST_BOOK}::test_fee"
DOCS = {"README.md": "# shop\n"}
SEALED = {**PROPERTY, AMOUNTS: "250\n", **sealed_ledger()}
CHECK = "from shop.book import fee\n\nLIMIT = 5\n\n\ndef check(amount):\n    return fee(amount) <= LIMIT\n"


def audit(repo, on_main, in_patch, *arguments):
    repo.commit(on_main)
    repo.patch(in_patch)
    return repo.check(*arguments)


def said(outcome, rule):
    return [(finding["severity"], finding["field"]) for finding in outcome.findings(rule)]


def standing(outcome, test):
    return outcome.tests[test]["bucket"], outcome.tests[test]["votes"]


def move_main_on(repo, files):
    repo.git("switch", "-q", "main")
    repo.commit(files)
    repo.git("switch", "-q", "patch")


@pytest.mark.parametrize(
    "on_main",
    [
        ledger(tests=[TEST_PROPERTY], source_sha_before_patch="<short:0>"),
        {**ledger(tests=[]), TEST_PROPERTY: PROPERTY[TEST_PROPERTY] + 'LEDGER = ROOT / "ledgers" / "inv-fee.json"\n'},
        {**ledger(tests=[]), TEST_PROPERTY: "# See ledgers/inv-fee.json.\n" + PROPERTY[TEST_PROPERTY]},
    ],
)
def test_a_ledger_covers_a_file_or_a_module_that_names_it(shop, on_main):
    outcome = audit(shop, {**PROPERTY, **on_main}, REFACTOR)
    assert (outcome.verdict, standing(outcome, SMALL), standing(outcome, FEE)) == ("proven", ("A", True), ("B", True))


@pytest.mark.parametrize("mention", ["fixtures/inv-fee.json", "old-inv-fee.json", "inv-fee.jsonl"])
def test_naming_another_file_is_not_naming_the_ledger(shop, mention):
    outcome = audit(shop, {**ledger(tests=[]), TEST_BOOK: f"# {mention}\n{SAMPLE[TEST_BOOK]}"}, REFACTOR)
    assert outcome.verdict == "guarded"


def test_the_patch_cannot_promote_an_old_test_by_naming_a_ledger(shop):
    outcome = audit(shop, ledger(tests=[]), {**REFACTOR, TEST_BOOK: f"# {LEDGER}\n{SAMPLE[TEST_BOOK]}"})
    assert (outcome.verdict, standing(outcome, FEE)) == ("guarded", ("B", True))


def test_a_candidate_takes_no_vote_from_an_older_test(shop):
    candidate = ledger(tests=[FEE], born_in_patch_pr=True)
    outcome = audit(shop, {}, candidate)
    assert (outcome.status, standing(outcome, FEE)) == (0, ("B", True))
    move_main_on(shop, candidate)
    outcome = shop.check()
    assert (standing(outcome, FEE), said(outcome, "unreviewed-property")) == (
        ("B", True),
        [("note", "born_in_patch_pr")],
    )


def test_a_renamed_property_still_proves_and_its_ledger_is_flagged(shop):
    renamed = {TEST_PROPERTY: PROPERTY[TEST_PROPERTY].replace("is_small", "is_bounded")}
    outcome = audit(shop, {**PROPERTY, **ledger()}, {**REFACTOR, **renamed})
    assert (outcome.verdict, said(outcome, "ledger-invalid")) == ("proven", [("note", "tests")])


def test_a_ledgers_layout_is_no_edit(shop):
    flat = {LEDGER: json.dumps(json.loads(ledger()[LEDGER]), sort_keys=True)}
    assert audit(shop, {**PROPERTY, **ledger()}, {**REFACTOR, **flat}).verdict == "proven"


@pytest.mark.parametrize(
    ("written", "field"),
    [
        (ledger(source_sha_before_patch="<sha:2>"), "source_sha_before_patch"),
        (ledger(source_sha_before_patch="0" * 40), "source_sha_before_patch"),
        (ledger(source_sha_before_patch="cafe1234"), "source_sha_before_patch"),
        (ledger(tests=[f"{TEST_PROPERTY}::test_fee"]), "tests"),
        (ledger(tests=[BOOK]), "tests"),
        (ledger(check=f"{TEST_PROPERTY}::check"), "check"),
        (ledger(property_id="TAKEN"), "property_id"),
        (ledger(fixture_set="src", fixture_sha256="0" * 64), "fixture_sha256"),
        (ledger(fixture_set="nowhere", fixture_sha256="0" * 64), "fixture_set"),
        ({LEDGER: ledger(status="unreviewed")[LEDGER].replace("{", '{"status": "reviewed",', 1)}, "status"),
    ],
)
def test_a_false_claim_that_the_patch_wrote_is_an_error(shop, written, field):
    shop.commit({**PROPERTY, "ledgers/taken.json": ledger(property_id="taken")[LEDGER]})
    shop.git("branch", "cafe1234")
    shop.patch(DOCS)
    shop.commit(written)
    outcome = shop.check()
    assert (outcome.verdict, said(outcome, "ledger-invalid")) == ("blocked", [("error", field)])


@pytest.mark.parametrize(
    "broken",
    [
        ledger(tests=["tests/test_gone.py"]),
        ledger(statement=7),
        {LEDGER: ledger()[LEDGER].replace("touches_production_paths", "touches_production_path")},
        {LEDGER: "not JSON"},
        {"ledgers/copy.json": ledger()[LEDGER]},
        {AMOUNTS: "1\n"},
    ],
)
def test_a_record_broken_on_the_target_voids_only_what_it_guards(shop, broken):
    shop.commit({**SEALED, "src/shop/old.py": "def old():\n    return 1\n"})
    unrelated = audit(shop, broken, {"src/shop/old.py": None})
    assert unrelated.status == 0
    assert {finding["severity"] for finding in unrelated.findings()} == {"note"}
    shop.commit(REFACTOR)
    assert (shop.check().verdict, shop.check("--approve-all").status) == ("void", 2)


def test_a_broken_policy_voids_production_changes_and_can_be_repaired(shop):
    assert audit(shop, {"auditor.toml": 'require = "proved"'}, DOCS).status == 0
    shop.write(REFACTOR)
    assert "auditor.toml: require:" in shop.check().report["obstacles"][0]["problem"]
    shop.write({BOOK: SAMPLE[BOOK], "auditor.toml": 'require = "proven"'})
    assert shop.check("--approve-all").verdict == "approved"


def test_the_patchs_policy_is_not_obeyed(shop):
    untested = {BOOK: SAMPLE[BOOK] + "\n\ndef tax():\n    return 1\n"}
    outcome = audit(shop, {}, {**untested, "auditor.toml": 'require = "nothing"\nexclude = ["*"]'})
    assert (outcome.status, len(outcome.findings("untested-change")), len(outcome.findings("policy-edited"))) == (
        1,
        1,
        1,
    )


@pytest.mark.parametrize(
    ("in_patch", "severity", "verdict"),
    [
        ({**REFACTOR, "fixtures/amounts/more.txt": "1\n"}, "error", "blocked"),
        ({**REFACTOR, AMOUNTS: None}, "error", "blocked"),
        ({**REFACTOR, AMOUNTS: "1\n", **sealed_ledger()}, "error", "blocked"),
        ({AMOUNTS: "1\n"}, "error", "blocked"),
        ({AMOUNTS: "1\n", **sealed_ledger()}, "warning", "unproven"),
        ({AMOUNTS: None, LEDGER: None}, "warning", "unproven"),
    ],
)
def test_changing_a_sealed_set(shop, in_patch, severity, verdict):
    outcome = audit(shop, SEALED, in_patch)
    assert said(outcome, "fixture-drift") == [(severity, "fixture_sha256")]
    assert (outcome.verdict, standing(outcome, SMALL)) == (verdict, ("D", False))


def test_a_neighbour_or_a_mode_is_no_drift(shop):
    shop.commit(SEALED)
    (shop.path / AMOUNTS).chmod(0o755)
    shop.patch({**REFACTOR, "fixtures/amounts_v2/small.txt": "1\n"})
    assert shop.check().verdict == "proven"


@pytest.mark.parametrize(("repair", "verdict"), [({AMOUNTS: "250\n"}, "no-change"), (sealed_ledger(), "unproven")])
def test_a_stale_seal_can_be_repaired_either_way(shop, repair, verdict):
    shop.commit(SEALED)
    assert audit(shop, {AMOUNTS: "1\n"}, repair).verdict == verdict


@pytest.mark.parametrize(
    ("later", "verdict"),
    [
        ({AMOUNTS: "1\n", **sealed_ledger()}, "proven"),
        ({LEDGER: None}, "guarded"),
        (ledger(status="unreviewed"), "guarded"),
        (
            {
                "ledgers/new.json": ledger(property_id="new", tests=["tests/test_new.py"])[LEDGER],
                "tests/test_new.py": SAMPLE[TEST_BOOK],
            },
            "proven",
        ),
        ({AMOUNTS: "1\n"}, "void"),
    ],
)
def test_records_are_read_from_a_target_that_moved_on(shop, later, verdict):
    shop.commit(SEALED)
    shop.patch(REFACTOR)
    move_main_on(shop, later)
    outcome = shop.check()
    assert outcome.verdict == verdict
    assert {finding["severity"] for finding in outcome.findings()} <= {"note"}


def test_an_id_that_the_target_took_after_the_fork_is_taken(shop):
    shop.patch(ledger(tests=[FEE]))
    move_main_on(shop, {"ledgers/theirs.json": ledger(tests=[FEE])[LEDGER]})
    assert said(shop.check(), "ledger-invalid") == [("error", "property_id")]


def test_a_ledger_of_a_file_that_does_not_parse_is_not_called_invalid(shop):
    assert audit(shop, {}, {TEST_PROPERTY: "def broken(:", **ledger()}).verdict == "void"


def test_a_shallow_clone_is_void_only_where_the_ledger_matters(shop, tmp_path):
    shop.commit({**PROPERTY, **ledger()})
    clone = tmp_path / "shallow"
    shop.git("clone", "-q", "--depth=1", f"file://{shop.path}", str(clone))
    assert shop.check("--repo", str(clone)).status == 0
    (clone / BOOK).write_text(REFACTOR[BOOK])
    assert "fetch-depth: 0" in shop.check("--repo", str(clone)).report["obstacles"][0]["remedy"]


@pytest.mark.parametrize(
    ("edit", "rules"),
    [(CHECK.replace("5", "500"), ["ledger-edited"]), ("# Why.\n" + CHECK, []), (None, ["ledger-invalid"])],
)
def test_a_check_is_watched_although_pytest_never_runs_it(shop, edit, rules):
    outcome = audit(
        shop, {"tests/cap.py": CHECK, **ledger(tests=[], check="tests/cap.py::check")}, {"tests/cap.py": edit}
    )
    assert [finding["rule"] for finding in outcome.findings()] == rules
    assert outcome.report["properties"][0]["votes"] is False


@pytest.mark.parametrize(
    ("rule", "body"), [("vacuous-property", "fee(1)"), ("impure-property", "assert fee(int(time.time())) > 0")]
)
def test_an_unfit_property_is_a_note_on_the_target_and_an_error_to_promote(shop, rule, body):
    test = f"import time\nfrom shop.book import fee\n\n\ndef test_fee_is_small():\n    {body}\n"
    outcome = audit(shop, {TEST_PROPERTY: test, **ledger(status="unreviewed")}, ledger())
    assert said(outcome, rule) == [("error", "tests")]
    move_main_on(shop, ledger())
    shop.commit(REFACTOR)
    outcome = shop.check()
    assert (outcome.verdict, said(outcome, rule), outcome.tests[SMALL]["votes"]) == (
        "guarded",
        [("note", "tests")],
        False,
    )


def test_a_folder_in_the_repository_is_read_from_the_target(shop):
    outcome = audit(
        shop, {"audit/inv-fee.json": ledger(tests=[FEE])[LEDGER]}, {"audit/inv-fee.json": None}, "--ledgers", "audit"
    )
    assert (standing(outcome, FEE), said(outcome, "ledger-edited")) == (("A", True), [("warning", None)])


@pytest.mark.parametrize("place", ["folder", "ref"])
def test_held_out_ledgers_have_their_checks_and_fixtures_beside_them(shop, tmp_path, place):
    fields = {"tests": [FEE], "check": "checks/cap.py::check", "fixture_set": "data", "fixture_sha256": "<seal:data>"}
    shop.git("switch", "-q", "--orphan", "held")
    shop.commit({"checks/cap.py": CHECK, "data/a": "1", **ledger(**fields)})
    shop.git("switch", "-q", "main")
    shop.git("worktree", "add", "-q", str(tmp_path / "held"), "held")
    shop.patch({**REFACTOR, "held/decoy.txt": ""})
    outcome = shop.check("--ledgers", "held" if place == "ref" else str(tmp_path / "held/ledgers"))
    assert (outcome.verdict, outcome.findings(), outcome.report["properties"][0]["seal"]) == ("proven", [], "intact")


@pytest.mark.parametrize("option", ["nowhere", "ignored", "main:nowhere"])
def test_ledgers_that_cannot_be_found_are_never_a_pass(shop, option):
    outcome = audit(shop, {".gitignore": "ignored\n", "ignored/a.json": "{}"}, REFACTOR, "--ledgers", option)
    assert (outcome.verdict, outcome.status) == ("void", 2)


@pytest.mark.parametrize("place", ["folder", "ref"])
def test_a_held_out_check_is_judged_like_any_other(shop, tmp_path, place):
    check = "from clock import now\n\n\ndef check(amount):\n    return amount < now()\n"
    helper = "import time\n\n\ndef now():\n    return time.time()\n"
    shop.git("switch", "-q", "--orphan", "held")
    shop.commit({"tests/cap.py": check, "tests/clock.py": helper, **ledger(tests=[FEE], check="tests/cap.py::check")})
    shop.git("switch", "-q", "main")
    shop.git("worktree", "add", "-q", str(tmp_path / "held"), "held")
    outcome = shop.check("--ledgers", "held" if place == "ref" else str(tmp_path / "held/ledgers"))
    assert (said(outcome, "impure-property"), standing(outcome, FEE)) == ([("note", "check")], ("A", False))


def test_a_test_that_the_settings_deselect_exists_but_does_not_vote(shop):
    settings = {"pyproject.toml": SAMPLE["pyproject.toml"] + "addopts = \"-k 'not small'\"\n"}
    outcome = audit(shop, {**PROPERTY, **ledger(), **settings}, REFACTOR)
    assert (outcome.verdict, outcome.findings(), outcome.report["properties"][0]["votes"]) == ("guarded", [], False)
