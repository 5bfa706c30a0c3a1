"""`argparse`. A real parser is built from the calls that a dry run follows, and reads the test's command line."""

import argparse
from functools import partial
from typing import NoReturn

from auditor.inference.imitations.command_lines import MAX_WORDS, parsed_value, words_of
from auditor.inference.literals import as_term, to_python
from auditor.inference.machine import Machine
from auditor.inference.values import Arguments, Double, Foreign, Imitation, Items, Value, forget
from auditor.symbolic.terms import External
from auditor.syntax.tree import NONE, Singleton

_ONLY_DESCRIBE = frozenset("choices description epilog formatter_class help metavar prog title usage version".split())
_SHAPING = frozenset("action aliases const default dest nargs required type".split())
_MAX_OPEN_ENDED = 4  # positional arguments that take a varying number of words. The real parser backtracks over them.
_SUPPRESS = External("argparse.SUPPRESS")
_MISUSED = (argparse.ArgumentError, AttributeError, LookupError, TypeError, ValueError)


class _Parser(argparse.ArgumentParser):
    """Where the real one would print something and exit, it only exits."""

    open_ended = 0

    def count(self, argument: argparse.Action) -> None:
        self.open_ended += not argument.option_strings and isinstance(argument.nargs, str)
        if self.open_ended > _MAX_OPEN_ENDED:
            raise ValueError(argument)

    def error(self, message: str) -> NoReturn:
        raise SystemExit

    def print_help(self, file: object = None) -> NoReturn:
        raise SystemExit


def new_parser(machine: Machine, arguments: Arguments) -> Value:
    if arguments.are_partial or not _ONLY_DESCRIBE.issuperset(arguments.keywords):
        return machine.unfollowed(arguments)
    return _imitate(machine, _Parser(), None)


def _imitate(machine: Machine, real: object, parent: Imitation | None) -> Imitation:
    """For a parser, or what one of its methods gave."""
    imitation = Imitation({}, parent)
    for name in ("add_argument", "set_defaults", "add_subparsers", "add_parser"):
        if hasattr(real, name):
            imitation.methods[name] = partial(_build, machine, imitation, real, name)
    if isinstance(real, _Parser):
        imitation.methods |= {
            "add_argument_group": lambda _: imitation,
            "add_mutually_exclusive_group": lambda _: imitation,
            "parse_args": partial(_parse, machine, real),
            "print_help": lambda _: NONE,
            "error": lambda _: _exit(machine),
        }
    return imitation


def _build(machine: Machine, imitation: Imitation, real: object, method: str, arguments: Arguments) -> Value:
    """Make the same call on the real object. If that can't be done, nothing more is known of the parser."""
    try:
        options = {name: _option(machine, name, each) for name, each in arguments.keywords.items()}
        if options.get("action") == "version":
            options["action"] = "help"
        wanted = {name: each for name, each in options.items() if name not in _ONLY_DESCRIBE}
        if not arguments.are_partial and (method == "set_defaults" or _is_harmless(wanted)):
            made = getattr(real, method)(*map(to_python, arguments.positional), **wanted)
            if isinstance(real, _Parser) and isinstance(made, argparse.Action):
                real.count(made)
            return _imitate(machine, made, imitation)
    except (*_MISUSED, SystemExit):
        pass
    forget(imitation)
    return machine.unfollowed(arguments)


def _is_harmless(options: dict[str, object]) -> bool:
    """The audited code chooses them, and others could make the real parser read a file, print or run for ever."""
    return _SHAPING.issuperset(options) and options.get("nargs") in (None, *"?*+", *range(MAX_WORDS))


def _option(machine: Machine, name: str, value: Value) -> object:
    if name == "type":
        return lambda word: machine.call(value, Arguments.of(parsed_value(word)))
    if as_term(value) or name in ("action", "nargs", "dest", "required", "aliases") or value == _SUPPRESS:
        return to_python(value)
    return value


def _parse(machine: Machine, parser: _Parser, arguments: Arguments) -> Value:
    match arguments.every, machine.patches.get("sys.argv"):
        case [] | [Singleton(value=None)], Items(members=[_, *given]):
            words = words_of(Items("list", given))
        case [command_line], _:
            words = words_of(command_line)
        case _:
            words = None
    try:
        found = vars(parser.parse_args(words)) if words is not None and not arguments.are_partial else None
    except SystemExit:
        _exit(machine)
    except _MISUSED:
        found = None
    if found is None:
        return machine.unfollowed(arguments)
    return Double({name: parsed_value(each) for name, each in found.items()}, is_mock=False)


def _exit(machine: Machine) -> NoReturn:
    raise machine.throw(Foreign("SystemExit"))
