"""Read which tests passed and which failed from pytest's JUnit XML."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from msgspec import Struct

from auditor.errors import AuditError
from auditor.records.node_ids import without_parameters

MAX_BYTES = 128 * 1024 * 1024

_FAILED = frozenset({"failure", "error"})
_FAILED_BEFORE = frozenset({"flakyFailure", "flakyError", "rerunFailure", "rerunError"})
_REMEDY = "Give the file that `pytest --junitxml=FILE` wrote."


class JUnitOutcomes(Struct, frozen=True):
    """By test id, without parameters. Skipped and xfailed tests say nothing, and are left out."""

    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    retried: tuple[str, ...] = ()  # failed, and passed when it was rerun
    unknown: tuple[str, ...] = ()  # as the XML names them


def read_report(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise AuditError(f"Can't read {path}: {error.strerror}.", _REMEDY) from error
    if len(data) > MAX_BYTES:
        raise AuditError(f"{path} is larger than {MAX_BYTES >> 20} MiB.", "Set pytest's junit_logging to no.")
    return data


def parse_outcomes(name: str, data: bytes, test_ids: Iterable[str]) -> JUnitOutcomes:
    known = _ids_by_junit_name(test_ids)
    attempts: dict[tuple[str, str], list[set[str]]] = {}
    for case in _test_cases(name, data):
        attempts.setdefault((case.get("classname", ""), case.get("name", "")), []).append({part.tag for part in case})
    found: dict[str, set[str]] = {"failed": set(), "retried": set(), "passed": set(), "unknown": set()}
    for (classname, case_name), tags in attempts.items():
        # xdist appends "@group" under --dist loadgroup.
        test = _look_up(known, classname, _plain_name(case_name))
        if test is None:
            found["unknown"].add(f"{classname}::{case_name}")
        elif outcome := _outcome(tags):
            found[outcome].add(test)
    # One failing parameter fails the test.
    found["retried"] -= found["failed"]
    found["passed"] -= found["failed"] | found["retried"]
    return JUnitOutcomes(**{outcome: tuple(sorted(tests)) for outcome, tests in found.items()})


def _test_cases(name: str, data: bytes) -> Iterator[ElementTree.Element]:
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise AuditError(f"{name} is not XML that can be read: {error}.", _REMEDY) from error
    if root.tag not in ("testsuites", "testsuite"):
        raise AuditError(f"{name} is not a JUnit report.", _REMEDY)
    return root.iter("testcase")


def _outcome(attempts: list[set[str]]) -> str | None:
    """pytest-rerunfailures writes each failed attempt as an empty duplicate, and the real outcome last."""
    last = attempts[-1]
    if last & _FAILED:
        return "failed"
    if "skipped" in last:
        return None
    return "retried" if last & _FAILED_BEFORE or any("skipped" not in tags for tags in attempts[:-1]) else "passed"


def _ids_by_junit_name(test_ids: Iterable[str]) -> dict[tuple[str, str], str | None]:
    """A classname can't be reversed, so map ids forward. A name that two ids share is None."""
    whole: dict[tuple[str, str], str | None] = {}
    shortened: dict[tuple[str, str], str | None] = {}
    for test in test_ids:
        path, *classes, name = test.split("::")
        folders = path.removesuffix(".py").split("/")
        # pytest starts the classname at its own root, which in a monorepo is below the repository's.
        for start in range(len(folders)):
            names = shortened if start else whole
            key = (".".join([*folders[start:], *classes]), name)
            names[key] = None if key in names else test
    return shortened | whole


def _plain_name(case_name: str) -> str:
    """Without its parameters, or the "@group" that pytest-xdist appends."""
    name, _, _ = without_parameters(case_name).partition("@")
    return name


def _look_up(known: dict[tuple[str, str], str | None], classname: str, name: str) -> str | None:
    if (classname, name) in known:
        return known[classname, name]
    _junit_prefix, _, unprefixed = classname.partition(".")
    return known.get((unprefixed, name))
