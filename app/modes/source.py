"""The drawers of the file or conversation that a drawer came from, in order."""

from collections.abc import AsyncIterator
from typing import Annotated, ClassVar, NamedTuple

from pydantic import Field, TypeAdapter

from app.contract.records import StoredDrawer
from app.hub.readers.interface import Read
from app.models.envelope import Envelope, NoticeCode
from app.models.parameters import NUMBER, DrawerId, Limit
from app.models.requests import PagedRequest
from app.models.results import Drawer
from app.modes.mode import Answer, Context, Mode
from app.modes.paging import Pager
from app.modes.present import present_drawer
from app.modes.recall import DEMO_REF, fetch_or_explain

DEFAULT_LIMIT = 20
MAX_AROUND = 50
MAX_GAPS_NAMED = 20

Position = tuple[int, str]  # the last drawer's place in its file, from 1, and its id
_POSITION = TypeAdapter(Position)


class _Part(NamedTuple):
    place: int
    drawer: StoredDrawer


class SourceRequest(PagedRequest):
    synonyms: ClassVar = {"drawer_id": "ref"}

    ref: DrawerId = Field(description="Any drawer of the file.")
    around: Annotated[int, Field(ge=0, le=MAX_AROUND), NUMBER] | None = Field(
        None, description="This many on each side of it. Omit for all."
    )
    limit: Limit | None = None


async def source(request: SourceRequest, context: Context) -> Answer:
    around = request.around
    pager = Pager[_Part, Position](
        request,
        _POSITION,
        lambda part: (part.place, part.drawer.drawer_id),
        request.limit or (DEFAULT_LIMIT if around is None else 2 * around + 1),
        cursor_kind=context.hub.cursor_kind(Read.SIBLINGS),
    )
    after = pager.after
    (drawer,) = await fetch_or_explain((request.ref,), context)
    ids = await context.palace.siblings(drawer) if drawer.label("source_file") else []
    if drawer.drawer_id not in ids:
        context.caveats.note(NoticeCode.NO_SOURCE, "This drawer is not part of a file.")
        return Answer([present_drawer(drawer, context.zone)])
    own = ids.index(drawer.drawer_id)
    start, end = (0, len(ids)) if around is None else (max(own - around, 0), own + around + 1)
    if after:
        start = max(start, _place_now(after, ids, context))
    gaps: list[int] = []

    async def parts() -> AsyncIterator[_Part]:
        for first in range(start, min(end, len(ids)), pager.wanted):
            batch = ids[first : min(first + pager.wanted, end)]
            found = await context.palace.fetch(batch)
            for place, drawer_id in enumerate(batch, first + 1):
                if sibling := found.get(drawer_id):
                    yield _Part(place, sibling)
                elif drawer_id in found:
                    gaps.append(place)

    page = await pager.take(parts(), context.caveats)
    if gaps:
        places = ", ".join(map(str, gaps[:MAX_GAPS_NAMED])) + (
            ", …" if gaps[MAX_GAPS_NAMED:] else ""
        )
        context.caveats.note(
            NoticeCode.WITHHELD,
            f"Parts withheld, as marked [no-memory] or holding a secret: {places}.",
        )
    if context.caveats.complete:  # so every drawer of the file has been seen
        for place, sibling in page:
            sibling.part, sibling.parts = place, len(ids)
    return pager.answer([present_drawer(part.drawer, context.zone) for part in page])


def _place_now(after: Position, ids: list[str], context: Context) -> int:
    place, drawer_id = after
    if drawer_id in ids:
        return ids.index(drawer_id) + 1
    context.caveats.may_miss(
        NoticeCode.PALACE_CHANGED, "The file has changed since the page before. Start again."
    )
    return place - 1


SOURCE = Mode(
    name="source",
    summary="The file or conversation around a drawer",
    request=SourceRequest,
    envelope=Envelope[Drawer],
    run=source,
    reads=(Read.SIBLINGS,),
    example={"ref": DEMO_REF, "around": 1},
    tools={
        "mempalace_read_source": "Read the file or conversation around a note, in order. Choose "
        "this when a hit needs its context."
    },
)
