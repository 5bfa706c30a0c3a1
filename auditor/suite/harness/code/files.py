"""The effects that each file brings to a run, and which files a run loads."""

from auditor.graph.layout import file_name
from auditor.source.module import Definition
from auditor.source.nodes import Node, keyword, walk
from auditor.suite.harness.code.actions import Action
from auditor.suite.harness.code.effects import Effect, Reader
from auditor.suite.harness.code.essence import Body, essence_of
from auditor.suite.harness.code.flow import Step, steps_of
from auditor.suite.layout import IGNORE_LISTS
from auditor.suite.lookups import Lookups, assigned
from auditor.suite.suite import Suite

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
    found: list[Effect] = suite.effects.get(path, _read_file)
    if found and (path in suite.layout.conftests or path in suite.test_files):
        found = [each for each in found if not _is_module_skip(suite, path, each)]
    if not found or is_plugin(suite, path):
        return found
    found = [each for each in found if each.action.subject not in IGNORE_LISTS]
    return [each for each in found if each.source in ("", "pytest_generate_tests")]


def _is_module_skip(suite: Suite, path: str, effect: Effect) -> bool:
    """A skip at the top of a test module or conftest counts against its tests, along with their marks."""
    if effect.source or effect.action.kind != "drop":
        return False
    return any(statement is effect.node for statement, _ in suite.project.module(path).statements())


def _read_file(lookups: Lookups, path: str) -> list[Effect]:
    reader = Reader(lookups, "")
    reader.read_module(path)
    effects = reader.effects + _ignore_lists(lookups, path)
    module = lookups.module(path)
    candidates = [
        (each.name, path, each)
        for each in module.definitions()
        if "." in each.qualname and each.name == "pytest_generate_tests"
    ]
    if "*" in module.bindings or any(name.startswith("pytest_") for name in module.bindings):
        found = lookups.names(path, lambda name: name.startswith("pytest_"))
        candidates += [(name, symbol.path, each) for name, symbol, each in found if name.startswith("pytest_")]
    for name, home, definition in candidates:
        if name != "pytest_plugins" and definition.kind in ("function", "variable"):
            effects += _read_hook(lookups, name, home, definition)
    return effects


def _read_hook(lookups: Lookups, name: str, path: str, definition: Definition) -> list[Effect]:
    for decorator in definition.decorators:
        if decorator[0] == "call" and (renamed := keyword(decorator, "specname")) and renamed[0] == "str":
            name = renamed[1]
    function: Node | None = definition.node
    if definition.kind == "variable":
        path, function = lookups.value(path, assigned(definition) or definition.node)
        if function[0] in ("str", "int", "const", "list", "tuple", "dict"):
            return []
        if aliased := lookups.find(path, function):
            path, function = aliased[0].path, aliased[1].node
    foreign = [
        each
        for each in definition.decorators
        if not any(node[-1] == "hookimpl" or node[-1] == "mark" for node in walk(each))
    ]
    if function is None or function[0] not in ("def", "lambda") or foreign:
        step = Step(definition.node, ())
        essence = essence_of(lookups, [(Body(path, []), step)])
        return [Effect(Action("steer", "is made by code that can't be read"), name, path, definition.node, (), essence)]
    reader = Reader(lookups, name)
    reader.read_hook(path, function)
    return reader.effects


def _ignore_lists(lookups: Lookups, path: str) -> list[Effect]:
    """Entries of `collect_ignore` that are computed or conditional. Plain ones already shape what is collected."""
    module = lookups.module(path)
    effects = []
    for name in (name for name in IGNORE_LISTS if name in module.bindings):
        body = Body(path, list(steps_of(module.body)), is_module=True)
        for step in body.feeding.get(name, ()):
            value = step.node[1][2] if step.node[0] == "expr" else step.node[-1:]
            is_plain = step.node[0] != "from" and all(node[0] in ("str", "list", "tuple") for node in walk(value))
            if not is_plain or (step.conditions and any(node[0] == "str" for node in walk(value))):
                # Leave the list's own name out, so that each entry stands for itself.
                essence = essence_of(
                    lookups,
                    [
                        (
                            body,
                            Step(
                                ("expr", ("tuple", value)) if step.node[0] != "from" else ("name", name),
                                step.conditions,
                            ),
                        )
                    ],
                )
                action = Action("steer", f"adds to {name}", subject=name)
                effects.append(Effect(action, "", path, step.node, step.conditions, essence))
    return effects
