"""A wrong field or kind of node is a type error."""

import re
import subprocess
import sys

from support import ROOT

SOURCE = """\
from auditor.symbolic.terms import CallTerm, External
from auditor.syntax.nodes import Break, Call, Name

call = Call(Name("f"), (), ())
term = CallTerm(External("f"), (), ())
call.function
call.callee  # attr-defined
call[1]  # index
Call(Break(), (), ())  # arg-type
Call(term, (), ())  # arg-type
CallTerm(call, (), ())  # arg-type
"""


def test_mypy_rejects_just_the_wrong_lines(tmp_path):
    (tmp_path / "wrong.py").write_text(SOURCE)
    command = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path / "cache", tmp_path / "wrong.py"]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    reported = re.findall(r"wrong\.py:(\d+): error: .*\[([\w-]+)\]", output)
    lines = enumerate(SOURCE.splitlines(), start=1)
    assert reported == [(str(number), line.split("# ")[-1]) for number, line in lines if "#" in line], output
