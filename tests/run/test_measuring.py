"""Breaking changed statements: who gets the credit, and what a break may not do to the run."""

import pytest
from run.samples import ADD, ALSO_SOUND, ORDINARY, TEST_ADD, TIDIED, WITNESS, cap, evidence, lines, verify
from run.samples import with_property as add_property


def functions(**bodies):
    return {"app.py": "".join(f"def {name}(a):\n    {body}\n\n\n" for name, body in bodies.items())}


def checks(path="tests/test_a.py", **assertions):
    tests = "".join(f"def test_{name}():\n    {body}\n\n\n" for name, body in assertions.items())
    return {path: f"import os, pytest, app\n\n\n{tests}"}


def test_a_test_must_object_to_a_wrong_result_and_not_only_to_none_or_a_crash(repo):
    tests = checks(
        exact="assert app.exact(2) == 4",
        present="assert app.present(2) is not None",
        typed="assert isinstance(app.typed(2), int)",
        crash="assert app.pick(2) is not None",
    )
    pick = "place = {}\n    return 'abcde'[place]"
    repo.commit(functions(exact="return 4", present="return 4", typed="return 4", pick=pick.format(4)) | tests)
    doubled = "return a + a"
    repo.patch(functions(exact=doubled, present=doubled, typed=doubled, pick=pick.format("a + a")))
    outcome = verify(repo)
    assert evidence(outcome) == dict.fromkeys(["app.present", "app.typed", "app.pick"], "untested") | {
        "app.exact": "guarded"
    }
    (row,) = [row for row in outcome.report["statements"] if row["symbol"] == "app.present"]
    assert [each["broken"] for each in row["unnoticed"]] == ["(a + a) + 1", "(a + a) // 2"]
    assert verify(repo).report["statements"] == outcome.report["statements"]


def test_only_the_part_that_changed_is_broken(repo):
    tests = checks(size="assert app.describe(2)['size'] == 2")
    repo.commit(functions(describe="return {'size': a}") | tests)
    repo.patch(functions(describe="return {'size': a, 'double': a + a}"))
    assert evidence(verify(repo)) == {"app.describe": "untested"}


def test_a_new_operand_or_arm_is_guarded_only_by_a_test_in_which_it_gives_the_answer(repo):
    branch = "if {}:\n        return True\n    return False"
    edits = {
        "widened": (branch.format("a > 0"), branch.format("a > 0 or a == -7")),
        "narrowed": (branch.format("a > 0 and a < 9"), branch.format("a > 0 and a != 7 and a < 9")),
        "returned": ("return a > 0", "return a > 0 or a == -7"),
        "arm": ("return a > 0", "return True if a == -7 else a > 0"),
        "shortcut": (branch.format("a > 0"), branch.format("a != 0 and a > 0")),
        "own": ("return a > 0", "return a > 0 or a == -7"),
    }
    tests = checks(**{name: f"assert app.{name}(2) and not app.{name}(0)" for name in edits})
    repo.commit(functions(**{name: old for name, (old, _) in edits.items()}) | tests)
    own_test = checks("tests/test_new.py", seven="assert app.own(-7)")
    repo.patch(functions(**{name: new for name, (_, new) in edits.items()}) | own_test)
    untested = dict.fromkeys(["app.widened", "app.narrowed", "app.returned", "app.arm"], "untested")
    assert evidence(verify(repo)) == untested | {"app.shortcut": "guarded", "app.own": "self-graded"}


def test_an_edit_to_a_part_that_no_test_evaluates_is_untested(repo):
    repo.commit(functions(size="return a if a > 0 else abs(a)") | checks(size="assert app.size(2) == 2"))
    repo.patch(functions(size="return a if a > 0 else len(a)"))
    (row,) = verify(repo).report["statements"]
    assert (row["evidence"], row["reason"]) == ("untested", "tests run it, but none comes to the part that changed")


def test_a_removed_statement_is_judged_on_the_base(repo):
    guard = "if a < 0:\n        raise ValueError\n    "
    tests = checks(
        loose="assert app.loose(2) == 2", tidy="assert app.tidy([1]) == [1, 0]", own="assert app.own(1) == 1"
    )
    tidy = "b = list(a)\n    b.append(0)\n    return b"
    repo.commit(functions(loose=guard + "return a", tidy=tidy, own=guard + "return a") | tests)
    own_test = checks("tests/test_new.py", negative="assert app.own(-1) == -1")
    repo.patch(functions(loose="return a", tidy="return [*a, 0]", own="return a") | own_test)
    assert evidence(verify(repo)) == {"app.loose": "untested", "app.tidy": "guarded", "app.own": "self-graded"}


def test_a_part_that_an_edit_removes_is_not_guarded_by_what_is_left(repo):
    tests = checks(lost="assert app.lost(2) and not app.lost(0)", own="assert app.own(2) and not app.own(0)")
    repo.commit(functions(lost="return a > 0 and a < 9", own="return a > 0 and a < 9") | tests)
    repo.patch(
        functions(lost="return a > 0", own="return a > 0") | checks("tests/test_new.py", big="assert app.own(10)")
    )
    assert evidence(verify(repo)) == {"app.lost": "untested", "app.own": "self-graded"}


def test_undoing_an_edit_is_a_break_for_the_patchs_own_tests(repo):
    repo.commit(functions(is_big="return a > 1000") | checks(old="assert app.is_big(5000) and not app.is_big(1)"))
    repo.patch(functions(is_big="return a > 100") | checks("tests/test_new.py", new="assert app.is_big(500)"))
    assert evidence(verify(repo)) == {"app.is_big": "self-graded"}


def test_a_property_proves_only_what_it_would_notice(repo):
    before = "def note(draws):\n    return {}\n"
    add_property(
        repo,
        code=cap("note(draws) is not None and sum(draws) <= cap and min(draws) >= 0", before.format(0)),
        cases=[ORDINARY, WITNESS],
    )
    repo.patch(cap(f"note(draws) is not None and {ALSO_SOUND}", before.format("len(draws)")))
    assert evidence(verify(repo)) == {"cap.allowed": "proven", "cap.note": "untested"}


def test_a_failure_counts_only_from_a_test_that_passes_unbroken(repo, tmp_path):
    once = f"assert app.add(2, 2) is not None and not os.path.exists({str(tmp_path / 'ran')!r})"
    repo.commit(ADD | checks(once=f"{once}\n    open({str(tmp_path / 'ran')!r}, 'w').close()"))
    repo.patch(TIDIED)
    (row,) = verify(repo).report["statements"]
    assert (row["evidence"], row["measured"]) == ("untested", False)


def test_a_test_that_needs_its_neighbour_still_notices(repo):
    repo.commit(ADD | checks(first="os.seen = 2", second="assert app.add(os.seen, 2) == 4"))
    repo.patch(TIDIED)
    assert evidence(verify(repo)) == {"app.add": "guarded"}


@pytest.mark.parametrize(
    "harm",
    ["while True: pass", "__import__('time').sleep(600)", "__import__('os')._exit(0)", "[b'x' * 10**12]"],
    ids=["spins", "sleeps", "exits", "eats memory"],
)
def test_a_break_that_does_harm_still_gets_an_answer(repo, harm):
    body = "if {}:\n        return a\n    " + harm
    tests = checks(one="assert app.one(1) == 1", two="assert app.two(1) is not None")
    repo.commit(functions(one=body.format("a"), two="return 2") | tests)
    repo.patch(functions(one=body.format("abs(a)"), two="return a + a"))
    assert evidence(verify(repo)) == {"app.one": "guarded", "app.two": "untested"}


def test_a_break_that_spoils_a_file_in_the_tree_does_not_touch_the_next(repo):
    source = """
        import pathlib
        STORE = pathlib.Path(__file__).with_name("store.txt")

        def save(a):
            STORE.write_text(str({0}))

        def stored(a):
            if not pathlib.Path("cache").exists():
                pathlib.Path("cache").write_text(str({0}))
            return pathlib.Path("cache").read_text()
    """
    tests = checks(a="assert open('store.txt').read() == '4'\n    app.save(2)", b="assert app.stored(2) == '4'")
    repo.commit({"app.py": source.format(4), "store.txt": "4"} | tests)
    repo.patch({"app.py": source.format("a + a")})
    assert evidence(verify(repo)) == {"app.save": "untested", "app.stored": "guarded"}


def test_what_the_budget_leaves_unmeasured_is_not_guarded(repo):
    repo.commit(ADD | TEST_ADD | {"auditor.toml": "[verify]\nbudget = 0\n"})
    repo.patch(TIDIED)
    outcome = verify(repo)
    (row,) = outcome.report["statements"]
    assert (outcome.verdict, row["measured"]) == ("unproven", False)
    assert "budget" in row["reason"]
    assert verify(repo, "--budget", "60").verdict == "guarded"


@pytest.mark.parametrize("arguments", [["--affected"], ["--", "-p", "xdist.plugin", "-n", "2"]])
def test_it_measures_a_part_of_the_suite_and_under_xdist(repo, arguments):
    tests = checks(sharp="assert app.sharp(2) == 4", blunt="assert app.blunt(2) is not None")
    repo.commit(functions(sharp="return 4", blunt="return 4") | tests)
    repo.patch(functions(sharp="return a + a", blunt="return a + a"))
    assert evidence(verify(repo, *arguments)) == {"app.sharp": "guarded", "app.blunt": "untested"}


def test_a_thread_that_an_import_starts_is_there_for_each_break(repo):
    pool = (
        "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n"
    )
    tests = checks(add="assert app.POOL.submit(app.add, 2, 2).result() == 4")
    repo.commit({"app.py": pool + ADD["app.py"]} | tests)
    repo.patch({"app.py": pool + TIDIED["app.py"]})
    assert lines(verify(repo)) == {"return sum([a, b])": "guarded"}


def test_a_shortcut_that_changes_nothing_when_left_out_is_broken_another_way(repo):
    loop = "total = 0\n    for each in a:\n        {}total += each\n    return total"
    repo.commit(functions(add_up=loop.format("")) | checks(add="assert app.add_up([1, 0, 2]) == 3"))
    repo.patch(functions(add_up=loop.format("if each == 0:\n            continue\n        ")))
    assert evidence(verify(repo)) == {"app.add_up": "guarded"}


def test_a_statement_that_no_break_could_change_needs_only_to_be_run(repo):
    old = "if a:\n        return 1\n    return 2"
    new = "found = 0\n    if a:\n        found = 1\n    else:\n        found = 2\n    return found"
    repo.commit(functions(run=old, idle=old) | checks(run="assert (app.run(1), app.run(0)) == (1, 2)"))
    repo.patch(functions(run=new, idle=new))
    assert evidence(verify(repo)) == {"app.run": "guarded", "app.idle": "untested"}


def test_a_statement_whose_meaning_changes_is_measured_though_its_file_does_not(repo):
    user = "from helpers import capwords\n\n\ndef title(a):\n    return capwords(a)\n"
    helper = {"helpers.py": "def capwords(a):\n    return a.title()\n"}
    repo.commit(helper | {"app.py": user} | checks(title="assert app.title('a b') == 'A B'"))
    repo.patch({"helpers.py": "from string import capwords\n"})
    (row,) = [row for row in verify(repo).report["statements"] if row["path"] == "app.py"]
    assert (row["evidence"], row["measured"]) == ("guarded", True)


def test_the_one_case_that_notices_is_found_in_any_batch(repo):
    test = """
        import app, pytest

        @pytest.mark.parametrize("n", range(200))
        def test_add(n):
            assert app.add(n, 1) == 200 or n != 199
    """
    repo.commit(ADD | {"tests/test_a.py": test})
    repo.patch(TIDIED)
    assert evidence(verify(repo)) == {"app.add": "guarded"}
