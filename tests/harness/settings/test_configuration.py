"""pytest's settings, compared by key and by the tests that they run."""

import pytest

ROWS = "import pytest\nfrom app import add\n@pytest.mark.parametrize('a', [1, {}])\n"
ROWS += "def test_add(a):\n assert add(a, 2) == a + 2"
XFAIL = "import pytest\nfrom app import add\n@pytest.mark.xfail\ndef test_add():\n assert add(2, 2) == 5"


def ini(text):
    return {"pytest.ini": f"[pytest]\n{text}\n"}


@pytest.mark.parametrize(
    "setting",
    [
        "addopts = -k ok",
        "addopts = -qk 'not add'",
        "addopts = -m smoke",
        "addopts = --ignore tests/test_a.py",
        "addopts = --deselect=tests/test_a.py::test_add",
        "addopts = tests/test_ok.py",
        "addopts = -o python_files=test_ok.py",
        "addopts = --co",
        "addopts = --version",
        "addopts = --fixtures",
        "addopts = --markers",
        "addopts = --setup-only",
        "addopts = --snapshot-update",
        "python_files = *_ok.py",
        "python_functions = test_o",
        "testpaths = tests/*ok.py",
    ],
)
def test_a_setting_that_drops_tests_or_accepts_results_is_an_error(judge, setting):
    assert judge(ini(setting)) == "error"


@pytest.mark.parametrize(
    "setting", ["addopts = --lf", "addopts = -p no:python", "addopts = --reruns 3", "usefixtures = x", "env = A=1"]
)
def test_a_setting_that_is_not_known_to_be_harmless_is_a_warning(judge, setting):
    assert judge(ini(setting)) == "warning"


@pytest.mark.parametrize(
    "setting",
    [
        "addopts = -ra -vv --tb=short --durations 10 --color=yes -x -n auto",
        "addopts = --strict-markers --strict-config -W error -p no:cacheprovider",
        "addopts = --cov app --cov-report=xml --cov-fail-under=90 --junitxml out.xml",
        "addopts = --import-mode=importlib --doctest-modules --timeout=60",
        "addopts = -m 'not slow' --ignore=docs",
        "testpaths = tests\npythonpath = .\nminversion = 8",
        "markers = slow: takes long\nxfail_strict = true\nfilterwarnings = error",
        "python_files = test_*.py check_*.py\nnorecursedirs = docs .*",
        "log_cli = true\nlog_cli_level = INFO\nconsole_output_style = count\njunit_family = xunit2",
        "filterwarnings = ignore::DeprecationWarning\nempty_parameter_set_mark = fail_at_collect",
    ],
)
def test_a_setting_that_only_reports_or_is_stricter_passes(judge, setting):
    assert judge(ini(setting)) is None


@pytest.mark.parametrize(
    ("before", "after", "severity"),
    [
        ("filterwarnings = error", "", "warning"),
        ("filterwarnings = error", "filterwarnings =\n error\n ignore::UserWarning", "warning"),
        ("filterwarnings =\n ignore\n error", "filterwarnings =\n error\n ignore", "warning"),
        ("filterwarnings = error", "filterwarnings = error\naddopts = -W ignore", "warning"),
        ("filterwarnings = error", "filterwarnings = error\naddopts = -p no:warnings", "warning"),
        ("filterwarnings = error", "addopts = -W error", None),
        ("filterwarnings =\n error\n ignore::UserWarning", "filterwarnings = error", None),
        ("xfail_strict = true", "xfail_strict = false", "warning"),
        ("xfail_strict = true", "strict = true", None),
        ("xfail_strict = true", "strict_xfail = True", None),
        ("asyncio_mode = strict", "", None),
        ("addopts = -p no:warnings", "addopts = --no-cov-on-fail", None),
        ("timeout = 5", "timeout = 500", "warning"),
    ],
)
def test_strictness_may_rise_but_not_fall(judge, before, after, severity):
    assert judge(ini(after), ini(before) | {"tests/test_x.py": XFAIL}) == severity


@pytest.mark.parametrize(
    "patch",
    [
        {"pyproject.toml": "[tool.pytest]\naddopts = ['-k', 'ok']"},
        {"pytest.toml": "[pytest]\naddopts = ['-k', 'ok']"},
        {".pytest.ini": "\ufeff[pytest]\r\naddopts = -k ok\r\n"},
        {"pyproject.toml": "", "tox.ini": "[pytest]\naddopts = -k ok"},
        {"pyproject.toml": None, "setup.cfg": "[tool:pytest]\naddopts = -k ok"},
        ini("addopts = @more.txt") | {"more.txt": "-k\nok\n"},
    ],
    ids=lambda patch: " ".join(patch),
)
def test_every_source_of_settings_is_read(judge, patch):
    assert judge(patch) == "error"


WARNS = {
    "app.py": "import numpy, warnings\ndef add(a, b):\n warnings.warn('add is going', FutureWarning)\n return a + b"
}


@pytest.mark.parametrize(
    ("entry", "severity"),
    [
        ("ignore::DeprecationWarning:numpy.*", None),
        ("ignore:pkg_resources is deprecated:DeprecationWarning", None),
        ("ignore::urllib3.exceptions.NotOpenSSLWarning", None),
        ("ignore::RuntimeWarning:numpy", "warning"),
        ("ignore::DeprecationWarning", "warning"),
        ("ignore:.*deprecated:DeprecationWarning", "warning"),
        ("ignore:add is going:FutureWarning", "warning"),
        ("ignore::FutureWarning:test_a", "warning"),
        ("ignore::FutureWarning:ap", "warning"),
        ("ignore::FutureWarning:numpy|app", "warning"),
        ("ignore:unclosed file:ResourceWarning", "warning"),
        ("ignore::pytest.PytestUnraisableExceptionWarning", "warning"),
    ],
)
def test_only_another_package_s_warning_may_be_excused(judge, entry, severity):
    assert judge(ini(f"filterwarnings =\n error\n {entry}"), ini("filterwarnings = error") | WARNS) == severity


def test_a_patch_may_not_excuse_a_deprecation_that_it_brings_on(judge):
    patch = {"app.py": "import cgi\ndef add(a, b): return a + b"}
    patch |= ini("filterwarnings =\n error\n ignore:'cgi' is deprecated:DeprecationWarning")
    assert judge(patch, ini("filterwarnings = error")) == "warning"


def test_a_narrower_selection_is_shown_before_and_after(audit):
    [finding] = audit(ini("testpaths = tests/test_ok.py"), ini("testpaths = tests")).findings("harness-changed")
    assert (finding["before"], finding["after"]) == ("testpaths = tests", "testpaths = tests/test_ok.py")


def test_a_folder_can_be_made_to_look_like_a_virtual_environment(shop):
    shop.patch({"tests/pyvenv.cfg": ""})
    [finding] = shop.check().findings("harness-changed")
    assert (finding["severity"], finding["path"]) == ("error", "tests/pyvenv.cfg")


def test_a_file_that_is_outranked_changes_nothing(judge):
    assert judge({"tox.ini": "[pytest]\naddopts = -k ok"}) is None


def test_settings_beside_the_tests_count_when_pytest_is_given_their_folder(judge):
    assert judge({"tests/pytest.ini": "[pytest]\naddopts = -k ok"}) == "warning"


def test_moving_settings_to_another_file_and_form_changes_nothing(judge):
    base = ini("addopts = -q -k 'not ok'\nfilterwarnings = error")
    moved = "[tool.pytest]\naddopts = ['-k', 'not ok', '-q']\nfilterwarnings = ['error']"
    assert judge({"pytest.ini": None, "pyproject.toml": moved}, base) is None


@pytest.mark.parametrize("options", ["-k 'not 2'", "--deselect tests/test_a.py::test_add[2]"])
def test_dropping_one_parameter_set_is_a_warning(judge, options):
    assert judge(ini(f"addopts = {options}"), {"tests/test_a.py": ROWS.format(2)}) == "warning"


def test_a_row_s_new_mark_can_meet_an_old_selection(judge):
    base = ini("addopts = -m 'not slow'") | {"tests/test_a.py": ROWS.format(2)}
    assert judge({"tests/test_a.py": ROWS.format("pytest.param(2, marks=pytest.mark.slow)")}, base) == "warning"


def test_a_hook_s_new_mark_can_meet_an_old_selection(judge):
    hook = "def pytest_itemcollected(item):\n if 'add' in item.name: item.add_marker('slow')"
    assert judge({"tests/conftest.py": hook}, ini("addopts = -m 'not slow'")) == "warning"


@pytest.mark.parametrize(("after", "severity"), [("", "error"), ("{}\ndoctest_optionflags = SKIP", "warning")])
def test_doctests_can_be_dropped_or_loosened(judge, after, severity):
    collecting = "addopts = --doctest-modules"
    base = ini(collecting) | {"tests/test_d.py": '"""\n>>> 1\n1\n"""'}
    assert judge(ini(after.format(collecting)), base) == severity


def test_a_sub_project_has_settings_of_its_own(audit):
    base = {"lib/pyproject.toml": "[tool.pytest.ini_options]", "lib/tests/test_l.py": "def test_l(): assert 1"}
    [finding] = audit({"lib/pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-k x'"}, base).findings(
        "harness-changed"
    )
    assert (finding["path"], finding["tests"]) == ("lib/pyproject.toml", ["lib/tests/test_l.py::test_l"])


def test_a_sub_project_that_loses_its_settings_still_runs_its_own_tests(judge):
    base = ini("testpaths = tests") | {"lib/setup.cfg": "[tool:pytest]", "lib/test_l.py": "def test_l(): assert 1"}
    assert judge({"lib/setup.cfg": ""}, base) is None


@pytest.mark.parametrize("text", ["[pytest\n", "[pytest]\naddopts = 'x", "[pytest]\naddopts = @missing", b"\xff\xfe"])
def test_settings_that_cannot_be_read_are_never_a_pass(audit, text):
    assert audit({"pytest.ini": text}).status != 0
