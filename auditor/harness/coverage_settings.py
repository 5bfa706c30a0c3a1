"""The floors on coverage that a revision sets, in settings files, commands and Codecov's file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from auditor.collect.commands.command_files import is_service, may_hold_commands
from auditor.collect.settings import SETTINGS_FILES, join, read_document
from auditor.collect.suite import Suite
from auditor.harness.texts import text_of
from auditor.project.documents import table
from auditor.project.layout import file_name, folder_of

# In the order in which coverage.py tries them.
_SETTINGS_FILES = (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml")
_OPTION = re.compile(r"""(?P<name>--(cov-)?fail-under)["']?(=|,? +)["']?(?P<floor>\d+(\.\d+)?)""")
_ACTION_INPUT = re.compile(r"""(?P<name>min(imum)?[-_]coverage): *["']?(?P<floor>\d+(\.\d+)?)""", re.IGNORECASE)
_PATH = re.compile(r"""[^\s,'"\[\]]+""")
_IGNORED = re.compile(r"^\s*@?-\s*coverage|\|\| *(true|:|echo|exit 0)")
# Patterns for lines that no test is meant to run.
_NEVER_RUN = re.compile(
    r"pragma|TYPE_CHECKING|__main__|NotImplemented|AssertionError|assert.False|assert_never|overload|abstract|Protocol"
    r"|__repr__|\\\.\\\.\\\.|\bpass\b|if (0|False)|(?i:debug)"
)
_REPORTS = re.compile(r"""--cov\b(?!-)|\bcoverage[ "',]+(report|html|xml|json|lcov)\b|hatch test .*--cover""")
_VARIABLE = re.compile(r"\$[({]{0,2} *(?:env\.)?(\w+) *[)}]{0,2}")
_CODECOV_TARGET = re.compile(r"""^\s*target: *["']?(\d+(?:\.\d+)?)""", re.MULTILINE)


class Floor(NamedTuple):
    percent: float
    path: str
    spelling: str
    omitted: frozenset[str] = frozenset()  # the files, and the patterns for lines, that it doesn't count
    sources: frozenset[str] = frozenset()  # the packages and folders that it counts


def is_reported(suite: Suite) -> bool:
    """Whether any command or pytest option makes a report, which is when coverage.py applies its floor."""
    lines = (line for path in filter(may_set_floor, suite.tree.files) for line in text_of(suite, path).splitlines())
    return any(_REPORTS.search(line.partition("#")[0]) for line in lines)


def may_set_floor(path: str) -> bool:
    return (
        may_hold_commands(path)
        or file_name(path) in SETTINGS_FILES
        or "coveragerc" in file_name(path)
        or is_codecov(path)
    )


def is_codecov(path: str) -> bool:
    return path.endswith(("codecov.yml", "codecov.yaml"))


def floors_in(suite: Suite) -> list[Floor]:
    paths = sorted(filter(may_set_floor, suite.tree.files))
    found = []
    for folder in sorted({folder_of(path) for path in paths if file_name(path) in _SETTINGS_FILES}):
        found += _configured(suite, [join(folder, name) for name in _SETTINGS_FILES])
    for path in paths:
        text = text_of(suite, path)
        if is_codecov(path) and not re.search(r"informational: *(true|yes)", text):
            found += [Floor(float(target), path, "target") for target in _CODECOV_TARGET.findall(text)]
        elif "coveragerc" in path and file_name(path) not in _SETTINGS_FILES:  # one that a command has to name
            found += _configured(suite, [path])
        elif "fail-under" in text:
            found += _in_commands(path, text)
        if is_service(path):
            found += [Floor(float(each["floor"]), path, each["name"]) for each in _ACTION_INPUT.finditer(text)]
    return [floor for floor in found if floor.percent or floor.spelling.startswith("--")]


def _in_commands(path: str, text: str) -> Iterator[Floor]:
    for line in text.replace("\\\n", " ").splitlines():
        code, _, _ = line.partition("#")
        if "fail-under" in code:
            code = _VARIABLE.sub(lambda use: _number_assigned(use[1], text) or use[0], code)
        is_other_tool = "pylint" in code or "interrogate" in code
        is_list_item = path.endswith((".yml", ".yaml"))  # There, a leading "-" doesn't ignore the failure.
        if not is_other_tool and not _IGNORED.search(code.lstrip(" -") if is_list_item else code):
            yield from (Floor(float(each["floor"]), path, each["name"]) for each in _OPTION.finditer(code))


def _number_assigned(variable: str, text: str) -> str:
    """By make, a shell or a CI service's `env`, in the same file."""
    assignment = re.search(rf"""\b{variable} *[:?]?[:=] *["']?(\d+(\.\d+)?)""", text)
    return assignment[1] if assignment else ""


def _configured(suite: Suite, candidates: list[str]) -> list[Floor]:
    """The floor in the first of some files that has settings for coverage.py."""
    for path in candidates:
        with suppress(ValueError):
            sections = _coverage_sections(path, read_document(suite.tree, path))
            if sections or "coveragerc" in path:
                omitted = " ".join(str(table(sections, name).get("omit", "")) for name in ("run", "report"))
                patterns = frozenset(each for each in _PATH.findall(omitted) if "test" not in each)
                percent = float(str(table(sections, "report").get("fail_under", 0)))
                patterns |= _excluded_lines(table(sections, "report"))
                if str(table(sections, "run").get("branch")).lower() not in ("true", "1", "yes", "on"):
                    patterns |= {"branches"}
                sources = frozenset(_PATH.findall(str(table(sections, "run").get("source", ""))))
                return [Floor(percent, path, "fail_under", patterns, sources)]
    return []


def _excluded_lines(report: dict[str, object]) -> set[str]:
    patterns: list[object] = []
    for key in ("exclude_lines", "exclude_also"):
        value = report.get(key, [])
        patterns += value if isinstance(value, list) else str(value).splitlines()
    return {each for pattern in patterns if (each := str(pattern).strip()) and not _NEVER_RUN.search(each)}


def _coverage_sections(path: str, document: dict[str, object]) -> dict[str, object]:
    prefixed = {name.removeprefix("coverage:"): keys for name, keys in document.items() if name.startswith("coverage:")}
    found = prefixed | table(document, "tool", "coverage")
    return document | found if "coveragerc" in path else found
