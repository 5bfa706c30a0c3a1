import ast
import subprocess
import sys

import pytest
from support import ROOT


def find_cycles(folder, files):
    for path, text in {"auditor/__init__.py": "", "rules/__init__.py": "", **files}.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text)
    script = ROOT / ".ci" / "import_cycles.py"
    return subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("package", ["auditor", "rules"])
@pytest.mark.parametrize("wrapper", ["", "def f(): ", "if TYPE_CHECKING: "])
def test_the_cycle_check_sees_every_kind_of_import(tmp_path, package, wrapper):
    files = {f"{package}/a.py": f"import {package}.b", f"{package}/b.py": f"{wrapper}import {package}.a"}
    done = find_cycles(tmp_path, files)
    assert done.returncode == 1
    assert f"{package}.b imports {package}.a" in done.stdout


def test_the_cycle_check_passes_a_chain(tmp_path):
    assert find_cycles(tmp_path, {"auditor/a.py": "", "rules/b.py": "import auditor.a"}).returncode == 0


def test_no_rule_queries_the_repository():
    """The import contracts can't see `patch.repo`."""
    users = [
        path.name
        for path in (ROOT / "rules").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and node.attr == "repo"
    ]
    assert users == []
