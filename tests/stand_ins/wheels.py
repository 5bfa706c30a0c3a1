"""A small wheel that passes for the auditor's."""

import io
import subprocess
import sys
import zipfile

NAME = "provenance_auditor-9.0-py3-none-any.whl"
INFO = "provenance_auditor-9.0.dist-info"
CONTENTS = {
    "auditor/cli/gate.py": "ANSWER = 42\n",
    f"{INFO}/METADATA": "Metadata-Version: 2.1\nName: provenance-auditor\nVersion: 9.0\n",
    f"{INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{INFO}/RECORD": "",
}


def wheel(without=None):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in CONTENTS.keys() - {without}:
            archive.writestr(path, CONTENTS[path])
    return packed.getvalue()


def pip_install(path, folder):
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-index", "--target", folder, path], check=True)


def install_copy(folder, monkeypatch):
    """Gives where pip put it. Its metadata is found before that of the copy under test, which is editable."""
    (folder / NAME).write_bytes(wheel())
    pip_install(folder / NAME, folder / "site")
    monkeypatch.setattr(sys, "path", [str(folder / "site"), *sys.path])
    return folder / "site"
