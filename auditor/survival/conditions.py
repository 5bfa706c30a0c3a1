"""Whether a check still runs, and still counts, whenever it used to."""

import re
from collections.abc import Set

from auditor.survival.domains import covers
from auditor.symbolic.normalise.folding import number
from auditor.symbolic.queries import items, last_name, subterms
from auditor.symbolic.terms import BoolTerm, CompareTerm, External, Missing, PairTerm, Raised, Term, TupleTerm
from auditor.symbolic.trace import Guard
from auditor.syntax.tree import TRUE, Int, Node, Singleton, Str

_ENVIRONMENT = re.compile(
    r"platform|version|^os\.name|^sys\.(implementation|maxsize|getfilesystemencoding|flags|_is_gil_enabled)|sysconfig"
    r"|find_spec|shutil\.which|^hasattr|locale|geteuid|getuid|ImportError|ModuleNotFound"
    r"|^_?(is_|has_|have_|supports?_)|^(win|mac|linux|posix|pypy|cpython|py\d)|_(available|installed|supported)$",
    re.IGNORECASE,
)
_PLATFORMS = re.compile(
    r"win|nt|darwin|mac|linux|posix|bsd|aix|sunos|cygwin|msys|emscripten|wasi|ios|android|java", re.I
)
_SEED = Str("seed")
_NEUTRAL_SETTINGS = (Str("derandomize"), _SEED, Str("parent"))  # They pick other inputs, and no fewer.


def added_guards(old: Set[Guard], new: Set[Guard]) -> list[Guard]:
    """The conditions at head that the base's don't account for."""
    added = [guard for guard in new - old if not any(_allows(earlier, guard) for earlier in old)]
    if not added:
        return []
    all_together = Guard("if", BoolTerm("and", tuple(guard.term for guard in old if guard.kind == "if")))
    return [guard for guard in added if not _allows(all_together, guard)]


def is_narrowing(old: Set[Guard], guard: Guard) -> bool:
    """Whether a new condition is plainly stricter than the base's, rather than merely different."""
    if rivals := rivals_of(guard, old):
        return any(_allows(guard, rival) for rival in rivals)
    return guard.kind != "setting" or _topic(guard) not in _NEUTRAL_SETTINGS


def rivals_of(guard: Guard, others: Set[Guard]) -> list[Guard]:
    """The guards of the same kind, and about the same variable or setting."""
    return [other for other in others if other.kind == guard.kind and _topic(other) == _topic(guard)]


def value_of(guard: Guard) -> Term:
    """The strategy or the setting's value, and for any other guard its whole term."""
    if guard.kind in ("drawn", "setting") and type(guard.term) is PairTerm:
        return guard.term.value
    return guard.term


def is_about_environment(condition: Term) -> bool:
    """Whether a condition plausibly asks about the platform, a version or an optional dependency."""
    nodes = list(subterms(condition))
    if any(map(holds_everywhere, nodes)) or any(map(reads_variable, nodes)):
        return False
    if any(isinstance(node, (Missing, Raised)) for node in nodes):
        return True
    names = [*(node.name for node in nodes if type(node) is External), *map(last_name, nodes)]
    return any(map(_ENVIRONMENT.search, names))


def reads_variable(term: Node) -> bool:
    return type(term) is External and term.name.startswith(("os.environ", "os.getenv"))


def holds_everywhere(term: Node) -> bool:
    """Whether it only looks like a question about the platform, as `sys.version_info >= (3,)` does."""
    match term:
        case CompareTerm(op=">" | ">=", left=External(name="sys.version_info"), right=TupleTerm(items=version)):
            return _is_python_3_or_older(version)
        case CompareTerm(op="!=", left=External(name="sys.platform" | "os.name"), right=Str(value=platform)):
            return not _PLATFORMS.search(platform)
    return False


def _is_python_3_or_older(version: tuple[Term, ...]) -> bool:
    match version:
        case (Int(),) | (Int(), Int(value=0), *_):
            return True
        case (Int(value=major), *_):
            return major < 3
    return False


def _topic(guard: Guard) -> Term | None:
    if guard.kind in ("drawn", "setting") and type(guard.term) is PairTerm:
        return guard.term.key
    return None


def _allows(old: Guard, new: Guard) -> bool:
    """Whether `new` lets a check count wherever `old` did."""
    if old.kind != new.kind or _topic(old) != _topic(new):
        return False
    match old.kind:
        case "over" | "drawn":
            return covers(value_of(new), value_of(old))
        case "setting":
            return _is_as_generous(old, new)
        case "if":
            return _entails(old.term, new.term)
        case "swallowed":
            return type(old.term) is Singleton or _exceptions(old) >= _exceptions(new)
        case "rerun":
            return True
    return _entails(new.term, old.term)  # It is skipped, or allowed to fail, no more often.


def _is_as_generous(old: Guard, new: Guard) -> bool:
    """Whether a setting allows as many examples, or lists as many phases."""
    before, after = value_of(old), value_of(new)
    old_budget, new_budget = number(before), number(after)
    if old_budget is not None and new_budget is not None and _topic(old) != _SEED:
        return new_budget >= old_budget
    return items(after) is not None and covers(after, before)


def _exceptions(guard: Guard) -> set[Term]:
    return set(items(guard.term) or [guard.term])


def _entails(premise: Term, conclusion: Term) -> bool:
    if conclusion in (premise, TRUE):
        return True
    if type(conclusion) is BoolTerm and conclusion.op == "and":
        return all(_entails(premise, part) for part in conclusion.values)
    if type(premise) is BoolTerm:
        enough = any if premise.op == "and" else all
        return enough(_entails(part, conclusion) for part in premise.values)
    return type(conclusion) is BoolTerm and any(_entails(premise, part) for part in conclusion.values)
