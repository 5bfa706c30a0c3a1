"""The `sh` steps of a Jenkinsfile."""

import re
from collections.abc import Iterator

from auditor.collect.commands.context import Context, Script

_QUOTES = ("'''", '"""', "'", '"')
_STRING = "|".join(rf"{quote}(?:\\.|[^\\])*?(?:{quote}|\\?\Z)" for quote in _QUOTES)
_ARGUMENT = rf"(?:(\w+)\s*:\s*)?({_STRING}|\w+)"  # its keyword, if any, and its value
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_SH_STEP = rf"\bsh\b[\s(]*(?P<arguments>(?:{_ARGUMENT}(?:\s*,\s*)?)++)"
# Comments and other strings are matched too, so that nothing inside one is taken for a step.
_TOKEN = re.compile(f"{_COMMENT}|{_STRING}|{_SH_STEP}", re.DOTALL)


def jenkins_scripts(text: str) -> Iterator[Script]:
    for token in _TOKEN.finditer(text):
        arguments = dict(re.findall(_ARGUMENT, token["arguments"] or "", re.DOTALL))
        literal = arguments.get("script") or arguments.get("", "")
        quote = next(filter(literal.startswith, _QUOTES), None)
        if quote is None:
            continue
        context = Context()
        # A status that is assigned or tested may still fail the build.
        is_status_used = text[: token.start()].rstrip().endswith(("=", "("))
        if arguments.get("returnStatus") == "true" and not is_status_used:
            context = context.excused("`returnStatus`")
        yield literal[len(quote) : -len(quote)], context
