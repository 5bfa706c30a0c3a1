"""Code and tests in languages that the auditor can't read."""

import glob
import json
import posixpath
import re
from collections.abc import Callable

from auditor.project.documents import table
from auditor.project.layout import file_name, folder_of, folders_above
from auditor.project.page_scripts import is_page
from auditor.project.project import Project

_SUFFIXES = {
    "JavaScript": "js jsx mjs cjs vue svelte astro coffee",
    "TypeScript": "ts tsx mts cts",
    "C": "c h",
    "C++": "cc cpp cxx hh hpp hxx cu",
    "Cython": "pyx pxd pxi",
    "Rust": "rs",
    "Go": "go",
    "Java": "java",
    "Kotlin": "kt",
    "Scala": "scala",
    "Groovy": "groovy",
    "Clojure": "clj cljs",
    "C#": "cs",
    "F#": "fs",
    "Swift": "swift",
    "Objective-C or MATLAB": "m mm",
    "Dart": "dart",
    "Ruby": "rb",
    "PHP": "php",
    "Perl": "pl pm",
    "Lua": "lua",
    "R": "r",
    "Julia": "jl",
    "Fortran": "f f90 f95",
    "Elixir": "ex exs",
    "Erlang": "erl",
    "Haskell": "hs",
    "OCaml": "ml",
    "Zig": "zig",
    "Nim": "nim",
    "Solidity": "sol",
    "SQL": "sql",
    "Terraform": "tf",
    "Protocol Buffers": "proto",
    "notebook": "ipynb",
    "shell": "sh bash zsh bats ps1",
    "Gherkin": "feature",
    "Robot Framework": "robot",
    "Hurl": "hurl",
}
_ONLY_FOR_TESTS = ("Gherkin", "Robot Framework", "Hurl")
_SNAPSHOT = ".snap"  # Jest adds it to the name of the test's file.
_LANGUAGES = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_TEST_NAME = re.compile(r".+[._-](test|spec|cy)\.\w+|test_.+|.+(Tests?|Spec)\.\w+|.+\.bats").fullmatch
_TEST_SCRIPT = re.compile(r"(tests?|e2e)(:(?!watch).+)?").fullmatch
_SCRIPT_RUNNERS = ("jest", "mocha", "ava")
_NEVER_SHIPPED = re.compile(r"\..+|node_modules|venv|site-packages").fullmatch
_ILLUSTRATES = re.compile(r"(docs?|examples?)([-_].+)?|documentation|demos?|tutorials?|bench(marks?)?").fullmatch
_HOLDS_INPUTS = re.compile(r"data|fixture|sample|snapshot|resource|golden|expected|input|case|corpus|asset").search


def language_of(path: str) -> str | None:
    _, suffix = posixpath.splitext(path.removesuffix(_SNAPSHOT))
    return _LANGUAGES.get(suffix.lower())


def is_foreign_test(project: Project, path: str) -> bool:
    """By its name or its folder. A file in a folder of inputs is the Python tests' data, whatever its language."""
    if not language_of(path) or _is_aside(project, path):
        return False
    if language_of(path) in _ONLY_FOR_TESTS or path.endswith(_SNAPSHOT):
        return project.role(path) != "test" or not _HOLDS_INPUTS(folder_of(path).removesuffix("__snapshots__"))
    if project.role(path) != "test":
        return bool(_TEST_NAME(file_name(path))) or "__tests__" in path.split("/")
    is_data = _HOLDS_INPUTS(folder_of(path)) or language_of(path) in ("SQL", "shell")
    return bool(_TEST_NAME(file_name(path))) or not is_data


def is_foreign_code(project: Project, path: str) -> bool:
    language = language_of(path)
    if not language or _is_aside(project, path) or project.role(path) == "test" or is_foreign_test(project, path):
        return False
    if language == "SQL":  # A query that Python code reads is that code's data.
        return project.role(path) != "production"
    if language == "notebook":
        return project.roles.conventions.of_folder(folder_of(path)) == "production"
    if language == "shell":  # Most shell scripts build, test or release the product, and are no part of it.
        return project.role(path) == "production" or project.roles.is_started(path)
    return True


def is_product_page(project: Project, path: str) -> bool:
    """Whether it is HTML, or a template for it, whose scripts would be the product's."""
    if not is_page(path) or path not in project.tree.files or _is_aside(project, path):
        return False
    return project.role(path) == "production" or project.roles.conventions.of_folder(folder_of(path)) == "production"


def package_test_commands(project: Project, path: str) -> set[tuple[str, str]]:
    """The commands with which a package.json runs its tests, each with the settings that it holds for runners."""
    if file_name(path) != "package.json" or _is_aside(project, path):
        return set()
    try:
        manifest = table(json.loads(project.text(path)))
    except (ValueError, RecursionError):
        return set()
    settings = json.dumps([manifest.get(runner) for runner in _SCRIPT_RUNNERS], sort_keys=True)
    commands = (str(command) for name, command in table(manifest, "scripts").items() if _TEST_SCRIPT(name))
    return {(command, settings) for command in commands if not command.startswith("echo")}  # as `npm init` writes it


def exclude_patterns(project: Project, is_excluded: Callable[[str], bool]) -> list[str]:
    """Patterns for the policy's `exclude` that cover the other languages here, and no Python."""
    patterns = set()
    for path in project.tree.files:
        if (is_foreign_code(project, path) or is_foreign_test(project, path)) and not is_excluded(path):
            without_python = [each for each in folders_above(path) if each and each not in project.layout.holds_code]
            _, suffix = posixpath.splitext(path)
            patterns.add(posixpath.join(glob.escape(without_python[-1]) if without_python else "", f"*{suffix}"))
    everywhere = {pattern for pattern in patterns if "/" not in pattern}
    return sorted(everywhere | {pattern for pattern in patterns if file_name(pattern) not in everywhere})


def _is_aside(project: Project, path: str) -> bool:
    """Whether it lies in a hidden or installed folder, or among a project's docs and examples."""
    if any(map(_NEVER_SHIPPED, path.split("/"))):
        return True
    outermost = [folder for folder in folders_above(path) if folder and folder_of(folder) in project.layout.projects]
    is_illustration = any(_ILLUSTRATES(file_name(folder)) for folder in outermost)
    return is_illustration and project.role(path) != "production"
