"""The core's ranked search, with each hit traced back to its whole drawer."""

from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Any

from app.hub.records import Hit, Match, Rank, Ranking, Scope, file_name
from app.hub.session import USE_EXTENSION, Session
from app.hub.stock.drawers import fetch
from app.hub.stock.listing import PAGE, list_page, with_copies
from app.hub.stock.names import is_filterable, require_filterable
from app.hub.tools import ReadTool
from app.matching.needle import Needle
from app.models.dates import Window
from app.models.envelope import NoticeCode

MAX_HITS = 100
UNSHORTENED_QUERY_CHARS = 200


async def rank(session: Session, window: Window, limit: int, **arguments: Any) -> Ranking:
    """The hub's hits, not yet traced."""
    if not window or session.capabilities.takes(ReadTool.SEARCH, "since"):
        return await session.call(
            ReadTool.SEARCH,
            Ranking,
            limit=limit,
            since=window.since,
            before=window.before,
            **arguments,
        )
    # 3.6 takes no dates: apply them here, to as many hits as it gives.
    ranking = await session.call(ReadTool.SEARCH, Ranking, limit=MAX_HITS, **arguments)
    ranking.date_filter_pool_truncated = len(ranking.results) >= MAX_HITS
    ranking.results = [hit for hit in ranking.results if window.holds(hit.created_at)][:limit]
    return ranking


async def trace(session: Session, hits: list[Hit]) -> None:
    """Give each hit its drawer, unless that has gone since."""
    await _identify(session, [hit for hit in hits if hit.drawer_id is None])
    drawers = await fetch(session, (hit.drawer_id for hit in hits if hit.drawer_id))
    for hit in hits:
        if drawer := drawers.get(hit.drawer_id or ""):
            hit.drawer = await with_copies(session, drawer)


async def find(
    session: Session, needle: Needle, scope: Scope, after: Rank | None
) -> AsyncIterator[Match]:
    """The true matches among the hub's best candidates."""
    session.caveats.may_miss(
        NoticeCode.NOT_EXHAUSTIVE,
        f"This hub has no exact search, so only its {MAX_HITS} best candidates were examined. "
        + USE_EXTENSION,
    )
    can_unite = session.capabilities.takes(ReadTool.SEARCH, "candidate_strategy")
    hits: list[Hit] = []
    for wing in scope.wings or (None,):
        require_filterable(wing, scope.room)
        ranking = await rank(
            session,
            scope.window,
            MAX_HITS,
            query=needle.exact[:UNSHORTENED_QUERY_CHARS],
            wing=wing,
            room=scope.room,
            max_distance=0,
            candidate_strategy="union" if can_unite else None,
        )
        hits += ranking.results
    if not session.capabilities.has(ReadTool.GET_DRAWERS):
        # At a call or two for each, tracing them all would outlast the deadline.
        hits = [hit for hit in hits if _may_hold(hit, needle)]
    await trace(session, hits)
    drawers = {hit.drawer.drawer_id: hit.drawer for hit in hits if hit.drawer}
    matches = [
        Match((score, " ".join(drawer.filing)), drawer)
        for drawer in drawers.values()
        if (score := needle.score(drawer.content)) is not None
    ]
    for match in sorted(matches, key=lambda match: match.rank, reverse=True):
        if after is None or match.rank < after:
            yield match


def _may_hold(hit: Hit, needle: Needle) -> bool:
    """Whether the hit's text matches, or ends in the first half of a match or begins with the
    second, as a chunk of a longer drawer would."""
    text, wanted = hit.text, needle.exact
    cuts = range(len(wanted) // 2, min(len(wanted), UNSHORTENED_QUERY_CHARS))
    return needle.score(text) is not None or any(
        text.endswith(wanted[:cut]) or text.startswith(wanted[-cut:]) for cut in cuts if cut
    )


async def _identify(session: Session, hits: list[Hit]) -> None:
    """3.6 gives hits no id. Find each among the drawers filed at the same microsecond."""
    known: dict[tuple[str, str, str], str | None] = {}
    for hit in hits:
        key = (hit.source_path, hit.created_at, hit.text)
        if key not in known:
            known[key] = await session.if_time_allows(_id_of(session, hit))
        hit.drawer_id = known[key]


async def _id_of(session: Session, hit: Hit) -> str | None:
    candidates = await _filed_with(session, hit)
    if len(candidates) == 1:
        return candidates[0][0]
    # The drawers of one conversation share a timestamp, so the text has to decide.
    likely = (drawer_id for drawer_id, start in candidates if start in hit.text)
    for drawer in (await fetch(session, likely)).values():
        if drawer.content in hit.text or hit.text in drawer.content:
            return drawer.drawer_id
    session.caveats.may_miss(
        NoticeCode.UNSUPPORTED_BY_HUB,
        "This hub gives hits no id, and one could not be traced to its drawer. Upgrade the hub.",
    )
    return None


async def _filed_with(session: Session, hit: Hit) -> list[tuple[str, str]]:
    """Id and first words of the drawers that share the hit's place, file and filing time."""
    try:
        filed_at = datetime.fromisoformat(hit.created_at).replace(tzinfo=None)
    except ValueError:
        return []
    instant = Window(filed_at.isoformat(), (filed_at + timedelta(microseconds=1)).isoformat())
    wing, room = (name if is_filterable(name) else None for name in (hit.wing, hit.room))
    page = await list_page(session, wing, room, instant)
    entries = page.drawers
    for offset in range(PAGE, page.total, PAGE):
        entries += (await list_page(session, wing, room, instant, offset)).drawers
    starts = {
        entry.drawer_id: entry.content_preview.removesuffix("...")
        for entry in entries
        if (entry.wing, entry.room) == (hit.wing, hit.room)
        and file_name(entry.label("source_file")) == file_name(hit.source_path)
    }
    return list(starts.items())
