"""The hub over the gateway's lifetime: what it can do, and whether it is up."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import structlog

from app.hub.capabilities import Capabilities
from app.hub.client import Budget, CallObserver, Endpoint, HubClient
from app.hub.failures import HubChanged, NoSuchDrawer
from app.hub.lanes import Lane
from app.hub.palace import Palace, RememberedNames
from app.hub.session import Session
from app.hub.tools import ReadTool
from app.hub.withholding import Withholding
from app.models.dates import Zone
from app.models.errors import GatewayError, HubTimeout, HubUnavailable

T = TypeVar("T")

CHECK_EVERY_S = 10
CHECK_EVERY_S_WHEN_DOWN = 1
READY_FOR_S = 2  # how long a check's verdict stands, and how long /readyz waits for a new one
GRACE_S = 1  # after a time-out, how long the hub has to show that only that query was slow

log = structlog.get_logger()


@dataclass(frozen=True)
class HubOptions:
    locate: Callable[[], Endpoint]  # asked again at each check: a hub can come back elsewhere
    timeout_s: float
    pinned_version: str | None
    zone: Zone
    withholding: Withholding


class Hub:
    def __init__(self, options: HubOptions, observe: CallObserver) -> None:
        self.options = options
        self.is_up = False
        self._client = HubClient(options.locate(), observe)
        self._capabilities: Capabilities | None = None
        self._names = RememberedNames()
        self._check: asyncio.Task[None] | None = None
        self._checked_at = -float("inf")
        self._check_passed = False
        self._silent_since: float | None = None
        self._last_logged: object = None

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        watching = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watching.cancel()
            await self.close()

    async def close(self) -> None:
        if self._check:
            self._check.cancel()
            await asyncio.wait([self._check])
        await self._client.close()

    def queued_calls(self) -> int:
        return self._client.lanes.queued()

    async def read(
        self, work: Callable[[Palace], Awaitable[T]], budget: Budget, *, afresh: bool = False
    ) -> T:
        """Run `work` on the palace. `afresh` first asks the hub again what it can do."""
        await self._refuse_if_silent(budget)
        try:
            try:
                result = await work(await self._open(budget, afresh))
            except HubChanged:
                result = await work(await self._open(budget, afresh=True))
        except HubTimeout:
            self._silent_since = self._silent_since or time.monotonic()
            self._start_check()
            raise
        except HubUnavailable:
            self.is_up = False
            self._forget()
            raise
        self.is_up = True
        return result

    async def is_ready(self) -> bool:
        if time.monotonic() - self._checked_at >= READY_FOR_S:
            done, _ = await asyncio.wait([self._start_check()], timeout=READY_FOR_S)
            if not done:
                return False
        return self._check_passed

    async def _open(self, budget: Budget, afresh: bool) -> Palace:
        known = None if afresh else self._capabilities
        capabilities = known or await self._meet(budget, self._client.lanes.lookup)
        session = Session(self._client, capabilities, budget)
        return Palace(session, self.options.withholding, self._names, self.options.zone)

    async def _meet(self, budget: Budget, lane: Lane) -> Capabilities:
        self._client.endpoint = self.options.locate()
        capabilities = Capabilities.read(await self._client.describe(budget, lane))
        self._capabilities = None
        capabilities.require(self.options.pinned_version)
        self._capabilities = capabilities
        self._client.one_at_a_time = not capabilities.overlaps_reads
        return capabilities

    def _forget(self) -> None:
        """Whatever answers next may be another hub."""
        self._capabilities = None
        self._names = RememberedNames()
        self._checked_at = -float("inf")

    async def _refuse_if_silent(self, budget: Budget) -> None:
        """Spare callers a time-out each. A check is under way, and its answer ends the silence."""
        if self._silent_since is None:
            return
        grace_s = min(self._silent_since + GRACE_S - time.monotonic(), budget.seconds_left())
        # Never quite zero: a hub that has just come back gets to answer the pending check.
        await asyncio.wait([self._start_check()], timeout=max(grace_s, 0.05))
        if self._silent_since is not None:
            self.is_up = False
            raise HubUnavailable("The hub has stopped answering. Restart it if this goes on.")

    async def _watch(self) -> None:
        """Keeps `is_up` and the capabilities current when no one is asking."""
        while True:
            await asyncio.wait([self._start_check()])
            await asyncio.sleep(CHECK_EVERY_S if self.is_up else CHECK_EVERY_S_WHEN_DOWN)

    def _start_check(self) -> asyncio.Task[None]:
        if self._check is None or self._check.done():
            self._check = asyncio.create_task(self._run_check())
        return self._check

    async def _run_check(self) -> None:
        """A real tool call, since a stuck hub still answers /healthz and the tool list."""
        budget, lane = Budget(self.options.timeout_s), self._client.lanes.probe
        try:
            capabilities = await self._meet(budget, lane)
            with suppress(NoSuchDrawer):
                await self._client.call(ReadTool.GET_DRAWER, {"drawer_id": "probe"}, budget, lane)
        except GatewayError as error:
            self.is_up = self._check_passed = False
            timed_out = isinstance(error, HubTimeout)
            self._silent_since = (self._silent_since or budget.started) if timed_out else None
            self._log_change("hub_down", code=error.code, detail=error.detail)
        else:
            self.is_up = self._check_passed = True
            self._silent_since = None
            extended = capabilities.has(ReadTool.ABOUT)
            self._log_change("hub_up", version=capabilities.version, extended=extended)
        self._checked_at = time.monotonic()

    def _log_change(self, event: str, **fields: object) -> None:
        if self._last_logged != (event, fields):
            self._last_logged = (event, fields)
            (log.info if self.is_up else log.warning)(event, **fields)
