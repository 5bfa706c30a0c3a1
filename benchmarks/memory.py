"""The memory of a process together with all that it starts. Linux only."""

import contextlib
import subprocess
import time
from pathlib import Path

KIB_PER_MIB = 1024
SECONDS_BETWEEN_SAMPLES = 0.2


def family(pid: int) -> list[int]:
    """A process and all below it."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # It may have ended meanwhile.
            parents[int(stat.parent.name)] = int(stat.read_bytes().rpartition(b")")[2].split()[1])
    found = [pid]
    for member in found:
        found += [child for child, parent in parents.items() if parent == member]
    return found


def memory_mib(pid: int) -> float:
    """The proportional set size of a family, git included, which counts a shared page once."""
    total = 0
    for member in family(pid):
        with contextlib.suppress(OSError):
            lines = Path(f"/proc/{member}/smaps_rollup").read_text().splitlines()
            total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return total / KIB_PER_MIB


def peak_mib(child: subprocess.Popen[bytes]) -> float:
    """Sample a command's family until it ends."""
    peak = 0.0
    while child.poll() is None:
        peak = max(peak, memory_mib(child.pid))
        time.sleep(SECONDS_BETWEEN_SAMPLES)
    return peak
