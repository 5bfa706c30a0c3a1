"""Calls, on import or in a hook, that aren't known to leave global state alone."""

from auditor.collect.lookups import callee
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.namespace import Namespace
from auditor.models.global_state import HARMLESS_PREFIXES, REGISTERING_VERBS, SETTING_VERBS, STARTING_METHODS
from auditor.syntax.nodes import Attribute, Call, Expr
from auditor.syntax.printing import show
from auditor.syntax.queries import final_name


def unknown_effect(names: Namespace, call: Call, is_statement: bool) -> Action | None:
    """`is_statement` says that the call's result is thrown away, so it is made for its side effects."""
    function = call.function
    if isinstance(function, Attribute) and function.name in STARTING_METHODS:
        made = names.expanded(function.value)
        if isinstance(made, Call) and (maker := _unknown_library(names, callee(made))):
            is_thread = maker.startswith(("threading.", "multiprocessing."))  # Its target is read as a callback.
            return None if is_thread else Action("alter", f"starts {maker}", subject=maker)
    name = _unknown_library(names, function)
    last_name = final_name(function)
    if name and (is_statement or (last_name.startswith(SETTING_VERBS) and last_name not in ("settings", "set"))):
        return Action("alter", f"calls {name}", subject=name)
    return None


def registration(names: Namespace, decorator: Expr) -> Action | None:
    """A decorator that hands its function to production code or a library, to be used in place of another."""
    function = callee(decorator)
    origin = names.origin(function)
    if origin is None or not final_name(function).startswith(REGISTERING_VERBS) or origin.name == "atexit.register":
        return None
    if origin.symbol and not names.lookups.is_production(origin.symbol.path):
        return None
    return Action("alter", f"registers code with {show(function)}", target=origin.symbol)


def _unknown_library(names: Namespace, function: Expr) -> str | None:
    called = names.origin(function)
    if called is None or called.owner != "library" or called.name.startswith(HARMLESS_PREFIXES):
        return None
    return called.name
