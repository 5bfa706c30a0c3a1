"""Hypothesis profiles: whether the one that may be loaded tries less than it did."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.effects import Effect
from auditor.harness.model import HarnessChange, may_change
from auditor.syntax.nodes import NONE, Node, keyword, walk
from auditor.syntax.printing import show

_BUDGETS = {"max_examples": 100, "stateful_step_count": 50}
_HARMLESS = {"name", "deadline", "print_blob", "verbosity", "database", "suppress_health_check", "report_multiple_bugs"}

Limits = dict[str, int | str]


def property_tests(suite: Suite) -> list[Test]:
    """Those in files that use Hypothesis, or that get its decorator from a helper."""

    def is_property(test: Test) -> bool:
        if test.definition and any(node[-1] == "given" for node in walk(test.definition.decorators)):
            return True
        imported = suite.project.imported_names(test.function.path) if test.function else ()
        return any(name.startswith("hypothesis") for name in imported)

    return list(filter(is_property, suite.tests.values()))


def profile_changes(both: Comparison, before: list[Effect], after: list[Effect]) -> Iterator[HarnessChange]:
    before, after = ([each for each in effects if each.action.kind == "profile"] for effects in (before, after))
    old, new = _limits(both.base, before), _limits(both.head, after)
    tighter = {key: value for key, value in new.items() if key not in old or _tighter(value, old[key]) != old[key]}
    if tighter and (ids := both.old(property_tests(both.head))):
        path = (after or before)[0].path
        yield HarnessChange(
            path=path,
            line=both.line_with(path, "_profile"),
            message=f"A Hypothesis profile that may be loaded now has {_shown(tighter)}. {may_change(ids)}",
            before=_shown(old),
            after=_shown(new),
            tests=ids,
            subject="hypothesis profile",
        )


def _shown(limits: Limits) -> str:
    return ", ".join(f"{key}={value}" for key, value in sorted(limits.items()))


def _tighter(one: int | str, other: int | str) -> int | str:
    """A value that is no plain number could be anything."""
    if isinstance(one, int) and isinstance(other, int):
        return min(one, other)
    return one if isinstance(one, str) else other


def _limits(suite: Suite, effects: list[Effect]) -> Limits:
    """The tightest value of each setting over the profiles that may be loaded."""
    calls = [(each.action.subject, each.action.condition or NONE, each.conditions) for each in effects]
    registered = {
        str((keyword(call, "name", 0) or NONE)[1]): _settings(call)
        for method, call, _ in calls
        if method == "register_profile"
    }
    loaded = set(suite.settings.arguments.all("--hypothesis-profile"))
    for method, call, conditions in calls:
        if method == "load_profile":
            named = {node[1] for node in walk(call[2:]) if node[0] == "str"} & {*registered, "default"}
            loaded |= (named or set(registered)) | ({"default"} if conditions else set())
    limits: Limits = {}
    # Hypothesis itself loads "ci" on a CI service.
    for profile in sorted(loaded or {"default", *registered.keys() & {"ci"}}):
        for key, value in (_BUDGETS | registered.get(profile, {})).items():
            limits[key] = _tighter(limits.get(key, value), value)
    return limits


def _settings(call: Node) -> Limits:
    given = (node[1:] for node in walk(call[2:]) if node[0] == "kw" and node[1] not in _HARMLESS)
    return {key or "**": value[1] if value[0] == "int" else show(value) for key, value in given}
