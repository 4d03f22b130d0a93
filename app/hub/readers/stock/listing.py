"""Drawers by time, from a hub that only lists them by id."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from typing import NamedTuple

from pydantic import BaseModel

from app.contract.clocks import Window
from app.contract.ranks import comes_after, in_order
from app.contract.records import (
    DrawerSummary,
    Found,
    Rank,
    StoredDrawer,
    replay_key,
    sha256_of,
)
from app.contract.scope import Scope
from app.hub.readers.interface import Read, ReaderFor
from app.hub.readers.notices import note_unknown
from app.hub.readers.stock import filters
from app.hub.readers.stock.drawers import BATCH
from app.hub.session import USE_EXTENSION, Session
from app.hub.tools import CoreTool
from app.models.envelope import NoticeCode

PAGE = 100
MAX_EXAMINED = 1_000
PREVIEW_CHARS = 200
ANY_TIME = Window()


class Listed(DrawerSummary):
    content_preview: str = ""

    @property
    def preview_is_whole(self) -> bool:
        return len(self.content_preview) <= PREVIEW_CHARS and not (
            self.label("parent_drawer_id") or self.label("parent_entry_id")
        )


class Page(BaseModel):
    drawers: list[Listed]
    total: int


class Walk(NamedTuple):
    drawers: list[Listed]
    is_whole: bool


class Lister:
    """One request's listings. They are slow on a stock hub, so none is made twice."""

    def __init__(self, session: Session, reader_for: ReaderFor) -> None:
        self._session = session
        self._reader_for = reader_for
        self._walks: dict[tuple[str | None, str | None, Window], Walk] = {}
        self._hashes: dict[str, str] = {}
        # Diary entries that could be copies of each other, by what a listing shows of them.
        self._lookalikes: defaultdict[object, dict[str, Listed]] = defaultdict(dict)

    async def page(
        self, wing: str | None, room: str | None, window: Window, offset: int = 0
    ) -> Page:
        page = await self._session.call_core(
            CoreTool.LIST_DRAWERS,
            Page,
            wing=filters.for_core(wing),
            room=filters.for_core(room),
            since=window.since,
            before=window.before,
            limit=PAGE,
            offset=offset,
        )
        for entry in page.drawers:
            # 3.6 lists the chunks of a long diary entry one by one.
            entry.drawer_id = entry.parent_id or entry.drawer_id
        return page

    async def walk(
        self, wing: str | None, room: str | None, window: Window, shared_by: int = 1
    ) -> Walk:
        """As many pages as are within reach."""
        key = (wing, room, window)
        if key not in self._walks:
            first = await self.page(wing, room, window)
            listed = first.drawers
            reach = max(MAX_EXAMINED // shared_by // PAGE, 1) * PAGE
            for offset in range(PAGE, min(first.total, reach), PAGE):
                page = await self._session.if_time_allows(self.page(wing, room, window, offset))
                if page is None:
                    break
                listed += page.drawers
            self._walks[key] = Walk(once_each(listed), len(listed) >= first.total)
            for entry in self._walks[key].drawers:
                if likeness := _likeness(entry, entry.content_preview):
                    self._lookalikes[likeness][entry.drawer_id] = entry
        return self._walks[key]

    async def in_scope(self, scope: Scope) -> Walk:
        session, window = self._session, filters.window_for_core(scope)
        if not filters.can_tell_files(session, scope):
            return Walk([], is_whole=True)
        wings = await filters.wings_to_ask(session, scope)
        listed: list[Listed] = []
        is_whole = True
        for wing in wings:
            walk = await self.walk(wing, scope.room, window, len(wings))
            listed += walk.drawers
            is_whole &= walk.is_whole and filters.may_tell_of_cut(scope, wing)
        seen = [entry for entry in once_each(listed) if scope.admits_wing(entry.wing)]
        if is_whole and not window and not scope.room:
            note_unknown(session.caveats, scope, _unknown_filters(scope, seen))
        admitted = (entry for entry in seen if scope.admits(entry, session.zone))
        return Walk([entry for entry in admitted if filters.has_file_name(scope, entry)], is_whole)

    async def newest(self, scope: Scope, after: Rank | None, wanted: int) -> AsyncIterator[Found]:
        session = self._session
        listed, is_whole = await self.in_scope(scope)
        if not is_whole:
            session.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE,
                f"This hub lists drawers by id, and at most {MAX_EXAMINED:,} were examined, so "
                f"others may be missing. Narrow by wing, room or filing dates. {USE_EXTENSION}",
            )
        by_rank = {entry.rank(scope.clock, session.zone): entry for entry in listed}
        size = min(wanted, BATCH) if session.capabilities.has(CoreTool.GET_DRAWERS) else 1
        batch: dict[Rank, int] = {}  # with the number of copies
        for rank in in_order(
            (r for r in by_rank if comes_after(r, after, scope.order)), scope.order
        ):
            copies = await self._replays_of(by_rank[rank], by_rank[rank].content_preview)
            if self._earliest(copies, scope).drawer_id == rank[2]:
                batch[rank] = len(copies)
            if len(batch) == size:
                for found in await self._fetched(batch):
                    yield found
                batch = {}
        for found in await self._fetched(batch):
            yield found

    async def original_of(
        self, drawer: StoredDrawer, scope: Scope
    ) -> tuple[StoredDrawer, set[str]]:
        """The earliest copy in scope of a drawer that is in scope, and the ids of all copies."""
        copies = await self._replays_of(drawer, drawer.content)
        earliest = self._earliest(copies, scope)
        if earliest.drawer_id != drawer.drawer_id:  # copies differ in nothing else
            update = {"drawer_id": earliest.drawer_id, "metadata": earliest.metadata}
            drawer = drawer.model_copy(update=update)
        return drawer, {copy.drawer_id for copy in copies}

    async def _replays_of(self, drawer: DrawerSummary, text_or_preview: str) -> list[DrawerSummary]:
        """A diary entry's copies, itself included. Any other drawer is alone."""
        likeness = _likeness(drawer, text_or_preview)
        if not likeness or not filters.for_core(drawer.wing):
            return [drawer]
        if (None, drawer.room, ANY_TIME) not in self._walks:
            await self.walk(drawer.wing, drawer.room, ANY_TIME)
        alike = self._lookalikes[likeness]
        if not alike.keys() - {drawer.drawer_id}:
            return [drawer]
        alike.setdefault(
            drawer.drawer_id, Listed(**{**dict(drawer), "content_preview": text_or_preview})
        )
        hashes = await self.hashes(alike.values())
        own = hashes.get(drawer.drawer_id)
        return [entry for entry in alike.values() if hashes.get(entry.drawer_id) == own]

    def _earliest(self, copies: list[DrawerSummary], scope: Scope) -> DrawerSummary:
        zone = self._session.zone
        # Sorted as text first, which is cheap: a sentence may have been logged hundreds of times.
        by_filing = sorted(copies, key=lambda copy: (copy.label("filed_at") or "", copy.drawer_id))
        return next((copy for copy in by_filing if scope.admits(copy, zone)), copies[0])

    async def hashes(self, entries: Iterable[Listed]) -> dict[str, str]:
        """The SHA-256 of at least these drawers' texts, by id. Long ones have to be fetched."""
        unknown = [entry for entry in entries if entry.drawer_id not in self._hashes]
        texts = {e.drawer_id: e.content_preview for e in unknown if e.preview_is_whole}
        long = await self._reader_for(Read.FETCH).fetch(
            [e.drawer_id for e in unknown if not e.preview_is_whole]
        )
        texts |= {drawer_id: drawer.content for drawer_id, drawer in long.items()}
        self._hashes |= {drawer_id: sha256_of(text) for drawer_id, text in texts.items()}
        return self._hashes

    async def _fetched(self, batch: dict[Rank, int]) -> list[Found]:
        drawers = await self._reader_for(Read.FETCH).fetch([rank[2] for rank in batch])
        return [
            Found(rank, drawers[rank[2]].model_copy(update={"copies": copies}))
            for rank, copies in batch.items()
            if rank[2] in drawers
        ]


def once_each(entries: list[Listed]) -> list[Listed]:
    # Reversed, so that of an entry's chunks the first is the one kept.
    return list({entry.drawer_id: entry for entry in reversed(entries)}.values())


def _likeness(drawer: DrawerSummary, text: str) -> object:
    key = replay_key(drawer.wing, drawer.room, drawer.metadata)
    return key and (key, text[:PREVIEW_CHARS])


def _unknown_filters(scope: Scope, drawers: list[Listed]) -> list[str]:
    def passes(only: Scope) -> bool:
        return any(only.admits(one, None) and filters.has_file_name(only, one) for one in drawers)

    # A listing cannot tell a withheld drawer, whose file's name a pattern could then spell out.
    named = [(by, wanted) for by, wanted in scope.filters if "*" not in wanted]
    return [by.name for by, wanted in named if not passes(Scope().narrowed(by, wanted))]
