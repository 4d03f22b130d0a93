"""The drawers of one file, from a hub that cannot list by file."""

from datetime import datetime, timedelta

from app.contract.clocks import Window, stored_time
from app.contract.records import DrawerSummary, StoredDrawer, chunk_index, file_name
from app.hub.readers.stock.listing import ANY_TIME, MAX_EXAMINED, Listed, Lister
from app.hub.session import USE_EXTENSION, Session
from app.models.envelope import NoticeCode

# Mining stamps all of a file's drawers within this, so most files need no walk of their wing.
MINED_WITHIN = timedelta(seconds=5)


async def siblings(
    session: Session, lister: Lister, drawer: StoredDrawer
) -> tuple[list[str], bool]:
    """Their ids in order, and whether that is surely all of them."""
    filed = stored_time(drawer.metadata, "filed", session.zone)
    if filed and drawer.part and datetime.min + MINED_WITHIN < filed < datetime.max - MINED_WITHIN:
        window = Window((filed - MINED_WITHIN).isoformat(), (filed + MINED_WITHIN).isoformat())
        found = _of_the_file(
            session, drawer, (await lister.walk(drawer.wing, None, window)).drawers
        )
        parts = [entry.number("chunk_index") for entry in found]
        if parts == list(range(drawer.parts or len(parts))):
            return [entry.drawer_id for entry in found], True
    listed, is_whole = await lister.walk(drawer.wing, None, ANY_TIME)
    return [entry.drawer_id for entry in _of_the_file(session, drawer, listed)], is_whole


def note_cut(session: Session) -> None:
    session.caveats.may_miss(
        NoticeCode.NOT_EXHAUSTIVE,
        f"This hub cannot list a file, and at most {MAX_EXAMINED:,} drawers of its wing were "
        f"examined. {USE_EXTENSION}",
    )


def _of_the_file(
    session: Session, drawer: StoredDrawer, listed: list[Listed]
) -> list[DrawerSummary]:
    def file_of(entry: DrawerSummary) -> tuple[object, ...]:
        # Listings give no folders. The time of the file tells two with one name apart.
        name = file_name(entry.label("source_file"))
        return entry.wing, name, entry.metadata.get("source_mtime")

    def place(entry: DrawerSummary) -> tuple[object, ...]:
        _, authored, _ = entry.rank("authored", session.zone)
        # An edit that makes a mined drawer long renumbers it, but leaves its first line as it was.
        line, part = entry.number("line_start") or 0, chunk_index(entry.metadata)
        return line, part, authored, entry.rank("filed", session.zone)

    found: dict[str, DrawerSummary] = {drawer.drawer_id: drawer}
    for entry in listed:
        if file_of(entry) == file_of(drawer) and not entry.is_bookkeeping:
            found[entry.drawer_id] = entry
    return sorted(found.values(), key=place)
