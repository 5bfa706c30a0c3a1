"""The temporary folder of one run: the agent, the trees, and everything that their processes write."""

import contextlib
import functools
import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import FrameType

from auditor.errors import AuditError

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
    for name in ("home", "tmp", "code"):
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
