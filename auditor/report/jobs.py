"""The CI jobs that `auditor init` offers."""

import json
import re
from importlib import metadata, resources

from auditor.errors import AuditError

GITHUB_PATH = ".github/workflows/provenance.yml"
GITLAB_PATH = ".gitlab/provenance.yml"


def github_workflow(source: str, branch: str = "main") -> str:
    """`source` is what pip installs the auditor from. Pushes to `branch` fill the cache."""
    return _template("github.yml", source).replace("THE_BRANCH", _quote(branch), 1)


def gitlab_job(source: str) -> str:
    return _template("gitlab.yml", source)


def installed_from() -> str | None:
    """Where this copy came from, if a CI job could install it from there too."""
    try:
        origin = json.loads(metadata.distribution("provenance-auditor").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url: str = origin.get("url", "file:")
    if url.startswith("file:"):
        return None
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{url}@{vcs['commit_id']}" if vcs else url


def _template(name: str, source: str) -> str:
    # pip would download a clone's address as if it were an archive.
    requirement = f"git+{source}" if re.fullmatch(r"(https?|ssh)://\S+\.git(@\S+)?", source) else source
    template = (resources.files("auditor.report") / "templates" / name).read_text(encoding="utf-8")
    return template.replace("THE_SOURCE", _quote(requirement))


def _quote(value: str) -> str:
    if "${{" in value:
        raise AuditError(f"A CI service would evaluate {value!r}.", "Give a value with no `${{` in it.")
    return json.dumps(value)
