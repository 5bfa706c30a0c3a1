"""Failures agree with one plain pytest run, whatever the order of the tests or the measuring does."""

import os
import tempfile

import pytest
from run.samples import ADD, ADD_ID, TEST_ADD, TIDIED, accused, ledger, verify

ONCE = ("--jobs", "2", "--repeats", "1")


def in_file(name, body, cases=1):
    test = f"@pytest.mark.parametrize('n', range({cases}))\ndef test_{name}(n):\n    {body}\n"
    return {f"tests/test_{name}.py": f"import os, time, pytest, app\n\n{test}"}


def shop(on_sale):
    return {"app.py": f"RATES = {{'eu': 2}}\n\ndef sale():\n    {on_sale}\n\ndef rate():\n    return RATES['eu']\n"}


CLEAN, LEAKY = shop("return dict(RATES, eu=1)"), shop("RATES.update(eu=1); return RATES")
SALE = "time.sleep(0.002); assert app.sale() == {'eu': 1}"
RATE = "assert app.rate() == 2"


def own_failures(outcome):
    return [test for finding in outcome.findings("new-test-failed") for test in finding["tests"]]


def test_a_fault_that_shows_only_after_another_file_accuses_the_patch(repo):
    repo.commit(CLEAN | in_file("a", SALE, cases=30) | in_file("b", RATE, cases=30))
    repo.patch(LEAKY)
    (finding,) = verify(repo, *ONCE).findings("voter-failed")
    assert finding["message"] == (
        "tests/test_b.py::test_b passes on the base, and fails on the patch's code. It passes when it runs alone."
    )


def test_a_fault_that_pytests_order_never_shows_accuses_nobody(repo):
    repo.commit(CLEAN | in_file("a", RATE) | in_file("b", SALE))
    repo.patch(LEAKY)
    assert verify(repo, *ONCE).report["run"]["outcomes"] == {"passed": 2}


@pytest.mark.parametrize("ledgered", ["a", "b"])
def test_a_ledgers_test_keeps_its_place_in_the_order(repo, ledgered):
    repo.commit(CLEAN | in_file("a", SALE) | in_file("b", RATE))
    repo.commit(ledger(check=None, tests=[f"tests/test_{ledgered}.py"]))
    repo.patch(LEAKY)
    assert accused(verify(repo, *ONCE)) == ["tests/test_b.py::test_b"]


def test_a_test_that_needs_an_earlier_file_accuses_though_it_fails_alike_when_alone_on_the_base(repo):
    tests = in_file("a", "assert app.sale() is None") | in_file("b", "assert app.RATES['uk'] == 1")
    repo.commit(shop("RATES['uk'] = 1") | tests)
    repo.patch(shop("dict(RATES)['uk'] = 1"))
    assert accused(verify(repo, *ONCE)) == ["tests/test_b.py::test_b"]


@pytest.mark.parametrize(("rate", "failing"), [(2, ["tests/test_b.py::test_b"]), (1, [])])
def test_the_patchs_own_test_runs_after_the_old_ones_before_it(repo, rate, failing):
    repo.commit(CLEAN | in_file("a", SALE))
    repo.patch(LEAKY | in_file("b", f"assert app.rate() == {rate}"))
    assert own_failures(verify(repo, *ONCE)) == failing


def test_an_earlier_test_that_hangs_stops_neither_run(repo, tmp_path):
    hangs = f"open({str(tmp_path / 'shared')!r}, 'w').close(); time.sleep(600)"
    repo.commit(ADD | in_file("a", hangs) | in_file("b", "assert app.add(2, 2) == 4"))
    repo.patch(TIDIED | in_file("c", "assert app.add(1, 1) == 3"))
    outcome = verify(repo, "--jobs", "2", "--repeats", "0", "--timeout", "1")
    assert (accused(outcome), own_failures(outcome)) == ([], ["tests/test_c.py::test_c"])


@pytest.fixture
def shared_folder():
    """Where there is one, in memory: that lies under /dev, though it is no device."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as folder:
        yield folder


def test_the_two_runs_take_turns_with_what_they_share(repo, shared_folder):
    busy = f"{shared_folder}/busy"
    body = f"os.mkdir({busy!r}); time.sleep(0.05); os.rmdir({busy!r}); assert app.add(n, 1) == n + 1"
    repo.commit(ADD | in_file("a", body, cases=20))
    repo.patch(TIDIED | in_file("b", body))
    outcome = verify(repo, *ONCE)
    assert (outcome.verdict, own_failures(outcome)) == ("guarded", [])
    assert "Repeating" not in outcome.stderr


SERVER = """
    import os, pytest

    @pytest.fixture(scope="session")
    def server():
        os.mkdir({0!r})
        yield
        os.rmdir({0!r})
"""


def test_a_session_fixture_gives_up_the_turn_after_its_last_test(repo, tmp_path):
    """Each run's second test waits to see the other run's."""
    uses_server = "import app\n\ndef test_a(server):\n    assert app.add(2, 2) == 4\n"
    meets = f"""
        import os, pathlib, time

        def test_arrive():
            pathlib.Path({str(tmp_path)!r}, f"run{{os.getpid()}}").touch()

        def test_meet():
            deadline = time.monotonic() + 20
            while len(list(pathlib.Path({str(tmp_path)!r}).glob("run*"))) < 2:
                assert time.monotonic() < deadline
                time.sleep(0.01)
    """
    conftest = SERVER.format(str(tmp_path / "port"))
    repo.commit(ADD | {"tests/conftest.py": conftest, "tests/test_a.py": uses_server, "tests/test_b.py": meets})
    repo.patch(TIDIED | in_file("c", "assert app.add(1, 1) == 2"))
    outcome = verify(repo, *ONCE)
    assert (outcome.verdict, outcome.report["run"]["outcomes"]) == ("guarded", {"passed": 3})
    assert "did not pass" not in outcome.stderr


def test_a_test_that_needs_a_session_fixture_without_asking_for_it_still_votes(repo, tmp_path):
    port = str(tmp_path / "port")
    tests = {"tests/conftest.py": SERVER.format(port), "tests/test_a.py": "def test_a(server):\n    pass\n"}
    repo.commit(ADD | tests | in_file("b", f"assert os.path.exists({port!r})"))
    repo.patch(TIDIED | in_file("0", "assert app.add(1, 1) == 2"))
    assert verify(repo, *ONCE).report["run"]["outcomes"] == {"passed": 2}


def test_a_voters_assertions_are_rewritten_as_pytest_would(repo):
    """Without that the first object is freed at once, and the second gets its address."""
    repo.commit({"app.py": "def get():\n    return Ellipsis\n"} | in_file("a", "assert id(app.get()) == id(app.get())"))
    repo.patch({"app.py": "def get():\n    return object()\n"})
    assert accused(verify(repo, *ONCE)) == ["tests/test_a.py::test_a"]


def test_a_clash_that_the_two_runs_cannot_see_blames_nobody(repo, tmp_path):
    (tmp_path / "lock").touch()
    body = (
        f"import fcntl; lock = open({str(tmp_path / 'lock')!r}); fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB); "
        "time.sleep(0.1); lock.close(); assert app.add(n, 1) == n + 1"
    )
    repo.commit(ADD | in_file("a", body, cases=8))
    repo.patch(TIDIED | in_file("b", body))
    outcome = verify(repo, *ONCE)
    assert (accused(outcome), own_failures(outcome), outcome.report["run"]["outcomes"]) == ([], [], {"passed": 1})


def test_a_test_that_only_the_switches_fail_loses_its_vote_and_accuses_nobody(repo):
    reads_bytecode = "assert not [name for name in app.add.__code__.co_names if name != 'sum']"
    repo.commit(ADD | TEST_ADD | in_file("b", reads_bytecode))
    repo.patch(TIDIED | in_file("c", reads_bytecode + " and app.add(1, 1) == 2"))
    outcome = verify(repo, "--jobs", "1", "--repeats", "1")
    assert (outcome.verdict, accused(outcome), own_failures(outcome)) == ("guarded", [], [])
    assert "being measured" in outcome.tests["tests/test_b.py::test_b"]["reason"]


def test_what_a_first_run_leaves_in_the_tree_does_not_excuse_its_failure(repo):
    fails_first = "return a + b + (0 if os.path.exists('ran') else bool(open('ran', 'w')))"
    repo.commit(ADD | TEST_ADD)
    repo.patch(
        {"app.py": f"import os\ndef add(a, b):\n    {fails_first}\n"} | in_file("0", "assert app.add(1, 1) == 2")
    )
    outcome = verify(repo, *ONCE)
    assert (accused(outcome), own_failures(outcome)) == ([ADD_ID], ["tests/test_0.py::test_0"])
