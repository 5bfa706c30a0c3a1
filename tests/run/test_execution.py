"""What really ran takes the place of static reach."""

from run.samples import ADD, TIDIED, evidence, verify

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


def test_a_symbol_is_guarded_only_by_a_voter_that_executed_it(repo):
    repo.commit(library("1") | {"tests/test_a.py": TESTS})
    repo.patch(library("len('a')"))
    assert evidence(repo.check())["app.dormant"] == "guarded"
    expected = {f"app.{name}": "guarded" for name in FUNCTIONS} | {"app.dormant": "untested"}
    assert evidence(verify(repo)) == expected


def test_a_test_that_gained_checks_votes_with_the_old_ones(repo):
    test = "import app\n\ndef test_add():\n    assert app.add(2, 2) == 4\n"
    repo.commit(ADD | {"tests/test_a.py": test})
    source = TIDIED["app.py"] + "\ndef half(a):\n    return a // 2\n"
    repo.patch({"app.py": source, "tests/test_a.py": test + "    assert app.half(4) == 2\n"})
    assert evidence(verify(repo)) == {"app.add": "guarded", "app.half": "self-graded"}


def test_a_script_that_the_agent_cannot_see_into_is_left_to_the_graph(repo):
    test = """
        import subprocess, sys
        import app

        def test_script():
            assert subprocess.check_output([sys.executable, app.__file__]) == b"1\\n" or app.main() == 1
    """
    script = "def main():\n    return {}\n\nif __name__ == '__main__':\n    print(main())\n"
    repo.commit({"app.py": script.format(1), "tests/test_a.py": test})
    repo.patch({"app.py": script.format("len('a')")})
    assert evidence(verify(repo)) == {"app.main": "guarded"}
