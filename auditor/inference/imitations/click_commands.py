"""Click's test runner. A real command is built from a function's decorators, and reads the test's command line."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import click

from auditor.inference.imitations.command_lines import MAX_WORDS, parsed_value, words_of
from auditor.inference.literals import to_python
from auditor.inference.machine import Machine, Thrown
from auditor.inference.values import PLAIN, UNKNOWN, Arguments, Frame, Imitation, Items, Method, Value, symbol_of
from auditor.project.decorators import decorator_chain, decorator_name, resolve_decorator
from auditor.project.symbol import Symbol
from auditor.symbolic.terms import Ref
from auditor.syntax.nodes import Call, Expr
from auditor.syntax.queries import keyword
from auditor.syntax.tree import Str

_PARAMETERS: dict[str, Callable[..., click.Parameter]] = {"option": click.Option, "argument": click.Argument}
_SHAPING = frozenset({"count", "default", "flag_value", "is_flag", "multiple", "nargs", "required"})
_ONLY_DESCRIBE = frozenset({"help", "hidden", "metavar", "short_help", "show_default", "epilog", "name", "type"})
_TYPES: dict[str, type] = {"int": int, "float": float, "str": str, "Choice": str, "Path": str}
_MAKING_COMMANDS = ("command", "group")
_NOT_FOLLOWED = (click.ClickException, AttributeError, LookupError, TypeError, ValueError)


def new_runner(machine: Machine) -> Imitation:
    return Imitation({"invoke": partial(_invoke, machine), "isolated_filesystem": lambda _: PLAIN})


def _invoke(machine: Machine, arguments: Arguments) -> Value:
    command, *others = arguments.positional or [UNKNOWN]
    words = words_of(arguments.keywords.get("args") or next(iter(others), Items("list", [])))
    if not isinstance(command, Ref) or words is None or arguments.are_partial or "env" in arguments.keywords:
        return machine.unfollowed(arguments)
    try:
        with warnings.catch_warnings(action="ignore"):
            calls = _calls_for(machine, symbol_of(command), words)
    except _NOT_FOLLOWED:
        return machine.unfollowed(arguments)
    machine.passed = [each for each in machine.passed if each != symbol_of(command)]
    with suppress(Thrown):  # The runner catches it.
        for function, given in calls:
            machine.call(Method(function, None, is_unwrapped=True), given)
    return machine.unknown(PLAIN)


def _calls_for(machine: Machine, function: Symbol, words: list[str]) -> list[tuple[Symbol, Arguments]]:
    """A group's call and then its subcommand's. Raises one of `_NOT_FOLLOWED` if they aren't known."""
    decorators = [each for definition in machine.project.bindings(function) for each in definition.decorators]
    names = list(map(decorator_name, decorators))
    if not decorators or names[0] not in _MAKING_COMMANDS:
        raise ValueError(function)
    is_group = "group" in names
    parameters = [each for decorator in decorators if (each := _parameter(machine, function, decorator))]
    context = click.Context(
        click.Command("", params=parameters, add_help_option=False),
        allow_extra_args=is_group,
        allow_interspersed_args=not is_group,
    )
    rest = context.command.parse_args(context, list(words))
    keywords = {each.name: _value_of(each, context.params[each.name]) for each in parameters if each.name}
    given = Arguments([UNKNOWN for name in names if name.startswith("pass_")], keywords)
    if not is_group:
        return [(function, given)]
    name, *rest = rest
    return [(function, given), *_calls_for(machine, _subcommand(machine, function, name), rest)]


def _parameter(machine: Machine, function: Symbol, decorator: Expr) -> click.Parameter | None:
    """None for a decorator that adds no parameter."""
    name = decorator_name(decorator)
    call = decorator if isinstance(decorator, Call) else Call(decorator, (), ())
    unknown_options = {each.name for each in call.keywords} - _SHAPING - _ONLY_DESCRIBE
    if name in ("pass_context", "pass_obj", "version_option") or (name in _MAKING_COMMANDS and not unknown_options):
        return None
    if unknown_options or resolve_decorator(machine.project, function.path, decorator).external != f"click.{name}":
        raise ValueError(name)

    def value(node: Expr) -> object:
        return to_python(machine.evaluate(node, Frame(function)))

    options = {each.name or "": value(each.value) for each in call.keywords if each.name in _SHAPING}
    if options.get("nargs", 1) not in range(-1, MAX_WORDS):
        raise ValueError(name)
    if kind := keyword(call, "type"):
        options["type"] = _TYPES.get(decorator_name(kind), click.UNPROCESSED)
        if options["type"] is click.UNPROCESSED:  # It may be the project's own converter.
            machine.unfollowed(Arguments.of(machine.evaluate(kind, Frame(function))))
    return _PARAMETERS[name](list(map(value, call.args)), **options)


def _value_of(parameter: click.Parameter, parsed: object) -> Value:
    is_converted_unseen = parameter.type is click.UNPROCESSED and parsed
    return UNKNOWN if is_converted_unseen else parsed_value(parsed)


def _subcommand(machine: Machine, group: Symbol, name: str) -> Symbol:
    """The function that `@group.command()` registers under a name, in the group's own module."""
    for definition in machine.project.module(group.path).definitions_spelling([name, name.replace("-", "_")]):
        match definition.decorators:
            case (Call() as call, *_) if decorator_chain(call)[:-1] == (group.name,):
                if (keyword(call, "name", 0) or Str(definition.name.replace("_", "-"))) == Str(name):
                    return Symbol(group.path, definition.qualname)
    raise LookupError(name)
