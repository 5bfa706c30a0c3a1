"""Finds the rules, so that adding one takes only a file in rules/."""

import importlib
import pkgutil
from functools import cache

from auditor.engine.rule import Rule

_PACKAGE = "auditor.rules"


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by its id, in alphabetical order."""
    modules = pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)
    rules = [importlib.import_module(f"{_PACKAGE}.{module.name}").RULE for module in modules]
    return {rule.id: rule for rule in sorted(rules, key=lambda rule: rule.id)}
