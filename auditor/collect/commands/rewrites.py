"""Commands that change the code or the tests in a job's work tree before the tests run."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from auditor.collect.settings import join
from auditor.project.layout import file_name

MAY_REWRITE = re.compile(
    r"\b(rm|mv|cp|tee|truncate|patch|(sed|perl) -\w*i|git (checkout|restore|reset|revert|apply)"
    r"|find .*(-delete|-exec rm))\b"
)
_PYTEST_ONLY_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "conftest.py")


def may_rewrite(words: list[str], folder: str) -> bool:
    """Whether a command changes files, in a folder that is known."""
    return "$" not in folder and MAY_REWRITE.match(" ".join(words)) is not None


def rewrites_code(words: list[str], folder: str, code: Sequence[str]) -> bool:
    """Whether such a command, run in `folder`, changes one of the files in `code` or one that configures pytest."""
    program, *arguments = words
    match program:
        case "git" | "patch":
            return True
        case "find":
            targets = [f"*{pattern}" for option, pattern in pairwise(words) if option in ("-name", "-path")]
        case "cp" | "sed":
            targets = [join(folder, words[-1])]
        case _:
            targets = [join(folder, argument) for argument in arguments]
    if any(file_name(target) in _PYTEST_ONLY_FILES for target in targets):
        return True
    # A target may be a glob, and may name a file or any folder above it.
    return any(fnmatchcase(f"{path}/", f"{target}/*") for path in code for target in targets)
