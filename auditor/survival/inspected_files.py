"""Files that are what a test checks, such as a Dockerfile or a README, rather than what it checks something with."""

import re

from auditor.project.conventions import NOT_DATA
from auditor.symbolic.normal_form import NormalForm
from auditor.symbolic.queries import library_call, subterms
from auditor.symbolic.step_kinds import owner_of
from auditor.symbolic.terms import CallTerm, External, Patched, PluginFixture, Ref, Stored, Term, Variable
from auditor.syntax.tree import Node, Str

# These only read and parse. Anything else may run the project's code, or hold what that produced.
_INSPECTING = re.compile(r"\w+|(builtins|pathlib|os\.path|re|json|yaml|tomllib|tomli|configparser|shlex|ast)\..*")


def is_only_inspected(form: NormalForm, file_name: str) -> bool:
    """Whether a test only holds a file against values that it spells out, and runs no code that may write it."""
    steps = [step for run in form.runs for step in run.step_keys]
    if not NOT_DATA(file_name) and any(map(_runs_code, steps)):
        return False
    claims = (check.claim for run in form.runs for check in run.checks)
    uses = tuple(term for term in (*steps, *claims) if _names(term, file_name))
    return bool(uses) and all(map(_is_inspection, subterms(uses)))


def _runs_code(step: Term) -> bool:
    return type(step) is CallTerm and (type(owner_of(step)) is Ref or library_call(step).startswith("subprocess."))


def _names(term: Term, file_name: str) -> bool:
    return any(type(each) is Str and each.value.endswith(file_name) for each in subterms(term))


def _is_inspection(term: Node) -> bool:
    if type(term) is External:
        return _INSPECTING.fullmatch(term.name) is not None
    return not isinstance(term, (Ref, PluginFixture, Variable, Patched, Stored))
