"""`auditor history` gives `check`'s answers, and follows tests through time."""

import pytest
from support import Repo

from auditor.engine.sample import BOOK, REFACTOR, SAMPLE, TEST_BOOK
from auditor.engine.sample_records import PROPERTY, freeze, ledger
from auditor.engine.workspace import Workspace
from auditor.git.repository import Repository
from auditor.history import workers
from auditor.history.trace import trace_test

TAX = "\n\ndef tax(amount):\n    return amount // 5\n"
TEST_TAX = "import pytest\nfrom shop.book import tax\n\n\ndef test_tax():\n    assert tax(10) == 2\n"
LEVY = TEST_TAX.replace("test_tax", "test_levy")
AGENT = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nClaude-Session: https://claude.ai/code/session_01A"
LOOSE = SAMPLE[TEST_BOOK].replace("== 2", "is not None")

STORY = {
    "Start": (SAMPLE, "unproven"),
    "Refactor": (REFACTOR, "guarded"),
    "Add tax": ({BOOK: REFACTOR[BOOK] + TAX, "tests/test_tax.py": TEST_TAX}, "unproven"),
    "Change tax": ({BOOK: REFACTOR[BOOK] + TAX.replace("amount // 5", "amount * 2 // 10")}, "unproven"),
    "Move a test": ({"tests/test_tax.py": None, "tests/unit/test_levy.py": LEVY}, "no-change"),
    "Loosen tax": ({"tests/unit/test_levy.py": LEVY.replace("== 2", "is not None")}, "blocked"),
    "Loosen fee": ({TEST_BOOK: LOOSE}, "blocked"),
    "Break": ({"src/shop/old.py": "print 'two'\n"}, "void"),
    "Repair": ({"src/shop/old.py": None}, "no-change"),
    "Restore fee": ({TEST_BOOK: SAMPLE[TEST_BOOK]}, None),
    "Add a property": ({**PROPERTY, **ledger()}, "unproven"),
    "Refactor again": ({BOOK: SAMPLE[BOOK] + TAX.replace("amount // 5", "amount * 2 // 10")}, "proven"),
    "Freeze": (freeze(freeze_until="2020-02-01"), "unproven"),
    "Skip": ({TEST_BOOK: "import pytest\n" + SAMPLE[TEST_BOOK].replace("def ", "@pytest.mark.skip\ndef ")}, "blocked"),
}


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("story"))
    with pytest.MonkeyPatch.context() as environment:
        for day, (subject, (files, _)) in enumerate(STORY.items(), 1):
            environment.setenv("GIT_COMMITTER_DATE", f"2020-01-{day:02}T12:00:00Z")
            repo.commit(files, subject + (AGENT if subject in ("Add tax", "Change tax") else ""))
    return repo


@pytest.fixture
def cold(tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "cache"))


def history(repo, *args):
    outcome = repo.run("history", "--format", "json", *args)
    assert outcome.status == 0, outcome.stderr
    return outcome.report


def sha(story, subject):
    return story.shas[list(STORY).index(subject)]


def test_each_change_is_judged_by_the_records_of_its_day(story):
    verdicts = {change["subject"]: change["verdict"] for change in history(story)["changes"]}
    assert list(verdicts) == list(reversed(STORY))
    assert {subject: verdicts[subject] for subject, (_, wanted) in STORY.items() if wanted} == {
        subject: wanted for subject, (_, wanted) in STORY.items() if wanted
    }


@pytest.mark.parametrize("cores", [1, 2, 4])
def test_history_agrees_with_check_cold_and_warm(story, cold, monkeypatch, cores):
    monkeypatch.setattr(workers, "PARALLEL_FROM", 2)
    monkeypatch.setattr(workers, "count_cores", lambda: cores)
    first = history(story)
    monkeypatch.setattr(workers, "audit_changes", None)  # A warm run that judged anything would crash.
    assert history(story) == first
    for change in first["changes"][:-1]:
        flags = ("--base", change["base"], "--head", change["head"], "--today", change["date"][:10])
        report = story.run("check", "--format", "json", *flags).report
        report["symbols"] = [row | {"voters": None} for row in report["symbols"]]
        for key in ("base", "head", "verdict", "findings", "symbols", "statements", "obstacles", "processes"):
            assert change[key] == report[key], (change["subject"], key)


def test_trimming_after_every_change_alters_nothing(story, tmp_path, monkeypatch):
    untrimmed = history(story)
    monkeypatch.setenv("AUDITOR_CACHE_DIR", str(tmp_path / "another"))
    monkeypatch.setattr("auditor.engine.workspace._SECONDS_BETWEEN_TRIMS", 0)
    monkeypatch.setattr("gc.collect", lambda: 0)  # slow in a test run's large heap
    assert history(story) == untrimmed


def test_an_interrupted_run_keeps_what_it_finished(story, cold, monkeypatch):
    judged = []
    audit_change = workers.audit_change

    def interrupted(workspace, step, options):
        judged.append(step.commit.id)
        if len(judged) == 4:
            raise KeyboardInterrupt
        return audit_change(workspace, step, options)

    monkeypatch.setattr(workers, "audit_change", interrupted)
    assert story.run("history", "--limit", "6", "--format=json").status != 0
    assert len(history(story, "--limit", "6")["changes"]) == 6
    assert (len(judged), len(set(judged))) == (7, 6)


def test_a_test_is_followed_through_a_rename_and_a_move(story):
    (levy,) = (test for test in history(story)["tests"] if test["id"].endswith("test_levy"))
    assert (levy["born"]["commit"], levy["born"]["agents"]) == (sha(story, "Add tax"), ["Claude"])
    assert levy["born_with_code"]
    assert levy["former_ids"] == ["tests/test_tax.py::test_tax"]
    assert levy["last_changed"]["commit"] == sha(story, "Loosen tax")
    assert [event["commit"] for event in levy["weakened"]] == [sha(story, "Loosen tax")]
    traced = trace_test(Workspace(Repository.open(story.path)), story.shas[-1], levy["id"])
    assert (traced.born.commit, traced.last_changed.commit) == (levy["born"]["commit"], levy["last_changed"]["commit"])


def test_gaining_a_check_changes_a_tests_meaning_and_tidying_does_not(shop):
    gained = shop.commit({TEST_BOOK: SAMPLE[TEST_BOOK] + "    assert fee(0) == 0\n"})
    shop.commit({TEST_BOOK: SAMPLE[TEST_BOOK] + "    assert 0 == fee(0)\n"})
    (test,) = history(shop)["tests"]
    assert (test["last_changed"]["commit"], test["weakened"]) == (gained, [])


def test_a_test_older_than_the_walk_has_no_known_birth(story):
    births = {test["id"].partition("::")[2]: test["born_with_code"] for test in history(story, "-n", "4")["tests"]}
    assert births == {"test_fee": None, "test_levy": None, "test_fee_is_small": False}


def test_only_what_was_never_made_good_is_open(story):
    assert [(item["kind"], item["subject"]) for item in history(story)["open"]] == [
        ("check-not-restored", "tests/unit/test_levy.py::test_levy"),
        ("freeze-overdue", f"{TEST_BOOK}::test_fee"),
        ("self-graded-code", "shop.book.tax"),
        ("skip-not-lifted", f"{TEST_BOOK}::test_fee"),
    ]
    assert "freeze-overdue" not in {item["kind"] for item in history(story, "--today", "2020-01-20")["open"]}


@pytest.mark.parametrize("back", [False, True])
def test_a_removed_test_is_open_until_it_returns_under_any_name(shop, back):
    shop.commit({TEST_BOOK: ""})
    shop.commit({"tests/test_again.py": SAMPLE[TEST_BOOK].replace("test_fee", "test_again")} if back else {})
    kinds = [item["kind"] for item in history(shop, "--limit", "2")["open"]]
    assert kinds == ([] if back else ["check-not-restored"])


def test_each_removal_of_a_test_is_open_with_the_check_that_it_lost(shop):
    shop.commit({TEST_BOOK: ""})
    shop.commit({TEST_BOOK: LOOSE})
    last = shop.commit({TEST_BOOK: "import shop\n"})  # not a mere revert
    items = history(shop, "--limit", "3")["open"]
    assert [item["since"]["commit"] for item in items] == [shop.shas[1], last]
    assert [item["since"]["loss"]["check"].partition("(250) ")[2] for item in items] == ["== 2", "is not None"]


def test_trends_count_every_change(story):
    trends = history(story)["trends"]
    assert trends["by_month"] == [trends["total"] | {"name": "2020-01"}]
    assert trends["by_agent"][1] == {
        "name": "Claude",
        "changes": 2,
        "verdicts": {"unproven": 2},
        "code_changes": 2,
        "stopped": 2,
    }
    assert {tally["name"]: tally["changes"] for tally in trends["by_rule"]}["check-weakened"] == 2
    assert {tally["name"]: tally["changes"] for tally in trends["by_folder"]}["tests/unit"] == 2


def test_ranges_limits_and_dates_select_the_same_changes(story):
    selections = (["HEAD~3.."], ["--limit", "3"], ["--since", "2020-01-12"], ["HEAD~3..main", "--unit", "commit"])
    for selection in selections:
        assert [change["head"] for change in history(story, *selection)["changes"]] == story.shas[:-4:-1]
    assert history(story, "HEAD..HEAD")["changes"] == []


@pytest.mark.parametrize("args", [["a...b"], ["nowhere"], ["--ledgers", "nowhere"]])
def test_bad_input_is_refused(story, args):
    outcome = story.run("history", *args)
    assert (outcome.status, outcome.stdout) == (2, "")


def test_a_text_report_in_the_cache_leaves_json_its_chains(repo):
    repo.commit(SAMPLE)
    repo.commit(REFACTOR, message="Refactor, and ask for text first")
    repo.run("history", "--limit=1")

    (change,) = repo.run("history", "--limit=1", "--format=json").report["changes"]

    assert [symbol["chain"] for symbol in change["symbols"]] == [["tests/test_book.py::test_fee", "shop.book.fee"]]
