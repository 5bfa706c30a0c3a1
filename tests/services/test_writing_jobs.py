"""What `init --ci` accepts, how it installs the project, and what the linters make of its files."""

import json
import re
import shutil
import subprocess
from importlib import resources

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from stand_ins.actions import zipped
from stand_ins.patches import SOURCE, adopt
from support import ROOT

from auditor.errors import AuditError
from auditor.services.jobs.source import parse_source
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


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("git+https://example.com/auditor.git", "not pinned"),
        ("git+https://example.com/auditor.git@v1.0", "not pinned"),
        ("git+https://example.com/auditor.git@a1a1a1a", "not pinned"),
        ("https://example.com/auditor.whl", "not pinned"),
        ("provenance-auditor==0.1.0", "not on PyPI"),
        (f"git@example.com:tools/auditor.git@{COMMIT}", "no SSH key"),
        (f"git+https://me:hunter2@example.com/auditor.git@{COMMIT}", "would be committed"),
        (f"git+file:///srv/auditor@{COMMIT}", "could not reach"),
        ("https://[oops", "not a valid URL"),
        (f"git+https://example.com/${{{{ secrets.KEY }}}}@{COMMIT}", "characters"),
        ("../auditor", "could not install"),
        ("../auditor.whl", "outside the repository"),
        (WHEEL, "not a wheel of the auditor"),
    ],
)
def test_it_refuses_a_source_and_writes_nothing(shop, source, complaint):
    outcome = shop.run("init", "--limit", "0", "--ci", "github", "--source", source)
    assert (outcome.status, shop.git("status", "--porcelain")) == (2, "")
    assert complaint in outcome.stderr
    assert "hunter2" not in outcome.stderr


@pytest.mark.parametrize(
    ("source", "installed"),
    [
        (f"https://example.com/auditor@{COMMIT}", f"git+https://example.com/auditor@{COMMIT}"),
        (f"provenance-auditor @ {SOURCE}#subdirectory=tool", f"{SOURCE}#subdirectory=tool"),
        (f"https://example.com/a.tar.gz#sha256={'0' * 64}", f"https://example.com/a.tar.gz#sha256={'0' * 64}"),
    ],
)
def test_it_takes_a_pinned_source(source, installed):
    assert parse_source(source, ROOT).url == installed


@given(st.text(max_size=8), st.integers(0, len(SOURCE)))
def test_an_accepted_source_is_pinned_and_safe_to_quote(noise, at):
    try:
        url = parse_source(SOURCE[:at] + noise + SOURCE[at:], ROOT).url
    except AuditError:
        return
    assert re.search("@[0-9a-f]{40}", url)
    assert not set(url) & set("'\"$`\\ \n{")


def test_the_jobs_are_tied_to_the_protected_branches(shop):
    advice = adopt(shop, "github", "--branch", "main", "--branch", "release/2.x").stdout
    assert '"provenance (release/2.x)"' in advice
    assert "--branch main --branch release/2.x" in (shop.path / GITHUB_GATE).read_text()
    assert yaml.safe_load((shop.path / GITHUB_VERIFY).read_text())[True]["pull_request"]["branches"] == [
        "main",
        "release/2.x",
    ]
    assert shop.run("init", "--ci", "gitlab", "--source", SOURCE, "--branch", "a; b").status == 2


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
