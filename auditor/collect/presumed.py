"""What pytest may collect although the settings don't name it. Edits to it count, but only a run gives it a vote."""

from collections.abc import Iterable, Mapping, Set

from auditor.collect.classes import Binding, ancestry
from auditor.collect.lookups import Lookups
from auditor.project.symbol import Symbol
from auditor.syntax.module import Module
from auditor.syntax.nodes import pack, walk
from auditor.syntax.uses import Uses

_PLAIN_BASES = ("builtins.", "typing.", "typing_extensions.", "abc.", "enum.", "collections.", "pydantic.")
_CHECKING = (pack("assert"), pack("raises"))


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
        if found := lookups.find(plugin, ("name", "pytest_collect_file")):
            home = found[0].path
            code = [found[1].body] if found[1].kind == "function" else []
            code += [lookups.value(home, node)[1] for node in walk(tuple(code)) if node[0] == "name"]
            endings = [node[1].rpartition("*")[2] for node in walk(tuple(code)) if node[0] == "str"]
            if path.endswith(tuple(each for each in endings if "." in each)):
                return plugin
    return None


def presumed_names(
    lookups: Lookups, path: str, passed_over: Mapping[str, Binding], collected: Set[Symbol], hook: str | None
) -> dict[str, str]:
    """Of a module's classes and functions that were passed over, those that may be tests, each with the doubt."""
    found = {}
    used = _used_names(lookups.module(path)) if hook else set()
    for name, (symbol, definition) in passed_over.items():
        if definition.kind == "function":
            is_likely = hook and name not in used and any(each in definition.node[4][1] for each in _CHECKING)
        else:
            is_likely = hook and symbol not in collected and "Mixin" not in name
        if is_likely and not name.startswith(("_", "pytest_", "setup_", "teardown_")):
            found[name] = f"pytest collects it only if a hook in {hook} says so"
        elif definition.kind == "class" and symbol not in collected and (base := _unknown_base(lookups, symbol)):
            found[name] = f"pytest collects it only if {base} is a TestCase"
    return found


def _unknown_base(lookups: Lookups, cls: Symbol) -> str | None:
    return next((base for base in ancestry(lookups, cls)[1] if not base.startswith(_PLAIN_BASES)), None)


def _used_names(module: Module) -> set[str]:
    """A function that the module calls or hands on is a helper."""
    functions = (each for each in module.definitions() if each.kind == "function")
    used = {chain[0] for each in functions for chain in Uses(*each.uses).names}
    return used | {node[1] for node in walk(module.body) if node[0] == "name"}
