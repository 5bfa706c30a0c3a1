"""Printing and logging, which do nothing to a test unless it captures them."""

from typing import TYPE_CHECKING

from auditor.symbolic.terms import PRINT, call, library_call
from auditor.syntax.nodes import LITERALS, Node

if TYPE_CHECKING:
    from auditor.symbolic.interpreter.interpreter import Interpreter

_OF_OUTPUT = frozenset({"capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys"})
CAPTURING = _OF_OUTPUT | {"caplog", "recwarn"}  # pytest's fixtures
_PRINTERS = ("print", "pprint.pprint", "sys.stdout.write", "sys.stderr.write")
_LEVELS = ("debug", "info", "warning", "error", "exception", "critical", "log")


def note_output(interpreter: "Interpreter", function: Node, args: list[Node]) -> None:
    trace = interpreter.trace
    if not trace.capturing:
        return
    # A test that prints a result doesn't thereby check it, but what a callback prints is all that it does.
    shown = [each for each in args if interpreter.summary_depth or each[0] in LITERALS]
    name = function[1] if function[0] == "ext" else ""
    if name in _PRINTERS and not _OF_OUTPUT.isdisjoint(trace.capturing):
        trace.step(call(PRINT, *shown), for_effect=True)
    is_logger = name.startswith("logging.") or (
        function[0] == "attr" and library_call(function[1]) == "logging.getLogger"
    )
    if "caplog" in trace.capturing and is_logger and function[-1].endswith(_LEVELS):
        trace.step(call(("attr", ("fixture", "caplog"), function[-1]), *shown), for_effect=True)
