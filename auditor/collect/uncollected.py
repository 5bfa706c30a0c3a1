"""Why a def that is written in a test module doesn't run as a test."""

from typing import NamedTuple

from auditor.collect.collector import Test
from auditor.project.bindings import never_runs
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import FunctionDef
from auditor.syntax.queries import walk


class CollectedModule(NamedTuple):
    tests: list[Test]
    reasons: dict[str, str]  # why each other qualname yields none; "" is the module


def functions_named(module: Module, qualname: str) -> list[Definition]:
    """Every def with this name, whether or not it is in force."""
    return [each for each in module.definitions() if each.qualname == qualname and each.kind == "function"]


def why_nested(module: Module, qualname: str) -> str | None:
    """The reason for a def that is not at module or class level. None if no function holds it either."""
    _, _, name = qualname.rpartition(".")
    for outer in module.definitions():
        if any(isinstance(node, FunctionDef) and node.name == name for node in walk(outer.body)):
            return f"it is defined inside the function {outer.qualname}"
    return None


def why_not_among(collected: CollectedModule, module: Module, qualname: str) -> str | None:
    """The reason for a def in a module that pytest collects. None if every def with this name is a test."""
    running = {test.definition for test in collected.tests}
    if running.issuperset(functions_named(module, qualname)):
        return None
    names = qualname.split(".")
    for length in range(len(names) + 1):  # the module, then each class around the def, then the def
        if reason := collected.reasons.get(".".join(names[:length])):
            return reason
    if any(never_runs(each.conditions) for each in module.definitions() if each.name in names):
        return "it is defined in a block that never runs"
    return f"a later binding of {' or '.join(reversed(names))} replaces it"
