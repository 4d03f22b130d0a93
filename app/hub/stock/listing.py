"""Drawers by filing time, from a hub that only lists them by id."""

from collections.abc import AsyncIterator, Sequence

from pydantic import BaseModel

from app.hub.records import DIARY_ROOM, Entry, Filing, Outline, Scope, StoredDrawer
from app.hub.session import USE_EXTENSION, Session
from app.hub.stock.drawers import BATCH, fetch
from app.hub.stock.names import is_filterable, require_filterable
from app.hub.tools import ReadTool
from app.models.dates import Window
from app.models.envelope import NoticeCode

PAGE = 100
MAX_EXAMINED = 1_000
OUTLINE_PAGES = 3
ANY_TIME = Window()


class Listing(BaseModel):
    drawers: list[Entry]
    total: int


async def list_page(
    session: Session, wing: str | None, room: str | None, window: Window, offset: int = 0
) -> Listing:
    require_filterable(wing, room)
    listing = await session.call(
        ReadTool.LIST_DRAWERS,
        Listing,
        wing=wing,
        room=room,
        since=window.since,
        before=window.before,
        limit=PAGE,
        offset=offset,
    )
    for entry in listing.drawers:
        # 3.6 lists the chunks of a long diary entry one by one.
        entry.drawer_id = entry.parent_id or entry.drawer_id
    return listing


async def newest(
    session: Session, scope: Scope, after: Filing | None, wanted: int
) -> AsyncIterator[StoredDrawer]:
    entries: list[Entry] = []
    wings = scope.wings or (None,)
    for wing in wings:
        listed, whole = await _walk(session, wing, scope.room, scope.window, len(wings))
        entries += listed
        if not whole:
            session.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE,
                f"This hub lists drawers by id, and at most {MAX_EXAMINED:,} were examined, so "
                f"newer ones may be missing. Narrow by wing, room or dates. {USE_EXTENSION}",
            )
    filings = (e.filing for e in entries if scope.agent in (None, e.label("agent")))
    ids = [filing[1] for filing in sorted(filings, reverse=True) if not after or filing < after]
    size = min(wanted, BATCH) if session.capabilities.has(ReadTool.GET_DRAWERS) else 1
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        found = await fetch(session, batch)
        for drawer in (found[drawer_id] for drawer_id in batch if drawer_id in found):
            yield await with_copies(session, drawer)


async def with_copies(session: Session, drawer: StoredDrawer) -> StoredDrawer:
    """A diary entry with its replayed copies filled in. Any other drawer as it is."""
    if not (drawer.is_diary_entry and is_filterable(drawer.wing) and is_filterable(drawer.room)):
        return drawer
    entries, _ = session.listings.get((None, drawer.room, ANY_TIME)) or await _walk(
        session, drawer.wing, drawer.room, ANY_TIME
    )
    lookalikes = (
        entry.drawer_id
        for entry in entries
        if entry.drawer_id != drawer.drawer_id
        and entry.wing == drawer.wing
        and all(entry.label(key) == drawer.label(key) for key in ("agent", "topic"))
        and drawer.content.startswith(entry.content_preview.removesuffix("..."))
    )
    others = (await fetch(session, lookalikes)).values()
    drawer.copies = [copy.filing for copy in (drawer, *others) if copy.content == drawer.content]
    return drawer


async def outline(session: Session, wing: str | None, first_rooms: Sequence[str]) -> Outline:
    """A wing's drawers but for diaries, as far as three pages reach."""
    first = await list_page(session, wing, None, ANY_TIME)
    whole = first.total <= OUTLINE_PAGES * PAGE
    further: list[tuple[str | None, int]]
    if whole:
        further = [(None, offset) for offset in range(PAGE, first.total, PAGE)]
    else:
        # Diaries sort first by id, so the far end of the list is the better use of a page.
        further = [(room, 0) for room in first_rooms if is_filterable(room)]
        further += [(None, first.total - PAGE * back) for back in (1, 2)]
        session.caveats.may_miss(
            NoticeCode.NOT_EXHAUSTIVE,
            f"Only {OUTLINE_PAGES} pages of this hub's listing were read, which was not all. "
            + USE_EXTENSION,
        )
    listed = list(first.drawers)
    for room, offset in further[: OUTLINE_PAGES - 1]:
        page = await session.if_time_allows(list_page(session, wing, room, ANY_TIME, offset))
        listed += page.drawers if page else []
    drawers = [entry for entry in _once_each(listed) if not entry.is_bookkeeping]
    entries = [entry for entry in drawers if entry.room != DIARY_ROOM]
    return Outline(entries=entries, total=len(entries), diary_entries=len(drawers) - len(entries))


async def _walk(
    session: Session, wing: str | None, room: str | None, window: Window, shared_by: int = 1
) -> tuple[list[Entry], bool]:
    """The entries within reach, and whether that was all of them."""
    key = (wing, room, window)
    if key not in session.listings:
        first = await list_page(session, wing, room, window)
        listed = first.drawers
        for offset in range(PAGE, min(first.total, MAX_EXAMINED // shared_by // PAGE * PAGE), PAGE):
            page = await session.if_time_allows(list_page(session, wing, room, window, offset))
            if page is None:
                break
            listed += page.drawers
        session.listings[key] = _once_each(listed), len(listed) >= first.total
    return session.listings[key]


def _once_each(entries: list[Entry]) -> list[Entry]:
    # Reversed, so that of an entry's chunks the first is the one kept.
    return list({entry.drawer_id: entry for entry in reversed(entries)}.values())
