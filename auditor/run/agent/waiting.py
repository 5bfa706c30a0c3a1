"""Wait for something to read."""

from __future__ import annotations

import select


def readable(*descriptors: int) -> list[int]:
    """Those that have data or have ended, once any does. `select.select` would refuse a descriptor from 1,024."""
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poller.poll()]
