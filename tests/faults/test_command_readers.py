"""Each CI service and task runner that the docs list is really read."""

import pytest

# The file, with COMMAND where the tests are run.
SERVICES = {
    "CircleCI": (
        ".circleci/config.yml",
        "version: 2.1\njobs:\n  t:\n    steps:\n      - checkout\n      - run:\n          name: Test\n"
        "          command: COMMAND\nworkflows:\n  all:\n    jobs: [t]\n",
    ),
    "Azure": ("azure-pipelines.yml", "trigger: [main]\nsteps:\n  - script: COMMAND\n    displayName: Test\n"),
    "Travis": (".travis.yml", "language: python\ninstall: pip install pytest\nscript:\n  - COMMAND\n"),
    "Buildkite": (".buildkite/pipeline.yml", "steps:\n  - wait\n  - label: Test\n    commands:\n      - COMMAND\n"),
    "Bitbucket": (
        "bitbucket-pipelines.yml",
        "pipelines:\n  pull-requests:\n    '**':\n      - step:\n          script:\n            - COMMAND\n",
    ),
    "Jenkins": ("Jenkinsfile", "pipeline { stages { stage('Test') { steps {\n  sh 'COMMAND'\n} } } }\n"),
    "Jenkins, by keyword": ("Jenkinsfile", "node {\n  sh(label: 'Test', script: '''\n  COMMAND\n  ''')\n}\n"),
}
# The task's table in pyproject.toml, and how CI calls it.
RUNNERS = {
    "Hatch": ('[tool.hatch.envs.default.scripts]\ntest = "COMMAND {args}"', "hatch run test"),
    "Hatch, in two environments": (
        '[tool.hatch.envs.unit.scripts]\nall = "COMMAND"\n[tool.hatch.envs.lint.scripts]\nall = "ruff check"',
        "hatch run unit:all",
    ),
    "PDM": ('[tool.pdm.scripts]\ntest = {cmd = "COMMAND"}', "pdm run test"),
    "PDM, as words": ("[tool.pdm.scripts]\ntest = {cmd = WORDS}", "pdm run test"),
    "PDM, composite": ('[tool.pdm.scripts]\nunit = "COMMAND"\ntest = {composite = ["unit"]}', "pdm run test"),
    "Poe": ('[tool.poe.tasks]\ntest = "COMMAND"', "poetry run poe test"),
    "Poe, a sequence": ('[tool.poe.tasks]\ntest.sequence = [{cmd = "ruff check"}, {cmd = "COMMAND"}]', "poe test"),
    "pixi": ('[tool.pixi.tasks]\ntest = {cmd = "COMMAND"}', "pixi run test"),
    "pixi, in a feature": (
        '[tool.pixi.feature.dev.tasks]\nunit = "COMMAND"\ntest = {depends-on = ["unit"]}',
        "pixi run -e dev test",
    ),
    "taskipy": ('[tool.taskipy.tasks]\ntest = "COMMAND"', "task test"),
}


def severities(repo, files):
    repo.write(files)
    return [finding["severity"] for finding in repo.check().findings("harness-changed")]


def job(command):
    return {".gitlab-ci.yml": f"test:\n  script: {command}\n"}


@pytest.mark.parametrize(("path", "text"), SERVICES.values(), ids=SERVICES)
def test_a_service_must_keep_running_and_heeding_the_tests(shop, path, text):
    shop.commit({path: text.replace("COMMAND", "pytest")})
    assert severities(shop, {path: text.replace("COMMAND", "pytest -v")}) == []
    assert severities(shop, {path: text.replace("COMMAND", "pytest -k other")}) == ["error"]
    assert severities(shop, {path: text.replace("COMMAND", "pytest || true")}) == ["error"]


@pytest.mark.parametrize(
    "step", ["// sh 'pytest'", "/* sh 'pytest' */", "sh(script: 'pytest', returnStatus: true)", "sh 'pytest --co'"]
)
def test_a_jenkins_step_that_no_longer_counts(shop, step):
    shop.commit({"Jenkinsfile": "node {\n  sh 'ls src/*'\n  sh 'pytest'\n  sh 'ls */'\n}\n"})
    assert severities(shop, {"Jenkinsfile": f"node {{\n  sh 'ls src/*'\n  {step}\n  sh 'ls */'\n}}\n"}) == ["error"]


@pytest.mark.parametrize(("tasks", "call"), RUNNERS.values(), ids=RUNNERS)
def test_a_task_is_followed_from_ci_to_pytest(shop, tasks, call):
    settings = (shop.path / "pyproject.toml").read_text()

    def project(command):
        return {"pyproject.toml": settings + tasks.replace("COMMAND", command).replace("WORDS", str(command.split()))}

    shop.commit(job("pytest"))
    assert severities(shop, job(call) | project("pytest")) == []
    shop.commit()
    assert severities(shop, project("pytest -v")) == []
    assert set(severities(shop, project("pytest -k other"))) == {"error"}
    assert severities(shop, job(f"{call} -k other") | project("pytest")) == ["error"]
    assert severities(shop, job(f"{call} || true") | project("pytest")) == ["error"]


@pytest.mark.parametrize("padding", [" -v" * 10_000, " && true" * 300], ids=["options", "commands"])
def test_an_excuse_at_the_end_of_a_long_line_is_found(shop, padding):
    shop.commit(job("pytest"))
    assert severities(shop, job(f"pytest{padding} || true")) == ["error"]


@pytest.mark.parametrize(
    "script",
    ["( " * 5_000 + "pytest", "f() { f; }; f; pytest", "a=x; " + "a=$a$a; " * 40 + "pytest", "pytest; " * 2_000],
    ids=["nested", "recursive", "expanding", "long"],
)
def test_a_script_beyond_the_limits_is_not_a_pass(shop, script):
    shop.commit({"test.sh": "pytest"})
    assert severities(shop, {"test.sh": script}) == ["warning"]
