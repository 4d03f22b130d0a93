"""Drawers by filing time, newest first."""

from pydantic import TypeAdapter

from app.hub.palace import Palace
from app.hub.records import Filing, StoredDrawer
from app.models.requests import DrawersRequest, TemporalRequest
from app.modes.answer import Answer, Delivery, Pager
from app.modes.names import scope_of

DEFAULT_LIMIT = 20
_FILING = TypeAdapter(Filing)


async def drawers(
    request: DrawersRequest | TemporalRequest, palace: Palace, delivery: Delivery
) -> Answer:
    pager = Pager[StoredDrawer, Filing](
        request, _FILING, lambda d: d.filing, request.limit or DEFAULT_LIMIT, request.offset
    )
    after = pager.after
    scope = await scope_of(request, palace)
    if scope is None:
        return Answer([])
    found = await pager.take(palace.newest(scope, after, pager.wanted), palace)
    return pager.answer([drawer.present(palace.zone) for drawer in found])
