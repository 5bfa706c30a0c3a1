"""The named tasks in a Makefile, a justfile or a noxfile, and the commands in a Python script."""

import re
import shlex
from collections.abc import Iterator

from auditor.source.module import Module
from auditor.source.nodes import FALSE, Node, body_of, keyword, walk
from auditor.source.show import show
from auditor.suite.harness.code.essence import Body
from auditor.suite.harness.code.flow import Step, calls_in, steps_of
from auditor.suite.harness.commands.context import DEFAULT, NEVER, Context, Task, Tasks, expand, ignorable, unknown_word

_MAKE_VARIABLE = re.compile(r"(?:export +)?([\w-]+) *([:?+]?)= *(.*)")
_RULE = re.compile(r"@?([\w.%/-]++)((?:[^:=\n]|=(?=\S))*):(?!=)(.*)")


def recipes(text: str, is_make: bool) -> Tasks:
    """make and just lay their files out alike."""
    text = text if is_make else re.sub(r"\{\{ *([\w-]+) *\}\}", r"${\1}", text)
    lines = re.sub(r"\\\r?\n\s*", " ", text).splitlines()
    context, variables = Context(stops_on_error=False), {"MAKE": "make", "CURDIR": ".", "PWD": "."}
    for line in lines:
        if found := _MAKE_VARIABLE.fullmatch(line):
            name, value = found[1], found[3] if is_make else found[3].strip("\"'")
            variables[name] = expand(f"${name} {value}" if found[2] == "+" and name in variables else value, variables)
            context = context.given({name: variables[name]} if line.startswith("export") else {})
        elif line.startswith(".IGNORE") or re.match(r"MAKEFLAGS.*(-i\b|--ignore-errors)", line):
            context = context.excused("`.IGNORE`")
    tasks: Tasks = {}
    current, local = Task(), variables
    for line in lines:
        if line[:1] in ("\t", " ") and line.strip():
            command = line.strip().lstrip("@+-")
            is_ignored = "-" in line.strip().removesuffix(command)
            current.scripts.append(ignorable("-" * is_ignored + _filled_in(command, local), context))
        elif (rule := _RULE.match(line)) and not line.startswith(".") and not _MAKE_VARIABLE.fullmatch(line):
            local = variables | dict(re.findall(r"""(\w+)(?:=["']([^"']*))?""", rule[2]))  # just's parameters
            needs, _, inline = rule[3].partition("#")[0].partition(";")
            current = tasks[rule[1]] = Task([(_filled_in(inline, local), context)], re.findall(r"[\w./-]+", needs))
            tasks.setdefault(DEFAULT, Task(needs=[rule[1]]))
    if goal := re.search(r"^\.DEFAULT_GOAL *:?= *(\S+)", text, re.MULTILINE):
        tasks[DEFAULT] = Task(needs=[goal[1]])
    return tasks


def _filled_in(command: str, variables: dict[str, str]) -> str:
    """A recipe as a shell script, in which the caller may still override a variable that holds only words."""

    def value(match: re.Match[str]) -> str:
        text = variables.get(match[1], "")
        return "$" if not match[1] else text if re.search("[{}|;&]", text) else f"${{{match[1]}:-{text}}}"

    return re.sub(r"\$\$|\$[({]([\w-]+)[)}]", value, command)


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


def python_commands(body: tuple[Node, ...]) -> Iterator[tuple[str, Context]]:
    """The calls of `pytest.main` in a script."""
    nodes = list(walk((*body, *(body_of(each) for each in body if each[0] == "def"))))
    for call in (node for node in nodes if node[:2] == ("call", ("attr", ("name", "pytest"), "main"))):
        lists = (node[1] for node in walk(call[2]) if node[0] == "list")
        words = [item[1] for items in lists for item in items if item[0] == "str"]
        yield shlex.join(["pytest", *words]), Context(excuse="an unused result" if ("expr", call) in nodes else "")


def chosen(tool: str, arguments: list[str], known: Tasks, context: Context) -> list[str]:
    """The tasks that a command line of make, just, tox or nox names."""
    if tool in ("make", "just"):
        names = [word.rpartition(":")[2] for word in arguments if not word.startswith("-") and "=" not in word]
        return [name for name in names if name in known] or ([] if names else [DEFAULT])
    given = re.findall(r"(?:^| )(?:-e|-s|--sessions?)[ =]?(\S+)", " ".join(arguments))
    names = ",".join(given or [context.variables.get("TOXENV", "")]).split(",")
    if tool == "tox":
        return [each for name in names for each in (("py", DEFAULT) if "$" in name else (name,))]
    return [name if name in known else DEFAULT if "$" in name else name.partition("-")[0] for name in names]
