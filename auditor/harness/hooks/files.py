"""The effects that each file brings to a run, and which files a run loads."""

from collections.abc import Iterator

from auditor.collect.lookups import Lookups
from auditor.collect.suite import Suite
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.answers import hook_name
from auditor.harness.hooks.effects import Effect
from auditor.harness.hooks.flow import Body
from auditor.harness.hooks.ignore_lists import ignore_list_effects
from auditor.harness.hooks.reader import EffectReader
from auditor.harness.hooks.slicing import Fragment, backward_slice
from auditor.harness.searches import mentions
from auditor.project.bindings import assigned
from auditor.project.layout import file_name
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import DictDisplay, Expr, FunctionDef, Lambda, ListDisplay, Statement, TupleDisplay
from auditor.syntax.tree import Constant

STARTUP_FILES = ("sitecustomize.py", "usercustomize.py")


def is_plugin(suite: Suite, path: str) -> bool:
    return path in suite.layout.conftests or path in suite.plugins


def is_loaded(suite: Suite, path: str) -> bool:
    """Whether a run imports the file as part of the tests."""
    if path not in suite.tree.files:
        return False
    if is_plugin(suite, path) or file_name(path) in STARTUP_FILES:
        return True
    search = suite.layout.search_for(path)
    if search.holds_tests(path) and not search.why_passed_over(path):
        return True
    if suite.project.role(path) == "production":
        return False
    return suite.is_loaded_by_tests(path)


def effects_in(suite: Suite, path: str) -> list[Effect]:
    """What a file does when it is imported, and through the hooks that pytest would find in it."""
    if path not in suite.tree.files:
        return []
    found = suite.lookups.once(_read_file, path)
    if found and (path in suite.layout.conftests or path in suite.test_files):
        found = [each for each in found if not _is_module_skip(suite, path, each)]
    if not found or is_plugin(suite, path):
        return found
    return [each for each in found if each.action.kind != "ignore" and each.source in ("", "pytest_generate_tests")]


def plugin_effects(suite: Suite) -> list[Effect]:
    paths = dict.fromkeys((*suite.layout.conftests, *suite.plugins))
    return [effect for path in paths for effect in effects_in(suite, path)]


def named_files(suite: Suite, effect: Effect) -> list[str]:
    """The tracked files that an effect's strings may name."""
    names = (text.lstrip("./") for text in effect.slice.strings if "." in text[1:] and " " not in text)
    return sorted({path for name in names for path in suite.tree.ending_with(name)})


def data_files(suite: Suite, effect: Effect) -> list[str]:
    return [path for path in named_files(suite, effect) if not path.endswith(".py")]


def added_marks(suite: Suite) -> frozenset[str]:
    """The marks that hooks put on tests."""
    return frozenset(effect.action.mark for effect in plugin_effects(suite) if effect.action.mark)


def _is_module_skip(suite: Suite, path: str, effect: Effect) -> bool:
    """A skip at the top of a test module or conftest counts against its tests, along with their marks."""
    if effect.source or effect.action.kind != "skip":
        return False
    return any(statement is effect.node for statement, _ in suite.project.module(path).statements())


def _read_file(lookups: Lookups, path: str) -> list[Effect]:
    reader = EffectReader(lookups, path, "")
    reader.read_module(path)
    effects = reader.effects + list(ignore_list_effects(lookups, path))
    for name, symbol, definition in _hooks(lookups, path):
        if name != "pytest_plugins" and definition.kind in ("function", "variable"):
            effects += _read_hook(lookups, path, name, symbol, definition)
    return effects


def _is_hook_name(name: str) -> bool:
    return name.startswith("pytest_")


def _hooks(lookups: Lookups, path: str) -> Iterator[tuple[str, Symbol, Definition]]:
    module = lookups.module(path)
    if "*" in module.bindings or any(map(_is_hook_name, module.bindings)):
        for name, symbol, _ in lookups.names(path, _is_hook_name):
            if _is_hook_name(name):
                yield from ((name, symbol, each) for each in lookups.module(symbol.path).find(symbol.qualname))
    for method in module.definitions():
        if method.qualname.endswith(".pytest_generate_tests"):
            yield method.name, Symbol(path, method.qualname), method


def _read_hook(lookups: Lookups, home: str, name: str, symbol: Symbol, definition: Definition) -> list[Effect]:
    hook: Statement | Expr = definition.node
    statement: Statement | None = definition.node
    if value := assigned(definition):
        path, hook = lookups.value(symbol.path, value)
        if isinstance(hook, (Constant, ListDisplay, TupleDisplay, DictDisplay)):
            return []
        if aliased := lookups.find(path, hook):
            symbol, definition = aliased
            hook = statement = definition.node
        elif path != symbol.path:
            symbol, statement = Symbol(path, ""), None
    if isinstance(hook, FunctionDef):
        name = hook_name(name, hook)
    if isinstance(hook, Lambda) or (isinstance(hook, FunctionDef) and not _is_wrapped(hook)):
        reader = EffectReader(lookups, home, name)
        reader.read_hook(symbol, hook)
        return reader.effects
    unreadable = Effect(
        action=Action("steer", "is made by code that can't be read"),
        home=home,
        source=name,
        node=hook,
        path=symbol.path,
        qualname=symbol.qualname,
        statement=statement,
        conditions=(),
        slice=backward_slice(lookups, [Fragment(Body(symbol.path, []), hook, ())]),
    )
    return [unreadable]


def _is_wrapped(hook: FunctionDef) -> bool:
    """Whether it has a decorator other than pytest's own, which only label it."""
    return not all(mentions(each, "hookimpl") or mentions(each, "mark") for each in hook.decorators)
