"""Bounded concurrency towards the hub, which resets connections under bursts.

Each kind of call has slots and a queue of its own, so that slow work cannot starve quick work.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from app.hub.tools import ReadTool
from app.models.errors import Overloaded


class Lane:
    def __init__(self, name: str, slots: int, queue_limit: int) -> None:
        self.name = name
        self.queued = 0
        self._slots = asyncio.Semaphore(slots)
        self._queue_limit = queue_limit

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        if self.queued >= self._queue_limit:
            raise Overloaded(
                f"{self._queue_limit} {self.name} calls are already waiting for the hub. "
                "Try again shortly."
            )
        self.queued += 1
        try:
            await self._slots.acquire()
        finally:
            self.queued -= 1
        try:
            yield
        finally:
            self._slots.release()


class Lanes:
    """Eight slots in all: the most that the core's accept queue is known to take."""

    def __init__(self) -> None:
        self.search = Lane("search", slots=2, queue_limit=64)
        self.scan = Lane("scan", slots=2, queue_limit=64)
        self.lookup = Lane("lookup", slots=3, queue_limit=1024)
        self.probe = Lane("probe", slots=1, queue_limit=8)

    def for_tool(self, tool: ReadTool) -> Lane:
        if tool in (ReadTool.SEARCH, ReadTool.SEARCH_WHOLE):
            return self.search
        if tool in (ReadTool.FIND, ReadTool.LIST_DRAWERS):
            return self.scan
        return self.lookup

    def queued(self) -> int:
        return sum(lane.queued for lane in (self.search, self.scan, self.lookup, self.probe))
