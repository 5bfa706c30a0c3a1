"""Installing a project from what it declares, when no CI job shows how: its lock file, extras and groups."""

import configparser
import re
import shlex
import tomllib

import msgspec
from msgspec import Struct, field

from auditor.git.tree import Tree
from auditor.services.jobs.installation import DEFAULT_PYTHON, Installation

_TEST_NAMES = ("test", "tests", "testing")
_REQUIREMENTS = re.compile(r"((dev|tests?)[-_/])?requirements([-_/](dev|tests?|testing))?\.txt")
_VENV = ".venv"


class _Project(Struct, rename="kebab"):
    optional_dependencies: dict[str, object] = field(default_factory=dict)


class _ToxEnvironment(Struct):
    deps: list[object] = field(default_factory=list)
    extras: list[object] = field(default_factory=list)
    dependency_groups: list[object] = field(default_factory=list)


class _Tox(Struct):
    env_run_base: _ToxEnvironment = field(default_factory=_ToxEnvironment)


class _Tools(Struct):
    tox: _Tox = field(default_factory=_Tox)


class _Pyproject(Struct, rename="kebab"):
    project: _Project | None = None
    build_system: dict[str, object] | None = None
    dependency_groups: dict[str, object] = field(default_factory=dict)
    tool: _Tools = field(default_factory=_Tools)


def declared_installation(tree: Tree) -> Installation:
    pyproject = _read_pyproject(tree)
    tox = _read_tox_ini(tree) or pyproject.tool.tox.env_run_base
    declared_extras = pyproject.project.optional_dependencies if pyproject.project else {}
    extras = _unconditional(tox.extras) or _for_tests(declared_extras)
    groups = _unconditional(tox.dependency_groups) or _for_tests(pyproject.dependency_groups)
    version = _python_version(tree)

    def locked(tool: str, command: list[str], launcher: str) -> Installation:
        script = [f"python -m pip install {tool}", shlex.join([tool, *command])]
        return Installation(origin=f"{tool}.lock", script=script, launcher=launcher, python_version=version)

    if "uv.lock" in tree.files:
        chosen = [*_flags("--extra", extras), *_flags("--group", groups)]
        return locked("uv", ["sync", "--frozen", *chosen], "uv run --no-sync ")
    if "poetry.lock" in tree.files:
        return locked("poetry", ["install", *_flags("--extras", extras), *_flags("--with", groups)], "poetry run ")
    if "pdm.lock" in tree.files:
        return locked("pdm", ["sync", *_flags("--group", [*extras, *groups])], "pdm run ")

    wanted = ["pytest", *_flags("--group", groups)]
    if pyproject.project or pyproject.build_system or "setup.py" in tree.files:
        wanted += ["--editable", f".[{','.join(extras)}]" if extras else "."]
    if listed := _unconditional(tox.deps):
        for line in listed:
            wanted += ["-r", line.removeprefix("-r").strip()] if line.startswith("-r") else [line]
    else:
        wanted += _flags("-r", list(filter(_REQUIREMENTS.fullmatch, tree.files)))
    pip = f"{_VENV}/bin/python -m pip install"
    # pip has read dependency groups since 25.1.
    script = [f"python -m venv {_VENV}", f"{pip} --upgrade pip", f"{pip} {shlex.join(wanted)}"]
    origin = "the project's declared dependencies"
    return Installation(origin=origin, script=script, launcher=f"{_VENV}/bin/", python_version=version)


def _read_pyproject(tree: Tree) -> _Pyproject:
    try:
        return msgspec.convert(tomllib.loads(_text(tree, "pyproject.toml")), _Pyproject)
    except (ValueError, msgspec.ValidationError):
        return _Pyproject()


def _read_tox_ini(tree: Tree) -> _ToxEnvironment | None:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes="#")
    try:
        parser.read_string(_text(tree, "tox.ini"))
    except configparser.Error:
        return None
    if not parser.has_section("testenv"):
        return None
    lines = {key: parser.get("testenv", key, fallback="").splitlines() for key in _ToxEnvironment.__struct_fields__}
    return msgspec.convert(lines, _ToxEnvironment)


def _unconditional(entries: list[object]) -> list[str]:
    """tox's entries, without those that hold only for some environments or need its substitutions."""
    lines = [entry.replace("{toxinidir}/", "").strip() for entry in entries if isinstance(entry, str)]
    return [line for line in lines if re.fullmatch(r"(-r)?[^-{}:][^{}:]*", line)]


def _for_tests(names: dict[str, object]) -> list[str]:
    return [name for name in names if name in _TEST_NAMES] or [name for name in names if name == "dev"]


def _flags(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def _python_version(tree: Tree) -> str:
    pinned = re.match(r"3\.\d+", _text(tree, ".python-version"))
    return pinned.group() if pinned else DEFAULT_PYTHON


def _text(tree: Tree, path: str) -> str:
    return tree.read(path).decode(errors="replace") if path in tree.files else ""
