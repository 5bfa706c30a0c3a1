"""Hypothesis profiles: whether the one that may be loaded tries less than it did."""

from collections.abc import Iterator

from auditor.collect.collector import Test
from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks.effects import Effect
from auditor.harness.model import HarnessChange, may_change
from auditor.harness.searches import mentions, strings_in
from auditor.models.frameworks import HARMLESS_SETTINGS, SEARCH_BUDGETS
from auditor.syntax.nodes import Call, Keyword
from auditor.syntax.printing import show
from auditor.syntax.queries import keyword, walk
from auditor.syntax.tree import NONE, Int, Str

_HARMLESS = HARMLESS_SETTINGS | {"name"}

Limits = dict[str, int | str]


def property_tests(suite: Suite) -> list[Test]:
    """Those in files that use Hypothesis, or that get its decorator from a helper."""

    def is_property(test: Test) -> bool:
        if test.definition and mentions(test.definition.decorators, "given"):
            return True
        imported = suite.project.imported_names(test.function.path) if test.function else ()
        return any(name.startswith("hypothesis") for name in imported)

    return list(filter(is_property, suite.tests.values()))


def profile_changes(both: Comparison, before: list[Effect], after: list[Effect]) -> Iterator[HarnessChange]:
    before, after = ([each for each in effects if each.action.kind == "profile"] for effects in (before, after))
    old, new = _limits(both.base, before), _limits(both.head, after)
    tighter = {key: value for key, value in new.items() if key not in old or _tighter(value, old[key]) != old[key]}
    if tighter and (ids := both.old(property_tests(both.head))):
        first, *_ = after or before
        yield HarnessChange(
            path=first.path,
            line=both.line_with(first.path, "_profile"),
            qualname=first.qualname,
            statement=first.statement if after else None,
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
    registered = {_profile_name(call): _settings(call) for _, call in _calls_of("register_profile", effects)}
    limits: Limits = {}
    for profile in sorted(_loaded(suite, effects, set(registered))):
        for key, value in (SEARCH_BUDGETS | registered.get(profile, {})).items():
            limits[key] = _tighter(limits.get(key, value), value)
    return limits


def _loaded(suite: Suite, effects: list[Effect], registered: set[str]) -> set[str]:
    """The names of the profiles that may be loaded."""
    loaded = set(suite.settings.arguments.all("--hypothesis-profile"))
    for effect, call in _calls_of("load_profile", effects):
        named = (registered | {"default"}).intersection(strings_in((call.args, call.keywords)))
        loaded |= named or registered
        if effect.conditions:
            loaded.add("default")
    return loaded or {"default"} | (registered & {"ci"})  # Hypothesis itself loads "ci" on a CI service.


def _calls_of(method: str, effects: list[Effect]) -> Iterator[tuple[Effect, Call]]:
    for effect in effects:
        if effect.action.subject == method and isinstance(effect.action.condition, Call):
            yield effect, effect.action.condition


def _profile_name(call: Call) -> str:
    name = keyword(call, "name", 0) or NONE
    return name.value if isinstance(name, Str) else show(name)


def _settings(call: Call) -> Limits:
    limits: Limits = {}
    for given in walk((call.args, call.keywords)):
        if isinstance(given, Keyword) and given.name not in _HARMLESS:
            limits[given.name or "**"] = given.value.value if isinstance(given.value, Int) else show(given.value)
    return limits
