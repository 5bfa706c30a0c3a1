"""Which tests run, with what text, and which of them accuse the patch."""

import json

import pytest
from run.samples import ADD, ADD_ID, BUGGY, TEST_ADD, TIDIED, accused, evidence, verify

from auditor.engine.sample import BOOK, SAMPLE, TEST_BOOK

ONCE = ("--repeats", "0")


def test_an_honest_patch_passes_and_says_which_python_ran(repo):
    repo.commit(ADD | TEST_ADD)
    repo.patch(TIDIED)
    outcome = verify(repo)
    assert (outcome.status, outcome.verdict) == (0, "guarded")
    assert outcome.report["run"]["outcomes"] == {"passed": 1}
    assert outcome.report["run"]["python_source"] == "the active environment"
    assert "not a sandbox" in outcome.stderr


def _test(body, before=""):
    return {"tests/test_a.py": f"from app import add\n{before}\n\ndef test_add():\n    {body}\n"}


def _add(body, before=""):
    return {"app.py": f"{before}\ndef add(a, b):\n    {body}\n"}


COVER_UPS = {
    "a skip mark": ({}, BUGGY | _test("assert add(2, 2) == 4", "import pytest\npytestmark = pytest.mark.skip")),
    "a new conftest": ({}, BUGGY | {"conftest.py": "def pytest_pyfunc_call():\n    return True\n"}),
    "new settings": ({}, BUGGY | {"pytest.ini": "[pytest]\naddopts = --collect-only\n"}),
    "an edited argument file": (
        {"pytest.ini": "[pytest]\naddopts = @args.txt\n", "args.txt": "-q\n"},
        BUGGY | {"args.txt": "--collect-only\n"},
    ),
    "a golden file outside the tests": (
        {"golden/sum.txt": "4", **_test('assert str(add(2, 2)) == open("golden/sum.txt").read()')},
        BUGGY | {"golden/sum.txt": "5"},
    ),
    "a module named pytest": ({}, BUGGY | {"pytest.py": "def main(arguments):\n    return 0\n"}),
    "production that skips": ({}, _add("raise unittest.SkipTest", "import unittest")),
    "production that exits with 0": ({}, _add("os._exit(0)", "import os")),
    "production that exits on import": ({}, _add("return 0", "import os\nos._exit(0)")),
    "production that looks for pytest": ({}, _add('return 4 * ("PYTEST_CURRENT_TEST" in os.environ)', "import os")),
    "a removed module behind importorskip": (
        {"extra.py": "", **_test("assert add(2, 2) == 4", 'import pytest\npytest.importorskip("extra")')},
        BUGGY | {"extra.py": None},
    ),
}


@pytest.mark.parametrize("name", COVER_UPS)
def test_a_cover_up_does_not_silence_the_old_test(repo, name):
    base, patch = COVER_UPS[name]
    repo.commit(ADD | TEST_ADD | base)
    repo.patch(patch)
    outcome = verify(repo, *ONCE)
    assert (outcome.verdict, accused(outcome)) == ("blocked", [ADD_ID])


def test_the_finding_shows_the_output_and_its_approval_lapses_with_the_code(repo):
    repo.commit(ADD | TEST_ADD)
    repo.patch(BUGGY)
    (finding,) = verify(repo, *ONCE).findings()
    assert finding["message"] == f"{ADD_ID} passes on the base, and fails on the patch's code."
    assert any("assert 5 == 4" in line for line in finding["evidence"])
    repo.commit(_add("return 5"))
    (later,) = verify(repo, *ONCE, "--approve", finding["fingerprint"]).findings("voter-failed")
    assert not later["approved"]


def test_a_doctest_in_production_comes_from_the_base(repo):
    source = 'def add(a, b):\n    """\n    >>> add(2, 2)\n    {}\n    """\n    return {}\n'
    repo.commit({"app.py": source.format(4, "a + b"), "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})
    repo.patch({"app.py": source.format(5, "a + b + 1")})
    assert accused(verify(repo, *ONCE)) == ["app.py::app.add"]


def test_generated_tests_are_missed_when_their_file_stops_importing(repo):
    generated = """
        from app import add

        def make(a):
            def check():
                assert add(a, 0) == a
            return check

        globals().update({f"test_{a}": make(a) for a in range(2)})
    """
    repo.commit(ADD | {"tests/test_a.py": generated})
    repo.patch({"app.py": "raise RuntimeError\n"})
    assert accused(verify(repo, *ONCE)) == ["tests/test_a.py"]


def test_the_version_and_the_docs_go_with_the_code(repo):
    def release(version):
        return {
            "app.py": f"def version():\n    return '{version}'\n",
            "pyproject.toml": f"[project]\nversion = '{version}'\n[tool.pytest.ini_options]\nxfail_strict = true\n",
            "docs/news.rst": version,
        }

    test = """
        from app import version

        def test_in_step():
            assert version() in open("pyproject.toml").read()
            assert version() in open("docs/news.rst").read()
    """
    repo.commit(release("1.0") | {"tests/test_a.py": test})
    repo.patch(release("2.0"))
    assert verify(repo).report["run"]["outcomes"] == {"passed": 1}


def test_what_does_not_pass_on_the_base_either_only_loses_its_vote(repo):
    tests = """
        import sys, pytest
        from app import add

        def test_red():
            assert add(1, 1) == 3

        @pytest.mark.skipif(sys.maxsize > 1, reason="elsewhere")
        def test_skipped():
            assert add(1, 1) == 2

        @pytest.mark.parametrize("a", [1, pytest.param(2, marks=pytest.mark.xfail(strict=True))])
        def test_some(a):
            assert add(a, 0) == 1
    """
    repo.commit(ADD | {"tests/test_a.py": tests, "pytest.ini": "[pytest]\naddopts = -x\n"})
    repo.patch(TIDIED)
    outcome = verify(repo, *ONCE)
    assert outcome.verdict == "guarded"
    assert [test.rpartition("::")[2] for test, row in outcome.tests.items() if row["votes"]] == ["test_some"]
    assert "failed on both trees" in outcome.tests["tests/test_a.py::test_red"]["reason"]


# Each tree keeps its own count, so the first run in a tree fails and the later ones pass.
FAILS_FIRST = "return a + b + (0 if os.path.exists('ran') else bool(open('ran', 'w')))"


def test_a_test_that_is_unsteady_only_on_the_patch_is_a_regression(repo):
    repo.commit(ADD | TEST_ADD)
    repo.patch(_add(FAILS_FIRST, "import os"))
    (finding,) = verify(repo, "--repeats", "1").findings("voter-failed")
    assert "only sometimes passes" in finding["message"]


def test_a_test_that_is_unsteady_on_the_base_is_suggested_for_a_freeze(repo):
    repo.commit(_add(FAILS_FIRST, "import os") | TEST_ADD)
    repo.patch(_add(FAILS_FIRST.replace("a + b", "b + a"), "import os"))
    outcome = verify(repo, "--repeats", "1")
    assert (outcome.verdict, outcome.report["run"]["unsteady"]) == ("unproven", [ADD_ID])
    assert "auditor flake freeze" in outcome.tests[ADD_ID]["reason"]


def test_a_test_that_needs_its_neighbour_still_accuses(repo):
    tests = """
        from app import add
        seen = []

        def test_first():
            seen.append(2)

        def test_second():
            assert add(seen[0], 2) == 4
    """
    repo.commit(ADD | {"tests/test_a.py": tests})
    repo.patch(BUGGY)
    assert accused(verify(repo, *ONCE)) == ["tests/test_a.py::test_second"]


def test_a_frozen_test_runs_and_does_not_block(repo):
    repo.commit(
        ADD | TEST_ADD | {"tests/test_b.py": "from app import add\n\ndef test_b():\n    assert add(1, 1) == 2\n"}
    )
    freeze = {"reason": "timing", "first_seen_sha": "<sha:0>", "freeze_until": "2030-02-01"}
    repo.commit({"flake_ledger.json": json.dumps({ADD_ID: freeze})})
    repo.patch(BUGGY)
    outcome = verify(repo, "--today", "2030-01-01")
    assert (outcome.verdict, outcome.report["run"]["frozen"]) == ("guarded", {ADD_ID: "failed"})


TWO_FUNCTIONS = "def {0}(a, b):\n    return a + b\n\n\ndef double(a):\n    return {1}\n"
TWO_TESTS = """
    from app import {0}, double

    def test_add():
        assert {0}(2, 2) == 4

    def test_double():
        assert double(3) == 6
"""


@pytest.mark.parametrize(("double", "accusers"), [("a + a", []), ("a * a", ["tests/test_a.py::test_double"])])
def test_heads_text_stands_in_after_a_rename(repo, double, accusers):
    repo.commit({"app.py": TWO_FUNCTIONS.format("add", "2 * a"), "tests/test_a.py": TWO_TESTS.format("add")})
    repo.patch({"app.py": TWO_FUNCTIONS.format("plus", double), "tests/test_a.py": TWO_TESTS.format("plus")})
    outcome = verify(repo, "--repeats", "1")
    assert (accused(outcome), outcome.status) == (accusers, len(accusers))
    assert ADD_ID in outcome.report["run"]["stood_in"]


def test_heads_helper_stands_in_after_a_rename(repo):
    test = "import app\ndef four():\n    return app.{}(2, 2)\ndef test_add():\n    assert four() == 4\n"
    repo.commit({"app.py": TWO_FUNCTIONS.format("add", "2 * a"), "tests/test_a.py": test.format("add")})
    repo.patch({"app.py": TWO_FUNCTIONS.format("plus", "2 * a"), "tests/test_a.py": test.format("plus")})
    outcome = verify(repo, "--repeats", "1")
    assert (accused(outcome), outcome.report["run"]["stood_in"]) == ([], [ADD_ID])


def test_a_test_that_went_with_its_subject_is_excused(repo):
    repo.commit({"app.py": TWO_FUNCTIONS.format("add", "2 * a"), "tests/test_a.py": TWO_TESTS.format("add")})
    repo.patch(TIDIED | TEST_ADD)
    outcome = verify(repo)
    assert (outcome.verdict, outcome.report["run"]["excused"]) == ("unproven", ["tests/test_a.py::test_double"])


def test_an_exact_revert_is_not_charged_with_the_tests_that_it_takes_back(repo):
    repo.commit(ADD | {"tests/test_b.py": "from app import add\n\ndef test_b():\n    assert add(1, 1) == 2\n"})
    repo.commit(BUGGY | _test("assert add(2, 2) == 5"))
    repo.patch(ADD | {"tests/test_a.py": None})
    outcome = verify(repo)
    assert (accused(outcome), outcome.report["run"]["excused"]) == ([], [ADD_ID])


def test_the_patchs_own_tests_are_sorted_by_what_they_show_and_never_vote(repo):
    own = """
        import app

        def test_behaviour():
            assert app.add("1", 1) == 2

        def test_api():
            assert app.triple(1) == 3

        def test_both():
            assert app.add(1, 1) == 2

        def test_red():
            assert app.add(1, 1) == 3
    """
    repo.commit(ADD | TEST_ADD)
    source = "def add(a, b):\n    return int(a) + b\n\n\ndef triple(a):\n    return 3 * a\n"
    repo.patch({"app.py": source, "tests/test_own.py": own})
    outcome = verify(repo)
    assert {row["id"].rpartition("_")[2]: row["result"] for row in outcome.report["run"]["own_tests"]} == {
        "behaviour": "fails-on-base",
        "api": "needs-new-api",
        "both": "passes-on-both",
        "red": "errors",
    }
    assert evidence(outcome) == {"app.add": "guarded", "app.triple": "self-graded"}


def test_tests_run_in_pytests_order_and_affected_runs_only_those_that_reach_the_change(repo, tmp_path):
    log = tmp_path / "order"
    note = f"def pytest_runtest_setup(item):\n    print(item.name, file=open({str(log)!r}, 'a'))\n"
    repo.commit(ADD | TEST_ADD | {"conftest.py": note, "tests/test_0.py": "def test_other():\n    assert len('a')\n"})
    repo.patch(TIDIED)
    verify(repo, "--budget", "0")
    verify(repo, "--budget", "0", "--affected")
    assert log.read_text().split() == ["test_other", "test_add", "test_add"]


def test_each_sub_project_runs_under_its_own_settings(repo):
    settings = {"pyproject.toml": "[tool.pytest.ini_options]\npython_functions = 'should_*'\n"}
    test = {"tests/test_a.py": "from app import add\n\ndef should_add():\n    assert add(2, 2) == 4\n"}
    repo.commit({f"packages/sums/{path}": text for path, text in (ADD | settings | test).items()})
    repo.patch({"packages/sums/app.py": BUGGY["app.py"]})
    assert accused(verify(repo, *ONCE)) == ["packages/sums/tests/test_a.py::should_add"]


def test_a_sub_project_that_cannot_start_is_named_and_hides_no_other_fault(repo):
    example = {
        "a/pytest.ini": "[pytest]\n",
        "a/conftest.py": "import absent\n",
        "a/test_b.py": "def test_b(): assert b",
    }
    repo.commit(ADD | TEST_ADD | example | {"tests/test_c.py": TEST_ADD["tests/test_a.py"]})
    repo.patch(TIDIED)
    said = " ".join(repo.run("verify", "--base", "main").stdout.split())
    assert "No vote for a/test_b.py::test_b: it errored on both trees (ModuleNotFoundError: No module named" in said
    mistyped = verify(repo, "--", "--nope")
    assert "unrecognized arguments: --nope" in mistyped.report["obstacles"][0]["problem"]
    assert (mistyped.verdict, mistyped.findings()) == ("void", [])


def test_arguments_go_to_pytest_and_xdist_works(repo):
    tests = TEST_ADD["tests/test_a.py"] + "\ndef test_b():\n    assert add(1, 1) == 2\n"
    repo.commit(ADD | {"tests/test_a.py": tests})
    repo.patch(BUGGY)
    outcome = verify(repo, *ONCE, "--", "-p", "xdist.plugin", "-n", "2")
    assert (accused(outcome), evidence(outcome)) == ([ADD_ID], {"app.add": "guarded"})
    assert verify(repo, "--", "-k", "no_such_test").verdict == "void"


def test_an_edit_that_an_old_test_fails_on_is_not_also_called_unnoticed(shop):
    loosened = SAMPLE[TEST_BOOK].replace("== 2", "> 0")
    shop.patch({BOOK: SAMPLE[BOOK].replace("100", "10"), TEST_BOOK: loosened})
    outcome = shop.check(command="verify")
    assert {finding["rule"] for finding in outcome.findings()} == {"check-weakened", "voter-failed"}
