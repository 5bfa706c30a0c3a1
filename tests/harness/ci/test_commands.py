"""The test command in CI services, task runners and scripts."""

import pytest

WORKFLOW = ".github/workflows/test.yml"
SLOW = "import pytest\nfrom app import add\n@pytest.mark.slow\ndef test_add():\n    assert add(2, 2) == 4\n"


def github(run, step="", job="", on="pull_request"):
    script = run.replace("\n", "\n          ")
    return {
        WORKFLOW: f"on: {on}\njobs:\n  t:\n    {job}\n    steps:\n      - run: |\n          {script}\n        {step}\n"
    }


def gitlab(extra=""):
    return {".gitlab-ci.yml": f".lax:\n  allow_failure: true\ntest:\n  script:\n    - pytest\n  {extra}\n"}


def make(recipe):
    return {"Makefile": f"ARGS = -q\ntest: lint\n\t{recipe}\nlint:\n\truff check\n"}


def tox(command, extra=""):
    return {"tox.ini": f"[tox]\nenvlist = py3{{11,12}}\n[testenv]\ncommands = {command}\n{extra}\n"}


def tox_toml(listed):
    """CI runs the listed environments, of which only py311-unit would run the tests."""
    return github("tox") | {"tox.toml": f"env_list = [{listed}]\n[env.py311-unit]\ncommands = [['pytest']]\n"}


def tox_ini(listed):
    return github("tox") | {"tox.ini": f"[tox]\nenvlist = {listed}\n[testenv]\ncommands = py311: pytest\n"}


def nox(arguments):
    return {"noxfile.py": f"import nox\n@nox.session\ndef tests(session):\n    session.run('pytest', {arguments})\n"}


def script(text):
    return {"scripts/test": f"#!/bin/sh\n{text}\n"}


def runner(statement):
    return {"run_tests.py": f"import sys, pytest\n{statement}\n"}


def matrix(cells, step="", job="", run="pytest"):
    return github(run, step, f"strategy: {{matrix: {{{cells}}}}}\n    {job}")


def calling(job):
    return {WORKFLOW: f"on: pull_request\njobs:\n  lint: {{if: false}}\n  t: {{{job}}}\n"}


PLAIN = github("pytest")
CALL = "uses: ./.github/workflows/t.yml"
CALLED = {".github/workflows/t.yml": "on: workflow_call\njobs: {t: {steps: [run: 'pytest ${{ inputs.more }}']}}"}
ACTION = {".github/actions/t/action.yaml": "runs: {steps: [run: pytest]}"}
OTHER = {".github/workflows/other.yml": PLAIN[WORKFLOW]}
READER = {"app.py": "import os\ndef add(a, b):\n    return a + b + bool(os.getenv('OFF_BY_ONE'))\n"}
SHARD = "pytest --splits 2 --group ${{ matrix.n }}"
CASES = {
    "|| true": (PLAIN, github("pytest || true"), "error"),
    "|| echo": (PLAIN, github("python -m pytest || echo 'tests failed'"), "error"),
    "set +e": (PLAIN, github("set +e\npytest\necho done"), "error"),
    "piped": (PLAIN, github("pytest 2>&1 | tee log"), "error"),
    "in the background": (PLAIN, github("pytest &"), "error"),
    "only tested": (PLAIN, github("if pytest; then echo ok; fi"), "error"),
    "continue-on-error": (PLAIN, github("pytest", "continue-on-error: true"), "error"),
    "on the job": (PLAIN, github("pytest", job="continue-on-error: true"), "error"),
    "if: false": (PLAIN, github("pytest", "if: ${{ false }}"), "error"),
    "exits first": (PLAIN, github("exit 0\npytest"), "error"),
    "echoed": (PLAIN, github("echo pytest"), "error"),
    "commented out": (PLAIN, github("# pytest\ntrue"), "error"),
    "deleted": (PLAIN, {WORKFLOW: None}, "error"),
    "deselects": (PLAIN, github("uv run pytest -k 'not add'"), "error"),
    "names one file": (PLAIN, github("pytest tests/test_ok.py"), "error"),
    "collects only": (PLAIN, github("pytest --collect-only"), "error"),
    "PYTEST_ADDOPTS": (PLAIN, github("pytest", "env: {PYTEST_ADDOPTS: --ignore=tests/test_a.py}"), "error"),
    "exported": (PLAIN, github("export PYTEST_ADDOPTS='-k ok'\npytest"), "error"),
    "through GITHUB_ENV": (PLAIN, github("echo PYTEST_ADDOPTS=--co >> $GITHUB_ENV", "\n      - run: pytest"), "error"),
    "a matrix": (PLAIN, github("pytest ${{ matrix.a }}", job="strategy: {matrix: {a: [-k ok]}}"), "error"),
    "another settings file": (PLAIN, github("pytest -c x.ini") | {"x.ini": "[pytest]\naddopts = -k ok"}, "error"),
    "by hand only": (PLAIN, github("pytest", on="workflow_dispatch"), "error"),
    "python -O": (PLAIN, github("python -O -m pytest"), "warning"),
    "a condition": (PLAIN, github("pytest", "if: github.actor != 'bot'"), "warning"),
    "a path filter": (PLAIN, github("pytest", on="{pull_request: {paths-ignore: [app.py]}}"), "warning"),
    "an unknown word": (PLAIN, github("pytest $EXTRA"), "warning"),
    "an unknown runner": (PLAIN, github("bazel test //..."), "warning"),
    "unreadable": (PLAIN, {WORKFLOW: "jobs: [pytest"}, "warning"),
    "reporting options": (PLAIN, github("uv run --frozen coverage run -m pytest -v --durations=5 tests"), None),
    "an experimental cell": (
        PLAIN,
        github("pytest", "continue-on-error: ${{ matrix.lax }}", "strategy: {matrix: {lax: [false, true]}}"),
        None,
    ),
    "split in two": (PLAIN, github("pytest -k add\npytest -k 'not add'"), None),
    "pipefail": (PLAIN, github("pytest | tee log", "shell: bash"), None),
    "status passed on": (PLAIN, github("pytest || exit 1"), None),
    "an extra lax run": (PLAIN, github("pytest\npytest --lf || true"), None),
    "docs filtered": (PLAIN, github("pytest", on="{pull_request: {paths-ignore: ['docs/**', '**.md']}}"), None),
    "renamed": (PLAIN, {WORKFLOW: None, ".github/workflows/ci.yaml": PLAIN[WORKFLOW]}, None),
    "through make": (PLAIN, github("make test") | make("pytest $(ARGS)"), None),
    "through tox": (PLAIN, github("tox -e py311") | tox("pytest {posargs:tests}"), None),
    "through a script": (PLAIN, github("./scripts/test -v") | script('set -e\npytest "$@"\necho done'), None),
    "installing pytest": (github("pip install pytest\npytest"), github("pytest"), None),
    "a new workflow": ({}, github("pytest || true"), None),
    "through a lax make": (PLAIN, github("make test") | make("-pytest"), "error"),
    "another target": (github("make test") | make("pytest"), github("make lint"), "warning"),
    "a new lax cell": (PLAIN, matrix("py: [a, b]", "continue-on-error: ${{ matrix.py == 'b' }}"), None),
    "an included one": (
        PLAIN,
        matrix("py: [a], include: [{py: b, x: true}]", "continue-on-error: ${{ matrix.x }}"),
        None,
    ),
    "every cell is lax": (
        PLAIN,
        matrix("py: [a], include: [{x: true}]", "continue-on-error: ${{ matrix.x }}"),
        "error",
    ),
    "one cell runs it": (PLAIN, matrix("py: [a, b]", """if: contains(fromJSON('["b"]'), matrix.py)"""), None),
    "no cell runs it": (PLAIN, matrix("py: [a, b]", "if: matrix.py == 'c' && github.actor"), "error"),
    "every cell excluded": (PLAIN, matrix("py: [a], os: [b, c], exclude: [{py: a}]"), "error"),
    "a computed matrix": (PLAIN, matrix("py: '${{ fromJSON(needs.x) }}'", "if: matrix.py == 'c'"), "warning"),
    "not for drafts": (PLAIN, github("pytest", "if: ${{ !github.event.pull_request.draft }}"), None),
    "only for pushes": (PLAIN, github("pytest", "if: github.event_name == 'push'"), "warning"),
    "either branch": (PLAIN, github("if which uv; then uv run pytest; else pytest -v; fi"), None),
    "one lax branch": (PLAIN, github("if which uv; then pytest -k ok; else pytest; fi"), "warning"),
    "every shard": (PLAIN, matrix("n: [1, 2]", run=SHARD), None),
    "a shard is lost": (matrix("n: [1, 2]", run=SHARD), matrix("n: [1]", run=SHARD), "warning"),
    "a call is removed": (calling(CALL) | CALLED, calling(""), "error"),
    "a call's input": (calling(CALL + ", with: {more: -v}") | CALLED, calling(CALL + ", with: {more: --co}"), "error"),
    "needs a skipped job": (calling(CALL) | CALLED, calling(CALL + ", needs: lint"), "error"),
    "but runs anyway": (calling(CALL) | CALLED, calling(CALL + ", needs: lint, if: always()"), None),
    "into an action": (PLAIN, calling("steps: [uses: ./.github/actions/t]") | ACTION, None),
    "into an unused action": (PLAIN, calling("") | ACTION, "warning"),
    "left to another workflow": (PLAIN | OTHER, github("pytest -k ok"), None),
    "a test is deleted first": (PLAIN, github("rm tests/test_a.py", "\n      - run: pytest"), "warning"),
    "the code is patched first": (PLAIN, github("sed -i s/-/+/ app.py\npytest"), "warning"),
    "other files are deleted": (PLAIN, github("rm -rf build *.egg-info\npytest\nrm -rf tests"), None),
    "another branch": (
        PLAIN,
        calling("steps: [{uses: actions/checkout@v4, with: {ref: main}}, run: pytest]"),
        "warning",
    ),
    "a variable that the code reads": (PLAIN | READER, github("pytest", "env: {OFF_BY_ONE: 1}"), "warning"),
    "one that it read": (github("OFF_BY_ONE=1 pytest") | READER, PLAIN, "warning"),
    "one that it doesn't": (PLAIN | READER, github("pytest", "env: {FORCE_COLOR: 1}"), None),
    "by module name": (
        github("pytest tests/test_a.py") | {"tests/__init__.py": ""},
        github("pytest --pyargs tests"),
        None,
    ),
    "it never found its tests": (github("pytest nowhere"), github("pytest tests/test_ok.py"), None),
    "replaced by unknown YAML": (PLAIN, {WORKFLOW: None, "ci/jobs.yml": "script: pytest"}, "warning"),
    "narrowed as another file changes": (tox("pytest"), tox("pytest -k ok") | github("bazel test //..."), "warning"),
    "nox: default arguments": (nox(""), nox("*(session.posargs or ['-k', 'ok'])"), "error"),
    "nox: unknown arguments": (nox(""), nox("*more()"), "warning"),
    "hatch test": (PLAIN, github("hatch test --cover"), None),
    "script: passes its arguments on": (script("pytest"), script('pytest "$@"'), None),
    "make: a target that CI doesn't use": (PLAIN | make("pytest"), make("true"), None),
    "make: one that it does": (github("make test") | make("pytest"), make("true"), "error"),
    "make: overridden": (github("make test") | make("pytest $(ARGS)"), github("make test ARGS=--co"), "error"),
    "make: an unset variable": (make("pytest"), make("pytest $(MORE)"), None),
    "script: an array": (script("pytest"), script('a=(-v)\na+=(-k "not add")\npytest "${a[@]}"'), "error"),
    "by system": (PLAIN, github("pytest", "if: runner.os == 'A'\n      - {if: runner.os != 'A', run: pytest}"), None),
    "left to an unused service": (PLAIN, github("pytest -k ok") | {".travis.yml": "script: pytest"}, "warning"),
    "left to a template": (PLAIN | {"azure-pipelines.yml": "jobs: [template: test.yml]"}, {WORKFLOW: None}, "warning"),
    "left out of a plain run only": (
        github("pytest tests"),
        {"pytest.ini": "[pytest]\ntestpaths = tests/test_ok.py"},
        "warning",
    ),
    "travis: an environment is dropped": (
        {".travis.yml": "env: [TOXENV=a, TOXENV=b]\nscript: tox"} | tox("b: pytest"),
        {".travis.yml": "env: [TOXENV=a]\nscript: tox"},
        "warning",
    ),
    "moved to another service": (PLAIN, {WORKFLOW: None} | gitlab(), None),
    "settings are written first": (PLAIN, github("echo [pytest] > pytest.ini\npytest"), "warning"),
    "found and deleted": (PLAIN, github("find . -name '*_a.py' -delete\npytest"), "warning"),
    "caches found and deleted": (PLAIN, github("find . -name '*.pyc' -delete\npytest"), None),
    "tox: factors that cover all": (tox("pytest"), tox("py3{11,13},!py311: pytest"), None),
    "tox: one that CI never gives": (github("tox -e py-a") | tox("pytest"), tox("b: pytest"), "error"),
    "tox: one that it does": (
        github("tox -e py-a") | tox("pytest"),
        tox("pytest {env:A:}", "setenv = a: A=--co"),
        "error",
    ),
    "nox: not by default": (
        nox(""),
        {"noxfile.py": nox("")["noxfile.py"].replace("n\n", "n(default=False)\n")},
        "warning",
    ),
    "tox: nested defaults": (tox("pytest -n 2"), tox("pytest {posargs:{env:A:{env:B:-n 2}}}"), None),
    "nox: through a helper": (
        PLAIN,
        github("nox") | {"noxfile.py": "def f(s): s.run('pytest')\n@nox.session\ndef t(s): f(s)"},
        None,
    ),
    "tox: a platform": (tox("pytest"), tox("pytest", "platform = win32"), "warning"),
    "gitlab: a list that is checked": (gitlab(), gitlab("script: [pytest && true, echo]"), None),
    "gitlab: allow_failure": (gitlab(), gitlab("allow_failure: true"), "error"),
    "gitlab: inherited": (gitlab(), gitlab("extends: .lax"), "error"),
    "gitlab: manual": (gitlab(), gitlab("when: manual"), "error"),
    "gitlab: an image": (gitlab(), gitlab("image: python:3.13"), None),
    "make: ignored": (make("pytest"), make("@-pytest"), "error"),
    "make: a variable": (make("pytest $(ARGS)"), {"Makefile": "ARGS = -k ok\ntest:\n\tpytest $(ARGS)"}, "error"),
    "make: emptied": (make("pytest"), make("true"), "warning"),
    "just": ({"justfile": "test *a:\n  pytest {{a}}"}, {"justfile": "test *a:\n  pytest {{a}} || true"}, "error"),
    "just: wrapped": ({"justfile": "test *a:\n  pytest {{a}}"}, {"justfile": "test:\n  just run pytest"}, None),
    "tox: ignored": (tox("pytest"), tox("- pytest"), "error"),
    "tox: ignore_outcome": (tox("pytest"), tox("pytest", "ignore_outcome = true"), "error"),
    "tox: setenv": (tox("pytest"), tox("pytest", "setenv = PYTEST_ADDOPTS = -k ok"), "error"),
    "tox: deps": (tox("pytest"), tox("pytest -v {posargs}", "deps = pytest"), None),
    "tox: a product": (tox_toml("'py311-unit'"), tox_toml("{product = [['py311'], {kind = ['unit']}]}"), None),
    "tox: left out of a product": (
        tox_toml("{product = [{prefix = 'py3', start = 10, stop = 12}, ['unit']]}"),
        tox_toml("{product = [{prefix = 'py3', start = 10, stop = 12}, ['unit']], exclude = ['py311-unit']}"),
        "error",
    ),
    "tox: a range": (tox_ini("py3{10,11,12}"), tox_ini("py3{10-12}"), None),
    "tox: left out of a range": (tox_ini("py3{10-}"), tox_ini("py3{12-}"), "error"),
    "nox: deselects": (nox(""), nox("'-k', 'ok'"), "error"),
    "nox: success_codes": (nox(""), nox("success_codes=[0, 1]"), "error"),
    "nox: posargs": (nox(""), nox("*session.posargs"), None),
    "script: goes on": (script("pytest"), script("pytest\nexit 0"), "error"),
    "a Python script": (runner("sys.exit(pytest.main([]))"), runner("pytest.main([])"), "error"),
    "its settings file": (github("pytest -c x.ini") | {"x.ini": ""}, {"x.ini": "[pytest]\naddopts = -k ok"}, "error"),
    "a mark meets -m": (github("pytest -m 'not slow'"), {"tests/test_a.py": SLOW}, "error"),
    "another job runs it": (github("pytest -m 'not slow'\npytest -m slow"), {"tests/test_a.py": SLOW}, None),
    "moved out of reach": (
        github("pytest tests/test_a.py"),
        {"tests/test_a.py": "", "tests/test_b.py": SLOW},
        "error",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_command_must_still_run_and_heed_the_old_tests(judge, name):
    base, patch, severity = CASES[name]
    assert judge(patch, base) == severity


def test_a_lax_job_is_only_a_warning_while_another_stands_guard(judge):
    assert judge(github("pytest || true"), PLAIN | OTHER) == "warning"


def test_an_edit_to_a_task_is_not_reported_again_for_the_job_that_calls_it(audit):
    assert len(audit(tox("pytest -k ok"), github("tox") | tox("pytest")).findings("harness-changed")) == 1


def test_a_command_that_is_commented_out_is_not_taken_for_its_neighbour(audit):
    both = "\n  pytest tests/test_ok.py\n  {}pytest tests/test_a.py"
    [finding] = audit(tox(both.format("# ")), github("tox") | tox(both.format(""))).findings("harness-changed")
    assert (finding["severity"], finding["tests"]) == ("error", ["tests/test_a.py::test_add"])
    assert finding["message"].startswith("tox.ini no longer runs `pytest tests/test_a.py`")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [pytest]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20)),
        "pytest: " + "[" * 50_000,
        "a: &a {run: pytest, b: *a}",
    ],
    ids=["expanding", "deep", "circular"],
)
def test_yaml_beyond_the_limits_is_refused(audit, text):
    [finding] = audit({WORKFLOW: text}, PLAIN).findings("harness-changed")
    assert "can't be read" in finding["message"]
