"""Hypothesis profiles: whether the one that may be loaded tries less than it did."""

from collections.abc import Iterator

from auditor.source.nodes import NONE, Node, keyword, walk
from auditor.source.show import show
from auditor.suite.collect import Test
from auditor.suite.harness.code.effects import Effect
from auditor.suite.harness.model import Comparison, HarnessChange, may_change
from auditor.suite.suite import Suite

_BUDGETS = {"max_examples": 100, "stateful_step_count": 50}
_HARMLESS = {"name", "deadline", "print_blob", "verbosity", "database", "suppress_health_check", "report_multiple_bugs"}


def property_tests(suite: Suite) -> list[Test]:
    """Those in files that use Hypothesis, or get it through a helper."""

    def uses_hypothesis(path: str) -> bool:
        return any(name.startswith("hypothesis") for name in suite.project.imported_names(path))

    return [
        test
        for test in suite.tests.values()
        if test.function
        and (
            uses_hypothesis(test.function.path)
            or (test.definition and any(node[-1] == "given" for node in walk(test.definition.decorators)))
        )
    ]


def profile_changes(
    both: Comparison, before: list[tuple[str, Effect]], after: list[tuple[str, Effect]]
) -> Iterator[HarnessChange]:
    old, new = _limits(both.base, before), _limits(both.head, after)
    tighter = [f"{key}={new[key]}" for key in sorted(new) if new[key] != old.get(key) and _is_tighter(key, old, new)]
    ids = both.old(property_tests(both.head)) if tighter else ()
    if ids:
        path = next(path for path, effect in (*after, *before) if effect.action.kind == "profile")
        yield HarnessChange(
            path=path,
            line=both.line_with(path, "_profile"),
            message=f"A Hypothesis profile that may be loaded now has {', '.join(tighter)}. {may_change(ids)}",
            before=", ".join(f"{key}={value}" for key, value in sorted(old.items())),
            after=", ".join(f"{key}={value}" for key, value in sorted(new.items())),
            tests=ids,
            subject="hypothesis profile",
        )


def _is_tighter(key: str, old: dict[str, int | str], new: dict[str, int | str]) -> bool:
    earlier, later = old.get(key), new[key]
    return later < earlier if isinstance(earlier, int) and isinstance(later, int) else True


def _limits(suite: Suite, effects: list[tuple[str, Effect]]) -> dict[str, int | str]:
    """The tightest value of each setting over the profiles that may be loaded."""
    calls = [
        (each.action.subject, each.action.condition, each.conditions)
        for _, each in effects
        if each.action.kind == "profile"
    ]
    registered: dict[str, list[Node]] = {}
    for method, call, _ in calls:
        if call and method == "register_profile":
            name = keyword(call, "name", 0) or NONE
            registered[str(name[1])] = [node for node in walk(call[2:]) if node[0] == "kw"]
    loaded = set(suite.settings.arguments.all("--hypothesis-profile"))
    for method, call, conditions in calls:
        if call and method == "load_profile":
            named = {node[1] for node in walk(call[2:]) if node[0] == "str"} & {*registered, "default"}
            loaded |= (named or set(registered)) | ({"default"} if conditions else set())
    limits: dict[str, int | str] = {}
    # Hypothesis itself loads "ci" on a CI service.
    for profile in sorted(loaded or {"default", *({"ci"} & set(registered))}):
        given = {
            key or "**": value[1] if value[0] == "int" else show(value) for _, key, value in registered.get(profile, ())
        }
        for key, value in (_BUDGETS | given).items():
            known = limits.get(key, value)
            if key not in _HARMLESS:
                limits[key] = (
                    min(known, value)
                    if isinstance(known, int) and isinstance(value, int)
                    else known
                    if isinstance(known, str)
                    else value
                )
    return limits
