"""The temporary folder of one run: the agent, the trees, and everything that their processes write."""

import contextlib
import functools
import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import FrameType

from auditor.errors import AuditError
from auditor.git.failures import MissingObject
from auditor.git.tree import EXECUTABLE, SYMLINK
from auditor.records.ledgers.heldout import Files

AGENT = Path(__file__).parent.with_name("agent")
AGENT_PACKAGE = "_auditor_agent"
# Hypothesis draws inputs from the constants of every module that is not in a folder of this name.
BOOT = "site-packages"
REMOVERS = 16
_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def scratch_folder(stop_processes: Callable[[], None]) -> Iterator[Path]:
    """However the run ends, its processes are stopped and the folder is removed."""
    with _on_signals(signal.default_int_handler):
        folder = Path(tempfile.mkdtemp(prefix="auditor-")).resolve()
        try:
            _furnish(folder)
            yield folder
        except OSError as error:
            raise AuditError(f"The run failed: {error}.", "Check the space and rights in TMPDIR.") from error
        finally:
            with _on_signals(signal.SIG_IGN):
                stop_processes()
                _remove(folder)


@contextlib.contextmanager
def _on_signals(handler: Callable[[int, FrameType | None], object] | signal.Handlers) -> Iterator[None]:
    numbers = _ENDING_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    # One that is already ignored, as under nohup, stays so.
    before = {
        number: signal.signal(number, handler) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


def _furnish(folder: Path) -> None:
    shutil.copytree(AGENT, folder / BOOT / AGENT_PACKAGE)
    shutil.copy(AGENT / "sitecustomize.py", folder / BOOT)
    for name in ("home", "tmp"):
        (folder / name).mkdir()
    (folder / "lock").touch()
    # pytest climbs until it finds settings, and would then load the conftests up there too.
    (folder / "pytest.ini").write_text("[pytest]\n")


def _remove(folder: Path) -> None:
    # Some file systems wait on the disk for each deletion, and a suite can leave a folder for every test.
    leaves = [parent for parent, folders, _ in os.walk(folder) if not folders]
    with ThreadPoolExecutor(REMOVERS) as pool:
        pool.map(functools.partial(shutil.rmtree, ignore_errors=True), leaves)
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # A test left something read-only.
        for parent, folders, _ in os.walk(folder):
            for path in (Path(parent, name) for name in folders):
                if not path.is_symlink():
                    with contextlib.suppress(OSError):
                        path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def write_tree(folder: Path, files: Mapping[str, Files]) -> None:
    """Write blobs as they are, with no git filters. Nothing is ever written through a link, or outside `folder`."""
    folder.mkdir()
    made = {""}
    for path in sorted(files, key=lambda path: (files[path].mode(path) == SYMLINK, -path.count("/"))):
        if not {"..", ".", "", ".git"}.isdisjoint(path.split("/")):
            continue
        # A partial clone lacks some blobs, and one revision's file can be the other's folder.
        with contextlib.suppress(MissingObject, FileExistsError):
            content, mode = files[path].read(path), files[path].mode(path)
            if (parent := os.path.dirname(path)) not in made:
                os.makedirs(folder / parent, exist_ok=True)
                made.add(parent)
            if mode == SYMLINK:
                os.symlink(content, os.fsencode(folder / path))
                continue
            with open(folder / path, "xb") as file:
                file.write(content)
            if mode == EXECUTABLE:
                os.chmod(folder / path, 0o755)
