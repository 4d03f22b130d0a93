"""A wake-up's candidates, from a few pages of each wing."""

from collections.abc import Sequence

from app.contract.order import HANDOFFS_TRIED, Tier, tier_of, tier_of_drawer
from app.contract.records import DIARY_ROOM, Candidate, Outline, Taxonomy, part_number
from app.contract.scope import Scope
from app.hub.readers.stock import filters
from app.hub.readers.stock.listing import ANY_TIME, PAGE, PREVIEW_CHARS, Listed, Lister, once_each
from app.hub.session import USE_EXTENSION, Session
from app.models.envelope import NoticeCode

PAGES = 3


async def outline(session: Session, lister: Lister, scope: Scope) -> Outline:
    listed: list[Listed] = []
    taxonomy: Taxonomy = {}
    for wing in await filters.wings_to_ask(session, scope):
        if session.budget.bytes_left(share=0.5) < 0:  # the drawers are still to be fetched
            session.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE, "Not every wing could be read. Ask for fewer at a time."
            )
            break
        first = await lister.page(wing, None, ANY_TIME)
        further: Sequence[tuple[str | None, int]]
        if first.total <= PAGES * PAGE:
            further = [(None, offset) for offset in range(PAGE, first.total, PAGE)]
        else:
            taxonomy = taxonomy or await filters.read_taxonomy(session)
            further = _best_pages(taxonomy, scope, wing, first.total)
            if filters.may_tell_of_cut(scope, wing):
                session.caveats.may_miss(
                    NoticeCode.NOT_EXHAUSTIVE,
                    f"Only {PAGES} pages of this hub's listing were read, which was not all. "
                    + USE_EXTENSION,
                )
        listed += first.drawers
        for room, offset in further[: PAGES - 1]:
            page = await session.if_time_allows(lister.page(wing, room, ANY_TIME, offset))
            listed += page.drawers if page else []
    drawers = [entry for entry in once_each(listed) if scope.admits(entry, session.zone)]
    candidates = [_candidate(session, entry) for entry in drawers if entry.room != DIARY_ROOM]
    entries = [_candidate(session, entry) for entry in drawers if entry.room == DIARY_ROOM]
    return Outline(
        candidates=candidates + sorted(entries, key=lambda one: one.authored)[-HANDOFFS_TRIED:],
        total=len(candidates),
        diary_entries=len(entries),
    )


def _best_pages(
    taxonomy: Taxonomy, scope: Scope, wing: str | None, total: int
) -> list[tuple[str | None, int]]:
    """Room and offset. Diaries sort first by id, so after the key rooms comes the list's end."""
    wings = [wing] if wing else filter(scope.admits_wing, taxonomy)
    rooms = {room for name in wings for room in taxonomy.get(name, ())}
    key_rooms = [room for room in rooms if tier_of(room, False, 0) is Tier.KEY_NOTES]
    return [
        *((room, 0) for room in sorted(key_rooms, reverse=True) if filters.for_core(room)),
        *((None, total - PAGE * back) for back in (1, 2)),
    ]


def _candidate(session: Session, entry: Listed) -> Candidate:
    return Candidate(
        tier_of_drawer(entry, entry.content_preview),
        part_number(entry.drawer_id, entry.metadata),
        entry.rank("authored", session.zone)[1],
        entry.drawer_id,
        entry.wing,
        entry.room,
        least_chars=min(len(entry.content_preview), PREVIEW_CHARS),
    )
