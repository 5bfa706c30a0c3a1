"""The `sh` steps of a Jenkinsfile."""

import re
from collections.abc import Iterator

from auditor.harness.ci.context import Context

_STRING = "|".join(rf"{quote}(?:\\.|[^\\])*?(?:{quote}|\\?\Z)" for quote in ("'''", '"""', "'", '"'))
_ARGUMENT = rf"(?:(\w+)\s*:\s*)?({_STRING}|\w+)"
# Comments and other strings are matched too, so that nothing inside one is taken for a step.
_TOKEN = re.compile(
    rf"//[^\n]*|/\*.*?(?:\*/|\Z)|{_STRING}|\bsh\b[\s(]*(?P<arguments>(?:{_ARGUMENT}(?:\s*,\s*)?)++)", re.S
)


def jenkins_scripts(text: str) -> Iterator[tuple[str, Context]]:
    for step in _TOKEN.finditer(text):
        given = dict(re.findall(_ARGUMENT, step["arguments"] or "", re.DOTALL))
        script = given.get("script") or given.get("", "")
        if script.startswith(("'", '"')):
            quotes = 3 if script.startswith(("'''", '"""')) else 1
            # A status that is assigned or tested may still fail the build.
            stands_alone = text[: step.start()].rstrip()[-1:] not in ("=", "(")
            is_ignored = stands_alone and given.get("returnStatus") == "true"
            yield script[quotes:-quotes], Context(excuse="`returnStatus`" if is_ignored else "")
