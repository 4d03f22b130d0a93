"""The core's search hits, and the way from each back to its whole drawer."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel

from app.contract.clocks import Window, stored_time, ticks
from app.contract.records import NO_NAME, StoredDrawer, file_name
from app.contract.scope import Scope
from app.hub.readers.interface import Read, ReaderFor
from app.hub.readers.stock import filters
from app.hub.readers.stock.listing import PAGE, Lister
from app.hub.session import Session
from app.hub.tools import CoreTool
from app.models.envelope import NoticeCode

MAX_HITS = 100


class Copy(BaseModel):
    drawer_id: str | None = None
    wing: str = ""
    room: str = ""


class CoreHit(Copy):
    """Its `text` may be stitched from several drawers, so it is never served."""

    text: str = ""
    source_path: str = ""
    created_at: str = ""
    similarity: float | None = None
    distance: float | None = None
    effective_distance: float | None = None
    drawer_index: int | None = None  # if stitched: around which of its file's drawers, from 0
    also_in: list[Copy] = []  # drawers with equal text, which the core has folded into this hit
    drawer: StoredDrawer | None = None  # filled in by `Tracer.trace`

    @property
    def is_l2(self) -> bool:
        """Older palaces measure squared L2 distance, which for unit vectors is twice the cosine
        distance. The core does not say which, but its formula for similarity shows it."""
        return any(
            distance and abs((self.similarity or 0) - 1 / (1 + distance)) < 0.0011
            and abs((self.similarity or 0) - max(1 - distance, 0)) > 0.0011
            for distance in (self.distance, self.effective_distance)
        )  # fmt: skip


class CoreRanking(BaseModel):
    results: list[CoreHit]
    query_sanitized: bool = False
    sanitizer: dict[str, Any] = {}
    vector_disabled: bool = False
    date_filter_pool_truncated: bool = False
    distinct_results_truncated: bool = False
    has_more: bool = False  # filled in by `Tracer.rank`


class Tracer:
    """Asks the core to search, and finds the stored drawer behind each hit."""

    def __init__(self, session: Session, lister: Lister, reader_for: ReaderFor) -> None:
        self._session = session
        self._lister = lister
        self._reader_for = reader_for
        self._ids: dict[tuple[str, str, str], str | None] = {}

    async def rank(
        self,
        scope: Scope,
        wing: str | None,
        limit: int,
        asked_apart: Collection[str | None] = (),
        **arguments: Any,
    ) -> CoreRanking:
        """The core's hits, less those that are out of scope by what a hit itself shows.

        A limited caller's call with no wing also meets hidden drawers, which must not use up its
        limit or count as more to come. It leaves out the wings that have a call of their own.
        """
        session, window = self._session, filters.window_for_core(scope)
        takes_dates = session.capabilities.takes(CoreTool.SEARCH, "since")  # 3.6 does not
        meets_hidden = not filters.may_tell_of_cut(scope, wing)
        asked = MAX_HITS if meets_hidden or (window and not takes_dates) else limit
        ranking = await session.call_core(
            CoreTool.SEARCH,
            CoreRanking,
            limit=asked,
            wing=wing,
            room=filters.for_core(scope.room),
            since=window.since if takes_dates else None,
            before=window.before if takes_dates else None,
            **arguments,
        )
        hits = [
            hit
            for hit in ranking.results
            if (scope.admits_wing(hit.wing) or (hit.wing == NO_NAME and scope.admits_wing("")))
            and not (meets_hidden and hit.wing in asked_apart)
            and scope.admits_room(hit.room)
            and scope.admits_path(hit.source_path)
            and ticks(stored_time({"filed_at": hit.created_at}, "filed", session.zone))
            in window.bounds
        ]
        is_cut = (
            len(ranking.results) >= asked
            or ranking.date_filter_pool_truncated
            or ranking.distinct_results_truncated
        )
        ranking.has_more = len(hits) > limit or (is_cut and not meets_hidden)
        ranking.results = hits[:limit]
        return ranking

    async def trace(self, hits: list[CoreHit]) -> None:
        """Gives each hit its drawer, unless that has gone since."""
        for hit in (hit for hit in hits if hit.drawer_id is None):
            key = (hit.source_path, hit.created_at, hit.text)
            if key not in self._ids:
                self._ids[key] = await self._session.if_time_allows(self._id_of(hit))
            hit.drawer_id = self._ids[key]
        ids = dict.fromkeys(hit.drawer_id for hit in hits if hit.drawer_id)
        drawers = await self._reader_for(Read.FETCH).fetch(list(ids))
        for hit in hits:
            hit.drawer = drawers.get(hit.drawer_id or "")

    async def _id_of(self, hit: CoreHit) -> str | None:
        """3.6 gives hits no id. Each is found among the drawers filed at the same microsecond."""
        candidates = await self._filed_with(hit)
        if len(candidates) == 1:
            return candidates[0][0]
        # The drawers of one conversation share a timestamp, so the text has to decide.
        likely = [drawer_id for drawer_id, start in candidates if start in hit.text]
        for drawer in (await self._reader_for(Read.FETCH).fetch(likely)).values():
            if drawer.content in hit.text or hit.text in drawer.content:
                return drawer.drawer_id
        self._session.caveats.may_miss(
            NoticeCode.UNSUPPORTED_BY_HUB,
            "This hub gives hits no id, and one could not be traced to a drawer. Upgrade the hub.",
        )
        return None

    async def _filed_with(self, hit: CoreHit) -> list[tuple[str, str]]:
        """Id and first words of the drawers that share the hit's place, file and filing time."""
        try:
            filed_at = datetime.fromisoformat(hit.created_at).replace(tzinfo=None)
        except ValueError:
            return []
        instant = Window(filed_at.isoformat(), (filed_at + timedelta(microseconds=1)).isoformat())
        page = await self._lister.page(hit.wing, hit.room, instant)
        entries = page.drawers
        for offset in range(PAGE, page.total, PAGE):
            entries += (await self._lister.page(hit.wing, hit.room, instant, offset)).drawers
        starts = {
            entry.drawer_id: entry.content_preview.removesuffix("...")
            for entry in entries
            if (entry.wing or NO_NAME, entry.room or NO_NAME) == (hit.wing, hit.room)
            and file_name(entry.label("source_file")) == file_name(hit.source_path)
        }
        return list(starts.items())
