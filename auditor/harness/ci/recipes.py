"""The recipes in a Makefile or a justfile."""

import re

from auditor.harness.ci.context import DEFAULT, Context, Task, Tasks, expand, ignorable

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


def called_recipes(arguments: list[str], known: Tasks) -> list[str]:
    names = [word.rpartition(":")[2] for word in arguments if not word.startswith("-") and "=" not in word]
    return [name for name in names if name in known] if names else [DEFAULT]
