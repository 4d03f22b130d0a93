"""Facts that were valid, or drawers that were filed, in a range of time."""

from app.hub.palace import Palace
from app.models.requests import TemporalRequest
from app.modes.answer import Answer, Delivery
from app.modes.drawers import drawers
from app.modes.facts import page_of_facts


async def temporal(request: TemporalRequest, palace: Palace, delivery: Delivery) -> Answer:
    if request.kind == "drawers":
        return await drawers(request, palace, delivery)
    return await page_of_facts(request, palace, delivery, request.period, offset=request.offset)
