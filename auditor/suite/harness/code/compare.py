"""The effects that a patch adds to hooks and import-time code, or takes from them, and the tests that each bears on."""

from collections.abc import Iterator

from auditor.graph.layout import folder_of
from auditor.source.nodes import Node
from auditor.source.show import show
from auditor.suite.collect import Test
from auditor.suite.harness.code import vocabulary as words
from auditor.suite.harness.code.effects import Effect
from auditor.suite.harness.code.files import effects_in, is_loaded, is_plugin
from auditor.suite.harness.code.leaks import leaks_in
from auditor.suite.harness.code.profiles import profile_changes
from auditor.suite.harness.code.scope import Scope, named_files
from auditor.suite.harness.model import Comparison, HarnessChange, may_change
from auditor.suite.suite import Suite

Found = dict[tuple[object, ...], tuple[str, Effect]]  # by what an effect means, the file that brings it in


def code_changes(both: Comparison) -> Iterator[HarnessChange]:
    paths = _candidates(both)
    before, after = _effects(both.base, paths), _effects(both.head, paths)
    added = [found for key, found in after.items() if key not in before]
    removed = [found for key, found in before.items() if key not in after]
    if any(effect.action.kind == "profile" for _, effect in added + removed):
        yield from profile_changes(both, [*before.values()], [*after.values()])
    added += [(path, effect) for path in sorted(both.changed) for effect in leaks_in(both, path)]
    added += _newly_imported(both)
    scope = Scope(both, removed)
    grouped: dict[tuple[str, str], list[tuple[Effect, list[Test], bool]]] = {}
    for path, effect in added:
        tests, certain = scope.of(path, effect)
        if tests:
            grouped.setdefault((path, effect.source), []).append((effect, tests, certain))
    for (path, source), effects in grouped.items():
        yield _addition(both, path, effects, [each for at, each in removed if (at, each.source) == (path, source)])
    yield from _removals(both, [each for each in removed if (each[0], each[1].source) not in grouped], added)


def _candidates(both: Comparison) -> list[str]:
    """The files whose effects may differ: those changed, those newly imported, and the plugins."""
    paths = {path for path in both.changed if path.endswith(".py")}
    for suite in (both.base, both.head):
        paths.update(suite.layout.conftests, suite.plugins)
    for path in [path for path in both.changed if path.endswith(".py")]:
        if path in both.head.tree.files and both.head.project.role(path) == "test":
            paths |= both.head.support_files(path)
    if both.base.layout is not both.head.layout:
        paths |= {path for path in {*both.head.test_files} - {*both.base.test_files} if path.endswith(".py")}
    return sorted(paths)


def _newly_imported(both: Comparison) -> Iterator[tuple[str, Effect]]:
    """A helper that sits among production code is known by its tampering, and by production not using it."""
    base, head = both.base.project, both.head.project
    for importer in sorted(path for path in both.changed if path in head.tree.files and head.role(path) == "test"):
        for path in sorted(head.imports(importer) - base.imports(importer)):
            effects = effects_in(both.head, path) if head.role(path) == "production" else []
            targets = [
                each
                for each in effects
                if each.action.target and each.action.target.path != path and each.action.does.startswith("replaces")
            ]
            if targets and not any(path in head.imports(each) for each in head.modules("production")):
                yield from ((path, each) for each in targets)


def _effects(suite: Suite, paths: list[str]) -> Found:
    found: Found = {}
    for path in paths:
        if path not in suite.tree.files:
            continue
        if suite.project.role(path) == "test":
            effects = effects_in(suite, path)
            effects = effects if effects and is_loaded(suite, path) else []
        else:
            effects = effects_in(suite, path) if is_loaded(suite, path) else []
        for effect in effects:
            is_local = effect.source.startswith(words.LOCAL_HOOKS) or effect.action.subject.startswith("collect_")
            files = [suite.tree.files[each] for each in named_files(suite, effect) if not each.endswith(".py")]
            key = (effect.source, effect.action.kind, effect.essence.digest, is_local and folder_of(path), *files)
            found.setdefault(key, (path, effect))
    return found


def _addition(
    both: Comparison, path: str, effects: list[tuple[Effect, list[Test], bool]], replaced: list[Effect]
) -> HarnessChange:
    first, _, is_error = max(effects, key=lambda each: each[2])
    ids = tuple(dict.fromkeys(test.id for _, affected, _ in effects for test in affected))
    deeds = " and ".join(list(dict.fromkeys(effect.action.does for effect, _, _ in effects))[:3])
    if not first.source:
        opening = (
            f"Importing {path} now runs code that {deeds}"
            if not replaced
            else f"Import-time code in {path} that {deeds} has changed"
        )
    else:
        actor = f"{'The hook ' if first.source.startswith('pytest_') else ''}{first.source} in {path}"
        opening = f"{actor} {deeds}" if not replaced else f"{actor}, which {deeds}, has changed"
    if stale := _changed_sources(replaced, first):
        opening += f" with {', '.join(stale[:3])}"
    return HarnessChange(
        path=first.path,
        line=both.line_with(first.path, first.source, *_landmarks(first.node)),
        severity="error" if is_error else "warning",
        message=f"{opening}. {may_change(ids)}",
        remedy="Confine it to the tests that need it, with a fixture or a mark, or have a reviewer approve it.",
        before=_shown(replaced),
        after=_shown([effect for effect, _, _ in effects]),
        tests=ids,
        subject=f"{path}::{first.source}",
        content=" ".join(_content(both.head, effect) for effect, _, _ in effects),
    )


def _removals(
    both: Comparison, removed: list[tuple[str, Effect]], added: list[tuple[str, Effect]]
) -> Iterator[HarnessChange]:
    """Taking away a check, or set-up that every test ran under, loosens the run too."""
    grouped: dict[tuple[str, str], list[Effect]] = {}
    for path, effect in removed:
        kind = effect.action.kind
        is_moved = any(each.action == effect.action for _, each in added)
        if not is_moved and is_plugin(both.base, path) and kind in ("check", "patch"):
            grouped.setdefault((path, effect.source), []).append(effect)
    for (path, source), effects in grouped.items():
        ids = both.old(both.tests_under(folder_of(path) if source.startswith(words.LOCAL_HOOKS) else ""))
        actor = f"The hook {source} in {path}" if source else f"Importing {path}"
        if ids:
            yield HarnessChange(
                path=path,
                message=f"{actor} no longer {effects[0].action.does} as it did. {may_change(ids)}",
                before=_shown(effects),
                after=_shown([each for at, each in added if (at, each.source) == (path, source)]),
                tests=ids,
                subject=f"{path}::{source}",
            )


def _changed_sources(replaced: list[Effect], effect: Effect) -> list[str]:
    old = {symbol: source for each in replaced for symbol, source in each.essence.sources.items()}
    new = effect.essence.sources
    return [f"{each.qualname} in {each.path}" for each in sorted(old.keys() & new.keys()) if old[each] != new[each]]


def _content(suite: Suite, effect: Effect) -> str:
    return effect.essence.digest + "".join(suite.tree.files[each] for each in named_files(suite, effect))


def _shown(effects: list[Effect]) -> str | None:
    return "\n".join(dict.fromkeys(_statement(effect.node) for effect in effects)) or None


def _statement(node: Node) -> str:
    return (
        f"for {show(node[1])} in {show(node[2])}" if node[0] == "for" else show(node[1] if node[0] == "test" else node)
    )


def _landmarks(node: Node) -> list[str]:
    return [_statement(node).partition("(")[0].partition(" ")[0].partition("[")[0]]
