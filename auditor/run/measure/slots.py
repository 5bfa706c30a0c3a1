"""Decide which trials run next, when more are wanted than there are cores."""

import asyncio
import contextlib
import heapq
import itertools
from collections.abc import AsyncIterator
from typing import NamedTuple

Priority = tuple[int, ...]  # the lowest goes first


class _Request(NamedTuple):
    priority: Priority
    arrival: int
    slots: int
    granted: asyncio.Future[None]


class Slots:
    def __init__(self, count: int) -> None:
        self._count = self._free = count
        self._waiting: list[_Request] = []
        self._arrivals = itertools.count()

    @contextlib.asynccontextmanager
    async def take(self, priority: Priority, alone: bool) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        request = _Request(priority, next(self._arrivals), self._count if alone else 1, loop.create_future())
        heapq.heappush(self._waiting, request)
        loop.call_soon(self._grant)  # Not at once, so that requests which are made together are served in order.
        try:
            await request.granted
            yield
        finally:
            if not request.granted.cancelled():
                self._free += request.slots
            loop.call_soon(self._grant)

    def _grant(self) -> None:
        while self._waiting:
            first, *_ = self._waiting[:1]
            if not first.granted.cancelled():
                if first.slots > self._free:
                    return
                self._free -= first.slots
                first.granted.set_result(None)
            heapq.heappop(self._waiting)
