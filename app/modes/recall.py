"""Drawers by ref."""

from app.hub.palace import Palace
from app.models.envelope import NoticeCode
from app.models.errors import DrawerNotFound, Withheld, quote
from app.models.requests import RecallRequest
from app.modes.answer import Answer, Delivery

MAX_IDS_NAMED = 10


async def recall(request: RecallRequest, palace: Palace, delivery: Delivery) -> Answer:
    found = await palace.fetch(request.ref)
    served = {drawer.drawer_id: drawer for drawer in map(found.get, request.ref) if drawer}
    missing = [asked for asked in request.ref if asked not in found]
    withheld = [asked for asked in request.ref if asked in found and found[asked] is None]
    why_missing = f"No drawer has the id {_named(missing)}. It may have been deleted; search again."
    why_withheld = (
        f"Withheld, as marked [no-memory] or holding a secret: {_named(withheld)}. Read it on the "
        "primary."
    )
    if not served:
        raise Withheld(why_withheld) if withheld else DrawerNotFound(why_missing)
    if missing:
        palace.caveats.note(NoticeCode.DRAWER_NOT_FOUND, why_missing)
    if withheld:
        palace.caveats.note(NoticeCode.WITHHELD, why_withheld)
    return Answer([drawer.present(palace.zone) for drawer in served.values()])


def _named(ids: list[str]) -> str:
    rest = len(ids) - MAX_IDS_NAMED
    return ", ".join(map(quote, ids[:MAX_IDS_NAMED])) + f" and {rest} more" * (rest > 0)
