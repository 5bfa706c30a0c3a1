"""Which modules and data go into a project's wheel, where its packaging files spell that out."""

from fnmatch import fnmatchcase
from posixpath import normpath
from typing import NamedTuple

from auditor.syntax.nodes import Call, Display, Expr
from auditor.syntax.queries import final_name
from auditor.syntax.tree import Str

MANIFEST = "MANIFEST.in"
_FINDERS = ("find_packages", "find_namespace_packages")


class Selection(NamedTuple):
    """Each entry is a dotted name, or a pattern for one."""

    packages: list[str]  # A package brings its modules, but not its subpackages.
    excluded: list[str]
    modules: list[str]

    @classmethod
    def of_trees(cls, paths: list[str]) -> "Selection":
        """Top-level packages with all that is below them, and modules, by their paths."""
        names = [path.rstrip("/").rpartition("/")[-1].removesuffix(".py") for path in paths]
        return cls([*names, *(f"{name}.*" for name in names)], [], names)

    @classmethod
    def of_setup_argument(cls, packages: Expr, modules: list[str]) -> "Selection | None":
        """For `setup(packages=...)`. None unless it is a written list, or a search with written patterns."""
        if listed := _written(packages):
            return cls(listed, [], modules)
        if not isinstance(packages, Call) or final_name(packages.function) not in _FINDERS:
            return None
        given: dict[str | None, Expr] = dict(zip(("where", "exclude", "include"), packages.args, strict=False))
        given |= {keyword.name: keyword.value for keyword in packages.keywords}
        return cls(_written(given.get("include")) or ["*"], _written(given.get("exclude")), modules)

    def holds(self, module: str, is_package: bool) -> bool:
        package = module if is_package else module.rpartition(".")[0]
        if _matches(module, self.modules):
            return True
        return bool(package) and _matches(package, self.packages) and not _matches(package, self.excluded)


def manifest_patterns(text: str) -> list[str]:
    """What a MANIFEST.in includes, as patterns in which `*` matches a slash too."""
    patterns = []
    for line in text.replace("\\\n", " ").splitlines():
        match line.split():
            case ["include" | "global-include", *names]:
                patterns += names
            case ["recursive-include", folder, *names]:
                patterns += (normpath(f"{folder}/*{name}") for name in names)
            case ["graft", folder, *_]:
                patterns.append(normpath(f"{folder}/*"))
    return patterns


def _written(node: Expr | None) -> list[str]:
    """The items of a list of strings. There are none if any is computed."""
    items = node.items if isinstance(node, Display) else ()
    strings = [item.value for item in items if isinstance(item, Str)]
    return strings if len(strings) == len(items) else []


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
