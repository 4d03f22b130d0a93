"""Facts about one entity."""

from app.hub.palace import Palace
from app.models.dates import Period
from app.models.requests import EntityRequest
from app.modes.answer import Answer, Delivery
from app.modes.facts import page_of_facts


async def entity(request: EntityRequest, palace: Palace, delivery: Delivery) -> Answer:
    period = Period.at(request.as_of) if request.as_of else Period()
    return await page_of_facts(request, palace, delivery, period, direction=request.direction)
