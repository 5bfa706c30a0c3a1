"""The named tasks in a Makefile, a justfile, or tox's and nox's files."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from auditor.graph.tables import table
from auditor.source.module import Module
from auditor.source.nodes import Node, body_of, keyword, walk
from auditor.source.show import show
from auditor.suite.harness.code.flow import calls_in, steps_of
from auditor.suite.harness.commands.context import NEVER, Context, Task, Tasks, expand

DEFAULT = ""  # the task that runs when none is named
_MAKE_VARIABLE = re.compile(r"(?:export +)?([\w-]+) *([:?+]?)= *(.*)")
_RULE = re.compile(r"@?([\w.%/-]++)((?:[^:=\n]|=(?=\S))*):(?!=)(.*)")


def ignorable(line: str, context: Context) -> tuple[str, Context]:
    """A command whose failure a leading `-` excuses."""
    return line.lstrip("- "), context.excused("a leading `-`" if line.startswith("-") else "")


def recipes(text: str, is_make: bool) -> Tasks:
    """make and just lay their files out alike."""
    text = text if is_make else re.sub(r"\{\{ *([\w-]+) *\}\}", r"${\1}", text)
    lines = re.sub(r"\\\r?\n\s*", " ", text).splitlines()
    context = Context(stops_on_error=False, variables={"MAKE": "make"})
    for line in lines:
        if found := _MAKE_VARIABLE.fullmatch(line):
            value = f"${found[1]} {found[3]}" if found[2] == "+" else found[3]
            context = context.given({found[1]: value if is_make else value.strip("\"'")})
        elif line.startswith(".IGNORE") or re.match(r"MAKEFLAGS.*(-i\b|--ignore-errors)", line):
            context = context.excused("`.IGNORE`")
    tasks: Tasks = {}
    current, local = Task(), context
    for line in lines:
        if line[:1] in ("\t", " ") and line.strip():
            command = line.strip().lstrip("@+-")
            is_ignored = "-" in line.strip().removesuffix(command)
            script = "$".join(expand(part, local.variables) for part in command.split("$$"))
            current.scripts.append(ignorable("-" * is_ignored + script, local))
        elif (rule := _RULE.match(line)) and not line.startswith(".") and not _MAKE_VARIABLE.fullmatch(line):
            local = context.given(dict(re.findall(r"""(\w+)(?:=["']([^"']*))?""", rule[2])))  # just's parameters
            needs, _, inline = rule[3].partition("#")[0].partition(";")
            current = tasks[rule[1]] = Task([(inline, context)], re.findall(r"[\w./-]+", needs))
            tasks.setdefault(DEFAULT, Task(needs=[rule[1]]))
    if goal := re.search(r"^\.DEFAULT_GOAL *:?= *(\S+)", text, re.MULTILINE):
        tasks[DEFAULT] = Task(needs=[goal[1]])
    return tasks


def tox_tasks(document: dict[str, Any]) -> Tasks:
    """From tox.ini or setup.cfg, or from the same settings in TOML."""
    if "env_run_base" in document or "env" in document:
        core, shared, named = document, table(document, "env_run_base"), table(document, "env")
    else:
        core, shared = table(document, "tox") or table(document, "tox:tox"), table(document, "testenv")
        named = {name.partition(":")[2]: keys for name, keys in document.items() if name.startswith("testenv:")}
    listed = core.get("env_list") or core.get("envlist") or "py"
    listed = listed if isinstance(listed, str) else " ".join(map(str, listed))
    factors = set(re.findall(r"[\w.]+", listed))
    tasks = {name: _tox_environment(shared | table(named, name), factors) for name in named}
    tasks["py"] = _tox_environment(shared, factors)
    names = re.findall(r"[\w.-]+", re.sub(r"\{[^}]*\}", "", listed))
    tasks[DEFAULT] = Task(needs=list(dict.fromkeys(name if name in tasks else "py" for name in names)))
    return tasks


def _tox_environment(keys: dict[str, Any], listed_factors: set[str]) -> Task:
    variables = keys.get("set_env") or keys.get("setenv") or {}
    if isinstance(variables, str):
        variables = dict(re.findall(r"^(?:[\w!,-]+: *)?(\w+) *= *(.*)", variables, re.MULTILINE))
    folder = str(keys.get("change_dir") or keys.get("changedir") or "")
    context = Context(folder="" if "{" in folder else folder)
    context = context.given({name: str(value) for name, value in table(variables).items()})
    context = context.when(*(f"platform {keys[key]}" for key in keys.keys() & {"platform"}))
    if str(keys.get("ignore_outcome")).lower() == "true":
        context = context.excused("`ignore_outcome`")
    commands = keys.get("commands", "")
    lines = map(_tox_words, commands) if isinstance(commands, list) else str(commands).replace("\\\n", " ").splitlines()
    task = Task()
    for line in lines:
        factor, line = found.groups() if (found := re.match(r"([\w!,{}.-]+): +(.*)", line)) else ("", line)
        for _ in range(3):
            line = re.sub(r"\{(?:posargs|env:\w+)(?::([^{}]*))?\}|\[\]", lambda match: match[1] or "", line)
        line = re.sub(r"\{(toxinidir|tox_root)\}", ".", re.sub(r"\{env_?python\}", "python", line))
        own = context.when(f"factor {factor}") if factor and factor not in listed_factors else context
        task.scripts.append(ignorable(line, own))
    return task


def _tox_words(command: object) -> str:
    """In TOML a command is a list, in which a table stands for its default."""

    def words(part: object) -> list[str]:
        if isinstance(part, list):
            return [word for each in part for word in words(each)]
        return words(part.get("default", [])) if isinstance(part, dict) else [str(part)]

    return shlex.join(words(command))


def nox_tasks(module: Module) -> Tasks:
    sessions = [
        each
        for each in module.ordered
        if each.kind == "function" and any(node[-1] == "session" for node in walk(each.decorators))
    ]
    tasks = {each.name: Task(list(_nox_commands(each.body))) for each in sessions}
    chosen = [
        statement[2]
        for statement, _ in module.statements()
        if statement[0] == "assign" and statement[1][0][-1] == "sessions"
    ]
    tasks[DEFAULT] = Task(needs=[node[1] for node in walk(chosen[-1]) if node[0] == "str"] if chosen else list(tasks))
    return tasks


def _nox_commands(body: tuple[Node, ...]) -> Iterator[tuple[str, Context]]:
    guarded = [call for node in walk(body) if node[0] == "try" and node[2] for call in calls_in(node[1])]
    context = Context()
    for node, conditions in steps_of(body):
        shown = [show(each) for each in conditions if each[0] != "within"]
        for call in calls_in(node) if node[0] in ("expr", "assign") else ():
            if call[1][-1] == "skip":
                context = context.when(f"not ({' and '.join(shown)})" if shown else NEVER)
            elif call[1][-1] in ("run", "run_always"):
                words = [
                    each[1] if each[0] == "str" else "$" + show(each) for each in call[2] if "posargs" not in show(each)
                ]
                pairs = (pair for pair in walk(keyword(call, "env") or ()) if pair[0] == "pair" and pair[1])
                own = context.when(*shown).given({str(pair[1][1]): str(pair[2][1]) for pair in pairs})
                accepts_failure = ("int", 1) in walk(keyword(call, "success_codes") or ())
                yield (
                    shlex.join(words),
                    own.excused("`success_codes`" if accepts_failure else "`try`" if call in guarded else ""),
                )


def python_commands(body: tuple[Node, ...]) -> Iterator[tuple[str, Context]]:
    """The calls of `pytest.main` in a script."""
    nodes = list(walk((*body, *(body_of(each) for each in body if each[0] == "def"))))
    for call in (node for node in nodes if node[:2] == ("call", ("attr", ("name", "pytest"), "main"))):
        words = [
            node[1]
            for each in call[2]
            for items in walk(each)
            if items[0] == "list"
            for node in items[1]
            if node[0] == "str"
        ]
        yield shlex.join(["pytest", *words]), Context(excuse="an unused result" if ("expr", call) in nodes else "")


def chosen(tool: str, arguments: list[str], known: Tasks, context: Context) -> list[str]:
    """The tasks that a command line of make, just, tox or nox names."""
    if tool in ("make", "just"):
        names = [word.rpartition(":")[2] for word in arguments if not word.startswith("-") and "=" not in word]
        return [name for name in names if name in known] or ([] if names else [DEFAULT])
    given = re.findall(r"(?:^| )(?:-e|-s|--sessions?)[ =]?(\S+)", " ".join(arguments))
    names = ",".join(given or [context.variables.get("TOXENV", "")]).split(",")
    if tool == "tox":
        return [name if name in known else "py" for name in names]
    return [name if name in known else DEFAULT if "$" in name else name.partition("-")[0] for name in names]
