"""Questions that the plain text of the files answers well enough."""

import re
from collections import Counter

from auditor.collect.settings import read_text
from auditor.collect.suite import Suite
from auditor.project.layout import file_name

_LINES_SHOWN = 8
_QUOTED_NAME = re.compile(r"""["']([A-Za-z_]\w*+)(?=["'{%])""")


class CodeText:
    """All of a tree's tests and production code."""

    def __init__(self, suite: Suite) -> None:
        project = suite.project
        texts = {path: text_of(suite, path) for path in project.layout.python if project.role(path) != "other"}
        self.production = [text for path, text in texts.items() if project.role(path) == "production"]
        self._packages = {project.layout.module_name(path).partition(".")[0] for path in texts}
        self.import_names = self._packages | {file_name(path).removesuffix(".py") for path in suite.test_files}
        self._quoted = Counter(name for text in texts.values() for name in _QUOTED_NAME.findall(text))

    def reads_variable(self, name: str, is_set_in_code: bool = False) -> bool:
        """Whether it names an environment variable other than to set it, or may build its name from a prefix."""
        has_own_prefix = name.partition("_")[0].lower() in self._packages - {"test", "tests"}
        prefixes = (name[: at + 1] for at, letter in enumerate(name) if at and letter == "_")
        return has_own_prefix or any(map(self._quoted.get, prefixes)) or self._quoted[name] > is_set_in_code


def text_of(suite: Suite, path: str) -> str:
    """Empty if the file is missing or can't be read."""
    try:
        return read_text(suite.tree, path)
    except ValueError:
        return ""


def edited_lines(base: Suite, head: Suite, path: str) -> tuple[str | None, str | None]:
    """The first few lines that a file lost, and gained."""
    old, new = (dict.fromkeys(map(str.strip, text_of(suite, path).splitlines())) for suite in (base, head))
    lost, gained = [line for line in old if line not in new], [line for line in new if line not in old]
    return "\n".join(lost[:_LINES_SHOWN]) or None, "\n".join(gained[:_LINES_SHOWN]) or None
