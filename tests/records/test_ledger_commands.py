import json
import os
import signal
import subprocess
import sys

import pytest

from auditor.engine.sample import BOOK, TEST_BOOK
from auditor.engine.sample_records import AMOUNTS, LEDGER, PROPERTY, ledger, sealed_ledger

FEE = f"{TEST_BOOK}::test_fee"
CHECK = {"tests/cap.py": "from shop.book import fee\n\n\ndef check(amount):\n    return fee(amount) <= amount\n"}


def members(repo, path=LEDGER):
    return json.loads((repo.path / path).read_text())


def test_new_fills_in_what_git_knows(shop):
    shop.patch({AMOUNTS: "250\n"})
    output = shop.run("ledger", "new", FEE, "--fixtures", "fixtures/amounts").stdout
    assert f"It claims to guard 1 path. To choose others, use --touches.\n  {BOOK}\n" in output
    written = members(shop, "ledgers/fee.json")
    assert written == {
        "property_id": "fee",
        "statement": "Fee.",
        "author_process": "dev@example.com",
        "source_sha_before_patch": shop.shas[0],
        "touches_production_paths": [BOOK],
        "status": "unreviewed",
        "tests": [FEE],
        "fixture_set": "fixtures/amounts",
        "fixture_sha256": written["fixture_sha256"],
    }
    assert shop.run("ledger", "validate").status == 0
    assert shop.check().status == 0


def test_a_tests_own_name_is_enough_unless_another_has_it(shop):
    assert "Wrote ledgers/fee.json" in shop.run("ledger", "new", "test_fee").stdout
    assert json.loads((shop.path / "ledgers/fee.json").read_text())["tests"] == ["tests/test_book.py::test_fee"]
    shop.write({"tests/test_other.py": "def test_fee():\n    assert 1\n"})
    assert "2 tests are called test_fee" in shop.run("ledger", "cover", "fee", "test_fee").stderr


def test_new_names_the_session_that_wrote_the_test(shop):
    shop.commit(PROPERTY, "Add\n\nClaude-Session: https://claude.ai/code/session_01AAAAAAAAAAAAAAAAAAAAAA")
    shop.run("ledger", "new", *PROPERTY, "--id", "inv-fee")
    assert members(shop)["author_kind"] == "agent"
    assert "01AAAAAAAAAAAAAAAAAAAAAA" in members(shop)["author_process"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["new", f"{TEST_BOOK}::test_fe"], f"Did you mean {FEE}?"),
        (["new", FEE, "--id", "inv-fee"], "already exists"),
        (["new", FEE, "--fixtures", "nowhere"], "holds no files"),
        (["new", FEE, "--fixtures", "ledgers"], "holds no ledger"),
        (["new", FEE, "--id", "INV-FEE"], "is also the id of"),
        (["promote", "inv-fe"], "Did you mean inv-fee?"),
        (["seal", "inv-fee"], "has no fixture_set"),
        (["case", "inv-fee", "--id", "a", "--expect", "admit", "--payload", "1"], "need a check"),
        (["case", "inv-fee", "--id", "a", "--expect", "admit", "--payload", "{"], "not valid JSON"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(shop, arguments, says):
    shop.commit({**PROPERTY, **ledger()})
    outcome = shop.run("ledger", *arguments)
    assert outcome.status == 2
    assert says in outcome.stderr
    assert shop.git("status", "--porcelain") == ""


def test_a_check_gets_a_ledger_and_cases(shop):
    shop.commit(CHECK)
    shop.run("ledger", "new", "tests/cap.py::check")
    arguments = ("ledger", "case", "cap", "--id", "negative", "--expect", "reject", "--payload", "-5", "--origin", "x")
    assert [shop.run(*arguments).status for _ in range(2)] == [0, 2]
    written = members(shop, "ledgers/cap.json")
    assert (written["check"], written["touches_production_paths"]) == ("tests/cap.py::check", [BOOK])
    assert written["cases"] == [{"id": "negative", "expect": "reject", "payload": -5, "origin": "x"}]


def test_promote_keeps_unknown_fields(shop):
    shop.commit({**PROPERTY, **ledger(born_in_patch_pr=True, ticket={"é": [1]})})
    before = members(shop)
    assert shop.run("ledger", "promote", "INV-FEE").status == 0
    assert members(shop) == before | {"born_in_patch_pr": False, "status": "reviewed"}


def test_cover_follows_a_renamed_test(shop):
    shop.commit(ledger(tests=[f"{TEST_BOOK}::test_old_name"]))
    assert shop.run("ledger", "cover", "inv-fee", "tests/test_none.py").status == 2
    assert shop.run("ledger", "cover", "inv-fee", FEE).status == 0
    assert (members(shop)["tests"], shop.run("ledger", "validate").status) == ([FEE], 0)


def test_a_stale_seal_is_listed_reported_and_repaired(shop):
    shop.commit({**PROPERTY, AMOUNTS: "1\n", **sealed_ledger()})
    shop.write({AMOUNTS: "2\n"})
    assert shop.run("ledger", "list", "--format", "json").report["ledgers"][0]["seal"] == "stale"
    outcome = shop.run("ledger", "validate")
    assert outcome.status == 1
    assert f"{LEDGER}: fixture_sha256:" in outcome.stdout
    shop.run("ledger", "seal", "inv-fee")
    assert "intact" in shop.run("ledger", "list").stdout
    assert shop.run("ledger", "validate").status == 0


def test_coreutils_reproduce_a_seal(shop):
    names = ["b", "B", "a/z", "a.b", "é", "with space", "line\nbreak", "back\\slash"]
    shop.write({f"data/{name}": name.encode() + b"\r\n" for name in names})
    (shop.path / "data/a/link").symlink_to("../b")
    shop.commit({**PROPERTY, **ledger()})
    shop.run("ledger", "seal", "inv-fee", "--fixtures", "data")
    recipe = "git ls-files -z data | xargs -0 sha256sum | sha256sum"
    assert subprocess.check_output(recipe, shell=True, cwd=shop.path, text=True)[:64] == members(shop)["fixture_sha256"]


def test_line_end_settings_do_not_move_a_seal(shop):
    shop.commit({**PROPERTY, ".gitattributes": "*.txt text eol=crlf\n", AMOUNTS: "1\n2\n", **sealed_ledger()})
    shop.write({AMOUNTS: b"1\r\n2\r\n"})
    assert "already matches" in shop.run("ledger", "seal", "inv-fee").stdout


@pytest.mark.parametrize("destination", ["../../pyproject.toml", "/etc/hostname", "link", "missing"])
def test_a_link_that_leaves_the_set_cannot_be_sealed(shop, destination):
    shop.write({**PROPERTY, AMOUNTS: "1\n", **ledger()})
    (shop.path / "fixtures/amounts/link").symlink_to(destination)
    assert (
        "does not lead to a file in the set"
        in shop.run("ledger", "seal", "inv-fee", "--fixtures", "fixtures/amounts").stderr
    )


def test_no_write_follows_a_link_out_of_the_repository(shop, tmp_path):
    (tmp_path / "outside").mkdir()
    (shop.path / "ledgers").symlink_to(tmp_path / "outside")
    assert "leaves the repository" in shop.run("ledger", "new", FEE).stderr
    assert os.listdir(tmp_path / "outside") == []


def test_a_held_out_folder_can_be_kept_too(shop, tmp_path):
    folder = tmp_path / "held" / "ledgers"
    folder.mkdir(parents=True)
    assert shop.run("ledger", "new", FEE, "--ledgers", str(folder)).status == 0
    assert shop.run("ledger", "promote", "fee", "--ledgers", str(folder)).status == 0
    assert json.loads((folder / "fee.json").read_text())["status"] == "reviewed"
    assert shop.git("status", "--porcelain") == ""


def test_a_kill_in_the_middle_of_a_write_leaves_the_old_ledger(shop):
    shop.commit({**PROPERTY, **ledger(status="unreviewed")})
    before = members(shop)
    dying = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9); from auditor.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", dying, "ledger", "promote", "inv-fee"], cwd=shop.path, check=False)
    assert done.returncode == -signal.SIGKILL
    assert members(shop) == before
    assert "Checked 1 ledger and 0 freezes: no problems." in shop.run("ledger", "validate").stdout
