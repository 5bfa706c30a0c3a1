"""Installing a project with the steps that come before the tests in one of its own workflows."""

import re
from collections.abc import Iterator

import msgspec
import yaml
from msgspec import Struct, field
from msgspec.structs import replace

from auditor.git.tree import Tree
from auditor.services.jobs.before_tests import Commands, TestScript, lines_of
from auditor.services.jobs.installation import Installation, Keys, as_table
from auditor.services.jobs.matrix import OTHER_SYSTEMS, usual_cell

_SECRET = re.compile(r"\bsecrets\s*[.\[]")
_FROM_ELSEWHERE = re.compile(r"\b(needs|inputs)\.|actions/download-artifact")
_OTHER_PYTHONS = re.compile("pyodide|emscripten|wasm|pypy", re.IGNORECASE)
_ONLY_IN_A_STEP = re.compile(r"\b(runner|steps|env)\.")  # A job's own `env` may not name these.


class _Defaults(Struct):
    run: Keys = field(default_factory=dict)


class _Strategy(Struct):
    matrix: dict[str, list[object]] = field(default_factory=dict)


class _Job(Struct, rename="kebab"):
    steps: list[Keys]
    runs_on: object = None
    env: Keys = field(default_factory=dict)
    services: Keys = field(default_factory=dict)
    container: object = None
    defaults: _Defaults = field(default_factory=_Defaults)
    strategy: _Strategy = field(default_factory=_Strategy)


class _Workflow(Struct):
    jobs: Keys
    on: object = None
    env: Keys = field(default_factory=dict)
    defaults: _Defaults = field(default_factory=_Defaults)


def github_installation(commands: Commands) -> Installation | None:
    """From the job that looks most like the project's usual test run."""
    ranked = []
    for path, workflow in _workflows(commands.tree):
        for name, keys in workflow.jobs.items():
            if found := _from_job(f"the job {name} in {path}", workflow, keys, commands):
                is_usual = re.fullmatch(r".*/(tests?|ci|main)\.ya?ml", path) is not None
                ranked.append((("pull_request" in str(workflow.on), is_usual, name in ("test", "tests")), found))
    if not ranked:
        return None
    best = max(rank for rank, _ in ranked)
    return next(found for rank, found in ranked if rank == best)


def _workflows(tree: Tree) -> Iterator[tuple[str, _Workflow]]:
    for path in tree.under(".github/workflows"):
        if not path.endswith((".yml", ".yaml")):
            continue
        try:
            document = yaml.safe_load(tree.read(path))
            if isinstance(document, dict) and True in document:  # YAML reads the key `on` as a boolean.
                document["on"] = document.pop(True)
            yield path, msgspec.convert(document, _Workflow)
        except (yaml.YAMLError, ValueError, RecursionError, msgspec.ValidationError):
            continue


def _from_job(origin: str, workflow: _Workflow, keys: object, commands: Commands) -> Installation | None:
    try:
        job = msgspec.convert(keys, _Job)
    except msgspec.ValidationError:  # It calls another workflow, or computes its matrix.
        return None
    if job.container or _OTHER_PYTHONS.search(origin) or OTHER_SYSTEMS.search(str(job.runs_on)):
        return None
    defaults = workflow.defaults.run | job.defaults.run
    steps = [defaults | step if "run" in step else step for step in job.steps]
    for index, step in enumerate(steps):
        if tests := commands.split(_lines(step)):
            needed = [each for each in steps[:index] if _is_needed(each, commands)]
            installation = _copy(origin, workflow, job, needed, step, tests)
            copied = str([installation.steps, installation.job_keys, installation.script_keys, tests])
            if _FROM_ELSEWHERE.search(copied) or _SECRET.search(copied):
                return None
            return _with_matrix(installation, job, re.findall(r"\bmatrix\.([\w-]+)", copied))
    return None


def _copy(
    origin: str, workflow: _Workflow, job: _Job, earlier: list[Keys], test_step: Keys, tests: TestScript
) -> Installation:
    left_out: list[str] = []
    variables = _without_secrets(workflow.env | job.env | as_table(test_step.get("env")), left_out)
    step_variables = {name: value for name, value in variables.items() if _ONLY_IN_A_STEP.search(str(value))}
    job_variables = {name: value for name, value in variables.items() if name not in step_variables}
    steps: list[Keys] = []
    checkout: Keys = {}
    for step in earlier:
        if str(step.get("uses")).startswith("actions/checkout@"):
            checkout |= {
                key: value for key, value in as_table(step.get("with")).items() if key in ("submodules", "lfs")
            }
            continue
        if "env" in step:
            step = step | {"env": _without_secrets(as_table(step["env"]), left_out)}
        if _SECRET.search(str(step)):
            left_out.append(str(step.get("name") or step.get("uses") or "a step"))
        else:
            steps.append(_not_empty(step))
    return Installation(
        origin=origin,
        script=tests.before,
        launcher=tests.launcher,
        steps=steps,
        checkout_keys=checkout,
        script_keys=_not_empty({"env": step_variables, "working-directory": test_step.get("working-directory")}),
        job_keys=_not_empty({"env": job_variables, "services": _without_secrets(job.services, left_out)}),
        left_out=left_out,
    )


def _with_matrix(installation: Installation, job: _Job, names: list[str]) -> Installation:
    """A matrix of one cell keeps the copied expressions and conditions working."""
    if not names:
        return installation
    cell = usual_cell(job.strategy.matrix)
    strategy = {"matrix": {"include": [{name: cell.get(name, "") for name in names}]}}
    return replace(installation, job_keys=installation.job_keys | {"strategy": strategy})


def _is_needed(step: Keys, commands: Commands) -> bool:
    return "uses" in step or not all(map(commands.only_lints, _lines(step)))


def _lines(step: Keys) -> list[str]:
    return lines_of(str(step.get("run", "")))


def _without_secrets(table: Keys, left_out: list[str]) -> Keys:
    secret = [name for name, value in table.items() if _SECRET.search(str(value))]
    left_out += secret
    return {name: value for name, value in table.items() if name not in secret}


def _not_empty(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if value not in (None, {})}
