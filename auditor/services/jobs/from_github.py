"""Installing a project with the steps that come before pytest in one of its own workflows."""

import itertools
import re
from collections.abc import Iterator, Mapping

import msgspec
import yaml
from msgspec import Struct, field

from auditor.git.tree import Tree
from auditor.services.jobs.installation import DEFAULT_PYTHON, Installation, is_linter, split_at_pytest

Keys = dict[str, object]

_SECRET = re.compile(r"\bsecrets\s*[.\[]")
_FROM_ELSEWHERE = re.compile(r"\b(needs|inputs)\.|actions/download-artifact")
_OTHER_SYSTEMS = re.compile("windows|macos", re.IGNORECASE)
_MOST_CELLS = 1000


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


def github_installation(tree: Tree) -> Installation | None:
    """From the job that looks most like the project's usual test run."""
    ranked = []
    for path, workflow in _workflows(tree):
        for name, keys in workflow.jobs.items():
            if found := _from_job(f"the job {name} in {path}", workflow, keys):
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


def _from_job(origin: str, workflow: _Workflow, keys: object) -> Installation | None:
    try:
        job = msgspec.convert(keys, _Job)
    except msgspec.ValidationError:  # It calls another workflow, or computes its matrix.
        return None
    if job.container or _OTHER_SYSTEMS.search(str(job.runs_on)):
        return None
    left_out: list[str] = []
    steps: list[Keys] = []
    for step in job.steps:
        if "run" in step:
            step = workflow.defaults.run | job.defaults.run | step
        own_variables = _without_secrets(step.get("env"), left_out)
        commands = str(step.get("run", "")).replace("\\\n", " ").splitlines()
        if tests := split_at_pytest(commands):
            break
        step = {key: value for key, value in (step | {"env": own_variables}).items() if value != {}}
        if _SECRET.search(str(step)):
            left_out.append(str(step.get("name") or step.get("uses") or "a step"))
        elif _helps_to_install(step, commands):
            steps.append(step)
    else:
        return None
    variables = _without_secrets(workflow.env | job.env, left_out) | own_variables
    job_keys: Keys = {"env": variables, "services": _without_secrets(job.services, left_out)}
    used = str([steps, tests, job_keys])
    if _FROM_ELSEWHERE.search(used) or _SECRET.search(str(tests)):
        return None
    if named := re.findall(r"\bmatrix\.([\w-]+)", used):
        cell = _usual_cell(job.strategy.matrix)
        job_keys["strategy"] = {"matrix": {"include": [{name: cell.get(name, "") for name in named}]}}
    # Only a step may name the runner or another step.
    late = {
        name: variables.pop(name)
        for name in list(variables)
        if re.search(r"\b(runner|steps|env)\.", str(variables[name]))
    }
    script_keys = {"env": late, "working-directory": step.get("working-directory")}
    return Installation(
        origin=origin,
        script=tests.before,
        launcher=tests.launcher,
        steps=steps,
        script_keys={key: value for key, value in script_keys.items() if value},
        job_keys={key: value for key, value in job_keys.items() if value},
        left_out=left_out,
    )


def _helps_to_install(step: Keys, commands: list[str]) -> bool:
    if commands:
        return not all(map(is_linter, commands))
    return not str(step.get("uses")).startswith("actions/checkout@")


def _without_secrets(table: object, left_out: list[str]) -> Keys:
    if not isinstance(table, dict):
        return {}
    secret = [name for name, value in table.items() if _SECRET.search(str(value))]
    left_out += secret
    return {name: value for name, value in table.items() if name not in secret}


def _usual_cell(matrix: Mapping[str, list[object]]) -> Keys:
    """The cell on Linux with a released CPython nearest to the default."""
    axes = {name: values for name, values in matrix.items() if name not in ("include", "exclude")}
    included, excluded = (
        [each for each in matrix.get(key, ()) if isinstance(each, dict)] for key in ("include", "exclude")
    )
    if not axes:
        return max(included, key=_preference, default={})
    product = itertools.islice(itertools.product(*axes.values()), _MOST_CELLS)
    cells = [dict(zip(axes, values, strict=True)) for values in product]
    kept = [cell for cell in cells if not any(_agrees(cell, each) for each in excluded)]
    cell = max(kept, key=_preference, default={})
    for extra in included:
        if _agrees(cell, extra):
            cell = extra | cell
    return cell


def _agrees(cell: Keys, entry: Keys) -> bool:
    return all(cell[name] == value for name, value in entry.items() if name in cell)


def _preference(cell: Keys) -> tuple[bool, int]:
    _, usual = DEFAULT_PYTHON.split(".")
    versions = (re.fullmatch(r"3\.(?P<minor>\d+)(\.\d+)?", str(value)) for name, value in cell.items() if "py" in name)
    distance = min((abs(int(version["minor"]) - int(usual)) for version in versions if version), default=100)
    return not _OTHER_SYSTEMS.search(str(cell)), -distance
