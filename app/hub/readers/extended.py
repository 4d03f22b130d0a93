"""Reads through our extension's tools, which answer completely."""

from collections.abc import AsyncIterator, Sequence

from app.contract import tools
from app.contract.facts import FactKey, FactQuery, StoredFact
from app.contract.records import Found, Hit, Outline, Rank, StoredDrawer, StoredTunnel, Taxonomy
from app.contract.scope import Scope
from app.contract.tools import EntityLookup, NoIndex, short_hash
from app.contract.wings import Access
from app.hub.failures import SEE_LOG
from app.hub.lanes import Work
from app.hub.readers.interface import (
    DEFAULT_MAX_DISTANCE,
    Best,
    MayServe,
    Read,
    SearchQuery,
    Watermark,
)
from app.hub.readers.notices import note_unknown
from app.hub.readers.stock.reader import StockReader
from app.hub.session import SEARCHING_SHARE, Session
from app.matching.needle import Needle
from app.models.envelope import NoticeCode

# Asked for beyond what is wanted, so that a withheld drawer rarely costs a second call.
SPARE = 2
DRAWERS_PER_CALL = 200
ITEMS_PER_CALL = 250
MANY_DRAWERS = 8

_WHY_THE_CORE_RANKS = {
    NoIndex.BUILDING: "The search index is still being built.",
    NoIndex.MEMORY_LIMIT: "The search index does not fit in the hub's --index-memory-mb.",
    NoIndex.FAILED: f"The search index has failed, and will be built again. {SEE_LOG}",
}


class ExtendedReader:
    def __init__(self, session: Session, stock: StockReader) -> None:
        self._session = session
        self._call = session.call_extension
        self._stock = stock

    def limits(self, read: Read) -> list[str]:
        extension = self._session.capabilities.extension
        has_index = extension is not None and extension.index == "ready"
        return self._stock.limits(read) if read is Read.SEARCH and not has_index else []

    def cursor_kind(self, read: Read) -> str:
        return "complete" if read in (Read.FIND, Read.SIBLINGS) else ""

    async def taxonomy(self) -> Taxonomy:
        return (await self._call(tools.COUNTS, Work.LOOKUP, tools.Arguments)).taxonomy

    async def fetch(self, ids: Sequence[str]) -> dict[str, StoredDrawer]:
        found: dict[str, StoredDrawer] = {}
        left = list(ids)

        def next_ids() -> tools.Fetch:
            return tools.Fetch(ids=left[:DRAWERS_PER_CALL])

        while left:
            work = Work.BULK if len(left) >= MANY_DRAWERS else Work.LOOKUP
            reply = await self._call(tools.FETCH, work, next_ids)
            found |= reply.drawers
            del left[: reply.answered]
        return found

    async def search(self, query: SearchQuery, scope: Scope, may_serve: MayServe) -> Best:
        if query.by_core:
            return await self._stock.search(query, scope, may_serve)
        hits: list[Hit] = []
        seen = list(query.without)

        def next_hits() -> tools.Search:
            refused = len(seen) - len(query.without) - len(hits)
            return tools.Search(
                query=query.text,
                scope=scope,
                max_distance=DEFAULT_MAX_DISTANCE
                if query.max_distance is None
                else query.max_distance,
                prefer_recent=query.prefer_recent,
                without=seen,
                limit=min(query.limit - len(hits) + 1 + refused, DRAWERS_PER_CALL),
                seconds=self._seconds_to_search(),
            )

        while True:
            ranking = await self._call(tools.SEARCH, Work.SEARCH, next_hits)
            if ranking.no_index:
                why = _WHY_THE_CORE_RANKS[ranking.no_index]
                return await self._stock.search(query, scope, may_serve, why=why)
            self._note_reductions(ranking, scope)
            seen += [short_hash(hit.drawer.content) for hit in ranking.hits]
            hits += [hit for hit in ranking.hits if may_serve(hit.drawer)]
            if len(hits) > query.limit or not ranking.more:
                return Best(hits[: query.limit], more=len(hits) > query.limit)
            if self._session.budget.seconds_left(SEARCHING_SHARE) < 0:
                self._session.ran_out_of_time()
                return Best(hits, more=True)

    async def find(
        self, needle: Needle, scope: Scope, after: Rank | None, wanted: int, watermark: Watermark
    ) -> AsyncIterator[Found]:
        changed_after = watermark.ticks

        def next_page() -> tools.Find:
            return tools.Find(
                query=needle.exact,
                near=needle.near,
                scope=scope,
                after=after,
                limit=min(wanted + SPARE, DRAWERS_PER_CALL),
                seconds=self._seconds_to_search(),
                changed_after=changed_after,
            )

        while True:
            page = await self._call(tools.FIND, Work.NEAR if needle.near else Work.SCAN, next_page)
            note_unknown(self._session.caveats, scope, page.unknown)
            if watermark.ticks is None:
                watermark.ticks = page.last_change
            if page.out_of_time:
                self._session.ran_out_of_time()
            for found in (*page.missed, *page.found):
                yield found
            if page.out_of_time or page.resume_after is None:
                return
            after, wanted, changed_after = page.resume_after, wanted * 2, None

    async def newest(self, scope: Scope, after: Rank | None, wanted: int) -> AsyncIterator[Found]:
        def next_page() -> tools.Newest:
            return tools.Newest(
                scope=scope, after=after, limit=min(wanted + SPARE, DRAWERS_PER_CALL)
            )

        while True:
            page = await self._call(tools.NEWEST, Work.LOOKUP, next_page)
            note_unknown(self._session.caveats, scope, page.unknown)
            for found in page.found:
                yield found
            if page.resume_after is None:
                return
            after, wanted = page.resume_after, wanted * 2

    async def outline(self, scope: Scope, wanted: int) -> Outline:
        asked = tools.Survey(scope=scope, limit=min(wanted, tools.MAX_CANDIDATES_PER_TIER))
        return await self._call(tools.SURVEY, Work.BULK, lambda: asked)

    async def siblings(self, drawer: StoredDrawer) -> list[str]:
        asked = tools.Siblings(drawer_id=drawer.drawer_id)
        return (await self._call(tools.SIBLINGS, Work.LOOKUP, lambda: asked)).ids

    async def holders(self, items: Sequence[tuple[str, Scope]]) -> list[list[str] | None]:
        found: list[list[str] | None] = []

        def next_items() -> tools.Lookup:
            return tools.Lookup(items=list(items[len(found) : len(found) + ITEMS_PER_CALL]))

        while len(found) < len(items):
            found += (await self._call(tools.HOLDERS, Work.SCAN, next_items)).ids
        return found

    async def tunnels(self) -> list[StoredTunnel]:
        return (await self._call(tools.TUNNELS, Work.LOOKUP, tools.Arguments)).tunnels

    async def facts(
        self, query: FactQuery, after: FactKey | None, wanted: int
    ) -> AsyncIterator[StoredFact]:
        def next_page() -> tools.Facts:
            limit = min(wanted + SPARE, tools.MAX_FACTS_PER_CALL)
            return tools.Facts(query=query, after=after, limit=limit)

        while True:
            page = await self._call(tools.FACTS, Work.GRAPH, next_page)
            for fact in page.facts:
                yield fact
            if not page.more:
                return
            after, wanted = page.facts[-1].key, wanted * 4

    async def look_up_entity(self, entity: str, access: Access) -> EntityLookup:
        return await self._call(
            tools.ENTITY, Work.GRAPH, lambda: tools.Entity(name=entity, access=access)
        )

    def _seconds_to_search(self) -> float:
        """A share of what is left now, so that a call that had to queue still gets to answer."""
        return self._session.budget.seconds_left() * SEARCHING_SHARE

    def _note_reductions(self, ranking: tools.Ranking, scope: Scope) -> None:
        caveats = self._session.caveats
        note_unknown(caveats, scope, ranking.unknown)
        if not ranking.query_embedded:
            caveats.degrade(
                NoticeCode.EMBEDDER_UNAVAILABLE,
                f"The hub's embedder is down or too slow, so these are matches by words. {SEE_LOG}",
            )
        elif ranking.without_vector:
            caveats.may_miss(
                NoticeCode.HUB_BUSY,
                "A write is running, and the drawers that it has just stored were matched by their "
                "words alone.",
            )
