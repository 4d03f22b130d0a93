"""One request's dealings with the hub: its budget, and what it could not find out."""

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from app.hub.capabilities import Capabilities
from app.hub.client import Budget, HubClient
from app.hub.failures import garbled
from app.hub.records import Entry
from app.hub.tools import ReadTool
from app.models.dates import Window
from app.models.envelope import Caveats, NoticeCode

T = TypeVar("T")
ReplyT = TypeVar("ReplyT", bound=BaseModel)

# Open-ended work stops here, which leaves time to fetch what it found.
SEARCHING_SHARE = 0.75
USE_EXTENSION = "Start the hub with `mempalace-gateway hub` to lift this limit."


@dataclass
class Session:
    client: HubClient
    capabilities: Capabilities
    budget: Budget
    caveats: Caveats = field(default_factory=Caveats)
    # Listings are slow on a stock hub, so none is made twice for one request.
    listings: dict[tuple[str | None, str | None, Window], tuple[list[Entry], bool]] = field(
        default_factory=dict
    )

    async def call(self, tool: ReadTool, reply: type[ReplyT], /, **arguments: Any) -> ReplyT:
        payload = await self.client.call(tool, arguments, self.budget)
        try:
            return reply.model_validate(payload)
        except ValidationError:
            raise garbled() from None

    async def if_time_allows(self, work: Awaitable[T]) -> T | None:
        try:
            async with asyncio.timeout(self.budget.seconds_left(SEARCHING_SHARE)):
                return await work
        except TimeoutError:
            self.ran_out_of_time()
            return None

    def ran_out_of_time(self) -> None:
        self.caveats.may_miss(
            NoticeCode.TIME_RAN_OUT,
            "The time ran out before everything was examined. Narrow the query, or raise "
            "GATEWAY_QUERY_TIMEOUT_S.",
        )


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure cancels the rest, so that none keeps its place in a queue."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
