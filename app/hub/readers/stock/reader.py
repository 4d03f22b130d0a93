"""Reads with the core's own tools, as far as they reach."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from pydantic import BaseModel

from app.contract.records import (
    DIARY_ROOM,
    Found,
    Outline,
    Rank,
    StoredDrawer,
    StoredTunnel,
    Taxonomy,
)
from app.contract.scope import Scope
from app.contract.wings import Access
from app.hub.failures import SEE_LOG
from app.hub.readers.interface import Best, MayServe, Read, ReaderFor, SearchQuery, Sieve, Watermark
from app.hub.readers.stock import drawers, facts, files, filters, outline, verbatim
from app.hub.readers.stock.drawers import BATCH
from app.hub.readers.stock.hits import MAX_HITS, Tracer
from app.hub.readers.stock.listing import MAX_EXAMINED, Lister
from app.hub.readers.stock.search import CoreSearch
from app.hub.session import USE_EXTENSION, Session
from app.hub.tools import CoreTool
from app.matching.needle import Needle
from app.matching.phrases import Phrases
from app.models.envelope import NoticeCode

SHA256_DIGITS = 64

_LISTING_LIMIT = f"A listing examines at most {MAX_EXAMINED:,} drawers."
_LIMITS = {
    Read.SEARCH: f"The core ranks, and most filters apply only to its best {MAX_HITS} hits.",
    Read.FIND: f"Only the best {MAX_HITS} candidates are examined.",
    Read.LISTING: _LISTING_LIMIT,
    Read.SIBLINGS: _LISTING_LIMIT,
    Read.HOLDERS: _LISTING_LIMIT,
    Read.RECORD: f"{_LISTING_LIMIT} `query`, pick=varied and vectors need the extension.",
    Read.OUTLINE: f"At most {outline.PAGES} pages of a wing are examined.",
    Read.FACTS: "Facts have no source file or evidence, and drawers no cited_by.",
}


class _Tunnels(BaseModel):
    items: list[StoredTunnel]


class StockReader:
    def __init__(self, session: Session, reader_for: ReaderFor) -> None:
        self._session = session
        self._reader_for = reader_for
        self.access = Access()
        self._lister = Lister(session, reader_for)
        self._tracer = Tracer(session, self._lister, reader_for)

    def limits(self, read: Read) -> list[str]:
        can_page = self._session.capabilities.takes(CoreTool.KG_TIMELINE, "offset")
        if read is Read.TIMELINE and not can_page:
            return [f"Without an entity, only the oldest {facts.PAGE} facts are examined."]
        return [_LIMITS[read]] if read in _LIMITS else []

    def cursor_kind(self, read: Read) -> str:
        return "partial" if read in (Read.FIND, Read.SIBLINGS) else ""

    async def taxonomy(self) -> Taxonomy:
        counts = await filters.read_taxonomy(self._session)
        return {wing: rooms for wing, rooms in counts.items() if self.access.sees(wing)}

    async def fetch(self, ids: Sequence[str]) -> dict[str, StoredDrawer]:
        return await drawers.fetch(self._session, ids)

    async def search(
        self, query: SearchQuery, scope: Scope, may_serve: MayServe, why: str | None = None
    ) -> Best:
        session = self._session
        if not query.by_core:
            has_extension = session.capabilities.extension is not None
            why = why or (
                f"This core lacks what the search index needs. {SEE_LOG}"
                if has_extension
                else "A hub that `mempalace-gateway hub` starts has an index that finds more."
            )
            session.caveats.note(NoticeCode.HUB_RANKING, f"The core ranked these. {why}")
        if query.unite and not session.capabilities.takes(CoreTool.SEARCH, "candidate_strategy"):
            session.caveats.note(
                NoticeCode.UNSUPPORTED_BY_HUB, "This hub has no candidate_strategy."
            )
        search = CoreSearch(
            session, self._lister, self._tracer, self._reader_for, query, scope, may_serve
        )
        return await search.best()

    def find(
        self, needle: Needle, scope: Scope, after: Rank | None, wanted: int, watermark: Watermark
    ) -> AsyncIterator[Found]:
        return verbatim.find(self._session, self._lister, self._tracer, needle, scope, after)

    async def newest(
        self, scope: Scope, after: Rank | None, wanted: int, sieve: Sieve
    ) -> AsyncIterator[Found]:
        phrases, skip = Phrases(sieve.phrases), sieve.skip
        batch = BATCH if sieve.phrases else wanted + skip
        async for found in self._lister.newest(scope, after, batch):
            passes = phrases.are_in(found.drawer.content) and sieve.may_serve(found.drawer)
            if passes and (skip := skip - 1) < 0:
                yield found

    async def outline(self, scope: Scope, wanted: int) -> Outline:
        return await outline.outline(self._session, self._lister, scope)

    async def siblings(self, drawer: StoredDrawer) -> list[str]:
        ids, is_whole = await files.siblings(self._session, self._lister, drawer)
        if not is_whole:
            files.note_cut(self._session)
        return ids

    async def holders(self, items: Sequence[tuple[str, Scope]]) -> list[list[str] | None]:
        known: dict[Scope, tuple[dict[str, list[str]], bool]] = {}
        found: list[list[str] | None] = []
        for sha256, scope in items:
            # Most items are diary entries, and one room is within reach where a wing may not be.
            for place in (replace(scope, room=DIARY_ROOM), scope):
                if place not in known:
                    known[place] = await self._session.if_time_allows(self._by_hash(place)) or (
                        {},
                        False,
                    )
                by_hash, is_whole = known[place]
                if ids := _starting_with(sha256, by_hash):
                    break
            found.append(ids or ([] if is_whole else None))
        if None in found:
            self._session.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE,
                f"{_LISTING_LIMIT} So a text may be there unseen. {USE_EXTENSION}",
            )
        return found

    async def tunnels(self) -> list[StoredTunnel]:
        return (await self._session.call_core(CoreTool.LIST_TUNNELS, _Tunnels)).items

    async def _by_hash(self, scope: Scope) -> tuple[dict[str, list[str]], bool]:
        listed, is_whole = await self._lister.in_scope(scope)
        hashes = await self._lister.hashes(listed)
        by_hash: dict[str, list[str]] = {}
        for entry in sorted(listed, key=lambda entry: entry.rank("filed", self._session.zone)):
            by_hash.setdefault(hashes.get(entry.drawer_id, ""), []).append(entry.drawer_id)
        return by_hash, is_whole


def _starting_with(digits: str, by_hash: dict[str, list[str]]) -> list[str]:
    if len(digits) == SHA256_DIGITS:
        return by_hash.get(digits, [])
    return [one for sha256, ids in by_hash.items() if sha256.startswith(digits) for one in ids]
