"""Whether a check still runs, and still counts, whenever it used to."""

import re
from collections.abc import Set

from auditor.survival.domains import covers
from auditor.symbolic.normalise.folding import number
from auditor.symbolic.terms import items, last_name, subterms
from auditor.symbolic.trace import Guard
from auditor.syntax.nodes import Node

_ENVIRONMENT = re.compile(
    r"platform|version|^os\.name|^sys\.(implementation|maxsize|getfilesystemencoding|flags|_is_gil_enabled)|sysconfig"
    r"|find_spec|shutil\.which|^hasattr|locale|geteuid|getuid|ImportError|ModuleNotFound"
    r"|^_?(is_|has_|have_|supports?_)|^(win|mac|linux|posix|pypy|cpython|py\d)|_(available|installed|supported)$",
    re.IGNORECASE,
)
_PLATFORMS = re.compile(
    r"win|nt|darwin|mac|linux|posix|bsd|aix|sunos|cygwin|msys|emscripten|wasi|ios|android|java", re.I
)


def added_guards(old: Set[Guard], new: Set[Guard]) -> list[Guard]:
    """The conditions at head that the base's don't account for."""
    added = [guard for guard in new - old if not any(_allows(earlier, guard) for earlier in old)]
    nested = Guard("if", ("bool", "and", tuple(each.term for each in old if each.kind == "if"))) if added else None
    return [guard for guard in added if not (nested and _allows(nested, guard))]


def is_narrowing(old: Set[Guard], guard: Guard) -> bool:
    """Whether a new condition is plainly stricter than the base's, rather than merely different."""
    rivals = [each for each in old if each.kind == guard.kind and _topic(each) == _topic(guard)]
    if guard.kind == "setting" and not rivals:
        return _topic(guard) != ("str", "derandomize") and _topic(guard) not in (("str", "seed"), ("str", "parent"))
    return not rivals or any(_allows(guard, each) for each in rivals)


def is_about_environment(condition: Node) -> bool:
    """Whether a condition plausibly asks about the platform, a version or an optional dependency."""
    nodes = list(subterms(condition))
    if any(map(holds_everywhere, nodes)) or any(map(reads_variable, nodes)):
        return False
    names = [*(each[1] for each in nodes if each[0] == "ext"), *map(last_name, nodes)]
    return any(each[0] in ("missing", "raised") for each in nodes) or any(map(_ENVIRONMENT.search, names))


def reads_variable(term: Node) -> bool:
    return bool(term[0] == "ext" and term[1].startswith(("os.environ", "os.getenv")))


def holds_everywhere(term: Node) -> bool:
    match term:
        case ("compare", ">" | ">=", ("ext", "sys.version_info"), ("tuple", (("int", major), *minor))):
            return major < 3 or not minor or minor[0] == ("int", 0)
        case ("compare", "!=", ("ext", "sys.platform" | "os.name"), ("str", name)):
            return not _PLATFORMS.search(name)
    return False


def _topic(guard: Guard) -> Node | None:
    return guard.term[1] if guard.kind in ("drawn", "setting") else None


def _allows(old: Guard, new: Guard) -> bool:
    """Whether `new` lets a check count wherever `old` did."""
    if old.kind != new.kind or _topic(old) != _topic(new):
        return False
    if old.kind == "over":
        return covers(new.term, old.term)
    if old.kind == "drawn":
        return covers(new.term[2], old.term[2])
    if old.kind == "setting":
        budgets = number(old.term[2]), number(new.term[2])
        if budgets[0] is not None and budgets[1] is not None and old.term[1] != ("str", "seed"):
            return budgets[1] >= budgets[0]
        return items(new.term[2]) is not None and covers(new.term[2], old.term[2])
    if old.kind == "if":
        return _entails(old.term, new.term)
    if old.kind == "swallowed":
        return old.term[0] == "const" or set(items(old.term) or [old.term]) >= set(items(new.term) or [new.term])
    return old.kind == "rerun" or _entails(new.term, old.term)


def _entails(premise: Node, conclusion: Node) -> bool:
    if premise == conclusion or conclusion == ("const", True):
        return True
    if conclusion[:2] == ("bool", "and"):
        return all(_entails(premise, each) for each in conclusion[2])
    if premise[0] == "bool":
        return (any if premise[1] == "and" else all)(_entails(each, conclusion) for each in premise[2])
    return conclusion[:2] == ("bool", "or") and any(_entails(premise, each) for each in conclusion[2])
