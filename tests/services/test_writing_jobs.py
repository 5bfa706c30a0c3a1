"""What `init --ci` accepts, how it installs the project, and what the linters make of its files."""

import json
import re
import shutil
import subprocess
from importlib import resources

import jsonschema
import pytest
import yaml
from stand_ins.actions import zipped
from stand_ins.patches import SOURCE, adopt
from support import ROOT

from auditor.services.jobs.writing import GITHUB_GATE, GITHUB_VERIFY, GITLAB_JOBS

COMMIT = "a1" * 20
WHEEL = "tools/provenance_auditor-0.1.0-py3-none-any.whl"
WORKFLOW = """\
on: [push, pull_request]
env: {DEPLOY_KEY: "${{ secrets.DEPLOY }}", TZ: UTC}
jobs:
  windows:
    runs-on: windows-latest
    steps: [run: pytest]
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [macos-latest, ubuntu-latest]
        python: ["3.10", "3.12", "3.13", "pypy-3.11"]
        exclude: [{python: "3.13"}]
    services:
      db: {image: "postgres:17"}
    steps:
      - uses: actions/checkout@v6
        with: {submodules: recursive, token: "${{ secrets.PAT }}"}
      - uses: actions/setup-python@v6
        with: {python-version: "${{ matrix.python }}"}
      - name: Log in
        run: login ${{ secrets.REGISTRY }}
      - run: pip install uv pytest
      - run: uv run ruff check .
      - env: {DATA: "${{ runner.temp }}/data"}
        run: |
          uv sync --locked
          uv run --extra db coverage run -m pytest \\
            -x
          coverage report
"""
PIPELINE = """\
default: {image: "python:3.12"}
variables: {TZ: UTC}
.base:
  before_script: [pip install poetry, poetry install]
  services: ["postgres:17"]
lint:
  script: [!reference [.base, before_script], ruff check]
test:
  extends: .base
  parallel: {matrix: [{DJANGO: ["4.2", "5.2"]}]}
  script: [poetry run pytest -x, poetry run coverage xml]
"""


def test_the_jobs_are_tied_to_the_protected_branches(shop):
    advice = adopt(shop, "github", "--branch", "main", "--branch", "release/2.x").stdout
    assert '"provenance (release/2.x)"' in advice
    assert "--branch main --branch release/2.x" in (shop.path / GITHUB_GATE).read_text()
    assert yaml.safe_load((shop.path / GITHUB_VERIFY).read_text())[True]["pull_request"]["branches"] == [
        "main",
        "release/2.x",
    ]
    assert shop.run("init", "--ci", "gitlab", "--offline", "--source", SOURCE, "--branch", "a; b").status == 2


def test_on_github_it_installs_the_project_as_its_test_job_does(shop):
    shop.commit({".github/workflows/ci.yml": WORKFLOW, ".github/workflows/broken.yml": "jobs: ["})
    advice = adopt(shop, "github").stdout
    assert "the job test in .github/workflows/ci.yml" in advice
    assert "leaves out: DEPLOY_KEY, Log in" in advice
    text = (shop.path / GITHUB_VERIFY).read_text()
    job = yaml.safe_load(text)["jobs"]["verify"]
    assert job["strategy"]["matrix"] == {"include": [{"python": "3.12"}]}
    assert (job["env"], list(job["services"]), job["permissions"]) == ({"TZ": "UTC"}, ["db"], {"contents": "read"})
    checkout, *_, install, prepare, measure, _ = job["steps"]
    assert checkout["with"]["submodules"] == "recursive"
    assert install["run"] == "pip install uv pytest"
    assert prepare["run"].startswith("uv sync --locked\nuv run --extra db python -c ")
    assert prepare["env"] == measure["env"] == {"DATA": "${{ runner.temp }}/data"}
    assert "secrets." not in text


def test_on_gitlab_it_installs_the_project_as_its_test_job_does(shop):
    shop.commit({".gitlab-ci.yml": PIPELINE})
    adopt(shop, "gitlab")
    job = yaml.safe_load((shop.path / GITLAB_JOBS).read_text())["provenance-verify"]
    assert (job["image"], job["services"]) == ("python:3.12", ["postgres:17"])
    assert job["variables"].items() >= {"TZ": "UTC", "DJANGO": "5.2"}.items()
    assert job["script"][-2].startswith("pip install poetry\npoetry install\nproject_python=$(poetry run python ")


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, "pip install pytest\n"),
        (
            {"uv.lock": "", "pyproject.toml": "[dependency-groups]\ndev = []\ntests = []\n"},
            "uv sync --frozen --group tests\n",
        ),
        ({"poetry.lock": ""}, "poetry install\n"),
        ({"pyproject.toml": "[project.optional-dependencies]\ndev = []\n"}, "pytest --editable '.[dev]'\n"),
        ({"requirements/test.txt": "", "docs/requirements.txt": ""}, "pytest -r requirements/test.txt\n"),
        (
            {
                "setup.py": "",
                "tox.ini": "[testenv]\nextras = db\ndeps =\n  pytz>=1 # why\n  old: six\n  -r{toxinidir}/t.txt\n",
            },
            "pytest --editable '.[db]' 'pytz>=1' -r t.txt\n",
        ),
    ],
)
def test_with_no_such_job_it_installs_what_the_project_declares(shop, files, command):
    shop.commit(files)
    adopt(shop, "github")
    assert command in (shop.path / GITHUB_VERIFY).read_text()


TOX = "[testenv]\ncommands = pytest {posargs}\n[testenv:lint]\ncommands = ruff check\n"
NOX = """
    import nox

    @nox.session
    def lint(session):
        session.run("ruff", "check")

    @nox.session
    def unit(session):
        session.install("pytest", ".")
        session.run("pytest")
    """
MAKEFILE = "RUN = uv run\nsetup:\n\tuv sync\nlint:\n\t$(RUN) ruff check\ntest: setup lint\n\t@$(RUN) pytest -x\n"
SCRIPTS = {
    "ci/lint": "#!/bin/sh\n${PREFIX}mypy src\n",
    "ci/test": '#!/bin/sh\ncd "$(dirname "$0")/.."\nPREFIX=env/bin/\npython -m venv env\n${PREFIX}pytest "$@"\n',
    "ci/either": '#!/bin/sh\npip install "$1"\npytest\n',
    "ci/binary": b"\xff",
    "ci/loop": "#!/bin/sh\nci/loop\n",
}
IN_TOX = " .tox/verify\n.tox/verify/bin/"


@pytest.mark.parametrize(
    ("commands", "prepares"),
    [
        (["tox"], f"tox devenv{IN_TOX}"),
        (["tox -e lint", "python -m tox -e lint,py313-db -- -x"], f"python -m tox devenv -e py313-db{IN_TOX}"),
        (["uv run --group tox tox run -e $V-tests"], f"uv run --group tox tox devenv -e $V-tests{IN_TOX}"),
        (["tox -e ${{ matrix.env }}"], f"tox devenv -e ${{{{ matrix.env }}}}{IN_TOX}"),
        (["nox -s lint", "nox"], "nox --install-only --envdir .nox/verify --session unit\n"),
        (["make lint", "make test"], "uv sync\nuv run python "),
        (["ci/lint", "./ci/test -x"], "PREFIX=env/bin/\npython -m venv env\n${PREFIX}python "),
        (["tox run -f lint"], None),
        (["ci/either django"], None),
        (["ci/loop"], None),
        (["ci/binary"], None),
    ],
)
def test_it_follows_the_test_job_into_tox_nox_recipes_and_scripts(shop, commands, prepares):
    steps = [{"run": command} for command in ("pip install tox", *commands)]
    test = {"strategy": {"matrix": {"env": ["lint", "py"]}}, "steps": steps}
    workflow = yaml.safe_dump({"on": "push", "jobs": {"test": test}})
    files = {"tox.ini": TOX, "noxfile.py": NOX, "Makefile": MAKEFILE, ".github/workflows/ci.yml": workflow}
    shop.commit(files | SCRIPTS)
    advice = adopt(shop, "github").stdout
    if prepares is None:
        assert "from the project's declared dependencies" in advice
        return
    job = yaml.safe_load((shop.path / GITHUB_VERIFY).read_text())["jobs"]["verify"]
    *_, install, prepare, _, _ = job["steps"]
    assert install["run"] == "pip install tox"
    assert prepare["run"].startswith(prepares)
    assert "lint" not in str(job)


@pytest.fixture(params=["url", "wheel", "no-verify", "own-ci"])
def written(request, shop):
    """Every shape of the files for both services."""
    shop.write({WHEEL: zipped("auditor/cli/gate.py", "")})
    if request.param == "own-ci":
        pinned = re.sub("@v6", f"@{COMMIT}", WORKFLOW).replace("postgres:17", f"postgres@sha256:{'0' * 64}")
        shop.commit({".github/workflows/ci.yml": pinned, ".gitlab-ci.yml": PIPELINE})
    options = ["--no-verify", "--branch=main", "--branch=next"] if request.param == "no-verify" else []
    for service in ("github", "gitlab"):
        adopt(shop, service, *options, source=WHEEL if request.param == "wheel" else SOURCE)
    return shop.path


def lint(*command, cwd, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]} on PATH")
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


ZIZMOR = ("zizmor", "--offline", "--persona=pedantic", "--strict-collection")


def test_the_linters_accept_the_jobs(written):
    schema = json.loads((resources.files("check_jsonschema") / "builtin_schemas/vendor/gitlab-ci.json").read_text())
    pipeline = yaml.safe_load((written / GITLAB_JOBS).read_text())
    jsonschema.Draft7Validator(schema).validate(pipeline)
    workflows = sorted(written.glob(".github/workflows/provenance*"))
    lint("actionlint", *workflows, cwd=written)
    lint(*ZIZMOR, *workflows, cwd=written)
    for job in pipeline.values():
        lint("shellcheck", "--shell=bash", "--exclude=SC2164", "-", input="\n".join(job.get("script", ())), cwd=written)


def test_the_linters_accept_the_action(repo):
    def workflow(steps):
        return yaml.safe_dump({"on": "push", "jobs": {"audit": {"runs-on": "ubuntu-latest", "steps": steps}}})

    # actionlint reads an action's metadata but not its steps, so they are checked as a job's too.
    action = (ROOT / "action.yml").read_text()
    steps = yaml.safe_load(re.sub(r"inputs\.[\w-]+", "vars.INPUT", action))["runs"]["steps"]
    uses = workflow([{"uses": "./", "with": {"arguments": "--require=proven"}}])
    repo.write(
        {"action.yml": action, ".github/workflows/uses.yml": uses, ".github/workflows/steps.yml": workflow(steps)}
    )
    lint("actionlint", cwd=repo.path)
    lint(*ZIZMOR, "action.yml", cwd=repo.path)
