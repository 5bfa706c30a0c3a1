"""The distributions that a project's packaging files and requirements files ask for."""

import ast
import configparser
import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from auditor.errors import AuditError
from auditor.git.tree import Tree
from auditor.project.documents import parse_toml, table
from auditor.project.layout import PROJECT_FILES, join

_REQUIREMENT = re.compile(r"\s*(?P<name>[A-Za-z][\w.-]*)\s*(\[(?P<extras>[^\]]*)\])?\s*($|[<>=!~;@(#\\])")
_VERSION_CLAUSE = re.compile(r"[<>=!~]+\d[\w.*]*")
_REQUIREMENTS_FILE = re.compile(r"(.*/)?([^/]*requirements[^/]*|requirements[^/]*/[^/]+)\.(txt|in|pip)")
# Modules whose distribution's name doesn't contain their own.
_DISTRIBUTIONS = {
    "pil": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "attr": "attrs",
    "yaml": "pyyaml",
    "git": "gitpython",
    "mysqldb": "mysqlclient",
    "fitz": "pymupdf",
    "crypto": "pycryptodome",
    "rest-framework": "djangorestframework",
    "grpc": "grpcio",
    "bson": "pymongo",
}
_AFFIXES = re.compile(r"^(python-|py-?)|(-?py(thon)?|\d+)$")


class Requirement(Struct, frozen=True):
    name: str  # normalised
    extras: tuple[str, ...] = ()
    marker: str = ""  # the condition after ";"
    versions: str = ""  # such as ">=2,<3"


class Declared(Struct):
    """What one folder's packaging files say. Names are normalised."""

    name: str = ""
    required: list[Requirement] = []
    extras: dict[str, list[Requirement]] = {}
    groups: dict[str, list[Requirement]] = {}  # with the groups that each includes
    default_groups: list[str] = []  # those that uv installs unasked


def normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def is_requirements_file(path: str) -> bool:
    return _REQUIREMENTS_FILE.fullmatch(path) is not None


def provides(distribution: str, module: str) -> bool:
    """Whether a distribution, going by its name, is the one to install for a dotted module name."""
    top, _, _ = module.partition(".")
    package = normalise(top)
    names = {package, normalise(module), _DISTRIBUTIONS.get(package, package)}
    spellings = (distribution, _AFFIXES.sub("", distribution))
    return any(f"{spelling}-".startswith(f"{name}-") for name in names for spelling in spellings)


def parse_requirements(lines: Iterable[object]) -> list[Requirement]:
    """Options, paths and URLs are left out."""
    found = []
    for line in map(str, lines):
        if match := _REQUIREMENT.match(line):
            extras = tuple(map(normalise, filter(None, (match["extras"] or "").split(","))))
            wanted, _, marker = re.sub(r"\s(#|--hash|\\).*", "", line).partition(";")
            versions = ",".join(_VERSION_CLAUSE.findall(wanted.replace(" ", "")))
            found.append(Requirement(normalise(match["name"]), extras, marker.strip(), versions))
    return found


def declared_in(tree: Tree, folder: str) -> Declared:
    """A file that can't be read declares nothing."""
    declared = Declared()
    for name, read in zip(PROJECT_FILES, (_read_pyproject, _read_setup_py, _read_setup_cfg), strict=True):
        if (path := join(folder, name)) in tree.files:
            try:
                read(tree.read(path).decode("utf-8-sig"), declared)
            except (ValueError, SyntaxError, RecursionError, MemoryError, configparser.Error, AuditError):
                continue
    return declared


def listed_anywhere(tree: Tree) -> set[str]:
    """The names in the top folder's packaging files and in any requirements file, whatever they are needed for."""
    declared = declared_in(tree, "")
    lists = [declared.required, *declared.extras.values(), *declared.groups.values()]
    for path in filter(is_requirements_file, tree.files):
        with suppress(AuditError):
            lists.append(parse_requirements(tree.read(path).decode(errors="replace").splitlines()))
    return {each.name for requirements in lists for each in requirements}


def _read_pyproject(text: str, declared: Declared) -> None:
    document = parse_toml(text)
    project = table(document, "project")
    poetry = table(document, "tool", "poetry")
    declared.name = normalise(str(project.get("name") or poetry.get("name") or ""))
    declared.required += parse_requirements(_listed(project.get("dependencies")))
    for name, entry in table(poetry, "dependencies").items():
        if not table(entry).get("optional"):
            declared.required.append(Requirement(normalise(name)))
    for name, entries in (table(project, "optional-dependencies") | table(poetry, "extras")).items():
        declared.extras[normalise(name)] = parse_requirements(_listed(entries))

    groups = {name: _listed(entries) for name, entries in table(document, "dependency-groups").items()}
    for name, entries in table(document, "tool", "pdm", "dev-dependencies").items():
        groups.setdefault(name, []).extend(_listed(entries))
    for name, group in table(poetry, "group").items():
        groups.setdefault(name, []).extend(table(group, "dependencies"))
    for name, environment in table(document, "tool", "hatch", "envs").items():
        lists = (table(environment).get(key) for key in ("dependencies", "extra-dependencies"))
        groups[f"hatch-{name}"] = [entry for entries in lists for entry in _listed(entries)]
    uv = table(document, "tool", "uv")
    groups.setdefault("dev", []).extend((*_listed(uv.get("dev-dependencies")), *table(poetry, "dev-dependencies")))
    declared.groups = {normalise(name): parse_requirements(_with_included(groups, name, set())) for name in groups}
    defaults = uv.get("default-groups", ["dev"])
    declared.default_groups = [normalise(str(name)) for name in _listed(defaults)]
    if defaults == "all":
        declared.default_groups = list(declared.groups)


def _with_included(groups: dict[str, list[object]], name: str, seen: set[str]) -> list[object]:
    seen.add(name)
    entries = list(groups.get(name, []))
    for entry in groups.get(name, []):
        included = table(entry).get("include-group")
        if isinstance(included, str) and included not in seen:
            entries += _with_included(groups, included, seen)
    return entries


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list) else []


def _read_setup_cfg(text: str, declared: Declared) -> None:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    declared.name = declared.name or normalise(parser.get("metadata", "name", fallback=""))
    declared.required += parse_requirements(parser.get("options", "install_requires", fallback="").splitlines())
    if parser.has_section("options.extras_require"):
        for name, lines in parser.items("options.extras_require"):
            declared.extras[normalise(name)] = parse_requirements(lines.splitlines())


def _read_setup_py(text: str, declared: Declared) -> None:
    """The arguments of `setup()`, and the variables that they name."""
    nodes = list(ast.walk(ast.parse(text)))
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    variables = {each.id: node.value for node in assignments for each in node.targets if isinstance(each, ast.Name)}

    def requirements_in(value: ast.expr) -> list[Requirement]:
        named = [variables[each.id] for each in ast.walk(value) if isinstance(each, ast.Name) and each.id in variables]
        parts = (part for whole in (value, *named) for part in ast.walk(whole))
        return parse_requirements(part.value for part in parts if isinstance(part, ast.Constant) and part.value)

    for given in (node for node in nodes if isinstance(node, ast.keyword)):
        value = variables.get(given.value.id, given.value) if isinstance(given.value, ast.Name) else given.value
        if given.arg == "install_requires":
            declared.required += requirements_in(value)
        elif given.arg == "extras_require" and isinstance(value, ast.Dict):
            for key, entries in zip(value.keys, value.values, strict=True):
                if isinstance(key, ast.Constant):
                    declared.extras[normalise(str(key.value))] = requirements_in(entries)
