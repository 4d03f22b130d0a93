"""The same reads through our extension's tools, which answer them completely."""

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from pydantic import BaseModel

from app.hub.records import (
    DIARY_ROOM,
    FactKey,
    Filing,
    Match,
    Outline,
    Rank,
    Ranking,
    Scope,
    StoredDrawer,
    StoredFact,
)
from app.hub.session import SEARCHING_SHARE, Session
from app.hub.tools import ReadTool
from app.matching.needle import Needle
from app.models.dates import Period, Window

# Asked for beyond what is wanted, so that a withheld drawer or a copy rarely costs a second call.
SPARE = 2
MAX_PER_CALL = 200


class _Page(BaseModel):
    resume_after: list[Any] | None
    out_of_time: bool = False


class _Matches(_Page):
    matches: list[Match]


class _Drawers(_Page):
    drawers: list[StoredDrawer]


class _Facts(_Page):
    facts: list[StoredFact]


class _Outline(Outline):
    out_of_time: bool


PageT = TypeVar("PageT", bound=_Page)


async def search(session: Session, window: Window, **arguments: Any) -> Ranking:
    arguments |= {"since": window.since, "before": window.before}
    given = {name: value for name, value in arguments.items() if value is not None}
    return await session.call(ReadTool.SEARCH_WHOLE, Ranking, search=given)


async def find(
    session: Session, needle: Needle, scope: Scope, after: Rank | None, wanted: int
) -> AsyncIterator[Match]:
    query = {"query": needle.exact, "near": needle.near, "scope": _as_argument(scope)}
    async for page in _pages(session, ReadTool.FIND, _Matches, query, after, wanted):
        for match in page.matches:
            yield match


async def newest(
    session: Session, scope: Scope, after: Filing | None, wanted: int
) -> AsyncIterator[StoredDrawer]:
    query = {"scope": _as_argument(scope)}
    async for page in _pages(session, ReadTool.NEWEST, _Drawers, query, after, wanted):
        for drawer in page.drawers:
            yield drawer


async def facts(
    session: Session,
    entity: str | None,
    direction: str,
    period: Period,
    after: FactKey | None,
    wanted: int,
) -> AsyncIterator[StoredFact]:
    """In key order, with copies folded. May also give some from just outside the period."""
    query = {"entity": entity, "direction": direction, **asdict(period)}
    async for page in _pages(session, ReadTool.FACTS, _Facts, query, after, wanted):
        for fact in page.facts:
            yield fact


async def outline(
    session: Session, wing: str | None, first_prefixes: Sequence[str], wanted: int
) -> Outline:
    found = await session.call(
        ReadTool.OUTLINE,
        _Outline,
        wing=wing,
        without_room=DIARY_ROOM,
        first_prefixes=first_prefixes,
        limit=wanted,
        seconds=session.budget.seconds_left(share=0.5),  # the drawers are still to be fetched
    )
    if found.out_of_time:
        session.ran_out_of_time()
    return found


async def _pages(
    session: Session,
    tool: ReadTool,
    reply: type[PageT],
    query: Mapping[str, Any],
    after: object,
    wanted: int,
) -> AsyncIterator[PageT]:
    while True:
        paging = {"after": after, "limit": min(wanted + SPARE, MAX_PER_CALL)}
        if session.capabilities.takes(tool, "seconds"):
            paging["seconds"] = session.budget.seconds_left(SEARCHING_SHARE)
        page = await session.call(tool, reply, **query, **paging)
        if page.out_of_time:
            session.ran_out_of_time()
        yield page
        if page.out_of_time or page.resume_after is None:
            return
        after, wanted = page.resume_after, wanted * 2


def _as_argument(scope: Scope) -> dict[str, Any]:
    return {"wings": scope.wings, "room": scope.room, "agent": scope.agent, **asdict(scope.window)}
