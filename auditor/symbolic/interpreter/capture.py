"""Printing and logging, which do nothing to a test unless it captures them."""

from auditor.models.frameworks import CAPTURING_OUTPUT
from auditor.symbolic.interpreter.base import BaseInterpreter
from auditor.symbolic.queries import library_call
from auditor.symbolic.terms import PRINT, AttributeTerm, External, PluginFixture, Term, call
from auditor.syntax.tree import Constant

_PRINTERS = ("print", "pprint.pprint", "sys.stdout.write", "sys.stderr.write")
_LEVELS = ("debug", "info", "warning", "error", "exception", "critical", "log")


def note_output(interpreter: BaseInterpreter, function: Term, args: list[Term]) -> None:
    trace = interpreter.trace
    if not trace.capturing or not isinstance(function, (External, AttributeTerm)):
        return
    # A test that prints a result doesn't thereby check it, but what a callback prints is all that it does.
    shown = [each for each in args if interpreter.mode.summary_depth or isinstance(each, Constant)]
    if _prints(function) and not CAPTURING_OUTPUT.isdisjoint(trace.capturing):
        trace.step(call(PRINT, *shown), for_effect=True)
    if _logs(function) and "caplog" in trace.capturing:
        trace.step(call(AttributeTerm(PluginFixture("caplog"), function.name), *shown), for_effect=True)


def _prints(function: External | AttributeTerm) -> bool:
    return isinstance(function, External) and function.name in _PRINTERS


def _logs(function: External | AttributeTerm) -> bool:
    if not function.name.endswith(_LEVELS):
        return False
    if isinstance(function, External):
        return function.name.startswith("logging.")
    return library_call(function.value) == "logging.getLogger"
