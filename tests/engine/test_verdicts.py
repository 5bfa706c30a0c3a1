"""Evidence, verdicts, exit statuses, approvals and obstacles."""

import pytest

from auditor.engine import reporting
from auditor.engine.audit import Audit
from auditor.engine.options import Options
from auditor.engine.patch import Patch
from auditor.engine.result_cache import cached_report
from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import AMOUNTS, PROPERTY, TEST_PROPERTY, ledger, sealed_ledger
from auditor.git.repository import Repository
from auditor.git.revisions import find_revisions

TAX = "\n\ndef tax(amount):\n    return amount // 5\n"
WITH_TAX = {BOOK: SAMPLE[BOOK] + TAX}
TEST_TAX = {"tests/test_tax.py": "from shop.book import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"}
UNTESTED = {"src/shop/extra/tool.py": "def tool():\n    return 1\n"}
BROKEN = "def broken(:\n"


def answer(outcome):
    return outcome.verdict, outcome.status


def evidence(outcome):
    return {row["id"]: row["evidence"] for row in outcome.report["symbols"]}


def test_each_symbol_gets_the_best_evidence_that_reaches_it(shop):
    shop.commit({**PROPERTY, **ledger(), "src/shop/old.py": "def old():\n    return 2\n"})
    shop.patch({BOOK: REFACTOR[BOOK] + TAX, **TEST_TAX, **UNTESTED, "src/shop/old.py": ""})
    outcome = shop.check()
    assert evidence(outcome) == {
        "shop.book.fee": "proven",
        "shop.book.tax": "self-graded",
        "shop.extra.tool.tool": "untested",
        "shop.old.old": "guarded",
    }
    assert [row["voters"] for row in outcome.report["symbols"] if row["id"] == "shop.book.fee"] == [2]


def test_a_test_that_gained_a_check_votes_with_its_old_ones_alone(shop):
    gained = SAMPLE[TEST_BOOK].replace("import fee", "import fee, tax") + "    assert tax(10) == 2\n"
    shop.patch({BOOK: REFACTOR[BOOK] + TAX, TEST_BOOK: gained})
    outcome = shop.check()
    assert outcome.tests[f"{TEST_BOOK}::test_fee"]["bucket"] == "B"
    assert evidence(outcome) == {"shop.book.fee": "guarded", "shop.book.tax": "self-graded"}


def test_a_test_that_was_already_skipped_keeps_its_bucket_and_has_no_vote(shop):
    shop.commit({TEST_BOOK: "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.skip\ndef ")})
    shop.patch(REFACTOR)
    outcome = shop.check()
    assert [(row["bucket"], row["votes"]) for row in outcome.tests.values()] == [("B", False)]
    assert outcome.verdict == "unproven"


def test_an_unreviewed_ledger_proves_nothing(shop):
    shop.commit({**PROPERTY, **ledger(status="unreviewed")})
    shop.patch(REFACTOR)
    assert answer(shop.check()) == ("guarded", 0)


@pytest.mark.parametrize(
    ("policy", "patch", "wanted"),
    [
        ('require = "proven"', REFACTOR, ("guarded", 1)),
        ('require = "witnessed"', REFACTOR, ("guarded", 1)),
        ('require = "proven"', {"README.md": "shop"}, ("no-change", 0)),
        ('require = "nothing"', UNTESTED, ("unproven", 0)),
        ('require = "nothing"', {TEST_BOOK: None}, ("blocked", 1)),
        ('require = {"src/shop/extra" = "nothing"}', UNTESTED, ("unproven", 0)),
        ('require = {"src/shop/extra" = "nothing"}', UNTESTED | WITH_TAX, ("unproven", 1)),
        ('require = {"src/shop/extra" = "proven"}', REFACTOR, ("guarded", 0)),
        (f'require = {{"*" = "nothing", "{BOOK}" = "proven"}}', UNTESTED | REFACTOR, ("unproven", 1)),
        ('exclude = ["src/shop/extra"]', UNTESTED, ("no-change", 0)),
        ('exclude = ["src/shop/extra"]', {"src/shop/extra/tool.py": BROKEN}, ("no-change", 0)),
        ('exclude = ["tests"]', {**REFACTOR, TEST_BOOK: SAMPLE[TEST_BOOK].replace("2\n", "3\n")}, ("unproven", 1)),
    ],
)
def test_the_targets_policy_moves_the_exit_status(shop, policy, patch, wanted):
    shop.commit({"auditor.toml": policy})
    shop.patch(patch)
    assert answer(shop.check()) == wanted


def test_the_flag_overrides_the_policy_and_the_patch_cannot(shop):
    shop.patch({**UNTESTED, "auditor.toml": 'require = "nothing"\nexclude = ["src"]\n'})
    assert evidence(shop.check()) == {"shop.extra.tool.tool": "untested"}
    assert answer(shop.check()) == ("unproven", 1)
    assert answer(shop.check("--require", "nothing")) == ("unproven", 0)


def test_a_remembered_report_is_the_same_and_lapses_with_what_it_rests_on(shop, monkeypatch):
    def remembered(**options):
        repo, options = Repository.open(shop.path), Options(**options)
        revisions = find_revisions(repo, "main", None)
        return cached_report(
            repo, revisions, options, lambda: reporting.report_on(Audit(Patch(repo, revisions, options)))
        )

    shop.patch({**UNTESTED, **REFACTOR})
    first = remembered()
    with monkeypatch.context() as patched:
        patched.setattr(reporting, "report_on", None)
        assert remembered() == first
    assert (first.exit_status, remembered(require="nothing").exit_status) == (1, 0)
    shop.write({TEST_BOOK: None})
    assert remembered().verdict == "blocked"
    shop.git("restore", ".")
    shop.git("switch", "-q", "main")
    shop.commit({"auditor.toml": 'require = "nothing"'})
    shop.git("switch", "-q", "patch")
    assert remembered().exit_status == 0


def test_one_edit_to_a_sealed_set_is_one_finding(shop):
    reader = f"from pathlib import Path\n{SAMPLE[TEST_BOOK].replace('250', f'int(Path({AMOUNTS!r}).read_text())')}"
    shop.commit({AMOUNTS: "250", TEST_PROPERTY: reader.replace("test_fee", "test_fee_is_small"), **sealed_ledger()})
    shop.patch({AMOUNTS: "299", **REFACTOR})
    assert [finding["rule"] for finding in shop.check().findings()] == ["fixture-drift"]


def test_every_finding_needs_its_approval(shop):
    shop.patch({**UNTESTED, TEST_BOOK: None})
    error, warning = (f"--approve={finding['fingerprint']}" for finding in shop.check().findings())
    assert answer(shop.check(warning)) == ("blocked", 1)
    assert answer(shop.check(error)) == ("unproven", 1)
    assert answer(shop.check(error, warning)) == ("approved", 0)


def test_an_approval_survives_a_rebase_and_lapses_with_the_change(shop):
    shop.patch({**REFACTOR, **PROPERTY, **ledger()})
    approvals = [f"--approve={finding['fingerprint']}" for finding in shop.check().findings()]
    shop.git("switch", "-q", "main")
    shop.commit({"README.md": "shop"})
    shop.git("rebase", "-q", "main", "patch")
    assert answer(shop.check(*approvals)) == ("approved", 0)
    shop.commit({BOOK: SAMPLE[BOOK].replace("100", "101")})
    assert answer(shop.check(*approvals)) == ("blocked", 1)


@pytest.mark.parametrize(
    "patch",
    [
        {BOOK: BROKEN},
        {TEST_BOOK: BROKEN},
        {"tests/conftest.py": BROKEN},
        {TEST_BOOK: None, "tests/test_moved.py": SAMPLE[TEST_BOOK] + BROKEN},
        {"tests/helper.py": BROKEN, TEST_BOOK: "import helper\n" + SAMPLE[TEST_BOOK]},
    ],
)
def test_a_file_that_does_not_parse_is_void_and_yields_no_findings(shop, patch):
    shop.patch(patch)
    outcome = shop.check("--approve-all")
    assert (*answer(outcome), outcome.findings()) == ("void", 2, [])
    assert [obstacle["path"] for obstacle in outcome.report["obstacles"]] == [
        path for path, text in patch.items() if text and BROKEN in text
    ]


def test_a_true_error_elsewhere_still_blocks(shop):
    shop.patch({"src/shop/other.py": BROKEN, TEST_BOOK: SAMPLE[TEST_BOOK].replace("== 2", "is not None")})
    assert shop.check().verdict == "blocked"


def test_broken_python_that_nothing_loads_or_that_is_not_the_patchs_is_no_obstacle(shop):
    shop.commit({"tests/test_old.py": BROKEN, "src/shop/legacy.py": BROKEN})
    shop.patch({**REFACTOR, "docs/snippet.py": BROKEN, "tests/data/bad_syntax.py": BROKEN})
    assert answer(shop.check()) == ("guarded", 0)


@pytest.mark.parametrize("later", [{}, {TEST_BOOK: "# Fees.\n\n"}])
@pytest.mark.parametrize("exact", [True, False])
def test_only_an_exact_revert_may_take_its_tests_with_it(shop, later, exact):
    old = SAMPLE[TEST_BOOK] + "\n\ndef test_zero():\n    assert fee(0) == 0\n"
    shop.commit({TEST_BOOK: old})
    added = old + "\n\ndef test_debt():\n    assert fee(-1) == 0\n"
    shop.commit({BOOK: SAMPLE[BOOK].replace("amount //", "max(amount, 0) //"), TEST_BOOK: added})
    header = later.get(TEST_BOOK, "")
    shop.commit({TEST_BOOK: header + added})
    shop.patch({BOOK: SAMPLE[BOOK] if exact else REFACTOR[BOOK], TEST_BOOK: header + old})
    assert shop.check().verdict == ("unproven" if exact else "blocked")
