"""Logging, and the wording of messages and help. Neither needs evidence."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from auditor.syntax.nodes import (
    Assert,
    Assign,
    Attribute,
    Await,
    BinaryOp,
    Call,
    Expr,
    ExprStatement,
    FormattedValue,
    FString,
    IfExp,
    Keyword,
    Name,
    NamedExpr,
    Raise,
    Return,
    Yield,
    YieldFrom,
)
from auditor.syntax.queries import final_name, walk
from auditor.syntax.tree import Node, Str, Tree

_WORDING = Str("<wording>")
_HOLD_MESSAGES = frozenset({Assert, Raise, Call, Assign})
_LOGGER = re.compile(r"(?:.*_)?(?:log|logger|logging|loguru|structlog)", re.IGNORECASE).fullmatch
_LOG_LEVELS = frozenset("trace debug info success warn warning error exception critical fatal log".split())
_LOGGER_MAKERS = frozenset({"getLogger", "get_logger"})
_PRINTERS = frozenset("print echo secho warn warn_explicit fail exit error prompt confirm".split())
_PLAIN_ERRORS = frozenset("AssertionError NotImplementedError RuntimeError TypeError ValueError".split())
_PROSE_NAME = re.compile(
    r"(?:.*_)?(?:msg|message|help|help_text|short_help|usage|description|detail|epilog|hint|reason|doc|metavar)",
    re.IGNORECASE,
).fullmatch
# Calls that only read their arguments, so that a log line may hold them.
_READERS = frozenset(
    "abs all any basename bind bool count decode dict dumps encode endswith exists float format format_exc get "
    "get_logger getattr getLogger hasattr hex id int isEnabledFor isinstance isoformat items join keys len list lower "
    "lstrip max min monotonic now perf_counter pformat repr round rstrip sorted split splitlines startswith str "
    "strftime strip sum time title total_seconds tuple type upper values vars".split()
)


def is_logging(statement: Node) -> bool:
    """Whether a simple statement does nothing but log, or name a logger."""
    match statement:
        case ExprStatement(value=Call(function=Attribute(value=receiver, name=level), args=args, keywords=keywords)):
            return level in _LOG_LEVELS and _is_logger(receiver) and only_reads((receiver, args, keywords))
        case Assign(targets=(target,), value=Call(function=maker)):
            return final_name(maker) in _LOGGER_MAKERS and _is_logger(target) and only_reads(statement.value)
    return False


def only_for_messages(parts: Sequence[Node]) -> set[Node]:
    """The assignments, among all the nodes of a function, whose values end up only in log lines and messages."""
    aside = {part for part in parts if is_logging(part) or _raises_with_message(part)}
    assignments = [part for part in parts if isinstance(part, Assign) and only_reads(part)] if aside else []
    mentions = Counter(part for part in parts if isinstance(part, Name))
    while aside:
        logged = Counter(name for part in parts if part in aside for name in walk(part) if isinstance(name, Name))
        unlogged = mentions - logged
        found = {
            each
            for each in assignments
            if all(isinstance(name, Name) and logged[name] and unlogged[name] == 1 for name in each.targets)
        }
        if found <= aside:
            break
        aside |= found
    return aside.intersection(assignments)


def only_reads(tree: Tree) -> bool:
    """Whether evaluating some expressions is known to have no effect."""
    for node in walk(tree):
        if isinstance(node, (Await, Yield, YieldFrom, NamedExpr)):
            return False
        if isinstance(node, Call) and final_name(node.function) not in _READERS:
            return False
    return True


def without_wording(node: Node) -> Node:
    """A node with one stand-in for the text of any message that it holds directly."""
    if type(node) not in _HOLD_MESSAGES:
        return node
    match node:
        case Assert():
            node = replace(node, message=None)
        case Raise(exception=error, cause=cause):  # The cause only words the traceback.
            error = _without_message(error) if isinstance(error, Call) else error
            node = replace(node, exception=error, cause=None if cause is None or only_reads(cause) else cause)
        case Call() if names_an_exception(final_name(node.function)):
            node = _with_any_message(node)
        case Call(args=(text, *others)) if final_name(node.function) in _PRINTERS and is_prose(text):
            node = replace(node, args=(_with_fields_only(text), *others))
        case Assign(targets=(target,)) if _PROSE_NAME(final_name(target)) and is_prose(node.value):
            node = Assign(node.targets, _WORDING)
    if isinstance(node, Call) and node.keywords:
        return replace(node, keywords=tuple([each for each in node.keywords if not _is_help(each)]))
    return node


def without_own_message(node: Node) -> Node:
    """For a part of an exception's class: the message that it gives to its base, or returns."""
    match node:
        case Call(function=Attribute(name="__init__")):
            return _with_any_message(node)
        case Return(value=text) if text and is_prose(text):
            return Return(_WORDING)
    return node


def names_an_exception(name: str) -> bool:
    return name.endswith(("Error", "Exception", "Warning"))


def _is_logger(receiver: Expr) -> bool:
    match receiver:
        case Call(function=Attribute(value=inner, name="bind")):
            return _is_logger(inner)
        case Call(function=maker):
            return final_name(maker) in _LOGGER_MAKERS
    return _LOGGER(final_name(receiver)) is not None


def _raises_with_message(node: Node) -> bool:
    match node:
        case Raise(exception=Call(function=function, args=(_,)) as error):
            return _without_message(error) == function
    return False


def _is_help(keyword: Keyword) -> bool:
    return bool(_PROSE_NAME(keyword.name or "")) and _is_message(keyword.value)


def _without_message(error: Call) -> Expr:
    """An exception that is given nothing but a message is the same as its bare class."""
    match error:
        case Call(args=(), keywords=()):
            return error.function
        case Call(args=(text,), keywords=()):
            is_word = isinstance(text, Str) and text.value.isalpha() and not text.value.isupper()
            is_only_shown = final_name(error.function) in _PLAIN_ERRORS and only_reads(text)
            is_named = isinstance(text, Name) and _PROSE_NAME(text.id)
            if is_word or is_only_shown or is_named or is_prose(text):
                return error.function
    return _with_any_message(error)


def _with_any_message(error: Call) -> Call:
    return replace(error, args=tuple([_WORDING if is_prose(arg) else arg for arg in error.args]))


def _with_fields_only(text: Expr) -> Expr:
    """What is printed is behaviour, so only the words around its values are wording."""
    if isinstance(text, FString):
        return FString(tuple([part for part in text.parts if isinstance(part, FormattedValue)]))
    return _WORDING if isinstance(text, Str) else text


def _is_message(node: Expr) -> bool:
    """Whether an expression builds a string from literal text, and does nothing else."""
    match node:
        case Str() | FString():
            return only_reads(node)
        case BinaryOp(op="%" | "+"):
            return (_is_message(node.left) or _is_message(node.right)) and only_reads(node)
        case Call(function=Attribute(value=template, name="format")):
            return _is_message(template) and only_reads(node)
        case Call(function=function, args=(text,)) if final_name(function) in (
            "_",
            "gettext",
            "gettext_lazy",
            "dedent",
        ):
            return _is_message(text)
        case IfExp():
            return _is_message(node.then) and _is_message(node.otherwise) and only_reads(node.test)
    return False


def is_prose(node: Expr) -> bool:
    """A message of several words. A single word may be a code that callers act on."""
    return _is_message(node) and any(isinstance(part, Str) and " " in part.value for part in walk(node))
