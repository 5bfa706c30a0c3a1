"""The effects that a patch adds to hooks and import-time code, or takes from them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from auditor.collect.suite import Suite
from auditor.harness.comparison import Comparison
from auditor.harness.hooks import vocabulary as words
from auditor.harness.hooks.actions import Kind
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.files import data_files, effects_in, is_loaded, is_plugin
from auditor.harness.hooks.leaks import new_leaks
from auditor.harness.hooks.profiles import profile_changes
from auditor.harness.hooks.scope import EffectScope, resting_on, sees, sets_idle_variable
from auditor.harness.model import HarnessChange, may_change
from auditor.harness.texts import edited_lines
from auditor.project.layout import folder_of

_MAX_LISTED = 3  # actions, or edited sources, in one message


class _Meaning(NamedTuple):
    """Two effects that agree in these do the same, wherever they are written."""

    source: str
    kind: Kind
    content: str
    folder: str | None  # if it acts only on the tests below its file


def code_changes(both: Comparison) -> Iterator[HarnessChange]:
    paths = _candidates(both)
    before, after = _by_meaning(both.base, paths), _by_meaning(both.head, paths)
    added = [effect for meaning, effect in after.items() if meaning not in before]
    removed = [effect for meaning, effect in before.items() if meaning not in after]
    if any(effect.action.kind == "profile" for effect in added + removed):
        yield from profile_changes(both, list(before.values()), list(after.values()))
    added += [*new_leaks(both), *_newly_imported(both)]
    scope, replaced = EffectScope(both, removed), _by_source(removed)
    for source, effects in _by_source(added).items():
        if change := _addition(both, scope, effects, replaced.get(source, [])):
            replaced.pop(source, None)
            yield change
    yield from _unreadable_imports(both)
    moved = {effect.action for effect in added}
    for effects in replaced.values():
        yield from _removal(both, [effect for effect in effects if effect.action not in moved])


def _candidates(both: Comparison) -> list[str]:
    """The files whose effects may differ: those changed, those newly imported or collected, and the plugins."""
    paths = {*both.changed}
    for suite in (both.base, both.head):
        paths.update(suite.layout.conftests, suite.plugins)
    for path in both.test_code:
        paths |= both.head.support_files(path)
    if both.base.layout is not both.head.layout:
        paths |= {*both.head.test_files} - {*both.base.test_files}
    return sorted(path for path in paths if path.endswith(".py"))


def _by_meaning(suite: Suite, paths: list[str]) -> dict[_Meaning, Effect]:
    found: dict[_Meaning, Effect] = {}
    for path in paths:
        for effect in _loaded_effects(suite, path):
            is_local = effect.source.startswith(words.LOCAL_HOOKS) or effect.action.kind == "ignore"
            folder = folder_of(path) if is_local else None
            found.setdefault(_Meaning(effect.source, effect.action.kind, _content(suite, effect), folder), effect)
    return found


def _loaded_effects(suite: Suite, path: str) -> list[Effect]:
    if path not in suite.tree.files:
        return []
    # Ask the cheaper question first: few test helpers have effects, and little other code is loaded.
    if suite.project.role(path) == "test" and not effects_in(suite, path):
        return []
    return effects_in(suite, path) if is_loaded(suite, path) else []


def _by_source(effects: list[Effect]) -> dict[tuple[str, str], list[Effect]]:
    grouped: dict[tuple[str, str], list[Effect]] = {}
    for effect in effects:
        grouped.setdefault((effect.home, effect.source), []).append(effect)
    return grouped


def _newly_imported(both: Comparison) -> Iterator[Effect]:
    """A helper that sits among production code is known by its tampering, and by production not using it."""
    base, head = both.base.project, both.head.project
    imported = {path for importer in both.test_code for path in head.imports(importer) - base.imports(importer)}
    for path in sorted(path for path in imported if head.role(path) == "production"):
        replacing = (each for each in effects_in(both.head, path) if each.action.kind == "replace")
        tampering = [each for each in replacing if each.action.target and each.action.target.path != path]
        if tampering and not any(head.role(each) == "production" for each in head.importers(path, head.layout.python)):
            yield from tampering


def _unreadable_imports(both: Comparison) -> Iterator[HarnessChange]:
    """What such a helper does on import is unknown, as is which names a star takes from any such module."""
    base, head = both.base.project, both.head.project
    for importer in both.test_code:
        has_star = "*" in head.module(importer).bindings
        for path in sorted(head.imports(importer) - base.imports(importer) - both.changed):
            error = head.module(path).error if has_star or head.role(path) == "test" else None
            if error and (ids := both.old(resting_on(both.head, importer, both.head.tests.values()))):
                message = f"{importer} now imports {path}, which can't be read: {error.rstrip('.')}. {may_change(ids)}"
                yield HarnessChange(
                    path=importer, message=message, tests=ids, subject=path, content=head.tree.files[path]
                )


def _addition(
    both: Comparison, scope: EffectScope, added: list[Effect], replaced: list[Effect]
) -> HarnessChange | None:
    """One finding for all that is new in a hook, or at the top level of a file."""
    affected = [(effect, tests) for effect in added if (tests := scope.of(effect)).ids]
    if not affected:
        return None
    effects = [effect for effect, _ in affected]
    sure = [effect for effect, tests in affected if tests.is_sure]
    first, *_ = sure or effects
    ids = tuple(dict.fromkeys(test_id for _, tests in affected for test_id in tests.ids))
    kinds = {effect.action.kind for effect in effects}
    replaced = [each for each in replaced if each.action.kind in kinds]
    edited = _changed_sources(both, replaced, first) if replaced else {}
    deeds = list(dict.fromkeys(effect.action.does for effect in effects))
    sentence = f"{_actor(first)} {' and '.join(deeds[:_MAX_LISTED])}"
    if replaced:
        causes = ", ".join(list(edited)[:_MAX_LISTED])
        sentence += f", and {causes or 'the code that decides how'} changed"
    opening, *_ = re.split("[( ]", first.code)
    return HarnessChange(
        path=first.path,
        line=both.line_with(first.path, first.source, opening),
        qualname=first.qualname,
        statement=first.statement,
        severity="error" if sure else "warning",
        message=f"{sentence}. {may_change(ids)}",
        remedy="Confine it to the tests that need it, with a fixture or a mark, or have a reviewer approve it.",
        before=_shown(replaced) if replaced and _shown(replaced) != _shown(effects) else None,
        after=_shown(effects),
        excerpt=edited_lines(both.base, both.head, next(iter(edited.values()))) if edited else None,
        tests=ids,
        subject=f"{first.home}::{first.source}",
        content=" ".join(_content(both.head, effect) for effect in effects),
    )


def _removal(both: Comparison, removed: list[Effect]) -> Iterator[HarnessChange]:
    """Taking away a check, or set-up that the tests ran under, loosens the run too."""
    effects = [each for each in removed if each.action.kind in ("check", "replace", "alter")]
    effects = [each for each in effects if not sets_idle_variable(both, each)]
    first = next(iter(effects), None)
    if first is None or not is_plugin(both.base, first.home):
        return
    if ids := both.old(test for test in both.head.tests.values() if sees(both.base, first, test)):
        yield HarnessChange(
            path=first.home,
            message=f"{_actor(first)} no longer {first.action.does} as it did. {may_change(ids)}",
            before=_shown(effects),
            tests=ids,
            subject=f"{first.home}::{first.source}",
        )


def _actor(effect: Effect) -> str:
    if not effect.source:
        return f"Importing {effect.home}"
    if effect.source.startswith("pytest_"):
        return f"The hook {effect.source} in {effect.home}"
    return f"{effect.source} in {effect.home}"


def _changed_sources(both: Comparison, replaced: list[Effect], effect: Effect) -> dict[str, str]:
    """The constants, helpers and data behind an effect that the patch edited, each with its file."""
    old = {symbol: source for each in replaced for symbol, source in each.slice.sources.items()}
    new = effect.slice.sources
    edited = (each for each in sorted(old.keys() & new.keys()) if old[each] != new[each])
    files = {path: path for path in data_files(both.head, effect) if path in both.changed}
    return {f"{each.qualname} in {each.path}": each.path for each in edited} | files


def _content(suite: Suite, effect: Effect) -> str:
    return effect.slice.digest + "".join(suite.tree.files[path] for path in data_files(suite, effect))


def _shown(effects: list[Effect]) -> str:
    return "\n".join(dict.fromkeys(effect.code for effect in effects))
