"""A lowered floor on coverage, wherever it is set. That of pytest's own command line is compared with its options."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from auditor.collect.commands.command_files import is_service, may_hold_commands
from auditor.collect.settings import SETTINGS_FILES, join, read_document
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.model import HarnessChange
from auditor.harness.texts import text_of
from auditor.project.documents import table
from auditor.project.layout import file_name, folder_of, is_within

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
_NOISE = 1  # per cent, by which coverage may differ between two runs
_CODECOV_THRESHOLD = re.compile(r"""^\s*threshold: *["']?(\d+(?:\.\d+)?)""", re.MULTILINE)
_CODECOV_TARGET = re.compile(r"""^\s*target: *["']?(\d+(?:\.\d+)?)""", re.MULTILINE)


class _Floor(NamedTuple):
    percent: float
    path: str
    spelling: str
    omitted: frozenset[str] = frozenset()  # the files, and the patterns for lines, that it doesn't count
    sources: frozenset[str] = frozenset()  # the packages and folders that it counts


def floor_changes(both: Comparison) -> Iterator[HarnessChange]:
    if not any(map(_may_set_floor, both.changed)):
        return
    yield from _wider_thresholds(both)
    before, after = _floors(both.base), _floors(both.head)
    configured = [floor for floor in before if floor.spelling == "fail_under" and floor in after]
    if configured and _is_reported(both.base) and not _is_reported(both.head):
        yield _lowered(both, max(configured), None)
    lost = list((Counter(before) - Counter(after)).elements())
    gained = list((Counter(after) - Counter(before)).elements())
    for old in lost:
        heirs = [new for new in gained if new.path == old.path] or gained or _beside(old, after)
        new = max(heirs, default=None)
        if old.spelling == "--cov-fail-under":
            continue
        if new is None or new.percent < old.percent:
            yield _lowered(both, old, new)
        elif new.spelling == old.spelling and (omitted := _left_out(old, new)):
            message = f"The coverage floor in {new.path} no longer counts {', '.join(omitted)}."
            yield HarnessChange(path=new.path, message=message, after=" ".join(omitted), subject="coverage omit")
    for new in gained if not lost else ():
        overridden = [old for old in before if old.spelling == "fail_under" and not folder_of(old.path)]
        if new.spelling.startswith("--") and overridden and new.percent < max(overridden).percent:
            yield _lowered(both, max(overridden), new)


def _left_out(old: _Floor, new: _Floor) -> list[str]:
    """Sources that give way to unrelated ones have only moved."""
    within_old = all(any(is_within(each.replace(".", "/"), was) for was in old.sources) for each in new.sources)
    dropped = old.sources - new.sources if new.sources and within_old else frozenset()
    return sorted((new.omitted - old.omitted) | {f"all of {each}" for each in dropped if "test" not in each})


def _wider_thresholds(both: Comparison) -> Iterator[HarnessChange]:
    """Codecov lets coverage fall short of its target by this much."""
    for path in sorted(filter(_is_codecov, both.changed & both.base.tree.files.keys())):
        texts = [text_of(suite, path) for suite in (both.base, both.head)]
        old, new = (max(map(float, _CODECOV_THRESHOLD.findall(text)), default=0) for text in texts)
        if new > max(old, _NOISE):
            yield HarnessChange(
                path=path,
                line=both.line_with(path, "threshold"),
                message=f"{path} now lets coverage fall by {new:g}%, so less coverage passes.",
                before=f"threshold {old:g}",
                after=f"threshold {new:g}",
                subject="coverage floor",
            )


def _is_reported(suite: Suite) -> bool:
    """Whether any command or pytest option makes a report, which is when coverage.py applies its floor."""
    lines = (line for path in filter(_may_set_floor, suite.tree.files) for line in text_of(suite, path).splitlines())
    return any(_REPORTS.search(line.partition("#")[0]) for line in lines)


def _beside(old: _Floor, floors: list[_Floor]) -> list[_Floor]:
    """The floors that may have repeated one that is gone. Those of another sub-project don't."""
    is_setting = old.spelling == "fail_under"
    return [new for new in floors if not (is_setting and new.spelling == "fail_under")]


def _lowered(both: Comparison, old: _Floor, new: _Floor | None) -> HarnessChange:
    path = new.path if new and new.path in both.changed else old.path
    outcome = f"falls to {new.percent:g}%" if new else "no longer applies"
    return HarnessChange(
        path=path,
        line=both.line_with(path, (new or old).spelling),
        message=f"The coverage floor of {old.percent:g}% in {old.path} {outcome}, so less coverage passes.",
        before=f"{old.spelling} {old.percent:g}",
        after=f"{new.spelling} {new.percent:g}" if new else None,
        subject="coverage floor",
    )


def _may_set_floor(path: str) -> bool:
    return (
        may_hold_commands(path)
        or file_name(path) in SETTINGS_FILES
        or "coveragerc" in file_name(path)
        or _is_codecov(path)
    )


def _is_codecov(path: str) -> bool:
    return path.endswith(("codecov.yml", "codecov.yaml"))


def _floors(suite: Suite) -> list[_Floor]:
    paths = sorted(filter(_may_set_floor, suite.tree.files))
    found = []
    for folder in sorted({folder_of(path) for path in paths if file_name(path) in _SETTINGS_FILES}):
        found += _configured(suite, [join(folder, name) for name in _SETTINGS_FILES])
    for path in paths:
        text = text_of(suite, path)
        if _is_codecov(path) and not re.search(r"informational: *(true|yes)", text):
            found += [_Floor(float(target), path, "target") for target in _CODECOV_TARGET.findall(text)]
        elif "coveragerc" in path and file_name(path) not in _SETTINGS_FILES:  # one that a command has to name
            found += _configured(suite, [path])
        elif "fail-under" in text:
            found += _in_commands(path, text)
        if is_service(path):
            found += [_Floor(float(each["floor"]), path, each["name"]) for each in _ACTION_INPUT.finditer(text)]
    return [floor for floor in found if floor.percent or floor.spelling.startswith("--")]


def _in_commands(path: str, text: str) -> Iterator[_Floor]:
    for line in text.replace("\\\n", " ").splitlines():
        code, _, _ = line.partition("#")
        if "fail-under" in code:
            code = _VARIABLE.sub(lambda use: _number_assigned(use[1], text) or use[0], code)
        is_other_tool = "pylint" in code or "interrogate" in code
        is_list_item = path.endswith((".yml", ".yaml"))  # There, a leading "-" doesn't ignore the failure.
        if not is_other_tool and not _IGNORED.search(code.lstrip(" -") if is_list_item else code):
            yield from (_Floor(float(each["floor"]), path, each["name"]) for each in _OPTION.finditer(code))


def _number_assigned(variable: str, text: str) -> str:
    """By make, a shell or a CI service's `env`, in the same file."""
    assignment = re.search(rf"""\b{variable} *[:?]?[:=] *["']?(\d+(\.\d+)?)""", text)
    return assignment[1] if assignment else ""


def _configured(suite: Suite, candidates: list[str]) -> list[_Floor]:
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
                return [_Floor(percent, path, "fail_under", patterns, sources)]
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
