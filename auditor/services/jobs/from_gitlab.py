"""Installing a project with the commands that come before the tests in its .gitlab-ci.yml."""

import msgspec
import yaml
from msgspec import Struct, field

from auditor.services.jobs.before_tests import Commands, lines_of
from auditor.services.jobs.installation import Installation, Keys, as_table

PIPELINE = ".gitlab-ci.yml"
_DEEPEST_EXTENDS = 11  # GitLab's own limit
_OLD_DEFAULTS = ("image", "services", "before_script")  # these may stand outside `default`


class _Parallel(Struct):
    matrix: list[Keys] = field(default_factory=list)


class _Job(Struct):
    script: str | list[str | list[str]]
    before_script: str | list[str | list[str]] = field(default_factory=list)
    image: object = None
    services: object = None
    variables: Keys = field(default_factory=dict)
    parallel: int | _Parallel = 1


class _Loader(yaml.SafeLoader):
    """Reads `!reference` as an empty mapping, which no script may hold. A job that needs one is passed over."""


_Loader.add_constructor("!reference", lambda _loader, _node: {})


def gitlab_installation(commands: Commands) -> Installation | None:
    tree = commands.tree
    if PIPELINE not in tree.files:
        return None
    try:
        pipeline = msgspec.convert(yaml.load(tree.read(PIPELINE), _Loader), Keys)
    except (yaml.YAMLError, ValueError, RecursionError, msgspec.ValidationError):
        return None
    defaults = {key: pipeline[key] for key in _OLD_DEFAULTS if key in pipeline} | as_table(pipeline.get("default"))
    for name in pipeline:
        if name.startswith("."):
            continue
        try:
            job = msgspec.convert(defaults | _extended(pipeline, name, _DEEPEST_EXTENDS), _Job)
        except (LookupError, msgspec.ValidationError):
            continue
        if tests := commands.split([*_lines(job.before_script), *_lines(job.script)]):
            variables = as_table(pipeline.get("variables")) | job.variables | _last_cell(job.parallel)
            keys = {"image": job.image, "services": job.services, "variables": variables}
            return Installation(
                origin=f"the job {name} in {PIPELINE}",
                script=tests.before,
                launcher=tests.launcher,
                job_keys={key: value for key, value in keys.items() if value},
            )
    return None


def _extended(pipeline: Keys, name: str, depth: int) -> Keys:
    """Raises LookupError if a job that it extends is in another file."""
    if depth == 0:
        raise LookupError(name)
    job = as_table(pipeline[name])
    parents = job.get("extends", [])
    layers = [_extended(pipeline, str(parent), depth - 1) for parent in _listed(parents)]
    merged: Keys = {}
    for layer in (*layers, job):
        merged |= layer | {"variables": as_table(merged.get("variables")) | as_table(layer.get("variables"))}
    return merged


def _last_cell(parallel: int | _Parallel) -> Keys:
    """Versions are usually listed oldest first."""
    if isinstance(parallel, int) or not parallel.matrix:
        return {}
    *_, row = parallel.matrix
    return {name: value for name, values in row.items() for value in _listed(values)}


def _lines(script: str | list[str | list[str]]) -> list[str]:
    blocks = [str(block) for entry in _listed(script) for block in _listed(entry)]
    return [line for block in blocks for line in lines_of(block)]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
