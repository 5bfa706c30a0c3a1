"""Who executes a changed statement: in threads, child processes, shared fixtures and on import too."""

import contextlib
import os
import resource

import pytest
from run.samples import ADD, TIDIED, evidence, lines, verify

FUNCTIONS = ("direct", "dormant", "threaded", "spawned", "forked", "dynamic", "shared", "on_import", "Box.open")


def library(value):
    plain = "".join(f"def {name}():\n    return {value}\n\n" for name in FUNCTIONS[:-1])
    return {
        "app.py": f"""{plain}
class Box:
    async def open(self):
        '''Kept.'''
        return {value}

LOADED = on_import()

def route(rare):
    return dormant() if rare else direct()
"""
    }


TESTS = """
    import asyncio, multiprocessing, subprocess, sys, pytest
    from concurrent.futures import ThreadPoolExecutor
    import app

    def test_route():
        assert app.route(False) == 1

    def test_thread():
        assert ThreadPoolExecutor().submit(app.threaded).result() == 1

    def test_child():
        code = "import app; print(app.spaw" + "ned())"
        assert subprocess.check_output([sys.executable, "-c", code], cwd="/") == b"1\\n"

    def test_fork():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply(app.forked) == 1

    def test_by_name():
        assert vars(app)["cimanyd"[::-1]]() == 1

    @pytest.fixture(scope="module")
    def value():
        return app.shared()

    def test_checks_nothing(value):
        pass

    def test_fixture(value):
        assert value == 1

    def test_loaded():
        assert app.LOADED == 1

    def test_method():
        assert (asyncio.run(app.Box().open()), app.Box.open.__doc__) == (1, "Kept.")
"""


def test_a_statement_is_guarded_wherever_a_voter_executes_it(repo):
    repo.commit(library("1") | {"tests/test_a.py": TESTS})
    repo.patch(library("len('a')"))
    expected = {f"app.{name}": "guarded" for name in FUNCTIONS} | {"app.dormant": "untested"}
    assert evidence(verify(repo)) == expected


def test_a_test_that_gained_checks_votes_with_the_old_ones(repo):
    test = "import app\n\ndef test_add():\n    assert app.add(2, 2) == 4\n"
    repo.commit(ADD | {"tests/test_a.py": test})
    source = TIDIED["app.py"] + "\ndef half(a):\n    return a // 2\n"
    repo.patch({"app.py": source, "tests/test_a.py": test + "    assert app.half(4) == 2\n"})
    assert evidence(verify(repo)) == {"app.add": "guarded", "app.half": "self-graded"}


def test_a_script_is_measured(repo):
    test = """
        import subprocess, sys

        def test_script():
            assert subprocess.check_output([sys.executable, "-u", "app.py", "a"]) == b"1 app.py\\n"
    """
    script = """
        import sys

        def main():
            return {0}

        def other():
            return {0}

        if __name__ == "__main__":
            other()
            print(main(), sys.argv[0])
    """
    repo.commit({"app.py": script.format(1), "tests/test_a.py": test})
    repo.patch({"app.py": script.format("len(sys.argv[1:])")})
    assert evidence(verify(repo)) == {"app.main": "guarded", "app.other": "untested"}


def test_code_that_another_loader_compiles_is_left_to_inference(repo):
    test = """
        import runpy
        import app

        def test_add():
            assert runpy.run_path(app.__file__)["add"](2, 2) == 4 or app.add(2, 2) == 4
    """
    repo.commit(ADD | {"tests/test_a.py": test})
    repo.patch(TIDIED)
    (row,) = verify(repo).report["statements"]
    assert not row["measured"]


def test_what_runs_on_import_is_broken_in_a_fresh_import(repo):
    source = """
        {names}
        def shout(function):
            return lambda *given: function(*given).upper()

        class Plan:
            seats = {seats}
            {rooms}

        def fee(amount{rate}):
            return amount * {used}

        {decorator}
        def label(name):
            return {label}
    """
    tests = """
        import app

        def test_all():
            assert (app.Plan.seats, app.fee(2), app.label("a")) == (5, 6, "A")
    """
    before = {"names": "", "seats": "5", "rooms": "", "rate": "", "used": "3", "decorator": "", "label": "name.upper()"}
    after = {
        "names": "SEATS = len('abcd')",
        "seats": "SEATS + 1",
        "rooms": "rooms = 2",
        "rate": ", rate=3",
        "used": "rate",
        "decorator": "@shout",
        "label": "str(name)",
    }
    repo.commit({"app.py": source.format(**before), "tests/test_a.py": tests})
    repo.patch({"app.py": source.format(**after)})
    found = lines(verify(repo))
    assert found.pop("rooms = 2") == "untested"
    assert set(found.values()) == {"guarded"}
    assert {"SEATS = len('abcd')", "seats = SEATS + 1", "def fee(amount, rate=3):", "@shout"} <= found.keys()


RATES = """
    _rates = dict()

    def work_out(zone):
        return {}

    def rate(zone):
        if zone not in _rates:
            _rates[zone] = work_out(zone)
        return _rates[zone]
"""
IN_TEST = "from app import rate\n\ndef test_kind():\n    assert isinstance(rate('eu'), int)\n"
IN_FIXTURE = """
    import pytest
    from app import rate

    @pytest.fixture(scope="module")
    def eu():
        return rate("eu")

    def test_kind(eu):
        assert isinstance(eu, int)
"""


@pytest.mark.parametrize("blunt", [IN_TEST, IN_FIXTURE], ids=["in a test", "in a fixture"])
def test_a_cache_does_not_hide_a_statement_from_later_tests(repo, blunt):
    sharp = "from app import rate\n\ndef test_rate():\n    assert rate('eu') == 6\n"
    repo.commit({"app.py": RATES.format(6), "tests/test_a.py": blunt, "tests/test_b.py": sharp})
    repo.patch({"app.py": RATES.format("len(zone) * 3")})
    assert evidence(verify(repo)) == {"app.work_out": "guarded"}


def test_a_fixture_that_can_be_set_up_only_once_is_not_taken_for_a_cache(repo, tmp_path):
    conftest = """
        import pytest

        registered = []

        @pytest.fixture(scope="session", autouse=True)
        def plugin():
            assert not registered
            registered.append(1)
    """
    bystander = f"""
        import app

        def test_other():
            print(file=open({str(tmp_path / "runs")!r}, "a"))
            assert app.rate
    """
    tests = {"tests/conftest.py": conftest, "tests/test_a.py": IN_TEST, "tests/test_b.py": bystander}
    repo.commit({"app.py": "def rate(zone):\n    return 6\n"} | tests)
    repo.patch({"app.py": "def rate(zone):\n    return len(zone) * 3\n"})
    assert evidence(verify(repo)) == {"app.rate": "untested"}
    assert (tmp_path / "runs").read_text() == "\n"


def test_a_data_file_counts_only_if_a_test_notices_its_new_value(repo):
    source = """
        import json, pathlib

        def load(name):
            return json.loads((pathlib.Path(__file__).parent / "rates" / f"{name}.json").read_text())
    """
    tests = """
        from shop import load

        def test_rates():
            assert load("checked")["rate"] == 20
            assert load("opened")["rate"] > 0
    """
    names = ("checked", "opened", "shut")
    repo.commit(
        {"shop/__init__.py": source, "tests/test_a.py": tests}
        | {f"shop/rates/{name}.json": '{"rate":20}' for name in names}
    )
    repo.patch({f"shop/rates/{name}.json": '{"name": "a",\n "rate": 20}' for name in names})
    rows = {row["path"]: (row["evidence"], row["reason"]) for row in verify(repo).report["statements"]}
    assert rows == {
        "shop/rates/checked.json": ("guarded", "an old test fails when it is broken"),
        "shop/rates/opened.json": ("untested", "tests run it, and none fails when it is broken"),
        "shop/rates/shut.json": ("untested", "no test opens it"),
    }


def test_a_test_may_take_away_what_the_switches_use(repo):
    test = """
        import sys
        from app import add

        def test_add(monkeypatch):
            monkeypatch.delattr(sys, "_getframe")
            result = add(2, 2)
            monkeypatch.undo()
            assert result == 4
    """
    repo.commit(ADD | {"tests/test_a.py": test})
    repo.patch(TIDIED)
    assert verify(repo).verdict == "guarded"


@pytest.mark.parametrize(
    ("flags", "environment"),
    [([], "{}"), ([], "dict(os.environ, PYTHONPATH='elsewhere')"), (["-I"], "None"), (["-u", "-E"], "None")],
    ids=["no variables", "its own search path", "isolated", "ignoring the variables"],
)
def test_a_child_python_is_pinned_and_measured_whatever_its_environment(repo, flags, environment):
    test = f"""
        import os, subprocess, sys

        def test_child():
            command = [sys.executable, *{flags}, "-c", "import app; print(app.add(2, 2))"]
            assert subprocess.check_output(command, cwd="/", env={environment}) == b"4\\n"
    """
    repo.commit(ADD | {"tests/test_a.py": test})
    repo.patch(TIDIED)
    assert evidence(verify(repo)) == {"app.add": "guarded"}


def test_the_auditor_and_the_project_may_hold_over_a_thousand_files_open(repo):
    """`select` refuses a descriptor from 1,024."""
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 4096:
        pytest.skip("too few files may be open")
    hoard = "import os\nHELD = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]\n"
    repo.commit(
        ADD | {"tests/conftest.py": hoard, "tests/test_a.py": "import app\ndef test_a(): assert app.add(2, 2) == 4"}
    )
    repo.patch(TIDIED)
    with contextlib.ExitStack() as held:
        for _ in range(1100):
            held.enter_context(open(os.devnull))
        (row,) = verify(repo).report["statements"]
    assert (row["evidence"], row["measured"]) == ("guarded", True)
