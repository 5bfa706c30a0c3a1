"""CI steps that are written in PowerShell, cmd or another language that is not sh."""

import re

from msgspec.structs import replace

from auditor.collect.commands.context import Context
from auditor.syntax.encoding import digest

_STARTS_TESTS = re.compile(r"\b(pytest|unittest|tox|nox|test)\b")


def in_other_shell(script: str, context: Context) -> Context:
    """A plain last command sets the status, as in sh. In any other script, every edit counts as a new condition."""
    lines = [" ".join(line.split()) for line in script.splitlines()]
    code = [line for line in lines if line and not line.startswith(("#", "::"))]
    starts = [line for line in code if _STARTS_TESTS.search(line) and " install " not in line]
    is_last = starts == code[-1:] and not re.search("[;{|&]", " ".join(code))
    if starts and not is_last:
        context = context.when(f"a {context.other_shell} script that can't be followed ({digest(code)[:8]})")
    return replace(context, other_shell="")
