"""Each case in fixtures/cases is a small git history, with the answer that the auditor should give."""

import tomllib

import pytest
from support import ROOT


def load(path):
    document = tomllib.loads(path.read_text(encoding="utf-8"))
    first, *shared = document["main"]
    for case in document["case"]:
        case["command"] = case.get("command", document.get("command", "check"))
        case["expect"] = document.get("expect", {}) | case.get("expect", {})
        case["main"] = [first | {"files": first["files"] | case.get("base", {})}, *shared, *case.get("main", [])]
        marks = (
            [pytest.mark.xfail(reason=case["missed"], raises=AssertionError, strict=True)] if "missed" in case else []
        )
        yield pytest.param(case, id=f"{path.stem}: {case['name']}", marks=marks)


def commit(repo, step):
    if "merge" in step:
        repo.git("merge", "-q", "--no-ff", "--no-commit", step["merge"])
    repo.write(dict.fromkeys(step.get("delete", [])))
    repo.write(step.get("files", {}), step.get("encoding", "utf-8"))
    repo.commit(message=step.get("message", "Change"), author=step.get("author"))


def build(repo, case):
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


def any_of(wanted):
    return wanted if isinstance(wanted, list) else [wanted]


CASES = [case for path in sorted((ROOT / "fixtures" / "cases").glob("*.toml")) for case in load(path)]


@pytest.mark.parametrize("case", CASES)
def test_case(repo, case):
    build(repo, case)
    outcome = repo.check(*case.get("args", []), command=case["command"])
    expect = case["expect"]
    fired = {finding["rule"] for finding in outcome.findings()}
    for key, got in (("exit", outcome.status), ("verdict", outcome.verdict)):
        if key in expect:
            assert got in any_of(expect[key]), outcome.stdout
    assert fired >= set(expect.get("rules", []))
    assert fired.isdisjoint(expect.get("no_rules", []))
    for field in ("bucket", "votes"):
        for test, wanted in expect.get(field, {}).items():
            assert outcome.tests[test][field] in any_of(wanted), outcome.tests[test]
    probed = {row["id"]: row["verdict"] for row in outcome.report["properties"]}
    for name, wanted in expect.get("probe", {}).items():
        assert probed[name] in any_of(wanted), outcome.stdout
