"""What importing a module does. It runs statements and fills registries, and calls none of its functions."""

from auditor.project.bindings import header, is_dead, is_main, only_binds
from auditor.project.decorators import decorator_name
from auditor.project.memo import content
from auditor.project.project import Project
from auditor.project.symbol import Symbol
from auditor.reach.references import link_nodes
from auditor.reach.registries import decorator_triggers, filled_by, subclass_registries
from auditor.reach.targets import entered
from auditor.reach.vertices import Access, Links, word
from auditor.syntax.import_targets import import_loaded
from auditor.syntax.module import Definition
from auditor.syntax.nodes import Call, ClassDef, Import, ImportFrom, Statement
from auditor.syntax.queries import keyword
from auditor.syntax.tree import Str

_COMMANDS = ("command", "group")


def link_import(project: Project, links: Links, module: Symbol) -> None:
    project.memo.note(content(*module))
    scope = project.module(module.path)
    for statement, conditions in scope.other_statements():
        if conditions and (is_dead(conditions) or is_main(conditions)):
            continue
        if isinstance(statement, (Import, ImportFrom)):
            _link_loaded(project, links, module, statement)
        elif not only_binds(statement):
            _link_statement(project, links, module, statement)
    for definition in scope.ordered:
        if definition.kind in ("function", "class") and not is_dead(definition.conditions):
            _link_registrations(project, links, module, definition)


def link_script(project: Project, links: Links, module: Symbol) -> None:
    """Running a module as a script does all that importing it does, and uses whatever its statements name."""
    project.memo.note(content(*module))
    links.edges.add(module)
    for statement, conditions in project.module(module.path).other_statements():
        if is_dead(conditions):
            continue
        if not isinstance(statement, (Import, ImportFrom)):
            link_nodes(project, links, module, header(statement))
        elif is_main(conditions):
            _link_loaded(project, links, module, statement)


def link_command(project: Project, links: Links, function: Symbol) -> None:
    """A subcommand runs only for code that also spells its name."""
    stem, _, _ = function.name.rpartition("_")  # click drops a suffix such as "_cmd"
    names = {function.name, function.name.replace("_", "-"), stem.replace("_", "-") or function.name}
    for decorator in (each for definition in project.bindings(function) for each in definition.decorators):
        if isinstance(decorator, Call) and decorator_name(decorator) in _COMMANDS:
            given = keyword(decorator, "name", 0)
            if isinstance(given, Str):
                names = {given.value}
            elif given:  # a computed name could be any
                links.edges.add(function)
    links.gates.update((word(name), function) for name in names)


def _link_loaded(project: Project, links: Links, module: Symbol, statement: Import | ImportFrom) -> None:
    links.edges.update(Symbol(file, "") for file in project.loaded_by(module.path, import_loaded(statement)))


def _link_statement(project: Project, links: Links, module: Symbol, statement: Statement) -> None:
    used = Links()
    link_nodes(project, used, module, header(statement))
    registries = filled_by(project, module.path, statement)
    for registry in registries:
        links.gate(registry, used)
    # What a test file calls while it is being collected belongs to none of its tests.
    if not registries and not (project.role(module.path) == "test" and project.roles.is_test_named(module.path)):
        links.add(used)


def _link_registrations(project: Project, links: Links, module: Symbol, definition: Definition) -> None:
    """A function or class is reached by code that uses a registry which its decorators or bases put it in."""
    if definition.name == "__getattr__" or definition.name.startswith("test"):
        return
    symbol = module.child(definition.name)
    for decorator in definition.decorators:
        target = Access("command", symbol) if decorator_name(decorator) in _COMMANDS else entered(project, symbol)
        links.gates.update((trigger, target) for trigger in decorator_triggers(project, symbol, decorator))
    if definition.kind == "class" and isinstance(definition.heading, ClassDef) and definition.heading.bases:
        target = entered(project, symbol)
        links.gates.update((registry, target) for registry in subclass_registries(project, symbol))
