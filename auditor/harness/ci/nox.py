"""The sessions in a noxfile, and the commands that each runs."""

import shlex
from collections.abc import Iterator

from auditor.harness.ci.context import DEFAULT, NEVER, Context, Task, Tasks, unknown_word
from auditor.harness.hooks.flow import Body, Step, calls_in, steps_of
from auditor.syntax.module import Module
from auditor.syntax.nodes import FALSE, Node, keyword, walk
from auditor.syntax.printing import show


def nox_tasks(module: Module) -> Tasks:
    """A helper is a task too, which the sessions that call it need."""
    functions = {each.name: each for each in module.ordered if each.kind == "function"}
    tasks = {}
    for name, function in functions.items():
        called = (
            call[1][1] for step in steps_of(function.body) for call in calls_in(step.node) if call[1][0] == "name"
        )
        tasks[name] = Task(list(_nox_commands(function.body)), [each for each in called if each in functions])
    sessions = [each for each in functions.values() if any(node[-1] == "session" for node in walk(each.decorators))]
    by_default = [each.name for each in sessions if ("kw", "default", FALSE) not in walk(each.decorators)]
    listed = [
        statement[2]
        for statement, _ in module.statements()
        if statement[0] == "assign" and statement[1][0][-1] == "sessions"
    ]
    tasks[DEFAULT] = Task(needs=[node[1] for node in walk(listed[-1]) if node[0] == "str"] if listed else by_default)
    return tasks


def _nox_commands(body: tuple[Node, ...]) -> Iterator[tuple[str, Context]]:
    guarded = [call for node in walk(body) if node[0] == "try" and node[2] for call in calls_in(node[1])]
    context, steps = Context(), list(steps_of(body))
    feeding = Body("", steps).feeding
    for node, conditions in steps:
        shown = [show(each) for each in conditions if each[0] != "within"]
        for call in calls_in(node) if node[0] in ("expr", "assign") else ():
            if call[1][-1] == "skip":
                context = context.when(f"not ({' and '.join(shown)})" if shown else NEVER)
            elif call[1][-1] in ("cd", "chdir") and call[2]:
                context = context.but(folder=call[2][0][1] if call[2][0][0] == "str" else "$elsewhere")
            elif call[1][-1] in ("run", "run_always"):
                words = [word for each in call[2] for word in _words(each, feeding)]
                pairs = (pair for pair in walk(keyword(call, "env") or ()) if pair[0] == "pair" and pair[1])
                own = context.when(*shown).given({str(pair[1][1]): str(pair[2][1]) for pair in pairs})
                accepts_failure = ("int", 1) in walk(keyword(call, "success_codes") or ())
                yield (
                    shlex.join(words),
                    own.excused("`success_codes`" if accepts_failure else "`try`" if call in guarded else ""),
                )


def _words(argument: Node, feeding: dict[str, list[Step]]) -> list[str]:
    """The words that an argument stands for when the user passes none of their own."""
    match argument:
        case ("str", word):
            return [word]
        case ("attr", _, "posargs"):
            return []
        case ("star", inner) | ("bool", "or", (("attr", _, "posargs"), inner)):
            return _words(inner, feeding)
        case ("list" | "tuple", items):
            return [word for item in items for word in _words(item, feeding)]
        case ("name", name):
            match feeding.get(name):
                case [Step(node=("assign", _, value))]:
                    return _words(value, {})
    return [unknown_word(show(argument))]
