"""The effects that each file brings to a run, and which files a run loads."""

from collections.abc import Iterator

from auditor.collect.lookups import Lookups, assigned
from auditor.collect.search import IGNORE_LISTS
from auditor.collect.suite import Suite
from auditor.harness.hooks.actions import Action
from auditor.harness.hooks.answers import hook_name
from auditor.harness.hooks.effects import Effect, Reader
from auditor.harness.hooks.flow import Body, Step, decorators_of
from auditor.harness.hooks.slicing import essence_of
from auditor.project.layout import file_name
from auditor.project.symbol import Symbol
from auditor.syntax.module import Definition
from auditor.syntax.nodes import LITERALS, Node, body_of, walk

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
    return path in suite.test_files or any(path in suite.support_files(each) for each in suite.test_files)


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
    names = (text.lstrip("./") for text in effect.essence.strings if "." in text[1:] and " " not in text)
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
    reader = Reader(lookups, path, "")
    reader.read_module(path)
    effects = reader.effects + list(_ignore_lists(lookups, path))
    for name, symbol, definition in _hooks(lookups, path):
        if name != "pytest_plugins" and definition.kind in ("function", "variable"):
            effects += _read_hook(lookups, path, name, symbol.path, definition)
    return effects


def _hooks(lookups: Lookups, path: str) -> Iterator[tuple[str, Symbol, Definition]]:
    module = lookups.module(path)
    if "*" in module.bindings or any(name.startswith("pytest_") for name in module.bindings):
        for name, symbol, _ in lookups.names(path, lambda name: name.startswith("pytest_")):
            if name.startswith("pytest_"):
                yield from ((name, symbol, each) for each in lookups.module(symbol.path).find(symbol.qualname))
    for method in module.definitions():
        if method.qualname.endswith(".pytest_generate_tests"):
            yield method.name, Symbol(path, method.qualname), method


def _read_hook(lookups: Lookups, home: str, name: str, path: str, definition: Definition) -> list[Effect]:
    function = definition.node
    if value := assigned(definition):
        path, function = lookups.value(path, value)
        if function[0] in (*LITERALS, "list", "tuple", "dict"):
            return []
        if aliased := lookups.find(path, function):
            path, function = aliased[0].path, aliased[1].node
    name = hook_name(name, function)
    is_wrapped = not all(
        any(node[-1] in ("hookimpl", "mark") for node in walk(each)) for each in decorators_of(function)
    )
    if is_wrapped or function[0] not in ("def", "lambda"):
        essence = essence_of(lookups, [(Body(path, []), Step(function, ()))])
        return [Effect(Action("steer", "is made by code that can't be read"), home, name, path, function, (), essence)]
    reader = Reader(lookups, home, name)
    reader.read_hook(path, function)
    return reader.effects


def _ignore_lists(lookups: Lookups, path: str) -> Iterator[Effect]:
    """Entries of `collect_ignore` that are computed or conditional. Plain ones already shape what is collected."""
    module = lookups.module(path)
    for name in IGNORE_LISTS:
        if name not in module.bindings and not ("*" in module.bindings and lookups.find(path, ("name", name))):
            continue
        home = found[0].path if (found := lookups.find(path, ("name", name))) else path
        body = Body.of_module(lookups, home)
        for node, conditions in body.steps:
            entries = _entries(node, ("name", name))
            is_plain = all(each[0] in ("str", "list", "tuple") for each in walk(entries))
            patterns = "\n".join(each[1] for each in walk(entries) if each[0] == "str") if is_plain else "*"
            if patterns and (conditions or home != path or not is_plain):
                essence = essence_of(lookups, [(body, Step(entries, conditions))])
                yield Effect(Action("ignore", f"adds to {name}", patterns), path, "", home, node, conditions, essence)


def _entries(statement: Node, target: Node) -> Node:
    """What a statement adds to a list, so that each entry stands alone; all of it, if it does anything else."""
    match statement:
        case ("assign", (name,), value) | ("augassign", _, name, value) if name == target:
            return (value,)
        case ("expr", ("call", ("attr", name, "append" | "extend"), values, _)) if name == target:
            return tuple(values)
    is_header = statement[0] in ("try", "test")
    mentions = not is_header and target in walk(body_of(statement) if statement[0] == "def" else statement)
    return (statement,) if mentions else ()
