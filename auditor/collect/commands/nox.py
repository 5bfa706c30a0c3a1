"""The sessions in a noxfile, and the commands that each runs."""

import shlex
from collections.abc import Iterator

from auditor.collect.commands.context import DEFAULT, NEVER, Context, Task, Tasks, unknown_word
from auditor.project.flow import FlowStep, calls_in, steps_of
from auditor.syntax.module import Definition, Module
from auditor.syntax.nodes import (
    Assign,
    Attribute,
    AugAssign,
    Block,
    BoolOp,
    Call,
    Expr,
    ExprStatement,
    Keyword,
    ListDisplay,
    Name,
    Pair,
    Starred,
    Try,
    TupleDisplay,
)
from auditor.syntax.printing import show
from auditor.syntax.queries import final_name, keyword, walk
from auditor.syntax.tree import FALSE, Int, Node, Str


def nox_tasks(module: Module) -> Tasks:
    """A helper function is a task too, which the sessions that call it need."""
    functions = {definition.name: definition for definition in module.ordered if definition.kind == "function"}
    tasks: Tasks = {}
    for name, function in functions.items():
        body = function.body
        helpers = [called for called in _called_names(body) if called in functions]
        tasks[name] = Task(list(_scripts(body)), needs=helpers)
    default_sessions = _listed_sessions(module)
    if default_sessions is None:
        default_sessions = [name for name, function in functions.items() if _runs_by_default(function)]
    tasks[DEFAULT] = Task(needs=default_sessions)
    return tasks


def _called_names(body: Block) -> Iterator[str]:
    for step in steps_of(body):
        for call in calls_in(step.node):
            if isinstance(call.function, Name):
                yield call.function.id


def _listed_sessions(module: Module) -> list[str] | None:
    """The names last assigned to `nox.options.sessions`, if any are."""
    listed = None
    for statement, _conditions in module.statements():
        match statement:
            case Assign(targets=(target, *_), value=value) if final_name(target) == "sessions":
                listed = [node.value for node in walk(value) if isinstance(node, Str)]
    return listed


def _runs_by_default(function: Definition) -> bool:
    nodes = list(walk(function.decorators))
    is_session = any(final_name(node) == "session" or node == Str("session") for node in nodes)
    return is_session and Keyword("default", FALSE) not in nodes


def _scripts(body: Block) -> Iterator[tuple[str, Context]]:
    """Each `session.run` as a shell command, in the context that the calls before it leave."""
    steps = list(steps_of(body))
    assignments = _fixed_values(steps)
    caught = _calls_with_handlers(body)
    context = Context()
    for step in steps:
        if not isinstance(step.node, ExprStatement | Assign):
            continue
        conditions = [show(condition) for condition in step.conditions if isinstance(condition, Expr)]
        for call in calls_in(step.node):
            match final_name(call.function), call.args:
                case "skip", _ if conditions:
                    context = context.when(f"not ({' and '.join(conditions)})")
                case "skip", _:
                    context = context.when(NEVER)
                case "cd" | "chdir", (Str(value=folder), *_):
                    context = context.but(folder=folder)
                case "cd" | "chdir", (_, *_):
                    context = context.but(folder="$elsewhere")
                case "install", _:
                    words = [word for argument in call.args for word in _words(argument, assignments)]
                    yield shlex.join(["pip", "install", *words]), Context()
                case "run" | "run_always" | "run_install", _:
                    words = [word for argument in call.args for word in _words(argument, assignments)]
                    own = context.when(*conditions).given(_environment(call))
                    yield shlex.join(words), own.excused(_excuse(call, caught))


def _fixed_values(steps: list[FlowStep]) -> dict[str, Expr]:
    """The variables that are assigned once, and not changed afterwards."""
    values: dict[str, Expr] = {}
    changed = set()
    for step in steps:
        match step.node:
            case Assign(targets=(Name(id=name),), value=value) if name not in values:
                values[name] = value
            case Assign(targets=(Name(id=name),)) | AugAssign(target=Name(id=name)):
                changed.add(name)
            case ExprStatement(value=Call(function=Attribute(value=Name(id=name)))):
                changed.add(name)
    return {name: value for name, value in values.items() if name not in changed}


def _calls_with_handlers(body: Block) -> list[Call]:
    """The calls inside a `try` that has an `except`."""
    calls: list[Call] = []
    for node in walk(body):
        if isinstance(node, Try) and node.handlers:
            calls += calls_in(node.body)
    return calls


def _excuse(run: Call, caught: list[Call]) -> str:
    """Why the failure of a `session.run` is ignored. Empty if it counts."""
    success_codes = keyword(run, "success_codes")
    if success_codes is not None and Int(1) in walk(success_codes):
        return "`success_codes`"
    if run in caught:
        return "`try`"
    return ""


def _environment(run: Call) -> dict[str, str]:
    """The variables written out in the `env` of a `session.run`."""
    env = keyword(run, "env")
    if env is None:
        return {}
    pairs = [node for node in walk(env) if isinstance(node, Pair)]
    return {_variable_text(pair.key): _variable_text(pair.value) for pair in pairs if pair.key is not None}


def _variable_text(node: Node) -> str:
    """A literal's value, or a stand-in for any other expression. It goes into fingerprints, so it must not change."""
    _tag, first_field, *_ = node.canonical()
    return str(first_field)


def _words(argument: Expr, assignments: dict[str, Expr]) -> list[str]:
    """The words that an argument stands for when the user passes none of their own."""
    match argument:
        case Str(value=word):
            return [word]
        case Attribute(name="posargs"):
            return []
        case Starred(value=inner) | BoolOp(op="or", values=(Attribute(name="posargs"), inner)):
            return _words(inner, assignments)
        case ListDisplay(items=items) | TupleDisplay(items=items):
            return [word for item in items for word in _words(item, assignments)]
        case Name(id=name) if name in assignments:
            return _words(assignments[name], {})
    return [unknown_word(show(argument))]
