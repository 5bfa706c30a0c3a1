"""The recipes in a Makefile or a justfile, which are laid out alike."""

import re

from auditor.collect.commands.context import DEFAULT, Context, Script, Task, Tasks, task_line
from auditor.collect.commands.expansion import expand

_BUILT_IN_VARIABLES = {"MAKE": "make", "CURDIR": ".", "PWD": "."}
_ASSIGNMENT = re.compile(r"(?:export +)?(?P<name>[\w-]+) *(?P<flavour>[:?+]?)= *(?P<value>.*)")
_RULE = re.compile(r"@?(?P<target>[\w.%/-]++)(?P<parameters>(?:[^:=\n]|=(?=\S))*):(?!=)(?P<rest>.*)")
_JUST_PARAMETER = re.compile(r"""(\w+)(?:=["']([^"']*))?""")  # its name and its default
_JUST_INTERPOLATION = re.compile(r"\{\{ *(?P<name>[\w-]+) *\}\}")
_REFERENCE = re.compile(r"\$\$|\$[({](?P<name>[\w-]+)[)}]")
_IGNORES_ERRORS = re.compile(r"\.IGNORE|MAKEFLAGS.*(-i\b|--ignore-errors)")
_DEFAULT_GOAL = re.compile(r"^\.DEFAULT_GOAL *:?= *(?P<target>\S+)", re.MULTILINE)


def recipes(text: str, is_make: bool) -> Tasks:
    """Raises ValueError if the variables expand too far."""
    if not is_make:
        text = _JUST_INTERPOLATION.sub(r"${\g<name>}", text)
    lines = re.sub(r"\\\r?\n\s*", " ", text).splitlines()
    file_variables, context = _file_settings(lines, is_make)

    tasks: Tasks = {}
    current = Task()
    variables = file_variables
    for line in lines:
        if line.startswith(("\t", " ")) and line.strip():
            current.scripts.append(_recipe_line(line.strip(), variables, context))
            continue
        rule = _RULE.match(line)
        if rule is None or line.startswith(".") or _ASSIGNMENT.fullmatch(line):
            continue
        variables = file_variables | dict(_JUST_PARAMETER.findall(rule["parameters"]))
        uncommented, _, _ = rule["rest"].partition("#")
        prerequisites, _, inline_recipe = uncommented.partition(";")
        current = Task(
            scripts=[(_as_shell(inline_recipe, variables), context)],
            needs=re.findall(r"[\w./-]+", prerequisites),
        )
        tasks[rule["target"]] = current
        tasks.setdefault(DEFAULT, Task(needs=[rule["target"]]))
    if goal := _DEFAULT_GOAL.search(text):
        tasks[DEFAULT] = Task(needs=[goal["target"]])
    return tasks


def _file_settings(lines: list[str], is_make: bool) -> tuple[dict[str, str], Context]:
    """The file's variables, and the context that all its recipes run in."""
    variables = dict(_BUILT_IN_VARIABLES)
    context = Context(stops_on_error=False)
    for line in lines:
        if assignment := _ASSIGNMENT.fullmatch(line):
            name = assignment["name"]
            value = assignment["value"]
            if not is_make:
                value = value.strip("\"'")
            if assignment["flavour"] == "+" and name in variables:
                value = f"${name} {value}"
            variables[name] = expand(value, variables)
            if line.startswith("export"):
                context = context.given({name: variables[name]})
        elif _IGNORES_ERRORS.match(line):
            context = context.excused("`.IGNORE`")
    return variables, context


def _recipe_line(line: str, variables: dict[str, str], context: Context) -> Script:
    """Of the prefixes `@`, `+` and `-`, only the last matters: it ignores a failure."""
    command = line.lstrip("@+-")
    prefixes = line.removesuffix(command)
    script = _as_shell(command, variables)
    if "-" in prefixes:
        script = f"-{script}"
    return task_line(script, context)


def _as_shell(command: str, variables: dict[str, str]) -> str:
    """A recipe as a shell script, in which the caller may still override a variable that holds only words."""

    def replacement(reference: re.Match[str]) -> str:
        name = reference["name"]
        if name is None:  # `$$`
            return "$"
        value = variables.get(name, "")
        if re.search("[{}|;&]", value):
            return value
        return f"${{{name}:-{value}}}"

    return _REFERENCE.sub(replacement, command)
