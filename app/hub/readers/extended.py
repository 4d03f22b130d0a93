"""Reads through our extension's tools, which answer completely."""

from collections.abc import AsyncIterator, Sequence

from app.contract import drawer_tools, search_tools, tools
from app.contract.record_tools import Topic
from app.contract.records import Found, Outline, Rank, StoredDrawer, StoredTunnel, Taxonomy
from app.contract.scope import Scope
from app.contract.wings import Access
from app.hub.lanes import Work
from app.hub.readers.index_search import DRAWERS_PER_CALL, IndexSearch
from app.hub.readers.interface import (
    Best,
    MayServe,
    Read,
    SearchQuery,
    Sieve,
    Watermark,
)
from app.hub.readers.notices import note_examined
from app.hub.readers.stock.reader import StockReader
from app.hub.session import Session
from app.matching.needle import Needle

# Asked for beyond what is wanted, so that a withheld drawer rarely costs a second call.
SPARE = 2
ITEMS_PER_CALL = 250
MANY_DRAWERS = 8
MANY_LISTED = 50


class ExtendedReader:
    def __init__(self, session: Session, stock: StockReader) -> None:
        self._session = session
        self._call = session.call_extension
        self._stock = stock
        self.access = Access()

    def limits(self, read: Read) -> list[str]:
        extension = self._session.capabilities.extension
        has_index = extension is not None and extension.index == "ready"
        if read is Read.RECORD and not has_index:
            return ["`query` and pick=varied need the search index."]
        return self._stock.limits(read) if read is Read.SEARCH and not has_index else []

    def cursor_kind(self, read: Read) -> str:
        return "complete" if read in (Read.FIND, Read.SIBLINGS) else ""

    async def taxonomy(self) -> Taxonomy:
        asked = drawer_tools.Counting(access=self.access)
        return (await self._call(drawer_tools.COUNTS, Work.LOOKUP, lambda: asked)).taxonomy

    async def fetch(self, ids: Sequence[str]) -> dict[str, StoredDrawer]:
        found: dict[str, StoredDrawer] = {}
        left = list(ids)

        def next_ids() -> drawer_tools.Fetch:
            return drawer_tools.Fetch(ids=left[:DRAWERS_PER_CALL], access=self.access)

        while left:
            work = Work.BULK if len(left) >= MANY_DRAWERS else Work.LOOKUP
            reply = await self._call(drawer_tools.FETCH, work, next_ids)
            found |= reply.drawers
            del left[: reply.answered]
        return found

    async def search(self, query: SearchQuery, scope: Scope, may_serve: MayServe) -> Best:
        return await IndexSearch(self._session, self._stock).search(query, scope, may_serve)

    async def find(
        self, needle: Needle, scope: Scope, after: Rank | None, wanted: int, watermark: Watermark
    ) -> AsyncIterator[Found]:
        changed_after = watermark.ticks

        def next_page() -> drawer_tools.Find:
            return drawer_tools.Find(
                query=needle.exact,
                near=needle.near,
                scope=scope,
                after=after,
                limit=min(wanted + SPARE, DRAWERS_PER_CALL),
                seconds=self._session.seconds_to_search(),
                changed_after=changed_after,
            )

        while True:
            page = await self._call(
                drawer_tools.FIND, Work.NEAR if needle.near else Work.SCAN, next_page
            )
            note_examined(self._session, scope, page)
            if watermark.ticks is None:
                watermark.ticks = page.last_change
            for found in (*page.missed, *page.found):
                yield found
            if page.out_of_time or page.resume_after is None:
                return
            after, wanted, changed_after = page.resume_after, wanted * 2, None

    async def newest(
        self, scope: Scope, after: Rank | None, wanted: int, sieve: Sieve
    ) -> AsyncIterator[Found]:
        phrases, skip = sieve.phrases, sieve.skip

        def next_page() -> drawer_tools.Newest:
            return drawer_tools.Newest(
                scope=scope,
                topic=Topic(phrases),
                seconds=self._session.seconds_to_search(),
                after=after,
                skip=skip,
                limit=min(wanted + SPARE, DRAWERS_PER_CALL),
            )

        while True:
            work = Work.SCAN if phrases else Work.BULK if wanted > MANY_LISTED else Work.LOOKUP
            page = await self._call(drawer_tools.NEWEST, work, next_page)
            note_examined(self._session, scope, page)
            for found in page.found:
                yield found
            if page.resume_after is None:
                return
            after, wanted, skip = page.resume_after, wanted * 2, 0

    async def outline(self, scope: Scope, wanted: int) -> Outline:
        asked = search_tools.Survey(
            scope=scope, limit=min(wanted, search_tools.MAX_CANDIDATES_PER_TIER)
        )
        return await self._call(search_tools.SURVEY, Work.BULK, lambda: asked)

    async def siblings(self, drawer: StoredDrawer) -> list[str]:
        asked = drawer_tools.Siblings(drawer_id=drawer.drawer_id)
        return (await self._call(drawer_tools.SIBLINGS, Work.LOOKUP, lambda: asked)).ids

    async def holders(self, items: Sequence[tuple[str, Scope]]) -> list[list[str] | None]:
        found: list[list[str] | None] = []

        def next_items() -> drawer_tools.Lookup:
            return drawer_tools.Lookup(items=list(items[len(found) : len(found) + ITEMS_PER_CALL]))

        while len(found) < len(items):
            found += (await self._call(drawer_tools.HOLDERS, Work.SCAN, next_items)).ids
        return found

    async def tunnels(self) -> list[StoredTunnel]:
        return (await self._call(drawer_tools.TUNNELS, Work.LOOKUP, tools.Arguments)).tunnels
