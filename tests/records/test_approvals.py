import pytest
from support import Repo

from auditor.engine.sample import BOOK, SAMPLE
from auditor.engine.sample_records import PROPERTY, TEST_PROPERTY, ledger


def policy_listing(key):
    return {"auditor.toml": f'approvers = ["reviewer {key.with_suffix(".pub").read_text().strip()}"]\n'}


def approve_by_hand(repo, key=None, files=None):
    """An approval of every open finding, made without the command's own refusals."""
    repo.write(files or {})
    lines = "".join(f"Auditor-Approve: {finding['fingerprint']}\n" for finding in repo.check().findings())
    repo.git("add", "-A")
    repo.git(
        "-c", "gpg.format=ssh", "commit", "-q", "--allow-empty", *([f"-S{key}"] if key else []), "-m", f"OK\n\n{lines}"
    )


@pytest.fixture
def key(shop, new_key):
    """The reviewer's key, listed on main. The patch adds a reviewed ledger."""
    path = new_key("reviewer")
    shop.commit(policy_listing(path))
    shop.patch({**PROPERTY, **ledger()})
    return path


def test_a_listed_key_approves_and_leaves_uncommitted_work_alone(shop, key):
    (finding,) = shop.check().findings()
    shop.write({"README.md": "staged"})
    shop.git("add", "README.md")
    assert finding["fingerprint"] in shop.run("approve").stdout
    assert shop.check().verdict == "unproven"
    assert shop.run("approve", finding["fingerprint"][:8], "--key", str(key)).status == 0
    assert (shop.check().verdict, shop.git("status", "--porcelain")) == ("approved", "A  README.md")


def test_it_says_when_it_leaves_out_uncommitted_work(shop):
    assert "Uncommitted" not in shop.run("approve").stdout
    shop.write({BOOK: SAMPLE[BOOK] + "\n\ndef tip(amount):\n    return amount // 10\n"})
    assert shop.check().verdict == "unproven"
    assert "Uncommitted work was left out" in shop.run("approve").stdout


def test_the_key_defaults_to_gits_and_a_bare_repository_will_do(shop, key, tmp_path):
    bare = str(tmp_path / "bare.git")
    shop.git("clone", "-q", "--bare", ".", bare)
    shop.git("-C", bare, "config", "user.signingKey", str(key))
    assert shop.run("approve", "--all", "--repo", bare, "--base", "main", "--head", "patch").status == 0
    assert shop.check("--repo", bare, "--head", "patch").verdict == "approved"


def test_sha256_repositories_are_signed_under_another_header(tmp_path, new_key):
    repo, key = Repo(tmp_path / "long", "--object-format=sha256"), new_key("reviewer")
    repo.commit({**SAMPLE, **policy_listing(key)})
    repo.patch({**PROPERTY, **ledger()})
    repo.run("approve", "--all", "--key", str(key))
    assert repo.check().verdict == "approved"


def test_an_approval_made_by_hand_counts(shop, key):
    approve_by_hand(shop, key)
    assert shop.check().verdict == "approved"


def test_an_unsigned_approval_counts_for_nothing(shop, key):
    approve_by_hand(shop)
    assert shop.check().verdict == "unproven"


@pytest.mark.parametrize("lists_itself", [False, True])
def test_an_unlisted_or_self_listed_key_counts_for_nothing(shop, key, new_key, lists_itself):
    other = new_key("agent")
    tip = shop.commit(policy_listing(other) if lists_itself else {})
    assert "does not list this key" in shop.run("approve", "--all", "--key", str(other)).stderr
    assert shop.git("rev-parse", "HEAD") == tip
    approve_by_hand(shop, other)
    assert not any(finding["approved"] for finding in shop.check().findings())


def test_a_commit_that_does_other_work_approves_nothing(shop, key):
    approve_by_hand(shop, key, {"README.md": "x"})
    assert shop.check().verdict == "unproven"


def test_a_signature_does_not_cover_an_edited_message(shop, key, tmp_path):
    approve_by_hand(shop, key)
    forged = tmp_path / "forged"
    forged.write_text(shop.git("cat-file", "commit", "HEAD") + "\nAuditor-Approve: abc\n")
    shop.git("update-ref", "HEAD", shop.git("hash-object", "-w", "-t", "commit", str(forged)))
    assert shop.check().verdict == "unproven"


@pytest.mark.parametrize(
    "later",
    [
        ledger(statement="Something else."),
        {TEST_PROPERTY: PROPERTY[TEST_PROPERTY].replace("500", "1")},
        {BOOK: "def fee(amount):\n    return 0\n"},
    ],
)
def test_an_approval_lapses_when_the_change_does(shop, key, later):
    shop.run("approve", "--all", "--key", str(key))
    shop.commit(later)
    assert [finding["approved"] for finding in shop.check().findings("ledger-edited")] == [False]


def test_a_key_that_the_target_has_dropped_no_longer_counts(shop, key):
    shop.run("approve", "--all", "--key", str(key))
    shop.git("switch", "-q", "main")
    shop.commit({"auditor.toml": ""})
    assert shop.check("--head", "patch").verdict == "unproven"


def test_a_fingerprint_survives_a_rebase(shop, key):
    (finding,) = shop.check().findings()
    shop.git("switch", "-q", "main")
    shop.commit({"README.md": "moved on"})
    shop.git("rebase", "-q", "main", "patch")
    assert shop.check("--approve", finding["fingerprint"]).verdict == "approved"


@pytest.mark.parametrize(("arguments", "says"), [(["zz"], "not the fingerprint"), (["--all"], "user.signingKey")])
def test_refusals(shop, key, arguments, says):
    outcome = shop.run("approve", *arguments)
    assert outcome.status == 2
    assert says in outcome.stderr
