"""Where tests are taken to run: on Linux, with only the usual environment variables and those that they set."""

import re
from pathlib import PurePosixPath

from auditor.changes.statements.platforms import PLATFORM
from auditor.inference.values import PLAIN, Immutable, Table, Value
from auditor.syntax.tree import Int, Str

ENVIRONMENT = "os.environ"
TEMPORARY_FOLDER = Immutable(PurePosixPath("/tmp/pytest/test"))
CONSTANTS: dict[str, Value] = {
    **{name: Str(value) for name, value in PLATFORM.items()},
    "os.sep": Str("/"),
    "os.linesep": Str("\n"),
    **{f"re.{name}": Int(flag.value) for name, flag in re.RegexFlag.__members__.items()},
}
_USUAL_VARIABLES = "CI HOME LANG PATH PWD PYTEST_CURRENT_TEST SHELL TERM TMPDIR USER VIRTUAL_ENV".split()


def usual_environment() -> Table:
    return Table({Str(name): PLAIN for name in _USUAL_VARIABLES})
