"""Read the cases in fixtures/cases, and build each as a repository. The README there gives the format."""

import functools
import tomllib

from support import ROOT

FOLDER = ROOT / "fixtures" / "cases"
PROJECTS = FOLDER / "projects"


def read(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


@functools.cache
def project_commits(name):
    return read(PROJECTS / f"{name}.toml")["main"]


def load(path):
    """The cases of one file, with the file's defaults filled in and the project's commits ahead of their own."""
    defaults = read(path)
    subject = path.relative_to(FOLDER).with_suffix("").as_posix()
    for own in defaults.pop("case"):
        case = {"command": "check", "args": []} | defaults | own
        case["id"] = f"{subject}: {case['name']}"
        case["expect"] = defaults.get("expect", {}) | own.get("expect", {})
        first, *later = project_commits(case["project"])
        first = first | {"files": first["files"] | case.get("base", {})}
        case["main"] = [first, *later, *case.get("main", [])]
        yield case


def commit(repo, step):
    if "merge" in step:
        repo.git("merge", "-q", "--no-ff", "--no-commit", step["merge"])
    repo.write(dict.fromkeys(step.get("delete", [])))
    repo.write(step.get("files", {}), step.get("encoding", "utf-8"))
    repo.commit(message=step.get("message", "Change"), author=step.get("author"))


def build(repo, case):
    """Leave the repository on the branch `patch`, forked from `main`."""
    for step in case["main"]:
        commit(repo, step)
    repo.git("switch", "-q", "-c", "patch")
    for step in case["patch"]:
        if step.get("on", "patch") == "patch":
            commit(repo, step)
        else:
            repo.git("switch", "-q", step["on"])
            commit(repo, step)
            repo.git("switch", "-q", "patch")


def audit(repo, case):
    build(repo, case)
    return repo.check(*case["args"], command=case["command"])


def findings_of(outcome):
    """The findings as a case lists them: each pair of rule and severity once, in order."""
    return sorted({f"{finding['rule']}: {finding['severity']}" for finding in outcome.findings()})


FILES = [path for path in sorted(FOLDER.rglob("*.toml")) if path.parent != PROJECTS]
CASES = [case for path in FILES for case in load(path)]
