import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT

SHOW_FILES = "from auditor.cache import _file_name; print(_file_name(True), _file_name(False))"


def test_another_version_of_the_parser_has_its_own_files(tmp_path):
    def file_names(version):
        package = Path(tmp_path, "libcst")
        shutil.rmtree(package, ignore_errors=True)
        package.mkdir()
        (package / "__init__.py").touch()
        (package / "_version.py").write_text(f"version = {version!r}")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}
        return set(subprocess.check_output([sys.executable, "-c", SHOW_FILES], env=environment).split())

    old = file_names("1.9.0")
    assert old == file_names("1.9.0")
    assert old.isdisjoint(file_names("1.10.0"))
