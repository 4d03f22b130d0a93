"""Wings and their rooms."""

from app.hub.palace import Palace
from app.models.envelope import Room, Wing
from app.models.requests import WingsRequest
from app.modes.answer import Answer, Delivery
from app.modes.names import resolve_wings


async def wings(request: WingsRequest, palace: Palace, delivery: Delivery) -> Answer:
    taxonomy = await palace.taxonomy()
    names = resolve_wings(request.wing, taxonomy, palace.caveats) if request.wing else taxonomy
    return Answer([_wing(name, taxonomy[name]) for name in sorted(names)])


def _wing(name: str, rooms: dict[str, int]) -> Wing:
    listed = [Room(room=room, count=count) for room, count in sorted(rooms.items())]
    return Wing(wing=name, count=sum(rooms.values()), rooms=listed)
