"""The right interpreter imports the right tree, whatever is installed or inherited."""

import shutil
import sysconfig
import tempfile
import venv
from pathlib import Path

import iniconfig
import pytest
from run.samples import ADD, ADD_ID, BUGGY, TEST_ADD, TIDIED, accused, evidence, verify

PACKAGE = {"src/app/__init__.py": "from app.sums import add\n", "src/app/sums.py": ADD["app.py"]}
EDITABLE_FINDER = """
import importlib.machinery, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.partition(".")[0] == "app":
            return importlib.machinery.PathFinder.find_spec(name, [{0!r}, {0!r} + "/app"])

sys.meta_path.{1}
"""


def environment(folder, with_pytest=True):
    """A real virtual environment that borrows this one's pytest. Returns its site-packages."""
    venv.create(folder, symlinks=True)
    (packages,) = Path(folder).glob("lib/*/site-packages")
    if with_pytest:
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages


def install(kind, source, packages):
    if kind == "regular":
        shutil.copytree(source / "app", packages / "app")
    elif kind == "path":
        (packages / "app.pth").write_text(str(source))
    else:
        place = "insert(0, Finder)" if kind == "first finder" else "append(Finder)"
        (packages / "app_finder.py").write_text(EDITABLE_FINDER.format(str(source), place))
        (packages / "app.pth").write_text("import app_finder")


@pytest.mark.parametrize(
    ("kind", "patch"),
    [
        ("regular", {"src/app/sums.py": BUGGY["app.py"]}),
        ("path", {"src/app/sums.py": BUGGY["app.py"]}),
        ("first finder", {"src/app/sums.py": BUGGY["app.py"]}),
        ("last finder", {"src/app/sums.py": None}),
    ],
)
def test_an_installed_copy_does_not_answer_for_the_patch(repo, tmp_path, kind, patch):
    repo.commit(PACKAGE | TEST_ADD)
    repo.patch(patch)
    repo.git("switch", "-q", "main")
    install(kind, repo.path / "src", environment(tmp_path / "env"))
    assert accused(verify(repo, "--head", "patch", "--python", str(tmp_path / "env"), "--repeats", "0")) == [ADD_ID]


@pytest.mark.parametrize("package", ["iniconfig", "app"], ids=["by itself", "through a plugin"])
def test_what_pytest_imports_as_it_starts_comes_from_the_tree_and_is_broken_there(repo, package):
    sources = Path(iniconfig.__file__).parent.glob("*.py")
    library = {
        f"src/{package}/{path.name}": "from __future__ import annotations\n" + path.read_text() for path in sources
    }
    main = f"src/{package}/__init__.py"
    test = f"from {package} import A, B\n\ndef test_a():\n    assert A == 1 and isinstance(B, int)\n"
    plugin = {"plugin.py": f"import {package}\n", "pytest.ini": "[pytest]\naddopts = -p plugin\n"}
    repo.commit(library | plugin | {main: library[main] + "A = 1\nB = 2\n", "tests/test_a.py": test})
    repo.patch({main: library[main] + "A = len('a')\nB = len('ab')\n"})
    assert evidence(verify(repo)) == {f"{package}.A": "guarded", f"{package}.B": "untested"}


def test_coverage_is_not_measured(repo):
    """The plugin starts as pytest-cov does."""
    plugin = """
        import pytest

        def pytest_addoption(parser):
            parser.addoption("--cov", action="append", default=[], dest="cov_source")

        @pytest.hookimpl(tryfirst=True)
        def pytest_load_initial_conftests(early_config):
            assert not early_config.known_args_namespace.cov_source
    """
    repo.commit(
        ADD | TEST_ADD | {"cov_plugin.py": plugin, "pytest.ini": "[pytest]\naddopts = -p cov_plugin --cov app\n"}
    )
    repo.patch(TIDIED)
    assert verify(repo).verdict == "guarded"


def test_a_module_from_elsewhere_makes_the_audit_void(repo, tmp_path):
    repo.commit(PACKAGE | TEST_ADD)
    packages = environment(tmp_path / "env")
    install("regular", repo.path / "src", packages)
    (packages / "early.pth").write_text("import app")
    repo.patch({"src/app/sums.py": BUGGY["app.py"]})
    outcome = verify(repo, "--python", str(tmp_path / "env"))
    assert (outcome.status, outcome.verdict) == (2, "void")
    assert "not from the tree under test" in outcome.report["obstacles"][0]["problem"]


def test_inherited_settings_cannot_turn_a_failure_into_a_pass(repo, tmp_path, monkeypatch):
    above = tmp_path / "above"
    above.mkdir()
    (above / "conftest.py").write_text("def pytest_pyfunc_call():\n    return True\n")
    (above / "pytest.ini").write_text("[pytest]\n")
    monkeypatch.setattr(tempfile, "tempdir", str(above))
    monkeypatch.setenv("PYTEST_ADDOPTS", "--collect-only")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    test = "from helper import expect\nfrom app import add\n\ndef test_add():\n    expect(add(2, 2), 4)\n"
    repo.commit(ADD | {"tests/test_a.py": test, "tests/helper.py": "def expect(a, b):\n    assert a == b\n"})
    repo.patch(BUGGY)
    assert accused(verify(repo, "--repeats", "0")) == [ADD_ID]
    assert sorted(path.name for path in above.iterdir()) == ["conftest.py", "pytest.ini"]


def test_the_local_environment_is_used_unless_the_patch_commits_it(repo, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV")
    repo.commit(ADD | TEST_ADD | {".gitignore": ".venv\n"})
    repo.patch(TIDIED)
    environment(repo.path / ".venv")
    assert verify(repo).report["run"]["python_source"] == "the project's .venv"
    repo.git("add", "--force", ".venv/bin/python")
    assert verify(repo).report["run"]["python_source"] != "the project's .venv"


def test_an_unfit_python_is_named_and_the_static_findings_stand(repo, tmp_path):
    repo.commit(ADD | TEST_ADD)
    repo.patch(TIDIED)
    environment(tmp_path / "bare", with_pytest=False)
    outcome = verify(repo, "--python", str(tmp_path / "bare"))
    assert outcome.verdict == "void"
    assert "has no pytest" in outcome.report["obstacles"][0]["problem"]
    repo.commit({"tests/test_a.py": None})
    outcome = verify(repo, "--python", "no-such-python")
    assert outcome.verdict == "blocked"
    assert "did not start" in outcome.report["obstacles"][0]["problem"]


def test_generated_files_need_the_set_up_command(repo):
    repo.commit({"app.py": "import _version\n" + ADD["app.py"]} | TEST_ADD)
    repo.patch({"app.py": "import _version\n" + TIDIED["app.py"]})
    (obstacle,) = verify(repo).report["obstacles"]
    assert "No module named '_version'" in obstacle["problem"]
    assert "--setup" in obstacle["remedy"]
    assert verify(repo, "--setup", "touch _version.py").verdict == "guarded"
    assert (
        "status 3.\nno compiler"
        in verify(repo, "--setup", "echo no compiler; exit 3").report["obstacles"][0]["problem"]
    )


def test_uncommitted_work_is_run_and_a_bare_repository_will_do(repo, tmp_path):
    repo.commit(ADD | TEST_ADD)
    repo.patch(TIDIED)
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    assert verify(repo, "--repo", str(tmp_path / "bare.git"), "--head", "patch").verdict == "guarded"
    repo.write(BUGGY)
    assert accused(verify(repo, "--repeats", "0")) == [ADD_ID]


def test_nothing_is_written_or_removed_through_a_link(repo, tmp_path):
    outside = tmp_path / "outside"
    (outside / "kept").mkdir(parents=True)
    (repo.path / "link").symlink_to(outside)
    repo.commit(ADD | TEST_ADD | {"pytest.ini": "[pytest]\ntestpaths = tests\n"})
    shutil.rmtree(repo.path / "tests")
    (repo.path / "tests").symlink_to(outside)
    repo.patch(BUGGY)
    assert accused(verify(repo, "--repeats", "0")) == [ADD_ID]
    assert list(outside.rglob("*")) == [outside / "kept"]


def test_code_that_one_tree_compiled_has_its_own_path_in_another(repo):
    checks = """
        import app, other

        def test_{}():
            assert other.one.__code__.co_filename == other.__file__
            assert app.add.__code__.co_filename == app.__file__ and app.add(2, 2) == 4
    """
    repo.commit(ADD | {"other.py": "def one():\n    return 1\n", "tests/test_a.py": checks.format("old")})
    repo.patch(TIDIED | {"tests/test_b.py": checks.format("new")})
    outcome = verify(repo)
    assert outcome.verdict == "guarded"
    assert [each["result"] for each in outcome.report["run"]["own_tests"]] == ["passes-on-both"]


def test_a_compilers_warning_is_an_error_for_the_voters_though_another_run_allowed_it(repo):
    """The patch's own tests compile the module first, under settings that no longer mind."""
    late = "import time\n\ndef test_add():\n    time.sleep(1)\n    import app\n    assert app.add(2, 2) == 4\n"
    repo.commit(ADD | {"tests/test_a.py": late, "pytest.ini": "[pytest]\nfilterwarnings = error\n"})
    own = {"tests/test_0.py": TEST_ADD["tests/test_a.py"], "pytest.ini": "[pytest]\n"}
    repo.patch({"app.py": "def add(a, b):\n    return b if a is 0 else a + b\n"} | own)
    outcome = verify(repo, "--jobs", "2", "--repeats", "0")
    assert accused(outcome) == [ADD_ID]
    assert not outcome.findings("new-test-failed")


def test_a_failed_assertion_is_explained_at_its_line(repo):
    repo.commit(ADD | TEST_ADD)
    repo.patch(BUGGY)
    [finding] = verify(repo, "--repeats", "0").findings("voter-failed")
    assert "assert 5 == 4" in str(finding)
    assert "tests/test_a.py:5" in str(finding)


@pytest.mark.parametrize(
    "rewriting",
    [
        {"conftest.py": "import pytest\n\npytest.register_assert_rewrite('app')\n"},
        {"pytest.ini": "[pytest]\naddopts = -p app\n"},
    ],
    ids=["registered", "a plugin"],
)
def test_production_code_whose_assertions_pytest_rewrites_is_measured(repo, rewriting):
    code = "def same(a, b):\n    assert a == b\n\ndef add(a, b):\n    return {}\n\ndef sub(a, b):\n    return {}\n"
    test = """
        import app, pytest

        def test_sums():
            app.sub(2, 2)
            app.same(app.add(2, 2), 4)
            with pytest.raises(AssertionError, match="assert 1 == 2"):
                app.same(1, 2)
    """
    repo.commit(rewriting | {"app.py": code.format("a + b", "a - b"), "tests/test_a.py": test})
    repo.patch({"app.py": code.format("sum([a, b])", "sum([a, -b])")})
    assert evidence(verify(repo)) == {"app.add": "guarded", "app.sub": "untested"}
