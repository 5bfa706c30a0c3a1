"""Commands that change the code or the tests in a job's work tree before the tests run."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from auditor.collect.settings import SETTINGS_FILES, join
from auditor.project.layout import file_name

MAY_REWRITE = re.compile(
    r"\b(rm|mv|cp|tee|truncate|patch|(sed|perl) -\w*i|git (checkout|restore|reset|revert|apply)"
    r"|find .*(-delete|-exec rm))\b"
)


def rewrites_code(words: list[str], folder: str, code: Sequence[str]) -> bool:
    if "$" in folder or not MAY_REWRITE.match(" ".join(words)):
        return False
    if words[0] in ("git", "patch"):
        return True
    if words[0] == "find":
        names = [f"*{words[at + 1]}" for at, word in enumerate(words[:-1]) if word in ("-name", "-path")]
    else:
        names = [join(folder, word) for word in (words[-1:] if words[0] in ("cp", "sed") else words[1:])]
    is_harness = any(file_name(name) in (*SETTINGS_FILES[:4], "conftest.py") for name in names)
    return is_harness or any(fnmatchcase(f"{path}/", f"{name}/*") for path in code for name in names)
