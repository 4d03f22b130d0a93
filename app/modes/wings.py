"""Wings and their rooms."""

from pydantic import TypeAdapter

from app.hub.palace import Palace
from app.models.cursors import read_cursor, write_cursor
from app.models.envelope import Room, Wing
from app.models.requests import WingsRequest
from app.modes.answer import Answer, Delivery
from app.modes.names import resolve_wings

_NAME = TypeAdapter(str)


async def wings(request: WingsRequest, palace: Palace, delivery: Delivery) -> Answer:
    query, cursor = request.identity(), request.cursor
    after = read_cursor(query, cursor, _NAME) if cursor else None
    taxonomy = await palace.taxonomy()
    names = resolve_wings(request.wing, taxonomy, palace.caveats) if request.wing else taxonomy
    listed = [
        _wing(name, taxonomy[name]) for name in sorted(names) if after is None or name > after
    ]
    return Answer(listed, cursor_after=lambda index: write_cursor(query, listed[index].wing))


def _wing(name: str, rooms: dict[str, int]) -> Wing:
    listed = [Room(room=room, count=count) for room, count in sorted(rooms.items())]
    return Wing(wing=name, count=sum(rooms.values()), rooms=listed)
