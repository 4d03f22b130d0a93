"""Drawers by ref."""

from typing import Annotated, ClassVar

from pydantic import Field

from app.contract.records import StoredDrawer
from app.hub.readers.interface import Read
from app.models.envelope import Envelope, NoticeCode
from app.models.errors import DrawerNotFound, Withheld, quote
from app.models.parameters import MAX_RESULTS, NUMBER, DrawerId, one_or_several
from app.models.requests import Request
from app.models.results import Drawer
from app.models.views import excerpt_of
from app.modes.mode import Answer, Context, Mode
from app.modes.present import present_drawer

MAX_IDS_NAMED = 10
MAX_EXCERPT_CHARS = 1_000_000
DEMO_REF = "mempalace:billing/decisions/drawer_billing_decisions_4f98e15729f58912cff4ed79"


class RecallRequest(Request):
    synonyms: ClassVar = {"drawer_id": "ref", "drawer_ids": "ref"}
    repeatable: ClassVar = frozenset({"ref"})

    ref: Annotated[
        tuple[DrawerId, ...],
        Field(max_length=MAX_RESULTS, description="A ref or a bare drawer id."),
        one_or_several(MAX_RESULTS),
    ]
    start: Annotated[int, Field(ge=0), NUMBER] | None = Field(
        None, description="Read from this character: an excerpt's end."
    )
    length: Annotated[int, Field(ge=1, le=MAX_EXCERPT_CHARS), NUMBER] | None = Field(
        None, description="At most this many characters."
    )


async def recall(request: RecallRequest, context: Context) -> Answer:
    stored = await fetch_or_explain(request.ref, context)
    drawers = [present_drawer(drawer, context.zone) for drawer in stored]
    if request.start is not None or request.length:
        for drawer in drawers:
            part = request.start or 0, request.length or MAX_EXCERPT_CHARS
            drawer.text, drawer.excerpt = None, excerpt_of(drawer.text or "", *part)
    return Answer(drawers)


async def fetch_or_explain(ids: tuple[str, ...], context: Context) -> list[StoredDrawer]:
    """At least one drawer. The others get a notice, or if there is none to serve, an error."""
    found = await context.palace.fetch(ids)
    served = {drawer.drawer_id: drawer for drawer in map(found.get, ids) if drawer}
    missing = [asked for asked in ids if asked not in found]
    withheld = [asked for asked in ids if asked in found and found[asked] is None]
    why_missing = f"No drawer has the id {_named(missing)}. It may have been deleted; search again."
    why_withheld = (
        f"Withheld, as marked [no-memory] or holding a secret: {_named(withheld)}. Read it on the "
        "primary."
    )
    if not served:
        raise Withheld(why_withheld) if withheld else DrawerNotFound(why_missing)
    if missing:
        context.caveats.note(NoticeCode.DRAWER_NOT_FOUND, why_missing)
    if withheld:
        context.caveats.note(NoticeCode.WITHHELD, why_withheld)
    return list(served.values())


def _named(ids: list[str]) -> str:
    named, rest = ", ".join(map(quote, ids[:MAX_IDS_NAMED])), len(ids) - MAX_IDS_NAMED
    return f"{named} and {rest} more" if rest > 0 else named


RECALL = Mode(
    name="recall",
    summary="Drawers by ref",
    request=RecallRequest,
    envelope=Envelope[Drawer],
    run=recall,
    reads=(Read.FETCH,),
    example={"ref": DEMO_REF},
    tools={
        "mempalace_get_drawer": "Read notes by ref or id. Choose this to follow a citation, or to "
        "read on from an excerpt."
    },
    unlisted_tools=("mempalace_get_drawers",),
)
