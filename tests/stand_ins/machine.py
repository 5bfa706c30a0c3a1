"""The machine that a job runs on. Everything is real but `venv` and `pip`, which would need the network."""

import os
import shlex
import sys

from support import ROOT

_PYTHON = """\
#!/bin/sh
case "$*" in
  *"-m venv "*) for folder; do :; done; mkdir -p "$folder/bin" && cp "$0" "$folder/bin/python" ;;
  *"-m pip install "*) for source; do :; done; echo "$*" >>{log}; cp {auditor} "$(dirname "$0")/auditor"
    case "$source" in *.whl) test -s "$source" ;; esac ;;
  *) exec {python} "$@" ;;
esac
"""
_AUDITOR = f"""\
#!{sys.executable} -P
import sys
sys.path.insert(0, {str(ROOT)!r})
from auditor.cli.main import main
main()
"""


class Machine:
    def __init__(self, folder):
        self._folder = folder
        self._count = 0
        self.bin = folder / "bin"
        self.bin.mkdir(parents=True)
        self.python, self._log = self.bin / "python", folder / "pip.log"
        paths = {"log": self._log, "auditor": folder / "auditor", "python": sys.executable}
        self.python.write_text(_PYTHON.format_map({name: shlex.quote(str(path)) for name, path in paths.items()}))
        paths["auditor"].write_text(_AUDITOR)
        for program in (self.python, paths["auditor"]):
            program.chmod(0o755)

    @property
    def installs(self):
        return self._log.read_text().splitlines()

    def new_job(self):
        """An empty folder to work in, one for temporary files, and the variables to start from."""
        self._count += 1
        work, temp = (self._folder / f"job{self._count}" / name for name in ("work", "temp"))
        work.mkdir(parents=True)
        temp.mkdir()
        return work, temp, os.environ | {"PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}", "TMPDIR": str(temp)}
