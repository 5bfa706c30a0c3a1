"""What pytest may collect although the settings don't name it. Edits to it count, but only a run gives it a vote."""

from collections.abc import Iterable, Mapping, Set

from auditor.collect.classes import ancestry
from auditor.collect.lookups import Lookups, body_words
from auditor.models.classes import PLAIN_BASES
from auditor.project.symbol import Symbol
from auditor.project.values import Binding
from auditor.syntax.module import Module
from auditor.syntax.nodes import Name
from auditor.syntax.queries import walk
from auditor.syntax.tree import Str

_BASES_OF_NO_TEST = (*PLAIN_BASES, "pydantic.")
_CHECKING_WORDS = ("assert", "raises")
_HELPER_PREFIXES = ("_", "pytest_", "setup_", "teardown_")


def item_hook(lookups: Lookups, plugins: Iterable[str]) -> str | None:
    """The first of some conftests and plugins that may make tests of a module's other names."""
    return next((path for path in plugins if lookups.once(_may_make_items, path)), None)


def _may_make_items(lookups: Lookups, path: str) -> bool:
    """A star import from outside the repository counts, since it could bring in anything."""
    found = lookups.resolve(path, ("pytest_pycollect_makeitem",))
    return bool(found.symbol or found.external)


def file_hook(lookups: Lookups, plugins: Iterable[str], path: str) -> str | None:
    """The first of some conftests and plugins whose `pytest_collect_file` spells the ending of a file's name."""
    for plugin in plugins:
        hook = lookups.find(plugin, Name("pytest_collect_file"))
        if hook and path.endswith(_file_endings(lookups, hook)):
            return plugin
    return None


def _file_endings(lookups: Lookups, hook: Binding) -> tuple[str, ...]:
    """The strings such as ".yaml" and "*.yaml" in a function, and in the variables that it reads."""
    body = hook.definition.body
    variables = [lookups.value(hook.symbol.path, node).node for node in walk(body) if isinstance(node, Name)]
    endings = []
    for node in walk((body, *variables)):
        if isinstance(node, Str):
            _, _, ending = node.value.rpartition("*")
            if "." in ending:
                endings.append(ending)
    return tuple(endings)


def presumed_names(
    lookups: Lookups, path: str, misnamed: Mapping[str, Binding], collected: Set[Symbol], hook: str | None
) -> dict[str, str]:
    """Those of a module's misnamed classes and functions that may be tests, each with what that depends on."""
    found = {}
    used = _used_names(lookups.module(path)) if hook else set()
    for name, (symbol, definition) in misnamed.items():
        if definition.kind == "function":
            is_test_like = name not in used and not body_words(definition).isdisjoint(_CHECKING_WORDS)
        elif symbol in collected:  # It is a base of a test class.
            continue
        else:
            is_test_like = "Mixin" not in name

        if hook and is_test_like and not name.startswith(_HELPER_PREFIXES):
            found[name] = f"pytest collects it only if a hook in {hook} says so"
        elif definition.kind == "class" and (base := _unknown_base(lookups, symbol)):
            found[name] = f"pytest collects it only if {base} is a TestCase"
    return found


def _unknown_base(lookups: Lookups, cls: Symbol) -> str | None:
    return next((base for base in ancestry(lookups, cls).external if not base.startswith(_BASES_OF_NO_TEST)), None)


def _used_names(module: Module) -> set[str]:
    """The names that a module calls or passes around. A function among them is a helper."""
    in_functions = {first for definition in module.definitions() for first, *_ in definition.uses.names}
    return in_functions | {node.id for node in walk(module.body) if isinstance(node, Name)}
